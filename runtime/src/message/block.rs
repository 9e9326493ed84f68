//! The block of advice in a message, and how it is cut to the room that it has.

use std::collections::BTreeMap;

use wa_common::text::quoted;

use super::escape::{escaped, escaped_line};
use super::wording::{FRAMING, enforced_opening, left_out_line, not_checked, opening};
use super::{AgentMessage, EventResults, MAX_BYTES, PrincipleResult, Purpose, bullets};
use crate::Finding;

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
    purpose: Purpose,
}

impl AdviceEntry {
    fn new(judged: &EventResults<'_>, result: &PrincipleResult<'_>, shown: &Shown) -> Self {
        let id = result.id;
        let findings = &result.judgement.findings;
        let title = escaped(&quoted(&result.advice.title));
        let is_advice = judged.purpose == Purpose::Advise;
        // An enforced rule is the team's, and no expert's advice.
        let expert = if is_advice { " expert=\"local\"" } else { "" };
        let mut head = format!("<principle id=\"local/{id}\"{expert} title={title}>\n");
        let mut places = bullets(judged.event, findings);
        places.extend(result.judgement.stop.as_ref().map(not_checked));
        for place in &places {
            head += &format!("- {place}\n");
        }
        if !places.is_empty() {
            head.push('\n');
        }
        // The reason for a block or an extra turn has to stand on its own, so it is always whole.
        let is_owed = !is_advice || !was_shown(shown, id, result.hash);
        let wants_whole = is_owed && !findings.iter().all(Finding::is_pointer);
        Self {
            id: id.to_owned(),
            hash: result.hash.to_owned(),
            head,
            summary: escaped(&result.advice.summary),
            whole_advice: wants_whole.then(|| escaped(&result.advice.text)),
            purpose: judged.purpose,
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
        let is_repeat = self.purpose == Purpose::Advise && was_shown(shown, &self.id, &self.hash);
        if extra > *spare || is_repeat {
            return &self.summary;
        }
        *spare -= extra;
        // A question goes to the user, and the agent may never read it.
        if self.purpose != Purpose::Ask {
            shown.insert(self.id.clone(), self.hash.clone());
        }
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
    fn new(judged: &EventResults<'_>, entries: Vec<AdviceEntry>, has_framing: bool) -> Self {
        let kind = judged.event.kind();
        let opening = enforced_opening(judged.purpose, kind).unwrap_or(opening(kind));
        let mut head = format!("{}: {opening}\n", escaped_line(&judged.event.title()));
        if has_framing {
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
    /// Only the first section of advice has the framing line.
    has_framing: bool,
}

impl Block {
    pub(super) fn add(&mut self, judged: &EventResults<'_>, shown: &Shown) {
        let has_entry = |result: &&PrincipleResult<'_>| {
            !result.judgement.findings.is_empty() || judged.purpose.stops_action()
        };
        let fired: Vec<&PrincipleResult<'_>> = judged.results.iter().filter(has_entry).collect();
        if fired.is_empty() {
            return;
        }
        self.fired_events += 1;
        let taken: usize = self.sections.iter().map(|kept| kept.least_bytes).sum();
        if taken > MAX_BYTES {
            return;
        }
        let mut entries = Vec::new();
        for result in fired {
            entries.push(AdviceEntry::new(judged, result, shown));
        }
        let needs_framing = judged.purpose == Purpose::Advise && !self.has_framing;
        self.has_framing |= needs_framing;
        self.sections
            .push(EventSection::new(judged, entries, needs_framing));
    }

    /// The size of what is never left out: the first event, with summaries.
    pub(super) fn least_bytes(&self) -> usize {
        self.sections.first().map_or(0, |first| {
            OPENING_TAG.len() + first.least_bytes + ending(self.fired_events - 1).len()
        })
    }

    /// The block in at most `room` bytes, or None when no principle fired. `shown` gains the
    /// principles that get their whole advice.
    pub(super) fn write(
        self,
        room: usize,
        shown: &mut Shown,
        message: &mut AgentMessage,
    ) -> Option<String> {
        if self.sections.is_empty() {
            return None;
        }
        let mut block = OPENING_TAG.to_owned();
        let mut events_left = self.fired_events;
        for (index, section) in self.sections.iter().enumerate() {
            // Room is kept for the ending, in case this event is the last that fits.
            let needed = block.len() + section.least_bytes + ending(events_left - 1).len();
            if index > 0 && needed > room {
                break;
            }
            let mut spare = room.saturating_sub(needed);
            block += &section.head;
            for entry in &section.entries {
                let text = entry.text(entry.choose_advice(shown, &mut spare));
                message.count(&entry.id, &text);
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
