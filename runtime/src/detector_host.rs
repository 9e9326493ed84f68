//! The host's side of one run of a detector: it serves project files and collects the findings.

use std::sync::Arc;

use crate::findings::{self, MAX_FINDINGS};
use crate::handler_mistake::{self, HandlerMistake, HandlerMistakeKind};
use crate::memory::MemoryUpdate;
use crate::project_view::{ProjectView, inside};
use crate::protocol::{Answer, FileCall, Host, Request, YieldedObject};
use crate::{ApiVersion, Dropped, Event, Finding, Memory, Project, Value};

pub(crate) struct DetectorHost {
    api: ApiVersion,
    running_handler: usize,
    /// How many values the handlers have yielded, findings or not.
    yielded: usize,
    pub view: ProjectView,
    pub findings: Vec<Finding>,
    pub dropped: Vec<Dropped>,
    /// For each finding, the index of the handler that yielded it.
    pub fired: Vec<usize>,
    pub memory: MemoryUpdate,
    /// The indexes of the handlers that changed a memory.
    pub changed_memory: Vec<usize>,
    pub mistakes: Vec<HandlerMistake>,
    /// See [`crate::Judgement::used_hidden_file`].
    pub hidden_file: Option<String>,
}

impl DetectorHost {
    pub fn new(api: ApiVersion, project: &Project, event: &Arc<Event>, memory: Memory) -> Self {
        Self {
            api,
            running_handler: 0,
            yielded: 0,
            view: ProjectView::new(project, event),
            findings: Vec::new(),
            dropped: Vec::new(),
            fired: Vec::new(),
            memory: MemoryUpdate::new(memory),
            changed_memory: Vec::new(),
            mistakes: Vec::new(),
            hidden_file: None,
        }
    }

    /// Counts one more yielded value, and says whether it is within the limit.
    fn count_yield(&mut self) -> bool {
        self.yielded += 1;
        if self.yielded > MAX_FINDINGS {
            self.dropped.push(Dropped::TooMany);
            return false;
        }
        true
    }

    fn take_finding(&mut self, object: &YieldedObject<'_>) -> Answer {
        if !self.count_yield() {
            return Answer::WantsMore(false);
        }
        let finding = findings::check(
            object,
            self.yielded,
            self.api,
            &self.view,
            &mut self.dropped,
        );
        for misspelt in handler_mistake::misspelt_keys(object.other_keys, |key| object.has(key)) {
            self.note(misspelt);
        }
        if let Some(file) = &finding.file {
            self.note_if_hidden(file);
        }
        self.findings.push(finding);
        self.fired.push(self.running_handler);
        Answer::WantsMore(true)
    }

    fn note(&mut self, kind: HandlerMistakeKind) {
        let handler = self.running_handler;
        let mistake = HandlerMistake { handler, kind };
        if !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }

    fn answer_file_call(&mut self, call: FileCall, path: &str) -> Answer {
        match self.view.answer(call, path) {
            Ok(answer) => {
                self.note_if_hidden(path);
                answer
            }
            Err(error) => Answer::FileError(error),
        }
    }

    /// An upload carries neither dot files nor `node_modules`.
    fn note_if_hidden(&mut self, path: &str) {
        let resolved = self.view.resolve(path);
        let Some(relative) = inside(self.view.root(), &resolved) else {
            return;
        };
        let mut names = relative.split('/');
        let is_hidden = names.any(|name| name.starts_with('.') || name == "node_modules");
        // A test has its event's own file, whatever its name.
        let is_events_own = self.view.event.path() == Some(relative);
        if is_hidden && !is_events_own && self.view.exists(&resolved) {
            self.hidden_file = Some(relative.to_owned());
        }
    }

    fn drop_value(&mut self, value: &Value, is_list: bool) -> Answer {
        if !self.count_yield() {
            return Answer::WantsMore(false);
        }
        self.dropped
            .push(Dropped::not_a_finding(self.yielded, value, is_list));
        Answer::WantsMore(true)
    }
}

impl Host for DetectorHost {
    fn answer(&mut self, request: Request<'_>) -> Answer {
        match request {
            Request::ProjectRoot => Answer::Text(self.view.root().into()),
            Request::File { call, path } => self.answer_file_call(call, path),
            Request::HandlerBegan { index } => {
                self.running_handler = index;
                Answer::Nothing
            }
            Request::Finding(object) => self.take_finding(&object),
            Request::NotAFinding { value, is_list } => self.drop_value(value, is_list),
            Request::Returned => {
                self.note(HandlerMistakeKind::ReturnedFindings);
                Answer::Nothing
            }
            Request::MemoryDeclared { name, stack } => match self.memory.declare(name, stack) {
                Some(json) => Answer::Text(json.into()),
                None => Answer::Nothing,
            },
            Request::MemoryChanged { name, json } => {
                self.memory.set(name, json);
                self.changed_memory.push(self.running_handler);
                Answer::Nothing
            }
            Request::MemoryNotJson { name, what } => {
                self.memory.reject(name, what);
                Answer::Nothing
            }
            // `isolate::run` takes the first three, and the rest mean something only in tests.
            Request::Log { .. }
            | Request::Threw(_)
            | Request::Hits { .. }
            | Request::TestFileBegan { .. }
            | Request::TestFileFailed(_)
            | Request::TestBegan { .. }
            | Request::TestSkipped { .. }
            | Request::TestPassed { .. }
            | Request::TestFailed { .. }
            | Request::TestFileEmpty
            | Request::Mistake { .. }
            | Request::Throwing(_)
            | Request::Only { .. }
            | Request::Unportable { .. }
            | Request::AmbiguousEdit { .. }
            | Request::ConversationBegan { .. }
            | Request::ConversationEnded
            | Request::Detect { .. } => Answer::Nothing,
        }
    }
}
