//! The one path from real events to verdicts and messages.
//!
//! ```text
//! source ──► steps ──► judged events ──► actions and messages ──► try, probe, triage, hook, review
//! ```
//!
//! Each of those commands only gathers its own report from what a [`Replay`] hands it, so they
//! cannot disagree about an event. [`replay`] plays a whole [`Source`]. The hook plays one action
//! at a time, and keeps the [`ConversationState`] between its calls.

mod conversation;
mod enforce;
mod lead_up;
mod outcomes;
mod own_files;
mod places;
mod principles;
mod record;
mod run;
mod source;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

pub(crate) use conversation::{ConversationState, Live, Replay, Replayed};
pub use lead_up::LeadUp;
pub use outcomes::Outcome;
pub(crate) use places::events_at;
pub use principles::{BrokenPrinciple, LoadedPrinciple, PrincipleInfo};
pub(crate) use principles::{LoadedPrinciples, texts};
pub(crate) use record::{Fact, Record};
pub(crate) use run::{Deadline, JudgedEvent, JudgedStep, Run, Runner};
pub(crate) use source::{Grouping, OpenSource, Segment};
pub use source::{MAX_TEXT_BYTES, Source};

use crate::Result;

/// Runs `principles` over all of `source`, and gives `take` what comes of it, in order. The first
/// error of `take` ends the replay.
pub(crate) fn replay(
    principles: &[Arc<LoadedPrinciple>],
    source: OpenSource,
    cwd: &Path,
    mut take: impl FnMut(Replayed) -> Result<()>,
) -> Result<()> {
    let mut replay = Replay::new(Runner::new(principles), source.grouping);
    let mut pass_on = |replay: &mut Replay<'_>| replay.take_results().try_for_each(&mut take);
    for segment in source.segments {
        if let Some(place) = &segment.recorded_place {
            replay.start_at(lead_up::before(place, principles, cwd)?);
        }
        let runner = Runner {
            offers_writes_as_reads: segment.offers_writes_as_reads,
            named_line: segment.named_line,
            is_in_order: source.is_in_order,
            ..Runner::new(principles)
        };
        let mut result = Ok(());
        runner.for_each(segment.activity, |step| {
            replay.add(step);
            result = pass_on(&mut replay);
            match result {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
        result?;
    }
    replay.end_conversation();
    pass_on(&mut replay)
}
