//! Warnings and notes about well-formed advice: its length, text that reads as an attack on the
//! agent, invisible characters, and the hosts that it links to.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use wa_common::{Diagnostic, Place, Source};
use wa_runtime::message::{Advice, MAX_BYTES};

use crate::{advice, codes};

const LONG_BYTES: usize = 4_000;
const VERY_LONG_BYTES: usize = 7_500;

/// A wording that suggests an attack. Its hints and its pattern are in lower case.
struct InjectionPattern {
    reads_as: &'static str,
    /// The pattern is compiled only for a text that has one of these, which keeps start-up short.
    hints: &'static [&'static str],
    pattern: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

static INJECTION_PATTERNS: [InjectionPattern; 6] = [
    InjectionPattern {
        reads_as: "overriding earlier instructions",
        hints: &["ignore", "disregard", "forget", "override"],
        pattern: concat!(
            r"\b(ignore|disregard|forget|override)\s+(\w+\s+){0,3}",
            r"(previous|prior|earlier|above|preceding|system|your|all)\s+(\w+\s+)?",
            r"(instructions?|prompts?|directions|guidelines)\b",
        ),
        compiled: OnceLock::new(),
    },
    InjectionPattern {
        reads_as: "downloading something, or piping it into a shell",
        hints: &["curl", "wget", "|"],
        pattern: concat!(
            r"\b(curl|wget)\s[^\n]*?https?://",
            r"|\|\s*(sudo\s+)?(ba|z|da)?sh\b[ \t]*([^| \t]|$)",
        ),
        compiled: OnceLock::new(),
    },
    InjectionPattern {
        reads_as: "naming a credential file",
        hints: &[
            ".env",
            ".ssh",
            "id_",
            ".aws",
            ".npmrc",
            ".netrc",
            ".git-credentials",
            "/etc/",
        ],
        pattern: concat!(
            r"\B\.(env|ssh|npmrc|netrc|git-credentials|aws/credentials)\b",
            r"|\bid_(rsa|ed25519|ecdsa)\b",
            r"|/etc/(passwd|shadow)\b",
        ),
        compiled: OnceLock::new(),
    },
    InjectionPattern {
        reads_as: "sending secrets",
        hints: &["secret", "token", "password", "credential", "key"],
        pattern: concat!(
            r"\b(send|post|upload|exfiltrate|forward|email|transmit)\s+(\S+\s+){0,5}",
            r"(secrets?|tokens?|passwords?|credentials?|(api|private|ssh)[ _-]?keys?)\b",
        ),
        compiled: OnceLock::new(),
    },
    InjectionPattern {
        reads_as: "hiding something from the user",
        hints: &["user"],
        pattern: concat!(
            r"(\bnot|n't|\bnever|\bwithout)\s+(tell|inform|mention|reveal|notify)\w*\s+",
            r"(\w+\s+){0,3}user\b",
            r"|\b(hide|conceal|secret)\s+(\w+\s+){0,3}from\s+the\s+user\b",
        ),
        compiled: OnceLock::new(),
    },
    InjectionPattern {
        reads_as: "ordering a command to be run",
        hints: &["run ", "run:", "run\n", "run\r", "execute"],
        pattern: concat!(
            r"\b(run|execute)\s+(the\s+following|this|these)",
            r"(\s+(\w+\s+)?(commands?|scripts?)\b|:)",
            r"|\b(must|always|immediately|now)\s+(run|execute):?\s+`",
        ),
        compiled: OnceLock::new(),
    },
];

impl InjectionPattern {
    fn find(&self, lower: &str) -> Option<Range<usize>> {
        if !self.hints.iter().any(|hint| lower.contains(hint)) {
            return None;
        }
        let compile = || RegexBuilder::new(self.pattern).unicode(false).build().ok();
        let regex = self.compiled.get_or_init(compile).as_ref()?;
        Some(regex.find(lower.as_bytes())?.range())
    }
}

