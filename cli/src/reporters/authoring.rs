//! The text of `wa new`, `init`, `add`, `check` and `build`.

use wa_common::text::{counted, first_units, size};
use wa_operations::Result;
use wa_operations::authoring::add::{AddReport, AddRequest, FileChange};
use wa_operations::authoring::check::{CheckReport, CheckRequest};
use wa_operations::authoring::init::{InitReport, InitRequest, SetupChange};
use wa_operations::authoring::new::{NewReport, NewRequest};
use wa_operations::build::{BuildReport, BuildRequest, BuiltPrinciple};

use super::{ForPeople, Reporter};
use crate::ui::{Ui, safe, safe_line};

impl Reporter<NewRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &NewReport) -> Result<()> {
        ui.say(ui.out.status(true, &report.path, &report.files.join(", ")));
        for note in &report.notes {
            ui.tell(safe_line(note));
        }
        let mut argument = safe_line(&report.path);
        if argument.contains(' ') {
            argument = format!("\"{argument}\"");
        }
        ui.say("\nMake the advice and the detector your own, with the tests running:");
        ui.say(format!("  wa test --watch {argument}"));
        Ok(())
    }
}

impl Reporter<InitRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &InitReport) -> Result<()> {
        for (path, change) in &report.files {
            let what = match change {
                SetupChange::TypesWritten => "the SDK's types".to_owned(),
                SetupChange::Written => "written".to_owned(),
                SetupChange::Kept => "kept as it is".to_owned(),
                SetupChange::RulesAdded(rules) => format!("added {}", rules.join(" and ")),
            };
            ui.say(ui.out.status(true, &ui.shown(path), &what));
        }
        if let Some(top) = &report.repository_above {
            ui.tell(format!(
                "\nGitHub runs only the workflows at the top of a repository. Move this one to {},",
                ui.shown(&top.join(".github/workflows"))
            ));
            ui.tell("and give its steps this folder as their working-directory.");
        }
        let folder = report.principles_folder.as_ref();
        let folder = safe_line(folder.map_or("principles", String::as_str));
        ui.say(format!(
            "\nNext, in that folder:\n  wa new {folder}/my-principle"
        ));
        Ok(())
    }
}

impl Reporter<AddRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &AddReport) -> Result<()> {
        for file in &report.files {
            let what = match file.change {
                FileChange::Written => "written",
                FileChange::Updated => "updated from an earlier version",
                FileChange::Replaced => "replaced",
                FileChange::Removed => "removed, since the helper no longer has it",
                FileChange::Extended => "now names the shared package",
                FileChange::Kept => "is there already",
            };
            ui.say(ui.out.status(true, &file.path, what));
        }
        ui.say(format!(
            "\nIn the detector, import from \"{}\"",
            report.import
        ));
        for note in &report.notes {
            ui.tell(safe_line(note));
        }
        Ok(())
    }
}

impl Reporter<CheckRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &CheckReport) -> Result<()> {
        if !report.output.is_empty() {
            ui.say(safe(&report.output));
        }
        let detail = match report.files {
            0 => "no TypeScript to check".to_owned(),
            files => format!("{} checked", counted(files, "file")),
        };
        let subject = match (report.principles, report.packages) {
            (principles, 0) => counted(principles, "principle"),
            (0, packages) => counted(packages, "package"),
            (principles, packages) => format!(
                "{}, {}",
                counted(principles, "principle"),
                counted(packages, "package")
            ),
        };
        ui.say(ui.out.status(report.ok, &subject, &detail));
        if let Some(options) = &report.stricter_options {
            let names = Vec::from_iter(options.iter().map(String::as_str));
            if names.is_empty() {
                ui.say("  your tsconfig.json has no stricter option");
            } else {
                ui.say(format!("  with {}", names.join(", ")));
            }
        }
        if let [first, others @ ..] = report.skipped_packages.as_slice() {
            let mut named = first.clone();
            if !others.is_empty() {
                named += &format!(" and {}", counted(others.len(), "other package"));
            }
            ui.say(safe(&format!(
                "  no principle imports {named}: name a package's folder to check it"
            )));
        }
        Ok(())
    }
}

impl Reporter<BuildRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &BuildReport) -> Result<()> {
        for built in &report.principles {
            ui.say(ui.out.status(true, &built.id, first_units(&built.hash, 12)));
            say_manifest(ui, built);
        }
        Ok(())
    }
}

fn say_manifest(ui: &Ui, built: &BuiltPrinciple) {
    let row = |name: &str, value: &str| {
        if !value.is_empty() {
            ui.say(format!("  {name:9} {}", safe_line(value.trim_end())));
        }
    };
    let manifest = &built.manifest;
    row("title", &manifest.title);
    row("summary", &manifest.summary);
    row("tags", &manifest.tags.join(", "));
    match manifest.api {
        Some(api) => row(
            "detector",
            &format!("API version {api}, {}", size(built.bytes)),
        ),
        None => row("detector", "none: advice only"),
    }
    for handler in &manifest.handlers {
        row(
            "handler",
            &format!("{} {}", handler.event.handler(), handler.globs.join(" ")),
        );
    }
    match manifest.enforce {
        Some(wa_bundler::Enforce::Block) => row("enforce", "block"),
        Some(wa_bundler::Enforce::Ask) => row("enforce", "ask"),
        None => {}
    }
    if manifest.is_wa_only {
        row("runs", "only in wa, since it imports wa:conversation");
    }
    for package in &manifest.packages {
        row(
            "package",
            &format!(
                "{}@{}",
                package.name,
                package.from.as_ref().unwrap_or(&package.version)
            ),
        );
    }
    if let Some(folder) = &built.written_to {
        row("written", &ui.shown(folder));
    }
}
