//! A script's bytecode, which is made once and shared by all threads.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Duration;

use cpu_time::ThreadTime;

use super::context::{Context, Outcome};
use crate::engine::Script;

struct Bytecode {
    bytes: Cow<'static, [u8]>,
    cost: Duration,
}

#[derive(Default)]
pub struct Cache(OnceLock<Bytecode>);

impl From<&'static [u8]> for Cache {
    fn from(bytecode: &'static [u8]) -> Self {
        Self(
            Bytecode {
                bytes: bytecode.into(),
                cost: Duration::ZERO,
            }
            .into(),
        )
    }
}

impl Script {
    pub(super) fn is_compiled(&self) -> bool {
        self.cache.0.get().is_some()
    }

    pub(super) fn compiled(&self, context: Context) -> Outcome<&[u8]> {
        if let Some(known) = self.cache.0.get() {
            return Ok(&known.bytes);
        }
        let started = ThreadTime::now();
        let bytes = context.compile(self)?.into();
        Ok(&self
            .cache
            .0
            .get_or_init(|| Bytecode {
                bytes,
                cost: started.elapsed(),
            })
            .bytes)
    }

    /// The plugin compiles on every event, so every run is charged what compiling an author's script cost.
    pub(super) fn charge(&self) -> Duration {
        self.cache
            .0
            .get()
            .filter(|_| !self.is_internal)
            .map_or(Duration::ZERO, |it| it.cost)
    }
}
