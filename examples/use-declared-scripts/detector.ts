import { readFileSync } from "node:fs";
import { type CommandEvent, findUp, onCommand } from "@wellactually/sdk/v4";
import { definePredicate, holds, not } from "./predicate.ts";

// Only the first command counts: after `cd` or an edit, another package.json may apply.
// Options rule it out too: `--workspace` and `--if-present` change what a missing script means.
const RUN = /^p?npm run ([\w:][\w:.-]{0,99})(?= *(?:$|[\r\n;&|]|-- |2?>))/;

const isDeclared = definePredicate<string, CommandEvent>((script, { cwd }) => {
  const manifest = findUp("package.json", cwd);
  // wa-mutate-ignore: without this line the read throws, which is "unknown" too
  if (manifest === null) return "unknown";
  const { scripts = {} } = JSON.parse(readFileSync(manifest, "utf8"));
  return Object.hasOwn(scripts, script);
});

onCommand({
  *detect(event) {
    const [match, script] = RUN.exec(event.command) ?? [];
    // A package.json that cannot be read proves nothing, and wrong advice is worse than none.
    if (script && holds(not(isDeclared), script, event, { onUnknown: "allow" })) yield { match };
  },
});
