//! Writes a real event as a test for an author to paste in, and runs that test to see that it gives
//! what the real event gave.

pub(crate) mod code;
mod memory;
mod small;

use std::collections::BTreeSet;

use wa_bundler::{Builder, Principle, is_test, package_of};
use wa_runtime::{ApiVersion, Detail, Event, Judgement, Memory, Verdict};

use crate::{TestOptions, TestRun, TestStatus, codes};
pub use code::literal;
use code::{
    detect_code, edit_code, event_code, findings_code, maker, new_file_code, test_source, text_code,
};
pub use small::TestCase;

const TEST_FILE: &str = "pasted.test.ts";

/// A real event as a test.
#[derive(Clone)]
pub struct GeneratedTest {
    /// The test API's functions that the test imports.
    pub makers: Vec<&'static str>,
    pub test: String,
    /// Why the test does not give the findings that the real event gave. None when it does.
    pub differs: Option<String>,
}

/// The import lines for tests that use these functions of the test API.
pub fn imports(api: ApiVersion, makers: impl IntoIterator<Item = &'static str>) -> String {
    let (of_conversation, of_sdk): (BTreeSet<&str>, BTreeSet<&str>) = makers
        .into_iter()
        .partition(|name| ["conversation", "result", "stop"].contains(name));
    let mut code = "import { expect, test } from \"vitest\";\n".to_owned();
    for (names, module) in [
        (of_sdk, format!("@wellactually/sdk/v{api}/test")),
        (of_conversation, "wa:conversation/test".to_owned()),
    ] {
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(", ");
            code += &format!("import {{ {names} }} from \"{module}\";\n");
        }
    }
    code
}

/// Writes the test for `case`, and runs it.
pub fn paste(principle: &Principle, case: &TestCase) -> GeneratedTest {
    if let Some(memory) = memory::moved_to_test_root(&case.memory, &case.event) {
        let pasted = paste_with(principle, case, &memory);
        if pasted.differs.is_none() {
            return pasted;
        }
    }
    paste_with(principle, case, &case.memory)
}

fn paste_with(principle: &Principle, case: &TestCase, memory: &Memory) -> GeneratedTest {
    let TestCase {
        event,
        before,
        judgement,
        ..
    } = case;
    let title = if judgement.verdict == Verdict::Fired {
        format!("fires on {}", event.title())
    } else {
        format!("stays quiet on {}", event.title())
    };
    let findings = findings_code(&judgement.findings);
    let assertion = format!("expect({}).toEqual({findings})", detect_code(None, memory));
    let runner = if memory.is_empty() {
        "detect"
    } else {
        "conversation"
    };

    let run_with = |maker: &'static str, code: &str| {
        let test = test_source(&title, code, &assertion);
        let mut makers = vec![runner, maker];
        if code.contains(code::SOURCE_START) {
            makers.push("source");
        }
        let run = run_alone(principle, &makers, &test);
        let pasted = GeneratedTest {
            makers,
            test,
            differs: difference(&run, judgement),
        };
        (pasted, run)
    };
    let spell = |text: &str| {
        if text == &*event.text {
            text_code(text)
        } else {
            literal(text)
        }
    };
    // `write()` also marks the empty line after a final newline, which rarely matters.
    if let Some(code) = new_file_code(event, &spell) {
        let (pasted, _) = run_with("write", &code);
        if pasted.differs.is_none() {
            return pasted;
        }
    }
    // A call of `edit()` reads best, but it finds its lines by their text, and may find others.
    if let Some(code) = edit_code(event, before.as_deref(), &text_code) {
        let (pasted, run) = run_with("edit", &code);
        if marks_the_same_lines(&run, event) {
            return pasted;
        }
    }
    let (pasted, _) = run_with(maker(event.kind()), &event_code(event, &spell));
    pasted
}

/// Runs `test` in place of the principle's own tests.
fn run_alone(principle: &Principle, makers: &[&'static str], test: &str) -> TestRun {
    let api = principle.api().unwrap_or(ApiVersion::V4);
    let mut files = principle.upload();
    files.retain(|path, _| package_of(path).is_some() || !is_test(path));
    files.insert(
        TEST_FILE.to_owned(),
        (imports(api, makers.to_vec()) + test).into(),
    );

    let build = Builder::default().build_upload(&principle.id, &files);
    let Some(rebuilt) = build.principle else {
        return TestRun {
            diagnostics: build.diagnostics,
            ..TestRun::default()
        };
    };
    let options = TestOptions {
        keep_events: true,
        ..TestOptions::default()
    };
    crate::test(&rebuilt, &options)
}

/// Whether `edit()` found exactly the lines that the `real` write changed, without having to guess.
fn marks_the_same_lines(run: &TestRun, real: &Event) -> bool {
    let mut diagnostics = run.diagnostics.iter();
    let of_edit = [
        codes::AMBIGUOUS_EDIT,
        codes::MISSING_PIECE,
        codes::UNPORTABLE_EVENT,
    ];
    if diagnostics.any(|diagnostic| of_edit.contains(&diagnostic.code)) {
        return false;
    }
    let mut events = run.calls().filter_map(|call| call.event.as_deref());
    events
        .any(|made| written_lines(made) == written_lines(real) && made.removed() == real.removed())
}

/// The numbers of the lines that a write wrote. None for other events.
fn written_lines(event: &Event) -> Option<Vec<usize>> {
    let Detail::Write { written, .. } = &event.detail else {
        return None;
    };
    match written {
        Some(numbers) => Some(numbers.clone()),
        None => Some((1..=event.line_count()).collect()),
    }
}

/// Why the pasted test does not repeat the `real` judgement. None when it does.
fn difference(run: &TestRun, real: &Judgement) -> Option<String> {
    let Some(test) = run.tests.first() else {
        let failures = run.failures().join("; ");
        return Some(format!("the test does not build: {failures}"));
    };
    if real.stop.is_some() {
        let why = "the detector did not finish on this event, so there are no findings to expect";
        return Some(why.to_owned());
    }
    if test.status == TestStatus::Passed {
        return None;
    }

    let in_test = test.calls.first().map(|call| &call.judgement);
    let gives = match in_test {
        Some(judgement) => findings_code(&judgement.findings),
        None => findings_code(&[]),
    };
    let names_other_files = real.findings.iter().any(|finding| finding.file.is_some());
    let findings_differ = in_test.is_some_and(|judgement| judgement.findings != real.findings);
    if let Some(hidden) = &real.used_hidden_file {
        return Some(format!(
            "the test gives {gives}: the result depends on {hidden}, which no test can see, since \
             an upload carries neither dot files nor node_modules. Move what the detector decides \
             into a function of that file's text, and test the function"
        ));
    }
    if real.used_files || (names_other_files && findings_differ) {
        return Some(format!(
            "the test gives {gives}: the result depends on other files of the project, which a \
             test does not see. Copy them into fixtures/NAME, and pass \
             {{ project: \"fixtures/NAME\" }} to detect()"
        ));
    }
    if in_test.is_some_and(|judgement| judgement.dropped.is_empty() && judgement.stop.is_none()) {
        return Some(format!(
            "the test gives {gives}: the detector may depend on the absolute path or the working \
             folder, which are /project in a test"
        ));
    }
    let thrown = match &test.failure {
        Some(failure) => failure.diagnostic.message.as_str(),
        None => "",
    };
    Some(format!("detect() throws: {thrown}"))
}
