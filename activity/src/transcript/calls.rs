//! The tool calls whose result has not come yet. Most agents record the two apart.

use std::collections::VecDeque;

use serde_json::Value;

use super::entry::{Entries, Entry};
use crate::agents::Tool;

/// A call that was interrupted never gets a result, so the oldest calls are dropped past these.
const MAX_CALLS: usize = 500;
const MAX_BYTES: usize = 16 << 20;

/// What a reader keeps of each call, by the call's id.
pub(crate) struct OpenCalls<T> {
    calls: VecDeque<(String, usize, T)>,
    bytes: usize,
}

impl<T> Default for OpenCalls<T> {
    fn default() -> Self {
        Self {
            calls: VecDeque::new(),
            bytes: 0,
        }
    }
}

impl<T> OpenCalls<T> {
    /// `bytes` is about the size of `call`.
    pub(crate) fn insert(&mut self, id: &str, bytes: usize, call: T) {
        while (self.calls.len() >= MAX_CALLS || self.bytes + bytes > MAX_BYTES)
            && let Some((_, oldest_bytes, _)) = self.calls.pop_front()
        {
            self.bytes -= oldest_bytes;
        }
        self.bytes += bytes;
        self.calls.push_back((id.to_owned(), bytes, call));
    }

    pub(crate) fn take(&mut self, id: &str) -> Option<T> {
        let (_, call) = self.take_last(|other, _| other == id)?;
        Some(call)
    }

    /// The latest call that `is_wanted`, with its id.
    pub(crate) fn take_last(
        &mut self,
        is_wanted: impl Fn(&str, &T) -> bool,
    ) -> Option<(String, T)> {
        let mut calls = self.calls.iter();
        let index = calls.rposition(|(id, _, call)| is_wanted(id, call))?;
        let (id, bytes, call) = self.calls.remove(index)?;
        self.bytes -= bytes;
        Some((id, call))
    }

    /// The calls, the latest first.
    pub(crate) fn latest_first(&mut self) -> impl Iterator<Item = &mut T> {
        self.calls.iter_mut().rev().map(|(_, _, call)| call)
    }
}

/// The lines that the call of a read tool asks for.
#[derive(Clone, Copy)]
pub(crate) struct ReadRange {
    pub(crate) first: usize,
    pub(crate) limit: Option<usize>,
}

impl ReadRange {
    /// From the `offset` and `limit` of the call's `input`.
    pub(crate) fn of(input: &Value) -> Self {
        // Some models write a number as text, which the agents accept.
        let number = |value: &Value| match value {
            Value::String(text) => text.parse().ok(),
            _ => value.as_f64().map(|number| number as usize),
        };
        Self {
            first: number(&input["offset"]).unwrap_or(1),
            limit: number(&input["limit"]),
        }
    }
}

impl Entries {
    /// Adds what a call of the tool `name` gives before it runs. Returns whether its result gives
    /// more.
    pub(crate) fn begin_call(&mut self, name: &str, tool: &Tool) -> bool {
        if let Some(action) = tool.action_before() {
            self.action(action);
        } else if *tool == Tool::Unknown {
            self.push(Entry::UnreadCall(name.to_owned()));
        }
        matches!(tool, Tool::Shell { .. } | Tool::Files(_))
    }
}
