//! The finding checks: what is kept of a yielded value, and why the rest is left out.
//! Nothing that passes them is the detector's own text.

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::{self, counted};

use crate::project_view::{ProjectView, inside};
use crate::protocol::YieldedObject;
use crate::{ApiVersion, Event, RemovedLine, Value};

pub(crate) const MAX_FINDINGS: usize = 20;
const MAX_TEXT_LENGTH: usize = 300;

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
    pub depth: Option<Depth>,
}

/// How much of the advice the agent is shown: all of it, or with a pointer only its summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Full,
    Pointer,
}

impl Finding {
    pub fn is_pointer(&self) -> bool {
        self.depth == Some(Depth::Pointer)
    }

    /// Where the finding points, without the text that it quotes. It is only for comparing.
    pub fn place(&self) -> (Option<usize>, Option<usize>, bool) {
        (self.line, self.end_line, self.removed)
    }
}

/// Something that the checks left out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dropped {
    #[error("finding {number}: {reason}")]
    Detail {
        /// Counts the yielded values from 1.
        number: usize,
        /// Empty when the whole value was left out.
        key: &'static str,
        reason: String,
    },
    #[error(
        "more than {MAX_FINDINGS} findings: the plugin drops all after the first \
         {MAX_FINDINGS}. Stop yielding earlier"
    )]
    TooMany,
}

impl Dropped {
    pub(crate) fn not_a_finding(number: usize, value: &Value, is_list: bool) -> Self {
        let mut reason =
            format!("{value} was yielded, and a finding is an object such as {{ line: 1 }}");
        if is_list {
            reason.push_str("; pass a list on with yield*");
        }
        Self::Detail {
            number,
            key: "",
            reason,
        }
    }
}

/// Makes a finding of the valid keys of `object`, which is the `number`th yielded value, and adds
/// the other keys to `dropped`.
pub(crate) fn check(
    object: &YieldedObject<'_>,
    number: usize,
    api: ApiVersion,
    view: &ProjectView,
    dropped: &mut Vec<Dropped>,
) -> Finding {
    let event = &*view.event;
    let mut checker = KeyChecker { number, dropped };
    let mut finding = Finding::default();

    // Each check may rely on what the ones before it kept.
    let has_line = *object.line != Value::Undefined;
    let removed = checker.keep("removed", object.removed, |value| {
        check_removed(value, has_line)
    });
    let on_removed = removed == Some(true);
    finding.line = checker.keep("line", object.line, |value| {
        check_line(value, on_removed, api, event)
    });
    finding.removed = on_removed && finding.line.is_some();
    let end_line = checker.keep("endLine", object.end_line, |value| {
        check_end_line(value, &finding, event)
    });
    if end_line != finding.line {
        finding.end_line = end_line;
    }
    finding.matched = checker.keep("match", object.matched, |value| {
        check_match(value, &finding, api, event)
    });
    finding.file = checker.keep("file", object.file, |value| check_file(value, view));
    finding.depth = checker.keep("depth", object.depth, check_depth);
    finding
}

/// The error completes a sentence such as "line 99, and …".
type Checked<T> = Result<T, String>;

struct KeyChecker<'a> {
    number: usize,
    dropped: &'a mut Vec<Dropped>,
}

impl KeyChecker<'_> {
    /// None when the key is absent, or when `check` refuses its value.
    fn keep<T>(
        &mut self,
        key: &'static str,
        value: &Value,
        check: impl FnOnce(&Value) -> Checked<T>,
    ) -> Option<T> {
        if *value == Value::Undefined {
            return None;
        }
        match check(value) {
            Ok(kept) => Some(kept),
            Err(why) => {
                self.dropped.push(Dropped::Detail {
                    number: self.number,
                    key,
                    reason: format!("{key} {value}, and {why}"),
                });
                None
            }
        }
    }
}

fn check_removed(value: &Value, has_line: bool) -> Checked<bool> {
    match value {
        Value::Bool(true) if !has_line => Err("that needs a line".into()),
        Value::Bool(removed) => Ok(*removed),
        _ => Err("it must be true or false".into()),
    }
}

