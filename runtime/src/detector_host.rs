//! The host's side of one run of a detector: it serves project files and collects the findings.

use std::sync::Arc;

use crate::findings::{self, MOST_FINDINGS};
use crate::project_view::ProjectView;
use crate::protocol::{Answer, Host, Request, YieldedObject};
use crate::{ApiVersion, Dropped, Event, Finding, Project, Value};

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
}

impl DetectorHost {
    pub fn new(api: ApiVersion, project: &Project, event: &Arc<Event>) -> Self {
        Self {
            api,
            running_handler: 0,
            yielded: 0,
            view: ProjectView::new(project, event),
            findings: Vec::new(),
            dropped: Vec::new(),
            fired: Vec::new(),
        }
    }

    /// Counts one more yielded value, and says whether it is within the limit.
    fn count_yield(&mut self) -> bool {
        self.yielded += 1;
        if self.yielded > MOST_FINDINGS {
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
        self.findings.push(finding);
        self.fired.push(self.running_handler);
        Answer::WantsMore(true)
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
            Request::File { call, path } => self
                .view
                .answer(call, path)
                .unwrap_or_else(Answer::FileError),
            Request::HandlerBegan { index } => {
                self.running_handler = index;
                Answer::Nothing
            }
            Request::Finding(object) => self.take_finding(&object),
            Request::NotAFinding { value, is_list } => self.drop_value(value, is_list),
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
            | Request::Only { .. }
            | Request::Unportable { .. }
            | Request::AmbiguousEdit { .. }
            | Request::Detect { .. } => Answer::Nothing,
        }
    }
}
