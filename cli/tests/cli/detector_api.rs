//! What a detector finds in the SDK, `node:fs` and `node:path`, on a real disk.

use serde_json::{Value, json};

use crate::support::Sandbox;

const IMPORTS: &str = "import fs from 'node:fs'; import path, { posix } from 'node:path';";

/// The value of `expression` in a handler that runs on a write of `src/a.ts`.
fn value_of(sandbox: &Sandbox, expression: &str) -> Value {
    sandbox.write(".wellactually.json", "{}");
    sandbox.write("src/a.ts", "one\ntwo");
    let detect = format!("detect: (event) => console.log(JSON.stringify({expression}))");
    sandbox.detector("spy", &format!("{IMPORTS} onWrite({{ {detect} }});"));
    let report = sandbox.wa(&["try", "src/a.ts", "--json"]).exits(0).json();
    let logged = &report["events"][0]["results"][0]["detectorLogged"][0];
    serde_json::from_str(logged.as_str().unwrap()).unwrap()
}

#[test]
fn null_or_an_empty_list_is_no_globs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ts", "x");
    for globs in ["null", "[]"] {
        let options = format!("{{ globs: {globs}, detect: () => [{{}}] }}");
        sandbox.detector("any", &format!("onWrite({options}); onPrompt({options});"));
        sandbox.wa(&["try", "a.ts"]).exits(0).says("local/any");
        let prompt = sandbox.wa(&["try", "--prompt", "x"]);
        prompt.exits(0).says("local/any");
    }
    sandbox.detector("any", "onPrompt({ globs: ['*'], detect() {} });");
    sandbox.wa(&["build"]).exits(1).says("takes no globs");
}

#[test]
fn a_file_shares_its_lines_with_the_event() {
    let is_same = value_of(&Sandbox::new(), "event.lines === event.file.lines");
    assert_eq!(is_same, true);
}

#[test]
fn a_relative_start_gives_find_up_a_relative_path() {
    let found = "[findUp('a.ts', 'src/deep'), findUp('src', './src/'), findUp('none', 'src'), \
                 findUp('a.ts', event.project + '/src') === event.file.path]";
    let expected = json!(["src/a.ts", "src", null, true]);
    assert_eq!(value_of(&Sandbox::new(), found), expected);
}

#[test]
fn a_path_with_a_drive_is_absolute() {
    let results = "[path.isAbsolute('C:/x'), path.isAbsolute('C:x'), path.resolve('a', 'C:/x/'), \
                   path.join('C:/a', '../../b'), path.dirname('C:/x'), path.dirname('C:/'), \
                   path.parse('C:/a/b.ts').root, posix.relative('C:/a/b', 'C:/a/c'), \
                   findUp('x', 'C:/a'), 'posix' in path]";
    assert_eq!(
        value_of(&Sandbox::new(), results),
        json!([
            true, false, "C:/x", "C:/b", "C:/", "C:/", "C:/", "../c", null, false
        ])
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_dangling_one_is_not_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("data/real", "12345");
    for (name, target) in [("file", "real"), ("folder", "../src"), ("gone", "absent")] {
        std::os::unix::fs::symlink(target, sandbox.path("data").join(name)).unwrap();
    }
    let seen = "[fs.readdirSync('data', { withFileTypes: true }) \
                   .map((entry) => [entry.name, entry.isFile(), entry.isSymbolicLink()].join()), \
                 fs.lstatSync('data/file').size, fs.lstatSync('data/folder').isDirectory(), \
                 fs.lstatSync('data/gone', { throwIfNoEntry: false }) === undefined]";
    let listed = ["file,true,false", "folder,false,false", "real,true,false"];
    assert_eq!(value_of(&sandbox, seen), json!([listed, 5, true, true]));
}

#[test]
fn after_three_stuck_runs_the_rest_are_not_started() {
    let sandbox = Sandbox::new();
    let stuck = "if (event.text === 'stuck') new Array(2 ** 32 - 1).join('');";
    sandbox.detector(
        "hangs",
        &format!("onPrompt({{ detect(event) {{ {stuck} }} }});"),
    );
    let lines = ["stuck", "stuck", "stuck", "fine"]
        .map(|text| json!({ "event": "prompt", "text": text }).to_string());
    let ran = sandbox.wa_with_input(&["try", "--json", "--events", "-"], &lines.join("\n"));
    let report = ran.exits(1).json();
    let error = |index: usize| report["events"][index]["results"][0]["error"].to_string();
    assert!(error(2).contains("passed the time limit"), "{report}");
    assert!(error(3).contains("was not started"), "{report}");
}

#[test]
fn every_event_meets_fresh_modules_whose_top_level_has_just_run() {
    let sandbox = Sandbox::new();
    let detector = "import { seen, next } from './count'; import old from './old.cjs';
        console.log('top', seen.length, Math.random());
        onPrompt({ detect() { seen.push(1); console.log(next(), old.count++, next.mark); next.mark = 1; } });";
    sandbox.detector("rule", detector);
    let count = "export const seen = []; let count = 0; export function next() { return ++count; }";
    sandbox.write("rule/count.ts", count);
    sandbox.write("rule/old.cjs", "exports.count = 5;");
    let events = "{\"event\":\"prompt\",\"text\":\"go\"}\n".repeat(12);
    let ran = sandbox.wa_with_input(&["try", "--json", "--events", "-"], &events);
    let mut tops = std::collections::BTreeSet::new();
    for event in ran.exits(0).json()["events"].as_array().unwrap() {
        let logged = &event["results"][0]["detectorLogged"];
        let top = logged[0].as_str().unwrap();
        assert!(top.starts_with("top 0 0."), "{top}");
        assert_eq!(logged[1], "1 5 undefined");
        tops.insert(top.to_owned());
    }
    assert_eq!(tops.len(), 12);
}
