// Makes small module graphs from a seed: ES modules, CommonJS and JSON, with cycles, re-exports
// and now and then something that esbuild refuses. Every module notes what it sees in `seen`.

const NAMES = ["a", "b", "c"];
const ENDINGS = [".js", ".js", ".js", ".ts", ".mjs", ".cjs", ".json"];
const REFUSED = [
  "const fixed = 1; function change() { fixed = 2; }",
  "function twice() {} function twice() {}",
  "const x = 1, y = 2; export { x as same, y as same };",
  'import { join } from "node:path"; function replace() { join = 1; }',
];

/** Defines `see`, which notes a value, or what calling it gives. */
const SEE = `globalThis.seen = [];
globalThis.see = (label, read) => {
  const show = (value) => {
    if (typeof value === "function") return "gives " + typeof value();
    return typeof value === "object" && value !== null ? "object" : String(value);
  };
  try { seen.push(label + "=" + show(read())); } catch { seen.push(label + " throws"); }
};
globalThis.later = [];
`;

class Dice {
  /** @param {number} seed */
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1);
  }

  /** @param {number} count */
  below(count) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * count);
  }

  /** @param {string[]} choices */
  pick(choices) {
    return choices[this.below(choices.length)];
  }
}

/** @type {(label: string, value: string) => string} */
const watch = (label, value) =>
  `see("${label}", () => ${value}); later.push(() => see("${label}", () => ${value}));`;

/** @type {(dice: Dice, file: string, files: string[]) => string} */
function esModule(dice, file, files) {
  const lines = [`see("${file}", () => typeof module);`, `export default "${file}";`];
  for (const name of NAMES) {
    const from = `"./${dice.pick(files)}"`;
    const own = [
      `export const ${name} = "${file} ${name}";`,
      `export function ${name}() { return 1; }`,
      `export let ${name} = 1; later.push(() => ${name}++);`,
    ];
    const passedOn = [`export { ${dice.pick(NAMES)} as ${name} } from ${from};`, "", ""];
    lines.push(dice.pick(dice.below(4) === 0 ? passedOn : own));
  }
  for (let count = dice.below(4); count > 0; count--) {
    const from = `"./${dice.pick(files)}"`;
    const name = dice.pick([...NAMES, "default"]);
    const label = `${file} ${count}`;
    const local = `local${count}`;
    lines.push(
      dice.pick([
        `import { ${name} as ${local} } from ${from}; ${watch(label, local)}`,
        `import * as ${local} from ${from}; ${watch(label, `${local}.${name}`)}`,
        `export * from ${from};`,
      ]),
    );
  }
  if (dice.below(25) === 0) lines.push(dice.pick(REFUSED));
  return lines.join("\n");
}

/** @type {(dice: Dice, file: string, files: string[]) => string} */
function commonJsModule(dice, file, files) {
  const lines = [dice.pick(["", "exports.__esModule = true;"])];
  for (const name of [...NAMES, "default"]) {
    if (dice.below(4) > 0) lines.push(`exports.${name} = "${file} ${name}";`);
  }
  lines.push(`const other = require(\`./${dice.pick(files)}\`);`);
  lines.push(watch(file, `other.${dice.pick(NAMES)}`));
  return lines.join("\n");
}

/**
 * The files of a graph. Once `main.js` has run, the global `seen` lists what its modules saw.
 * @param {number} seed
 */
export function generate(seed) {
  const dice = new Dice(seed);
  const length = 2 + dice.below(4);
  const files = Array.from({ length }, (_, index) => `m${index}${dice.pick(ENDINGS)}`);
  const imports = ["see.js", ...files].map((file) => `import "./${file}";`);
  /** @type {Record<string, string>} */
  const texts = {
    "see.js": SEE,
    "main.js": `${imports.join("\n")}\nfor (const step of later) step();`,
  };
  for (const file of files) {
    if (file.endsWith(".json")) texts[file] = '{ "a": "json a", "b": 2 }';
    else if (file.endsWith(".cjs")) texts[file] = commonJsModule(dice, file, files);
    else texts[file] = esModule(dice, file, files);
  }
  return texts;
}
