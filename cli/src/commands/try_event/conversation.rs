//! The file of `wa try --events`: one JSON event a line.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};
use wa_common::text::{self, BOM};
use wa_runtime::disk::{self, Session};
use wa_runtime::{Detail, EventFile, change};

use super::steps::Step;
use crate::error::{Error, Result};

const MOST_BAD_LINES: usize = 10;

#[derive(Deserialize)]
#[serde(expecting = "an object such as {\"event\": \"prompt\", \"text\": \"…\"}")]
struct Line {
    agent: Option<String>,
    #[serde(flatten)]
    event: Given,
}

#[derive(Deserialize)]
#[serde(
    tag = "event",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
enum Given {
    Write {
        path: String,
        content: String,
        before: Option<String>,
        is_new: Option<bool>,
    },
    Read {
        path: String,
        content: String,
    },
    Delete {
        path: String,
        content: String,
    },
    Prompt {
        text: String,
    },
    Command {
        text: String,
    },
    Output {
        command: String,
        text: String,
    },
    Tool {
        server: String,
        tool: String,
        input: Option<Map<String, Value>>,
    },
    Compact {},
}

/// No event is played unless every line is good.
pub fn parse(session: &Session, name: &str, text: &str) -> Result<Vec<Step>> {
    let (mut steps, mut bad) = (Vec::new(), Vec::new());
    // A byte order mark can start any line of files that were joined.
    for (index, line) in text
        .lines()
        .enumerate()
        .filter(|(_, it)| !text::trim(it).is_empty())
    {
        let what = format!("{name}, line {}", index + 1);
        let parsed = serde_json::from_str(line.trim_start_matches(BOM))
            .map_err(|it| it.to_string().replace(" at line 1 column", " at column"));
        match parsed.and_then(|it| step(session, &what, it)) {
            Ok(step) => steps.push(step),
            Err(why) => bad.push(format!("{what}: {}", text::shorten(&why, 300))),
        }
        if bad.len() == MOST_BAD_LINES {
            break;
        }
    }
    let help = r#"each line is one event, such as {"event": "write", "path": "a.ts", "content": "…"} or {"event": "prompt", "text": "…"}"#;
    if steps.is_empty() && bad.is_empty() {
        bad.push(format!("{name} has no event"));
    }
    if bad.is_empty() {
        Ok(steps)
    } else {
        Err(Error::usage(bad.join("\n"), help))
    }
}

fn step(
    session: &Session,
    what: &str,
    Line { agent, event }: Line,
) -> std::result::Result<Step, String> {
    let on_file = |path: &str, content: &str, detail: &dyn Fn(EventFile) -> Detail| {
        disk::text_of(content.as_bytes())
            .map(|text| session.on_file(Path::new(&path.replace('\\', "/")), &text, detail))
    };
    let (made, before) = match event {
        Given::Write { path, .. } | Given::Read { path, .. } | Given::Delete { path, .. }
            if path.is_empty() =>
        {
            return Err("the path is empty".to_owned());
        }
        Given::Write {
            path,
            content,
            before,
            is_new,
        } => {
            let write = |file| {
                change::write(
                    EventFile {
                        is_new: is_new.unwrap_or(false),
                        ..file
                    },
                    before.as_deref(),
                    &content,
                )
            };
            (on_file(&path, &content, &write), before)
        }
        Given::Read { path, content } => (on_file(&path, &content, &Detail::Read), None),
        Given::Delete { path, content } => (on_file(&path, &content, &Detail::Delete), None),
        Given::Prompt { text } => (Ok(session.prompt(&text)), None),
        Given::Command { text } => (Ok(session.command(&text)), None),
        Given::Output { command, text } => (session.output(&command, &text), None),
        Given::Tool {
            server,
            tool,
            input,
        } => (
            Ok(session
                .tool(&server, &tool, input.unwrap_or_default())
                .map_err(|stop| format!("reading the input {stop}"))?),
            None,
        ),
        Given::Compact {} => return Ok(Step::Compact { agent }),
    };
    Ok(match Step::new(what, made, before) {
        Step::Event { event, before, .. } => Step::Event {
            event,
            before,
            agent,
        },
        other => other,
    })
}
