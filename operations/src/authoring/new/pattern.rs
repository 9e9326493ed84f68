//! `wa new --pattern`: a principle on the syntax helper. Only that helper knows what a pattern
//! means, so the principle is built and tested in a temporary folder before it is handed out.

use std::path::Path;

use wa_bundler::{Builder, Scope};
use wa_common::text::{units, without_bom};
use wa_templates::{Helper, Language};
use wa_test_harness::as_test::literal;

use super::scaffold;
use crate::authoring::add::Plan;
use crate::discover::id_of;
use crate::error::scratch_folder;
use crate::test::{TestRequest, Tester};
use crate::{OperationError, Result, write_file};

const HELPER: &str = "syntax";
const MAX_PATTERN_LENGTH: usize = 2_000;

pub(super) struct PatternPrinciple {
    id: String,
    pattern: String,
    language: &'static Language,
    /// The extension of the file in the tests.
    extension: &'static str,
    helper: Helper,
}

impl PatternPrinciple {
    pub fn new(folder: &Path, pattern: &str, language: Option<&str>) -> Result<Self> {
        let Some((language, extension)) = language.and_then(Language::named) else {
            let message = match language {
                Some(unknown) => format!("there is no language {unknown}"),
                None => "a pattern needs its language".to_owned(),
            };
            let names = Vec::from_iter(Language::with_helper().map(|language| language.name));
            let names = names.join(", ");
            let help = format!("give --lang one of {names}, or a file extension of one");
            return Err(OperationError::usage(message, help));
        };
        if units(pattern) > MAX_PATTERN_LENGTH {
            return Err(OperationError::usage(
                format!("the pattern is longer than {MAX_PATTERN_LENGTH} characters"),
                "keep the code that matters, and write $$$ for the rest",
            ));
        }
        Ok(Self {
            id: id_of(folder),
            pattern: without_margin(pattern),
            language,
            extension,
            helper: scaffold::helper(HELPER)?,
        })
    }

    /// Plans the principle in `folder`, with its own copy of the helper or the shared one.
    pub fn plan(&self, plan: &mut Plan, folder: &Path, is_shared: bool) -> Result<()> {
        let example = self.matching_example(plan.cwd)?;
        let files = self.files(&example, is_shared);
        scaffold::plan(plan, folder, files, &self.helper, is_shared)
    }

    /// Code on which the detector fires, and with which all tests pass.
    fn matching_example(&self, cwd: &Path) -> Result<String> {
        let scratch = scratch_folder()?;
        let folder = scratch.path().join(&self.id);
        for file in self.helper.files() {
            write_file(&folder.join(file.name), file.text)?;
        }
        self.check_pattern(&folder)?;
        // What looks like a hole may be none, as in "$HOME/bin". Then the pattern is the example.
        for example in [with_holes_filled(&self.pattern), self.pattern.clone()] {
            for (name, text) in self.files(&example, false) {
                write_file(&folder.join(name), text)?;
            }
            let (tested, _) = Tester::new(&TestRequest::default(), cwd)?.test(&folder);
            if tested.ok {
                return Ok(example);
            }
        }
        Err(OperationError::usage(
            format!(
                "the pattern does not match its own text as {} code",
                self.language.title
            ),
            "check --lang, and leave comments out of the pattern. Nothing was written",
        ))
    }

    /// Refuses the pattern if the helper in `folder` does, in the helper's own words.
    fn check_pattern(&self, folder: &Path) -> Result<()> {
        for (name, text) in self.files(&self.pattern, false) {
            write_file(&folder.join(name), text)?;
        }
        let checker = wa_templates::pattern_checker(&[
            ("PATTERN", literal(&self.pattern)),
            ("EXTENSION", self.extension.to_owned()),
        ]);
        write_file(&folder.join("detector.ts"), checker)?;
        let build = Builder::default().build(folder, Scope::Detector);
        let built = build.principle.and_then(|principle| principle.built);
        match built.map(|built| built.logs.lines).as_deref() {
            None | Some([]) => Ok(()),
            Some(pieces) => Err(OperationError::usage(
                pieces.concat(),
                "give a pattern in single quotes, so that a shell leaves $NAME alone. Nothing was \
                 written",
            )),
        }
    }

    fn files(&self, example: &str, is_shared: bool) -> Vec<(String, String)> {
        let mut comment = String::new();
        for line in example.lines() {
            comment += &format!("{} {line}\n", self.language.comment_start());
        }
        let mut files = wa_templates::pattern_principle(&[
            ("TITLE", scaffold::title(&self.id)),
            ("LANGUAGE", self.language.title.to_owned()),
            ("HELPER", scaffold::import(&self.helper, is_shared)),
            ("PATTERN", literal(&self.pattern)),
            ("GLOB", self.language.glob()),
            ("FILE", format!("src/example.{}", self.extension)),
            ("CODE", literal(&format!("{example}\n"))),
            ("COMMENT", literal(&comment)),
        ]);
        files.push(scaffold::settings(self.language.name, is_shared));
        files
    }
}

/// A pasted pattern without its blank lines, its common indentation and any `\r`.
fn without_margin(pattern: &str) -> String {
    let mut lines: Vec<&str> = without_bom(pattern).lines().collect();
    while lines.first().is_some_and(|line| line.trim().is_empty()) {
        lines.remove(0);
    }
    let first = lines.first().copied().unwrap_or_default();
    let margin = &first[..first.len() - first.trim_start().len()];
    for line in &mut lines {
        *line = line.strip_prefix(margin).unwrap_or(line);
    }
    lines.join("\n").trim_end().to_owned()
}

/// The pattern with a name, such as `some_value` for `$VALUE`, in the place of each hole.
fn with_holes_filled(pattern: &str) -> String {
    let ends_word = |next: char| !next.is_alphanumeric() && next != '_' && next != '$';
    let mut code = String::new();
    for piece in pattern.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        code += &filling_of(word).unwrap_or_else(|| word.to_owned());
        code += &piece[word.len()..];
    }
    code
}

/// None if `word` is no hole.
fn filling_of(word: &str) -> Option<String> {
    if word == "$$$" || word == "$_" {
        return Some("anything".to_owned());
    }
    let name = word.strip_prefix("$$$").or(word.strip_prefix('$'))?;
    let starts_name = |next: char| next.is_ascii_uppercase() || next == '_';
    let is_name = name.starts_with(starts_name)
        && name
            .chars()
            .all(|next| starts_name(next) || next.is_ascii_digit());
    // The prefix keeps `$IF` and `$TYPE` from becoming keywords.
    is_name.then(|| format!("some_{}", name.to_ascii_lowercase()))
}
