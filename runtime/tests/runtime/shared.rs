//! Programs that have a script in common.

use std::sync::Arc;
use std::time::Duration;

use wa_runtime::isolate::{Program, run};
use wa_runtime::{Limits, Script, Stop, Value};

/// Its value counts its calls, and throws when asked to. It is large enough for an image.
fn helper(name: &str) -> Arc<Script> {
    let padding = "x".repeat(10_000);
    let source = format!(
        "((count) => (fails) => {{\n  if (fails) null['{padding}'];\n  return '{name}' + count++;\n}})(0)"
    );
    Script::new(name, source)
}

fn program(body: &str, helpers: &[&Arc<Script>]) -> Program {
    let main = Script::new("main", format!("([, ...helpers]) => {body}"));
    let helpers = helpers.iter().map(|helper| Arc::clone(helper));
    Program::new(std::iter::once(main).chain(helpers))
}

fn result(program: &Program) -> Result<Value, Stop> {
    run(program, Vec::new(), Limits::EVENT, ()).result
}

#[test]
fn each_program_gets_its_own_helpers_fresh_and_in_its_own_order() {
    let [a, b, c] = ["a", "b", "c"].map(helper);
    let lists: [(&[_], _); 6] = [
        (&[&a], "a0a1"),
        (&[&a, &b], "a0a1,b0b1"),
        (&[&b, &a], "b0b1,a0a1"),
        (&[&c, &a, &a], "c0c1,a0a1,a0a1"),
        (&[&b], "b0b1"),
        (&[&a, &b, &c], "a0a1,b0b1,c0c1"),
    ];
    let body = "helpers.map((next) => next() + next()).join()";
    let programs = lists.map(|(helpers, expected)| (program(body, helpers), expected));
    for _ in 0..4 {
        for (program, expected) in &programs {
            assert_eq!(result(program), Ok((*expected).into()));
        }
    }
}

#[test]
fn a_stack_names_the_shared_script() {
    let shared = helper("lib/shared.js");
    for program in [(); 2].map(|()| program("helpers[0](true)", &[&shared])) {
        let stop = result(&program).unwrap_err();
        assert!(stop.stack().contains("lib/shared.js:2"), "{stop:?}");
    }
}

#[test]
fn a_shared_script_is_charged_as_one_that_is_not() {
    let limits = Limits {
        work: Some(Duration::from_secs(1)),
        ..Limits::LOAD
    };
    let work = |helper| run(&program("helpers[0]()", &[helper]), Vec::new(), limits, ()).work;
    let shared = helper("a");
    let alone = work(&shared);
    assert_eq!([work(&shared), work(&shared)], [alone; 2]);
}

#[cfg(feature = "rquickjs")]
#[test]
fn a_shared_script_counts_towards_the_memory_of_only_its_own_programs() {
    let large = Script::new("large", format!("'{}'", "x".repeat(2 << 20)));
    let small = helper("small");
    let limits = Limits {
        memory: 3 << 20,
        ..Limits::LOAD
    };
    let passes = |helpers: &[&Arc<Script>]| {
        let program = program("new ArrayBuffer(1.5 * 2 ** 20).byteLength", helpers);
        run(&program, Vec::new(), limits, ()).result.is_ok()
    };
    for _ in 0..3 {
        assert!(!passes(&[&small, &large]));
        assert!(passes(&[&small]));
    }
}

#[cfg(feature = "rquickjs")]
#[test]
fn a_restored_script_is_charged_the_time_that_compiling_it_took() {
    let original = Script::new("main", "() => 7");
    result(&Program::new([original.clone()])).unwrap();
    let bytecode = wa_runtime::Bytecode {
        bytes: original.compiled().unwrap().bytes.clone(),
        compile_time: Duration::from_millis(40),
    };
    // SAFETY: this binary has just compiled that source under that name.
    let restored = unsafe { Script::restored("main".into(), "() => 7".into(), bytecode) };
    let ran = run(&Program::new([restored]), Vec::new(), Limits::LOAD, ());
    assert_eq!(ran.result, Ok(Value::Number(7.0)));
    assert!(ran.time >= Duration::from_millis(40));
}