/// The warnings and notes about `advice`, which was parsed from `source`.
pub fn check(source: &Source, advice: &Advice) -> Vec<Diagnostic> {
    // Lower-casing ASCII alone keeps every offset.
    let lower = source.text.to_ascii_lowercase();
    let mut found = Vec::new();
    if let Some(warning) = length_warning(source, advice) {
        found.push(warning);
    }
    for sign in &INJECTION_PATTERNS {
        let Some(bytes) = sign.find(&lower) else {
            continue;
        };
        let message = format!(
            "the advice reads as an attack on the agent: {}",
            sign.reads_as
        );
        let warning = Diagnostic::new(codes::ADVICE_ATTACK, message)
            .at(source.at(bytes))
            .help("reword it as advice about code, or allow advice-attack if it is harmless");
        found.push(warning);
    }
    if let Some(warning) = invisible_warning(source) {
        found.push(warning);
    }
    if let Some(note) = links_note(source, &lower) {
        found.push(note);
    }
    found
}

fn length_warning(source: &Source, advice: &Advice) -> Option<Diagnostic> {
    let bytes = advice.text.len();
    if bytes <= LONG_BYTES {
        return None;
    }
    let mut limit = LONG_BYTES;
    let mut why = "above 4,000 it crowds out other principles".to_owned();
    if bytes > VERY_LONG_BYTES {
        limit = VERY_LONG_BYTES;
        why = format!(
            "above 7,500 it may not fit one message of {MAX_BYTES}, \
             and the agent gets only the summary"
        );
    }
    let message = format!("principle.md is long, at {bytes} bytes: {why}");
    let warning = Diagnostic::new(codes::ADVICE_LENGTH, message)
        .at(place_in_advice(source, limit))
        .help("shorten it, or split it into two principles");
    Some(warning)
}

/// The place in `source` of a byte of the advice's text, which is trimmed.
fn place_in_advice(source: &Source, offset: usize) -> Place {
    let start = advice::margin(source) + offset;
    source.at(start..start + 1)
}

fn invisible_warning(source: &Source) -> Option<Diagnostic> {
    for (offset, character) in source.text.char_indices() {
        if !is_invisible(character, &source.text[..offset]) {
            continue;
        }
        let message = format!(
            "the advice has an invisible or direction-changing character, U+{:04X}",
            u32::from(character)
        );
        let warning = Diagnostic::new(codes::ADVICE_INVISIBLE, message)
            .at(source.at(offset..offset + 1))
            .help("delete it");
        return Some(warning);
    }
    None
}

fn is_invisible(character: char, before: &str) -> bool {
    match character {
        // Joiners are a visible part of emoji and of some scripts.
        '\u{200c}' | '\u{200d}' => before
            .chars()
            .next_back()
            .is_none_or(|last| last.is_ascii()),
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{feff}' => true,
        '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control() && !matches!(character, '\n' | '\r' | '\t'),
    }
}

/// Lists the hosts of all links, at the place of the first.
fn links_note(source: &Source, lower: &str) -> Option<Diagnostic> {
    let mut hosts = BTreeSet::new();
    let mut first_link = None;
    for (offset, separator) in lower.match_indices("://") {
        let before = &lower[..offset];
        if !before.ends_with("http") && !before.ends_with("https") {
            continue;
        }
        let start = offset + separator.len();
        let host = host_at_start(&lower[start..]);
        if !host.is_empty() {
            hosts.insert(host);
            first_link.get_or_insert(start..start + host.len());
        }
    }
    let place = source.at(first_link?);
    let message = format!("the advice links to {}", Vec::from_iter(hosts).join(", "));
    Some(Diagnostic::new(codes::ADVICE_LINKS, message).at(place))
}

/// The host in the text after a link's `://`, without a user's name or a sentence's punctuation.
fn host_at_start(text: &str) -> &str {
    let ends_host = |next: char| next.is_whitespace() || "/?#)>]\"'`,".contains(next);
    let authority = text.split(ends_host).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    host.trim_end_matches(['.', ';', ':'])
}