fn check_line(value: &Value, removed: bool, api: ApiVersion, event: &Event) -> Checked<usize> {
    if !event.kind().has_lines() {
        let kind = event.kind().name();
        return Err(format!(
            "a {kind} event has no lines to point at: use match"
        ));
    }
    let line = line_number(value)?;
    if removed && !api.has_removed_lines() {
        return Err(format!(
            "removed is true, but version {api} has no removed lines"
        ));
    }
    match event.line(line, removed) {
        Some(_) => Ok(line),
        None if removed => Err("removed is true, but that line is not in event.removed".into()),
        None => Err(past_the_end(event)),
    }
}

fn check_end_line(value: &Value, finding: &Finding, event: &Event) -> Checked<usize> {
    let first = finding.line.ok_or("that needs a valid line")?;
    let last = line_number(value)?;
    if last < first {
        return Err(format!("that is before line {first}"));
    }
    if is_outside_text(finding, event) {
        for line in first..=last {
            if event.line(line, true).is_none() {
                return Err(format!("line {line} is not in event.removed"));
            }
        }
    } else if last > event.line_count() {
        return Err(past_the_end(event));
    }
    Ok(last)
}

fn check_match(
    value: &Value,
    finding: &Finding,
    api: ApiVersion,
    event: &Event,
) -> Checked<String> {
    let wanted = short_text(value)?;
    let Some(first) = finding.line else {
        let mut removed = event.removed().iter();
        let occurs = event.text.contains(wanted)
            || (api.has_removed_lines()
                && removed.any(|RemovedLine(_, text)| text.contains(wanted)));
        if !occurs {
            return Err("that does not occur in the event's text".into());
        }
        return Ok(wanted.to_owned());
    };

    let last = finding.end_line.unwrap_or(first);
    let occurs = if is_outside_text(finding, event) {
        let mut removed = event.removed().iter();
        removed
            .any(|RemovedLine(line, text)| (first..=last).contains(line) && text.contains(wanted))
    } else {
        let mut lines = event.text.split('\n').take(last).skip(first - 1);
        lines.any(|line| line.contains(wanted))
    };
    if occurs {
        Ok(wanted.to_owned())
    } else if first == last {
        Err(format!("that does not occur on line {first}"))
    } else {
        Err(format!("that does not occur on lines {first}-{last}"))
    }
}

fn check_file(value: &Value, view: &ProjectView) -> Checked<String> {
    let named = short_text(value)?;
    let resolved = view.resolve(named);
    // An existing path is told as resolved, so that "any words/../src" cannot carry the words.
    let path = if view.exists(&resolved) {
        &resolved
    } else if view.event.text.contains(named) {
        named
    } else {
        return Err("that neither exists nor occurs in the event's text".into());
    };
    if let Some(root) = &view.event.project
        && let Some(relative) = inside(root, path)
        && !relative.is_empty()
    {
        return Ok(relative.to_owned());
    }
    Ok(path.to_owned())
}

fn check_depth(value: &Value) -> Checked<Depth> {
    match value.text() {
        Some("pointer") => Ok(Depth::Pointer),
        Some("full") => Ok(Depth::Full),
        _ => Err(r#"it must be "pointer" or "full""#.into()),
    }
}

/// Whether the finding's lines are among those that a write removed, and so not in its text.
fn is_outside_text(finding: &Finding, event: &Event) -> bool {
    finding.removed && !event.kind().removes_its_text()
}

fn line_number(value: &Value) -> Checked<usize> {
    match value.whole() {
        Some(line) if line >= 1 => Ok(line),
        _ => Err("it must be a whole number, counted from 1".into()),
    }
}

fn past_the_end(event: &Event) -> String {
    let subject = if event.file().is_some() {
        "file"
    } else {
        "output"
    };
    format!("the {subject} has {}", counted(event.line_count(), "line"))
}

fn short_text(value: &Value) -> Checked<&str> {
    let trimmed = text::trim(value.text().ok_or("it must be a string")?);
    let length = text::units(trimmed);
    if length == 0 {
        return Err("it may not be blank".into());
    }
    if length > MAX_TEXT_LENGTH {
        return Err(format!(
            "its {length} characters are more than the {MAX_TEXT_LENGTH} allowed"
        ));
    }
    if trimmed.contains('\n') {
        return Err("it may not span lines".into());
    }
    Ok(trimmed)
}
