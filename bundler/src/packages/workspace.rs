//! The packages that `workspaces` in a `package.json` lists. They can be imported with no install.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_common::files::slashed;
use wa_runtime::globs::Globs;

use super::MANIFEST_FILE;
use crate::inputs::{DiskCache, Inputs, PathContent};

/// How many folders the wildcards of one pattern look down.
const MAX_DEPTH: usize = 5;

/// The folders of a workspace, by their packages' names.
pub type WorkspaceMembers = BTreeMap<String, PathBuf>;

/// Empty when `root` is not the root of a workspace.
pub fn members(root: &Path, disk: &DiskCache, inputs: &mut Inputs) -> WorkspaceMembers {
    let mut search = MemberSearch {
        disk,
        inputs,
        found: Vec::new(),
    };
    let manifest = search.manifest(root);
    let mut exclusions = Vec::new();
    for pattern in patterns(&manifest) {
        if pattern.starts_with('!') {
            exclusions.push(anchored(pattern));
        } else {
            let parts: Vec<&str> = pattern.split('/').collect();
            search.expand(root.to_owned(), &parts, MAX_DEPTH);
        }
    }

    let not_excluded = Globs::new(&exclusions);
    let mut members = WorkspaceMembers::new();
    for folder in std::mem::take(&mut search.found) {
        let inner = slashed(folder.strip_prefix(root).unwrap_or(&folder));
        if not_excluded.selects(&inner)
            && let Some(name) = search.manifest(&folder)["name"].as_str()
        {
            members.insert(name.to_owned(), folder);
        }
    }
    members
}

/// Whether the `workspaces` of a root's `manifest` take in the folder at `path` below that root.
pub fn workspace_lists(manifest: &Value, path: &str) -> bool {
    let mut globs = Vec::new();
    for pattern in patterns(manifest) {
        globs.push(anchored(pattern));
    }
    let has_selecting_glob = globs.iter().any(|glob| !glob.starts_with('!'));
    has_selecting_glob && Globs::new(&globs).selects(path)
}

/// A pattern as a glob that starts at the root.
fn anchored(pattern: &str) -> String {
    match pattern.strip_prefix('!') {
        Some(excluded) => format!("!/{}", excluded.trim_start_matches("./")),
        None => format!("/{}", pattern.trim_start_matches("./")),
    }
}

/// npm has the list right under `workspaces`, and yarn may have it under `packages` in that.
fn patterns(manifest: &Value) -> Vec<&str> {
    let workspaces = &manifest["workspaces"];
    let Some(listed) = workspaces.as_array().or(workspaces["packages"].as_array()) else {
        return Vec::new();
    };
    let texts = listed.iter().filter_map(Value::as_str);
    texts.map(|pattern| pattern.trim_end_matches('/')).collect()
}

struct MemberSearch<'a> {
    disk: &'a DiskCache,
    inputs: &'a mut Inputs,
    found: Vec<PathBuf>,
}

impl MemberSearch<'_> {
    /// `null` when the folder has no `package.json` that parses.
    fn manifest(&mut self, folder: &Path) -> Value {
        match self.disk.text(&folder.join(MANIFEST_FILE), self.inputs) {
            Some(text) => serde_json::from_str(&text).unwrap_or_default(),
            None => Value::Null,
        }
    }

    /// Finds the folders that the remaining `parts` of a pattern lead to from `folder`.
    fn expand(&mut self, mut folder: PathBuf, mut parts: &[&str], depth_left: usize) {
        while let [part, rest @ ..] = parts
            && !part.contains(['*', '?', '{'])
        {
            if *part != "." {
                folder.push(part);
            }
            parts = rest;
        }
        let [wildcard, rest @ ..] = parts else {
            self.found.push(folder);
            return;
        };
        let PathContent::Folder(names) = self.disk.content(&folder, self.inputs) else {
            return;
        };
        if depth_left == 0 {
            return;
        }
        // `**` stands for any number of folders, so it applies again below, and can be skipped.
        let is_any_depth = *wildcard == "**";
        let parts_below = if is_any_depth { parts } else { rest };
        let wanted = Globs::new(&[(*wildcard).to_owned()]);
        for name in names.iter() {
            if wanted.selects(name) {
                self.expand(folder.join(name), parts_below, depth_left - 1);
            }
        }
        if is_any_depth {
            self.expand(folder, rest, depth_left - 1);
        }
    }
}
