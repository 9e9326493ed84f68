//! Makes pnpm link the shared package. It reads no `workspaces` in `package.json`, and by default
//! it looks up the spec `*` in a registry. Its own `workspace:*` is a spec that an upload may not
//! have.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wa_bundler::workspace_lists;
use wa_common::files::shown;
use wa_common::text::without_bom;

use super::manifest::{read_to_extend, refusal};
use super::plan::{FileChange, Plan};
use crate::Result;

pub(super) const WORKSPACE_FILE: &str = "pnpm-workspace.yaml";
pub(super) const LOCK_FILE: &str = "pnpm-lock.yaml";
const PACKAGES_KEY: &str = "packages:";
const LINK_KEY: &str = "linkWorkspacePackages:";
/// The same setting for `.npmrc`, which is where pnpm read it before [`SETTINGS_IN_YAML_SINCE`].
const LINK_KEY_IN_NPMRC: &str = "link-workspace-packages";
const SETTINGS_IN_YAML_SINCE: [u64; 2] = [10, 5];

/// A `pnpm-workspace.yaml`, which may not exist yet. It is edited as text, to keep its comments.
pub(super) struct PnpmWorkspace {
    root: PathBuf,
    text: String,
    change: FileChange,
}

impl PnpmWorkspace {
    pub fn read(cwd: &Path, root: &Path) -> Result<Self> {
        let (text, change) = read_to_extend(cwd, &root.join(WORKSPACE_FILE), "")?;
        Ok(Self {
            root: root.to_owned(),
            text,
            change,
        })
    }

    pub fn exists(&self) -> bool {
        self.change == FileChange::Extended
    }

    /// Whether `packages` takes in the folder at `path`.
    pub fn lists(&self, path: &str) -> bool {
        let mut patterns = Vec::new();
        for line in self.value_of(PACKAGES_KEY).unwrap_or_default().lines() {
            let line = line.split(" #").next().unwrap_or_default().trim();
            match line.strip_prefix("- ") {
                Some(item) => patterns.push(item),
                None => patterns.extend(line.split(['[', ',', ']'])),
            }
        }
        let patterns = patterns
            .iter()
            .map(|one| one.trim_matches([' ', '"', '\'']));
        let patterns = Vec::from_iter(patterns.filter(|one| !one.is_empty()));
        workspace_lists(&json!({ "workspaces": patterns }), path)
    }

    /// Plans what pnpm needs to link the `package`, if the project uses pnpm.
    pub fn link(mut self, plan: &mut Plan, manifest: &Value, package: &str) -> Result<()> {
        let manager = manifest["packageManager"].as_str().unwrap_or_default();
        let version = manager.strip_prefix("pnpm@");
        if version.is_none() && !self.exists() && !self.root.join(LOCK_FILE).exists() {
            return Ok(());
        }
        let file = self.root.join(WORKSPACE_FILE);
        let refuse = |why: String| refusal(&shown(plan.cwd, &file), why);
        let before = self.text.clone();
        if !self.lists(package) {
            self.add_package(package);
        }
        if !self.lists(package) {
            return Err(refuse(format!("its `packages` excludes {package}")));
        }
        match self.value_of(LINK_KEY).map(str::trim_start) {
            Some(value) if value.starts_with("false") => {
                return Err(refuse(format!("it has `{LINK_KEY} false`")));
            }
            Some(_) => {}
            None => append_line(&mut self.text, &format!("{LINK_KEY} true")),
        }
        if self.text != before {
            plan.add(file, &self.text, self.change);
        }

        let numbers = version.unwrap_or_default().split('.');
        let numbers = Vec::from_iter(numbers.map_while(|number| number.parse::<u64>().ok()));
        let npmrc = self.root.join(".npmrc");
        let (mut settings, change) = read_to_extend(plan.cwd, &npmrc, "")?;
        if numbers[..] < SETTINGS_IN_YAML_SINCE[..] && !settings.contains(LINK_KEY_IN_NPMRC) {
            append_line(&mut settings, &format!("{LINK_KEY_IN_NPMRC}=true"));
            plan.add(npmrc, &settings, change);
        }
        plan.notes.push(format!(
            "Run `pnpm install`. With `{LINK_KEY} true`, it links the shared package."
        ));
        Ok(())
    }

    /// The offset after `key`, if the file has that at its top level.
    fn offset_after(&self, key: &str) -> Option<usize> {
        let body = without_bom(&self.text);
        let offset = format!("\n{body}").find(&format!("\n{key}"))?;
        Some(self.text.len() - body.len() + offset + key.len())
    }

    /// The text from `key` up to the next key at the top level.
    fn value_of(&self, key: &str) -> Option<&str> {
        let rest = &self.text[self.offset_after(key)?..];
        let mut line_starts = rest.match_indices('\n').map(|(offset, _)| offset + 1);
        let next_key = line_starts.find(|&start| rest[start..].starts_with(char::is_alphabetic));
        Some(&rest[..next_key.unwrap_or(rest.len())])
    }

    /// Makes `package` the first item of `packages`, in the style of the others.
    fn add_package(&mut self, package: &str) {
        if self.offset_after(PACKAGES_KEY).is_none() {
            append_line(&mut self.text, PACKAGES_KEY);
        }
        let start = self.offset_after(PACKAGES_KEY).unwrap_or_default();
        let value = self.value_of(PACKAGES_KEY).unwrap_or_default();
        let (offset, item) = if value.trim_start().starts_with('[') {
            let bracket = value.find('[').unwrap_or_default();
            (bracket + 1, format!("{package}, "))
        } else {
            let mut items = value.lines().filter(|line| line.trim().starts_with('-'));
            let indent = items.next().and_then(|item| item.split('-').next());
            let item = format!(
                "{}{}- {package}",
                newline(&self.text),
                indent.unwrap_or("  ")
            );
            (value.find(['\r', '\n']).unwrap_or(value.len()), item)
        };
        self.text.insert_str(start + offset, &item);
    }
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn append_line(text: &mut String, line: &str) {
    let newline = newline(text);
    if !text.is_empty() && !text.ends_with('\n') {
        *text += newline;
    }
    *text += line;
    *text += newline;
}
