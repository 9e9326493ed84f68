//! Fresh isolates, what crosses their border, their limits and their errors.

use std::time::Duration;

use wa_runtime::isolate::{self, Program, Run};
use wa_runtime::protocol::{Answer, Host, Request};
use wa_runtime::{Limits, Script, Stop, Value};

/// For tests that are not about time, so that a slow machine cannot fail them.
const PATIENT: Limits = Limits {
    time: Duration::from_secs(30),
    ..Limits::EVENT
};
const HASTY: Limits = Limits {
    time: Duration::from_millis(1),
    ..Limits::EVENT
};

/// `body` sees `ask` and `input`, and starts on line 2 of `main.js`.
fn program(body: &str) -> Program {
    Program::new([Script::new(
        "main.js",
        format!("(_values, ask, ...input) => {{\n{body}\n}}"),
    )])
}

fn run(body: &str, limits: Limits) -> Result<Value, Stop> {
    isolate::run(&program(body), vec![], limits, ()).result
}

#[track_caller]
fn thrown(result: Result<Value, Stop>) -> (String, String) {
    match result {
        Err(Stop::Threw { message, stack }) => (message, stack),
        other => panic!("nothing was thrown: {other:?}"),
    }
}

/// The line and column of every frame of `script`, innermost first.
fn places(stack: &str, script: &str) -> Vec<(usize, usize)> {
    let place = |frame: &str| {
        let (line, column) = frame
            .split_once(&format!("{script}:"))?
            .1
            .trim_end_matches(')')
            .split_once(':')?;
        Some((line.parse().ok()?, column.parse().ok()?))
    };
    stack.lines().filter_map(place).collect()
}

fn lines(stack: &str, script: &str) -> Vec<usize> {
    places(stack, script)
        .into_iter()
        .map(|(line, _)| line)
        .collect()
}

#[track_caller]
fn assert_out_of_time(body: &str) {
    let result = run(body, Limits::EVENT);
    assert!(
        matches!(result, Err(Stop::Time { limit, .. }) if limit == Limits::EVENT.time),
        "{body}: {result:?}"
    );
    assert_eq!(
        run("return 1", PATIENT),
        Ok(Value::Number(1.0)),
        "after {body}"
    );
}

/// Only the engine can tell where a script was: a worker that is given up leaves no stack.
#[track_caller]
fn assert_interrupted(body: &str) {
    match run(&format!("(() => {{ {body} }})()"), Limits::EVENT) {
        Err(Stop::Time { stack, .. }) => assert!(stack.contains("main.js"), "{body}: {stack:?}"),
        other => panic!("{body}: {other:?}"),
    }
}

#[track_caller]
fn assert_out_of_memory(body: &str) {
    let result = run(body, PATIENT);
    assert!(
        matches!(result, Err(Stop::Memory { limit, .. }) if limit == PATIENT.memory),
        "{body}: {result:?}"
    );
    assert_eq!(
        run("return 1", PATIENT),
        Ok(Value::Number(1.0)),
        "after {body}"
    );
}

#[test]
fn nothing_survives_to_the_next_run() {
    let program = program(
        "const seen = [globalThis.mark, [].mark, Math.mark].join();
         globalThis.mark = Array.prototype.mark = Math.mark = 1;
         return seen",
    );
    for _ in 0..3 {
        assert_eq!(
            isolate::run(&program, vec![], PATIENT, ()).result,
            Ok(",,".into())
        );
    }
}

#[test]
fn the_first_script_is_called_with_the_values_of_all() {
    let program = Program::new([
        Script::new(
            "first",
            "// A comment.\n(values) => `${values.length} ${values[1].word} ${values[2]}`;\n",
        ),
        Script::new("second", "(globalThis.count = 1, { word: 'two' })"),
        Script::new("third", "count + 2 // A comment."),
    ]);
    assert_eq!(
        isolate::run(&program, vec![], PATIENT, ()).result,
        Ok("3 two 3".into())
    );
}

