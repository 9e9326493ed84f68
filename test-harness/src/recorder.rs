//! The host's side of the tests' isolate. It runs the detector for `detect()` and keeps the record, so a test
//! cannot fake either.

use crate::codes;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wa_bundler::{Built, Bundle};
use wa_common::text::{self, quoted};
use wa_common::{Diagnostic, Place};
use wa_runtime::isolate::{Host, Logs, Values};
use wa_runtime::{Files, Judgement, Stop, Value};

use crate::report::{Call, TestFailure, TestResult, TestStatus, outcome};
use crate::{TestOptions, test_event};

/// The detector's time is not the tests' time, so an endless loop around `detect()` needs limits of its own.
const MOST_CALLS: usize = 5_000;
const MOST_DETECTOR_TIME: Duration = Duration::from_secs(30);
const MOST_PLACES: usize = 5;
const LONGEST_DIFF: usize = 50_000;

pub struct Recorder {
    built: Built,
    bundle: Bundle,
    files: Arc<Files>,
    options: TestOptions,
    file: String,
    running: Option<(TestResult, Instant)>,
    detector_time: Duration,
    pub tests: Vec<TestResult>,
    pub diagnostics: Vec<Diagnostic>,
    /// What the registry lacks, with the first places that use it.
    pub unportable: BTreeMap<String, Vec<Place>>,
    pub only: Vec<Place>,
    pub calls: usize,
    pub detector_logs: Logs,
}

impl Recorder {
    /// `bundle` is the tests'.
    pub fn new(built: &Built, bundle: &Bundle, files: &Arc<Files>, options: &TestOptions) -> Self {
        Self {
            built: built.clone(),
            bundle: bundle.clone(),
            files: files.clone(),
            options: options.clone(),
            file: String::new(),
            running: None,
            detector_time: Duration::ZERO,
            tests: Vec::new(),
            diagnostics: Vec::new(),
            unportable: BTreeMap::new(),
            only: Vec::new(),
            calls: 0,
            detector_logs: built.logs.clone(),
        }
    }

    /// The isolate ended early.
    pub fn stopped(&mut self, stop: &Stop) {
        let diagnostic = Diagnostic {
            help: None,
            ..self.bundle.stopped("the tests", stop)
        };
        let diagnostic = diagnostic
            .help("all tests of a principle share 5 s and 64 MB; the ones after this did not run");
        if self.running.is_some() {
            self.end(true, Some(diagnostic), None)
        } else {
            self.diagnostics.push(diagnostic)
        }
    }

    fn place(&self, stack: &str) -> Option<Place> {
        self.bundle.frames(stack).find(|it| it.source.is_own())
    }

    fn declared(&self, values: &Values<'_>, status: TestStatus) -> TestResult {
        let (file, name, place) = (
            self.file.clone(),
            values.message(0),
            self.place(values.text(1)),
        );
        TestResult {
            file,
            name,
            status,
            place,
            failure: None,
            calls: Vec::new(),
            time: Duration::ZERO,
            called_expect: false,
        }
    }

    /// A message and a stack, from `index` on.
    fn thrown(&self, values: &Values<'_>, index: usize) -> Diagnostic {
        let (message, stack) = (values.message(index), values.text(index + 1));
        let mut places = self.bundle.places(stack);
        // When a helper failed, the line that called it says which case it was.
        let outermost = self
            .bundle
            .frames(stack)
            .find(|it| *it.source.name == self.file)
            .filter(|it| !places.contains(it));
        places.extend(outermost);
        Diagnostic::new(
            codes::TEST_FAILED,
            message.strip_prefix("Error: ").unwrap_or(&message),
        )
        .at_all(places)
    }

    fn end(
        &mut self,
        called_expect: bool,
        problem: Option<Diagnostic>,
        diff: Option<(String, String)>,
    ) {
        let Some((mut test, started)) = self.running.take() else {
            return;
        };
        (test.called_expect, test.time) = (called_expect, started.elapsed());
        let last = test.calls.last_mut();
        if let Some(mut diagnostic) = problem {
            if diagnostic.places.is_empty() {
                diagnostic.places.extend(test.place.clone());
            }
            let last = last.and_then(|call| Some((call.event.as_ref()?, &call.judgement)));
            let outcome = last.map(|(event, it)| {
                format!(
                    "{}: {}",
                    event.title(),
                    outcome(&self.built.detector, event, it)
                )
            });
            let cause = last
                .and_then(|(_, it)| it.stop.as_ref())
                .map(|stop| self.built.bundle.stopped("the detector", stop));
            (test.status, test.failure) = (
                TestStatus::Failed,
                Some(TestFailure {
                    diagnostic,
                    diff,
                    outcome,
                    cause,
                }),
            );
        } else if let Some(call) = last.filter(|_| !self.options.keep_events) {
            call.event = None;
        }
        self.tests.push(test);
    }

