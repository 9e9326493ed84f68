//! Cuts a real event down to the few lines that give the same findings.

use std::sync::Arc;

use wa_common::text::without_bom;
use wa_runtime::{
    Detail, Detector, Event, EventKind, Finding, Judgement, Memory, Project, RemovedLine,
};

use crate::shrink::fewest;

const MAX_RUNS: usize = 600;
/// The search ends when the detector has been given this much text, so that a large event costs
/// little time, and the result is the same on every machine.
const MAX_BYTES: usize = 6 << 20;
/// No line at all is quiet too, and tests nothing. So a quiet event keeps up to this many lines on
/// each side of its place.
const AROUND_QUIET: [usize; 3] = [15, 3, 0];

/// An event as a test will have it.
pub struct TestCase {
    pub event: Arc<Event>,
    /// The file's text before an edit.
    pub before: Option<String>,
    /// What the principle remembered before the event.
    pub memory: Memory,
    pub judgement: Judgement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    Written,
    Removed,
}

/// A line of the text or a removed line, in the order of a diff.
#[derive(Clone, Copy)]
struct Row<'a> {
    text: &'a str,
    change: Change,
    /// Its number in the real event, which for a removed line is that before the change.
    number: usize,
}

impl TestCase {
    /// The same with as few lines as the search finds. With a `line`, only the findings there are
    /// kept. It stays whole if no part of it gives those findings.
    pub fn shrunk(mut self, detector: &Detector, project: &Project, line: Option<usize>) -> Self {
        if self.judgement.stop.is_some() {
            return self;
        }
        // A quiet event keeps its memory, since that may be why it is quiet.
        if !self.judgement.findings.is_empty() {
            self.memory = super::memory::shrunk(&self.memory, |memory| {
                let judgement = detector.judge_with_memory(&self.event, project, memory);
                judgement.findings == self.judgement.findings
            });
        }
        // A tool's input has to stay JSON.
        if self.event.kind() == EventKind::Tool {
            return self;
        }
        let mut search = Search {
            detector,
            project,
            memory: &self.memory,
            real: &self.event,
            wanted: self.event.findings_at(&self.judgement.findings, line),
            bytes_left: MAX_BYTES,
        };
        let rows = rows_of(&self.event);
        let kept = if search.wanted.is_empty() {
            search.quiet_rows(&rows, line)
        } else {
            search.firing_rows(&rows)
        };
        let small = kept.and_then(|kept| search.tidied(&kept));
        small.unwrap_or(self)
    }
}

fn rows_of(event: &Event) -> Vec<Row<'_>> {
    let written = match &event.detail {
        Detail::Write { written, .. } => written.as_deref(),
        _ => None,
    };
    let mut rows = Vec::new();
    let mut removed = event.removed().iter().peekable();
    let mut lines_before = 0;
    for (number, text) in (1..).zip(event.text.split('\n')) {
        while let Some(line) = removed.next_if(|RemovedLine(old, _)| *old <= lines_before + 1) {
            rows.push(Row::removed(line));
            lines_before += 1;
        }
        let mut change = Change::Written;
        if written.is_some_and(|numbers| numbers.binary_search(&number).is_err()) {
            change = Change::None;
            lines_before += 1;
        }
        rows.push(Row {
            text,
            change,
            number,
        });
    }
    rows.extend(removed.map(Row::removed));
    rows
}

impl<'a> Row<'a> {
    fn removed(RemovedLine(number, text): &'a RemovedLine) -> Self {
        Self {
            text,
            change: Change::Removed,
            number: *number,
        }
    }
}

struct Search<'a> {
    detector: &'a Detector,
    project: &'a Project,
    memory: &'a Memory,
    real: &'a Event,
    wanted: Vec<Finding>,
    bytes_left: usize,
}

