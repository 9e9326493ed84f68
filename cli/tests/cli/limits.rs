//! Input far past the limits, under a cap on memory and CPU time. Such input fails its own
//! principle, and the others run.

use std::fs;

use serde_json::json;

use crate::support::*;

/// Runs `wa` with a minute of CPU and 2 GiB of writable memory, most of which is reserved for
/// stacks and never touched. Only Linux has such a cap on memory.
fn capped(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    if !cfg!(target_os = "linux") {
        return sandbox.wa(arguments);
    }
    let script = r#"ulimit -d 2097152; ulimit -t 60; exec "$0" "$@""#;
    sandbox.run(sandbox.program("sh", &["-c", script, WA]).args(arguments))
}

/// The principle `bad` fails with this message, and the principle `good` passes.
#[track_caller]
fn assert_fails_alone(sandbox: &Sandbox, message: &str) {
    let report = capped(sandbox, &["test", "--json"]).exits(1).json();
    assert_eq!(each(&report["principles"], "id"), json!(["bad", "good"]));
    assert_eq!(each(&report["principles"], "ok"), json!([false, true]));
    let failed = &report["principles"][0];
    let reasons = json!([failed["problems"], each(&failed["tests"], "message")]).to_string();
    assert!(reasons.contains(message), "wanted {message:?} in {failed}");
}

fn huge(sandbox: &Sandbox, path: &str) {
    // On Windows the file really takes its size on the disk.
    let bytes = if cfg!(windows) { 100 << 20 } else { 64 << 30 };
    sandbox.write(path, "");
    fs::File::create(sandbox.path(path))
        .unwrap()
        .set_len(bytes)
        .unwrap();
}

#[cfg(unix)]
fn named_pipe(sandbox: &Sandbox, path: &str) {
    sandbox
        .run(&mut sandbox.program("mkfifo", &[path]))
        .exits(0);
}

#[test]
fn a_detector_that_runs_away() {
    for (code, message) in [
        ("for (;;);", "100 ms"),
        ("/^(a+)+$/.test('a'.repeat(99) + '!');", "100 ms"),
        ("'a'.repeat(8e6).indexOf('a'.repeat(1e5) + 'b');", "100 ms"),
        (
            "for (const all = []; ; ) all.push(new ArrayBuffer(4e6));",
            "32 MB",
        ),
        (
            "JSON.stringify(Array(9e4).fill(0).reduce((inner) => [inner], 0));",
            "the detector",
        ),
        (
            &format!("{}1{};", "(".repeat(9_000), ")".repeat(9_000)),
            "1000 levels",
        ),
    ] {
        let sandbox = Sandbox::with(&["bad", "good"]);
        sandbox.replace(
            "bad/detector.ts",
            "*detect(event) {",
            &format!("*detect(event) {{ {code}"),
        );
        assert_fails_alone(&sandbox, message);
    }
}

#[test]
fn a_huge_file() {
    let sandbox = Sandbox::with(&["bad", "good"]);
    huge(&sandbox, "bad/fixtures/huge.txt");
    assert_fails_alone(
        &sandbox,
        "fixtures/huge.txt, the principle is larger than 512 KiB",
    );
    capped(&sandbox, &["try", "-p", "good", "bad/fixtures/huge.txt"])
        .exits(0)
        .says("larger than 512 KiB");
    capped(
        &sandbox,
        &["try", "-p", "good", "--events", "bad/fixtures/huge.txt"],
    )
    .exits(2)
    .says("larger than 64 MiB");
    let output = ["--command", "x", "--output", "bad/fixtures/huge.txt"];
    capped(&sandbox, &[&["try", "-p", "good"], &output[..]].concat())
        .exits(0)
        .says("has no onOutput handler");
}

#[test]
fn a_huge_package() {
    let sandbox = Sandbox::with(&["bad", "good"]);
    sandbox.write("bad/package.json", r#"{ "dependencies": { "a": "*" } }"#);
    sandbox.write("bad/detector.ts", format!("import 'a';\n{DETECTOR}"));
    sandbox.write("node_modules/a/package.json", r#"{ "version": "1.0.0" }"#);
    huge(&sandbox, "node_modules/a/index.js");
    assert_fails_alone(&sandbox, "2 MiB");
}

/// Windows allows only 1,024 links to a file, and making real files takes minutes there.
#[cfg(unix)]
#[test]
fn a_hundred_thousand_files() {
    let sandbox = Sandbox::with(&["bad", "good"]);
    for folder in 0..10 {
        sandbox.write(&format!("bad/{folder}/0"), "");
        let first = sandbox.path(&format!("bad/{folder}/0"));
        for number in 1..10_000 {
            fs::hard_link(&first, sandbox.path(&format!("bad/{folder}/{number}"))).unwrap();
        }
    }
    assert_fails_alone(&sandbox, "more than 60 files");
}

#[cfg(unix)]
#[test]
fn a_named_pipe_and_a_link_cycle() {
    let sandbox = Sandbox::with(&["bad", "good"]);
    std::os::unix::fs::symlink(".", sandbox.path("loop")).unwrap();
    named_pipe(&sandbox, "bad/pipe.ts");
    assert_fails_alone(&sandbox, "not a regular file");
    capped(&sandbox, &["probe", ".", "-p", "good"])
        .exits(0)
        .says("not a regular file");
    sandbox.detector(
        "reads",
        "import fs from 'fs'; onPrompt({ detect: ({ text }) => void fs.readFileSync(text) });",
    );
    capped(
        &sandbox,
        &[
            "try",
            "-p",
            "reads",
            "--prompt",
            sandbox.path("bad/pipe.ts").to_str().unwrap(),
        ],
    )
    .exits(1)
    .says("ENOENT");
}

#[test]
fn deep_json() {
    let sandbox = Sandbox::with(&["bad", "good"]);
    let deep = "[".repeat(100_000);
    sandbox.write("bad/package.json", &deep);
    assert_fails_alone(&sandbox, "127 levels");
    sandbox.write(
        "events.jsonl",
        format!(r#"{{"event":"tool","server":"a","tool":"b","input":{{"a":{deep}"#),
    );
    capped(&sandbox, &["try", "-p", "good", "--events", "events.jsonl"])
        .exits(2)
        .says("line 1: recursion limit");
}

#[test]
fn a_file_just_below_the_limit_gives_an_event() {
    let sandbox = Sandbox::with(&["good"]);
    sandbox.write("a.ts", format!("{}bad", " ".repeat((512 << 10) - 3)));
    capped(&sandbox, &["try", "a.ts"])
        .exits(0)
        .says("- line 1: bad");
}
