//! Makes an input smaller for as long as something still holds for it.
//!
//! Each search takes it for granted that `holds` is true of the whole input, and asks it at most
//! `max_runs` times. The result is the whole input, or one for which `holds` was true.

use wa_runtime::{Detail, Event, EventKind};

/// A longer line is worth cutting down, though what is left of it reads less well.
const MAX_WHOLE_LINE_LENGTH: usize = 200;

/// As few of `items` as the search finds, in their order. It leaves out all of them, then halves,
/// then quarters, and so on.
pub fn fewest<T: Clone>(
    items: &[T],
    max_runs: usize,
    mut holds: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    let mut kept = items.to_vec();
    let mut runs_left = max_runs;
    let mut gap = kept.len();
    while gap > 0 {
        let mut start = 0;
        while start < kept.len() && runs_left > 0 {
            runs_left -= 1;
            let end = (start + gap).min(kept.len());
            let fewer = [&kept[..start], &kept[end..]].concat();
            if holds(&fewer) {
                kept = fewer;
            } else {
                start = end;
            }
        }
        gap = if gap == 1 { 0 } else { gap.div_ceil(2) };
    }
    kept
}

/// The event with as few lines as the search finds, both of its text and of those that a write
/// removed. Written lines stay written, under their new numbers. A tool's input must stay JSON, so
/// it stays whole. Each of the two searches has `max_runs`.
pub fn fewest_lines(
    event: &Event,
    max_runs: usize,
    mut holds: impl FnMut(&Event) -> bool,
) -> Event {
    if event.kind() == EventKind::Tool {
        return event.clone();
    }
    let lines: Vec<(usize, &str)> = (1..).zip(event.text.split('\n')).collect();
    let kept = fewest(&lines, max_runs, |kept| holds(&with_lines(event, kept)));
    let smaller = with_lines(event, &kept);

    let with_removed = |kept: &[_]| {
        let mut event = smaller.clone();
        if let Detail::Write { removed, .. } = &mut event.detail {
            *removed = kept.to_vec();
        }
        event
    };
    let kept = fewest(event.removed(), max_runs, |kept| holds(&with_removed(kept)));
    with_removed(&kept)
}

/// `kept` has each line with its number in `event`.
fn with_lines(event: &Event, kept: &[(usize, &str)]) -> Event {
    let texts: Vec<&str> = kept.iter().map(|(_, text)| *text).collect();
    let mut smaller = event.with_text(texts.join("\n"));
    if let Detail::Write { written, .. } = &mut smaller.detail
        && let Some(old_numbers) = written
    {
        let mut numbers = Vec::new();
        for (number, (old_number, _)) in (1..).zip(kept) {
            if old_numbers.binary_search(old_number).is_ok() {
                numbers.push(number);
            }
        }
        let is_every_line = !kept.is_empty() && numbers.len() == kept.len();
        *written = if is_every_line { None } else { Some(numbers) };
    }
    smaller
}

/// The event with as few characters as the search finds in its longest line, if that is very long.
pub fn shortest_line(
    event: &Event,
    max_runs: usize,
    mut holds: impl FnMut(&Event) -> bool,
) -> Event {
    let longest = event.text.split('\n').max_by_key(|line| line.len());
    let longest = longest.unwrap_or_default();
    if longest.len() <= MAX_WHOLE_LINE_LENGTH || event.kind() == EventKind::Tool {
        return event.clone();
    }
    let with_line =
        |kept: &[char]| event.with_text(event.text.replacen(longest, &String::from_iter(kept), 1));
    let characters: Vec<char> = longest.chars().collect();
    let kept = fewest(&characters, max_runs, |kept| holds(&with_line(kept)));
    with_line(&kept)
}

#[cfg(test)]
mod tests {
    use wa_runtime::{EventFile, RemovedLine};

    use super::*;

    #[test]
    fn only_the_needed_items_stay_and_the_runs_are_bounded() {
        let items: Vec<usize> = (0..1_000).collect();
        let holds = |kept: &[usize]| kept.contains(&3) && kept.contains(&777);
        assert_eq!(fewest(&items, 60, holds), [3, 777]);

        let mut runs = 0;
        let kept = fewest(&items, 5, |kept| {
            runs += 1;
            holds(kept)
        });
        assert_eq!(runs, 5);
        assert!(holds(&kept) && kept.len() < items.len());
    }

    #[test]
    fn written_lines_get_their_new_numbers() {
        let write = |text: &str, written: &[usize], removed: &[&str]| Event {
            text: text.into(),
            project: None,
            detail: Detail::Write {
                file: EventFile::in_test("a.ts", false),
                written: Some(written.to_vec()),
                removed: Vec::from_iter(removed.iter().map(|&text| RemovedLine(1, text.into()))),
            },
        };
        let event = write("a\nb\nc\nd", &[1, 4], &["x", "y"]);
        let smaller = fewest_lines(&event, 50, |event| {
            let has_y = event.removed().iter().any(|line| line.1 == "y");
            event.text.contains('b') && event.text.contains('d') && has_y
        });
        assert_eq!(smaller, write("b\nd", &[2], &["y"]));
    }
}
