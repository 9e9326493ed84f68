// Prints cases.json: what Node's own path.posix gives, with /project as the working folder.
import { posix } from "node:path";

const PARTS = ["", ".", "..", "/", "//", "a", "b.c", ".d", "e.", "é.tar.gz"];
const CASES_PER_FUNCTION = 60;
const ARGUMENT_COUNTS = {
  isAbsolute: 1,
  normalize: 1,
  dirname: 1,
  basename: 1,
  extname: 1,
  parse: 1,
  join: 3,
  resolve: 2,
  relative: 2,
};
const BASENAMES_WITH_SUFFIX = [
  ["a/b.c", ".c"],
  ["a/.c", ".c"],
  ["b.c/", "c"],
  [".c", ".c"],
];

let seed = 1;

// The same numbers on every run, so that the file changes only when Node does.
function randomBelow(count) {
  seed = (seed * 48271) % 2147483647;
  return seed % count;
}

function randomPath() {
  const partCount = randomBelow(5);
  let path = "";
  for (let index = 0; index < partCount; index++) {
    path += PARTS[randomBelow(PARTS.length)];
    if (randomBelow(2) === 1) path += "/";
  }
  return path;
}

// The SDK's paths differ from Node's in one way by design: they have no slash at the end.
function withoutLastSlash(path) {
  return path.length > 1 ? path.replace(/\/$/, "") : path;
}

const expected = {
  ...posix,
  normalize: (path) => withoutLastSlash(posix.normalize(path)),
  join: (...paths) => withoutLastSlash(posix.join(...paths)),
  resolve: (...paths) => posix.resolve("/project", ...paths),
  relative: (from, to) => posix.relative(expected.resolve(from), expected.resolve(to)),
};

function caseLine(name, given) {
  return JSON.stringify([name, given, expected[name](...given)]);
}

const lines = [];
for (const [name, argumentCount] of Object.entries(ARGUMENT_COUNTS)) {
  for (let index = 0; index < CASES_PER_FUNCTION; index++) {
    lines.push(caseLine(name, Array.from({ length: argumentCount }, randomPath)));
  }
}
for (const given of BASENAMES_WITH_SUFFIX) {
  lines.push(caseLine("basename", given));
}
console.log(`[\n${lines.join(",\n")}\n]`);