    /// The findings as JSON, or what to throw.
    fn detect(&mut self, values: &Values<'_>) -> Result<serde_json::Value, String> {
        self.calls += 1;
        if self.calls > MOST_CALLS || self.detector_time > MOST_DETECTOR_TIME {
            return Err(format!(
                "detect(): the tests have used up their {MOST_CALLS} calls or 30 s of the detector's time"
            ));
        }
        if !matches!(values.at(0), Value::Text(_) | Value::Undefined) {
            return Err(format!(
                "detect(): project is {}, and it must be the name of a folder",
                values.at(0)
            ));
        }
        let (event, fixture) = (Arc::new(test_event::event(values)?), values.at(0).text());
        let mut judgement = self
            .built
            .detector
            .judge(&event, &test_event::project(&self.files, fixture)?);
        self.detector_time += judgement.time;
        self.detector_logs
            .append(&std::mem::take(&mut judgement.logs));
        let answer = self.answer_for(&judgement);
        if let Some((test, _)) = &mut self.running {
            if let Some(earlier) = test.calls.last_mut().filter(|_| !self.options.keep_events) {
                earlier.event = None;
            }
            let (kind, path) = (event.kind(), event.path().map(str::to_owned));
            test.calls.push(Call {
                kind,
                path,
                judgement,
                event: Some(event),
                fixture: fixture.map(str::to_owned),
            });
        }
        answer
    }

    fn answer_for(&self, judgement: &Judgement) -> Result<serde_json::Value, String> {
        if let Some(stop) = &judgement.stop {
            return Err(self.built.failure(stop));
        }
        if judgement.dropped.is_empty() {
            return Ok(serde_json::json!(judgement.findings));
        }
        Err(judgement
            .dropped
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("\n"))
    }

    fn ambiguous(&mut self, values: &Values<'_>) {
        let piece = quoted(&text::shorten(values.text(1), 60));
        let message = format!(
            "the {} text {piece} occurs more than once, and only line {} was marked",
            values.text(0),
            values.at(2)
        );
        let warning = Diagnostic::new(codes::AMBIGUOUS_EDIT, message)
            .at_all(self.place(values.text(3)))
            .help("pass more of the text around it");
        if self
            .diagnostics
            .iter()
            .all(|it| it.places != warning.places)
        {
            self.diagnostics.push(warning);
        }
    }
}

impl Host for Recorder {
    fn answer(&mut self, request: &str, values: &Values<'_>) -> Value {
        match request {
            "detect" => {
                return self
                    .detect(values)
                    .unwrap_or_else(Into::into)
                    .to_string()
                    .into();
            }
            "file" => self.file = values.message(0),
            "begin" => {
                self.running = Some((self.declared(values, TestStatus::Passed), Instant::now()))
            }
            "end" => {
                let problem = values.at(1).text().map(|_| self.thrown(values, 1));
                let side = |index| {
                    values
                        .at(index)
                        .text()
                        .map(|it| text::shorten(it, LONGEST_DIFF))
                };
                let go_on = problem.is_none() || !self.options.bail;
                self.end(
                    *values.at(0) == Value::Bool(true),
                    problem,
                    side(3).zip(side(4)),
                );
                return Value::Bool(go_on);
            }
            "skipped" => self.tests.push(self.declared(values, TestStatus::Skipped)),
            "broken" => {
                let mut problem = self.thrown(values, 0);
                problem.message =
                    format!("{} failed outside a test: {}", self.file, problem.message);
                self.diagnostics.push(problem);
            }
            "only" => self.only.extend(self.place(values.text(0))),
            "unportable" => {
                let place = self.place(values.text(1));
                let places = self.unportable.entry(values.message(0)).or_default();
                places
                    .extend(place.filter(|it| places.len() < MOST_PLACES && !places.contains(it)));
            }
            "ambiguous" => self.ambiguous(values),
            // Tests have no files: the answer 0 is ENOENT.
            "fs" => return Value::Number(0.0),
            "root" => return wa_runtime::TEST_ROOT.into(),
            _ => {}
        }
        Value::Undefined
    }
}
