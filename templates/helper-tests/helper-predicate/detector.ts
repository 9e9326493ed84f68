import { readFileSync } from "node:fs";
import { onWrite } from "@wellactually/sdk/v4";
import { all, any, definePredicate, holds, not } from "./predicate.ts";

const listedIn = (list: string) =>
  definePredicate<string>((name) => readFileSync(list, "utf8").split("\n").some((line) => line.trim() === name));
const hasText = definePredicate<string, { text: string }>((_name, { text }) => text.trim() !== "");
const wouldBeCommitted = all(hasText, not(any(listedIn(".git/info/exclude"), listedIn(".gitignore"))));

onWrite({
  globs: ["*.log"],
  *detect(event) {
    if (holds(wouldBeCommitted, event.file.name, event)) yield {};
  },
});
