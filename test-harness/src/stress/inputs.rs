//! The texts from which a stress test starts: those in the events of the principle's own tests.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use wa_bundler::Principle;
use wa_runtime::{Detail, Event, Finding, Judgement, Memory, Project, Verdict};

use crate::as_test::code::detect_code;
use crate::{Call, TestRun, test_event};

/// Which text of an event is varied.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum EventPart {
    Text,
    /// The command that gave an output.
    Command,
    /// The string at this JSON pointer in a tool's input, which as a whole must stay JSON.
    ToolInput(String),
}

/// One text of an event that a test used.
#[derive(Clone)]
pub(super) struct TestInput {
    pub event: Arc<Event>,
    pub part: EventPart,
    pub text: String,
    pub project: Project,
    /// What the detector remembered before the event.
    pub memory: Memory,
    /// The indexes of the handlers that changed a memory in the test.
    pub changed_memory: Vec<usize>,
    /// What the detector found in the test.
    pub findings: Vec<Finding>,
    /// The test's `project` option.
    pub fixture: Option<String>,
}

impl TestInput {
    /// False for the command of an output, which only comes along with the event's own text.
    pub fn is_main_text(&self) -> bool {
        self.part != EventPart::Command
    }

    /// The event with `text` in place of this input. In a write, every line counts as written.
    pub fn event_with(&self, text: &str) -> Event {
        let mut event = match &self.part {
            EventPart::Text => self.event.with_text(text),
            EventPart::Command => Event::clone(&self.event),
            EventPart::ToolInput(pointer) => {
                let mut input = tool_input(&self.event);
                if let Some(string) = input.pointer_mut(pointer) {
                    *string = text.into();
                }
                self.event.with_text(format!("{input:#}"))
            }
        };
        match &mut event.detail {
            Detail::Write { written, .. } => *written = None,
            Detail::Output { command, .. } | Detail::Result { command, .. } => {
                if self.part == EventPart::Command {
                    *command = text.to_owned();
                }
            }
            Detail::Read(_)
            | Detail::Delete(_)
            | Detail::Prompt { .. }
            | Detail::Command { .. }
            | Detail::Tool { .. }
            | Detail::Stop { .. } => {}
        }
        event
    }

    /// The code with which a test runs the detector on its `event`, in this input's project.
    pub fn detect_call(&self) -> String {
        detect_code(self.fixture.as_deref(), &self.memory)
    }

    pub fn assertion_that_it_runs(&self) -> String {
        format!("expect(() => {}).not.toThrow()", self.detect_call())
    }
}

/// The texts of the tests' events, the most promising first.
pub(super) fn of_tests(principle: &Principle, report: &TestRun) -> Vec<TestInput> {
    let mut inputs = Vec::new();
    for call in ranked_calls(report) {
        let Some(event) = &call.event else { continue };
        let Ok(project) = test_event::project(&principle.files, call.fixture.as_deref()) else {
            continue;
        };
        for (part, text) in texts_of(event) {
            inputs.push(TestInput {
                event: event.clone(),
                part,
                text,
                project: project.clone(),
                memory: call.memory.clone(),
                changed_memory: call.judgement.changed_memory.clone(),
                findings: call.judgement.findings.clone(),
                fixture: call.fixture.clone(),
            });
        }
    }
    inputs
}

/// The calls in which the detector ran without a fault. Each handler gets one call before any gets
/// a second, so that none is crowded out. Apart from that, calls that fired come first.
fn ranked_calls(report: &TestRun) -> Vec<&Call> {
    let calls = report
        .calls()
        .filter(|call| call.returned(Verdict::Fired) || call.returned(Verdict::Quiet));

    let mut seen_handlers = HashSet::new();
    let mut firsts = Vec::new();
    let mut repeats = Vec::new();
    for call in calls {
        let Judgement {
            fired,
            changed_memory,
            ..
        } = &call.judgement;
        if seen_handlers.insert((call.kind, fired.first(), changed_memory.first())) {
            firsts.push(call);
        } else {
            repeats.push(call);
        }
    }
    let is_quiet = |call: &&Call| call.judgement.verdict != Verdict::Fired;
    firsts.sort_by_key(is_quiet);
    repeats.sort_by_key(is_quiet);
    [firsts, repeats].concat()
}

fn texts_of(event: &Event) -> Vec<(EventPart, String)> {
    let own_text = (EventPart::Text, event.text.to_string());
    match &event.detail {
        Detail::Write { .. }
        | Detail::Read(_)
        | Detail::Delete(_)
        | Detail::Prompt { .. }
        | Detail::Command { .. }
        | Detail::Stop { .. } => vec![own_text],
        Detail::Output { command, .. } | Detail::Result { command, .. } => {
            vec![own_text, (EventPart::Command, command.clone())]
        }
        Detail::Tool { .. } => {
            let mut strings = Vec::new();
            collect_strings(&tool_input(event), String::new(), &mut strings);
            strings
        }
    }
}

fn tool_input(event: &Event) -> Value {
    serde_json::from_str(&event.text).unwrap_or_default()
}

/// Adds every string in `value`, which is itself at the JSON pointer `pointer`.
fn collect_strings(value: &Value, pointer: String, strings: &mut Vec<(EventPart, String)>) {
    match value {
        Value::String(text) => strings.push((EventPart::ToolInput(pointer), text.clone())),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_strings(item, format!("{pointer}/{index}"), strings);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                let escaped_key = key.replace('~', "~0").replace('/', "~1");
                collect_strings(member, format!("{pointer}/{escaped_key}"), strings);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
