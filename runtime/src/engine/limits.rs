//! How much time, memory and recursion a run may use.

use std::time::Duration;

pub(crate) const MEGABYTE: usize = 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time of the isolate's thread.
    pub time: Duration,
    /// In bytes.
    pub memory: usize,
    /// About how deep a small function may call itself.
    pub calls: usize,
    /// With this, the engine counts the run's work, and stops it there. Work is an estimate of the
    /// time on an idle machine, and is the same on every run.
    pub work: Option<Duration>,
}

impl Limits {
    /// One detector on one event, as in the plugin.
    pub const EVENT: Self = Self {
        time: Duration::from_millis(100),
        memory: 32 * MEGABYTE,
        calls: 1_400,
        work: None,
    };
    /// Loading a detector to learn its handlers.
    pub const LOAD: Self = Self {
        time: Duration::from_secs(2),
        ..Self::EVENT
    };
    /// All tests of one principle.
    pub const TESTS: Self = Self {
        time: Duration::from_secs(5),
        memory: 64 * MEGABYTE,
        ..Self::EVENT
    };
}
