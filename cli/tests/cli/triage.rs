//! `wa triage` by its flags, and the replay of its answers.

use std::fs;

use serde_json::{Value, json};

use crate::places::{TALK, TALK_HANDLERS};
use crate::support::{Ran, Sandbox, each, files_below, in_repository};

/// The detector fires on lines 1 and 3, and should on 1 and 2.
pub fn app() -> Sandbox {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write(
        "app/a.ts",
        "bad();\r\nBAD();\r\n// bad\r\nunique-marker\r\n",
    );
    sandbox
}

fn triage(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.wa(&[&["triage", "-p", "rule"], arguments].concat())
}

fn with_three_answers() -> Sandbox {
    let sandbox = app();
    let answers = [
        "--right",
        "app/a.ts:1",
        "--missed",
        "app/a.ts:2",
        "--wrong",
        "app/a.ts:3",
    ];
    triage(&sandbox, &answers).exits(0);
    sandbox
}

fn fix_detector(sandbox: &Sandbox) {
    sandbox.replace(
        "rule/detector.ts",
        r#"if (text.includes("bad")) yield { line, match: "bad" }"#,
        "if (/^bad/i.test(text)) yield { line }",
    );
}

pub fn answer_files(sandbox: &Sandbox) -> Vec<String> {
    let names = sandbox.tree("rule/.triage").into_keys();
    let names = names.filter(|name| !name.starts_with("texts"));
    names.map(|name| format!("rule/.triage/{name}")).collect()
}

fn tested(sandbox: &Sandbox) -> Value {
    sandbox.wa(&["test", "rule", "--json"]).json()["principles"][0].clone()
}

#[test]
fn answers_fail_as_tests_until_the_detector_is_fixed_and_need_no_repository() {
    let sandbox = with_three_answers();
    fs::remove_dir_all(sandbox.path("app")).unwrap();
    let ran = sandbox.wa(&["test"]).exits(1);
    insta::assert_snapshot!(ran.to_string());
    assert_eq!(tested(&sandbox)["triage"]["precision"], 0.5);
    sandbox
        .wa(&["test", "--reporter", "junit"])
        .says("still fires at app/a.ts:3");

    fix_detector(&sandbox);
    let ran = sandbox.wa(&["test", "--strict"]).exits(0);
    ran.says("3 answers, precision 100.0%, recall 100.0%");
    sandbox.replace("rule/detector.ts", "/^bad/i", "/^bad$/i");
    sandbox
        .wa(&["test"])
        .exits(1)
        .says("no longer fires at app/a.ts:1");
}

#[test]
fn only_the_first_save_says_what_it_copies_and_a_text_is_stored_once() {
    let sandbox = app();
    triage(&sandbox, &["--right", "app/a.ts:1"])
        .exits(0)
        .says("Each copies its file");
    triage(&sandbox, &["app", "--wrong", "a.ts:3"])
        .exits(0)
        .never_says("copies")
        .says("2 answers, precision 50.0%, recall 100.0%");
    let all = Vec::from_iter(sandbox.tree("rule/.triage").into_values()).concat();
    let all = String::from_utf8(all).unwrap();
    assert_eq!(all.matches("unique-marker").count(), 1);
    assert!(!all.contains("my café"), "a path of this machine is stored");
}

#[test]
fn an_accepted_answer_never_fails_and_gets_a_note_once_it_is_fixed() {
    let sandbox = with_three_answers();
    let again = [
        "--wrong",
        "app/a.ts:3",
        "--missed",
        "app/a.ts:2",
        "--accepted",
    ];
    triage(&sandbox, &again).exits(0);
    assert_eq!(answer_files(&sandbox).len(), 3);
    let ran = sandbox.wa(&["test", "--strict"]).exits(0);
    ran.says("precision 50.0%, recall 50.0%")
        .never_says("answer-fixed");
    fix_detector(&sandbox);
    let ran = sandbox.wa(&["test", "--strict"]).exits(0);
    ran.says("the accepted wrong place app/a.ts:3 is fixed");
    // The detector no longer fires there, and the answer can still be changed.
    triage(&sandbox, &again[..4]).exits(0);
    sandbox.wa(&["test"]).exits(0).never_says("answer-fixed");
}

