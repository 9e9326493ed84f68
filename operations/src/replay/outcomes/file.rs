//! The findings in one written file, and the check that tells whether each is still there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wa_runtime::{Detail, Event, EventFile, Finding, Verdict};

use super::lines::{LineChanges, LineFate, LineHashes, short_hash};
use super::{Checker, Outcome, Unfixed};

/// Beyond this many in a file, the oldest finding keeps its outcome and is no longer followed.
const MAX_FINDINGS: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FollowedFile {
    pub(super) path: String,
    relative_path: String,
    project: Option<String>,
    text_hash: u32,
    lines: LineHashes,
    /// The lines that the agent wrote since the first finding, as they are numbered now.
    written: BTreeSet<usize>,
    pub(super) findings: Vec<FollowedFinding>,
    /// The last text, which only a replay keeps. The hook reads the disk.
    #[serde(skip)]
    pub(super) text: Option<Arc<str>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FollowedFinding {
    pub(super) number: u32,
    pub(super) principle: String,
    /// A hash of the principle when it last reported the finding.
    pub(super) version: u32,
    pub(super) outcome: Outcome,
    /// Whether the file was new, which a detector may go by.
    pub(super) is_new_file: bool,
    /// The verdict depends on other files or on memory, so it can change while the text does not.
    pub(super) has_other_inputs: bool,
    /// The file changed while the principle could not run: it belongs to another setting of the
    /// hook, did not build, or had no time left.
    #[serde(default)]
    pub(super) needs_check: bool,
    pub(super) anchor: Anchor,
}

/// How a finding is recognised in a later text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Anchor {
    Lines {
        /// The first and the last line. None once they are gone.
        range: Option<(usize, usize)>,
        first_line_hash: u32,
    },
    /// A finding without a line, by the hash of what it names.
    WholeFile(u32),
}

/// The reasons to take a reported finding for an earlier one, from the best to the weakest.
#[derive(Clone, Copy)]
enum Likeness {
    SameFirstLine,
    SharedLine,
    /// Its text was moved, or was put back.
    SameText,
    /// It stands where the earlier one was rewritten.
    SamePlace,
}

/// Where a finding may be after a change: its possible lines for each [`Likeness`].
#[derive(Default)]
struct Candidates([Vec<usize>; 4]);

impl Candidates {
    fn all(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flatten().copied()
    }

    /// The first and the last line at which a later check has to look, if this one gives no answer.
    fn range(&self) -> Option<(usize, usize)> {
        match self.0[Likeness::SameText as usize].first() {
            Some(line) => Some((*line, *line)),
            None => self.all().min().zip(self.all().max()),
        }
    }
}

/// What a detector reports, by whether it was told that the file is new.
type Reported = BTreeMap<bool, Vec<Finding>>;

impl FollowedFile {
    pub(super) fn new(event: &Event, file: &EventFile) -> Self {
        let mut followed = Self {
            path: file.path.clone(),
            relative_path: file.relative_path.clone(),
            project: event.project.clone(),
            text_hash: short_hash(&event.text),
            lines: LineHashes::of(&event.text),
            written: BTreeSet::new(),
            findings: Vec::new(),
            text: Some(event.text.clone()),
        };
        followed.mark_written(event);
        followed
    }

    pub(super) fn anchor_of(&self, finding: &Finding) -> Anchor {
        let Some(first) = finding.line else {
            return Anchor::WholeFile(short_hash((&finding.matched, &finding.file)));
        };
        Anchor::Lines {
            range: Some((first, finding.end_line.unwrap_or(first))),
            first_line_hash: self.lines.get(first).unwrap_or_default(),
        }
    }

    pub(super) fn push(&mut self, finding: FollowedFinding) {
        if self.findings.len() == MAX_FINDINGS {
            self.findings.remove(0);
        }
        self.findings.push(finding);
    }

    pub(super) fn has_text(&self, text: &str) -> bool {
        self.text_hash == short_hash(text)
    }

    /// The next text that is seen counts as a change.
    pub(super) fn forget_text(&mut self) {
        (self.text_hash, self.text) = (0, None);
    }

    /// The file is gone, and so are its findings.
    pub(super) fn delete(&mut self, checker: &mut Checker<'_>) {
        (self.lines, self.written) = Default::default();
        self.forget_text();
        for finding in &mut self.findings {
            finding.set_range(None);
            checker.set_outcome(finding, Outcome::Fixed);
        }
    }

