//! What `wa publish` points out or refuses before it sends anything.

use serde_json::json;

use crate::support::*;

const PUBLISH: &[&str] = &["publish", "--yes", "--json"];

#[test]
fn files_that_git_ignores_are_left_out_and_named() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/tracked.log", "shared");
    sandbox.commit();
    sandbox.write(".gitignore", "*.log\ncoverage/\n");
    sandbox.write(".git/own-rules", "notes.txt\n");
    sandbox.git(&["config", "core.excludesFile", ".git/own-rules"]);
    sandbox.write("first/lib/debug.log", "private");
    sandbox.write("first/notes.txt", "private");
    sandbox.write("first/coverage/large", "private".repeat(100_000));
    sandbox.write("first/untracked.txt", "new");

    let ran = sandbox.wa(PUBLISH).exits(0);
    let names = r#""coverage", "lib/debug.log", "notes.txt""#;
    assert_eq!(ran.err.matches(names).count(), 1, "{ran}");
    let publication = &ran.json()["principles"][0];
    let ignored = json!(["coverage", "lib/debug.log", "notes.txt"]);
    assert_eq!(publication["ignored"], ignored);
    let stored = sandbox.read(".registry/revisions/first/1.json");
    assert!(stored.contains("tracked.log") && stored.contains("untracked.txt"));
    assert_eq!(publication["files"].as_array().unwrap().len(), 5);
}

#[test]
fn a_principle_that_git_ignores_whole_is_published_without_what_other_rules_name() {
    for rules in ["mine/\nnotes.txt\n", "*\n"] {
        let sandbox = Sandbox::with(&["mine/first"]);
        sandbox.git(&["init", "--quiet"]);
        sandbox.write(".gitignore", rules);
        sandbox.write("mine/first/notes.txt", "private");
        if rules == "*\n" {
            sandbox.write("mine/first/.gitignore", "notes.txt\n");
        }
        let ran = sandbox.wa(&[PUBLISH, &["mine/first"]].concat()).exits(0);
        assert_eq!(ran.json()["principles"][0]["ignored"], json!(["notes.txt"]));
    }
}

#[test]
fn reports_of_wa_are_left_out_and_named() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("app/a.ts", "bad(secret)");
    let files = ["--html", "first/page", "--sarif", "first/fixtures/found"];
    sandbox
        .wa(&[&["probe", "app"], &files[..]].concat())
        .exits(0);
    sandbox.wa(&["test", "--lcov", "first/lcov.info"]).exits(0);
    sandbox.wa(&["build", "--out", "."]).exits(0);
    for (command, source) in [("probe", "app"), ("triage", "app"), ("try", "app/a.ts")] {
        let printed = sandbox.wa(&[command, source, "--json"]).exits(0).out;
        sandbox.write(&format!("first/{command}.json"), printed);
    }
    for (log, length) in [("first/short.log", 1), ("first/long.log", 5_000)] {
        let payload =
            json!({ "hook_event_name": "UserPromptSubmit", "prompt": "x".repeat(length) });
        let hook = ["hook", "-p", "first", "--log", log];
        sandbox.wa_with_input(&hook, &payload.to_string()).exits(0);
    }
    sandbox.write("first/fixtures/lcov.info", "SF:a.ts\nend_of_record\n");

    let publication = &sandbox.wa(PUBLISH).exits(0).json()["principles"][0];
    let own = [
        "detector.test.ts",
        "detector.ts",
        "fixtures/lcov.info",
        "principle.md",
    ];
    assert_eq!(publication["files"], json!(own));
    assert_eq!(publication["ignored"].as_array().unwrap().len(), 11);
}

#[test]
fn strict_fails_a_principle_that_needs_a_file_that_git_ignores() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write(".gitignore", "words.ts\n");
    sandbox.commit();
    sandbox.write("first/words.ts", "export {};");
    sandbox.wa(&["test", "--strict"]).exits(0);
    sandbox.write(
        "first/detector.ts",
        format!("import './words.ts';\n{DETECTOR}"),
    );
    let ran = sandbox.wa(&["test", "--strict"]).exits(1);
    ran.says("needs-ignored-file").says("leaves out words.ts");
    sandbox.wa(PUBLISH).exits(1).says("left out of the upload");

    sandbox.git(&["add", "--force", "first/words.ts"]);
    sandbox.wa(&["test", "--strict"]).exits(0);
    sandbox.wa(PUBLISH).exits(0);
}

#[test]
fn the_hosts_that_the_advice_links_to_are_listed() {
    let sandbox = Sandbox::new();
    let links = "See https://b.example/x and <https://a.example>.\n";
    sandbox.write("first/principle.md", format!("{ADVICE}{links}"));
    let ran = sandbox.wa(PUBLISH).exits(0);
    assert!(ran.err.contains("links to a.example, b.example"), "{ran}");
    assert!(ran.out.contains("advice-links"), "{ran}");
}

/// Other systems cannot have these files in the first place.
#[cfg(target_os = "linux")]
#[test]
fn names_that_pull_would_refuse_or_merge_are_refused() {
    for (names, part) in [
        (&["Notes.txt", "notes.txt"][..], "would merge"),
        (&["caf\u{e9}.txt", "cafe\u{301}.txt"], "would merge"),
        (&[r"a\b.txt"], "backslash"),
        (&["a\tb.txt"], "control character"),
        (&["c:notes.txt"], "outside"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("first/principle.md", ADVICE);
        for name in names {
            sandbox.write(&format!("first/{name}"), "text");
        }
        sandbox.wa(PUBLISH).exits(1).says("unsafe-path").says(part);
        assert!(!sandbox.path(".registry").exists());
        sandbox.wa(&["test", "--strict"]).exits(1).says(part);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_refused() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::with(&["first"]);
    for name in [b"caf\xe9", b"caf\xe8"] {
        let name = std::ffi::OsStr::from_bytes(name);
        std::fs::write(sandbox.path("first").join(name), "text").unwrap();
    }
    sandbox.wa(PUBLISH).exits(1).says("is not UTF-8");
    sandbox
        .wa(&["test", "--strict"])
        .exits(1)
        .says("unsafe-path");
}

#[cfg(unix)]
#[test]
fn a_name_that_only_windows_refuses_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("first/principle.md", ADVICE);
    sandbox.write("first/aux.txt", "text");
    let ran = sandbox.wa(PUBLISH).exits(0);
    ran.says("windows-name").says("aux.txt");
    sandbox.wa(&["pull", "local/first", "copy"]).exits(0);
    assert_eq!(sandbox.read("copy/aux.txt"), "text");
}

#[test]
fn a_host_without_a_scheme_does_not_become_a_folder() {
    let sandbox = Sandbox::with(&["first"]);
    let publish_to = |registry| sandbox.wa(&["publish", "--yes", "--registry", registry]);
    publish_to("registry.example").exits(2).says("https://");
    assert!(!sandbox.path("registry.example").exists());
    publish_to("./registry.example").exits(0);
    publish_to("registry.example").exits(0).says("unchanged");
}
