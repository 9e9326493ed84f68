// QuickJS forgets an object layout once nothing has it, and so would work out each step towards a function, an
// iterator's result or a line anew every time. These objects stay in every isolate, out of any script's reach.
[
  {},
  { value: 0 },
  { line: 0 },
  { line: 0, text: "" },
  Object.create(Function.prototype),
  Object.create(Function.prototype, { length: { configurable: true } }),
];
