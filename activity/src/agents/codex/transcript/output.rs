//! The forms in which Codex tells its model what a command printed.

use serde_json::Value;
use wa_common::text::first_units;
use wa_runtime::CommandStatus;
use wa_runtime::disk::MAX_OUTPUT_LENGTH;

use crate::action::printed;
use crate::agents::tool::status_of_exit_code;
use crate::transcript::record::Record;

/// How the output of a call starts when its command did not run, or not to its end.
const REFUSALS: [&str; 10] = [
    "aborted",
    "approval policy",
    "command rejected",
    "Command blocked by",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "rejected",
    "unsupported call",
];

pub(super) struct ShellOutput {
    pub(super) printed: String,
    pub(super) status: CommandStatus,
    /// The id by which a command that still runs is polled.
    pub(super) process: Option<String>,
}

/// The text of a call's `result`.
pub(super) fn text_of(result: &Record<'_>) -> String {
    let nested = result.object("output").text("content");
    nested.unwrap_or_else(|| result.texts("output").join("\n"))
}

/// An id is a number or a string, by the version.
pub(super) fn process_id(id: &Value) -> String {
    id.to_string().replace('"', "")
}

impl ShellOutput {
    pub(super) fn ended(printed: String, status: CommandStatus) -> Self {
        Self {
            printed,
            status,
            process: None,
        }
    }

    /// From JSON, or from header lines with the text below "Output:".
    pub(super) fn parse(text: &str) -> Option<Self> {
        if text.starts_with('{') {
            let json = Record::parse(text).ok()?;
            let code = json.object("metadata").get("exit_code");
            let code = code.or_else(|| json.get("exit_code"));
            let process = json.get::<Value>("session_id").filter(|id| !id.is_null());
            if code.is_none() && process.is_none() {
                return None;
            }
            return Some(Self {
                printed: json.text("output")?,
                status: status_of_exit_code(code),
                process: process.filter(|_| code.is_none()).as_ref().map(process_id),
            });
        }
        let starts = [
            "Chunk ID: ",
            "Command: ",
            "Exit code: ",
            "Wall time: ",
            "Process ",
        ];
        if !starts.iter().any(|start| text.starts_with(start)) {
            return None;
        }
        // The first header may be the command, which can hold any text.
        let from = if text.starts_with("Command: ") {
            text.find("\nWall time: ")?
        } else {
            0
        };
        let (header, printed) = text[from..].split_once("\nOutput:")?;
        let value = |name| header.lines().find_map(|line| line.strip_prefix(name));
        let code = value("Process exited with code ").or_else(|| value("Exit code: "));
        Some(Self {
            printed: printed.strip_prefix('\n').unwrap_or(printed).to_owned(),
            status: status_of_exit_code(code.and_then(|code| code.parse().ok())),
            process: value("Process running with session ID ").map(str::to_owned),
        })
    }

    /// From a text of no known form. None if it says that the command did not run.
    pub(super) fn of_plain(text: String) -> Option<Self> {
        if let Some(report) = text.strip_prefix("failed in sandbox") {
            let streams = report.split_once(", stdout: ").map(|(_, rest)| rest);
            let printed = match streams.and_then(|rest| rest.rsplit_once(", stderr: ")) {
                Some((stdout, stderr)) => printed(stdout, stderr),
                None => report.split_once(": ")?.1.to_owned(),
            };
            return Some(Self::ended(printed, CommandStatus::Failed));
        }
        let is_refusal =
            REFUSALS.iter().any(|start| text.starts_with(start)) || text.contains("<wellactually");
        (!is_refusal).then(|| Self::ended(text, CommandStatus::Unknown))
    }

    pub(super) fn of_event(event: &Record<'_>, status: CommandStatus) -> Self {
        let stream = |name| event.text(name).unwrap_or_default();
        let both = event.text("aggregated_output").filter(|it| !it.is_empty());
        let text = both.unwrap_or_else(|| printed(&stream("stdout"), &stream("stderr")));
        Self::ended(text, status)
    }

    /// As much of the text as an event can hold.
    pub(super) fn into_capped_text(mut self) -> String {
        let length = first_units(&self.printed, MAX_OUTPUT_LENGTH).len();
        self.printed.truncate(length);
        self.printed
    }
}
