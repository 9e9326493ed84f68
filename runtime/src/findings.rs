//! The finding checks: what is kept of a yielded value, and why the rest is left out.
//! Nothing that passes them is the detector's own text.

use crate::ApiVersion;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Value;
use crate::event::{Event, EventKind};
use crate::isolate::Values;
use crate::project::View;
use wa_common::text::{self, counted};

pub(crate) const MOST_FINDINGS: usize = 20;
const LONGEST_TEXT: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<&'static str>,
}

impl Finding {
    pub fn is_pointer(&self) -> bool {
        self.depth == Some("pointer")
    }

    /// Where it points, without the text that it quotes.
    pub fn place(&self) -> (Option<usize>, Option<usize>, bool) {
        (self.line, self.end_line, self.removed)
    }
}

/// Something that the checks left out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dropped {
    /// `number` counts the yielded values from 1.
    #[error("finding {number}: {reason}")]
    Detail {
        number: usize,
        key: &'static str,
        reason: String,
    },
    #[error(
        "more than {MOST_FINDINGS} findings: the plugin drops all after the first {MOST_FINDINGS}. Stop yielding earlier"
    )]
    TooMany,
}

impl Dropped {
    pub(crate) fn stray(number: usize, value: &Value) -> Self {
        let hint = if *value == Value::Other("a list") {
            "; pass a list on with yield*"
        } else {
            ""
        };
        Self::Detail {
            number,
            key: "",
            reason: format!(
                "{value} was yielded, and a finding is an object such as {{ line: 1 }}{hint}"
            ),
        }
    }
}

/// Checks the six keys of one yielded object, in the order line, endLine, removed, match, file, depth.
/// `api` is the detector's version.
pub(crate) fn check(
    values: &Values<'_>,
    number: usize,
    api: ApiVersion,
    view: &View,
    dropped: &mut Vec<Dropped>,
) -> Finding {
    let event = &*view.event;
    let sees_removed = api >= EventKind::Delete.since();
    let mut keys = Keys {
        values,
        number,
        dropped,
    };
    let mut finding = Finding::default();

    let has_line = *values.at(0) != Value::Undefined;
    let on_removed = keys
        .keep(2, "removed", |value| removed(value, has_line))
        .unwrap_or(false);
    finding.line = keys.keep(0, "line", |value| {
        line(value, on_removed, sees_removed, event)
    });
    finding.removed = on_removed && finding.line.is_some();
    finding.end_line = keys
        .keep(1, "endLine", |value| end_line(value, &finding, event))
        .filter(|it| Some(*it) != finding.line);
    finding.matched = keys.keep(3, "match", |value| {
        matched(value, &finding, sees_removed, event)
    });
    finding.file = keys.keep(4, "file", |value| file(value, view));
    finding.depth = keys.keep(5, "depth", |value| {
        ["pointer", "full"]
            .into_iter()
            .find(|it| value.text() == Some(it))
            .ok_or(r#"it must be "pointer" or "full""#.into())
    });
    finding
}

struct Keys<'a> {
    values: &'a Values<'a>,
    number: usize,
    dropped: &'a mut Vec<Dropped>,
}

impl Keys<'_> {
    fn keep<T>(
        &mut self,
        index: usize,
        key: &'static str,
        check: impl FnOnce(&Value) -> Checked<T>,
    ) -> Option<T> {
        let value = Some(self.values.at(index)).filter(|it| **it != Value::Undefined)?;
        let note = |why| Dropped::Detail {
            number: self.number,
            key,
            reason: format!("{key} {value}, and {why}"),
        };
        check(value)
            .map_err(|why| self.dropped.push(note(why)))
            .ok()
    }
}

/// The error completes "line 99, and …".
type Checked<T> = Result<T, String>;

fn removed(value: &Value, has_line: bool) -> Checked<bool> {
    match value {
        Value::Bool(true) if !has_line => Err("that needs a line".into()),
        Value::Bool(removed) => Ok(*removed),
        _ => Err("it must be true or false".into()),
    }
}

