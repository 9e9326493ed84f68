//! What must be the same on every system, and what only Windows does.

use serde_json::json;
use wa_common::files::slashed;

use crate::support::{ADVICE, IMPORTS, Sandbox, TESTS};

#[test]
fn a_detector_finds_real_files_from_the_paths_of_an_event() {
    let sandbox = Sandbox::new();
    sandbox.write(".wellactually.json", "{}");
    sandbox.write("app/marker.txt", "found");
    sandbox.write("app/src/a.ts", "text");
    sandbox.detector(
        "looks",
        "import fs from 'node:fs'; import path from 'node:path';
         onWrite({ globs: ['app/src/*.ts'], detect({ file, project }) {
           const marker = findUp('marker.txt', path.dirname(file.path));
           console.log([marker, fs.readFileSync(marker), path.relative(project, file.path),
             file.relativePath, findUp('no-such-file', project) ?? 'none'].join());
         } });",
    );
    let as_typed = std::path::Path::new("app").join("src").join("a.ts");
    for file in [as_typed, sandbox.path("app/src/a.ts")] {
        sandbox
            .wa(&["try", file.to_str().unwrap()])
            .exits(0)
            .says("[root]/app/marker.txt,found,app/src/a.ts,app/src/a.ts,none");
    }
}

#[test]
fn a_backslash_separates_no_folders_in_a_fixture() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/fixtures/app/lib/a.txt", "text");
    let looks = r"*detect(event) {
        if (existsSync('lib/a.txt') && !existsSync('lib\\a.txt')) yield { line: 1 };";
    sandbox.replace("one/detector.ts", "*detect(event) {", looks);
    sandbox.replace(
        "one/detector.ts",
        "onWrite({",
        "import { existsSync } from 'node:fs';\nonWrite({",
    );
    let test = r#"test("sees it", () =>
        expect(detect(write("a.ts", "good"), { project: "fixtures/app" })).toHaveLength(1));"#;
    sandbox.write("one/detector.test.ts", [IMPORTS, TESTS, test].concat());
    sandbox.wa(&["test"]).exits(0);
}

#[test]
fn reports_spell_paths_with_slashes() {
    let sandbox = Sandbox::new();
    sandbox.write("group/one/principle.md", ADVICE);
    let report = sandbox.wa(&["test", "--json"]).exits(0).json();
    assert_eq!(report["principles"][0]["path"], json!("group/one"));
    let registry = slashed(&sandbox.path("group/.registry"));
    sandbox
        .wa(&["publish", "--yes", "--registry", &registry])
        .exits(0)
        .says("[root]/group/.registry/revisions/one/1.json");
}

/// npm installs a command on Windows as a batch file, which only a shell can start.
#[cfg(windows)]
#[test]
fn check_starts_the_batch_file_of_tsc() {
    let sandbox = Sandbox::with(&["one"]);
    let tsc = "@echo off\r\nif exist %2 echo found the project\r\nexit /b 2\r\n";
    sandbox.write("node_modules/.bin/tsc.cmd", tsc);
    sandbox.wa(&["check"]).exits(1).says("found the project");
}
