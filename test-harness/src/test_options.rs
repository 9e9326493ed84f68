//! How a principle's tests are to be run.

use std::fmt;

use wa_runtime::isolate;

#[derive(Clone, Debug, Default)]
pub struct TestOptions {
    pub filter: Option<NameFilter>,
    /// Only run the tests, as for those that the registry never sees.
    pub skip_gates: bool,
    /// Stop at the first failed test.
    pub bail: bool,
    /// `.only` is a problem, as in CI.
    pub forbid_only: bool,
    /// Keep the event of every `detect()`, and not only the last one of a failed test.
    pub keep_events: bool,
}

impl TestOptions {
    /// A filtered run shows too little for the gates to judge.
    pub(crate) fn applies_gates(&self) -> bool {
        !self.skip_gates && self.filter.is_none()
    }
}

/// A JavaScript regular expression, as vitest's `-t` takes.
#[derive(Clone, Debug)]
pub struct NameFilter(String);

/// Gives the engine's reason for refusing a pattern, or the empty text.
const WHY_REFUSED: &str = "(pattern) => {
    try {
        new RegExp(pattern);
        return '';
    } catch (error) {
        return error.message;
    }
}";

impl NameFilter {
    pub fn new(pattern: &str) -> Result<Self, BadPattern> {
        match isolate::apply(WHY_REFUSED, pattern) {
            Ok(reason) if reason.is_empty() => Ok(Self(pattern.to_owned())),
            Ok(reason) => Err(BadPattern { reason }),
            Err(stop) => Err(BadPattern {
                reason: stop.to_string(),
            }),
        }
    }

    pub(crate) fn pattern(&self) -> &str {
        &self.0
    }
}

/// Why a text is no regular expression, in the engine's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadPattern {
    reason: String,
}

impl fmt::Display for BadPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.reason)
    }
}

impl std::error::Error for BadPattern {}
