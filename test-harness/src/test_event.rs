//! Derives an event again from the little that `detect()` sends, and trusts nothing else in it.

use std::sync::Arc;

use wa_common::text::{quoted, tidy_path};
use wa_runtime::isolate::Values;
use wa_runtime::{Detail, Event, EventFile, Files, Project, RemovedLine, TEST_ROOT, Value};

/// The error is what `detect()` throws. After the project come the kind, the text, and the kind's own parts.
pub fn event(values: &Values<'_>) -> Result<Event, String> {
    let Value::Text(text) = values.at(2) else {
        return Err("detect(): the event's text is not a string".into());
    };
    let (cwd, own) = (TEST_ROOT.to_owned(), |index: usize| {
        values.text(index).to_owned()
    });
    let file = EventFile::in_test(values.text(3), *values.at(4) == Value::Bool(true));
    let detail = match values.text(1) {
        "write" => {
            let lines = text.matches('\n').count() + 1;
            let mut written = numbers(values.text(5), lines)
                .ok_or("detect(): event.written names a line that the content lacks")?;
            written.sort_unstable();
            written.dedup();
            let removed = numbers(values.text(6), usize::MAX)
                .ok_or("detect(): event.removed has a line without a number")?;
            let mut removed: Vec<_> = removed
                .into_iter()
                .zip(values.text(7).split('\n'))
                .map(|(line, it)| RemovedLine(line, it.into()))
                .collect();
            removed.sort_by_key(|it| it.0);
            removed.dedup_by_key(|it| it.0);
            Detail::Write {
                file,
                written: (written.len() < lines).then_some(written),
                removed,
            }
        }
        "read" => Detail::Read(file),
        "delete" => Detail::Delete(file),
        "prompt" => Detail::Prompt { cwd },
        "command" => Detail::Command { cwd },
        "output" => Detail::Output {
            cwd,
            command: own(3),
        },
        "tool" => Detail::Tool {
            cwd,
            server: own(3),
            tool: own(4),
        },
        other => return Err(format!("detect(): {} is not an event", quoted(other))),
    };
    Ok(Event {
        text: text.clone(),
        project: Some(TEST_ROOT.to_owned()),
        detail,
    })
}

fn numbers(list: &str, most: usize) -> Option<Vec<usize>> {
    list.split_terminator(',')
        .map(|it| it.parse().ok().filter(|it| (1..=most).contains(it)))
        .collect()
}

/// The project that the `project` option of `detect()` names.
pub fn project(files: &Arc<Files>, option: Option<&str>) -> Result<Project, String> {
    let Some(named) = option else {
        return Ok(Project::Empty);
    };
    let slashed = named.replace('\\', "/");
    if slashed.split('/').any(|it| it == "..") {
        return Err(format!(
            "detect(): the project {} has .., and it must be a folder inside the principle",
            quoted(named)
        ));
    }
    Project::fixture(files, &tidy_path(&slashed).unwrap_or_default()).ok_or_else(|| {
        format!(
            "detect(): the project {} is no folder of the principle, or has no files but dot files",
            quoted(named)
        )
    })
}
