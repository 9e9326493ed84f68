// Prints cases.json: what Node's own path.posix gives, with /project as the working folder.
import { posix } from "node:path";

const parts = ["", ".", "..", "/", "//", "a", "b.c", ".d", "e.", "é.tar.gz"];
let seed = 1;
const next = (count) => (seed = (seed * 48271) % 2147483647) % count;
const path = () => Array.from({ length: next(5) }, () => parts[next(parts.length)] + (next(2) ? "/" : "")).join("");
// The one difference by design: no trailing slash.
const trimmed = (text) => (text.length > 1 ? text.replace(/\/$/, "") : text);
const node = {
  ...posix,
  normalize: (it) => trimmed(posix.normalize(it)),
  join: (...all) => trimmed(posix.join(...all)),
  resolve: (...all) => posix.resolve("/project", ...all),
  relative: (from, to) => posix.relative(node.resolve(from), node.resolve(to)),
};

const arities = { isAbsolute: 1, normalize: 1, dirname: 1, basename: 1, extname: 1, parse: 1, join: 3, resolve: 2, relative: 2 };
const cases = Object.entries(arities).flatMap(([name, arity]) => Array.from({ length: 60 }, () => [name, Array.from({ length: arity }, path)]));
cases.push(...[["a/b.c", ".c"], ["a/.c", ".c"], ["b.c/", "c"], [".c", ".c"]].map((it) => ["basename", it]));
console.log(`[\n${cases.map(([name, given]) => JSON.stringify([name, given, node[name](...given)])).join(",\n")}\n]`);
