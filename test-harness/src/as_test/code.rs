//! Spells texts, events and findings as the TypeScript of a test.

use serde_json::{Map, Value};
use wa_common::text::{BOM, quoted};
use wa_runtime::{Detail, Event, EventFile, EventKind, Finding, Memory, RemovedLine};

/// Gives the code for one of an event's texts. That is usually [`literal`], but a very long text
/// can be spelled shorter.
type SpellText<'a> = &'a dyn Fn(&str) -> String;

/// A string literal in which nothing is invisible.
pub fn literal(text: &str) -> String {
    let mut code = String::new();
    for character in quoted(text).chars() {
        if is_invisible(character) {
            code += &format!("\\u{:04x}", u32::from(character));
        } else {
            code.push(character);
        }
    }
    code
}

pub(super) const SOURCE_START: &str = "source`\n";

/// A text with each line on a line of its own. `source` reads best, but it cannot hold what is
/// invisible, and it removes an indentation that all lines share.
pub(super) fn text_code(text: &str) -> String {
    let is_plain = |letter: char| matches!(letter, '\n' | '\t') || !is_invisible(letter);
    let starts_at_margin = |line: &str| line.starts_with(|first: char| !first.is_whitespace());
    if text.chars().all(is_plain) && text.split('\n').any(starts_at_margin) {
        let mut code = SOURCE_START.to_owned();
        for line in text.split('\n') {
            let indent = if line.is_empty() { "" } else { "    " };
            code += &format!("{indent}{}\n", in_source(line));
        }
        return code + "  `";
    }
    if !text.contains('\n') {
        return literal(text);
    }
    let mut code = "[\n".to_owned();
    for line in text.split('\n') {
        code += &format!("    {},\n", literal(line));
    }
    code + "  ].join(\"\\n\")"
}

/// `source` takes a backslash as it is, except before a backtick, a dollar sign or another one.
fn in_source(line: &str) -> String {
    let mut code = String::new();
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        let next = letters.peek();
        if matches!(
            (letter, next),
            ('`', _) | ('$', Some('{')) | ('\\', Some('`' | '$' | '\\'))
        ) {
            code.push('\\');
        }
        code.push(letter);
    }
    code
}

/// The ranges hold the line and paragraph separators, and the marks that reorder text.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, BOM | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The test API's function that makes an event of this kind.
pub(super) fn maker(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Write => "write",
        EventKind::Read => "read",
        EventKind::Delete => "deleted",
        EventKind::Prompt => "prompt",
        EventKind::Command => "command",
        EventKind::Output => "output",
        EventKind::Tool => "tool",
        EventKind::Result => "result",
        EventKind::Stop => "stop",
    }
}

/// A test that runs the statements in `event`, and then makes the assertion.
pub(crate) fn test_source(title: &str, event: &str, assertion: &str) -> String {
    let title = literal(title);
    format!("test({title}, () => {{\n  {event}\n  {assertion};\n}});\n")
}

/// The expression for the findings on `event`. Only `conversation()` can start from a memory.
pub(crate) fn detect_code(fixture: Option<&str>, memory: &Memory) -> String {
    if memory.is_empty() {
        return format!("detect(event{})", options_code(fixture, memory));
    }
    conversation_code("[event]", fixture, memory) + "[0]"
}

pub(crate) fn conversation_code(events: &str, fixture: Option<&str>, memory: &Memory) -> String {
    format!("conversation({events}{})", options_code(fixture, memory))
}

/// The last argument of a call, with the comma before it. Empty when there are no options.
fn options_code(fixture: Option<&str>, memory: &Memory) -> String {
    let mut options = Map::new();
    if let Some(name) = fixture {
        options.insert("project".into(), name.into());
    }
    if !memory.is_empty() {
        options.insert("memory".into(), Map::from_iter(memory.0.clone()).into());
    }
    if options.is_empty() {
        return String::new();
    }
    format!(", {}", value_code(&options.into(), &literal))
}

/// The statements that declare `event`.
pub(crate) fn event_code(event: &Event, spell: SpellText<'_>) -> String {
    let call = call_code(event, spell);
    format!("const event = {call};{}", changed_lines_code(event))
}

fn call_code(event: &Event, spell: SpellText<'_>) -> String {
    let maker = maker(event.kind());
    match &event.detail {
        Detail::Write { file, .. } => {
            let path = path_code(file);
            let options = if file.is_new { ", { isNew: true }" } else { "" };
            format!("{maker}({path}, {}{options})", spell(&event.text))
        }
        Detail::Read(file) | Detail::Delete(file) => {
            format!("{maker}({}, {})", path_code(file), spell(&event.text))
        }
        Detail::Prompt { .. } | Detail::Command { .. } | Detail::Stop { .. } => {
            format!("{maker}({})", spell(&event.text))
        }
        Detail::Output { command, .. } => {
            format!("{maker}({}, {})", spell(command), spell(&event.text))
        }
        Detail::Result {
            command, status, ..
        } => {
            let (status, text) = (literal(status.name()), spell(&event.text));
            format!(
                "{maker}({}, {{ status: {status}, text: {text} }})",
                spell(command)
            )
        }
        Detail::Tool { server, tool, .. } => {
            let input = serde_json::from_str(&event.text).unwrap_or_default();
            let input = value_code(&input, spell);
            format!("{maker}({}, {}, {input})", literal(server), literal(tool))
        }
    }
}

