//! What a stress test reports, and how its problems rank.

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::{Code, Diagnostic};

use crate::codes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Slow,
    Memory,
    Throws,
    /// A detail that the finding checks leave out.
    Finding,
    LineEnds,
    ProjectRoot,
}

/// How likely a detector is to meet an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Likelihood {
    /// CRLF, a byte order mark, accents, no text, or a project in a folder such as src.
    Common,
    /// Many lines, a long line, a long word, a short repetition or a cut-off text.
    Occasional,
    /// Hundreds of unclosed brackets, of blank lines, of the same few words or of commands in one
    /// call, or a text of more than 160 KB.
    Rare,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StressProblem {
    pub kind: ProblemKind,
    pub likelihood: Likelihood,
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
    /// Where the detector stopped, and then the callers, each as file:line:column.
    pub places: Vec<String>,
    /// A test that fails until the problem is fixed.
    pub test: String,
    /// The size of the text that shows the problem.
    pub bytes: usize,
    /// For a limit: the size up to which the same kind of text stays within it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fits_bytes: Option<usize>,
}

impl StressProblem {
    /// A problem on a rare input is only mentioned.
    pub fn fails_the_run(&self) -> bool {
        self.likelihood != Likelihood::Rare
    }
}

/// A rare input has a code of its own, so that allowing it hides no likelier problem of its kind.
pub(super) fn code_of(kind: ProblemKind, likelihood: Likelihood) -> &'static Code {
    match kind {
        _ if likelihood == Likelihood::Rare => codes::STRESS_RARE_INPUT,
        ProblemKind::Slow => codes::STRESS_SLOW,
        ProblemKind::Memory => codes::STRESS_MEMORY,
        ProblemKind::Throws => codes::STRESS_THROWS,
        ProblemKind::Finding => codes::STRESS_FINDING,
        ProblemKind::LineEnds => codes::STRESS_LINE_ENDS,
        ProblemKind::ProjectRoot => codes::STRESS_PROJECT_ROOT,
    }
}

pub(super) fn usual_fix(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::Slow => {
            "bound or anchor the scan, or go on from where it ended; remove nested quantifiers"
        }
        ProblemKind::Memory => "keep less at once: go through the lines one by one",
        ProblemKind::Throws => "check for this case first: a detector that throws gives no advice",
        ProblemKind::Finding => "yield only what the event has, and at most 300 characters of it",
        ProblemKind::LineEnds => "each line keeps its \\r, so trim it or match \\r?$",
        ProblemKind::ProjectRoot => {
            "file.path has the folders above the project too: look at file.relativePath, or use \
             globs"
        }
    }
}