#[test]
fn promise_jobs_never_run() {
    let program = Program::new([
        Script::new(
            "first",
            "(_values, ask) => void Promise.resolve().then(() => ask('log', 'called'))",
        ),
        Script::new("second", "Promise.resolve().then(() => { for (;;); })"),
    ]);
    let run = isolate::run(&program, vec![], Limits::LOAD, ());
    assert_eq!((run.result, run.logs.calls), (Ok(Value::Undefined), 0));
}

#[test]
fn lines_arrive_as_split_would_make_them() {
    let same = program(
        "const [text, lines] = input;
         return Array.isArray(lines) &&
            JSON.stringify(text.split('\\n')) === JSON.stringify(lines)",
    );
    for text in ["", "\n", "one", "\u{feff}a\r\n\r\né\n€😀\0\u{2028}\rb\n"] {
        let run = isolate::run(
            &same,
            vec![text.into(), Value::Lines(text.into())],
            PATIENT,
            (),
        );
        assert_eq!(run.result, Ok(Value::Bool(true)), "{text:?}");
    }
}

fn primitives() -> Vec<(Value, &'static str)> {
    vec![
        (Value::Undefined, "undefined"),
        (Value::Null, "null"),
        (Value::Bool(true), "true"),
        (Value::Bool(false), "false"),
        (Value::Number(-7.0), "-7"),
        (Value::Number(0.5), "0.5"),
        (Value::Number(2f64.powi(53)), "2 ** 53"),
        (Value::Number(f64::INFINITY), "Infinity"),
        ("".into(), "''"),
        ("a\0b".into(), r"'a\0b'"),
        ("é".into(), r"'\xe9'"),
        ("é€😀\r\n".into(), r"'\xe9\u20ac\ud83d\ude00\r\n'"),
    ]
}

#[test]
fn primitives_enter() {
    for (value, literal) in primitives() {
        let program = program(&format!(
            "return input.length === 1 && input[0] === {literal}"
        ));
        assert_eq!(
            isolate::run(&program, vec![value], PATIENT, ()).result,
            Ok(Value::Bool(true)),
            "{literal}"
        );
    }
}

#[test]
fn primitives_leave() {
    for (value, literal) in primitives() {
        assert_eq!(
            run(&format!("return {literal}"), PATIENT),
            Ok(value),
            "{literal}"
        );
    }
}

#[test]
fn text_in_a_source_is_left_alone() {
    for text in [
        "a\0b",
        "é😀",
        "import.source(a) import.defer (b) import.meta",
        "%NeverOptimizeFunction(f)",
    ] {
        assert_eq!(run(&format!("return '{text}'"), PATIENT), Ok(text.into()));
    }
}

#[test]
fn text_built_from_pieces_leaves_whole() {
    let body = "let text = ''; for (let i = 0; i < 100; i++) text += 'é'.repeat(1000); return text";
    assert_eq!(run(body, PATIENT), Ok("é".repeat(100_000).into()));
}

#[test]
fn half_a_surrogate_pair_leaves_as_one_replacement_character() {
    let result = run(r"return 'a\ud83db\ude00\ud83d\ude00\ud83d'", PATIENT);
    assert_eq!(result, Ok("a\u{fffd}b\u{fffd}😀\u{fffd}".into()));
}

#[test]
fn other_values_leave_as_their_kind() {
    for (literal, kind) in [
        ("{}", "an object"),
        ("new Error()", "an object"),
        ("new String('a')", "an object"),
        ("Promise.resolve()", "an object"),
        ("[1]", "a list"),
        ("() => {}", "a function"),
        ("class {}", "a function"),
        ("Symbol()", "a symbol"),
        ("1n", "a BigInt"),
        ("2n ** 100n", "a BigInt"),
    ] {
        assert_eq!(
            run(&format!("return {literal}"), PATIENT),
            Ok(Value::Other(kind)),
            "{literal}"
        );
    }
}

