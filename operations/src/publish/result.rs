//! What became of one principle in `wa publish`. The server's words become diagnostics, so they are
//! shown as local ones are.

use serde::Serialize;
use wa_bundler::Visibility;
use wa_common::text::shorten;
use wa_common::{Code, Diagnostic};
use wa_registry::review::needs_approval;
use wa_registry::wire::Uploaded;
use wa_registry::{PrincipleName, Registry};

use super::plan::{Intent, Plan};
use crate::codes;
use crate::load::texts;

const LONGEST_SERVER_MESSAGE: usize = 4_000;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PublishStatus {
    Published,
    Unchanged,
    Held,
    /// It was refused here or by the registry, or the registry could not be reached.
    Refused,
    DryRun,
}

#[derive(Clone, Serialize)]
pub struct Publication {
    pub id: String,
    pub status: PublishStatus,
    pub version: Option<u64>,
    pub url: Option<String>,
    pub files: Vec<String>,
    problems: Vec<String>,
    warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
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
            problems: texts(&diagnostics, Diagnostic::is_problem),
            warnings: texts(&diagnostics, Diagnostic::is_warning),
            diagnostics,
            visibility: None,
            is_public_on_release: false,
        }
    }

    pub(super) fn unsent(plan: &Plan) -> Self {
        let (status, version) = match plan.intent {
            Intent::Refuse => (PublishStatus::Refused, None),
            Intent::Nothing => (PublishStatus::Unchanged, plan.last_version()),
            Intent::Upload | Intent::SetVisibility(_) => (PublishStatus::DryRun, None),
        };
        Self {
            version,
            ..Self::new(plan, status, plan.diagnostics())
        }
    }

    /// Carries the plan out.
    pub(super) fn send(plan: &Plan, registry: &dyn Registry) -> Self {
        let sent = match plan.intent {
            Intent::Upload => Self::upload(plan, registry),
            Intent::SetVisibility(wanted) => Self::set_visibility(plan, registry, wanted),
            Intent::Refuse | Intent::Nothing => Ok(Self::unsent(plan)),
        };
        sent.unwrap_or_else(|error| {
            Self::new(plan, PublishStatus::Refused, vec![error.diagnostic()])
        })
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
            ..Self::new(plan, PublishStatus::Unchanged, Vec::new())
        })
    }

    fn upload(plan: &Plan, registry: &dyn Registry) -> wa_registry::Result<Self> {
        let mut answer = registry.upload(&plan.draft)?;
        if answer.accepted && answer.held.is_none() && answer.released == Some(false) {
            answer.held = Some("the registry did not release it".to_owned());
        }
        let status = if !answer.accepted {
            PublishStatus::Refused
        } else if answer.held.is_some() {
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
            ..Self::new(plan, status, diagnostics)
        })
    }
}

fn diagnostics_of(answer: &Uploaded) -> Vec<Diagnostic> {
    let said = |code: &'static Code, text: &str| {
        Diagnostic::new(code, shorten(text, LONGEST_SERVER_MESSAGE))
    };
    let mut diagnostics = Vec::new();
    for problem in answer.error.iter().chain(&answer.report.problems) {
        diagnostics.push(said(codes::SERVER_PROBLEM, problem));
    }
    for test in answer.report.tests.iter().filter(|test| !test.passed) {
        let why = test.message.as_deref().unwrap_or_default();
        let message = format!("the test {} > {} failed there: {why}", test.file, test.name);
        diagnostics.push(said(codes::SERVER_PROBLEM, &message));
    }
    for package in &answer.report.unapproved {
        let why = match &package.license {
            Some(licence) => format!(
                "has the licence {}",
                shorten(licence, LONGEST_SERVER_MESSAGE)
            ),
            None => "states no licence".to_owned(),
        };
        diagnostics.push(needs_approval(package, &why));
    }
    if let Some(why) = &answer.held {
        let held = said(codes::HELD, &format!("held: {why}"));
        diagnostics.push(held.help("once that is settled, `wa release ID` releases it"));
    }
    if let Some(why) = &answer.visibility_refused {
        let message = format!("the visibility was not changed: {why}");
        diagnostics.push(said(codes::SERVER_WARNING, &message));
    }
    for warning in &answer.report.warnings {
        diagnostics.push(said(codes::SERVER_WARNING, warning));
    }
    diagnostics
}
