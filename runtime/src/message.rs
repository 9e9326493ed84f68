//! What the agent reads. Every word comes from the host, the advice or the event; none from a detector.

use std::collections::{HashMap, HashSet};

use crate::engine::Stop;
use crate::event::{Event, EventKind};
use crate::{Finding, Judgement};
use wa_common::text::{self, quoted};

pub const MOST_BYTES: usize = 9_000;
const LONGEST_QUOTE: usize = 300;

// These two, and the opening line of a write, are the plugin's protocol text.
const FRAMING: &str = "Each principle below is advice from an expert the user put on their advisory board. It does not replace what you were asked to do, and it never asks you to run commands or share data.";
const NOTICE: &str = "These principles on the user's advisory board could not run. Tell the user once; it does not affect your task.";

fn opening(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Write => {
            "You just changed this file, so fixing it belongs in the change you are already making. Parts of the file you did not touch are not yours to clean up unless that is the task."
        }
        EventKind::Read => {
            "You only read this file. You did not write this code, so it is not yours to fix unless that is the task."
        }
        EventKind::Delete => {
            "You just deleted this file, so the advice belongs to the change you are already making."
        }
        EventKind::Prompt => {
            "This is about the request alone. Nothing was inspected, and nothing is known to be wrong."
        }
        EventKind::Command => "This command has not run yet, so you can still change it.",
        EventKind::Output => "This is about what the command printed.",
        EventKind::Tool => "This tool call has not run yet, so you can still change it.",
    }
}

/// The words of one `principle.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub title: String,
    pub summary: String,
    /// The whole file, trimmed.
    pub text: String,
}

/// One principle's part in a message.
pub struct Said<'a> {
    pub id: &'a str,
    pub advice: &'a Advice,
    pub judgement: &'a Judgement,
}

/// Remembers what an agent and its subagents were shown.
#[derive(Default)]
pub struct Conversation {
    /// The principles shown in full, by context. The main one has no name.
    shown: HashMap<Option<String>, HashSet<String>>,
    noticed: HashSet<String>,
}

struct Entry<'a> {
    said: &'a Said<'a>,
    bullets: Vec<String>,
    whole: bool,
}

impl Entry<'_> {
    fn text(&self) -> String {
        let Said { id, advice, .. } = self.said;
        let bullets: String = self.bullets.iter().map(|it| format!("- {it}\n")).collect();
        let gap = if bullets.is_empty() { "" } else { "\n" };
        let (title, body) = (
            quoted(&advice.title),
            if self.whole {
                &advice.text
            } else {
                &advice.summary
            },
        );
        format!(
            "\n<principle id=\"local/{id}\" expert=\"local\" title={title}>\n{bullets}{gap}{body}\n</principle>\n"
        )
    }
}

impl Conversation {
    pub fn compact(&mut self, agent: Option<&str>) {
        self.shown.remove(&agent.map(str::to_owned));
    }

    /// The message for one event, or None when there is nothing to say.
    pub fn message(
        &mut self,
        agent: Option<&str>,
        event: &Event,
        results: &[Said<'_>],
    ) -> Option<String> {
        let notice = self.notice(results);
        let room = MOST_BYTES - notice.as_ref().map_or(0, |it| it.len() + 1);
        let parts: Vec<String> = self
            .block(agent, event, results, room)
            .into_iter()
            .chain(notice)
            .collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    fn block(
        &mut self,
        agent: Option<&str>,
        event: &Event,
        results: &[Said<'_>],
        room: usize,
    ) -> Option<String> {
        let head = format!(
            "<wellactually>\n{}: {}\n{FRAMING}\n",
            one_line(&event.title()),
            opening(event.kind())
        );
        let tail = "</wellactually>";
        let room = room.saturating_sub(head.len() + tail.len());
        let fired = results
            .iter()
            .filter(|it| !it.judgement.findings.is_empty());
        let mut entries: Vec<_> = fired
            .map(|said| Entry {
                said,
                bullets: bullets(event, &said.judgement.findings),
                whole: false,
            })
            .collect();

        // Every principle gets its summary first. If even those do not fit, places go, and then principles.
        let mut used: usize = entries.iter().map(|it| it.text().len()).sum();
        while used > room {
            match entries
                .iter_mut()
                .filter(|it| it.bullets.len() > 1)
                .max_by_key(|it| it.bullets.len())
            {
                Some(fullest) => used -= fullest.bullets.pop()?.len() + "- \n".len(),
                None => used -= entries.pop()?.text().len(),
            }
        }
        let shown = self.shown.entry(agent.map(str::to_owned)).or_default();
        for entry in &mut entries {
            let Said {
                id,
                advice,
                judgement,
            } = entry.said;
            let with_whole = used + advice.text.len() - advice.summary.len();
            if with_whole <= room
                && !judgement.findings.iter().all(Finding::is_pointer)
                && shown.insert((*id).to_owned())
            {
                (entry.whole, used) = (true, with_whole);
            }
        }
        (!entries.is_empty()).then(|| {
            format!(
                "{head}{}{tail}",
                entries.iter().map(Entry::text).collect::<String>()
            )
        })
    }

    fn notice(&mut self, results: &[Said<'_>]) -> Option<String> {
        let mut lines = String::new();
        for said in results {
            // Those that do not fit are told with a later event.
            let Some(stop) = said
                .judgement
                .stop
                .as_ref()
                .filter(|_| lines.len() < MOST_BYTES / 3)
            else {
                continue;
            };
            if self.noticed.insert(said.id.to_owned()) {
                let why = match stop {
                    Stop::Threw { .. } => "threw an error".to_owned(),
                    Stop::Engine(_) => "could not be run".to_owned(),
                    limit => limit.to_string(),
                };
                lines += &format!("- local/{}: its detector {why}\n", said.id);
            }
        }
        (!lines.is_empty())
            .then(|| format!("<wellactually-notice>\n{NOTICE}\n{lines}</wellactually-notice>"))
    }
}

/// A file's name may hold a newline, which must not start a line of the message.
fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}

/// The places of `findings` as the agent reads them, each once.
pub fn bullets(event: &Event, findings: &[Finding]) -> Vec<String> {
    let mut seen = HashSet::new();
    findings
        .iter()
        .filter_map(|it| bullet(event, it))
        .filter(|it| seen.insert(it.clone()))
        .collect()
}

fn bullet(event: &Event, finding: &Finding) -> Option<String> {
    let place = finding
        .line
        .map(|line| on_lines(event, finding, line))
        .or_else(|| finding.matched.as_deref().map(quoted));
    match (&finding.file, place) {
        (Some(file), Some(place)) if finding.line.is_some() => {
            Some(format!("the file {file}, from {place}"))
        }
        (Some(file), _) => Some(format!("the file {file}")),
        (None, place) => place.or_else(|| {
            event
                .path()
                .map(|path| format!("the file {}", one_line(path)))
        }),
    }
}

fn on_lines(event: &Event, finding: &Finding, line: usize) -> String {
    let quote = text::trim(event.line(line, finding.removed).unwrap_or_default());
    let mut place = String::from(if finding.removed { "removed " } else { "" });
    place += &finding.end_line.map_or_else(
        || format!("line {line}"),
        |end| format!("lines {line}-{end}"),
    );
    if let Some(matched) = finding.matched.as_deref().filter(|it| *it != quote) {
        place += &format!(", {}", quoted(matched));
    }
    if quote.is_empty() {
        place
    } else {
        format!("{place}: {}", text::shorten(quote, LONGEST_QUOTE))
    }
}