#[test]
fn an_answer_that_does_not_fit_its_place_saves_nothing() {
    let sandbox = app();
    for (arguments, message) in [
        (["--wrong", "app/a.ts:2"], "it fires on these lines: 1, 3"),
        (["--missed", "app/a.ts:3"], "answer it with --right"),
        (["--missed", "app/a.ts:99"], "past the end"),
        (["--wrong", "app/b.ts:1"], "app/b.ts:1 does not exist"),
        (["--wrong", "app/a.ts:1"], "two different answers"),
    ] {
        let arguments = [&["--right", "app/a.ts:1"], &arguments[..]].concat();
        triage(&sandbox, &arguments).exits(2).says(message);
    }
    triage(&sandbox, &["--right", "app/a.ts:1", "--accepted"]).exits(2);
    triage(&sandbox, &["app"])
        .exits(2)
        .says("no terminal")
        .says("--right");
    assert!(!sandbox.path("rule/.triage").exists());
}

#[test]
fn json_lists_the_findings_that_have_no_answer() {
    let sandbox = app();
    let open = || triage(&sandbox, &["app", "--json"]).exits(0).json()["unanswered"].clone();
    assert_eq!(each(&open(), "place"), json!(["app/a.ts:1", "app/a.ts:3"]));
    triage(&sandbox, &["app", "--right", "app/a.ts:1"]).exits(0);
    assert_eq!(each(&open(), "place"), json!(["app/a.ts:3"]));
    assert_eq!(open()[0]["source"][2], ">3 // bad");
}

#[test]
fn the_first_questions_are_spread_over_the_files() {
    let sandbox = Sandbox::with(&["rule"]);
    for number in 10..29 {
        sandbox.write(&format!("app/{number}.ts"), "bad\nbad\n");
    }
    let open = &triage(&sandbox, &["app", "--json"]).json()["unanswered"];
    let places = each(open, "place");
    let first = Vec::from_iter((10..29).step_by(2).map(|it| format!("app/{it}.ts:1")));
    assert_eq!(json!(places.as_array().unwrap()[..10]), json!(first));
    assert_eq!(places.as_array().unwrap().len(), 38);
}

#[test]
fn answers_count_for_no_gate_and_go_into_no_upload() {
    let sandbox = with_three_answers();
    let json = sandbox
        .wa(&["publish", "--dry-run", "--json"])
        .exits(0)
        .json();
    assert!(
        !json["principles"][0]["files"]
            .to_string()
            .contains("triage")
    );
    fix_detector(&sandbox);
    sandbox.replace(
        "rule/detector.test.ts",
        "\"bad\"))).toHaveLength(1)",
        "\"fine\"))).toHaveLength(0)",
    );
    assert_eq!(
        each(&tested(&sandbox)["diagnostics"], "code"),
        json!(["never-fires"])
    );
}

#[test]
fn a_run_that_does_not_finish_agrees_with_no_answer() {
    let sandbox = app();
    triage(&sandbox, &["--wrong", "app/a.ts:3"]).exits(0);
    let throwing = "if (text.includes('unique')) throw new Error('no');\n if (text.includes";
    sandbox.replace("rule/detector.ts", "if (text.includes", throwing);
    sandbox
        .wa(&["test"])
        .exits(1)
        .says("did not finish on the event of app/a.ts:3");
    let refused = triage(&sandbox, &["--right", "app/a.ts:1"]).exits(2);
    refused.says("the detector threw Error: no");
}

#[test]
fn a_right_range_may_reach_over_a_wrong_line() {
    let sandbox = with_three_answers();
    fix_detector(&sandbox);
    sandbox.replace(
        "rule/detector.ts",
        "{ line }",
        "{ line, endLine: text === 'bad' ? 1 : 4 }",
    );
    sandbox.wa(&["test"]).exits(0);
}

const WITH_PROJECT: &str = "import fs from 'node:fs';
onWrite({ globs: ['src/*.ts'], *detect(event) {
  if (fs.existsSync('absent') || !fs.readdirSync('src').includes('b.md')) return;
  /*MORE*/
  if (fs.readFileSync(findUp('.config', event.file.path), 'utf8') === 'strict') yield { line: 1, file: 'lock' };
} });";

fn app_with_project_files() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", WITH_PROJECT);
    for (path, text) in [
        (".wellactually.json", "{}"),
        (".config", "strict"),
        ("lock", "unread-marker"),
        ("allowed", "yes"),
        ("src/a.ts", "a"),
        ("src/b.md", "b"),
    ] {
        sandbox.write(&format!("app/{path}"), text);
    }
    sandbox
}

