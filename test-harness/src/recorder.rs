//! The host's side of the tests' isolate. It runs the detector for `detect()` and keeps the record,
//! so a test cannot fake either.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wa_bundler::{Built, Bundle};
use wa_common::text::{self, quoted};
use wa_common::{Diagnostic, Place};
use wa_runtime::isolate::Logs;
use wa_runtime::protocol::{
    Answer, DetectError, FileError, Host, Request, SentDetail, TestMistake, Thrown, VitestFeature,
};
use wa_runtime::{Event, Files, Finding, Judgement, Memory, Stop, TEST_ROOT, Value};

use crate::async_code::{self, AsyncCode};
use crate::conversation::TestConversation;
use crate::report::{Call, TestFailure, TestResult, TestStatus, outcome};
use crate::{TestOptions, codes, detect_result, mistakes, test_event};

// The detector's time is not charged to the tests, so an endless loop around `detect()` needs
// these two limits of its own.
const MAX_CALLS: usize = 5_000;
const MAX_DETECTOR_TIME: Duration = Duration::from_secs(30);

const MAX_PLACES: usize = 5;
/// A loop can make warnings without end.
const MAX_WARNINGS_OF_A_CODE: usize = 10;
const MAX_DIFF_LENGTH: usize = 50_000;
const MAX_PIECE_LENGTH: usize = 60;

pub(crate) struct Recorder {
    pub built: Built,
    pub tests_bundle: Bundle,
    files: Arc<Files>,
    options: TestOptions,
    /// The name of the test file that is running.
    file: String,
    running: Option<RunningTest>,
    /// The running test's `conversation()`, unless a plain `detect()` came after it.
    conversation: Option<TestConversation>,
    pub detector_time: Duration,
    pub tests: Vec<TestResult>,
    pub diagnostics: Vec<Diagnostic>,
    /// The parts of vitest that the tests use and the registry lacks, by their names.
    pub unportable: BTreeMap<String, UnportableUse>,
    /// Where `.only` is used.
    pub only: Vec<Place>,
    /// How often `detect()` was called.
    pub calls: usize,
    pub detector_logs: Logs,
    pub async_code: AsyncCode,
    /// The first error that async code in the running test threw.
    lost: Option<Diagnostic>,
}

struct RunningTest {
    result: TestResult,
    started: Instant,
}

pub(crate) struct UnportableUse {
    pub feature: VitestFeature,
    /// The first few places that use the feature.
    pub places: Vec<Place>,
}

impl Host for Recorder {
    fn answer(&mut self, request: Request<'_>) -> Answer {
        match request {
            Request::Detect {
                project,
                text,
                detail,
            } => {
                return Answer::Detected(self.detect(project, text, detail));
            }
            Request::ConversationBegan { memory } => {
                self.conversation = Some(TestConversation::begin(memory));
            }
            Request::ConversationEnded => {
                if let Some(conversation) = &mut self.conversation {
                    conversation.has_ended = true;
                }
            }
            Request::TestFileBegan { name } => self.file = name,
            Request::TestFileFailed(thrown) => self.fail_file(&thrown),
            Request::TestFileEmpty => self.warn_of_empty_file(),
            Request::TestBegan {
                name,
                registry_name,
                stack,
            } => {
                let mut result = self.new_result(name, stack, TestStatus::Passed);
                result.registry_name = registry_name.to_owned();
                self.conversation = None;
                self.running = Some(RunningTest {
                    result,
                    started: Instant::now(),
                });
            }
            Request::TestSkipped { name, stack } => {
                let result = self.new_result(name, stack, TestStatus::Skipped);
                self.tests.push(result);
            }
            Request::TestPassed { ran_matcher } => self.pass_test(ran_matcher),
            Request::TestFailed {
                is_from_detect,
                thrown,
                expected,
                received,
            } => {
                let problem = self.problem_of(&thrown);
                self.fail_test(problem, diff_of(expected, received), is_from_detect);
                return Answer::WantsMore(!self.options.bail);
            }
            Request::Mistake {
                mistake,
                message,
                stack,
            } => {
                self.warn(mistakes::in_test(mistake, &message).at_all(self.own_place(stack)));
            }
            Request::Throwing(thrown) => self.note_if_lost(&thrown),
            Request::Only { stack } => {
                if let Some(place) = self.own_place(stack) {
                    self.only.push(place);
                }
            }
            Request::Unportable {
                feature,
                name,
                stack,
            } => self.note_unportable(feature, name, stack),
            Request::AmbiguousEdit {
                option,
                piece,
                line,
                stack,
            } => self.warn_of_ambiguous_edit(option, piece, line, stack),
            Request::ProjectRoot => return Answer::Text(TEST_ROOT.into()),
            // The tests themselves have no files.
            Request::File { .. } => return Answer::FileError(FileError::Missing),
            // `isolate::run` takes the first three, and the rest come only from a detector.
            Request::Log { .. }
            | Request::Threw(_)
            | Request::Hits { .. }
            | Request::HandlerBegan { .. }
            | Request::Finding(_)
            | Request::Returned
            | Request::MemoryDeclared { .. }
            | Request::MemoryChanged { .. }
            | Request::MemoryNotJson { .. }
            | Request::NotAFinding { .. } => {}
        }
        Answer::Nothing
    }
}

