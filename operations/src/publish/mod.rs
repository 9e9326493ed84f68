//! `wa publish`: tests each principle, shows what would go, asks, and uploads.

mod plan;
mod result;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Visibility;
use wa_common::parallel;
use wa_common::text::counted;
use wa_registry::{Address, Registry};

use crate::account::RegistryChoice;
use crate::test::{TestRequest, Tester};
use crate::{Observer, Operation, OperationError, Report, Result, codes, discover};
pub use plan::{Comparison, LastRevision, Plan, PlannedAction};
pub use result::{Publication, PublishStatus};

pub struct PublishRequest {
    pub paths: Vec<PathBuf>,
    pub registry: RegistryChoice,
    /// Show what would go, and send nothing.
    pub dry_run: bool,
    pub consent: Consent,
    pub visibility: Option<Visibility>,
    /// The keys of the packages whose licences the author approves.
    pub approve: Vec<String>,
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
}

/// How the author agrees to an upload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    /// The observer is asked.
    Ask,
    /// It was not given, and there is nobody to ask.
    Impossible,
}

pub enum PublishPart {
    /// What would be done with a principle. All plans come before the question.
    Planned(Arc<Plan>),
    /// What the registry made of a principle.
    Sent(Box<Publication>),
}

/// Why nothing was sent, although there was something to send.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NotSent {
    DryRun,
    Declined,
    NobodyToAsk,
}

#[derive(Serialize, JsonSchema)]
pub struct PublishReport {
    pub principles: Vec<Publication>,
    #[serde(skip)]
    pub not_sent: Option<NotSent>,
    /// What there was to send: "2 principles to ../registry".
    #[serde(skip)]
    pub what_to_send: String,
}

impl Report for PublishReport {
    fn is_ok(&self) -> bool {
        let is_refused = |publication: &Publication| publication.status == PublishStatus::Refused;
        !self.principles.iter().any(is_refused)
    }

    fn error(&self) -> Option<OperationError> {
        match self.not_sent? {
            NotSent::DryRun => None,
            NotSent::Declined => Some(OperationError::failed(
                codes::NOT_CONFIRMED,
                "nothing was sent",
                "answer y to publish",
            )),
            NotSent::NobodyToAsk => Some(OperationError::usage(
                "nothing was sent, since there is no terminal to ask on",
                format!("add --yes to publish {}", self.what_to_send),
            )),
        }
    }
}

impl Operation for PublishRequest {
    type Part = PublishPart;
    type Report = PublishReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<PublishPart>) -> Result<PublishReport> {
        let folders = discover::distinct_principles(cwd, &self.paths)?;
        let address = self.registry.settings().address()?;
        let registry = self.open_registry(&address)?;

        let test_request = TestRequest {
            allow: self.allow.clone(),
            ..TestRequest::default()
        };
        let tester = Tester::without_cache(&test_request, cwd)?;
        let mut plans = Vec::new();
        for mut plan in parallel::map(&folders, |folder| {
            Plan::check(folder, &tester, self, &address)
        }) {
            if let Some(registry) = &registry {
                plan.compare(&**registry, &address);
            }
            let plan = Arc::new(plan);
            observer.part(&PublishPart::Planned(plan.clone()));
            plans.push(plan);
        }

        let to_send = plans.iter().filter(|plan| plan.action.sends()).count();
        let what_to_send = format!("{} to {address}", counted(to_send, "principle"));
        let not_sent = if to_send == 0 {
            None
        } else {
            let question =
                format!("Publish {what_to_send}? An accepted upload is released at once.");
            self.ask(&question, observer)
        };

        let mut principles = Vec::new();
        for plan in &plans {
            match &registry {
                Some(registry) if not_sent.is_none() && plan.action.sends() => {
                    let publication = Publication::send(plan, &**registry);
                    observer.part(&PublishPart::Sent(Box::new(publication.clone())));
                    principles.push(publication);
                }
                _ => {
                    let mut publication = Publication::unsent(plan);
                    if !self.dry_run {
                        publication.update_pull_record(plan);
                    }
                    principles.push(publication);
                }
            }
        }
        Ok(PublishReport {
            principles,
            not_sent,
            what_to_send,
        })
    }
}

impl PublishRequest {
    /// A run that cannot upload asks a server nothing either. A folder can always be read.
    fn open_registry(&self, address: &Address) -> Result<Option<Box<dyn Registry>>> {
        let is_server = matches!(address, Address::Http(_));
        if is_server && self.dry_run {
            return Ok(None);
        }
        let registry = self.registry.open_to_write()?;
        if is_server && self.consent == Consent::Impossible {
            return Ok(None);
        }
        Ok(Some(registry))
    }

    /// None when the upload may go ahead.
    fn ask(&self, question: &str, observer: &mut dyn Observer<PublishPart>) -> Option<NotSent> {
        if self.dry_run {
            return Some(NotSent::DryRun);
        }
        match self.consent {
            Consent::Given => None,
            Consent::Ask if observer.confirm(question) => None,
            Consent::Ask => Some(NotSent::Declined),
            Consent::Impossible => Some(NotSent::NobodyToAsk),
        }
    }
}
