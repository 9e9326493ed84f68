//! The TypeScript that detectors and tests import: the one source of both behaviour and editor types.
//!
//! This crate is internal to `wa`, and its API may change in any release.

macro_rules! embed {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../ts/", $path))),)*] };
}

/// Every file of the SDK, by its path below `ts/`.
pub const FILES: &[(&str, &str)] = embed![
    "console.ts",
    "detector/main.ts",
    "event-names.ts",
    "events.ts",
    "find-up.ts",
    "fs.ts",
    "globals.d.ts",
    "globs.ts",
    "handlers.ts",
    "host.d.ts",
    "mentioned.ts",
    "path.ts",
    "test.ts",
    "testing/detect.ts",
    "testing/events.ts",
    "testing/locate.ts",
    "testing/source.ts",
    "text.ts",
    "types.ts",
    "v3.ts",
    "v4.ts",
    "v5.ts",
    "vitest.ts",
    "vitest/collect.ts",
    "vitest/equals.ts",
    "vitest/expect.ts",
    "vitest/format.ts",
    "vitest/main.ts",
    "vitest/matchers.ts",
    "vitest/support.ts",
    "vitest/titles.ts",
];

/// The two names of the one SDK.
pub const PACKAGE_NAMES: [&str; 2] = ["@wellactually/sdk", "@wellactually/detector-sdk"];

/// The API versions that still run. Each has the entry `vN.ts`.
pub const VERSIONS: [u8; 3] = [3, 4, 5];

/// The Node modules that a detector may import. Each has the file `NAME.ts`.
pub const NODE_MODULES: [&str; 2] = ["fs", "path"];