impl Recorder {
    pub fn new(
        built: &Built,
        tests_bundle: &Bundle,
        files: &Arc<Files>,
        options: &TestOptions,
    ) -> Self {
        Self {
            built: built.clone(),
            tests_bundle: tests_bundle.clone(),
            files: files.clone(),
            options: options.clone(),
            file: String::new(),
            running: None,
            conversation: None,
            detector_time: Duration::ZERO,
            tests: Vec::new(),
            diagnostics: Vec::new(),
            unportable: BTreeMap::new(),
            only: Vec::new(),
            calls: 0,
            detector_logs: built.logs.clone(),
            async_code: AsyncCode::find(tests_bundle, &built.bundle),
            lost: None,
        }
    }

    /// Records that the tests' isolate ended early. The test that was running takes the blame.
    pub fn stopped(&mut self, stop: &Stop) {
        let help = "all tests of a principle share 5 s and 64 MB; the ones after this did not run";
        let problem = self.tests_bundle.stopped("the tests", stop).help(help);
        if self.running.is_some() {
            self.fail_test(problem, None, false);
        } else {
            self.diagnostics.push(problem);
        }
    }

    /// The innermost frame of `stack` in the principle's own files.
    fn own_place(&self, stack: &str) -> Option<Place> {
        self.tests_bundle
            .frames(stack)
            .find(|place| place.source.is_own())
    }

    fn new_result(&self, name: String, stack: &str, status: TestStatus) -> TestResult {
        TestResult {
            file: self.file.clone(),
            registry_name: name.clone(),
            name,
            status,
            place: self.own_place(stack),
            failure: None,
            calls: Vec::new(),
            time: Duration::ZERO,
            ran_matcher: false,
        }
    }

    fn problem_of(&self, thrown: &Thrown<'_>) -> Diagnostic {
        let mut places = self.tests_bundle.places(thrown.stack);
        // When a helper failed, the test's line that called it says which case it was.
        let mut frames = self.tests_bundle.frames(thrown.stack);
        if let Some(caller) = frames.find(|place| *place.source.name == self.file)
            && !places.contains(&caller)
        {
            places.push(caller);
        }
        let message = thrown.message.strip_prefix("Error: ");
        Diagnostic::new(codes::TEST_FAILED, message.unwrap_or(&thrown.message)).at_all(places)
    }

    fn fail_file(&mut self, thrown: &Thrown<'_>) {
        let mut problem = self.problem_of(thrown);
        problem.message = format!("{} failed outside a test: {}", self.file, problem.message);
        self.diagnostics.push(problem);
    }

    fn take_running(&mut self) -> Option<TestResult> {
        let RunningTest {
            mut result,
            started,
        } = self.running.take()?;
        result.time = started.elapsed();
        Some(result)
    }

    fn pass_test(&mut self, ran_matcher: bool) {
        if let Some(problem) = self.lost.take() {
            self.fail_test(problem, None, false);
        } else if let Some(mut test) = self.take_running() {
            test.ran_matcher = ran_matcher;
            forget_last_event(&mut test, &self.options);
            self.tests.push(test);
        }
    }

    fn fail_test(
        &mut self,
        mut problem: Diagnostic,
        diff: Option<(String, String)>,
        is_from_detect: bool,
    ) {
        self.lost = None;
        let Some(mut test) = self.take_running() else {
            return;
        };
        if problem.places.is_empty() {
            problem = problem.at_all(test.place.clone());
        }
        let mut failure = TestFailure {
            excerpt: None,
            diagnostic: problem,
            diff,
            outcome: None,
            cause: None,
            is_from_detect,
        };
        if let Some(call) = test.calls.last()
            && let Some(event) = &call.event
        {
            let verdict = outcome(&self.built.detector, event, &call.judgement);
            failure.outcome = Some(match &self.conversation {
                Some(conversation) => conversation.trace(),
                None => format!("{}: {verdict}", event.title()),
            });
            if let Some(stop) = &call.judgement.stop {
                failure.cause = Some(self.built.bundle.stopped("the detector", stop));
            }
        }
        test.status = TestStatus::Failed;
        test.failure = Some(failure);
        self.tests.push(test);
    }

