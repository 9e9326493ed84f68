//! `wa new`: a principle whose tests pass at once.

mod command;
mod pattern;
mod scaffold;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_activity::git::repository_top;
use wa_bundler::{ADVICE_FILE, Enforce, check_id, is_code, is_own_name};
use wa_common::files::{absolute, shown};
use wa_templates::TEMPLATES;

use super::add::{EditedCopies, Plan, shared};
use super::editor_types::{self, DOT_FOLDER};
use crate::discover::{FIXTURES, id_of};
use crate::hook::install::notes_if_missed;
use crate::{Observer, Operation, OperationError, Report, Result};
use command::CommandPrinciple;
use pattern::PatternPrinciple;

/// Make a principle whose tests pass at once. It never overwrites.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    /// The new folder. Its name is the id: a-z, 0-9 and dashes.
    pub dir: PathBuf,
    /// write (the default), read, delete, prompt, command, output, tool, project, sequence or
    /// advice.
    pub template: Option<String>,
    /// In place of a template: the code to fire on. $NAME stands for one expression, and $$$ for
    /// any run of code.
    pub pattern: Option<String>,
    /// The pattern's language, by its name or a file extension, such as python or tsx.
    pub lang: Option<String>,
    /// In place of a template: the shell command to fire on, such as "git add -A" or
    /// "npm test | tail". * stands for any characters, and {a,b} for a choice.
    pub command: Option<String>,
    /// With a pattern or a command: take the helper from one workspace package for all principles.
    /// That is the default in a repository that `wa init` has set up.
    pub shared: Option<bool>,
    /// Stop a command or a tool that it fires on, or ask the user. A finding that is left in a file
    /// gives the agent an extra turn. Without this, findings are advice.
    pub enforce: Option<Enforce>,
}

#[derive(Serialize, JsonSchema)]
pub struct NewReport {
    pub id: String,
    pub path: String,
    pub template: String,
    pub files: Vec<String>,
    /// What is left for the author to do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Report for NewReport {}

impl Operation for NewRequest {
    type Part = ();
    type Report = NewReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<NewReport> {
        let template = self.chosen_template()?;
        let folder = absolute(cwd, &self.dir);
        let path = shown(cwd, &folder);
        check_place(&folder, &path)?;

        let plan_with = |is_shared| self.plan(cwd, &folder, template, is_shared);
        let mut plan = match self.shared {
            Some(is_shared) => plan_with(is_shared)?,
            None if shared::is_default(&folder) => plan_with(true).or_else(|error| {
                let mut plan = plan_with(false)?;
                let reason = error.diagnostic.message;
                let note = format!("It has its own copy of the helper: {reason}.");
                plan.notes.push(note);
                Ok::<_, OperationError>(plan)
            })?,
            None => plan_with(false)?,
        };
        let has_code = plan.names_in(&folder).iter().any(|name| is_code(name));
        let mut types = Vec::new();
        if has_code && !editor_types::provides_types(&folder) {
            types = editor_types::own_type_files(&folder.join(DOT_FOLDER));
            let config = editor_types::tsconfig(DOT_FOLDER);
            plan.add_new(folder.join("tsconfig.json"), &config);
        }
        let shared_files = plan.paths_outside(&folder);
        if !shared_files.is_empty() {
            let note = format!(
                "For the shared helper, it also wrote {}.",
                shared_files.join(", ")
            );
            plan.notes.insert(0, note);
        }
        // The report leaves out the generated types.
        let files = plan.names_in(&folder);
        for (file, text) in types {
            plan.add_unlisted(file, text);
        }
        // One write for all, since half a principle would be in the way of the next try.
        plan.write()?;
        let project = repository_top(&folder).unwrap_or(cwd);
        plan.notes.extend(notes_if_missed(cwd, project, &folder));
        Ok(NewReport {
            id: id_of(&folder),
            path,
            template: template.to_owned(),
            files,
            notes: plan.notes,
        })
    }
}

impl NewRequest {
    fn plan<'a>(
        &self,
        cwd: &'a Path,
        folder: &Path,
        template: &str,
        is_shared: bool,
    ) -> Result<Plan<'a>> {
        let mut plan = Plan::new(cwd, EditedCopies::KeepIfCurrent);
        if let Some(pattern) = &self.pattern {
            let principle = PatternPrinciple::new(folder, pattern, self.lang.as_deref())?;
            principle.plan(&mut plan, folder, is_shared)?;
        } else if let Some(command) = &self.command {
            CommandPrinciple::new(folder, command)?.plan(&mut plan, folder, is_shared)?;
        } else {
            for (name, text) in wa_templates::principle(template) {
                plan.add_new(folder.join(name), text);
            }
        }
        if let Some(enforce) = self.enforce {
            scaffold::enforce(&mut plan, folder, enforce)?;
        }
        Ok(plan)
    }

    /// The template's name for the report, if the arguments fit together.
    fn chosen_template(&self) -> Result<&str> {
        let starts = [&self.template, &self.pattern, &self.command];
        if starts.iter().filter(|start| start.is_some()).count() > 1 {
            return Err(OperationError::usage(
                "a principle starts from a template, a pattern or a command, not from two",
                "give only one of --template, --pattern and --command",
            ));
        }
        match (self.template.as_deref(), &self.pattern) {
            (_, Some(_)) => Ok("pattern"),
            _ if self.lang.is_some() => Err(OperationError::usage(
                "--lang only goes with a pattern",
                "add --pattern, as in --pattern 'eval($CODE)'",
            )),
            _ if self.command.is_some() => Ok("command-pattern"),
            _ if self.shared == Some(true) => Err(OperationError::usage(
                "--shared only goes with a pattern or a command",
                "add --pattern or --command, as in --command 'git add -A'",
            )),
            (None, None) => Ok(TEMPLATES[0]),
            (Some(template), None) if TEMPLATES.contains(&template) => Ok(template),
            (Some(unknown), None) => Err(OperationError::usage(
                format!("there is no template {unknown}"),
                format!("choose one of {}", TEMPLATES.join(", ")),
            )),
        }
    }
}

/// Refuses a `folder` in which a new principle would overwrite files or never be found.
fn check_place(folder: &Path, path: &str) -> Result<()> {
    let id = id_of(folder);
    if let Err(diagnostic) = check_id(&id) {
        return Err(OperationError {
            is_usage_error: true,
            diagnostic,
        });
    }
    if id == FIXTURES {
        return Err(OperationError::usage(
            "a folder named fixtures is never searched for principles",
            "choose another name",
        ));
    }
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let has_files = entries.any(|entry| is_own_name(&entry.file_name().to_string_lossy()));
    if has_files || folder.is_file() {
        return Err(OperationError::usage(
            format!("{path} already exists, and is not empty"),
            "choose another name: wa new never overwrites",
        ));
    }
    for above in folder.ancestors().skip(1) {
        if above.join(ADVICE_FILE).exists() {
            return Err(OperationError::usage(
                format!("{path} would lie inside the principle {}", id_of(above)),
                "make it beside that one",
            ));
        }
    }
    Ok(())
}
