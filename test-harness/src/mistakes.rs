//! The warnings about mistakes that leave a test passing: in the test, in its event, or in the
//! handler that it ran.

use wa_common::text::{self, quoted};
use wa_common::{Code, Diagnostic};
use wa_runtime::disk::{self, MAX_OUTPUT_LENGTH};
use wa_runtime::protocol::TestMistake;
use wa_runtime::{Event, EventKind, HandlerMistakeKind};

use crate::codes;

/// `message` comes from the tests' isolate, which knows the particulars.
pub(crate) fn in_test(mistake: TestMistake, message: &str) -> Diagnostic {
    let warning = |code: &'static Code| Diagnostic::new(code, message);
    let unportable = |code: &'static Code| unportable(code, message);
    match mistake {
        TestMistake::HandlerField => unportable(codes::UNPORTABLE_EVENT)
            .help("write() and the other calls return an internal record, not a handler's event"),
        TestMistake::RefusedPath => unportable(codes::UNPORTABLE_EVENT)
            .help("name a file inside the project, without .. in its path"),
        TestMistake::EmptyWritten => unportable(codes::UNPORTABLE_EVENT)
            .help("leave written out of an edit that only removes"),
        TestMistake::SimplerMatcher => unportable(codes::UNPORTABLE_ASSERTION)
            .help("compare plain lists, objects, texts and numbers, such as [...set]"),
        TestMistake::OtherWords => unportable(codes::UNPORTABLE_ASSERTION).help(
            "call toThrow() without a text, or look for words of an Error that your own code \
             throws",
        ),
        TestMistake::RowWithoutJson => {
            unportable(codes::UNPORTABLE_NAME).help("make each row a value that JSON can write")
        }
        TestMistake::UnknownOption => {
            warning(codes::UNKNOWN_TEST_OPTION).help("correct its spelling, or remove it")
        }
        TestMistake::MissingPiece => warning(codes::MISSING_PIECE)
            .help("edit() marks no line for it: copy the text as it stands in the file"),
        TestMistake::EmptySuite => {
            warning(codes::EMPTY_SUITE).help("add a test or remove it, since vitest fails on it")
        }
        TestMistake::NoMatcher => {
            warning(codes::NO_ASSERTION).help("call a matcher on it: expect(value).toBe(true)")
        }
    }
}

pub(crate) fn unportable(code: &'static Code, why: &str) -> Diagnostic {
    Diagnostic::new(code, format!("unportable: {why}"))
}

pub(crate) fn in_handler(mistake: &HandlerMistakeKind) -> Diagnostic {
    match mistake {
        HandlerMistakeKind::MisspeltKey { key, meant } => {
            let key = quoted(key);
            let message = format!("this handler yields the key {key}, which a finding lacks");
            Diagnostic::new(codes::MISSPELT_FINDING, message)
                .help(format!("the plugin ignores it: did you mean {meant}?"))
        }
        HandlerMistakeKind::ReturnedFindings => {
            let message = "this handler is a generator, so what it returns is never read";
            Diagnostic::new(codes::RETURNED_FINDINGS, message)
                .help("pass findings on with yield, or a list of them with yield*")
        }
    }
}

/// A warning when the plugin would never hand `event` to a detector.
pub(crate) fn impossible(event: &Event) -> Option<Diagnostic> {
    let why = if event.file().is_some() {
        let reason = disk::text_of(event.text.as_bytes()).err()?;
        format!("the plugin ignores this file, since {reason}")
    } else if event.kind() == EventKind::Output && text::units(&event.text) > MAX_OUTPUT_LENGTH {
        format!("the plugin cuts an output off after {MAX_OUTPUT_LENGTH} characters")
    } else {
        return None;
    };
    let message = format!("this test's {} could never happen: {why}", event.title());
    Some(Diagnostic::new(codes::IMPOSSIBLE_EVENT, message).help("test a text that it hands over"))
}

/// A warning when the registry refuses this `project` option of `detect()`.
pub(crate) fn refused_project(name: &str) -> Option<Diagnostic> {
    if !name.is_empty() && !name.split(['/', '\\']).any(|segment| segment == ".") {
        return None;
    }
    let why = format!("the registry refuses the project {}", quoted(name));
    let help = "name a folder below the principle without ./, such as fixtures/app";
    Some(unportable(codes::UNPORTABLE_EVENT, &why).help(help))
}