#[test]
fn a_kind_enters_as_undefined() {
    let run = isolate::run(
        &program("return typeof input[0]"),
        vec![Value::Other("a list")],
        PATIENT,
        (),
    );
    assert_eq!(run.result, Ok("undefined".into()));
}

/// Answers a file call with its path, and keeps what is yielded.
#[derive(Default)]
struct Echo {
    yielded: Vec<Value>,
}

impl Host for Echo {
    fn answer(&mut self, request: Request<'_>) -> Answer {
        match request {
            Request::File { path, .. } => Answer::Text(path.into()),
            Request::NotAFinding { value, .. } => {
                self.yielded.push(value.clone());
                Answer::WantsMore(true)
            }
            _ => Answer::Nothing,
        }
    }
}

#[test]
fn the_host_is_asked_and_answers() {
    let program = program(
        r"return [
            ask('fs', 'open', 'a\0\ud83d'),
            ask('not-a-finding', []),
            ask('not-a-finding', 2),
            ask('not-a-finding'),
            typeof ask('unheard-of'),
        ].join()",
    );
    let run = isolate::run(&program, vec![], PATIENT, Echo::default());
    assert_eq!(
        run.result,
        Ok("a\0\u{fffd},true,true,true,undefined".into())
    );
    assert_eq!(
        run.host.yielded,
        [Value::Other("a list"), Value::Number(2.0), Value::Undefined]
    );
}

#[test]
fn the_host_keeps_what_it_was_told_before_a_limit() {
    let run = isolate::run(
        &program("ask('not-a-finding', 'before'); for (;;);"),
        vec![],
        Limits::EVENT,
        Echo::default(),
    );
    assert!(
        matches!(run.result, Err(Stop::Time { .. })),
        "{:?}",
        run.result
    );
    assert_eq!(run.host.yielded, ["before".into()]);
}

/// Runs the path of a file call as code, in an isolate with more time than the asking one has.
#[derive(Default)]
struct Nesting(Vec<Run<()>>);

impl Host for Nesting {
    fn answer(&mut self, request: Request<'_>) -> Answer {
        let Request::File { path: body, .. } = request else {
            return Answer::Nothing;
        };
        let limits = Limits {
            time: Limits::EVENT.time * 7,
            ..Limits::EVENT
        };
        let run = isolate::run(&program(body), vec![], limits, ());
        let answer = match &run.result {
            Ok(Value::Text(text)) => Answer::Text(text.clone()),
            _ => Answer::Nothing,
        };
        self.0.push(run);
        answer
    }
}

#[test]
fn a_host_may_run_another_isolate() {
    let program = program(
        "globalThis.mark = 'outer';
         return ask('fs', 'open', 'return typeof mark') + ' ' + mark",
    );
    assert_eq!(
        isolate::run(&program, vec![], PATIENT, Nesting::default()).result,
        Ok("undefined outer".into())
    );
}

#[test]
fn an_inner_run_is_not_charged_to_the_outer() {
    let program = program(
        "ask('fs', 'open', 'for (;;);');
         for (let i = 0; i < 5e4; i++); return 'done'",
    );
    let outer = isolate::run(&program, vec![], Limits::EVENT, Nesting::default());
    assert_eq!(outer.result, Ok("done".into()));
    assert!(matches!(outer.host.0[0].result, Err(Stop::Time { .. })));
    assert!(outer.host.0[0].time > Limits::EVENT.time);
}

#[test]
fn an_endless_loop_is_interrupted() {
    assert_interrupted("for (;;);");
    assert_interrupted("for (;;) ask('root');");
}

#[test]
fn the_time_limit_cannot_be_caught() {
    assert_interrupted("for (;;) try { for (;;); } catch {}");
    assert_interrupted("try { for (;;); } catch { return 'caught' }");
}

#[test]
fn the_time_limit_runs_no_finally_block() {
    assert_interrupted("try { for (;;); } finally { for (;;); }");
    assert_interrupted("try { for (;;); } finally { return 'finished' }");
}

#[test]
fn a_runaway_regex_is_interrupted() {
    assert_interrupted("return /^(a+)+$/.test('a'.repeat(60) + 'b')");
}

