//! `wa publish`, `log`, `pull` and `release`, on a folder registry.

use std::collections::BTreeMap;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

/// The principle `first` uses an installed package and a workspace package.
pub fn with_packages() -> Sandbox {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("package.json", r#"{ "workspaces": ["kit"] }"#);
    for (folder, name) in [("kit", "kit"), ("node_modules/dep", "dep")] {
        sandbox.write(
            &format!("{folder}/package.json"),
            json!({ "name": name, "version": "1.0.0", "license": "MIT" }).to_string(),
        );
        sandbox.write(&format!("{folder}/index.js"), "exports.a = 1;");
        let licence =
            "Permission is hereby granted, free of charge, to any person obtaining a copy";
        sandbox.write(&format!("{folder}/LICENSE"), licence);
    }
    sandbox.write(
        "first/package.json",
        r#"{ "dependencies": { "dep": "^1.0.0", "kit": "*" } }"#,
    );
    sandbox.write(
        "first/detector.ts",
        format!("import 'dep';\r\nimport 'kit';\r\n{DETECTOR}"),
    );
    sandbox.write("first/fixtures/é b/c.txt", "ü");
    sandbox
}

fn own_files(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = sandbox.tree(folder);
    let added = [".wa-pull.json", ".gitignore"];
    files.retain(|path, _| !added.contains(&path.as_str()) && !path.starts_with("node_modules"));
    files
}

/// Publish, log, a change, publish and pull, with `wa` on either kind of registry.
pub fn assert_round_trip(sandbox: &Sandbox, wa: impl Fn(&[&str]) -> Ran) {
    let publish = |more: &[&str]| {
        let entry = wa(&[&["publish", "first", "--yes", "--json"], more].concat())
            .exits(0)
            .json()["principles"][0]
            .clone();
        json!([entry["status"], entry["version"]])
    };
    let original = sandbox.tree("first");
    assert_eq!(publish(&[]), json!(["published", 1]));
    assert_eq!(publish(&[]), json!(["unchanged", 1]));
    wa(&["log", "first"]).exits(0).says("local/first  private");
    assert_eq!(
        publish(&["--visibility", "public"]),
        json!(["unchanged", 1])
    );
    sandbox.replace("first/principle.md", "Say", "Write");
    sandbox.replace("kit/index.js", "1", "2");
    assert_eq!(publish(&[]), json!(["published", 2]));

    let history = wa(&["log", "local/first", "--json"]).exits(0).json();
    assert_eq!(history["visibility"], "public");
    assert_eq!(each(&history["history"], "version"), json!([2, 1]));
    assert_eq!(
        each(&history["history"][0]["changed"], "path"),
        json!(["node_modules/kit/index.js", "principle.md"])
    );
    wa(&["release", "first"])
        .exits(0)
        .says("revision 2 is released");
    wa(&["pull", "first@1", "pulled"]).exits(0);
    assert_eq!(own_files(sandbox, "pulled"), original);
    wa(&["pull", "first", "pulled"]).exits(2).says("--force");
    wa(&["pull", "first", "pulled", "--force"]).exits(0);
    assert_eq!(own_files(sandbox, "pulled"), sandbox.tree("first"));
    wa(&["pull", "first@3", "other"])
        .exits(1)
        .says("has no local/first@3");
    wa(&["log", "../first"]).exits(2);
}

#[test]
fn round_trip() {
    let sandbox = with_packages();
    assert_round_trip(&sandbox, |arguments| {
        sandbox.wa(&[arguments, &["--registry", "shared drive"]].concat())
    });
}

#[test]
fn it_shows_what_would_go_and_needs_a_yes() {
    let sandbox = with_packages();
    assert_snapshot!(sandbox.wa(&["publish"]));
    let report = sandbox
        .wa(&["publish", "--dry-run", "--json"])
        .exits(0)
        .json();
    assert_eq!(each(&report["principles"], "status"), json!(["dry-run"]));
    assert!(!sandbox.path(".registry").exists());
    sandbox.wa(&["publish", "--yes"]).exits(0);
    sandbox.replace("first/principle.md", "Say", "Write");
    assert_snapshot!(sandbox.wa(&["publish", "--yes"]));
}

#[test]
fn one_refusal_does_not_stop_the_rest_and_running_again_finishes() {
    let sandbox = with_packages();
    for id in ["fails", "good", "unportable"] {
        sandbox.principle(id);
    }
    sandbox.replace("fails/detector.ts", "bad", "worse");
    sandbox.replace(
        "unportable/detector.test.ts",
        "toHaveLength(1)",
        "toEqual([expect.anything()])",
    );
    sandbox.replace("kit/package.json", "MIT", "GPL-3.0-only");
    let first = sandbox
        .wa(&["publish", "--yes", "--json"])
        .exits(1)
        .says("--approve kit@1.0.0")
        .says("expect.anything");
    assert_eq!(
        each(&first.json()["principles"], "status"),
        json!(["refused", "refused", "published", "refused"])
    );
    for id in ["fails", "unportable"] {
        sandbox.principle(id);
    }
    let second = sandbox
        .wa(&["publish", "--yes", "--json", "--approve", "kit@1.0.0"])
        .exits(0);
    assert_eq!(
        each(&second.json()["principles"], "status"),
        json!(["published", "published", "unchanged", "published"])
    );
}

#[test]
fn package_json_decides_the_visibility() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/package.json", r#"{ "visibility": "public" }"#);
    sandbox
        .wa(&["publish", "--yes", "--visibility", "private"])
        .exits(1)
        .says("package.json sets the visibility");
    sandbox
        .wa(&["publish", "--yes"])
        .exits(0)
        .says("revision 1, public");
}

