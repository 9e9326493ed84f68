//! The scripts that an isolate runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::engine::{Script, Scripts};
use crate::worker::Stuck;

const COUNTING: &str = include_str!("counting.js");

/// Scripts that make a whole: the first is called with the values of all.
#[derive(Clone)]
pub struct Program {
    pub(crate) prelude: Option<Scripts>,
    pub(crate) scripts: Scripts,
    /// How often each place that coverage counts was reached, across all the program's isolates.
    pub(crate) counters: Option<Arc<[AtomicU32]>>,
    pub(crate) can_start_early: bool,
    pub(crate) runs: Arc<AtomicUsize>,
    pub(crate) stuck: Arc<Stuck>,
}

impl Program {
    pub fn new(scripts: impl IntoIterator<Item = Arc<Script>>) -> Self {
        let scripts: Scripts = scripts.into_iter().collect();
        scripts.iter().for_each(|script| script.count_program());
        Self {
            prelude: None,
            scripts,
            counters: None,
            can_start_early: false,
            runs: Arc::default(),
            stuck: Arc::default(),
        }
    }

    /// A program whose first input is what `prelude` returns.
    ///
    /// An engine may run a prelude once, outside the limits, and start every isolate from a copy of
    /// what it left. So a prelude is `wa`'s own code, and depends on nothing: it may keep `ask` for
    /// later, but not call it.
    pub fn on(prelude: Scripts, scripts: impl IntoIterator<Item = Arc<Script>>) -> Self {
        Self {
            prelude: Some(prelude),
            ..Self::new(scripts)
        }
    }

    /// The same program, with the promise that it can be started before its input is known.
    ///
    /// With `null` as its only input, it must return a function that does with any input what the
    /// program would do. Up to then it is like a prelude: it runs only `wa`'s own code, and does
    /// not call `ask`. An engine may take that step once for all runs.
    pub fn starting_early(self) -> Self {
        Self {
            can_start_early: true,
            ..self
        }
    }

    pub fn prelude(&self) -> &[Arc<Script>] {
        self.prelude.as_deref().unwrap_or_default()
    }

    /// The scripts that follow the prelude.
    pub fn scripts(&self) -> &[Arc<Script>] {
        &self.scripts
    }

    /// The same program with a global `__waHits`, whose entries are added to `counters` after
    /// every run.
    pub fn counting(&self, counters: Arc<[AtomicU32]>) -> Self {
        let source = COUNTING.replace("COUNTERS", &counters.len().to_string());
        let mut scripts = vec![Script::internal("counting", source)];
        scripts.extend_from_slice(&self.scripts);
        Self {
            prelude: self.prelude.clone(),
            counters: Some(counters),
            ..Self::new(scripts)
        }
    }
}