#[test]
fn loading_a_script_counts() {
    let program = Program::new([
        Script::new("first", "() => 1"),
        Script::new("second", "(() => { for (;;); })()"),
    ]);
    let result = isolate::run(&program, vec![], Limits::EVENT, ()).result;
    assert!(matches!(result, Err(Stop::Time { .. })), "{result:?}");
}

#[test]
fn a_run_that_ends_after_one_long_built_in_call_fails() {
    let body = "return (7n ** 60000n).toString().length";
    assert_eq!(run(body, PATIENT), Ok(Value::Number(50_706.0)));
    let result = run(body, HASTY);
    assert!(matches!(result, Err(Stop::Time { .. })), "{result:?}");
}

#[test]
fn a_built_in_call_that_never_returns_is_left_behind() {
    assert_out_of_time("for (;;) 'a'.repeat(8e6).indexOf('a'.repeat(1e5) + 'b')");
}

#[test]
fn compiling_is_charged_to_every_run() {
    let unused: String = (0..20_000)
        .map(|n| format!("function f{n}(a) {{ return a * {n} + f{n}(a - 1) }}\n"))
        .collect();
    let program = program(&format!("return 1; () => {{ {unused} }}"));
    let first = isolate::run(&program, vec![], PATIENT, ());
    assert_eq!(first.result, Ok(Value::Number(1.0)));
    for _ in 0..2 {
        // Loading what is compiled already would fit in this several times.
        let result = isolate::run(
            &program,
            vec![],
            Limits {
                time: first.time / 3,
                ..PATIENT
            },
            (),
        )
        .result;
        assert!(matches!(result, Err(Stop::Time { .. })), "{result:?}");
    }
}

const MEMORY_BOMBS: [&str; 8] = [
    "new Uint8Array(33 << 20)",
    "new Uint8Array(1 << 30)",
    "new SharedArrayBuffer(64 << 20)",
    "const all = []; for (;;) all.push(new Float64Array(1 << 14))",
    "let text = 'ab'; for (;;) text = (text + text).toUpperCase()",
    "const all = []; for (;;) all.push(0.5)",
    "const all = []; for (let n = 0; ; n++) all.push({ n })",
    "let last; for (;;) last = { last }",
];

#[test]
fn a_memory_bomb_fails() {
    for bomb in MEMORY_BOMBS {
        assert_out_of_memory(bomb);
    }
}

#[test]
fn a_memory_bomb_fails_even_when_caught() {
    for bomb in MEMORY_BOMBS {
        assert_out_of_memory(&format!("try {{ {bomb} }} catch {{}} return 'survived'"));
    }
    assert_out_of_memory("for (;;) try { new Uint8Array(1 << 30) } catch {}");
}

#[test]
fn nearly_all_of_the_memory_may_be_used() {
    assert_eq!(
        run("return new Uint8Array(31 << 20).length >> 20", PATIENT),
        Ok(Value::Number(31.0))
    );
}

#[test]
fn the_memory_limit_is_the_runs_own() {
    let body = "return new Uint8Array(48 << 20).length >> 20";
    assert_eq!(
        run(
            body,
            Limits {
                memory: 64 << 20,
                ..PATIENT
            }
        ),
        Ok(Value::Number(48.0))
    );
    assert_out_of_memory(body);
}

#[test]
fn memory_that_was_given_back_does_not_count() {
    assert_eq!(
        run(
            "for (let i = 0; i < 200; i++) new Uint8Array(1 << 20); return 1",
            PATIENT
        ),
        Ok(Value::Number(1.0))
    );
}

fn recurse(depth: usize, limits: Limits) -> Result<Value, Stop> {
    run(
        &format!("const down = (n) => (n ? 1 + down(n - 1) : 0); return down({depth})"),
        limits,
    )
}

