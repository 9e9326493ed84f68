//! The principles of `tests/acceptance/`. A case is a file's defaults plus its own files, where an
//! empty text leaves a file out. A case passes, or is `refused` with these patterns, or `warns`
//! with them and then fails under --strict. One that the `registry` refuses must fail under
//! --strict with exactly these diagnostic codes, and a `manifest` holds values that `wa build --json` must give.

use std::collections::BTreeSet;

use regex::{Regex, RegexBuilder};
use toml::{Table, Value};

use crate::support::{ADVICE, Ran, Sandbox};

fn check(text: &str) {
    let table: Table = text.parse().unwrap();
    let cases = table["case"].as_table().unwrap();
    assert!(!cases.is_empty());
    for (name, case) in cases {
        for key in case.as_table().unwrap().keys() {
            let known = ["files", "refused", "warns", "registry", "manifest"];
            assert!(
                known.contains(&key.as_str()),
                "{name}: nothing reads the key {key}"
            );
        }
        let sandbox = sandbox_of(table.get("defaults"), case);
        if let Some(codes) = case.get("registry") {
            let ran = sandbox.wa(&["test", "--strict", "--json", "sample"]);
            assert_eq!(ran.code, Some(1), "{name}: {ran}");
            let wanted = codes.as_array().unwrap().iter().filter_map(Value::as_str);
            assert_eq!(
                failing_codes(&ran),
                wanted.map(str::to_owned).collect(),
                "{name}"
            );
            continue;
        }
        let ran = sandbox.wa(&["test", "sample"]);
        if let Some(patterns) = case.get("refused") {
            assert_eq!(ran.code, Some(1), "{name}: {ran}");
            assert_matches(name, &ran, patterns);
        } else {
            assert_eq!(ran.code, Some(0), "{name}: {ran}");
        }
        if let Some(patterns) = case.get("warns") {
            assert_matches(name, &ran, patterns);
            sandbox.wa(&["test", "--strict", "sample"]).exits(1);
        }
        if let Some(wanted) = case.get("manifest") {
            let built = sandbox.wa(&["build", "--json", "sample"]).json();
            let manifest = &built["principles"][0]["manifest"];
            for (key, value) in wanted.as_table().unwrap() {
                assert_eq!(manifest[key], value.as_str().unwrap(), "{name}");
            }
        }
    }
}

fn failing_codes(ran: &Ran) -> BTreeSet<String> {
    let report = ran.json();
    let diagnostics = report["principles"][0]["diagnostics"].as_array().unwrap();
    let failing = diagnostics.iter().filter(|it| it["severity"] != "note");
    let codes = failing.map(|it| it["code"].as_str().unwrap().to_owned());
    codes.collect()
}

/// A sandbox with the files of a case in the folder `sample`.
fn sandbox_of(defaults: Option<&Value>, case: &Value) -> Sandbox {
    let mut files = Table::new();
    files.insert("principle.md".to_owned(), ADVICE.into());
    for layer in [defaults, case.get("files")].into_iter().flatten() {
        files.extend(layer.as_table().unwrap().clone());
    }
    let sandbox = Sandbox::new();
    sandbox.write("sample/.keep", "");
    for (path, text) in &files {
        let text = text.as_str().unwrap();
        if !text.is_empty() {
            sandbox.write(&format!("sample/{path}"), text);
        }
    }
    sandbox
}

/// Every pattern matches the output, wherever its lines are wrapped.
fn assert_matches(name: &str, ran: &Ran, patterns: &Value) {
    let patterns = patterns.as_array().unwrap();
    assert!(!patterns.is_empty(), "{name}: the case has no pattern");
    let output = format!("{}{}", ran.out, ran.err);
    let output = Regex::new(r"[\s│|]+").unwrap().replace_all(&output, " ");
    for pattern in patterns {
        let pattern = RegexBuilder::new(pattern.as_str().unwrap())
            .case_insensitive(true)
            .build()
            .unwrap();
        assert!(
            pattern.is_match(&output),
            "{name}: wanted /{pattern}/ in {ran}"
        );
    }
}

#[test]
fn events() {
    check(include_str!("../acceptance/events.toml"));
}

#[test]
fn findings() {
    check(include_str!("../acceptance/findings.toml"));
}

#[test]
fn packages() {
    check(include_str!("../acceptance/packages.toml"));
}

#[test]
fn refusals() {
    check(include_str!("../acceptance/refusals.toml"));
}

#[test]
fn registry() {
    check(include_str!("../acceptance/registry.toml"));
}
