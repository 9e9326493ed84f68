//! `wa triage`: keeps what an author says about real findings, for `wa test` to replay.

mod book;
mod by_place;
mod format;
mod keep;
mod questions;
mod read;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_test_harness::answers::{AnswerScore, Label};

use crate::operation::one_or_many;
use crate::replay::{LoadedPrinciples, Source, texts};
use crate::{BrokenPrinciple, Observer, Operation, OperationError, Report, Result};
pub use book::{AnswerBook, SavedAnswer};
use by_place::GivenAnswer;
pub use format::FOLDER;
pub use questions::Question;
pub(crate) use read::{StoredAnswers, stamp};

/// Say whether real findings are right, so that the test tool replays them. Give right, wrong or
/// missed to save answers. Without those, it lists the findings that have no answer yet.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TriageRequest {
    /// The repository, as for probe.
    pub dir: Option<PathBuf>,
    /// Transcripts, as for probe.
    #[serde(deserialize_with = "one_or_many")]
    pub transcripts: Vec<PathBuf>,
    /// Use the last N commits as edits.
    pub commits: Option<NonZeroUsize>,
    /// Principles' ids or folders. Answers need exactly one. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub principles: Vec<PathBuf>,
    /// Places, such as src/a.ts:3, where the detector fires and should.
    #[serde(deserialize_with = "one_or_many")]
    pub right: Vec<PathBuf>,
    /// Places where the detector fires and should not.
    #[serde(deserialize_with = "one_or_many")]
    pub wrong: Vec<PathBuf>,
    /// Places where the detector does not fire and should.
    #[serde(deserialize_with = "one_or_many")]
    pub missed: Vec<PathBuf>,
    /// The wrong and missed places are known faults, which fail no test.
    pub accepted: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct TriageReport {
    pub ok: bool,
    pub principles: Vec<TriagedPrinciple>,
    pub saved: Vec<SavedAnswer>,
    /// The first findings that have no answer.
    pub unanswered: Vec<Question>,
    pub broken: Vec<BrokenPrinciple>,
    /// The transcripts, and the lines of them, that could not be read.
    pub unread: Vec<String>,
    /// It looked for findings, and no detector ran.
    #[serde(skip)]
    selected_nothing: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TriagedPrinciple {
    pub id: String,
    /// On how many events the detector ran. This and the next four are 0 when answers were given.
    pub selected: usize,
    pub unknown: usize,
    pub findings: usize,
    pub unanswered: usize,
    /// How many answers took project files that the detector reads now.
    pub refreshed: usize,
    pub triage: AnswerScore,
    /// The answers that cannot be used.
    pub problems: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub book: Arc<AnswerBook>,
}

impl Report for TriageReport {
    fn is_ok(&self) -> bool {
        self.ok
    }

    fn error(&self) -> Option<OperationError> {
        self.selected_nothing.then(|| {
            OperationError::usage(
                "no detector ran on any of these events",
                "`wa probe` with the same arguments says why",
            )
        })
    }
}

impl TriageRequest {
    pub fn gives_answers(&self) -> bool {
        !(self.right.is_empty() && self.wrong.is_empty() && self.missed.is_empty())
    }

    /// Every place is checked before the first is saved.
    fn save(&self, books: &[Arc<AnswerBook>], cwd: &Path) -> Result<Vec<SavedAnswer>> {
        let [book] = books else {
            return Err(OperationError::usage(
                format!(
                    "an answer is about one principle, and {} are chosen",
                    counted(books.len(), "principle")
                ),
                "name one with -p",
            ));
        };
        let dir = self
            .dir
            .as_ref()
            .map(|dir| Source::checked_dir(cwd, dir))
            .transpose()?;
        let mut drafts = Vec::new();
        for (opinion, places) in [
            (Label::Right, &self.right),
            (Label::Wrong, &self.wrong),
            (Label::Missed, &self.missed),
        ] {
            for place in places {
                let given = GivenAnswer {
                    place: &place.to_string_lossy(),
                    opinion,
                    accepted: self.accepted && opinion != Label::Right,
                    is_about_commits: self.commits.is_some(),
                };
                drafts.extend(given.drafts(book, cwd, dir.as_deref())?);
            }
        }
        book::check_agreement(&drafts)?;
        drafts.into_iter().map(|draft| book.save(draft)).collect()
    }
}

impl Operation for TriageRequest {
    type Part = ();
    type Report = TriageReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<TriageReport> {
        if self.accepted && self.wrong.is_empty() && self.missed.is_empty() {
            return Err(OperationError::usage(
                "only a wrong or a missed place can be accepted",
                "add --wrong or --missed, or leave out --accepted",
            ));
        }
        let LoadedPrinciples {
            principles, broken, ..
        } = LoadedPrinciples::load(cwd, &self.principles, observer)?;
        let mut report = TriageReport {
            broken,
            ..TriageReport::default()
        };
        let open = |loaded| Arc::new(AnswerBook::open(loaded, cwd));
        let mut books: Vec<_> = principles.iter().map(open).collect();
        for book in &books {
            book.delete_unused_texts()?;
        }

        if self.gives_answers() {
            if report.broken.is_empty() {
                report.saved = self.save(&books, cwd)?;
                // An answer may have replaced a damaged one.
                books = principles.iter().map(open).collect();
            }
            report.principles = books.iter().map(TriagedPrinciple::of).collect();
        } else {
            let source = Source::of_probe(self.dir.as_deref(), self.commits, &self.transcripts)?;
            report.principles = books.iter().map(TriagedPrinciple::of).collect();
            questions::ask(&books, &source, cwd, &mut report, observer)?;
            let has_run = report.principles.iter().any(|one| one.selected > 0);
            report.selected_nothing = !has_run && report.broken.is_empty();
        }

        report.ok = report.broken.is_empty();
        for triaged in &mut report.principles {
            triaged.triage = triaged.book.score();
            report.ok &= triaged.problems.is_empty() && triaged.unknown == 0;
        }
        Ok(report)
    }
}

impl TriagedPrinciple {
    fn of(book: &Arc<AnswerBook>) -> Self {
        Self {
            id: book.id().to_owned(),
            selected: 0,
            unknown: 0,
            findings: 0,
            unanswered: 0,
            refreshed: 0,
            triage: AnswerScore::default(),
            problems: texts(&book.problems, Diagnostic::is_problem),
            diagnostics: book.problems.clone(),
            book: book.clone(),
        }
    }
}