#[test]
fn an_answer_holds_the_project_files_that_the_run_read_and_no_others() {
    let sandbox = app_with_project_files();
    triage(&sandbox, &["--right", "app/src/a.ts:1"]).exits(0);
    fs::remove_dir_all(sandbox.path("app")).unwrap();
    let tested = tested(&sandbox);
    assert_eq!(tested["tests"][0]["status"], "passed");
    assert_eq!(
        tested["tests"][0]["calls"][0]["findings"],
        json!([{ "line": 1, "file": "lock" }])
    );
    assert_eq!(tested["notes"], json!([]));
    assert_eq!(sandbox.tree("rule/.triage/texts").len(), 2);
}

#[test]
fn answers_take_the_files_that_a_changed_detector_reads() {
    let sandbox = app_with_project_files();
    triage(&sandbox, &["--wrong", "app/src/a.ts:1"]).exits(0);
    sandbox.replace(
        "rule/detector.ts",
        "/*MORE*/",
        "if (fs.existsSync('allowed')) return;",
    );
    sandbox
        .wa(&["test", "rule"])
        .says("the answer does not hold allowed");
    let json = triage(&sandbox, &["app", "--json"]).exits(0).json();
    assert_eq!(json["principles"][0]["refreshed"], 1);
    assert_eq!(tested(&sandbox)["tests"][0]["status"], "passed");
}

#[test]
fn findings_that_depend_on_the_absolute_path_replay_too() {
    let sandbox = app();
    sandbox.replace(
        "rule/detector.ts",
        "text.includes(\"bad\")",
        "text.includes(\"bad\") && (text === 'bad' || event.file.path.includes('café'))",
    );
    triage(&sandbox, &["--right", "app/a.ts:1"]).exits(0);
    sandbox.wa(&["test"]).exits(0).says("1 answer,");
}

#[test]
fn a_transcript_and_a_commit_are_sources_of_answers() {
    let sandbox = Sandbox::new();
    let on_removed = "onWrite({ globs: ['*.md'], *detect(event) {
      for (const { line } of event.removed) yield { line, removed: true };
    } });";
    sandbox.detector("rule", &format!("{TALK_HANDLERS}\n{on_removed}"));
    sandbox.write("talk.jsonl", TALK);
    let json = triage(&sandbox, &["--json", "--transcripts", "talk.jsonl"]).json();
    // The command of line 4 repeats that of line 1.
    let places = [
        "talk.jsonl:1",
        "talk.jsonl:2:2",
        "talk.jsonl:3:src/a.ts:2",
        "talk.jsonl:5",
    ];
    assert_eq!(each(&json["unanswered"], "place"), json!(places));
    for place in &places[..3] {
        triage(&sandbox, &["--right", place]).exits(0);
    }
    triage(
        &sandbox,
        &["--wrong", places[3], "--missed", "talk.jsonl:6"],
    )
    .exits(0);

    sandbox.write("a.md", "one\ntwo\nthree\n");
    sandbox.commit();
    sandbox.write("a.md", "one\nthree\nfour\n");
    sandbox.commit();
    let json = triage(&sandbox, &[".", "--commits", "1", "--json"]).json();
    assert_eq!(json["unanswered"][0]["quote"], "removed: two");
    triage(
        &sandbox,
        &["--right", json["unanswered"][0]["place"].as_str().unwrap()],
    )
    .exits(0);
    let score = &tested(&sandbox)["triage"];
    assert_eq!(
        [&score["found"], &score["wronglyFound"], &score["notFound"]],
        [4, 1, 1]
    );
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_the_other_answers_still_count() {
    type Damage = fn(&str) -> String;
    let damages: [(Damage, &str); 6] = [
        (|text| text[..40].to_owned(), "is damaged"),
        (|_| String::new(), "is damaged"),
        (
            |text| format!("<<<<<<< ours\n{text}=======\n>>>>>>> theirs\n"),
            "has a merge conflict",
        ),
        (
            |text| text.replace("\"format\": 1", "\"format\": 3, \"new\": 1"),
            "has the newer format 3",
        ),
        (
            |text| text.replace("\"line\": 1", "\"line\": 99"),
            "is damaged: its event has no line 99",
        ),
        (
            |text| text.replace("\"text\": \"", "\"text\": \"../"),
            "is damaged: a text has a bad name",
        ),
    ];
    let sandbox = with_three_answers();
    fix_detector(&sandbox);
    let file = &answer_files(&sandbox)[0];
    let whole = sandbox.read(file);
    for (damage, message) in damages {
        sandbox.write(file, damage(&whole));
        let before = sandbox.tree("rule");
        let message = format!("{} {message}", &file["rule/".len()..]);
        sandbox
            .wa(&["test"])
            .exits(1)
            .says(&message)
            .says("2 answers");
        triage(&sandbox, &["app", "--json"]).exits(1).says(&message);
        assert_eq!(sandbox.tree("rule"), before);
    }
}

