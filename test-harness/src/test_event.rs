//! Derives an event and its project from the little that `detect()` sends, and trusts nothing else
//! in the test's event object. Each error here is the message that `detect()` throws.

use std::sync::Arc;

use wa_common::text::{quoted, tidy_path};
use wa_runtime::protocol::SentDetail;
use wa_runtime::{Detail, Event, EventFile, Files, Project, RemovedLine, TEST_ROOT, Value};

pub(crate) fn event(text: &Value, sent: SentDetail<'_>) -> Result<Event, String> {
    let Value::Text(text) = text else {
        return Err("detect(): the event's text is not a string".into());
    };
    let cwd = TEST_ROOT.to_owned();
    let detail = match sent {
        SentDetail::Write {
            path,
            is_new,
            written,
            removed,
            removed_text,
        } => Detail::Write {
            file: EventFile::in_test(path, is_new),
            written: written_lines(written, text)?,
            removed: removed_lines(removed, removed_text)?,
        },
        SentDetail::Read { path } => Detail::Read(EventFile::in_test(path, false)),
        SentDetail::Delete { path } => Detail::Delete(EventFile::in_test(path, false)),
        SentDetail::Prompt => Detail::Prompt { cwd },
        SentDetail::Command => Detail::Command { cwd },
        SentDetail::Output { command } => Detail::Output {
            cwd,
            command: command.to_owned(),
        },
        SentDetail::Tool { server, tool } => Detail::Tool {
            cwd,
            server: server.to_owned(),
            tool: tool.to_owned(),
        },
        SentDetail::Result { command, status } => Detail::Result {
            cwd,
            command: command.to_owned(),
            status,
        },
        SentDetail::Stop => Detail::Stop { cwd },
    };
    Ok(Event {
        text: text.clone(),
        project: Some(TEST_ROOT.to_owned()),
        detail,
    })
}

/// The sorted line numbers, or None when they are all the lines of `content`.
fn written_lines(numbers: Option<Vec<usize>>, content: &str) -> Result<Option<Vec<usize>>, String> {
    let line_count = content.matches('\n').count() + 1;
    let exists = |line: &usize| (1..=line_count).contains(line);
    let Some(mut numbers) = numbers.filter(|numbers| numbers.iter().all(exists)) else {
        return Err("detect(): file.written names a line that the content lacks".into());
    };
    numbers.sort_unstable();
    numbers.dedup();
    if numbers.len() == line_count {
        return Ok(None);
    }
    Ok(Some(numbers))
}

fn removed_lines(numbers: Option<Vec<usize>>, texts: &str) -> Result<Vec<RemovedLine>, String> {
    let Some(numbers) = numbers.filter(|numbers| !numbers.contains(&0)) else {
        return Err("detect(): file.removed has a line without a number".into());
    };
    let mut lines = Vec::new();
    for (number, text) in numbers.into_iter().zip(texts.split('\n')) {
        lines.push(RemovedLine(number, text.to_owned()));
    }
    lines.sort_by_key(|RemovedLine(number, _)| *number);
    lines.dedup_by_key(|RemovedLine(number, _)| *number);
    Ok(lines)
}

/// The `project` option of `detect()`, if the test gave one.
pub(crate) fn fixture_name(option: &Value) -> Result<Option<&str>, String> {
    match option {
        Value::Undefined => Ok(None),
        Value::Text(name) => Ok(Some(name)),
        other => Err(format!(
            "detect(): project is {other}, and it must be the name of a folder"
        )),
    }
}

/// The project that the `project` option of `detect()` names.
pub(crate) fn project(files: &Arc<Files>, option: Option<&str>) -> Result<Project, String> {
    let Some(named) = option else {
        return Ok(Project::Empty);
    };
    let slashed = named.replace('\\', "/");
    if slashed.split('/').any(|part| part == "..") {
        return Err(format!(
            "detect(): the project {} has .., and it must be a folder inside the principle",
            quoted(named)
        ));
    }
    let folder = tidy_path(&slashed).unwrap_or_default();
    Project::fixture(files, &folder).ok_or_else(|| {
        format!(
            "detect(): the project {} is no folder of the principle, or has no files but dot files",
            quoted(named)
        )
    })
}
