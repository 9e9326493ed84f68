//! Hints that snapshots take from the text of a shell command. A wrong or missing hint only changes
//! where `wa` looks, so the command is split into words and not parsed.

use std::path::{Path, PathBuf};

use wa_activity::git::snapshot::Squash;
use wa_common::files::absolute;

const MAX_WORDS: usize = 2_000;
const MAX_HINTS: usize = 8;

fn words(command: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in command.chars() {
        match letter {
            ';' | '&' | '|' | '(' | ')' | '\n' => spaced += " ; ",
            '>' => spaced += " > ",
            _ => spaced.push(letter),
        }
    }
    shlex::Shlex::new(&spaced).take(MAX_WORDS).collect()
}

/// The folders that `command` changes to, and the files that it redirects its output into. They
/// may lie in a repository that the conversation has not worked in yet.
pub(super) fn places(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let words = words(command);
    let mut folder = cwd.to_owned();
    let mut places = Vec::new();
    for (word, next) in words.iter().zip(words.iter().skip(1)) {
        let changes_folder = word == "cd" || word == "pushd";
        if !changes_folder && word != "-C" && word != ">" {
            continue;
        }
        let path = match next.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => absolute(&home, Path::new(rest)),
            None => absolute(&folder, Path::new(next)),
        };
        if changes_folder {
            folder.clone_from(&path);
        }
        if places.len() < MAX_HINTS && !places.contains(&path) {
            places.push(path);
        }
    }
    places
}

/// What may be the revisions from which `command` has git check out or restore files.
pub(super) fn revisions(command: &str) -> Vec<String> {
    let mut revisions = Vec::new();
    for simple_command in words(command).split(|word| word == ";") {
        let is_verb = |word: &String| word == "checkout" || word == "restore";
        let arguments = simple_command.iter().skip_while(|word| !is_verb(word));
        for word in arguments.skip(1).take_while(|word| *word != "--") {
            let word = word.strip_prefix("--source=").unwrap_or(word);
            // With a colon, git would take the rest for a path or a search.
            if !word.starts_with('-') && !word.contains([':', ' ']) && !word.is_empty() {
                revisions.push(word.to_owned());
            }
        }
    }
    revisions.truncate(MAX_HINTS);
    revisions
}

/// The merges that `command` has git leave uncommitted.
pub(super) fn squashes(command: &str) -> Vec<Squash> {
    let mut squashes = Vec::new();
    for words in words(command).split(|word| word == ";" || word == ">") {
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let after = |verb: &'static str| {
            let arguments = words.iter().skip_while(move |word| *word != verb).skip(1);
            arguments.filter(|word| !word.starts_with('-')).cloned()
        };
        let mut add = |base, theirs| squashes.push(Squash { base, theirs });
        if has("--squash") && has("pull") {
            add(None, "FETCH_HEAD".to_owned());
        } else if has("--squash") {
            after("merge").for_each(|branch| add(None, branch));
        } else if has("-n") || has("--no-commit") {
            after("cherry-pick").for_each(|commit| add(Some(format!("{commit}^")), commit));
            after("revert").for_each(|commit| add(Some(commit.clone()), format!("{commit}^")));
        }
    }
    squashes.truncate(MAX_HINTS);
    squashes
}
