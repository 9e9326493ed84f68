//! Sorts the lines of a log by conversation. Agents that run at the same time write to it in turns.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::input::Rewindable;
use crate::json;
use crate::lines::{LineRange, Lines};

/// Where the lines of one conversation stand in a file of events.
#[derive(Clone)]
pub(crate) struct ConversationLines {
    /// None for the lines that name no conversation.
    id: Option<Value>,
    pub(crate) ranges: Vec<LineRange>,
}

#[derive(Deserialize)]
struct Keys {
    event: Option<String>,
    conversation: Option<Value>,
}

impl ConversationLines {
    /// In the order of their first lines. A bad line goes with the next good one, or else the last.
    pub(crate) fn all_in(content: &mut dyn Rewindable) -> io::Result<Vec<Self>> {
        content.rewind()?;
        let mut lines = Lines::new(content);
        let mut all: Vec<Self> = Vec::new();
        let mut indexes = HashMap::new();
        let mut unassigned = lines.position();
        let mut index = 0;
        loop {
            let line = lines.next_line()?;
            let is_at_end = line.is_none();
            if let Some(line) = line {
                let keys = line.text.ok().and_then(|it| json::parse::<Keys>(&it).ok());
                let Some(keys) = keys.filter(|keys| keys.event.is_some()) else {
                    continue;
                };
                let id = keys.conversation;
                index = *indexes.entry(id.clone()).or_insert(all.len());
                if index == all.len() {
                    let ranges = Vec::new();
                    all.push(Self { id, ranges });
                }
            } else if all.is_empty() {
                let ranges = Vec::new();
                all.push(Self { id: None, ranges });
            }
            let mut range = std::mem::replace(&mut unassigned, lines.position());
            range.bytes.end = unassigned.bytes.start;
            match all[index].ranges.last_mut() {
                Some(last) if last.bytes.end == range.bytes.start => {
                    last.bytes.end = range.bytes.end;
                }
                _ => all[index].ranges.push(range),
            }
            if is_at_end {
                return Ok(all);
            }
        }
    }

    /// The conversation's name, in the file of this name.
    pub(crate) fn name(&self, file: &Arc<str>) -> Arc<str> {
        name(file, self.id.as_ref())
    }
}

pub(super) fn name(file: &Arc<str>, id: Option<&Value>) -> Arc<str> {
    match id {
        Some(Value::String(id)) => format!("{file} ({id})").into(),
        Some(id) => format!("{file} ({id})").into(),
        None => file.clone(),
    }
}
