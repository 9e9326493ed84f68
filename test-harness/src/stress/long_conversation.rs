//! Finds a memory that grows with every event, until a long conversation passes its size limit.

use std::collections::HashSet;

use wa_runtime::{Detail, Event, Memory, MemoryProblem, Stop};

use super::inputs::TestInput;
use super::problem::Likelihood;
use super::runner::{Reproduction, Runner};
use crate::as_test::code::{conversation_code, event_code, literal};

/// The events are numbered from here, so that all their numbers have the same length.
const FIRST_NUMBER: usize = 1_000;
const MAX_EVENTS: usize = 2_000;
/// A test's paths and commands are shorter than real ones, so this is added to each.
const FILLER: &str = "_as_long_as_the_paths_and_commands_of_real_work_";
/// Stands for an event's number while the test's code is written.
const NUMBER_MARK: &str = "@NUMBER@";

/// Repeats one event of each handler that changed a memory, each time with another path or text.
pub(super) fn try_all(runner: &mut Runner<'_>, inputs: &[TestInput]) {
    let mut tried = HashSet::new();
    for input in inputs {
        if !input.changed_memory.is_empty() && tried.insert((&input.changed_memory, &input.part)) {
            repeat(runner, input);
        }
    }
}

fn repeat(runner: &mut Runner<'_>, input: &TestInput) {
    let size_of = |memory: &Memory| serde_json::to_string(memory).map_or(0, |json| json.len());
    let mut current = input.clone();
    for count in 1..=MAX_EVENTS {
        let event = numbered(input, &(FIRST_NUMBER + count - 1).to_string());
        let judgement = runner.judge(&current, &event);
        if let Some(Stop::BadMemory {
            problem: MemoryProblem::TooLarge(bytes),
            ..
        }) = judgement.stop
            && let Some(fault) = runner.run(&current, &event).fault
        {
            runner.report(&fault, &reproduction(input, count, bytes));
            return;
        }
        match judgement.memory {
            // The first event may only replace a value.
            Some(memory) if count == 1 || size_of(&memory) > size_of(&current.memory) => {
                current.memory = memory;
            }
            _ => return,
        }
    }
}

/// The input's event with `number` in its file's name, or else at the end of its text.
fn numbered(input: &TestInput, number: &str) -> Event {
    let mut event = Event::clone(&input.event);
    let (Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file)) =
        &mut event.detail
    else {
        return input.event_with(&format!("{} {FILLER}{number}", input.text));
    };
    for path in [&mut file.path, &mut file.relative_path] {
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        path.insert_str(name_start, &format!("{number}{FILLER}"));
    }
    event
}

fn reproduction(input: &TestInput, count: usize, bytes: usize) -> Reproduction {
    let one_event = event_code(&numbered(input, NUMBER_MARK), &literal)
        .replace(NUMBER_MARK, &format!("\" + ({FIRST_NUMBER} + index) + \""))
        .replace('\n', "\n  ");
    let call = conversation_code("events", input.fixture.as_deref(), &input.memory);
    Reproduction {
        feature: format!("{count} different events in one conversation"),
        title: "a long conversation".to_owned(),
        // A conversation with this many commands is far more usual than one with as many files.
        likelihood: match input.event.file() {
            Some(_) => Likelihood::Rare,
            None => Likelihood::Occasional,
        },
        bytes,
        fits_bytes: None,
        explanations: Vec::new(),
        event_code: format!(
            "const events = Array.from({{ length: {count} }}, (_, index) => {{\n    \
             {one_event}\n    return event;\n  }});"
        ),
        assertion: Some(format!("expect(() => {call}).not.toThrow()")),
    }
}
