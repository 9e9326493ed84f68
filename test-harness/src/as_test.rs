//! Writes an event as the code of a test, for an author to paste in.

use std::sync::Arc;
use wa_runtime::ApiVersion;

use wa_bundler::{Builder, Principle, is_test, package_of};
use wa_common::text::{self, quoted};
use wa_runtime::{Detail, Event, EventKind, Finding, Judgement, RemovedLine, Verdict};

use crate::{TestOptions, TestRun, TestStatus};

const FILE: &str = "pasted.test.ts";

/// A string literal in which nothing is invisible.
pub(crate) fn literal(text: &str) -> String {
    let is_hidden = |it: char| {
        it.is_control()
            || matches!(it, text::BOM | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    quoted(text)
        .chars()
        .map(|it| {
            if is_hidden(it) {
                format!("\\u{:04x}", it as u32)
            } else {
                it.to_string()
            }
        })
        .collect()
}

/// The test API's function that makes an event of this kind.
fn maker(kind: EventKind) -> &'static str {
    if kind == EventKind::Delete {
        "deleted"
    } else {
        kind.name()
    }
}

/// An expression for `event`. `spell` gives the code for each of its texts.
pub(crate) fn event_code(event: &Event, spell: &dyn Fn(&str) -> String) -> String {
    let (name, path) = (
        maker(event.kind()),
        literal(event.path().unwrap_or_default()),
    );
    match &event.detail {
        Detail::Write {
            file,
            written,
            removed,
        } => {
            let whole = format!(
                "write({path}, {}{})",
                spell(&event.text),
                if file.is_new { ", { isNew: true }" } else { "" }
            );
            let lines: Vec<&str> = event.text.split('\n').collect();
            let line = |number: usize, text: &str, more: &str| {
                format!("{{ line: {number}, text: {}{more} }}", literal(text))
            };
            let written = written.as_ref().map(|it| {
                it.iter()
                    .map(|at| line(*at, lines.get(at - 1).unwrap_or(&""), ""))
                    .collect::<Vec<_>>()
            });
            let removed: Vec<_> = removed
                .iter()
                .map(|RemovedLine(at, text)| line(*at, text, ", removed: true"))
                .collect();
            let lists = [
                ("written", written),
                ("removed", Some(removed).filter(|it| !it.is_empty())),
            ];
            let changes: String = lists
                .into_iter()
                .filter_map(|(key, list)| Some(format!(", {key}: [{}]", list?.join(", "))))
                .collect();
            if changes.is_empty() {
                whole
            } else {
                format!("{{ ...{whole}{changes} }}")
            }
        }
        Detail::Read(_) | Detail::Delete(_) => format!("{name}({path}, {})", spell(&event.text)),
        Detail::Prompt { .. } | Detail::Command { .. } => format!("{name}({})", spell(&event.text)),
        Detail::Output { command, .. } => {
            format!("output({}, {})", spell(command), spell(&event.text))
        }
        Detail::Tool { server, tool, .. } => {
            let input = serde_json::from_str(&event.text).unwrap_or_default();
            format!(
                "tool({}, {}, {})",
                literal(server),
                literal(tool),
                value_code(&input, spell)
            )
        }
    }
}

fn value_code(value: &serde_json::Value, spell: &dyn Fn(&str) -> String) -> String {
    use serde_json::Value;
    let key = |it: &str| {
        if !it.is_empty() && it.chars().all(|it| it.is_ascii_alphabetic()) {
            it.to_owned()
        } else {
            literal(it)
        }
    };
    match value {
        Value::String(text) => spell(text),
        Value::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|it| value_code(it, spell))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Value::Object(members) if !members.is_empty() => {
            let members: Vec<_> = members
                .iter()
                .map(|(name, it)| format!("{}: {}", key(name), value_code(it, spell)))
                .collect();
            format!("{{ {} }}", members.join(", "))
        }
        other => other.to_string(),
    }
}

/// A test that declares `event`, then makes the assertion.
pub(crate) fn test_code(title: &str, event: &str, assertion: &str) -> String {
    format!(
        "test({}, () => {{\n  const event = {event};\n  {assertion};\n}});\n",
        literal(title)
    )
}