#[test]
fn dot_files_and_generated_types_are_never_uploaded() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["new", "first"]).exits(0);
    assert!(sandbox.path("first/.wa").exists());
    for path in [
        "first/.env",
        "first/lib/.npmrc",
        "first/.git/config",
        "beside.ts",
    ] {
        sandbox.write(path, "SECRET");
    }
    let files =
        sandbox.wa(&["publish", "--yes", "--json"]).exits(0).json()["principles"][0]["files"]
            .clone();
    assert_eq!(
        files,
        json!([
            "detector.test.ts",
            "detector.ts",
            "package.json",
            "principle.md",
            "tsconfig.json"
        ])
    );
    let stored = sandbox.read(".registry/revisions/first/1.json");
    assert!(stored.contains("onWrite"), "files are not stored as text");
    assert!(!stored.contains("SECRET"));
}

#[test]
fn parallel_publishes_get_distinct_numbers() {
    let sandbox = Sandbox::new();
    for number in 0..8 {
        sandbox.write(
            &format!("{number}/same/principle.md"),
            format!("{ADVICE}{number}"),
        );
    }
    let mut children = Vec::new();
    for number in 0..8 {
        let folder = format!("{number}/same");
        let mut command = sandbox.command(&["publish", "--yes", "--json", &folder]);
        children.push(command.spawn().unwrap());
    }
    let mut versions = Vec::new();
    for child in children {
        let report = sandbox
            .ran(&child.wait_with_output().unwrap())
            .exits(0)
            .json();
        versions.push(report["principles"][0]["version"].as_u64().unwrap());
    }
    versions.sort_unstable();
    assert_eq!(versions, [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_publish_that_is_killed_leaves_the_registry_readable() {
    let sandbox = Sandbox::new();
    sandbox.write("first/principle.md", ADVICE);
    sandbox.wa(&["publish", "--yes"]).exits(0);
    let listing = || {
        std::fs::read_dir(sandbox.path(".registry/revisions/first"))
            .unwrap()
            .count()
    };
    for step in 0..12 {
        sandbox.write("first/large.txt", format!("{step}\n").repeat(100_000));
        let before = listing();
        let mut child = sandbox.command(&["publish", "--yes"]).spawn().unwrap();
        // The moments that matter begin when the first file of the new revision appears.
        while step > 0 && listing() == before && child.try_wait().unwrap().is_none() {}
        std::thread::sleep(Duration::from_micros(step * step * 300));
        child.kill().unwrap();
        child.wait().unwrap();
        let log = sandbox.wa(&["log", "first", "--json"]).exits(0).json();
        let newest = log["history"][0]["version"].as_u64().unwrap();
        let without_gaps: Value = (1..=newest).rev().collect();
        assert_eq!(each(&log["history"], "version"), without_gaps);
    }
    sandbox.wa(&["publish", "--yes"]).exits(0);
}

/// `tests/fixtures/format-1/` was written by the first release, and must open in every later one.
#[test]
fn a_registry_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_below(&in_repository("cli/tests/fixtures/format-1")) {
        sandbox.write(&format!(".registry/{path}"), bytes);
    }
    assert_snapshot!(sandbox.wa(&["log", "kept-advice"]));
    sandbox.wa(&["pull", "kept-advice"]).exits(0);
    sandbox
        .wa(&["publish", "--yes"])
        .exits(0)
        .says("unchanged since revision 2");
    sandbox.replace(
        ".registry/revisions/kept-advice/1.json",
        "summary",
        "change",
    );
    sandbox
        .wa(&["pull", "kept-advice@1", "old"])
        .exits(1)
        .says("do not match its hash");
    sandbox.write(".registry/wa-registry.json", r#"{ "format": 2 }"#);
    sandbox
        .wa(&["publish", "--yes"])
        .exits(1)
        .says("newer than this wa");
}
