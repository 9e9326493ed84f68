//! Spells a command for the shell in which an agent starts its hooks, and takes one apart.
//!
//! On Linux and macOS that is a POSIX shell. On Windows it is Git's bash, PowerShell or `cmd`,
//! depending on the agent and on what is installed, so one line has to suit all three.

use crate::{OperationError, Result};

/// One of Windows' shells gives each of these a meaning even between double quotes.
const UNQUOTABLE: [char; 8] = ['"', '$', '`', '%', '\\', '“', '”', '„'];

pub(super) fn line_of(words: &[String]) -> Result<String> {
    if cfg!(windows) {
        return line_for_windows(words);
    }
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|cause| OperationError::usage(cause.to_string(), "name another path"))
}

/// The parts of a POSIX shell's `line` between its operators, such as `&&`, `|` and `>`. A comment
/// is a part of its own.
pub(super) fn simple_commands(line: &str) -> Vec<&str> {
    let mut quote = None;
    let mut is_escaped = false;
    let is_operator = |character: char| {
        match (quote, character) {
            _ if is_escaped => is_escaped = false,
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => is_escaped = true,
            (None, '\'' | '"') => quote = Some(character),
            (None, _) => return ";&|<>()`#\n".contains(character),
            (Some(_), _) => {}
        }
        false
    };
    line.split(is_operator).collect()
}

fn line_for_windows(words: &[String]) -> Result<String> {
    let mut spelled = Vec::new();
    for word in words {
        if let Some(character) = word.chars().find(|one| UNQUOTABLE.contains(one)) {
            return Err(OperationError::usage(
                format!(
                    "the path {word} has a {character}, which Windows' shells read differently"
                ),
                "rename that folder, or install with --shared, which names no folder above \
                 the project",
            ));
        }
        if word.chars().all(is_plain) {
            spelled.push(word.clone());
        } else if spelled.is_empty()
            && let Some((drive, rest)) = word.split_once('/')
        {
            // PowerShell takes a line that starts with a quote for a text, and not for a command.
            spelled.push(format!("{drive}/\"{rest}\""));
        } else {
            spelled.push(format!("\"{word}\""));
        }
    }
    Ok(spelled.join(" "))
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/:._-".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(words: &[&str]) -> Option<String> {
        let words: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
        let line = line_for_windows(&words).ok()?;
        assert_eq!(shlex::split(&line), Some(words), "bash reads {line}");
        Some(line)
    }

    #[test]
    fn plain_paths_have_no_quotes() {
        let words = ["C:/bin/wa.exe", "hook", "-p", "D:/my-app"];
        assert_eq!(line(&words).unwrap(), "C:/bin/wa.exe hook -p D:/my-app");
    }

    #[test]
    fn a_line_never_starts_with_a_quote() {
        let words = ["C:/Jo O'Neil/wa.exe", "hook", "-p", "C:/R&D (café)"];
        let expected = r#"C:/"Jo O'Neil/wa.exe" hook -p "C:/R&D (café)""#;
        assert_eq!(line(&words).unwrap(), expected);
    }

    #[test]
    fn what_a_shell_would_expand_is_refused() {
        for path in ["C:/$HOME", "C:/%PATH%", "C:/`a`", "C:/“a”"] {
            assert_eq!(line(&["wa", "hook", "-p", path]), None, "{path}");
        }
    }
}
