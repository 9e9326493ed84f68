//! What an author said about real findings, and whether a detector still agrees with it.
//!
//! An answer is about one place in one event. A right or missed place must fire, and a wrong one
//! must not. An accepted answer counts toward precision and recall, but never fails.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_bundler::Built;
use wa_common::text::shorten;
use wa_common::{Diagnostic, parallel};
use wa_runtime::{Event, Finding, Judgement, Memory, Playback, Project, SeenPaths, TEST_ROOT};

use crate::{Call, TestFailure, TestResult, TestRun, TestStatus, codes, outcome};

const LINES_AROUND: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// The detector fired, and it should.
    Right,
    /// The detector fired, and it should not.
    Wrong,
    /// The detector did not fire, and it should.
    Missed,
}

impl Label {
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Missed => "missed",
        }
    }

    fn wants_finding(self) -> bool {
        self != Self::Wrong
    }
}

/// A place in an event.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// The place of every finding that names neither a line nor a match.
    WholeEvent,
    /// The place of a finding that names only this match.
    Match(String),
    Line(usize),
    RemovedLine(usize),
}

impl Position {
    /// Where `finding` starts.
    pub fn of(finding: &Finding) -> Self {
        match (finding.line, &finding.matched) {
            (None, None) => Self::WholeEvent,
            (None, Some(matched)) => Self::Match(matched.clone()),
            (Some(line), _) if finding.removed => Self::RemovedLine(line),
            (Some(line), _) => Self::Line(line),
        }
    }

    /// A finding that points here and says no more.
    pub fn as_finding(&self) -> Finding {
        let mut finding = Finding::default();
        match self {
            Self::WholeEvent => {}
            Self::Match(matched) => finding.matched = Some(matched.clone()),
            Self::Line(line) => finding.line = Some(*line),
            Self::RemovedLine(line) => {
                finding.line = Some(*line);
                finding.removed = true;
            }
        }
        finding
    }

    fn line_in(&self, event: &Event) -> usize {
        *event.lines_of(&self.as_finding()).start()
    }

