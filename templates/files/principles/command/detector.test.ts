import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test.each([
  { text: "chmod 777 deploy.sh", match: "chmod 777" },
  { text: "mkdir uploads && sudo chmod -R 0777 uploads", match: "chmod -R 0777" },
  { text: `echo "" '' && chmod 0777 "a b" 'c d'`, match: "chmod 0777" },
])("points at $match", ({ text, match }) => {
  expect(detect(command(text))).toEqual([{ match }]);
});

test.each([
  { text: "chmod u+x deploy.sh" },
  { text: "chmod 644 reports/777.csv" },
  { text: `echo "no chmod 777" 'no chmod 777' # no chmod 777` },
])("says nothing about $text", ({ text }) => {
  expect(detect(command(text))).toEqual([]);
});
