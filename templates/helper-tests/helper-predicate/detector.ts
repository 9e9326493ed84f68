import { readFileSync } from "node:fs";
import { onWrite } from "@wellactually/sdk/v4";
import { all, any, definePredicate, holds, not } from "./predicate.ts";

const listedIn = (list: string) =>
  definePredicate<string>((name) => readFileSync(list, "utf8").split("\n").some((line) => line.trim() === name));
const hasValues = definePredicate<string, { text: string }>((_name, { text }) => text.includes("="));
const isExposed = all(hasValues, not(any(listedIn(".git/info/exclude"), listedIn(".gitignore"))));

onWrite({
  globs: [".env"],
  *detect(event) {
    if (holds(isExposed, event.file.name, event)) yield {};
  },
});
