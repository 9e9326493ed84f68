//! Prints what a fresh isolate costs on this build's engine, and how long an endless loop takes to stop.

use std::time::{Duration, Instant};

use wa_runtime::isolate::{self, Program};
use wa_runtime::{ENGINE, Limits, Script, Stop, Value};

fn main() {
    println!("engine: {ENGINE}");
    report("fresh isolate", "() => 1", 501, Result::is_ok);
    report(
        "endless loop stopped",
        "() => { for (;;); }",
        11,
        |result| matches!(result, Err(Stop::Time { .. })),
    );
}

/// By the wall clock, since a run's own time leaves out the engine's start.
fn report(label: &str, source: &str, runs: usize, expected: fn(&Result<Value, Stop>) -> bool) {
    let program = Program::new([Script::new("measured", source)]);
    let measure = |_| {
        let started = Instant::now();
        let result = isolate::run(&program, vec![], Limits::EVENT, ()).result;
        assert!(expected(&result), "{label}: {result:?}");
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..runs).map(measure).collect();
    times.sort();
    println!(
        "{label}: {:.2} ms (median of {runs})",
        times[runs / 2].as_secs_f64() * 1e3
    );
}
