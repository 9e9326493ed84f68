//! What became of one principle in `wa publish`. The server's words become diagnostics, so they are
//! shown as local ones are.

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Visibility;
use wa_common::text::shorten;
use wa_common::{Code, Diagnostic};
use wa_registry::review::needs_approval;
use wa_registry::wire::Uploaded;
use wa_registry::{PrincipleName, Registry};

use super::plan::{Plan, PlannedAction};
use crate::allow::is_silenced;
use crate::codes;
use crate::replay::texts;

const MAX_SERVER_MESSAGE_LENGTH: usize = 4_000;
/// Of each list in a server's report.
const MAX_SERVER_MESSAGES: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PublishStatus {
    Published,
    Unchanged,
    /// It was uploaded and not released: the registry holds it, or keeps it as a draft.
    Held,
    /// It was refused here or by the registry, or the registry could not be reached.
    Refused,
    DryRun,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Publication {
    pub id: String,
    pub status: PublishStatus,
    pub version: Option<u64>,
    pub url: Option<String>,
    pub files: Vec<String>,
    /// The files that were left out: git ignores them, or they are reports of `wa`.
    ignored: Vec<String>,
    problems: Vec<String>,
    warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// How many of the first diagnostics repeat those of the plan.
    #[serde(skip)]
    repeated: usize,
    /// Who can see it now, as the registry said.
    #[serde(skip)]
    pub visibility: Option<String>,
    #[serde(skip)]
    pub is_public_on_release: bool,
}

impl Publication {
    fn new(plan: &Plan, status: PublishStatus, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            id: plan.draft.slug.clone(),
            status,
            version: None,
            url: None,
            files: plan.draft.files.keys().cloned().collect(),
            ignored: plan.ignored.clone(),
            repeated: 0,
            problems: texts(&diagnostics, Diagnostic::is_problem),
            warnings: texts(&diagnostics, Diagnostic::is_warning),
            diagnostics,
            visibility: None,
            is_public_on_release: false,
        }
    }

    /// With the registry's diagnostics, after those of the plan.
    fn answered(plan: &Plan, status: PublishStatus, mut answered: Vec<Diagnostic>) -> Self {
        answered.retain(|diagnostic| !is_silenced(diagnostic, &plan.allowed));
        let mut diagnostics = plan.run.diagnostics.clone();
        let repeated = diagnostics.len();
        diagnostics.extend(answered);
        Self {
            repeated,
            ..Self::new(plan, status, diagnostics)
        }
    }

    /// The diagnostics that came up after the plan was made.
    pub fn new_diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics[self.repeated..]
    }

    pub(super) fn unsent(plan: &Plan) -> Self {
        let (status, version) = match plan.action {
            PlannedAction::Refuse => (PublishStatus::Refused, None),
            PlannedAction::Nothing => (PublishStatus::Unchanged, plan.last_version()),
            PlannedAction::Upload | PlannedAction::SetVisibility(_) => {
                (PublishStatus::DryRun, None)
            }
        };
        Self {
            version,
            ..Self::new(plan, status, plan.run.diagnostics_with_failed_tests())
        }
    }

    /// Carries the plan out.
    pub(super) fn send(plan: &Plan, registry: &dyn Registry) -> Self {
        let sent = match plan.action {
            PlannedAction::Upload => Self::upload(plan, registry),
            PlannedAction::SetVisibility(wanted) => Self::set_visibility(plan, registry, wanted),
            PlannedAction::Refuse | PlannedAction::Nothing => Ok(Self::unsent(plan)),
        };
        let mut publication = sent.unwrap_or_else(|error| {
            Self::answered(plan, PublishStatus::Refused, vec![error.diagnostic()])
        });
        publication.update_pull_record(plan);
        publication
    }

    /// Lets a pulled folder remember the revision that now has its files.
    pub(super) fn update_pull_record(&mut self, plan: &Plan) {
        let Some(record) = &plan.pull_record else {
            return;
        };
        if matches!(self.status, PublishStatus::Refused | PublishStatus::DryRun) {
            return;
        }
        let next_version = plan.last_version().unwrap_or(0).saturating_add(1);
        if let Err(error) = record.advance(&plan.folder, self.version.unwrap_or(next_version)) {
            let message = format!("the folder could not remember this revision: {error}");
            let warning = Diagnostic::new(codes::PULL_NOT_UPDATED, message)
                .help("correct that, and publish again before you change anything");
            self.diagnostics.push(warning);
            self.warnings = texts(&self.diagnostics, Diagnostic::is_warning);
        }
    }

    fn set_visibility(
        plan: &Plan,
        registry: &dyn Registry,
        wanted: Visibility,
    ) -> wa_registry::Result<Self> {
        let name = PrincipleName::new(&registry.handle()?, &plan.draft.slug)?;
        let answer = registry.set_visibility(&name, wanted)?;
        Ok(Self {
            version: plan.last_version(),
            url: answer.url,
            visibility: answer.visibility,
            is_public_on_release: answer.public_on_release == Some(true),
            ..Self::answered(plan, PublishStatus::Unchanged, Vec::new())
        })
    }

    fn upload(plan: &Plan, registry: &dyn Registry) -> wa_registry::Result<Self> {
        plan.check_still_current(registry)?;
        let mut answer = registry.upload(&plan.draft)?;
        // The plan has these with their codes and places, unless the author allows them.
        let warnings = &mut answer.report.warnings;
        warnings.retain(|warning| !plan.known_warnings.contains(warning));
        let status = if !answer.accepted {
            PublishStatus::Refused
        } else if answer.held.is_some() || answer.released != Some(true) {
            PublishStatus::Held
        } else {
            PublishStatus::Published
        };
        let diagnostics = diagnostics_of(&answer);
        Ok(Self {
            version: answer.version,
            url: answer.url,
            visibility: answer.visibility,
            is_public_on_release: answer.public_on_release == Some(true),
            ..Self::answered(plan, status, diagnostics)
        })
    }
}

