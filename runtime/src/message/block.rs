//! The block of advice in a message, and how it is cut to the room that it has.

use std::collections::HashSet;

use wa_common::text::quoted;

use super::wording::{FRAMING, opening};
use super::{Said, bullets, one_line};
use crate::Finding;
use crate::event::Event;

const CLOSING_TAG: &str = "</wellactually>";

/// One principle that fired.
struct AdviceEntry<'a> {
    said: &'a Said<'a>,
    places: Vec<String>,
    /// It shows the whole advice, and not only the summary.
    in_full: bool,
}

impl AdviceEntry<'_> {
    fn text(&self) -> String {
        let Said { id, advice, .. } = self.said;
        let title = quoted(&advice.title);
        let mut text = format!("\n<principle id=\"local/{id}\" expert=\"local\" title={title}>\n");
        for place in &self.places {
            text += &bullet_line(place);
        }
        if !self.places.is_empty() {
            text.push('\n');
        }
        if self.in_full {
            text += &advice.text;
        } else {
            text += &advice.summary;
        }
        text + "\n</principle>\n"
    }
}

fn bullet_line(place: &str) -> String {
    format!("- {place}\n")
}

/// The block in at most `room` bytes, or None when no principle fired or fits. `shown` has the ids
/// of the principles that this agent has seen in full, and gains those that it sees now.
pub(super) fn write(
    event: &Event,
    results: &[Said<'_>],
    shown: &mut HashSet<String>,
    room: usize,
) -> Option<String> {
    let title = one_line(&event.title());
    let opening = opening(event.kind());
    let mut block = format!("<wellactually>\n{title}: {opening}\n{FRAMING}\n");
    let room = room.saturating_sub(block.len() + CLOSING_TAG.len());

    let mut entries = Vec::new();
    for said in results {
        let findings = &said.judgement.findings;
        if !findings.is_empty() {
            entries.push(AdviceEntry {
                said,
                places: bullets(event, findings),
                in_full: false,
            });
        }
    }
    // Every principle gets its summary before any gets its whole advice.
    let used = shrink_to_fit(&mut entries, room);
    if entries.is_empty() {
        return None;
    }
    expand_unseen(&mut entries, shown, used, room);

    for entry in &entries {
        block += &entry.text();
    }
    Some(block + CLOSING_TAG)
}

/// Drops places from the entry that has the most, and when each is down to one, whole entries from
/// the end. Returns the size of what is left.
fn shrink_to_fit(entries: &mut Vec<AdviceEntry<'_>>, room: usize) -> usize {
    let mut used: usize = entries.iter().map(|entry| entry.text().len()).sum();
    while used > room {
        let fullest = entries.iter_mut().max_by_key(|entry| entry.places.len());
        if let Some(fullest) = fullest
            && fullest.places.len() > 1
            && let Some(place) = fullest.places.pop()
        {
            used -= bullet_line(&place).len();
        } else if let Some(last) = entries.pop() {
            used -= last.text().len();
        }
    }
    used
}

/// Gives the whole advice to each entry that the agent has not seen in full, while there is room.
fn expand_unseen(
    entries: &mut [AdviceEntry<'_>],
    shown: &mut HashSet<String>,
    mut used: usize,
    room: usize,
) {
    for entry in entries {
        let said = entry.said;
        // A pointer asks for no more than the summary.
        if said.judgement.findings.iter().all(Finding::is_pointer) || shown.contains(said.id) {
            continue;
        }
        let used_in_full = used + said.advice.text.len() - said.advice.summary.len();
        if used_in_full <= room {
            entry.in_full = true;
            used = used_in_full;
            shown.insert(said.id.to_owned());
        }
    }
}
