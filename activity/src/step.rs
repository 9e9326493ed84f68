//! The stream that every source of events gives.

use std::path::PathBuf;
use std::sync::Arc;

use wa_runtime::disk::NoEvent;
use wa_runtime::{Event, EventKind, Project};

use crate::ParseProblem;

/// An event, with what its source knows about it.
#[derive(Clone)]
pub struct Occurrence {
    pub event: Arc<Event>,
    /// The file's text before an edit.
    pub before: Option<String>,
    /// The name of the subagent that acted. The main agent has none.
    pub agent: Option<String>,
    /// The event is a prompt that an agent wrote for a subagent.
    pub is_subagent_task: bool,
    /// The id of the commit that made the change.
    pub commit: Option<Arc<str>>,
    /// Set for an event that was replayed from a transcript.
    pub origin: Option<Origin>,
}

/// Where a transcript records an event, and what follows from that.
#[derive(Clone)]
pub struct Origin {
    /// The transcript's path, as the user would type it.
    pub transcript: Arc<str>,
    /// The line of the record. For what follows a tool call, that is the call's result.
    pub line: usize,
    /// The number of the action in its record, where others there would have the same place.
    pub ordinal: Option<usize>,
    /// The name of the conversation: its main transcript, and for a log of several also its id.
    pub conversation: Arc<str>,
    /// The events of one action have the same number, which is unique in their conversation.
    pub action: usize,
    /// The agent would not have handed the event over: it is the output of a failed command.
    pub is_unseen: bool,
    /// A folder on this disk stands for the transcript's working folder.
    pub has_project_files: bool,
}

impl Occurrence {
    pub fn new(event: Event) -> Self {
        Self {
            event: Arc::new(event),
            before: None,
            agent: None,
            is_subagent_task: false,
            commit: None,
            origin: None,
        }
    }

    /// The same occurrence with another event, and without the text before an edit.
    pub fn with_event(&self, event: Arc<Event>) -> Self {
        Self {
            event,
            before: None,
            agent: self.agent.clone(),
            is_subagent_task: self.is_subagent_task,
            commit: self.commit.clone(),
            origin: self.origin.clone(),
        }
    }

    /// Whether the event is a message that the user wrote.
    pub fn is_prompt_of_user(&self) -> bool {
        self.event.kind() == EventKind::Prompt && self.agent.is_none() && !self.is_subagent_task
    }

    /// Whether the agent would have handed the event to no detector.
    pub fn is_unseen(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_unseen)
    }

    /// The files that a detector can read beside the event.
    pub fn project(&self) -> Project {
        match &self.origin {
            Some(origin) if !origin.has_project_files => Project::Empty,
            _ => Project::Disk,
        }
    }
}

/// A file or an output that gives no event.
pub struct Skipped {
    /// What was skipped, in words for people.
    pub what: String,
    pub why: NoEvent,
    /// The absolute path of the file, if an agent's tool has changed it.
    pub path: Option<PathBuf>,
    /// Set for what was skipped in a transcript.
    pub origin: Option<Origin>,
}

impl Skipped {
    pub fn new(what: String, why: NoEvent) -> Self {
        Self {
            what,
            why,
            path: None,
            origin: None,
        }
    }
}

pub enum Step {
    Event(Occurrence),
    /// The agent's context was compacted, so it forgets the advice that it was shown.
    Compact {
        agent: Option<String>,
    },
    Skipped(Skipped),
    ParseProblem(ParseProblem),
}

impl Step {
    /// The event that was `made`, or why `what` gives none.
    pub fn of(what: impl FnOnce() -> String, made: Result<Occurrence, NoEvent>) -> Self {
        match made {
            Ok(occurrence) => Self::Event(occurrence),
            Err(why) => Self::Skipped(Skipped::new(what(), why)),
        }
    }

    pub(crate) fn with_origin(mut self, origin: Origin) -> Self {
        match &mut self {
            Self::Event(occurrence) => occurrence.origin = Some(origin),
            Self::Skipped(skipped) => skipped.origin = Some(origin),
            Self::Compact { .. } | Self::ParseProblem(_) => {}
        }
        self
    }
}

/// A step whose file has not been read yet. Reading is put off so that it can happen on any
/// thread, and so that only a few texts are in memory at a time.
pub struct PendingStep(Box<dyn FnOnce() -> Option<Step> + Send>);

impl PendingStep {
    pub fn new(load: impl FnOnce() -> Option<Step> + Send + 'static) -> Self {
        Self(Box::new(load))
    }

    pub fn ready(step: Step) -> Self {
        Self::new(|| Some(step))
    }

    /// None when the file turns out not to have changed.
    pub fn load(self) -> Option<Step> {
        (self.0)()
    }
}

/// The steps of one source, in order.
pub struct Activity {
    steps: Box<dyn Iterator<Item = PendingStep> + Send>,
}

impl Activity {
    pub fn new(steps: impl Iterator<Item = PendingStep> + Send + 'static) -> Self {
        Self {
            steps: Box::new(steps),
        }
    }

    pub fn single(step: Step) -> Self {
        Self::new(std::iter::once(PendingStep::ready(step)))
    }
}

impl Iterator for Activity {
    type Item = PendingStep;

    fn next(&mut self) -> Option<PendingStep> {
        self.steps.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.steps.size_hint()
    }
}
