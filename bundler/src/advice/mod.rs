//! `principle.md`: a title, a summary, and the advice. The registry reads it by lines, and not as
//! Markdown.

mod commonmark;
mod marks;

use wa_common::text::{self, quoted, units};
use wa_common::{Diagnostic, Place, Severity, Source};
use wa_runtime::message::Advice;

use crate::codes;

const MAX_SUMMARY_LENGTH: usize = 200;
const MIN_BODY_LENGTH: usize = 40;
const MAX_WHOLE_LENGTH: usize = 20_000;
const SUMMARY_HELP: &str =
    "put one or two plain sentences below the title: the agent reads them as the summary";

/// Adds what does not stop a build to `remarks`.
pub fn parse(source: &Source, remarks: &mut Vec<Diagnostic>) -> Result<Advice, Diagnostic> {
    let whole = text::trim(&source.text);
    let length = units(whole);
    if length > MAX_WHOLE_LENGTH {
        let why = format!("has {length} characters, and at most 20,000 are allowed");
        return Err(refusal(source, &whole[..0], &why).help("shorten it"));
    }
    let problem = match read_lines(source, remarks) {
        Ok(advice) => return Ok(advice),
        Err(problem) => problem,
    };
    let Some(advice) = commonmark::read(whole) else {
        return Err(problem);
    };
    remarks.push(Diagnostic {
        code: codes::ADVICE_LINES,
        severity: Severity::Unportable,
        message: format!("unportable: as the registry reads it, {}", problem.message),
        ..problem
    });
    Ok(advice)
}

/// The bytes of whitespace before the advice starts.
pub fn margin(source: &Source) -> usize {
    place_of(source, text::trim(&source.text)).bytes.start
}

/// Whether JavaScript takes the character as white space.
pub fn is_space(character: char) -> bool {
    text::trim(character.encode_utf8(&mut [0; 4])).is_empty()
}

/// `part` is a slice of the source's text.
fn place_of(source: &Source, part: &str) -> Place {
    let start = part.as_ptr().addr() - source.text.as_ptr().addr();
    source.at(start..start + part.len())
}

fn refusal(source: &Source, part: &str, why: &str) -> Diagnostic {
    Diagnostic::new(codes::ADVICE_FORMAT, format!("principle.md {why}")).at(place_of(source, part))
}

fn read_lines(source: &Source, remarks: &mut Vec<Diagnostic>) -> Result<Advice, Diagnostic> {
    let whole = text::trim(&source.text);
    let mut lines = whole.lines().map(text::trim).peekable();
    let heading = lines.next().unwrap_or(whole);
    let written_title = title_in(source, heading)?;

    let Some(first) = lines.find(|line| !line.is_empty()) else {
        return Err(refusal(source, heading, "has no summary").help(SUMMARY_HELP));
    };
    if !is_prose(first) {
        let why = "needs a summary in plain prose here, \
                   with no heading, fence, list, quote, table or HTML";
        return Err(refusal(source, first, why).help(SUMMARY_HELP));
    }
    let mut written_summary = first.to_owned();
    while let Some(line) = lines.next_if(|line| !line.is_empty()) {
        written_summary = written_summary + " " + line;
    }
    let summary = marks::removed(&written_summary);
    let length = units(&summary);
    if length > MAX_SUMMARY_LENGTH {
        let why = format!(
            "has a summary of {length} characters, and at most {MAX_SUMMARY_LENGTH} are allowed"
        );
        let help = "the summary runs to the next blank line: put one after the first sentence";
        return Err(refusal(source, first, &why).help(help));
    }
    let body = Vec::from_iter(whole.lines().skip(whole.lines().count() - lines.count())).join("\n");
    let body_length = units(text::trim(&body));
    if body_length < MIN_BODY_LENGTH {
        let why = format!(
            "has {body_length} characters of advice after the summary, \
             and at least {MIN_BODY_LENGTH} are needed"
        );
        let help = "after a blank line, say why it matters and what to do instead";
        return Err(refusal(source, first, &why).help(help));
    }

    let title = marks::removed(written_title);
    let loses_hash = heading.ends_with(&format!("{written_title}#"));
    if loses_hash || marks::garbles(written_title, &title) {
        remarks.push(garbled("title", &title).at(place_of(source, heading)));
    }
    if marks::garbles(&written_summary, &summary) {
        remarks.push(garbled("summary", &summary).at(place_of(source, first)));
    }
    Ok(Advice {
        title,
        summary,
        text: whole.to_owned(),
    })
}

/// The title in the first line, with its marks.
fn title_in<'a>(source: &Source, heading: &'a str) -> Result<&'a str, Diagnostic> {
    if matches!(heading, "---" | "+++") {
        let help = "start with `# Title`; tags go in package.json";
        return Err(refusal(source, heading, "may not have front matter").help(help));
    }
    if let Some(rest) = heading.strip_prefix('#')
        && rest.starts_with(is_space)
    {
        let title = text::trim(text::trim(rest).trim_end_matches('#'));
        if title.contains(['\r', '\u{2028}', '\u{2029}']) {
            let why = "has a line break in its title that is neither LF nor CRLF";
            return Err(refusal(source, heading, why).help("save it with LF line ends"));
        }
        if !title.is_empty() {
            return Ok(title);
        }
    }
    Err(refusal(source, heading, "must open with a title")
        .help("make its first line a heading: `# Use the clock`"))
}

fn is_prose(line: &str) -> bool {
    let after_digits = line.trim_start_matches(|next: char| next.is_ascii_digit());
    let after_bullet = if after_digits.len() < line.len() {
        after_digits.strip_prefix('.')
    } else {
        line.strip_prefix(['-', '*', '+'])
    };
    let is_list = after_bullet.is_some_and(|rest| rest.starts_with(is_space));
    let is_fence = line.starts_with("```") || line.starts_with("~~~");
    !is_list && !is_fence && !line.starts_with(['#', '>', '|', '<'])
}

fn garbled(part: &str, shown: &str) -> Diagnostic {
    let message = format!("the registry shows the {part} as {}", quoted(shown));
    Diagnostic::new(codes::ADVICE_GARBLED, message).help(
        "it removes links, pairs of ** and __ even in code, and # at the end of a title: reword it",
    )
}
