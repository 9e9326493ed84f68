//! The arguments of `wa new`, `init`, `add`, `check` and `build`.

use std::path::PathBuf;

use wa_bundler::Enforce;
use wa_operations::Result;
use wa_operations::authoring::add::AddRequest;
use wa_operations::authoring::check::CheckRequest;
use wa_operations::authoring::init::InitRequest;
use wa_operations::authoring::new::NewRequest;
use wa_operations::build::BuildRequest;
use wa_templates::{TEMPLATES, helpers};

use super::ChosenPaths;
use crate::exit::Exit;
use crate::perform::{perform, perform_with};
use crate::reporters::{ForPeople, json_or};
use crate::ui::Ui;

/// Make a principle whose tests pass at once
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wa new principles/no-todo
  wa new principles/stage-by-name --command 'git add -A' --enforce block
  wa new principles/no-eval --pattern 'eval($CODE)' --lang python")]
pub struct NewArgs {
    /// The new folder. Its name is the principle's id
    dir: PathBuf,
    /// The event that it starts with; `project` reads other files, `sequence` remembers earlier
    /// events, and `advice` has no detector [default: write]
    #[arg(long, value_parser = TEMPLATES)]
    template: Option<String>,
    /// The code to fire on, with $NAME for one expression and $$$ for any run of code
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,
    /// The pattern's language, by its name or a file extension
    #[arg(long)]
    lang: Option<String>,
    /// The shell command to fire on, with * for any characters and {a,b} for a choice
    #[arg(long)]
    command: Option<String>,
    /// Stop a command or a tool that it fires on, or ask the user. A finding that is left in a file
    /// gives the agent an extra turn
    #[arg(long, value_name = "HOW", value_parser = ["block", "ask"])]
    enforce: Option<String>,
    /// Take the helper from one workspace package for all principles [default after `wa init`]
    #[arg(long)]
    shared: bool,
    /// Give the principle its own copy of the helper
    #[arg(long, conflicts_with = "shared")]
    no_shared: bool,
    /// Print what was made as JSON
    #[arg(long)]
    json: bool,
}

impl NewArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = NewRequest {
            dir: self.dir,
            template: self.template,
            pattern: self.pattern,
            lang: self.lang,
            command: self.command,
            shared: (self.shared || self.no_shared).then_some(self.shared),
            enforce: self.enforce.map(|how| match how.as_str() {
                "ask" => Enforce::Ask,
                _ => Enforce::Block,
            }),
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}

/// Set a repository up for an editor and CI. It is safe to run again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa init my-principles")]
pub struct InitArgs {
    /// [default: the working folder]
    dir: Option<PathBuf>,
}

impl InitArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        perform(
            ui,
            &InitRequest {
                dir: self.dir.unwrap_or_default(),
            },
            ForPeople,
        )
    }
}

/// Copy a helper into a principle or a package, or update it. Without a name, list them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wa add shell no-force-push\n  wa add code no-todo --shared")]
pub struct AddArgs {
    #[arg(value_parser = helpers().map(|helper| helper.name).collect::<Vec<_>>())]
    helper: Option<String>,
    /// The principle or the workspace package [default: the working folder]
    path: Option<PathBuf>,
    /// Copy it into one workspace package for all principles, and declare that in the principle
    #[arg(long, requires = "helper")]
    shared: bool,
    /// Replace a copy that was edited. The edits are lost
    #[arg(long, requires = "helper")]
    force: bool,
    /// Print what was written as JSON
    #[arg(long, requires = "helper")]
    json: bool,
}

impl AddArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let Some(helper) = self.helper else {
            for helper in helpers() {
                let name = ui.out.strong(&format!("{:9}", helper.name));
                ui.say(format!("{name}  {}", helper.purpose()));
            }
            return Ok(Exit::Ok);
        };
        let request = AddRequest {
            helper,
            path: self.path,
            shared: self.shared,
            force: self.force,
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}

/// Type-check principles and their workspace packages with your own tsc
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npm install --save-dev typescript && wa check")]
pub struct CheckArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    /// Add the stricter options of your own tsconfig.json [default: the nearest]
    #[arg(long, value_name = "FILE")]
    project: Option<Option<PathBuf>>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = CheckRequest {
            paths: self.chosen.paths,
            project: self.project.is_some(),
            tsconfig: self.project.flatten(),
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}

/// Show what principles build to, and write their bundles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa build --out dist")]
pub struct BuildArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    /// Write DIR/<id>/ with the bundle, its source map and the manifest
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the manifests as JSON
    #[arg(long)]
    json: bool,
}

impl BuildArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = BuildRequest {
            paths: self.chosen.paths,
            out: self.out,
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}
