// QuickJS describes each object's properties with a "shape", and frees a shape once no object has
// it. An object gains its properties one at a time, so the engine would work out the shapes on the
// way to a function, an iterator's result or a line again for every one that it makes. These
// objects keep those shapes alive in every isolate. No script can reach them.
[
  {},
  { value: 0 },
  { line: 0 },
  { line: 0, text: "" },
  Object.create(Function.prototype),
  Object.create(Function.prototype, { length: { configurable: true } }),
];
