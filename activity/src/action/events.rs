//! The events of an action.

use std::collections::HashSet;
use std::io;

use wa_common::files::slashed;
use wa_runtime::Detail;
use wa_runtime::disk::NoEvent;

use super::locate::Versions;
use super::{Action, FileEffect, FileOperation};
use crate::{EventMaker, Occurrence, Skipped, Step};

/// What a source knows about the file of a [`FileOperation`]. Both texts have passed
/// `disk::text_of` or come from `disk::read_text`.
pub struct FileTexts {
    /// The whole file after the operation. For a delete, the file that was deleted.
    pub text: String,
    /// The file before a change. Without it, no line counts as removed.
    pub before: Option<String>,
    pub is_new: bool,
}

/// What a command printed, from its two streams.
pub fn printed(stdout: &str, stderr: &str) -> String {
    if stdout.is_empty() || stderr.is_empty() {
        format!("{stdout}{stderr}")
    } else {
        format!("{stdout}\n{stderr}")
    }
}

impl Action {
    /// The action's events, or why there are none. `agent` is the subagent that acted.
    pub fn steps(
        self,
        maker: &EventMaker,
        agent: Option<&str>,
        mut texts_of: impl FnMut(&FileOperation) -> Result<FileTexts, NoEvent>,
    ) -> Vec<Step> {
        let event = |event| Step::Event(Occurrence::new(event));
        let mut steps = match self {
            Self::Prompt { text } => vec![event(maker.prompt(&text))],
            Self::SubagentTask { text } => vec![Step::Event(Occurrence {
                is_subagent_task: true,
                ..Occurrence::new(maker.prompt(&text))
            })],
            Self::Command { command } => vec![event(maker.command(&command))],
            Self::Stop { text } => vec![event(maker.stop(&text))],
            Self::Output {
                command,
                printed,
                status,
                is_output_hidden,
            } => {
                // So many commands print nothing that a blank output is not worth a mention.
                let output = maker.output(&command, &printed).ok();
                let output = output.filter(|_| !is_output_hidden);
                let result = maker.result(&command, &printed, status);
                output.into_iter().chain([result]).map(event).collect()
            }
            Self::Tool {
                server,
                tool,
                input,
            } => {
                let made = maker.tool(&server, &tool, input).map(Occurrence::new);
                let unreadable = |stop| io::Error::other(format!("reading it {stop}")).into();
                let what = || "the tool's input".to_owned();
                vec![Step::of(what, made.map_err(unreadable))]
            }
            Self::Files(mut operations) => {
                operations.retain(|operation| !operation.is_plain_move());
                let step = |operation: &FileOperation| match texts_of(operation) {
                    Ok(texts) => Step::Event(operation.occurrence(maker, texts)),
                    Err(why) => Step::Skipped(Skipped {
                        path: (operation.effect != FileEffect::Read)
                            .then(|| maker.absolute(&operation.path)),
                        ..Skipped::new(slashed(&operation.path), why)
                    }),
                };
                operations.iter().map(step).collect()
            }
        };
        for step in &mut steps {
            if let Step::Event(occurrence) = step {
                occurrence.agent = agent.map(str::to_owned);
            }
        }
        steps
    }
}

impl FileOperation {
    fn occurrence(&self, maker: &EventMaker, texts: FileTexts) -> Occurrence {
        let text = &texts.text;
        let (before, is_new) = match &self.effect {
            FileEffect::Read => return Occurrence::new(maker.read(&self.path, text)),
            FileEffect::Delete => return Occurrence::new(maker.delete(&self.path, text)),
            FileEffect::Add { .. } => (None, true),
            FileEffect::Patch { .. } => (texts.before, texts.is_new),
            FileEffect::Write { .. } | FileEffect::Edit { .. } | FileEffect::Changed => {
                let before = texts.before.map(|before| with_line_ends_of(text, before));
                (before, texts.is_new)
            }
        };
        let mut event = maker.write(&self.path, text, before.as_deref(), is_new);
        if let Detail::Write { written, .. } = &mut event.detail {
            let versions = Versions {
                before: before.as_deref(),
                after: text,
                differing: written.as_deref().unwrap_or_default(),
            };
            *written = match &self.effect {
                FileEffect::Edit { replacements } => Some(versions.written_by_edit(replacements)),
                FileEffect::Patch { hunks, .. } => Some(versions.written_by_patch(hunks)),
                FileEffect::Add { .. } if text.trim().is_empty() => Some(Vec::new()),
                FileEffect::Add { .. } => Some((1..=text.lines().count()).collect()),
                FileEffect::Changed => written.take(),
                FileEffect::Write { .. } | FileEffect::Read | FileEffect::Delete => None,
            };
        }
        Occurrence {
            before,
            ..Occurrence::new(event)
        }
    }
}

/// An agent may report the text `before` a change with plain newlines where the file had CRLF.
/// That is no change, so each line gets the end that it has `after` it.
fn with_line_ends_of(after: &str, before: String) -> String {
    if !after.contains("\r\n") || before.contains("\r\n") {
        return before;
    }
    let lines_after: HashSet<&str> = after.split_inclusive('\n').collect();
    let restored = |line: &str| match line.strip_suffix('\n') {
        Some(text) if !lines_after.contains(line) => format!("{text}\r\n"),
        _ => line.to_owned(),
    };
    before.split_inclusive('\n').map(restored).collect()
}
