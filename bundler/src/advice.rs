//! `principle.md`: a title, a summary, and the advice.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd};
use wa_common::text::{self, units};
use wa_common::{Diagnostic, Source};
use wa_runtime::message::Advice;

use crate::codes;

const LONGEST_SUMMARY: usize = 200;
const SHORTEST_BODY: usize = 40;
const LONGEST_WHOLE: usize = 20_000;

pub fn parse(source: &Source) -> Result<Advice, Diagnostic> {
    let markdown = text::trim(&source.text);
    check_whole(source, markdown)?;
    let mut parser = AdviceParser {
        source,
        markdown,
        events: Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter(),
    };
    let title = parser.title()?;
    let summary = parser.summary()?;
    Ok(Advice {
        title,
        summary,
        text: markdown.replace("\r\n", "\n"),
    })
}

/// The bytes of whitespace before the advice starts.
pub fn margin(source: &Source) -> usize {
    text::trim(&source.text).as_ptr().addr() - source.text.as_ptr().addr()
}

/// Refuses what is wrong with the file as a whole, before Markdown is parsed.
fn check_whole(source: &Source, markdown: &str) -> Result<(), Diagnostic> {
    let length = units(markdown);
    if length > LONGEST_WHOLE {
        let why = format!("has {length} characters, and at most 20,000 are allowed");
        return Err(refusal(source, 0..0, &why).help("shorten it"));
    }
    let first_line = markdown.lines().next().unwrap_or_default();
    if matches!(first_line.trim_end(), "---" | "+++") {
        let help = "start with `# Title`; tags go in package.json";
        return Err(refusal(source, 0..3, "may not have front matter").help(help));
    }
    if markdown.starts_with("#\u{a0}") {
        let why = "has a no-break space after the # of its title";
        return Err(refusal(source, 0..3, why).help("type a plain space there"));
    }
    Ok(())
}

/// A problem at the first line of `bytes`, which count from the start of the trimmed text.
fn refusal(source: &Source, bytes: Range<usize>, why: &str) -> Diagnostic {
    let start = margin(source) + bytes.start;
    let marked = &text::trim(&source.text)[bytes];
    let first_line = marked.lines().next().unwrap_or_default();
    Diagnostic::new(codes::ADVICE_FORMAT, format!("principle.md {why}"))
        .at(source.at(start..start + first_line.len()))
}

struct AdviceParser<'a> {
    source: &'a Source,
    /// The source's text, trimmed.
    markdown: &'a str,
    events: OffsetIter<'a>,
}

impl AdviceParser<'_> {
    fn title(&mut self) -> Result<String, Diagnostic> {
        // Markdown also takes an underlined line as a heading, and the registry does not.
        if self.markdown.starts_with('#')
            && let Some((Event::Start(Tag::Heading { level, .. }), _)) = self.events.next()
            && level == HeadingLevel::H1
        {
            let title = self.plain_text();
            if !title.is_empty() {
                return Ok(title);
            }
        }
        let problem = refusal(
            self.source,
            0..self.markdown.len(),
            "must open with a title",
        );
        Err(problem.help("make its first line a heading: `# Use the clock`"))
    }

    /// The paragraph after the title. Enough advice must follow it.
    fn summary(&mut self) -> Result<String, Diagnostic> {
        const HELP: &str = "put one or two plain sentences below the title: \
                            the agent reads them as the summary";
        let source = self.source;
        let Some((event, bytes)) = self.events.next() else {
            return Err(refusal(source, 0..self.markdown.len(), "has no summary").help(HELP));
        };
        let refuse = |why: &str| refusal(source, bytes.clone(), why);

        let is_table_or_html = self.markdown[bytes.clone()].starts_with(['|', '<']);
        if event != Event::Start(Tag::Paragraph) || is_table_or_html {
            let why = "needs a summary in plain prose here, \
                       with no heading, fence, list, quote, table or HTML";
            return Err(refuse(why).help(HELP));
        }
        let summary = self.plain_text();
        let length = units(&summary);
        if length == 0 {
            return Err(refuse("has no summary").help(HELP));
        }
        if length > LONGEST_SUMMARY {
            let why = format!(
                "has a summary of {length} characters, and at most {LONGEST_SUMMARY} are allowed"
            );
            return Err(refuse(&why).help("start a new paragraph after the first sentence"));
        }

        let body = self.markdown[bytes.end..].replace("\r\n", "\n");
        let body_length = units(text::trim(&body));
        if body_length < SHORTEST_BODY {
            let why = format!(
                "has {body_length} characters of advice after the summary, \
                 and at least {SHORTEST_BODY} are needed"
            );
            let help = "after a blank line, say why it matters and what to do instead";
            return Err(refuse(&why).help(help));
        }
        Ok(summary)
    }

    /// The rest of a heading or paragraph on one line, without its link, code and bold marks.
    fn plain_text(&mut self) -> String {
        let mut text = String::new();
        for (event, bytes) in &mut self.events {
            let written = &self.markdown[bytes.start..];
            match event {
                Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
                Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text += &part,
                Event::SoftBreak | Event::HardBreak => text.push(' '),
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => text += &written[..1],
                // Underscores are more often part of a name, as in __init__.
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                    if written.starts_with('_') =>
                {
                    text += "__";
                }
                _ => {}
            }
        }
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        words.join(" ")
    }
}