    /// The findings that `detect()` returns, or what it throws.
    fn detect(
        &mut self,
        project: &Value,
        text: &Value,
        detail: SentDetail<'_>,
    ) -> Result<Vec<Finding>, DetectError> {
        self.calls += 1;
        if self.calls > MAX_CALLS || self.detector_time > MAX_DETECTOR_TIME {
            return Err(format!(
                "detect(): the tests have used up their {MAX_CALLS} calls or {} s of the \
                 detector's time",
                MAX_DETECTOR_TIME.as_secs()
            )
            .into());
        }
        let fixture = test_event::fixture_name(project)?;
        let event = Arc::new(test_event::event(text, detail)?);
        let project = test_event::project(&self.files, fixture)?;

        self.conversation
            .take_if(|conversation| conversation.has_ended);
        let memory = match &self.conversation {
            Some(conversation) => conversation.memory.clone(),
            None => Memory::default(),
        };
        let mut judgement = self
            .built
            .detector
            .judge_with_memory(&event, &project, &memory);
        if let Some(conversation) = &mut self.conversation {
            conversation.add(&event, &judgement);
        }
        self.detector_time += judgement.time;
        self.detector_logs
            .append(&std::mem::take(&mut judgement.logs));
        self.warn_of_call(&event, fixture, &judgement);
        let findings = detect_result::of(&self.built, &judgement);
        // Each new memory may have 64 KB, and the next call of a conversation has it anyway.
        judgement.memory = None;
        if let Some(RunningTest { result: test, .. }) = &mut self.running {
            forget_last_event(test, &self.options);
            test.calls.push(Call {
                kind: event.kind(),
                path: event.path().map(str::to_owned),
                judgement,
                event: Some(event),
                memory,
                fixture: fixture.map(str::to_owned),
            });
        }
        findings
    }

    /// Adds a warning, unless a loop has made one of its kind at the same place.
    fn warn(&mut self, warning: Diagnostic) {
        let mut of_its_code = 0;
        for earlier in &self.diagnostics {
            if earlier.code != warning.code {
                continue;
            }
            of_its_code += 1;
            let is_repeat = if warning.places.is_empty() {
                earlier.message == warning.message
            } else {
                earlier.places == warning.places
            };
            if is_repeat || of_its_code == MAX_WARNINGS_OF_A_CODE {
                return;
            }
        }
        self.diagnostics.push(warning);
    }

    fn warn_of_call(&mut self, event: &Event, fixture: Option<&str>, judgement: &Judgement) {
        let test_place = self
            .running
            .as_ref()
            .and_then(|test| test.result.place.clone());
        if let Some(warning) = mistakes::impossible(event) {
            self.warn(warning.at_all(test_place.clone()));
        }
        if let Some(warning) = fixture.and_then(mistakes::refused_project) {
            self.warn(warning.at_all(test_place));
        }
        for mistake in &judgement.mistakes {
            let Some(handler) = self.built.detector.handlers().nth(mistake.handler) else {
                continue;
            };
            let places = self.built.bundle.places(&handler.stack);
            self.warn(mistakes::in_handler(&mistake.kind).at_all(places));
        }
    }

    fn warn_of_empty_file(&mut self) {
        // Its tests have already run when an earlier test file imports it.
        let mut places = self.tests.iter().filter_map(|test| test.place.as_ref());
        if places.any(|place| *place.source.name == self.file) {
            return;
        }
        let message = format!("{} has no test", self.file);
        let start = self
            .tests_bundle
            .sources()
            .find(|source| *source.name == self.file)
            .map(|source| source.at(0..0));
        self.warn(mistakes::in_test(TestMistake::EmptySuite, &message).at_all(start));
    }

    /// An error in async code never reaches the test, which would pass in spite of it.
    fn note_if_lost(&mut self, thrown: &Thrown<'_>) {
        let is_lost = self
            .tests_bundle
            .exact_frames(thrown.stack)
            .any(|frame| self.async_code.holds(&frame));
        if !is_lost {
            return;
        }
        let mut problem = self.problem_of(thrown).help(async_code::HELP);
        problem.message = format!("in async code: {}", problem.message);
        if self.running.is_none() {
            self.warn(problem);
        } else if self.lost.is_none() {
            self.lost = Some(problem);
        }
    }

    fn note_unportable(&mut self, feature: VitestFeature, name: String, stack: &str) {
        let place = self.own_place(stack);
        let used = self.unportable.entry(name).or_insert(UnportableUse {
            feature,
            places: Vec::new(),
        });
        if let Some(place) = place
            && used.places.len() < MAX_PLACES
            && !used.places.contains(&place)
        {
            used.places.push(place);
        }
    }

    fn warn_of_ambiguous_edit(&mut self, option: &str, piece: &str, line: usize, stack: &str) {
        let piece = quoted(&text::shorten(piece, MAX_PIECE_LENGTH));
        let message = format!(
            "the {option} text {piece} occurs more than once, and only line {line} was marked"
        );
        let warning = Diagnostic::new(codes::AMBIGUOUS_EDIT, message)
            .at_all(self.own_place(stack))
            .help("pass more of the text around it");
        self.warn(warning);
    }
}

/// Events can be large, and only a failed test's last one is shown.
fn forget_last_event(test: &mut TestResult, options: &TestOptions) {
    if !options.keep_events
        && let Some(call) = test.calls.last_mut()
    {
        call.event = None;
        call.memory = Memory::default();
    }
}

fn diff_of(expected: Option<&str>, received: Option<&str>) -> Option<(String, String)> {
    let expected = text::shorten(expected?, MAX_DIFF_LENGTH);
    let received = text::shorten(received?, MAX_DIFF_LENGTH);
    Some((expected, received))
}
