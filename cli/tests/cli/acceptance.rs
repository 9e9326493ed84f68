//! The principles of `tests/acceptance/`. A case is a file's defaults plus its own files, where an empty text leaves
//! a file out. It passes, or is `refused` with these patterns, or `warns` with them and then fails under --strict.

use regex::{Regex, RegexBuilder};
use toml::{Table, Value};

use crate::support::{ADVICE, Sandbox};

fn check(cases: &str) {
    let table: Table = cases.parse().unwrap();
    let layout = Regex::new(r"[\s│|]+").unwrap();
    for (name, case) in table["case"].as_table().unwrap() {
        let sandbox = Sandbox::new();
        let mut files = Table::from_iter([("principle.md".to_owned(), ADVICE.into())]);
        files.extend(
            [table.get("defaults"), case.get("files")]
                .into_iter()
                .flatten()
                .flat_map(|it| it.as_table().unwrap().clone()),
        );
        sandbox.write("sample/.keep", "");
        for (path, text) in files.iter().filter(|(_, text)| text.as_str() != Some("")) {
            sandbox.write(&format!("sample/{path}"), text.as_str().unwrap());
        }
        let ran = sandbox.wa(&["test", "sample"]);
        assert_eq!(
            ran.code,
            Some(i32::from(case.get("refused").is_some())),
            "{name}: {ran}"
        );
        let text = layout
            .replace_all(&format!("{}{}", ran.out, ran.err), " ")
            .into_owned();
        for pattern in ["refused", "warns"]
            .iter()
            .filter_map(|it| case.get(it))
            .filter_map(Value::as_array)
            .flatten()
        {
            let pattern = RegexBuilder::new(pattern.as_str().unwrap())
                .case_insensitive(true)
                .build()
                .unwrap();
            assert!(
                pattern.is_match(&text),
                "{name}: wanted /{pattern}/ in {ran}"
            );
        }
        if case.get("warns").is_some() {
            sandbox.wa(&["test", "--strict", "sample"]).exits(1);
        }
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
