//! The tool calls whose result has not come yet. Claude Code and pi record the two apart.

use std::collections::VecDeque;

use serde_json::Value;

use super::entry::Entry;
use super::record::Record;
use crate::action::Action;

/// A call that was interrupted never gets a result, so the oldest calls are dropped past these.
const MAX_CALLS: usize = 500;
const MAX_BYTES: usize = 16 << 20;

pub(super) struct OpenCall {
    id: String,
    bytes: usize,
    /// The action if the call succeeds. A command's output is still empty.
    pub(super) action: Action,
    /// The call names a range of lines to read.
    pub(super) has_range: bool,
}

#[derive(Default)]
pub(super) struct OpenCalls {
    calls: VecDeque<OpenCall>,
    bytes: usize,
}

impl OpenCalls {
    /// Takes the `call`, whose input is under `input_key`, and adds the action before it.
    pub(super) fn begin(&mut self, call: &Record<'_>, input_key: &str, entries: &mut Vec<Entry>) {
        let name = call.tag("name");
        let input: Value = call.get(input_key).unwrap_or_default();
        if let Some(action) = Action::before_tool(name, &input) {
            entries.push(Entry::Action(action));
        }
        let Some(action) = Action::after_tool(name, &input, "") else {
            return;
        };
        let bytes = call.json(input_key).len();
        while (self.calls.len() >= MAX_CALLS || self.bytes + bytes > MAX_BYTES)
            && let Some(oldest) = self.calls.pop_front()
        {
            self.bytes -= oldest.bytes;
        }
        self.bytes += bytes;
        self.calls.push_back(OpenCall {
            id: call.tag("id").to_owned(),
            bytes,
            action,
            has_range: !input["offset"].is_null() || !input["limit"].is_null(),
        });
    }

    pub(super) fn end(&mut self, id: &str) -> Option<OpenCall> {
        let index = self.calls.iter().rposition(|call| call.id == id)?;
        let call = self.calls.remove(index)?;
        self.bytes -= call.bytes;
        Some(call)
    }
}
