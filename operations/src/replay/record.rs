//! What a conversation shows about a principle. The hook writes these to its journal, and a probe
//! of transcripts counts them. None holds the text of an event.

use wa_runtime::EventKind;

use super::Outcome;

pub(crate) struct Record {
    /// The principle's place in the list of all.
    pub(crate) principle: usize,
    pub(crate) fact: Fact,
}

pub(crate) enum Fact {
    /// A new finding in a written file. It counts as left until an [`Fact::Outcome`] says more.
    Followed {
        /// Names the finding within its conversation.
        finding: u32,
        path: String,
        line: Option<usize>,
    },
    Outcome {
        finding: u32,
        before: Outcome,
        now: Outcome,
    },
    /// The principle fired on an event whose findings cannot be followed.
    Fired {
        event: EventKind,
        /// The file, and the line of the first finding.
        path: Option<String>,
        line: Option<usize>,
        findings: usize,
        /// This context had had the advice before.
        is_repeat: bool,
    },
    /// The action was stopped, or the user was asked about it.
    Blocked(EventKind),
    SentBack,
    /// So many bytes of a message were the principle's.
    Shown(usize),
    /// The verdict was unknown, or no time was left for a run.
    Failed(EventKind),
}
