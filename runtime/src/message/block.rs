//! The block of advice in a message, and how it is cut to the room that it has.

use std::collections::BTreeMap;

use wa_common::text::quoted;

use super::escape::escaped;
use super::wording::{FRAMING, left_out_line, opening};
use super::{AgentMessage, JudgedEvent, MAX_BYTES, PrincipleResult, bullets};
use crate::{Event, Finding};

const OPENING_TAG: &str = "<wellactually>\n";
const CLOSING_TAG: &str = "</wellactually>";

/// The hash that each principle had when a context got its whole advice, by the principle's id.
pub(super) type Shown = BTreeMap<String, String>;

fn was_shown(shown: &Shown, id: &str, hash: &str) -> bool {
    shown.get(id).is_some_and(|shown_hash| shown_hash == hash)
}

/// One principle that fired on one event.
struct AdviceEntry {
    id: String,
    hash: String,
    /// The tag that names the principle, and the places.
    head: String,
    summary: String,
    /// None when the context has had it, or when every finding is a pointer.
    whole_advice: Option<String>,
}

impl AdviceEntry {
    fn new(event: &Event, said: &PrincipleResult<'_>, shown: &Shown) -> Self {
        let id = said.id;
        let findings = &said.judgement.findings;
        let title = quoted(&said.advice.title);
        let mut head = format!("<principle id=\"local/{id}\" expert=\"local\" title={title}>\n");
        let places = bullets(event, findings);
        for place in &places {
            head += &format!("- {place}\n");
        }
        if !places.is_empty() {
            head.push('\n');
        }
        let mut whole_advice = None;
        if !findings.iter().all(Finding::is_pointer) && !was_shown(shown, id, said.hash) {
            whole_advice = Some(said.advice.text.clone());
        }
        Self {
            id: id.to_owned(),
            hash: said.hash.to_owned(),
            head,
            summary: said.advice.summary.clone(),
            whole_advice,
        }
    }

    fn text(&self, advice: &str) -> String {
        format!("{}{advice}\n</principle>\n\n", self.head)
    }

    /// The whole advice if it is still owed and `spare` bytes hold it, or else the summary.
    fn choose_advice(&self, shown: &mut Shown, spare: &mut usize) -> &str {
        let Some(whole) = &self.whole_advice else {
            return &self.summary;
        };
        let extra = whole.len().saturating_sub(self.summary.len());
        if extra > *spare || was_shown(shown, &self.id, &self.hash) {
            return &self.summary;
        }
        *spare -= extra;
        shown.insert(self.id.clone(), self.hash.clone());
        whole
    }
}

/// One event on which some principle fired.
struct EventSection {
    /// The lines above the first principle.
    head: String,
    entries: Vec<AdviceEntry>,
    /// The section's size when every entry has only its summary.
    least_bytes: usize,
}

impl EventSection {
    fn new(event: &Event, entries: Vec<AdviceEntry>, is_first: bool) -> Self {
        let mut head = format!("{}: {}\n", escaped(&event.title()), opening(event.kind()));
        if is_first {
            head += &format!("{FRAMING}\n");
        }
        head.push('\n');
        let mut least_bytes = head.len();
        for entry in &entries {
            least_bytes += entry.text(&entry.summary).len();
        }
        Self {
            head,
            entries,
            least_bytes,
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    /// The first events on which some principle fired: at least all that can fit.
    sections: Vec<EventSection>,
    /// How many such events there are in all.
    fired_events: usize,
}

impl Block {
    pub(super) fn add(&mut self, judged: &JudgedEvent<'_>, shown: &Shown) {
        let has_fired = |said: &&PrincipleResult<'_>| !said.judgement.findings.is_empty();
        let fired: Vec<&PrincipleResult<'_>> = judged.said.iter().filter(has_fired).collect();
        if fired.is_empty() {
            return;
        }
        self.fired_events += 1;
        let taken: usize = self.sections.iter().map(|kept| kept.least_bytes).sum();
        if taken > MAX_BYTES {
            return;
        }
        let mut entries = Vec::new();
        for said in fired {
            entries.push(AdviceEntry::new(judged.event, said, shown));
        }
        let section = EventSection::new(judged.event, entries, self.sections.is_empty());
        self.sections.push(section);
    }

    /// None when no principle fired. `shown` gains the principles that get their whole advice.
    pub(super) fn write(self, shown: &mut Shown, told: &mut AgentMessage) -> Option<String> {
        if self.sections.is_empty() {
            return None;
        }
        let mut block = OPENING_TAG.to_owned();
        let mut events_left = self.fired_events;
        for (index, section) in self.sections.iter().enumerate() {
            // Room is kept for the ending, in case this event is the last that fits.
            let needed = block.len() + section.least_bytes + ending(events_left - 1).len();
            if index > 0 && needed > MAX_BYTES {
                break;
            }
            let mut spare = MAX_BYTES.saturating_sub(needed);
            block += &section.head;
            for entry in &section.entries {
                let text = entry.text(entry.choose_advice(shown, &mut spare));
                told.count(&entry.id, &text);
                block += &text;
            }
            events_left -= 1;
        }
        Some(block + &ending(events_left))
    }
}

fn ending(events_left_out: usize) -> String {
    if events_left_out == 0 {
        return CLOSING_TAG.to_owned();
    }
    format!("{}\n\n{CLOSING_TAG}", left_out_line(events_left_out))
}