fn diagnostics_of(answer: &Uploaded) -> Vec<Diagnostic> {
    let said = |code: &'static Code, text: &str| {
        Diagnostic::new(code, shorten(text, MAX_SERVER_MESSAGE_LENGTH))
    };
    let mut diagnostics = Vec::new();
    for problem in answer
        .error
        .iter()
        .chain(&answer.report.problems)
        .take(MAX_SERVER_MESSAGES)
    {
        diagnostics.push(said(codes::SERVER_PROBLEM, problem));
    }
    let failed_tests = answer.report.tests.iter().filter(|test| !test.passed);
    for test in failed_tests.take(MAX_SERVER_MESSAGES) {
        let why = test.message.as_deref().unwrap_or_default();
        let message = format!("the test {} > {} failed there: {why}", test.file, test.name);
        diagnostics.push(said(codes::SERVER_PROBLEM, &message));
    }
    for package in answer.report.unapproved.iter().take(MAX_SERVER_MESSAGES) {
        let why = match (&package.review, &package.license) {
            (Some(review), _) => format!("was flagged by the registry ({review})"),
            (None, Some(licence)) => format!("has the licence {licence}"),
            (None, None) => "states no licence".to_owned(),
        };
        let why = shorten(&why, MAX_SERVER_MESSAGE_LENGTH);
        diagnostics.push(needs_approval(package, &why));
    }
    if let Some(why) = &answer.held {
        let held = said(codes::HELD, &format!("held: {why}"));
        diagnostics.push(held.help("once that is settled, `wa release ID` releases it"));
    } else if answer.accepted && answer.released != Some(true) {
        let draft = said(codes::HELD, "the registry keeps the upload as a draft");
        diagnostics.push(draft.help("`wa release ID` releases it"));
    }
    if let Some(why) = &answer.visibility_refused {
        let message = format!("the visibility was not changed: {why}");
        diagnostics.push(said(codes::SERVER_WARNING, &message));
    }
    for warning in answer.report.warnings.iter().take(MAX_SERVER_MESSAGES) {
        diagnostics.push(said(codes::SERVER_WARNING, warning));
    }
    diagnostics
}
