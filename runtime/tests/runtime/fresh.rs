//! Runs that share a thread and a program share nothing else.

use wa_runtime::isolate::{Program, run};
use wa_runtime::{Limits, Script, Value};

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
    let large = Program::new([Script::new("main", format!("(() => '{}'.length)", "é€".repeat(1_000_000)))]);
    for _ in 0..3 {
        assert_eq!(run(&large, Vec::new(), Limits::TESTS, ()).result, Ok(Value::Number(2_000_000.0)));
    }
}
