//! Runs that share a thread and a program share nothing else.

use wa_runtime::isolate::{Program, run};
use wa_runtime::{Limits, Script, Scripts, Stop, Value};

fn program(body: &str) -> Program {
    Program::new([Script::new("main", format!("(() => {{ {body} }})"))])
}

fn value(program: &Program) -> Value {
    run(program, Vec::new(), Limits::EVENT, ()).result.unwrap()
}

#[test]
fn random_numbers_differ_between_runs() {
    let random = program("return Math.random();");
    assert_ne!(value(&random), value(&random));
}

#[test]
fn programs_that_take_turns_leave_no_trace_in_each_other() {
    let vandal = |id| {
        format!(
            "const seen = String(Array.prototype.mark); Array.prototype.mark = 'x'.repeat(1e5); return seen + {id};"
        )
    };
    let programs: Vec<_> = (0..12).map(|id| program(&vandal(id))).collect();
    for (id, program) in programs.iter().enumerate().cycle().take(40) {
        assert_eq!(value(program), format!("undefined{id}").into());
    }
}

#[test]
fn a_program_of_several_megabytes_runs_again_and_again() {
    let large = Program::new([Script::new(
        "main",
        format!("(() => '{}'.length)", "é€".repeat(1_000_000)),
    )]);
    for _ in 0..3 {
        assert_eq!(
            run(&large, Vec::new(), Limits::TESTS, ()).result,
            Ok(Value::Number(2_000_000.0))
        );
    }
}

/// It returns a function that counts its calls, from `first` on.
fn counter(first: usize) -> Scripts {
    let counter = "(values, ask) => { let count = values[1]; return () => (ask('log', 'counted'), count++); }";
    [
        Script::internal("counter", counter),
        Script::internal("first", first.to_string()),
    ]
    .into()
}

fn counting_twice(base: &Scripts) -> Program {
    Program::on(
        base.clone(),
        [Script::new(
            "main",
            "(_values, _ask, next, text) => `${next()} ${next()} ${text}`",
        )],
    )
}

#[test]
fn every_run_finds_its_base_as_it_was_left() {
    // More of both than a worker keeps images of.
    let bases: Vec<_> = (0..12).map(counter).collect();
    let programs: Vec<_> = (0..24)
        .map(|id| (id % 12, counting_twice(&bases[id % 12])))
        .collect();
    for (first, program) in programs.iter().cycle().take(72).flat_map(|it| [it, it]) {
        let run = run(program, vec!["input".into()], Limits::EVENT, ());
        assert_eq!(
            (run.result, run.logs.calls),
            (Ok(format!("{first} {} input", first + 1).into()), 2)
        );
    }
}

#[test]
fn a_base_that_throws_fails_every_run_and_no_other() {
    let broken = counting_twice(
        &[Script::internal(
            "broken",
            "() => { throw new Error('no'); }",
        )]
        .into(),
    );
    for _ in 0..3 {
        let result = run(&broken, Vec::new(), Limits::EVENT, ()).result;
        assert!(
            matches!(&result, Err(Stop::Threw { message, .. }) if message == "Error: no"),
            "{result:?}"
        );
        assert_eq!(value(&counting_twice(&counter(5))), "5 6 undefined".into());
    }
}

#[test]
fn a_worker_brings_nothing_along_from_its_last_thread() {
    let vandal = program("return String(globalThis.mark) + (globalThis.mark = 1);");
    wa_runtime::isolate::warm_up(Some(counter(0)));
    for _ in 0..5 {
        assert_eq!(
            std::thread::scope(|it| it.spawn(|| value(&vandal)).join().unwrap()),
            "undefined1".into()
        );
    }
}