    fn is_held_by(&self, finding: &Finding, event: &Event) -> bool {
        let holds_line = || event.lines_of(finding).contains(&self.line_in(event));
        // A deleted file has only one kind of line, whatever a finding calls it.
        let has_both_kinds = !event.removed().is_empty();
        match self {
            Self::WholeEvent => finding.line.is_none(),
            // The detector may have learned to match more or less of the same text, or a line.
            Self::Match(own) => match Self::of(finding) {
                Self::WholeEvent => true,
                Self::Match(other) => own.contains(&other) || other.contains(own),
                Self::Line(_) | Self::RemovedLine(_) => holds_line(),
            },
            Self::Line(_) => holds_line() && !(has_both_kinds && finding.removed),
            Self::RemovedLine(_) => holds_line() && (finding.removed || !has_both_kinds),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// Where it is stored, from the principle's folder.
    pub file: String,
    /// Its place in words for people.
    pub place: String,
    pub position: Position,
    pub label: Label,
    pub is_accepted: bool,
}

/// A real event with all that a run of the detector needs.
#[derive(Clone, Debug)]
pub struct KeptEvent {
    pub event: Arc<Event>,
    /// What the run saw of the disk. None when there were no project files to see.
    pub seen: Option<Arc<SeenPaths>>,
    /// The private paths among those, which stand there as empty or as missing.
    pub withheld: BTreeSet<String>,
    /// What the principle remembered before the event.
    pub memory: Memory,
}

impl KeptEvent {
    /// Also returns the first path that the run asked about and that was not kept.
    pub fn judge(&self, built: &Built) -> (Judgement, Option<String>) {
        let detector = &built.detector;
        let judge = |project| detector.judge_with_memory(&self.event, &project, &self.memory);
        let Some(seen) = &self.seen else {
            return (judge(Project::Empty), None);
        };
        let playback = Arc::new(Playback::new(seen));
        let judgement = judge(Project::Playback(playback.clone()));
        let inside = format!("{TEST_ROOT}/");
        let missing_file = playback.unrecorded();
        let missing_file =
            missing_file.map(|path| path.strip_prefix(&inside).unwrap_or(path).to_owned());
        (judgement, missing_file)
    }
}

#[derive(Clone, Debug)]
pub struct AnsweredEvent {
    pub kept: KeptEvent,
    pub answers: Vec<Answer>,
}

impl AnsweredEvent {
    fn fires_at(&self, answer: &Answer, findings: &[Finding]) -> bool {
        let event = &self.kept.event;
        if answer.label.wants_finding() {
            // A detector that learns to name a line still fires on the event.
            let is_whole = answer.position == Position::WholeEvent;
            let mut findings = findings.iter();
            return findings.any(|finding| is_whole || answer.position.is_held_by(finding, event));
        }
        // A right finding may reach over a wrong line, and is no wrong finding for that.
        let is_wanted = |finding: &Finding| {
            let mut answers = self.answers.iter();
            answers
                .any(|other| other.label.wants_finding() && other.position == Position::of(finding))
        };
        let mut findings = findings.iter();
        findings.any(|finding| answer.position.is_held_by(finding, event) && !is_wanted(finding))
    }

    /// A run that did not finish shows nothing, so it agrees with no answer.
    fn agrees(&self, answer: &Answer, judgement: &Judgement) -> bool {
        let fires = self.fires_at(answer, &judgement.findings);
        judgement.stop.is_none() && fires == answer.label.wants_finding()
    }
}

/// How a detector does on the answers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnswerScore {
    pub answers: usize,
    /// The places that should fire, and do.
    pub found: usize,
    /// The places that should fire, and do not.
    pub not_found: usize,
    /// The places that should not fire, and do.
    pub wrongly_found: usize,
    /// From 0 to 1. It is null when no answered place fires.
    pub precision: Option<f64>,
    /// From 0 to 1. It is null when no answered place should fire.
    pub recall: Option<f64>,
}

impl AnswerScore {
    pub fn add(&mut self, other: &Self) {
        self.answers += other.answers;
        self.found += other.found;
        self.not_found += other.not_found;
        self.wrongly_found += other.wrongly_found;
        self.precision = share(self.found, self.wrongly_found);
        self.recall = share(self.found, self.not_found);
    }

