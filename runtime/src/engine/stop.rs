//! Why a run gave no value.

use std::sync::Arc;
use std::time::Duration;

use wa_common::text::quoted;

use super::limits::MEGABYTE;
use crate::MemoryProblem;

/// Why a run gave no value. A `stack` is the engine's own text, and may be empty.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("threw {message}")]
    Threw { message: String, stack: String },
    #[error("passed the time limit of {}", describe_duration(*limit))]
    Time { limit: Duration, stack: String },
    #[error("passed the memory limit of {} MB", limit / MEGABYTE)]
    Memory { limit: usize, stack: String },
    /// A memory of `wa:conversation` cannot be saved. The stack is that of its declaration.
    #[error("could not save its memory {}: {problem}; {}", quoted(name), problem.fix())]
    BadMemory {
        name: String,
        problem: MemoryProblem,
        stack: String,
    },
    /// Too many earlier runs of the same program have never come back.
    #[error("was not started, because earlier runs of it are still stuck")]
    NotStarted,
    /// The engine or the system failed, not the script.
    #[error("could not be run: {0}")]
    Engine(String),
}

impl Stop {
    /// Describes a thrown value. `text_of` reads one of its properties, if that property is text.
    pub(super) fn threw(text_of: impl Fn(&str) -> Option<Arc<str>>) -> Self {
        let message = match (text_of("name"), text_of("message")) {
            (Some(name), Some(message)) => format!("{name}: {message}"),
            _ => "a value that is no error".to_owned(),
        };
        let stack = text_of("stack").unwrap_or_default().to_string();
        Self::Threw { message, stack }
    }

    pub fn stack(&self) -> &str {
        match self {
            Self::Threw { stack, .. }
            | Self::Time { stack, .. }
            | Self::Memory { stack, .. }
            | Self::BadMemory { stack, .. } => stack,
            Self::NotStarted | Self::Engine(_) => "",
        }
    }
}

fn describe_duration(time: Duration) -> String {
    if time.subsec_millis() == 0 {
        format!("{} s", time.as_secs())
    } else {
        format!("{} ms", time.as_millis())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_told_in_seconds_only_when_they_are_whole() {
        assert_eq!(describe_duration(Duration::from_millis(100)), "100 ms");
        assert_eq!(describe_duration(Duration::from_millis(2_000)), "2 s");
        assert_eq!(describe_duration(Duration::from_millis(2_500)), "2500 ms");
    }

    #[test]
    fn an_error_needs_both_a_name_and_a_message() {
        let error = Stop::threw(|key| Some(key.to_uppercase().into()));
        assert_eq!(error.to_string(), "threw NAME: MESSAGE");
        assert_eq!(error.stack(), "STACK");

        let nameless = Stop::threw(|key| match key {
            "message" => Some("no".into()),
            _ => None,
        });
        assert_eq!(nameless.to_string(), "threw a value that is no error");
        assert_eq!(nameless.stack(), "");
    }
}
