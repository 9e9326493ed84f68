//! Prints what a fresh isolate costs on this build's engine, and how long an endless loop takes to
//! stop.
#![allow(
    clippy::print_stdout,
    reason = "this program exists to print its figures"
)]

use std::time::Instant;

use wa_runtime::isolate::{self, Program};
use wa_runtime::{ENGINE, Limits, Script, Stop, Value};

fn main() {
    println!("engine: {ENGINE}");
    report("fresh isolate", "() => 1", 501, Result::is_ok);
    report("endless loop stopped", "() => { for (;;); }", 11, timed_out);
}

fn timed_out(result: &Result<Value, Stop>) -> bool {
    matches!(result, Err(Stop::Time { .. }))
}

/// Measures by the wall clock, since a run's own time leaves out the engine's start.
fn report(label: &str, source: &str, runs: usize, is_expected: fn(&Result<Value, Stop>) -> bool) {
    let program = Program::new([Script::new("measured", source)]);
    let mut times = Vec::new();
    for _ in 0..runs {
        let started = Instant::now();
        let result = isolate::run(&program, vec![], Limits::EVENT, ()).result;
        times.push(started.elapsed());
        assert!(is_expected(&result), "{label}: {result:?}");
    }
    times.sort();
    let median = times[runs / 2].as_secs_f64() * 1_000.0;
    println!("{label}: {median:.2} ms (median of {runs})");
}
