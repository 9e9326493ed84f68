//! What a probe counts. It keeps a few samples and no texts, so memory does not grow with the repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wa_bundler::Principle;
use wa_common::files::slashed;
use wa_common::text::shorten;
use wa_runtime::disk::NoEvent;
use wa_runtime::message::bullets;
use wa_runtime::{Event, Finding, Judgement, Verdict};

const MOST_SAMPLES: usize = 10;
const MOST_CHANGES: usize = 500;
/// A principle is judged too broad only on at least this many selected files.
const ENOUGH_FILES: usize = 10;
/// Two principles overlap when they share this many lines, and half the lines of one.
const ENOUGH_SHARED: usize = 3;

/// One principle on one event, today and at the earlier revision.
pub struct Judged {
    pub index: usize,
    pub now: Judgement,
    pub then: Option<Judgement>,
}

#[derive(Serialize)]
pub struct Sample {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub findings: Vec<Finding>,
    /// As the agent would read them.
    #[serde(skip)]
    pub places: Vec<String>,
    /// For each finding, its line with the ones around it.
    #[serde(skip)]
    pub lines: Vec<Vec<(usize, String)>>,
}

impl Sample {
    fn new(event: &Event, commit: Option<&str>, findings: Vec<Finding>) -> Self {
        let around = |finding: &Finding| {
            let numbers = finding
                .line
                .map(|it| it.saturating_sub(1)..=finding.end_line.unwrap_or(it).min(it + 8) + 1);
            numbers
                .into_iter()
                .flatten()
                .filter_map(|it| {
                    Some((
                        it,
                        shorten(event.line(it, finding.removed)?.trim_end(), 300),
                    ))
                })
                .collect()
        };
        let (path, commit) = (
            event.path().unwrap_or_default().to_owned(),
            commit.map(str::to_owned),
        );
        Self {
            path,
            commit,
            places: bullets(event, &findings),
            lines: findings.iter().map(around).collect(),
            findings,
        }
    }

    /// The path, and the commit if there is one.
    pub fn title(&self) -> String {
        self.commit
            .as_ref()
            .map_or_else(|| self.path.clone(), |it| format!("{} at {it}", self.path))
    }
}

/// A count of findings, with the first places.
#[derive(Default)]
pub struct Listed {
    pub count: usize,
    pub samples: Vec<Sample>,
}

impl Listed {
    fn add(&mut self, most: usize, event: &Event, commit: Option<&str>, findings: Vec<Finding>) {
        self.count += findings.len();
        if !findings.is_empty() && self.samples.len() < most {
            self.samples.push(Sample::new(event, commit, findings));
        }
    }
}

pub struct Row<'a> {
    pub principle: &'a Principle,
    pub selected: usize,
    pub fired: usize,
    pub unknown: usize,
    /// In milliseconds, with the path.
    pub slowest: Option<(f64, String)>,
    pub found: Listed,
    pub gained: Listed,
    pub lost: Listed,
    /// The first paths on which it was unknown, with why.
    pub failures: Vec<(String, String)>,
    /// The first path on which the checks left something out, with what.
    pub dropped: Option<(String, String)>,
    lines: usize,
}

impl Row<'_> {
    /// It describes the language, not a mistake.
    pub fn is_too_broad(&self) -> bool {
        self.selected >= ENOUGH_FILES && self.fired * 2 > self.selected
    }

    pub fn is_ok(&self) -> bool {
        self.unknown == 0 && !self.is_too_broad()
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.fired as f64 / self.selected.max(1) as f64
    }

    fn add(
        &mut self,
        event: &Event,
        commit: Option<&str>,
        now: Judgement,
        then: Option<Judgement>,
    ) {
        let path = || event.path().unwrap_or_default().to_owned();
        // An unknown run found nothing only for lack of time, so it neither gains nor loses.
        if let Some(then) = then.filter(|it| it.stop.is_none() && now.stop.is_none()) {
            let only_in = |a: &Judgement, b: &Judgement| {
                a.findings
                    .iter()
                    .filter(|it| !b.findings.contains(it))
                    .cloned()
                    .collect()
            };
            self.gained
                .add(MOST_CHANGES, event, commit, only_in(&now, &then));
            self.lost
                .add(MOST_CHANGES, event, commit, only_in(&then, &now));
        }
        if now.verdict == Verdict::Unselected {
            return;
        }
        self.selected += 1;
        self.fired += usize::from(now.verdict == Verdict::Fired);
        if self.slowest.as_ref().is_none_or(|(ms, _)| now.ms() > *ms) {
            self.slowest = Some((now.ms(), path()));
        }
        if let Some((built, stop)) = self.principle.built.as_ref().zip(now.stop.as_ref()) {
            self.unknown += 1;
            self.failures
                .extend((self.unknown <= MOST_SAMPLES).then(|| (path(), built.failure(stop))));
        }
        if self.dropped.is_none() {
            self.dropped = now.dropped.first().map(|it| (path(), it.to_string()));
        }
        self.found.add(MOST_SAMPLES, event, commit, now.findings);
    }
}

pub struct Tally<'a> {
    pub events: usize,
    pub rows: Vec<Row<'a>>,
    pub against: Option<String>,
    /// For each reason that a file gave no event, how many did not, and the first.
    pub skipped: BTreeMap<String, (usize, String)>,
    shared_lines: BTreeMap<(usize, usize), usize>,
}

impl<'a> Tally<'a> {
    pub fn new(principles: &'a [(PathBuf, Principle)], against: Option<String>) -> Self {
        let row = |(_, principle): &'a (PathBuf, Principle)| Row {
            principle,
            selected: 0,
            fired: 0,
            unknown: 0,
            slowest: None,
            found: Listed::default(),
            gained: Listed::default(),
            lost: Listed::default(),
            failures: Vec::new(),
            dropped: None,
            lines: 0,
        };
        Self {
            events: 0,
            rows: principles.iter().map(row).collect(),
            against,
            skipped: BTreeMap::new(),
            shared_lines: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, event: &Event, commit: Option<&str>, judged: Vec<Judged>) {
        self.events += 1;
        let mut by_line: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
        for Judged { index, now, then } in judged {
            for place in now
                .findings
                .iter()
                .filter_map(|it| Some((it.line?, it.removed)))
            {
                let earlier = by_line.entry(place).or_default();
                if earlier.last() != Some(&index) {
                    earlier.iter().for_each(|other| {
                        *self.shared_lines.entry((*other, index)).or_default() += 1
                    });
                    earlier.push(index);
                    self.rows[index].lines += 1;
                }
            }
            self.rows[index].add(event, commit, now, then);
        }
    }

    pub fn skip(&mut self, path: &Path, why: &NoEvent) {
        self.skipped
            .entry(why.to_string())
            .or_insert_with(|| (0, slashed(path)))
            .0 += 1;
    }

    pub fn is_ok(&self) -> bool {
        self.rows.iter().all(Row::is_ok)
    }

    /// The pairs that keep firing on the same lines, with the count of those.
    pub fn overlaps(&self) -> impl Iterator<Item = (&str, &str, usize)> {
        self.shared_lines.iter().filter_map(|((a, b), shared)| {
            let (a, b) = (&self.rows[*a], &self.rows[*b]);
            (*shared >= ENOUGH_SHARED && shared * 2 >= a.lines.min(b.lines)).then_some((
                &*a.principle.id,
                &*b.principle.id,
                *shared,
            ))
        })
    }
}
