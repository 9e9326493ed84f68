//! `wa triage`: keeps what an author says about real findings, for `wa test` to replay.

mod book;
mod by_place;
mod format;
mod interactive;
mod keep;
mod privacy;
mod questions;
mod read;
mod shown;
mod store;
mod texts;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_test_harness::answers::{AnswerScore, Label};

use crate::operation::one_or_many;
use crate::replay::{LoadedPrinciples, Source, texts};
use crate::{BrokenPrinciple, Observer, Operation, OperationError, Report, Result};
pub use book::SavedAnswer;
use book::{AnswerStore, Decision};
use by_place::GivenAnswer;
pub use format::FOLDER;
pub use interactive::{Choice, CurrentQuestion, InteractiveTriage, Prompt};
use privacy::Privacy;
pub use questions::Question;
pub(crate) use read::{StoredAnswers, stamp};
pub use shown::LINES_AROUND;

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
    /// Files that git ignores, or that lie outside the project, whose text answers may copy into
    /// git. Ask the user first.
    #[serde(deserialize_with = "one_or_many")]
    pub include: Vec<PathBuf>,
    /// Copy all of a prompt, a command or an output into git, and not only the lines around the
    /// finding. Ask the user first.
    pub whole: bool,
    /// Texts, such as a token, to replace wherever the answers hold them.
    pub redact: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct TriageReport {
    pub ok: bool,
    pub principles: Vec<TriagedPrinciple>,
    pub saved: Vec<SavedAnswer>,
    /// Up to 1,000 findings that have no answer. The first ten are spread over the source.
    pub unanswered: Vec<Question>,
    pub broken: Vec<BrokenPrinciple>,
    /// The transcripts, and the lines of them, that could not be read.
    pub unread: Vec<String>,
    /// It looked for findings, and no detector ran.
    #[serde(skip)]
    selected_nothing: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct TriagedPrinciple {
    pub id: String,
    /// On how many events the detector ran. This and the next four are 0 when answers were given.
    pub selected: usize,
    pub unknown: usize,
    pub findings: usize,
    pub unanswered: usize,
    /// To how many answers the files that the detector now reads were added.
    pub refreshed: usize,
    /// How many files were redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redacted: Option<usize>,
    pub triage: AnswerScore,
    /// The answers that cannot be used.
    pub problems: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub folder: PathBuf,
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

impl Operation for TriageRequest {
    type Part = ();
    type Report = TriageReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<TriageReport> {
        self.run_with(cwd, observer, None)
    }
}

impl TriageRequest {
    /// Whether it looks for findings without an answer, rather than changing answers.
    pub fn lists_findings(&self) -> bool {
        !self.gives_answers() && self.redact.is_empty()
    }

    fn gives_answers(&self) -> bool {
        !(self.right.is_empty() && self.wrong.is_empty() && self.missed.is_empty())
    }

    fn run_with(
        &self,
        cwd: &Path,
        observer: &mut dyn Observer<()>,
        interactive: Option<&InteractiveTriage<'_>>,
    ) -> Result<TriageReport> {
        if self.accepted && self.wrong.is_empty() && self.missed.is_empty() {
            return Err(OperationError::usage(
                "only a wrong or a missed place can be accepted",
                "add --wrong or --missed, or leave out --accepted",
            ));
        }
        let loaded = LoadedPrinciples::load(cwd, &self.principles, observer)?;
        let dir = self.dir.as_ref().map(|dir| Source::checked_dir(cwd, dir));
        let dir = dir.transpose()?;
        let privacy = Privacy::new(cwd, dir.as_deref(), &self.include);
        let open = |principle| AnswerStore::open(principle, cwd, &privacy);
        let books: Vec<_> = loaded.principles.iter().map(open).collect();
        let mut report = TriageReport {
            broken: loaded.broken,
            ..TriageReport::default()
        };
        for book in &books {
            report.principles.push(TriagedPrinciple {
                id: book.id().to_owned(),
                folder: book.loaded.info.folder.clone(),
                ..TriagedPrinciple::default()
            });
        }

        if self.lists_findings() {
            let source = Source::of_probe(self.dir.as_deref(), self.commits, &self.transcripts)?;
            let open = questions::gather(&books, &source, cwd, &mut report, observer)?;
            let has_run = report.principles.iter().any(|one| one.selected > 0);
            report.selected_nothing = !has_run && report.broken.is_empty();
            match interactive.filter(|_| !open.is_empty()) {
                Some(interactive) => interactive.ask_all(&books, &open, &mut report)?,
                None => report.unanswered = open.into_iter().map(|open| open.question).collect(),
            }
        } else if self.gives_answers() && report.broken.is_empty() {
            report.saved = self.save(&books, cwd, dir.as_deref())?;
        }

        report.ok = report.broken.is_empty();
        for (book, triaged) in books.iter().zip(&mut report.principles) {
            book.lock().delete_unused_texts()?;
            if !self.redact.is_empty() {
                triaged.redacted = Some(book.lock().redact(&self.redact)?);
            }
            (triaged.triage, triaged.diagnostics) = book.score();
            triaged.problems = texts(&triaged.diagnostics, Diagnostic::is_problem);
            report.ok &= triaged.problems.is_empty() && triaged.unknown == 0;
        }
        Ok(report)
    }

    /// Every place is checked before the first is saved.
    fn save(
        &self,
        books: &[AnswerStore<'_>],
        cwd: &Path,
        dir: Option<&Path>,
    ) -> Result<Vec<SavedAnswer>> {
        let [book] = books else {
            return Err(OperationError::usage(
                format!(
                    "an answer is about one principle, and {} are chosen",
                    counted(books.len(), "principle")
                ),
                "name one with -p",
            ));
        };
        let mut drafts = Vec::new();
        for (label, places) in [
            (Label::Right, &self.right),
            (Label::Wrong, &self.wrong),
            (Label::Missed, &self.missed),
        ] {
            for place in places {
                let given = GivenAnswer {
                    place: &place.to_string_lossy(),
                    decision: Decision {
                        label,
                        accepted: self.accepted && label != Label::Right,
                        is_whole: self.whole,
                        names_file: false,
                    },
                    is_about_commits: self.commits.is_some(),
                };
                drafts.extend(given.drafts(book, cwd, dir)?);
            }
        }
        let mut labels = HashMap::new();
        for draft in &drafts {
            let SavedAnswer { answer, place, .. } = &draft.saved;
            if *labels.entry(&draft.name).or_insert(answer) != answer {
                return Err(OperationError::usage(
                    format!("{place} is given two different answers"),
                    "give each place once",
                ));
            }
        }
        drafts.into_iter().map(|draft| book.save(draft)).collect()
    }
}
