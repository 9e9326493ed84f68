import { onWrite } from "@wellactually/sdk/v4";
import { pattern } from "./syntax.ts";

const text = __PATTERN__;

try {
  pattern(text).find({ text, file: { ext: ".__EXTENSION__" } }).next();
} catch (error) {
  // A long line of the log is cut short, so the message goes in pieces.
  for (const piece of (error as Error).message.match(/.{1,200}/gsu) ?? []) console.log(piece);
}

onWrite({ detect: () => [] });
