//! The `.gitignore` of a pulled principle. Its packages lie in `node_modules`, which most
//! repositories ignore, and no install could bring them back, so it would build in no clone.

use std::collections::BTreeSet;
use std::path::Path;

use wa_bundler::package_of;
use wa_common::files::real_or_given;
use wa_runtime::{Files, disk};

use crate::git_ignore::GitIgnore;

const HEADER: &str = "# A clone needs these files of the pulled principle to build it.";

/// The new text of the `.gitignore` in `folder`, with which git takes all the pulled `files`. None
/// if it needs no further rule.
pub(crate) fn for_files(folder: &Path, files: &Files) -> Option<String> {
    let mut rules = Vec::new();
    let packages = BTreeSet::from_iter(files.keys().filter_map(|path| package_of(path)));
    if !packages.is_empty() {
        // What an install adds later stays ignored.
        rules.extend(["!/node_modules/".to_owned(), "/node_modules/*".to_owned()]);
    }
    for package in packages {
        let path = format!("node_modules/{package}");
        rules.extend(exceptions(&path).skip(1));
        rules.push(format!("!/{}/**", escaped(&path)));
    }
    let existing = folder.ancestors().find(|above| above.is_dir())?;
    let real_existing = real_or_given(existing);
    let real_folder = real_existing.join(folder.strip_prefix(existing).ok()?);
    let ignore = GitIgnore::by_rules(&real_existing, true);
    // A folder that is ignored whole is not meant to be committed.
    if !ignore.ignores(&real_folder.join(wa_bundler::ADVICE_FILE)) {
        let own = files.keys().filter(|path| package_of(path).is_none());
        for path in own.filter(|path| ignore.ignores(&real_folder.join(path))) {
            rules.extend(exceptions(path));
        }
    }

    let file = folder.join(".gitignore");
    let mut text = String::new();
    if file.symlink_metadata().is_ok() {
        text = disk::read_text(&file).ok()?;
    }
    let mut known: BTreeSet<String> = text.lines().map(str::to_owned).collect();
    rules.retain(|rule| known.insert(rule.clone()));
    if rules.is_empty() {
        return None;
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    if !known.contains(HEADER) {
        rules.insert(0, HEADER.to_owned());
    }
    Some(text + &rules.join("\n") + "\n")
}

/// A rule for each folder on the way to `path` and for itself. Git looks into no ignored folder.
fn exceptions(path: &str) -> impl Iterator<Item = String> {
    let ends = path.match_indices('/').map(|(offset, _)| offset);
    (ends.chain([path.len()])).map(|end| format!("!/{}", escaped(&path[..end])))
}

fn escaped(path: &str) -> String {
    let mut text = String::new();
    for letter in path.chars() {
        if "*?[ ".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}
