import { onDelete } from "@wellactually/sdk/v4";

onDelete({
  // A pattern without a slash matches that name in any folder.
  globs: ["{package-lock.json,pnpm-lock.yaml,yarn.lock,Cargo.lock,uv.lock}"],
  *detect(event) {
    // event.file is the file as it was, and event.removed has each of its lines.
    const wasEmpty = event.file.content.trim() === "";
    if (!wasEmpty) {
      // A finding without a line points at the file itself.
      yield {};
    }
  },
});