/// The same write as a call of `edit`, which reads better, but finds its lines by their text.
fn edit_code(event: &Event, before: Option<&str>) -> Option<String> {
    let Detail::Write {
        written: Some(written),
        removed,
        ..
    } = &event.detail
    else {
        return None;
    };
    let pieces = |numbers: &[usize], removed: bool| {
        let runs = numbers.chunk_by(|a, b| a + 1 == *b);
        let texts = runs.map(|run| {
            literal(
                &run.iter()
                    .filter_map(|it| event.line(*it, removed))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        });
        texts.collect::<Vec<_>>().join(", ")
    };
    let mut change = format!("written: [{}]", pieces(written, false));
    if !removed.is_empty() {
        let numbers: Vec<usize> = removed.iter().map(|it| it.0).collect();
        change += &format!(
            ", removed: [{}], before: {}",
            pieces(&numbers, true),
            literal(before?)
        );
    }
    Some(format!(
        "edit({}, {}, {{ {change} }})",
        literal(event.path()?),
        literal(&event.text)
    ))
}

/// A real event as a test.
#[derive(Clone)]
pub struct Pasted {
    /// The test API's function that the test imports beside `detect`.
    pub maker: &'static str,
    pub test: String,
    /// Why it does not give the findings that the real event gave.
    pub differs: Option<String>,
}

/// The import lines for some tests.
pub fn imports(api: ApiVersion, makers: impl IntoIterator<Item = &'static str>) -> String {
    let names: std::collections::BTreeSet<_> = makers.into_iter().chain(["detect"]).collect();
    let names = Vec::from_iter(names).join(", ");
    format!(
        "import {{ expect, test }} from \"vitest\";\nimport {{ {names} }} from \"@wellactually/sdk/v{api}/test\";\n"
    )
}

/// Writes the test, and runs it. `before` is the file before an edit.
pub fn paste(
    principle: &Principle,
    event: &Arc<Event>,
    before: Option<&str>,
    judgement: &Judgement,
) -> Pasted {
    let title = format!(
        "{} on {}",
        if judgement.verdict == Verdict::Fired {
            "fires"
        } else {
            "stays quiet"
        },
        event.title()
    );
    let assertion = format!(
        "expect(detect(event)).toEqual({})",
        findings_code(&judgement.findings)
    );
    let tried = |maker, code: String| {
        let test = test_code(&title, &code, &assertion);
        let report = run(
            principle,
            &(imports(
                principle.api().unwrap_or(wa_runtime::ApiVersion::V4),
                [maker],
            ) + &test),
        );
        (
            Pasted {
                maker,
                test,
                differs: difference(&report, judgement),
            },
            report,
        )
    };
    let lines = |it: &Event| match &it.detail {
        Detail::Write {
            written, removed, ..
        } => Some((
            written
                .clone()
                .unwrap_or_else(|| (1..=it.line_count()).collect()),
            removed.clone(),
        )),
        _ => None,
    };
    let as_edit = edit_code(event, before)
        .map(|code| tried("edit", code))
        .filter(|(_, report)| {
            let is_ambiguous = report
                .diagnostics
                .iter()
                .any(|it| it.message.contains("more than once"));
            !is_ambiguous
                && report
                    .calls()
                    .any(|call| call.event.as_deref().and_then(lines) == lines(event))
        });
    as_edit
        .unwrap_or_else(|| tried(maker(event.kind()), event_code(event, &literal)))
        .0
}

fn findings_code(findings: &[Finding]) -> String {
    value_code(&serde_json::json!(findings), &literal)
}

/// Runs `code` as the principle's only test file.
fn run(principle: &Principle, code: &str) -> TestRun {
    let mut upload = principle.upload();
    upload.retain(|path, _| package_of(path).is_some() || !is_test(path));
    upload.insert(FILE.to_owned(), code.into());
    let build = Builder::default().build_upload(&principle.id, &upload);
    let options = TestOptions {
        keep_events: true,
        ..TestOptions::default()
    };
    build.principle.map_or(
        TestRun {
            tests: Vec::new(),
            diagnostics: build.diagnostics,
        },
        |it| crate::test(&it, &options),
    )
}

fn difference(report: &TestRun, real: &Judgement) -> Option<String> {
    let Some(test) = report.tests.first() else {
        return Some(format!(
            "the test does not build: {}",
            report.failures().join("; ")
        ));
    };
    if test.status == TestStatus::Passed && real.stop.is_none() {
        return None;
    }
    let in_test = test.calls.first().map(|it| &it.judgement);
    let gives = findings_code(in_test.map_or(&[], |it| &it.findings));
    Some(match in_test {
        _ if real.stop.is_some() => {
            "the detector did not finish on this event, so there are no findings to expect"
                .to_owned()
        }
        _ if real.used_files
            || real.findings.iter().any(|it| it.file.is_some())
                && in_test.is_some_and(|it| it.findings != real.findings) =>
        {
            format!(
                "the test gives {gives}: the result depends on other files of the project, which a test does not see. \
             Copy them into fixtures/NAME, and pass {{ project: \"fixtures/NAME\" }} to detect()"
            )
        }
        Some(it) if it.dropped.is_empty() && it.stop.is_none() => {
            format!(
                "the test gives {gives}: the detector may depend on the absolute path or the working folder, which are /project in a test"
            )
        }
        _ => format!(
            "detect() throws: {}",
            test.failure
                .as_ref()
                .map_or("", |it| &it.diagnostic.message)
        ),
    })
}