    fn count(&mut self, label: Label, fires: bool) {
        let is_wanted = label.wants_finding();
        self.add(&Self {
            answers: 1,
            found: usize::from(is_wanted && fires),
            not_found: usize::from(is_wanted && !fires),
            wrongly_found: usize::from(!is_wanted && fires),
            ..Self::default()
        });
    }
}

/// The share of `good` in the sum of both. None when that is 0.
pub fn share(good: usize, bad: usize) -> Option<f64> {
    (good + bad > 0).then(|| good as f64 / (good + bad) as f64)
}

/// Runs the detector once on each event, and adds a test to `run` for each answer. Call it after
/// the gates, which the registry must pass without the answers.
pub fn replay(built: &Built, events: &[AnsweredEvent], run: &mut TestRun) -> AnswerScore {
    let judged = parallel::map(events, |answered| answered.kept.judge(built));
    let mut score = AnswerScore::default();
    let mut first_missing_file = None;
    for (answered, (judgement, missing_file)) in events.iter().zip(&judged) {
        for answer in &answered.answers {
            score.count(answer.label, answered.fires_at(answer, &judgement.findings));
            let agrees = answered.agrees(answer, judgement);
            if agrees && answer.is_accepted {
                run.diagnostics.push(fixed_note(answer));
            }
            let event = &answered.kept.event;
            let is_quiet_there = agrees && !answer.label.wants_finding();
            if is_quiet_there && judgement.cap_may_hide(event, answer.position.line_in(event)) {
                run.diagnostics.push(behind_cap_note(answer));
            }
            let mut test = passed_test(answer, event, judgement);
            if !agrees && !answer.is_accepted {
                test.status = TestStatus::Failed;
                test.failure = Some(failure(
                    built,
                    answer,
                    &answered.kept,
                    judgement,
                    missing_file.as_deref(),
                ));
            }
            run.tests.push(test);
        }
        first_missing_file = first_missing_file.or(missing_file.as_deref());
    }
    if let Some(path) = first_missing_file {
        let message = format!(
            "the detector now asks for {path}, which the answers do not hold: run `wa triage` on \
             the same folder again to add it"
        );
        let note = Diagnostic::new(codes::ANSWER_LACKS_FILE, message);
        run.diagnostics.push(note);
    }
    score
}

fn fixed_note(answer: &Answer) -> Diagnostic {
    let message = format!(
        "the accepted {} place {} is fixed: set \"accepted\" to false in {} to keep it so",
        answer.label.name(),
        answer.place,
        answer.file
    );
    Diagnostic::new(codes::ANSWER_FIXED, message)
}

fn behind_cap_note(answer: &Answer) -> Diagnostic {
    let message = format!(
        "the wrong place {} may only be quiet because the detector reaches the limit of 20 \
         findings before it",
        answer.place
    );
    Diagnostic::new(codes::ANSWER_BEHIND_CAP, message).help("write a small test for that place")
}

fn passed_test(answer: &Answer, event: &Event, judgement: &Judgement) -> TestResult {
    let accepted = if answer.is_accepted { ", accepted" } else { "" };
    let name = format!("{}{accepted}: {}", answer.label.name(), answer.place);
    TestResult {
        file: answer.file.clone(),
        registry_name: name.clone(),
        name,
        status: TestStatus::Passed,
        place: None,
        failure: None,
        calls: vec![Call {
            memory: wa_runtime::Memory::default(),
            kind: event.kind(),
            path: event.path().map(str::to_owned),
            judgement: judgement.clone(),
            event: None,
            fixture: None,
        }],
        time: judgement.time,
        ran_matcher: true,
    }
}

fn failure(
    built: &Built,
    answer: &Answer,
    kept: &KeptEvent,
    judgement: &Judgement,
    missing_file: Option<&str>,
) -> TestFailure {
    let event = &kept.event;
    let what = match answer.label {
        _ if judgement.stop.is_some() => "did not finish on the event of",
        Label::Wrong => "still fires at",
        Label::Right => "no longer fires at",
        Label::Missed => "still does not fire at",
    };
    let mut message = format!(
        "the detector {what} {}, which is answered as {}",
        shorten(&answer.place, 200),
        answer.label.name()
    );
    if answer.label.wants_finding() && judgement.is_at_cap() {
        message += ", and it has reached the limit of 20 findings there";
    }
    let mut help = match missing_file {
        Some(path) => format!(
            "the answer does not hold {path}, which the detector now asks for: run `wa triage` on \
             the same folder again"
        ),
        None if answer.label == Label::Right => {
            format!("fix the detector, or correct the answer in {}", answer.file)
        }
        None => format!(
            "fix the detector, or set \"accepted\" to true in {} to keep it from failing",
            answer.file
        ),
    };
    if let Some(path) = kept.withheld.first() {
        let name = path.rsplit('/').next().unwrap_or_default();
        help += &format!(
            ". The answer lacks the private file {name}: if the result depends on it, run \
             `wa triage` with --include and its path"
        );
    }
    let stop = judgement.stop.as_ref();
    TestFailure {
        diagnostic: Diagnostic::new(codes::ANSWER_FAILED, message).help(help),
        diff: None,
        outcome: Some(format!(
            "{}: {}",
            event.title(),
            outcome(&built.detector, event, judgement)
        )),
        cause: stop.map(|stop| built.bundle.stopped("the detector", stop)),
        is_from_detect: false,
        excerpt: Some(event.excerpt(&answer.position.as_finding(), LINES_AROUND)),
    }
}
