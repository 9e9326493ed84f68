// Runs code_only.py in CPython. Its build for WebAssembly has a pinned version and needs only Node.
import { createRequire } from "node:module";
import path from "node:path";
import { CHECKS, readText } from "../support.mjs";

const READ_LIBRARY = `
import json, sys, zipfile
with zipfile.ZipFile(next(path for path in sys.path if path.endswith(".zip"))) as library:
    names = sorted(name for name in library.namelist() if name.endswith(".py"))
    files = {name: library.read(name).decode() for name in names}
json.dumps(files)
`;

export async function startPython() {
  // An import would fail the type check until this folder's packages are installed.
  const python = await createRequire(import.meta.url)("pyodide").loadPyodide();
  python.runPython(readText(path.join(CHECKS, "tokens/code_only.py")));
  return {
    /** @type {(text: string) => string | undefined} */
    codeOnly: python.globals.get("code_only"),
    /**
     * The texts of Python's own library, by their paths.
     * @type {() => Record<string, string>}
     */
    library: () => JSON.parse(python.runPython(READ_LIBRARY)),
  };
}
