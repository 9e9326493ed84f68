//! `principle.md`: a title, a summary, and the advice.

use crate::codes;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd};
use wa_common::text::{self, units};
use wa_runtime::message::{Advice, MOST_BYTES};

use wa_common::{Diagnostic, Source};

const LONGEST_SUMMARY: usize = 200;
const SHORTEST_BODY: usize = 40;
const LONGEST_WHOLE: usize = 20_000;
const LONG_BYTES: usize = 4_000;
const VERY_LONG_BYTES: usize = 7_500;

pub fn parse(source: &Source) -> Result<Advice, Diagnostic> {
    let whole = text::trim(&source.text);
    let margin = whole.as_ptr().addr() - source.text.as_ptr().addr();
    let refuse = |at: Range<usize>, why: String, help: &str| {
        let first_line = whole[at.clone()].lines().next().unwrap_or_default();
        let place = source.at(margin + at.start..margin + at.start + first_line.len());
        Diagnostic::new(codes::ADVICE_FORMAT, format!("principle.md {why}"))
            .at(place)
            .help(help)
    };
    if units(whole) > LONGEST_WHOLE {
        return Err(refuse(
            0..0,
            format!(
                "has {} characters, and at most 20,000 are allowed",
                units(whole)
            ),
            "shorten it",
        ));
    }
    if matches!(whole.lines().next().map(str::trim_end), Some("---" | "+++")) {
        return Err(refuse(
            0..3,
            "may not have front matter".into(),
            "start with `# Title`; tags go in package.json",
        ));
    }

    let mut events = Parser::new_ext(whole, Options::ENABLE_TABLES).into_offset_iter();
    let title = match events.next() {
        Some((
            Event::Start(Tag::Heading {
                level: HeadingLevel::H1,
                ..
            }),
            _,
        )) if whole.starts_with('#') => plain(&mut events, whole),
        _ => String::new(),
    };
    if whole.starts_with("#\u{a0}") {
        return Err(refuse(
            0..3,
            "has a no-break space after the # of its title".into(),
            "type a plain space there",
        ));
    }
    if title.is_empty() {
        return Err(refuse(
            0..whole.len(),
            "must open with a title".into(),
            "make its first line a heading: `# Use the clock`",
        ));
    }

    let summary_help =
        "put one or two plain sentences below the title: the agent reads them as the summary";
    let (summary, at) = match events.next() {
        Some((Event::Start(Tag::Paragraph), at)) if !whole[at.clone()].starts_with(['|', '<']) => {
            (plain(&mut events, whole), at)
        }
        Some((_, at)) => {
            let why = "needs a summary in plain prose here, with no heading, fence, list, quote, table or HTML";
            return Err(refuse(at, why.into(), summary_help));
        }
        None => (String::new(), 0..whole.len()),
    };
    if summary.is_empty() {
        return Err(refuse(at, "has no summary".into(), summary_help));
    }
    if units(&summary) > LONGEST_SUMMARY {
        let why = format!(
            "has a summary of {} characters, and at most {LONGEST_SUMMARY} are allowed",
            units(&summary)
        );
        return Err(refuse(
            at,
            why,
            "start a new paragraph after the first sentence",
        ));
    }
    let body = units(text::trim(&whole[at.end..].replace("\r\n", "\n")));
    if body < SHORTEST_BODY {
        let why = format!(
            "has {body} characters of advice after the summary, and at least {SHORTEST_BODY} are needed"
        );
        return Err(refuse(
            at,
            why,
            "after a blank line, say why it matters and what to do instead",
        ));
    }
    Ok(Advice {
        title,
        summary,
        text: whole.replace("\r\n", "\n"),
    })
}

/// The rest of a heading or paragraph on one line, without its link, code and bold marks.
fn plain(events: &mut OffsetIter<'_>, markdown: &str) -> String {
    let mut text = String::new();
    for (event, at) in events {
        match event {
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
            Event::Text(it) | Event::Code(it) | Event::InlineHtml(it) => text += &it,
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                text += &markdown[at.start..=at.start]
            }
            // Underscores are more often part of a name, as in __init__.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if markdown[at.start..].starts_with('_') =>
            {
                text += "__"
            }
            _ => {}
        }
    }
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn length_warning(advice: &Advice) -> Option<Diagnostic> {
    let why = match advice.text.len() {
        bytes if bytes > VERY_LONG_BYTES => {
            format!(
                "{bytes} bytes: above 7,500 it may not fit one message of {MOST_BYTES}, and the agent gets only the summary"
            )
        }
        bytes if bytes > LONG_BYTES => {
            format!("{bytes} bytes: above 4,000 it crowds out other principles")
        }
        _ => return None,
    };
    Some(
        Diagnostic::new(
            codes::ADVICE_LENGTH,
            format!("principle.md is long, at {why}"),
        )
        .help("shorten it, or split it into two principles"),
    )
}
