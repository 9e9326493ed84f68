//! What a principle keeps between the events of one conversation, through `wa:conversation`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text;

use crate::Stop;

const MAX_BYTES: usize = 64 << 10;
const MAX_SHOWN_NAME_LENGTH: usize = 60;

/// The values that one principle has set, by name. A name that is absent has its initial value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Memory(pub BTreeMap<String, Value>);

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Why a memory cannot be saved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryProblem {
    #[error("the principle's memory would have {0} bytes, and the limit is {MAX_BYTES} (64 KB)")]
    TooLarge(usize),
    /// Holds the offending part, such as "value.files is a Set".
    #[error("{0}, which is not JSON")]
    NotJson(String),
}

impl MemoryProblem {
    /// Completes "the memory …" without any text that the detector chose.
    pub fn summary(&self) -> &'static str {
        match self {
            Self::TooLarge(_) => "is larger than 64 KB",
            Self::NotJson(_) => "is not JSON",
        }
    }

    pub fn fix(&self) -> &'static str {
        match self {
            Self::TooLarge(_) => "keep less, such as only the last entries of a list",
            Self::NotJson(_) => {
                "keep only lists, plain objects, strings, finite numbers, booleans and null"
            }
        }
    }
}

/// The memory during one run of a detector.
#[derive(Default)]
pub(crate) struct MemoryUpdate {
    before: Memory,
    /// The stack trace of each memory's declaration, by its name.
    declarations: BTreeMap<String, String>,
    /// The latest value of each memory that changed, as JSON.
    changes: BTreeMap<String, String>,
    failure: Option<Stop>,
}

impl MemoryUpdate {
    pub fn new(before: Memory) -> Self {
        Self {
            before,
            ..Self::default()
        }
    }

    pub fn has_declarations(&self) -> bool {
        !self.declarations.is_empty()
    }

    /// Returns the stored value as JSON, if there is one.
    pub fn declare(&mut self, name: &str, stack: &str) -> Option<String> {
        self.declarations.insert(name.to_owned(), stack.to_owned());
        self.before.0.get(name).map(Value::to_string)
    }

    pub fn set(&mut self, name: &str, json: &str) {
        self.changes.insert(name.to_owned(), json.to_owned());
    }

    pub fn reject(&mut self, name: &str, what: String) {
        self.failure = Some(self.stop(name, MemoryProblem::NotJson(what)));
    }

    /// The whole new memory, without the names that are no longer declared. None when it is
    /// unchanged.
    pub fn finish(self) -> Result<Option<Memory>, Stop> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let mut after = self.before.clone();
        after
            .0
            .retain(|name, _| self.declarations.contains_key(name));
        for (name, json) in &self.changes {
            let not_json = |_| self.stop(name, MemoryProblem::NotJson("value is malformed".into()));
            let value = serde_json::from_str(json).map_err(not_json)?;
            after.0.insert(name.clone(), value);
        }
        // `Value` compares objects without their order, which a detector can see and rely on.
        let json_of = |memory| serde_json::to_string(memory).unwrap_or_default();
        let json = json_of(&after);
        if json == json_of(&self.before) {
            return Ok(None);
        }
        if json.len() > MAX_BYTES {
            let largest = after
                .0
                .iter()
                .max_by_key(|(_, value)| value.to_string().len());
            let name = largest.map_or("", |(name, _)| name);
            return Err(self.stop(name, MemoryProblem::TooLarge(json.len())));
        }
        Ok(Some(after))
    }

    fn stop(&self, name: &str, problem: MemoryProblem) -> Stop {
        Stop::BadMemory {
            name: text::shorten(name, MAX_SHOWN_NAME_LENGTH),
            problem,
            stack: self.declarations.get(name).cloned().unwrap_or_default(),
        }
    }
}