    /// Checks each finding against the file's new `text`. `event` is what brought that text, if
    /// anything did. Returns the findings that are left, by principle.
    pub(super) fn check(
        &mut self,
        text: &Arc<str>,
        event: Option<&Event>,
        checker: &mut Checker<'_>,
    ) -> Vec<Unfixed> {
        let old_lines = std::mem::replace(&mut self.lines, LineHashes::of(text));
        let changes = LineChanges::between(&old_lines, &self.lines);
        (self.text_hash, self.text) = (short_hash(text), Some(text.clone()));
        let still_written = self.written.iter().filter_map(|old| changes.kept_at(*old));
        self.written = still_written.collect();
        if let Some(event) = event {
            self.mark_written(event);
        }
        let mut candidates = Vec::new();
        for finding in &mut self.findings {
            candidates.push(finding.candidates(&changes, &self.lines));
            finding.move_lines(&changes);
            finding.needs_check = true;
        }

        let id_of = |finding: &FollowedFinding| finding.principle.clone();
        let ids: BTreeSet<String> = self.findings.iter().map(id_of).collect();
        let mut unfixed = Vec::new();
        for id in ids {
            let mut members: Vec<usize> = (0..self.findings.len()).collect();
            members.retain(|index| self.findings[*index].principle == id);
            // A finding that is open has the first claim to what the detector reports.
            members.sort_by_key(|index| self.findings[*index].outcome == Outcome::Fixed);
            unfixed.extend(self.check_principle(&members, &candidates, text, checker));
        }
        for (finding, candidates) in self.findings.iter_mut().zip(candidates) {
            if finding.needs_check || finding.outcome == Outcome::Unknown {
                finding.set_range(candidates.range());
            }
        }
        unfixed
    }

    /// A write of `text` in which just these lines count as written.
    pub(super) fn write_of(&self, text: &Arc<str>, lines: Vec<usize>, is_new: bool) -> Arc<Event> {
        let file = EventFile {
            path: self.path.clone(),
            relative_path: self.relative_path.clone(),
            is_new,
        };
        Arc::new(Event {
            text: text.clone(),
            project: self.project.clone(),
            detail: Detail::Write {
                file,
                written: Some(lines),
                removed: Vec::new(),
            },
        })
    }

    pub(super) fn written_lines(&self) -> Vec<usize> {
        self.written.iter().copied().collect()
    }

    fn mark_written(&mut self, event: &Event) {
        match &event.detail {
            Detail::Write {
                written: Some(lines),
                ..
            } => self.written.extend(lines),
            Detail::Write { .. } => self.written.extend(1..=self.lines.count()),
            _ => {}
        }
    }

    /// Checks the findings at `members`, which are all of one principle.
    fn check_principle(
        &mut self,
        members: &[usize],
        candidates: &[Candidates],
        text: &Arc<str>,
        checker: &mut Checker<'_>,
    ) -> Option<Unfixed> {
        let principle = checker.index_of(&self.findings[*members.first()?].principle)?;
        if checker.runner.is_late() {
            return None;
        }
        let mut lines = self.written.clone();
        lines.extend(members.iter().flat_map(|index| candidates[*index].all()));
        let mut reported = Reported::new();
        let mut doubtful = BTreeSet::new();
        let mut unfixed = None;
        for is_new in [false, true] {
            let mut group = members.to_vec();
            group.retain(|index| {
                let finding = &self.findings[*index];
                let may_be_there = matches!(finding.anchor, Anchor::WholeFile(_))
                    || candidates[*index].all().next().is_some();
                finding.is_new_file == is_new && may_be_there
            });
            if group.is_empty() {
                continue;
            }
            let event = self.write_of(text, lines.iter().copied().collect(), is_new);
            let judgement = checker.judge(principle, &event);
            let reported = reported.entry(is_new).or_default();
            reported.clone_from(&judgement.findings);
            if judgement.verdict == Verdict::Unknown {
                doubtful.extend(group.iter().copied());
            }
            // A run stops at 20 findings, so one that was not reported may only have been cut off.
            for index in group.into_iter().filter(|_| judgement.is_at_cap()) {
                let own: BTreeSet<usize> = candidates[index].all().collect();
                let is_there = |found: &Finding| found.line.is_some_and(|line| own.contains(&line));
                if reported.iter().any(is_there) {
                    continue;
                }
                let alone = self.write_of(text, own.iter().copied().collect(), is_new);
                let again = checker.judge(principle, &alone);
                if again.is_at_cap() || again.verdict == Verdict::Unknown {
                    doubtful.insert(index);
                }
                reported.extend(again.findings.into_iter().filter(is_there));
            }
            if judgement.verdict == Verdict::Fired {
                unfixed = Some(Unfixed {
                    principle,
                    event,
                    judgement,
                });
            }
        }

        let matches = self.match_up(members, candidates, reported);
        let version = checker.version_of(principle);
        let mut left = Vec::new();
        for (index, found) in members.iter().zip(matches) {
            let anchor = found.as_ref().map(|found| self.anchor_of(found));
            let finding = &mut self.findings[*index];
            // An edited detector may be silent about a line that nobody has touched.
            let is_doubtful = doubtful.contains(index)
                || (finding.version != version && finding.is_untouched(&self.lines));
            let outcome = match anchor {
                Some(anchor) => {
                    (finding.anchor, finding.version) = (anchor, version);
                    Outcome::Left
                }
                None if is_doubtful && finding.outcome != Outcome::Fixed => Outcome::Unknown,
                None => Outcome::Fixed,
            };
            finding.needs_check = false;
            checker.set_outcome(finding, outcome);
            left.extend(found);
        }
        left.sort();
        let mut unfixed = unfixed?;
        unfixed.judgement.findings = left;
        Some(unfixed)
    }

