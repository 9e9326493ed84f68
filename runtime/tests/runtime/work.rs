//! Counted work. Only the default engine counts.
#![cfg(feature = "rquickjs")]

use std::time::Duration;

use wa_runtime::isolate::{self, Program, Run};
use wa_runtime::{Limits, Script, Stop};

fn counted(body: &str, most: Duration) -> Run<()> {
    let limits = Limits {
        time: Duration::from_secs(60),
        work: Some(most),
        ..Limits::EVENT
    };
    let program = Program::new([Script::new("main.js", format!("(() => {{ {body} }})"))]);
    isolate::run(&program, Vec::new(), limits, ())
}

/// Each reads a text or a list of `n` lines, `n` times.
const QUADRATIC: [&str; 14] = [
    "for (const line of lines);",
    "text.indexOf('end')",
    "text.includes('last')",
    "text.lastIndexOf('end')",
    "text.split('\\n')",
    "text.toLowerCase()",
    "lines.indexOf('end')",
    "lines.includes('last')",
    "/end/.test(text)",
    "lines.slice()",
    "lines.unshift(lines.shift())",
    "lines.join()",
    "lines.concat('a')",
    "text.normalize()",
];

fn program(step: &str, n: usize) -> String {
    format!(
        "const text = 'a line begins\\n'.repeat({n}) + 'last', lines = text.split('\\n');
         for (let at = 0; at < {n}; at++) {{ {step} }}"
    )
}

#[test]
fn work_is_the_same_on_every_run_and_sees_into_built_ins() {
    for step in QUADRATIC {
        let work = |n| counted(&program(step, n), Duration::from_secs(60)).work;
        assert_eq!(work(400), work(400), "{step}");
        assert!(work(1_600) > work(400) * 8, "{step}");
    }
}

#[test]
fn sorting_and_json_count_by_their_size() {
    for step in ["lines.sort()", "JSON.parse(JSON.stringify(lines))"] {
        let work = |n| counted(&program(step, n), Duration::from_secs(60)).work;
        assert!(work(400) > work(100) * 8, "{step}");
    }
}

#[test]
fn a_run_is_stopped_at_its_work_and_cannot_catch_that() {
    let most = Duration::from_millis(5);
    for step in QUADRATIC {
        let catching = format!("try {{ {step} }} catch {{}}");
        let run = counted(&program(&catching, 10_000), most);
        assert!(matches!(run.result, Err(Stop::Time { .. })), "{step}");
        // Copying is noticed only at the next interrupt.
        assert!(run.work < most * 12, "{step}: {:?}", run.work);
    }
}

#[test]
fn built_ins_give_the_same_when_they_are_counted() {
    let body = r"const long = 'ab'.repeat(500) + 'c', sticky = /b/y;
        sticky.lastIndex = 1;
        let thrown;
        try { 'a'.includes(/a/); } catch (error) { thrown = error.name; }
        return JSON.stringify([
            long.indexOf('c'), long.indexOf(), long.includes('bc', 3), long.lastIndexOf('a', 5),
            long.split('b', 2), 'É'.toLowerCase(), [NaN].includes(NaN), [1, 2].indexOf(2, -1),
            sticky.exec(long), sticky.lastIndex, 'a1b2'.replace(/\d/g, ''), thrown,
            JSON.parse('[1]', (_, value) => value), [3, 10].sort(), [1, 2, 3].splice(1), [1].concat([2]),
            Array.prototype.indexOf.call({ length: 1, 0: 'x' }, 'x'),
        ]);";
    let program = Program::new([Script::new("main.js", format!("(() => {{ {body} }})"))]);
    let plain = isolate::run(&program, Vec::new(), Limits::LOAD, ());
    assert_eq!(plain.work, Duration::ZERO);
    let counted = counted(body, Duration::from_secs(60));
    assert_eq!(counted.result.unwrap().text(), plain.result.unwrap().text());
}
