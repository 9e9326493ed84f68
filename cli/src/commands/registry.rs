//! The arguments of `wa publish` and of the other commands that use a registry.

use std::path::PathBuf;

use wa_bundler::Visibility;
use wa_operations::Result;
use wa_operations::account::{LoginRequest, LogoutRequest, RegistryChoice, WhoamiRequest};
use wa_operations::publish::{Consent, PublishRequest};
use wa_operations::revisions::{LogRequest, PullRequest, ReleaseRequest};

use super::{AllowArgs, ChosenPaths};
use crate::exit::Exit;
use crate::perform::{perform, perform_with};
use crate::reporters::publish::PublishText;
use crate::reporters::{ForPeople, Json, json_or};
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct RegistryArgs {
    /// A registry's address, or a folder
    /// [default: WELLACTUALLY_REGISTRY, then config.json, then the public one]
    #[arg(long, value_name = "URL|FOLDER")]
    registry: Option<String>,
}

impl RegistryArgs {
    fn choice(self) -> RegistryChoice {
        RegistryChoice(self.registry)
    }

    pub fn login(self, ui: &Ui) -> Result<Exit> {
        perform(
            ui,
            &LoginRequest {
                registry: self.choice(),
            },
            ForPeople,
        )
    }

    pub fn logout(self, ui: &Ui) -> Result<Exit> {
        perform(
            ui,
            &LogoutRequest {
                registry: self.choice(),
            },
            ForPeople,
        )
    }

    pub fn whoami(self, ui: &Ui) -> Result<Exit> {
        perform(
            ui,
            &WhoamiRequest {
                registry: self.choice(),
            },
            ForPeople,
        )
    }
}

const PUBLISH_EXAMPLES: &str = "Examples:
  wa publish --dry-run
  wa publish use-clock --registry ../registry --yes
  wa publish --visibility public";

/// Test principles as the registry will, and upload their next revisions
#[derive(clap::Args)]
#[command(after_help = PUBLISH_EXAMPLES)]
pub struct PublishArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    /// Show what would go. It needs no account, and sends nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask. Needed without a terminal
    #[arg(short, long)]
    yes: bool,
    /// Who can see it. A new principle is private
    #[arg(long, value_name = "public|private", value_parser = visibility)]
    visibility: Option<Visibility>,
    /// Approve the licence of a package, under the key that the refusal gives. Repeatable
    #[arg(long, value_name = "KEY")]
    approve: Vec<String>,
    #[command(flatten)]
    allow: AllowArgs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    registry: RegistryArgs,
}

fn visibility(name: &str) -> std::result::Result<Visibility, &'static str> {
    Visibility::named(name).ok_or("it must be public or private")
}

impl PublishArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let consent = if self.yes {
            Consent::Given
        } else if ui.can_ask() {
            Consent::Ask
        } else {
            Consent::Impossible
        };
        let request = PublishRequest {
            paths: self.chosen.paths,
            registry: self.registry.choice(),
            dry_run: self.dry_run,
            consent,
            visibility: self.visibility,
            approve: self.approve,
            allow: self.allow.codes,
        };
        let text = PublishText {
            is_beside_json: self.json,
        };
        if self.json {
            return perform_with(ui, &request, vec![Box::new(Json), Box::new(text)]);
        }
        perform(ui, &request, text)
    }
}

/// List a principle's revisions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa log use-clock --registry ../registry")]
pub struct LogArgs {
    /// slug for one of your own, or handle/slug
    id: String,
    #[command(flatten)]
    registry: RegistryArgs,
    /// Print the history as JSON
    #[arg(long)]
    json: bool,
}

impl LogArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = LogRequest {
            id: self.id,
            registry: self.registry.choice(),
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}

/// Write a revision, with its packages, into a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa pull use-clock@2 old/use-clock")]
pub struct PullArgs {
    /// slug or handle/slug, with @N for an earlier revision
    #[arg(value_name = "ID[@N]")]
    id: String,
    /// [default: a folder named as the slug]
    dir: Option<PathBuf>,
    /// Write into a folder that has files. Those of the same names are replaced, and the others
    /// stay
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    registry: RegistryArgs,
}

impl PullArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = PullRequest {
            id: self.id,
            dir: self.dir,
            force: self.force,
            registry: self.registry.choice(),
        };
        perform(ui, &request, ForPeople)
    }
}

/// Release a revision that was held, or is a draft
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa release use-clock")]
pub struct ReleaseArgs {
    /// slug for one of your own, or handle/slug
    id: String,
    #[command(flatten)]
    registry: RegistryArgs,
}

impl ReleaseArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        perform(
            ui,
            &ReleaseRequest {
                id: self.id,
                registry: self.registry.choice(),
            },
            ForPeople,
        )
    }
}