    /// For each of `members`, the reported finding that continues it. None is used twice.
    fn match_up(
        &self,
        members: &[usize],
        candidates: &[Candidates],
        mut reported: Reported,
    ) -> Vec<Option<Finding>> {
        use Likeness::{SameFirstLine, SamePlace, SameText, SharedLine};
        let mut matches = vec![None; members.len()];
        for likeness in [SameFirstLine, SharedLine, SameText, SamePlace] {
            for (index, found) in members.iter().zip(&mut matches) {
                if found.is_some() {
                    continue;
                }
                let lines = &candidates[*index].0[likeness as usize];
                let finding = &self.findings[*index];
                let anchor = &finding.anchor;
                let continues = |other: &Finding| match (anchor, other.line, likeness) {
                    (Anchor::WholeFile(_), None, SamePlace) => true,
                    (Anchor::WholeFile(_), None, _) => *anchor == self.anchor_of(other),
                    (Anchor::Lines { .. }, Some(first), SharedLine | SamePlace) => {
                        let range = first..=other.end_line.unwrap_or(first);
                        lines.iter().any(|line| range.contains(line))
                    }
                    (Anchor::Lines { .. }, Some(first), _) => lines.contains(&first),
                    _ => false,
                };
                let mut own = reported.get(&finding.is_new_file).into_iter().flatten();
                *found = own.find(|other| continues(other)).cloned();
                for list in reported.values_mut() {
                    let position = list.iter().position(|other| Some(other) == found.as_ref());
                    if let Some(position) = position {
                        list.remove(position);
                    }
                }
            }
        }
        matches
    }
}

impl FollowedFinding {
    /// Whether a new finding with this anchor is only this one again.
    pub(super) fn is_at(&self, anchor: &Anchor) -> bool {
        let first_line = |anchor: &Anchor| match anchor {
            Anchor::Lines { range, .. } => range.map(|(first, _)| first),
            Anchor::WholeFile(_) => None,
        };
        let is_on_same_line =
            first_line(anchor).is_some() && first_line(anchor) == first_line(&self.anchor);
        self.outcome != Outcome::Fixed && (is_on_same_line || self.anchor == *anchor)
    }

    fn is_untouched(&self, lines: &LineHashes) -> bool {
        matches!(self.anchor, Anchor::Lines { range: Some((first, _)), first_line_hash }
            if lines.get(first) == Some(first_line_hash))
    }

    fn candidates(&self, changes: &LineChanges, lines: &LineHashes) -> Candidates {
        let Anchor::Lines {
            range,
            first_line_hash,
        } = self.anchor
        else {
            return Candidates::default();
        };
        let [mut first_line, mut shared, mut same_text, mut same_place] = [const { Vec::new() }; 4];
        if let Some((first, last)) = range {
            first_line.extend(changes.kept_at(first));
            for fate in (first..=last).filter_map(|line| changes.fate_of(line)) {
                match fate {
                    LineFate::KeptAt(line) => shared.push(*line),
                    LineFate::ReplacedBy(lines) if same_place.last() < Some(&lines.start) => {
                        same_place.extend(lines.clone());
                    }
                    LineFate::ReplacedBy(_) => {}
                }
            }
        }
        if first_line.is_empty() {
            same_text.clone_from(&changes.added);
            same_text.retain(|line| lines.get(*line) == Some(first_line_hash));
        }
        Candidates([first_line, shared, same_text, same_place])
    }

    /// Renumbers the finding's lines. If the first has changed, only a check can find it again.
    fn move_lines(&mut self, changes: &LineChanges) {
        if let Anchor::Lines { range, .. } = &mut self.anchor {
            *range = range.and_then(|(first, last)| {
                let new_first = changes.kept_at(first)?;
                Some((new_first, changes.kept_at(last).unwrap_or(new_first)))
            });
        }
    }

    fn set_range(&mut self, new_range: Option<(usize, usize)>) {
        if let Anchor::Lines { range, .. } = &mut self.anchor {
            *range = new_range;
        }
    }
}
