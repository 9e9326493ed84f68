//! Mistakes of a handler that change no verdict: the plugin passes over them, and tests warn.

/// A finding's keys, as an author writes them.
const KEYS: [&str; 6] = ["endLine", "line", "removed", "match", "file", "depth"];
/// Longer keys are not looked at, and no more than this many of one finding.
const MAX_KEY_LENGTH: usize = 40;
const MAX_KEYS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandlerMistake {
    /// The index of the handler.
    pub handler: usize,
    pub kind: HandlerMistakeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HandlerMistakeKind {
    /// A finding has `key`, and lacks the key that it resembles.
    MisspeltKey { key: String, meant: &'static str },
    /// A generator returned an object, where only what it yields is read.
    ReturnedFindings,
}

/// The misspelt ones among a finding's `other_keys`, which has one a line. Other keys are the
/// author's own business. `has` says whether the finding has one of the real keys.
pub(crate) fn misspelt_keys(
    other_keys: &str,
    has: impl Fn(&str) -> bool,
) -> Vec<HandlerMistakeKind> {
    let mut misspelt = Vec::new();
    for key in other_keys.lines().take(MAX_KEYS) {
        if let Some(meant) = resembled_key(key)
            && !has(meant)
        {
            let key = key.to_owned();
            misspelt.push(HandlerMistakeKind::MisspeltKey { key, meant });
        }
    }
    misspelt
}

fn resembled_key(key: &str) -> Option<&'static str> {
    if key.len() > MAX_KEY_LENGTH {
        return None;
    }
    let plain = key.to_lowercase().replace(['_', '-'], "");
    match plain.as_str() {
        "end" | "lineend" | "lastline" => return Some("endLine"),
        "ln" | "row" => return Some("line"),
        "path" => return Some("file"),
        _ => {}
    }
    KEYS.into_iter().find(|known| {
        let known = known.to_lowercase();
        plain.contains(&known) || strsim::osa_distance(&plain, &known) <= 1
    })
}
