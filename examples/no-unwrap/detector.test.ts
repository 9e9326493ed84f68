import { detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const LIBRARY = source`
  /// Reads the port, as in \`port("80").unwrap()\`.
  pub fn port(text: &str) -> u16 {
      text.parse().unwrap()
  }

  #[cfg(test)]
  mod tests {
      fn sample() -> u16 { "80".parse().unwrap() }
  }
`;

test("points at the unwrap outside the test module", () => {
  expect(detect(write("src/lib.rs", LIBRARY))).toEqual([
    { line: 3, match: "text.parse().unwrap()" },
  ]);
});

test("leaves alone an old unwrap", () => {
  expect(detect(edit("src/lib.rs", LIBRARY, { written: "pub fn port" }))).toEqual([]);
});

test.each([
  { code: "#[cfg(not(test))] fn a() { b.unwrap() }" },
  { code: "#[cfg(testnet)] fn a() { b.unwrap() }" },
])("fires on $code", ({ code }) => {
  expect(detect(write("src/lib.rs", code))).toHaveLength(1);
});

test.each([
  { code: "#[test] fn parses() { port.unwrap() }" },
  { code: "#[cfg(all(test, unix))] fn a() { b.unwrap() }" },
  { code: "#[tokio::test] async fn a() { b.unwrap() }" },
  { code: "#[cfg(all(unix, test))] impl A { fn b() { c.unwrap() } }" },
  { code: "fn check(port: Port) { debug_assert!(port.unwrap() > 0) }" },
  { code: "fn a() { b.unwrap_or(0) }" },
])("stays quiet on $code", ({ code }) => {
  expect(detect(write("src/lib.rs", code))).toEqual([]);
});

test.each([{ path: "tests/port.rs" }, { path: "src/tests.rs" }, { path: "README.md" }])(
  "leaves out $path",
  ({ path }) => {
    expect(detect(write(path, LIBRARY))).toEqual([]);
  },
);
