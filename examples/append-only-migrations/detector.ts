import {
  onDelete,
  onWrite,
  type DeleteEvent,
  type RemovedLine,
  type WriteEvent,
} from "@wellactually/sdk/v4";

const MIGRATIONS = ["**/{migrations,migration,migrate}/**/*.sql"];

function isSql({ text }: RemovedLine): boolean {
  const code = text.trim();
  return code !== "" && !code.startsWith("--");
}

// A changed line counts as removed too.
// One finding is enough, since the advice is about the whole file.
function firstRemovedSql(event: WriteEvent | DeleteEvent): RemovedLine[] {
  const removed = event.removed.find(isSql);
  return removed ? [removed] : [];
}

onWrite({ globs: MIGRATIONS, detect: firstRemovedSql });
onDelete({ globs: MIGRATIONS, detect: firstRemovedSql });
