// Makes the source of assertions from a seed. Most compare a value with itself or a near copy,
// since that is where two ideas of equality part.

/** What the assertions need declared before them. */
export const PRELUDE = `class Point { constructor(x) { this.x = x; } }
const KEY = Symbol("key");
const loop = (x) => { const made = { x }; made.self = made; return made; };`;

const LEAVES = [
  "0", "-0", "1", "2", "NaN", "1n", "true", "false", "null", "undefined", "KEY",
  '""', '"a"', '"ab"', '"1"', "/a/", "/a/g", "new Date(1)", "new Date(NaN)",
  "Object(1)", 'Object("a")', "[]", "{}", "Object.create(null)", "Math.abs",
  'new Error("a")', 'new Error("ab")', 'new TypeError("a")', "new Uint8Array([1])",
  "new Uint8Array([1]).buffer", "new Uint8Array([2]).buffer",
];

/** `$` stands for a value. */
const SHAPES = [
  "[$]", "[$, $]", "[, $]", "{ a: $ }", "{ a: $, b: $ }", "{ b: $ }", "{ x: $ }",
  "{ [KEY]: $ }", "{ message: $ }", "{ length: $ }", "Object.create({ a: $ })",
  "new Set([$])", "new Set([$, $])", "new Map([[$, $]])", "new Point($)", "loop($)",
  'new Error("a", { cause: $ })', 'Object.assign(new Error("a"), { a: $ })',
  "Object.assign([1], { a: $ })", "[$].values()",
];

const ASYMMETRIC = [
  "expect.anything()", "expect.any(Number)", "expect.any(Object)", "expect.any(Error)",
  'expect.stringContaining("a")', "expect.objectContaining({ a: $ })",
  "expect.arrayContaining([$])",
];

/** @typedef {{ shape: string, parts: Value[] }} Value */

/** @param {Value} value */
function source({ shape, parts }) {
  let next = 0;
  /** @type {() => string} */
  const nextPart = () => source(parts[next++]);
  return shape.replaceAll("$", nextPart);
}

/** @type {(shape: string) => number} */
const partCount = (shape) => shape.split("$").length - 1;

/**
 * @param {number} seed
 * @param {number} count
 */
export function assertions(seed, count) {
  let state = seed;
  /** A number from 0 up to 1, by a linear congruential generator. */
  const random = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  /** @type {<Item>(items: Item[]) => Item} */
  const pick = (items) => items[Math.floor(random() * items.length)];

  /** @type {(shape: string, depth: number, kept?: Value[]) => Value} */
  const filled = (shape, depth, kept = []) => {
    const parts = [];
    for (let index = 0; index < partCount(shape); index++) {
      parts.push(kept[index] ?? anyValue(depth - 1));
    }
    return { shape, parts };
  };

  /** @type {(depth: number) => Value} */
  const anyValue = (depth) => filled(pick(depth <= 0 || random() < 0.25 ? LEAVES : SHAPES), depth);

  /** @type {(value: Value) => Value} */
  const nearCopy = (value) => {
    const chance = random();
    if (chance < 0.15) return anyValue(0);
    if (chance < 0.25) return filled(pick(SHAPES), 1, value.parts);
    if (chance < 0.3) return filled(pick(ASYMMETRIC), 1, value.parts);
    return { shape: value.shape, parts: value.parts.map(nearCopy) };
  };

  /** @type {(value: Value) => string} */
  const near = (value) => source(nearCopy(value));

  // Each gives the source of what is received, and of the call of a matcher.
  /** @type {((value: Value) => [string, string])[]} */
  const makers = [
    (value) => [source(value), `toEqual(${near(value)})`],
    (value) => [source(value), `toStrictEqual(${near(value)})`],
    (value) => [source(value), `toBe(${near(value)})`],
    (value) => [`{ a: ${source(value)}, c: 1 }`, `toMatchObject({ a: ${near(value)} })`],
    (value) => [`{ a: ${source(value)} }`, `toHaveProperty("a", ${near(value)})`],
    (value) => [source(value), `toHaveProperty(${pick(['"a"', '"a.b"', '"[0]"', '["a", 0]'])})`],
    (value) => {
      const collection = pick(["[$]", "[1, $]", "new Set([$])"]).replace("$", () => source(value));
      return [collection, `${pick(["toContain", "toContainEqual"])}(${near(value)})`];
    },
    () => [pick(['"a1"', '""', '"null"']), `${pick(["toContain", "toMatch"])}(${pick(LEAVES)})`],
    (value) => [source(value), `toHaveLength(${pick(["0", "1", "2", '"1"', "true", "null"])})`],
    (value) => {
      const matchers = ["toBeTruthy", "toBeFalsy", "toBeNull", "toBeUndefined", "toBeDefined"];
      return [source(value), `${pick(matchers)}()`];
    },
    () => {
      const matcher = `toBe${pick(["Greater", "Less"])}Than${pick(["", "OrEqual"])}`;
      const numbers = ["0", "1", "2", "1n", "NaN", '"1"'];
      return [pick(numbers), `${matcher}(${pick(numbers)})`];
    },
    (value) => {
      const expected = pick(["", '"a"', '"b"', '""', "/a/", "TypeError", near(value)]);
      return [`() => { throw ${source(value)}; }`, `toThrow(${expected})`];
    },
  ];

  const codes = [];
  for (let made = 0; made < count; made++) {
    const [received, call] = pick(makers)(anyValue(2));
    codes.push(`expect(${received})${pick(["", "", "", ".not", ".not", ".not.not"])}.${call}`);
  }
  return codes;
}