impl Search<'_> {
    fn quiet_rows<'r>(&mut self, rows: &[Row<'r>], line: Option<usize>) -> Option<Vec<Row<'r>>> {
        let centre = rows.iter().position(|row| match line {
            Some(line) => row.number == line && row.change != Change::Removed,
            None => row.change != Change::None,
        })?;
        let mut windows = AROUND_QUIET.iter().map(|around| {
            let first = centre.saturating_sub(*around);
            rows[first..rows.len().min(first + 2 * around + 1)].to_vec()
        });
        windows.find(|kept| self.case_of(kept).is_some())
    }

    /// Most detectors look only at what is near a finding. So the search first widens a window
    /// around the findings until it gives them, and then leaves out what it can of that.
    fn firing_rows<'r>(&mut self, rows: &[Row<'r>]) -> Option<Vec<Row<'r>>> {
        let mut named = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            if self.wanted.iter().any(|finding| self.names(finding, row)) {
                named.push(index);
            }
        }
        let rows_at = |optional: &[usize]| {
            let mut indexes = [&named, optional].concat();
            indexes.sort_unstable();
            Vec::from_iter(indexes.into_iter().map(|index| rows[index]))
        };
        let centres = if named.is_empty() { &[0] } else { &named[..] };
        let mut around = 0;
        let window = loop {
            let is_near = |index: usize| centres.iter().any(|at| at.abs_diff(index) <= around);
            let mut window = Vec::from_iter(0..rows.len());
            window.retain(|index| is_near(*index) && !named.contains(index));
            if self.case_of(&rows_at(&window)).is_some() {
                break window;
            }
            if around >= rows.len() {
                return None;
            }
            around = around * 4 + 2;
        };
        let needed = fewest(&window, MAX_RUNS, |optional| {
            self.bytes_left > 0 && self.case_of(&rows_at(optional)).is_some()
        });
        Some(rows_at(&needed))
    }

    /// Whether `row` is the first or the last line of `finding`.
    fn names(&self, finding: &Finding, row: &Row<'_>) -> bool {
        let is_end = finding.line == Some(row.number) || finding.end_line == Some(row.number);
        is_end && (row.change == Change::Removed) == self.is_on_removed_lines(finding)
    }

    fn is_on_removed_lines(&self, finding: &Finding) -> bool {
        finding.removed && self.real.kind() == EventKind::Write
    }

    /// The case without a shared indentation and carriage returns, unless the findings need them.
    fn tidied(&mut self, rows: &[Row<'_>]) -> Option<TestCase> {
        let mut with_lf = rows.to_vec();
        for row in &mut with_lf {
            row.text = without_bom(row.text).trim_end_matches('\r');
        }
        let indent = |row: &Row<'_>| row.text.find(|letter| letter != ' ' && letter != '\t');
        let margin = with_lf.iter().filter_map(indent).min().unwrap_or(0);
        let mut dedented = with_lf.clone();
        for row in &mut dedented {
            row.text = row.text.get(margin..).unwrap_or_default();
        }
        let mut forms = [&dedented, &with_lf, rows].into_iter();
        forms.find_map(|form| self.case_of(form))
    }

    /// None unless these rows give the wanted findings, under their new numbers.
    fn case_of(&mut self, rows: &[Row<'_>]) -> Option<TestCase> {
        let mut after = Vec::new();
        let mut before = Vec::new();
        let mut written = Vec::new();
        let mut removed = Vec::new();
        for row in rows {
            if row.change != Change::Removed {
                after.push(row);
            }
            if row.change != Change::Written {
                before.push(row);
            }
            match row.change {
                Change::None => {}
                Change::Written => written.push(after.len()),
                Change::Removed => removed.push(RemovedLine(before.len(), row.text.to_owned())),
            }
        }
        let mut wanted = self.wanted.clone();
        for finding in &mut wanted {
            let is_removed = self.is_on_removed_lines(finding);
            let side = if is_removed { &before } else { &after };
            for line in [&mut finding.line, &mut finding.end_line]
                .into_iter()
                .flatten()
            {
                let is_that_line = |row: &&Row<'_>| {
                    row.number == *line && (row.change == Change::Removed) == is_removed
                };
                *line = side.iter().position(is_that_line)? + 1;
            }
        }

        let text_of =
            |rows: &[&Row<'_>]| Vec::from_iter(rows.iter().map(|row| row.text)).join("\n");
        let mut event = self.real.with_text(text_of(&after));
        if let Detail::Write {
            written: its_written,
            removed: its_removed,
            ..
        } = &mut event.detail
        {
            *its_written = (!before.is_empty()).then_some(written);
            *its_removed = removed;
        }
        self.bytes_left = self
            .bytes_left
            .saturating_sub(event.text.len() + rows.len());
        let event = Arc::new(event);
        let judgement = self
            .detector
            .judge_with_memory(&event, self.project, self.memory);
        let is_clean = judgement.stop.is_none() && judgement.dropped.is_empty();
        (is_clean && judgement.findings == wanted).then(|| TestCase {
            event,
            before: Some(text_of(&before)),
            memory: self.memory.clone(),
            judgement,
        })
    }
}