#[test]
fn recursion_goes_about_as_deep_as_in_the_plugin() {
    assert_eq!(recurse(1_200, PATIENT), Ok(Value::Number(1_200.0)));
    // This engine measures its frames, so the depth is the same with every compiler.
    if cfg!(feature = "rquickjs") {
        assert_eq!(recurse(1_370, PATIENT), Ok(Value::Number(1_370.0)));
        thrown(recurse(1_400, PATIENT));
    }
    let (message, _) = thrown(recurse(3_000, PATIENT));
    assert!(message.contains("stack"), "{message}");
}

#[test]
fn the_call_limit_is_the_runs_own() {
    assert_eq!(
        recurse(
            3_000,
            Limits {
                calls: 4_000,
                ..PATIENT
            }
        ),
        Ok(Value::Number(3_000.0))
    );
    thrown(recurse(3_000, PATIENT));
}

#[test]
fn a_stack_overflow_can_be_caught() {
    let body = "const down = () => 1 + down();
        try { down() } catch (error) { return error instanceof Error }";
    assert_eq!(run(body, PATIENT), Ok(Value::Bool(true)));
}

#[test]
fn a_stack_overflow_in_a_built_in_is_thrown_too() {
    let (message, _) = thrown(run(
        "const loop = { toString: () => `${loop}` }; return `${loop}`",
        PATIENT,
    ));
    assert!(message.contains("stack"), "{message}");
}

#[test]
fn a_syntax_error_has_its_place() {
    let (message, stack) = thrown(run("let a;\n          let b = ;", PATIENT));
    assert!(message.starts_with("SyntaxError: "), "{message}");
    // Engines point at the statement or at the token.
    assert!(
        matches!(places(&stack, "main.js")[..], [(3, 11..=19), ..]),
        "{stack}"
    );
}

#[test]
fn a_throw_has_its_place() {
    let (message, stack) = thrown(run(
        "let a;\n          throw new RangeError('too far')",
        PATIENT,
    ));
    assert_eq!(message, "RangeError: too far");
    assert!(
        matches!(places(&stack, "main.js")[..], [(3, 11..=21)]),
        "{stack}"
    );
}

#[test]
fn each_frame_names_its_own_script() {
    let program = Program::new([
        Script::new("pkg:caller", "([, fail]) => {\n  fail();\n}"),
        Script::new("folder/callee.js", "() => {\n\n  null.member;\n}"),
    ]);
    let (message, stack) = thrown(isolate::run(&program, vec![], PATIENT, ()).result);
    assert!(message.starts_with("TypeError: "), "{message}");
    assert_eq!(
        (
            lines(&stack, "folder/callee.js"),
            lines(&stack, "pkg:caller")
        ),
        (vec![3], vec![2]),
        "{stack}"
    );
}

#[test]
fn a_stack_is_at_least_twenty_frames_deep() {
    let callers: String = (1..20)
        .map(|n| format!("function f{n}() {{ f{}(); }}\n", n - 1))
        .collect();
    let body = format!("function f0() {{ throw new Error('deep'); }}\n{callers}f19();");
    let (_, stack) = thrown(run(&body, PATIENT));
    assert_eq!(lines(&stack, "main.js"), Vec::from_iter(2..=22), "{stack}");
}

#[test]
fn a_script_can_read_its_own_stack() {
    let stack = run("\nreturn new Error().stack", PATIENT).unwrap();
    assert_eq!(lines(stack.text().unwrap(), "main.js"), [3], "{stack:?}");
}

#[test]
fn a_thrown_value_need_not_be_an_error() {
    for value in ["'text'", "null", "{ get name() { throw 1 } }"] {
        assert_eq!(
            thrown(run(&format!("throw {value}"), PATIENT)).0,
            "a value that is no error"
        );
    }
}

#[test]
fn a_message_may_hold_half_a_surrogate_pair() {
    assert_eq!(
        thrown(run(r"throw new Error('a\ud83d')", PATIENT)).0,
        "Error: a\u{fffd}"
    );
}

#[test]
fn reading_a_thrown_value_is_limited_too() {
    assert_out_of_time("throw { get name() { for (;;); } }");
}
