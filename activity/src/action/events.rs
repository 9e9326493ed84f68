//! The events of an action.

use std::io;

use wa_common::files::slashed;
use wa_runtime::disk::NoEvent;

use super::{Action, FileEffect, FileOperation, locate};
use crate::{EventMaker, Occurrence, Step, WrittenLines};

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
    /// The action's events, or why there are none: one step for each file, else just one. `agent`
    /// is the subagent that acted.
    pub fn steps(
        self,
        maker: &EventMaker,
        agent: Option<&str>,
        mut texts_of: impl FnMut(&FileOperation) -> Result<FileTexts, NoEvent>,
    ) -> Vec<Step> {
        let step = |what: String, made: Result<Occurrence, NoEvent>| {
            let made = made.map(|occurrence| Occurrence {
                agent: agent.map(str::to_owned),
                ..occurrence
            });
            Step::of(|| what, made)
        };
        let (what, made) = match self {
            Self::Prompt { text } => ("the prompt", Ok(maker.prompt(&text))),
            Self::Command { command } => ("the command", Ok(maker.command(&command))),
            Self::Output { command, printed } => ("the output", maker.output(&command, &printed)),
            Self::Tool {
                server,
                tool,
                input,
            } => {
                let made = maker.tool(&server, &tool, input);
                let unreadable = |stop| io::Error::other(format!("reading it {stop}")).into();
                ("the tool's input", made.map_err(unreadable))
            }
            Self::Files(operations) => {
                let mut steps = Vec::new();
                for operation in &operations {
                    let made = texts_of(operation).map(|texts| operation.occurrence(maker, texts));
                    steps.push(step(slashed(&operation.path), made));
                }
                return steps;
            }
        };
        vec![step(what.to_owned(), made.map(Occurrence::new))]
    }
}

impl FileOperation {
    fn occurrence(&self, maker: &EventMaker, texts: FileTexts) -> Occurrence {
        let text = &texts.text;
        let written = match &self.effect {
            FileEffect::Read => return Occurrence::new(maker.read(&self.path, text)),
            FileEffect::Delete => return Occurrence::new(maker.delete(&self.path, text)),
            FileEffect::Write { .. } => WrittenLines::Every,
            FileEffect::Edit { replacements } => {
                let pieces = replacements.iter().map(|pair| pair.new.as_str());
                WrittenLines::These(locate(text, pieces))
            }
            FileEffect::Patch { pieces, .. } => {
                WrittenLines::These(locate(text, pieces.iter().map(String::as_str)))
            }
        };
        let before = texts.before.as_deref();
        let event = maker.write_lines(&self.path, text, written, before, texts.is_new);
        Occurrence {
            before: texts.before,
            ..Occurrence::new(event)
        }
    }
}
