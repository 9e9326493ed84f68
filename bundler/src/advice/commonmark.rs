//! Reads `principle.md` as Markdown. A file that is sound this way still runs when the registry's
//! reading refuses it, as when a list follows the summary without a blank line.

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd};
use wa_common::text::{self, units};
use wa_runtime::message::Advice;

use super::{MAX_SUMMARY_LENGTH, MIN_BODY_LENGTH};

pub fn read(whole: &str) -> Option<Advice> {
    let mut events = Parser::new_ext(whole, Options::ENABLE_TABLES).into_offset_iter();
    let (Event::Start(Tag::Heading { level, .. }), _) = events.next()? else {
        return None;
    };
    let title = plain_text(&mut events);
    let (Event::Start(Tag::Paragraph), paragraph) = events.next()? else {
        return None;
    };
    let summary = plain_text(&mut events);
    let body = whole[paragraph.end..].replace("\r\n", "\n");

    let has_title = whole.starts_with('#') && level == HeadingLevel::H1 && !title.is_empty();
    let has_summary = (1..=MAX_SUMMARY_LENGTH).contains(&units(&summary))
        && !whole[paragraph].starts_with(['|', '<']);
    if !has_title || !has_summary || units(text::trim(&body)) < MIN_BODY_LENGTH {
        return None;
    }
    Some(Advice {
        title,
        summary,
        text: whole.to_owned(),
    })
}

/// The rest of a heading or a paragraph, on one line and without marks.
fn plain_text(events: &mut OffsetIter<'_>) -> String {
    let mut text = String::new();
    for (event, _) in events {
        match event {
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text += &part,
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    Vec::from_iter(text.split_ascii_whitespace()).join(" ")
}
