//! Runs that share a thread and a program share nothing else.

use std::thread;

use wa_runtime::isolate::{Program, run};
use wa_runtime::{Limits, Script, Scripts, Stop, Value};

/// The default engine keeps 16 MB of images of preludes, and as much of programs.
const MORE_THAN_KEPT: usize = 120;
/// The default engine saves a program's image in its third run, and first uses it in the fourth.
const RUNS_TO_USE_AN_IMAGE: usize = 4;

fn program(body: &str) -> Program {
    Program::new([Script::new("main", format!("(() => {{ {body} }})"))])
}

fn value(program: &Program) -> Value {
    run(program, Vec::new(), Limits::EVENT, ()).result.unwrap()
}

#[test]
fn random_numbers_differ_between_runs() {
    let random = program("return Math.random();");
    let mut seen = Vec::new();
    for _ in 0..=RUNS_TO_USE_AN_IMAGE {
        let number = value(&random);
        assert!(!seen.contains(&number), "{number} came twice");
        seen.push(number);
    }
}

#[test]
fn programs_that_take_turns_leave_no_trace_in_each_other() {
    let vandal = |id| {
        program(&format!(
            "const seen = String(Array.prototype.mark);
             Array.prototype.mark = 'x'.repeat(1e5);
             return seen + {id};"
        ))
    };
    // Three programs find their images again. Of more, some get none.
    for count in [3, MORE_THAN_KEPT] {
        let programs: Vec<Program> = (0..count).map(vandal).collect();
        for _ in 0..=RUNS_TO_USE_AN_IMAGE {
            for (id, program) in programs.iter().enumerate() {
                assert_eq!(value(program), format!("undefined{id}").into());
            }
        }
    }
}

#[test]
fn a_program_too_large_for_an_image_runs_again_and_again() {
    // At two bytes a character, the text alone is more than the 4 MB that an image may have.
    let text = "é€".repeat(1_250_000);
    let large = program(&format!("const text = '{text}'; return text.length;"));
    for _ in 0..RUNS_TO_USE_AN_IMAGE {
        let result = run(&large, Vec::new(), Limits::TESTS, ()).result;
        assert_eq!(result, Ok(Value::Number(2_500_000.0)));
    }
}

/// A prelude that returns a function, which counts its calls from `first` on and logs each.
fn counter(first: usize) -> Scripts {
    let counter = "(values, ask) => {
        let count = values[1];
        return () => (ask('log', 'counted'), count++);
    }";
    Scripts::from([
        Script::internal("counter", counter),
        Script::internal("first", first.to_string()),
    ])
}

fn counting_twice(prelude: &Scripts) -> Program {
    let main = "(_values, _ask, next, text) => `${next()} ${next()} ${text}`";
    Program::on(prelude.clone(), [Script::new("main", main)])
}

#[test]
fn every_run_finds_its_prelude_as_it_was_left() {
    let preludes: Vec<Scripts> = (0..MORE_THAN_KEPT).map(counter).collect();
    // Two programs share each prelude.
    let programs: Vec<[Program; 2]> = preludes
        .iter()
        .map(|prelude| [counting_twice(prelude), counting_twice(prelude)])
        .collect();
    for _ in 0..RUNS_TO_USE_AN_IMAGE {
        for (first, [one, other]) in programs.iter().enumerate() {
            for program in [one, one, other, other] {
                let run = run(program, vec!["input".into()], Limits::EVENT, ());
                let expected = format!("{first} {} input", first + 1);
                assert_eq!(run.result, Ok(expected.into()));
                assert_eq!(run.logs.calls, 2);
            }
        }
    }
}

#[test]
fn a_prelude_that_throws_fails_every_run_and_no_other() {
    let throwing = Script::internal("broken", "() => { throw new Error('no'); }");
    let broken = counting_twice(&Scripts::from([throwing]));
    for _ in 0..RUNS_TO_USE_AN_IMAGE {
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
        // Each thread ends, and so leaves its worker to the next.
        let seen = thread::scope(|scope| scope.spawn(|| value(&vandal)).join().unwrap());
        assert_eq!(seen, "undefined1".into());
    }
}