#[test]
fn a_new_answer_replaces_a_damaged_one_but_not_one_of_a_later_release() {
    let sandbox = with_three_answers();
    let whole = sandbox.tree("rule/.triage");
    let text = whole.keys().find(|name| name.starts_with("texts")).unwrap();
    sandbox.replace(&format!("rule/.triage/{text}"), "lines", "other");
    sandbox
        .wa(&["test"])
        .exits(1)
        .says("is damaged: unknown field");
    let file = &answer_files(&sandbox)[0];
    sandbox.write(file, "{");
    triage(&sandbox, &["--right", "app/a.ts:1"]).exits(0);
    assert_eq!(sandbox.tree("rule/.triage"), whole);

    sandbox.write(file, r#"{ "format": 3 }"#);
    triage(&sandbox, &["--right", "app/a.ts:1"])
        .exits(1)
        .says("update wa");
    assert_eq!(sandbox.read(file), r#"{ "format": 3 }"#);
}

#[test]
fn answers_survive_a_checkout_with_other_line_ends() {
    let sandbox = with_three_answers();
    fix_detector(&sandbox);
    for (name, bytes) in sandbox.tree("rule/.triage") {
        let text = String::from_utf8(bytes).unwrap().replace('\n', "\r\n");
        sandbox.write(&format!("rule/.triage/{name}"), format!("\u{feff}{text}"));
    }
    sandbox.write("rule/.triage/README.md", "notes");
    sandbox.wa(&["test", "--strict"]).exits(0).says("3 answers");
}

/// Every release must open this folder, so it never changes.
#[test]
fn format_1_opens_whole() {
    let sandbox = Sandbox::new();
    for (name, bytes) in files_below(&in_repository("cli/tests/fixtures/triage-format-1")) {
        sandbox.write(&format!("rule/{name}"), bytes);
    }
    sandbox.wa(&["test"]).exits(0);
    let tested = tested(&sandbox);
    assert_eq!(tested["notes"], json!([]));
    let score = &tested["triage"];
    let counts = ["answers", "found", "wronglyFound", "notFound"].map(|key| &score[key]);
    assert_eq!(counts, [11, 8, 1, 1]);
}

#[test]
fn answers_count_as_tests_for_coverage_and_mutation() {
    let sandbox = app();
    let sloppy = sandbox.read("rule/detector.ts");
    let careful = sloppy.replace("if (", "if (text.startsWith('//'))\n continue;\n if (");
    sandbox.write("rule/detector.ts", &careful);
    let uncovered = || {
        let report = sandbox.wa(&["test", "--coverage", "--json"]).json();
        let lines = &report["principles"][0]["coverage"][0]["uncoveredLines"];
        lines.as_array().unwrap().len()
    };
    let continue_survives = || {
        let report = sandbox.wa(&["mutate", "--json"]).exits(0).json();
        let survived = report["principles"][0]["survived"].as_array().unwrap();
        survived
            .iter()
            .any(|mutant| mutant["original"] == "text.startsWith('//')")
    };
    assert_eq!(uncovered(), 1);
    assert!(continue_survives());

    sandbox.write("rule/detector.ts", &sloppy);
    triage(&sandbox, &["--wrong", "app/a.ts:3"]).exits(0);
    sandbox.write("rule/detector.ts", &careful);
    assert_eq!(uncovered(), 0);
    assert!(!continue_survives());

    // With an answer that fails already, every mutant would count as killed.
    triage(&sandbox, &["--missed", "app/a.ts:2"]).exits(0);
    let ran = sandbox.wa(&["mutate"]).exits(1);
    ran.says("Its tests must pass");
}

#[test]
fn findings_that_name_only_a_match_have_an_answer_each() {
    let sandbox = app();
    fs::remove_file(sandbox.path("rule/detector.test.ts")).unwrap();
    let on_lines = |test: &str| {
        let body =
            format!("for (const {{ text }} of event.written) if ({test}) yield {{ match: text }};");
        sandbox.detector(
            "rule",
            &format!("onWrite({{ *detect(event) {{ {body} }} }});"),
        );
    };
    on_lines("text.includes('bad')");
    let answers = ["--right", "app/a.ts:1", "--wrong", "app/a.ts:3"];
    triage(&sandbox, &answers).exits(0).says("2 answers");
    let statuses = || each(&tested(&sandbox)["tests"], "status");
    let passed = || {
        statuses()
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| *one == "passed")
            .count()
    };
    assert_eq!(passed(), 1);
    on_lines("text.startsWith('bad')");
    assert_eq!(passed(), 2);
    on_lines("text.startsWith('//')");
    assert_eq!(passed(), 0);
}

#[test]
fn a_refresh_keeps_the_project_files_that_an_answer_was_given_on() {
    let sandbox = app_with_project_files();
    triage(&sandbox, &["--right", "app/src/a.ts:1"]).exits(0);
    sandbox.write("app/.config", "lax");
    sandbox.replace("rule/detector.ts", "/*MORE*/", "fs.existsSync('allowed');");
    let json = triage(&sandbox, &["app", "--json"]).exits(0).json();
    assert_eq!(json["principles"][0]["refreshed"], 1);
    assert_eq!(tested(&sandbox)["tests"][0]["status"], "passed");
    assert_eq!(sandbox.tree("rule/.triage/texts").len(), 2);
}

#[test]
fn a_wrong_place_behind_the_cap_gets_a_note() {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("app/a.ts", "worse\n".repeat(20) + "// bad");
    triage(&sandbox, &["--wrong", "app/a.ts:21"]).exits(0);
    sandbox.replace(
        "rule/detector.ts",
        r#"if (text.includes("bad")) yield { line, match: "bad" }"#,
        "if (/bad|worse/.test(text)) yield { line }",
    );
    let codes = each(&tested(&sandbox)["diagnostics"], "code");
    assert_eq!(codes, json!(["answer-behind-cap"]));
}

#[test]
fn the_texts_of_dropped_answers_are_deleted_unless_an_answer_is_damaged() {
    let sandbox = with_three_answers();
    let files = answer_files(&sandbox);
    let texts = || sandbox.tree("rule/.triage/texts").len();
    for file in &files[1..] {
        fs::remove_file(sandbox.path(file)).unwrap();
    }
    triage(&sandbox, &["app", "--json"]).exits(0);
    assert_eq!(texts(), 1);
    sandbox.write(&files[0], "{");
    triage(&sandbox, &["app", "--json"]).exits(1);
    assert_eq!(texts(), 1);
    fs::remove_file(sandbox.path(&files[0])).unwrap();
    triage(&sandbox, &["app", "--json"]).exits(0);
    assert_eq!(texts(), 0);
}

#[test]
fn a_sign_tells_a_removed_line_from_the_written_one_of_its_number() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "rule",
        "onWrite({ *detect() { yield { line: 1 }; yield { line: 1, removed: true }; } });",
    );
    let edit = r#"{"event":"write","path":"a.ts","content":"new","before":"old"}"#;
    sandbox.write("talk.jsonl", edit);
    let answers = [
        "--right",
        "talk.jsonl:1:a.ts:+1",
        "--wrong",
        "talk.jsonl:1:a.ts:-1",
    ];
    triage(&sandbox, &answers).exits(0).says("2 answers");
    sandbox.replace("rule/detector.ts", "yield { line: 1, removed: true };", "");
    assert_eq!(
        each(&tested(&sandbox)["tests"], "status"),
        json!(["passed", "passed"])
    );
}

#[test]
fn a_place_that_does_not_fit_its_source_is_refused() {
    let sandbox = app();
    let in_commits = triage(
        &sandbox,
        &["app", "--commits", "1", "--wrong", "app/a.ts:3"],
    );
    in_commits.exits(2).says("and no commit");
    let tried = sandbox.wa(&["try", "app/a.ts:99", "--as-test"]);
    tried.exits(2).says("past the end");

    let places = format!("  --> app/a.ts:1:1\napp/a.ts:{}\n", usize::MAX);
    sandbox.write("linter.txt", places);
    let probed = sandbox
        .wa(&["probe", "app", "--expect", "linter.txt", "--json"])
        .json();
    assert_eq!(probed["principles"][0]["expected"]["agreed"], 1);
    let missed = &probed["principles"][0]["disagreements"]["missed"];
    assert_eq!(each(missed, "quote"), json!(["(past the end of the text)"]));
    sandbox
        .wa(&["probe", "app", "--expect", "linter.txt"])
        .exits(0);
}