fn line_number(value: &Value) -> Checked<usize> {
    value
        .whole()
        .filter(|it| *it >= 1)
        .ok_or("it must be a whole number, counted from 1".into())
}

fn too_far(event: &Event) -> String {
    format!(
        "the {} has {}",
        if event.file().is_some() {
            "file"
        } else {
            "output"
        },
        counted(event.line_count(), "line")
    )
}

fn line(value: &Value, removed: bool, sees_removed: bool, event: &Event) -> Checked<usize> {
    if !event.kind().has_lines() {
        return Err(format!(
            "a {} event has no lines to point at: use match",
            event.kind().name()
        ));
    }
    let line = line_number(value)?;
    match event.line(line, removed) {
        _ if removed && !sees_removed => {
            Err("removed is true, but version 3 has no removed lines".into())
        }
        Some(_) => Ok(line),
        None if removed => Err("removed is true, but that line is not in event.removed".into()),
        None => Err(too_far(event)),
    }
}

fn end_line(value: &Value, finding: &Finding, event: &Event) -> Checked<usize> {
    let line = finding.line.ok_or("that needs a valid line")?;
    let end = line_number(value)?;
    if end < line {
        return Err(format!("that is before line {line}"));
    }
    if finding.removed && event.kind() == EventKind::Write {
        let stayed = (line..=end).find(|it| event.line(*it, true).is_none());
        return stayed.map_or(Ok(end), |it| {
            Err(format!("line {it} is not in event.removed"))
        });
    }
    if end > event.line_count() {
        Err(too_far(event))
    } else {
        Ok(end)
    }
}

fn short_text(value: &Value) -> Checked<&str> {
    let trimmed = text::trim(value.text().ok_or("it must be a string")?);
    match text::units(trimmed) {
        0 => Err("it may not be blank".into()),
        units if units > LONGEST_TEXT => Err(format!(
            "its {units} characters are more than the {LONGEST_TEXT} allowed"
        )),
        _ if trimmed.contains('\n') => Err("it may not span lines".into()),
        _ => Ok(trimmed),
    }
}

fn matched(value: &Value, finding: &Finding, sees_removed: bool, event: &Event) -> Checked<String> {
    let wanted = short_text(value)?;
    let Some(first) = finding.line else {
        let in_removed = || sees_removed && event.removed().iter().any(|it| it.1.contains(wanted));
        let occurs = event.text.contains(wanted) || in_removed();
        return if occurs {
            Ok(wanted.to_owned())
        } else {
            Err("that does not occur in the event's text".into())
        };
    };
    let last = finding.end_line.unwrap_or(first);
    let occurs = if finding.removed && event.kind() == EventKind::Write {
        event
            .removed()
            .iter()
            .any(|it| (first..=last).contains(&it.0) && it.1.contains(wanted))
    } else {
        event
            .text
            .split('\n')
            .take(last)
            .skip(first - 1)
            .any(|it| it.contains(wanted))
    };
    match occurs {
        true => Ok(wanted.to_owned()),
        false if first == last => Err(format!("that does not occur on line {first}")),
        false => Err(format!("that does not occur on lines {first}-{last}")),
    }
}

fn file(value: &Value, view: &View) -> Checked<String> {
    let named = short_text(value)?;
    let resolved = view.resolve(named);
    // An existing path is told as resolved, so that "any words/../src" cannot carry the words along.
    let path = match () {
        () if view.exists(&resolved) => &resolved,
        () if view.event.text.contains(named) => named,
        () => return Err("that neither exists nor occurs in the event's text".into()),
    };
    let inside = view
        .event
        .project
        .as_ref()
        .and_then(|root| path.strip_prefix(root)?.strip_prefix('/'));
    Ok(inside
        .filter(|it| !it.is_empty())
        .unwrap_or(path)
        .to_owned())
}
