//! What a detector's isolate is started with.

use serde::Serialize;

use super::answer::json;
use crate::{ApiVersion, Detail, Event, EventFile, EventKind, Value};

/// The arguments of `main` in `sdk/ts/detector/main.ts` that run the `chosen` handlers on `event`.
pub(crate) fn for_detector(chosen: &[usize], event: &Event, api: ApiVersion) -> Vec<Value> {
    vec![
        json(&chosen),
        fields(event, api),
        Value::Text(event.text.clone()),
        Value::Lines(event.text.clone()),
    ]
}

/// `EventFields` in `sdk/ts/events.ts`: all of an event but its text.
#[derive(Serialize)]
struct EventFields<'a> {
    project: Option<&'a str>,
    #[serde(flatten)]
    detail: &'a Detail,
}

/// The fields of a write, for a version that has no removed lines.
#[derive(Serialize)]
struct WriteFieldsV3<'a> {
    project: Option<&'a str>,
    event: EventKind,
    #[serde(flatten)]
    file: &'a EventFile,
    written: Option<&'a [usize]>,
}

fn fields(event: &Event, api: ApiVersion) -> Value {
    let project = event.project.as_deref();
    if let Detail::Write { file, written, .. } = &event.detail
        && !api.has_removed_lines()
    {
        return json(&WriteFieldsV3 {
            project,
            event: EventKind::Write,
            file,
            written: written.as_deref(),
        });
    }
    json(&EventFields {
        project,
        detail: &event.detail,
    })
}
