//! `wa new --command`: a principle on the shell helper. Only that helper knows what the pattern
//! means, so the detector is built in a temporary folder, and its answers become the tests.

use std::path::Path;
use std::sync::Arc;

use wa_bundler::{Builder, Scope};
use wa_common::text::{units, without_bom};
use wa_runtime::{Detail, Event, Project, Stop, Verdict};
use wa_templates::Helper;
use wa_test_harness::as_test::literal;

use super::scaffold;
use crate::authoring::add::Plan;
use crate::discover::id_of;
use crate::error::scratch_folder;
use crate::{OperationError, Result, write_file};

/// A finding's `match` has at most 300 units, and the tests show the whole command.
const MAX_PATTERN_LENGTH: usize = 250;

pub(super) struct CommandPrinciple {
    id: String,
    pattern: String,
    helper: Helper,
}

#[derive(Default)]
struct Examples {
    /// A line on which the detector fires, and the `match` of its finding.
    line: String,
    matched: String,
    /// Lines on which it is quiet, each after the words for it in the test's title.
    quiet: Vec<(&'static str, String)>,
}

impl CommandPrinciple {
    pub fn new(folder: &Path, pattern: &str) -> Result<Self> {
        let pattern = without_bom(pattern).trim();
        if units(pattern) > MAX_PATTERN_LENGTH || pattern.contains('\n') {
            return Err(OperationError::usage(
                format!("the command must be one line of at most {MAX_PATTERN_LENGTH} characters"),
                "keep the program and the words that matter: a command may have more",
            ));
        }
        Ok(Self {
            id: id_of(folder),
            pattern: pattern.to_owned(),
            helper: scaffold::helper("shell")?,
        })
    }

    pub fn plan(&self, plan: &mut Plan, folder: &Path, is_shared: bool) -> Result<()> {
        let files = self.files(&self.examples()?, is_shared);
        scaffold::plan(plan, folder, files, &self.helper, is_shared)
    }

    fn examples(&self) -> Result<Examples> {
        let refuse = |message: &str| {
            let help =
                "give one command or pipeline in single quotes, as in --command 'git add -A'";
            OperationError::usage(message, help)
        };
        let scratch = scratch_folder()?;
        let folder = scratch.path().join(&self.id);
        for file in self.helper.files() {
            write_file(&folder.join(file.name), file.text)?;
        }
        for (name, text) in self.files(&Examples::default(), false) {
            write_file(&folder.join(name), text)?;
        }
        let build = Builder::default().build(&folder, Scope::Detector);
        let built = build.principle.and_then(|principle| principle.built);
        let built = built.ok_or_else(|| refuse("the principle for this command does not build"))?;
        let judge = |line: &str| {
            let event = Event {
                text: line.into(),
                project: None,
                detail: Detail::Command { cwd: "/".into() },
            };
            built.detector.judge(&Arc::new(event), &Project::Empty)
        };

        // The detector reads its pattern at the first command, and `true` makes sure of one.
        let line = first_choices(&self.pattern).replace('*', "example");
        let judgement = judge(&format!("true && {line}"));
        let matched = match (&judgement.stop, &judgement.findings[..]) {
            (Some(Stop::Threw { message, .. }), _) => {
                return Err(refuse(message.trim_start_matches("Error: ")));
            }
            (_, [finding]) => finding.matched.clone().unwrap_or_default(),
            (_, []) => return Err(refuse("the pattern does not match its own text")),
            _ => return Err(refuse("the pattern matches nearly every command")),
        };

        let is_quiet = |line: &String| judge(line).verdict == Verdict::Quiet;
        // The longest start of the line that does not fire.
        let starts = line.rmatch_indices(' ').map(|(end, _)| &line[..end]);
        let starts = starts.map(|start| start.trim_end_matches([' ', '|', '<', '>', '&']));
        let near_miss = starts.map(str::to_owned).find(is_quiet);
        let quoted = format!("echo '{}'", line.replace('\'', r"'\''"));
        let mut quiet = Vec::from_iter(near_miss.map(|start| ("a near miss", start)));
        quiet.push(("quoted text", quoted));
        quiet.push(("a comment", format!("true # {line}")));
        quiet.retain(|(_, line)| is_quiet(line));
        Ok(Examples {
            line,
            matched,
            quiet,
        })
    }

    fn files(&self, examples: &Examples, is_shared: bool) -> Vec<(String, String)> {
        let row = |(what, line): &(&str, String)| {
            format!("  {{ what: {}, line: {} }},", literal(what), literal(line))
        };
        let rows = Vec::from_iter(examples.quiet.iter().map(row));
        let mut files = wa_templates::command_principle(&[
            ("TITLE", scaffold::title(&self.id)),
            ("HELPER", scaffold::import(&self.helper, is_shared)),
            ("PATTERN", literal(&self.pattern)),
            ("LINE", literal(&examples.line)),
            ("MATCH", literal(&examples.matched)),
            ("QUIET", rows.join("\n")),
        ]);
        files.push(scaffold::settings("shell", is_shared));
        files
    }
}

/// `pattern` with `a` in place of each `{a,b}`.
fn first_choices(pattern: &str) -> String {
    for (start, _) in pattern.rmatch_indices('{') {
        if let Some((choices, rest)) = pattern[start + 1..].split_once('}')
            && let Some((first, _)) = choices.split_once(',')
        {
            return first_choices(&format!("{}{first}{rest}", &pattern[..start]));
        }
    }
    pattern.to_owned()
}
