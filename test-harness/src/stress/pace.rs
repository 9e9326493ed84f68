//! How fast this machine is right now. CPU time is not immune to load: a core that shares its
//! hardware with a busy one, or a virtual one, can run at half speed.

use std::sync::LazyLock;
use std::time::Duration;

use wa_runtime::isolate::{self, Program};
use wa_runtime::{Limits, Script};

/// Work like a detector's: lines, small objects and a pattern.
const REFERENCE: &str = r#"(() => "let name = call(1, 'text');\n".repeat(1000).split("\n")
    .map((text, line) => ({ line, word: /\w+\(/.exec(text)?.[0], rest: text.slice(4).trim() }))
    .length)"#;
/// The least that the reference takes on an idle 2 GHz Xeon, which is slow for a developer's
/// machine.
const WHEN_IDLE: Duration = Duration::from_micros(3_300);
const RUNS: u32 = 5;

/// How many times longer work takes now than on that idle machine. At least 1.
pub(super) fn slowdown() -> f64 {
    static PROGRAM: LazyLock<Program> =
        LazyLock::new(|| Program::new([Script::internal("pace", REFERENCE)]));
    let mut total = Duration::ZERO;
    for _ in 0..RUNS {
        total += isolate::run(&PROGRAM, Vec::new(), Limits::LOAD, ()).time;
    }
    total.div_duration_f64(WHEN_IDLE * RUNS).max(1.0)
}
