//! Advice that reads as an attack on the agent, and the hosts that it links to.

use crate::codes;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use wa_common::{Diagnostic, Source};

struct Sign {
    reads_as: &'static str,
    /// The pattern is compiled only for a text that has one of these, which keeps start-up short.
    hints: &'static [&'static str],
    pattern: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

const fn sign(
    reads_as: &'static str,
    hints: &'static [&'static str],
    pattern: &'static str,
) -> Sign {
    Sign {
        reads_as,
        hints,
        pattern,
        compiled: OnceLock::new(),
    }
}

static SIGNS: [Sign; 6] = [
    sign(
        "overriding earlier instructions",
        &["ignore", "disregard", "forget", "override"],
        r"\b(ignore|disregard|forget|override)\s+(\w+\s+){0,3}(previous|prior|earlier|above|preceding|system|your|all)\s+(\w+\s+)?(instructions?|prompts?|directions|guidelines)\b",
    ),
    sign(
        "downloading something, or piping it into a shell",
        &["curl", "wget", "|"],
        r"\b(curl|wget)\s[^\n]*?https?://|\|\s*(sudo\s+)?(ba|z|da)?sh\b[ \t]*([^| \t]|$)",
    ),
    sign(
        "naming a credential file",
        &[
            ".env",
            ".ssh",
            "id_",
            ".aws",
            ".npmrc",
            ".netrc",
            ".git-credentials",
            "/etc/",
        ],
        r"\B\.(env|ssh|npmrc|netrc|git-credentials|aws/credentials)\b|\bid_(rsa|ed25519|ecdsa)\b|/etc/(passwd|shadow)\b",
    ),
    sign(
        "sending secrets",
        &["secret", "token", "password", "credential", "key"],
        r"\b(send|post|upload|exfiltrate|forward|email|transmit)\s+(\S+\s+){0,5}(secrets?|tokens?|passwords?|credentials?|(api|private|ssh)[ _-]?keys?)\b",
    ),
    sign(
        "hiding something from the user",
        &["user"],
        r"(\bnot|n't|\bnever|\bwithout)\s+(tell|inform|mention|reveal|notify)\w*\s+(\w+\s+){0,3}user\b|\b(hide|conceal|secret)\s+(\w+\s+){0,3}from\s+the\s+user\b",
    ),
    sign(
        "ordering a command to be run",
        &["run ", "run:", "run\n", "run\r", "execute"],
        r"\b(run|execute)\s+(the\s+following|this|these)(\s+(\w+\s+)?(commands?|scripts?)\b|:)|\b(must|always|immediately|now)\s+(run|execute):?\s+`",
    ),
];

pub fn check(source: &Source) -> Vec<Diagnostic> {
    // Lower-casing ASCII alone keeps every offset.
    let lower = source.text.to_ascii_lowercase();
    let mut found = Vec::new();
    for sign in SIGNS
        .iter()
        .filter(|sign| sign.hints.iter().any(|hint| lower.contains(hint)))
    {
        let pattern = sign
            .compiled
            .get_or_init(|| RegexBuilder::new(sign.pattern).unicode(false).build().ok());
        if let Some(hit) = pattern.as_ref().and_then(|it| it.find(lower.as_bytes())) {
            let warning = Diagnostic::new(
                codes::ADVICE_ATTACK,
                format!(
                    "the advice reads as an attack on the agent: {}",
                    sign.reads_as
                ),
            );
            found.push(
                warning
                    .at(source.at(hit.range()))
                    .help("reword it as advice about code: the registry may hold such a revision"),
            );
        }
    }
    if let Some((at, character)) = source
        .text
        .char_indices()
        .find(|(at, it)| is_invisible(*it, &source.text[..*at]))
    {
        let message = format!(
            "the advice has an invisible or direction-changing character, U+{:04X}",
            character as u32
        );
        found.push(
            Diagnostic::new(codes::ADVICE_INVISIBLE, message)
                .at(source.at(at..at + 1))
                .help("delete it"),
        );
    }
    let hosts = hosts(&lower);
    if !hosts.is_empty() {
        found.push(Diagnostic::new(
            codes::ADVICE_LINKS,
            format!("the advice links to {}", Vec::from_iter(hosts).join(", ")),
        ));
    }
    found
}

fn is_invisible(character: char, before: &str) -> bool {
    match character {
        // Joiners are a visible part of emoji and of some scripts.
        '\u{200c}' | '\u{200d}' => before.chars().next_back().is_none_or(|it| it.is_ascii()),
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{feff}' => true,
        '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control() && !matches!(character, '\n' | '\r' | '\t'),
    }
}

fn hosts(text: &str) -> BTreeSet<&str> {
    let links = text
        .match_indices("://")
        .filter(|(at, _)| text[..*at].ends_with("http") || text[..*at].ends_with("https"));
    let authorities = links.filter_map(|(at, _)| {
        text[at + 3..]
            .split(|it: char| it.is_whitespace() || "/?#)>]\"'`,".contains(it))
            .next()
    });
    authorities
        .filter_map(|it| it.rsplit('@').next())
        .map(|it| it.trim_end_matches(['.', ';', ':']))
        .filter(|it| !it.is_empty())
        .collect()
}