/// The statements that replace the lines of a `write()`, which marks all as written and none as
/// removed.
fn changed_lines_code(event: &Event) -> String {
    let Detail::Write {
        written, removed, ..
    } = &event.detail
    else {
        return String::new();
    };
    let entry = |line: usize, text: &str| format!("{{ line: {line}, text: {} }}", literal(text));
    let mut code = String::new();
    if let Some(numbers) = written {
        let lines: Vec<&str> = event.text.split('\n').collect();
        let mut entries = Vec::new();
        for &number in numbers {
            entries.push(entry(number, lines.get(number - 1).unwrap_or(&"")));
        }
        code += &format!("\n  event.file.written = [{}];", entries.join(", "));
    }
    if !removed.is_empty() {
        let mut entries = Vec::new();
        for RemovedLine(number, text) in removed {
            entries.push(entry(*number, text));
        }
        code += &format!("\n  event.file.removed = [{}];", entries.join(", "));
    }
    code
}

/// The registry refuses `..`, so a file outside the project is moved into it.
fn path_code(file: &EventFile) -> String {
    let names = file.relative_path.split(['/', '\\']);
    let inside: Vec<&str> = names.filter(|name| *name != "..").collect();
    literal(&inside.join("/"))
}

/// A new file of which only some lines count as written, as a plain call of `write()`.
pub(super) fn new_file_code(event: &Event, spell: SpellText<'_>) -> Option<String> {
    match &event.detail {
        Detail::Write { file, written, .. } if file.is_new && written.is_some() => {
            Some(format!("const event = {};", call_code(event, spell)))
        }
        _ => None,
    }
}

/// A write of some lines as a call of `edit()`. None for any other event, and when lines were
/// removed but the file's text `before` is not known.
pub(super) fn edit_code(
    event: &Event,
    before: Option<&str>,
    spell: SpellText<'_>,
) -> Option<String> {
    let Detail::Write {
        file,
        written: Some(written),
        removed,
    } = &event.detail
    else {
        return None;
    };
    // `edit()` cannot say that a file is new.
    if file.is_new {
        return None;
    }
    let mut options = Vec::new();
    // The registry refuses an empty list.
    if !written.is_empty() {
        let lines: Vec<&str> = event.text.split('\n').collect();
        let written = pieces_code(written, |number| lines.get(number - 1).copied());
        options.push(format!("written: [{written}]"));
    }
    if !removed.is_empty() {
        let numbers: Vec<usize> = removed
            .iter()
            .map(|RemovedLine(number, _)| *number)
            .collect();
        let removed = pieces_code(&numbers, |number| event.line(number, true));
        options.push(format!("removed: [{removed}], before: {}", spell(before?)));
    }
    let path = path_code(file);
    Some(format!(
        "const event = edit({path}, {}, {{ {} }});",
        spell(&event.text),
        options.join(", ")
    ))
}

/// One literal for each run of neighbouring lines, with commas between them.
fn pieces_code<'a>(numbers: &[usize], text_of: impl Fn(usize) -> Option<&'a str>) -> String {
    let mut pieces = Vec::new();
    for run in numbers.chunk_by(|number, next| number + 1 == *next) {
        let lines: Vec<&str> = run.iter().filter_map(|&number| text_of(number)).collect();
        pieces.push(literal(&lines.join("\n")));
    }
    pieces.join(", ")
}

pub(super) fn findings_code(findings: &[Finding]) -> String {
    let value = serde_json::to_value(findings).expect("a finding has only text as keys");
    value_code(&value, &literal)
}

fn value_code(value: &Value, spell: SpellText<'_>) -> String {
    match value {
        Value::String(text) => spell(text),
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(|item| value_code(item, spell)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            let mut entries = Vec::new();
            for (key, member) in members {
                entries.push(format!("{}: {}", key_code(key), value_code(member, spell)));
            }
            format!("{{ {} }}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

fn key_code(key: &str) -> String {
    let is_word = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic());
    if is_word {
        key.to_owned()
    } else if key == "__proto__" {
        // Without the brackets it would set the object's prototype.
        format!("[{}]", literal(key))
    } else {
        literal(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partial_write() -> Event {
        Event {
            text: "a\nb\nc\nd".into(),
            project: None,
            detail: Detail::Write {
                file: EventFile::in_test("x.ts", false),
                written: Some(vec![1, 2, 4]),
                removed: vec![RemovedLine(1, "old".to_owned())],
            },
        }
    }

    #[test]
    fn a_literal_shows_invisible_characters() {
        assert_eq!(
            literal("\u{feff}é\"\r\u{7f}\u{202e}"),
            r#""\ufeffé\"\r\u007f\u202e""#
        );
    }

    #[test]
    fn an_edit_joins_neighbouring_lines_and_needs_the_old_text() {
        assert_eq!(
            edit_code(&partial_write(), Some("old\nc"), &literal).unwrap(),
            concat!(
                r#"const event = edit("x.ts", "a\nb\nc\nd", "#,
                r#"{ written: ["a\nb", "d"], removed: ["old"], before: "old\nc" });"#
            )
        );
        assert_eq!(edit_code(&partial_write(), None, &literal), None);
    }

    #[test]
    fn a_partial_write_lists_its_lines() {
        assert_eq!(
            event_code(&partial_write(), &|_| "TEXT".to_owned()),
            concat!(
                "const event = write(\"x.ts\", TEXT);\n",
                r#"  event.file.written = [{ line: 1, text: "a" }, "#,
                r#"{ line: 2, text: "b" }, { line: 4, text: "d" }];"#,
                "\n",
                r#"  event.file.removed = [{ line: 1, text: "old" }];"#
            )
        );
    }
}
