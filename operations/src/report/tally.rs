//! Counts a journal's entries, which may come in any order. It keeps a few numbers for each
//! finding, and nothing of its text.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::effect::{Cluster, effect};
use super::{Counts, Day, OutcomeReport, PrincipleOutcomes, Version, Withheld};
use crate::journal::{Entry, EntryKind};
use crate::replay::Outcome;

const MICROSECONDS_A_DAY: i64 = 86_400_000_000;

/// Gives each distinct text a number, in the order of their first use.
#[derive(Default)]
struct Numbering(HashMap<String, u32>);

impl Numbering {
    fn number(&mut self, text: &str) -> u32 {
        if let Some(number) = self.0.get(text) {
            return *number;
        }
        let number = self.0.len() as u32;
        self.0.insert(text.to_owned(), number);
        number
    }
}

/// The entries of one version of a principle in one conversation. The order of the fields is that
/// in which groups are sorted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    principle: u32,
    conversation: u32,
    version: u32,
    arm: Arm,
}

/// Only conversations that chance has divided can be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arm {
    /// The principle had no `withhold` setting.
    NoTrial,
    Advised,
    Withheld,
}

/// What one entry adds to its group. A million of these are held at once, so they are small.
#[derive(Clone, Copy)]
struct Mark {
    group: Group,
    time: i64,
    kind: EntryKind,
    /// The followed finding's number, a count of findings, or bytes.
    number: u32,
    outcome: Outcome,
    repeated: bool,
}

#[derive(Default)]
struct Presence {
    conversations: Vec<u32>,
    /// The time of the last entry that lists the principle, and its status there.
    last: (i64, Status),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Running,
    Broken,
    Retired,
}

#[derive(Default)]
pub(super) struct Tally {
    principles: Numbering,
    conversations: Numbering,
    versions: Numbering,
    marks: Vec<Mark>,
    presence: HashMap<u32, Presence>,
}

/// The counts of one principle, while they are added up.
#[derive(Default)]
struct PrincipleTally {
    /// By conversation.
    by_arm: BTreeMap<(Arm, u32), Counts>,
    /// The time of each version's first entry, and its counts with the advice.
    by_version: BTreeMap<u32, (i64, Counts)>,
}

impl Tally {
    pub(super) fn add(&mut self, entry: &Entry<'_>, time: Timestamp) {
        let conversation = self.conversations.number(entry.conversation);
        let time = time.as_microsecond();
        for (ids, status) in [
            (&entry.running, Status::Running),
            (&entry.broken, Status::Broken),
            (&entry.retired, Status::Retired),
        ] {
            for id in ids {
                let principle = self.principles.number(id);
                let presence = self.presence.entry(principle).or_default();
                presence.last = presence.last.max((time, status));
                let is_new = presence.conversations.last() != Some(&conversation);
                if status == Status::Running && is_new {
                    presence.conversations.push(conversation);
                }
            }
        }
        if entry.principle.is_empty() {
            return;
        }
        let group = Group {
            principle: self.principles.number(entry.principle),
            conversation,
            version: self.versions.number(entry.hash),
            arm: match (entry.withheld, entry.withhold) {
                (true, _) => Arm::Withheld,
                (false, Some(_)) => Arm::Advised,
                (false, None) => Arm::NoTrial,
            },
        };
        let number = entry.finding.or(entry.findings).or(entry.bytes);
        self.marks.push(Mark {
            group,
            time,
            kind: entry.kind,
            number: number.unwrap_or_default(),
            outcome: entry.outcome.unwrap_or(Outcome::Unknown),
            repeated: entry.repeated,
        });
    }

    pub(super) fn finish(mut self) -> OutcomeReport {
        // A finding's entries come together, in the order of time.
        let finding_of = |mark: &Mark| {
            let is_followed = matches!(mark.kind, EntryKind::Finding | EntryKind::Outcome);
            let Group {
                principle,
                conversation,
                ..
            } = mark.group;
            (principle, conversation, is_followed.then_some(mark.number))
        };
        let is_outcome = |mark: &Mark| mark.kind == EntryKind::Outcome;
        self.marks
            .sort_unstable_by_key(|mark| (finding_of(mark), mark.time, is_outcome(mark)));

        let ids: BTreeMap<&String, &u32> = self.principles.0.iter().collect();
        let hashes: HashMap<u32, &String> = self.versions.0.iter().map(|(a, b)| (*b, a)).collect();
        let mut days: BTreeMap<i64, Day> = BTreeMap::new();
        let mut total = Counts::default();
        let mut principles = Vec::new();
        for (id, number) in ids {
            let end_of = |last| {
                self.marks
                    .partition_point(|mark| mark.group.principle < last)
            };
            let marks = &self.marks[end_of(*number)..end_of(number + 1)];
            let mut tally = PrincipleTally::default();
            let is_same = |one: &Mark, next: &Mark| {
                finding_of(one).2.is_some() && finding_of(one) == finding_of(next)
            };
            for marks in marks.chunk_by(is_same) {
                let (first, counts) = (&marks[0], counts_of(marks));
                tally.add(first, &counts);
                if first.group.arm != Arm::Withheld && counts.findings > 0 {
                    let day = days.entry(first.time / MICROSECONDS_A_DAY).or_default();
                    day.findings += counts.findings;
                    day.fixed += counts.fixed;
                    day.left += counts.left;
                }
            }
            let presence = self.presence.remove(number).unwrap_or_default();
            let outcomes = tally.finish(id, presence, &hashes);
            if outcomes.is_retired && outcomes.conversations == 0 {
                continue;
            }
            total.add(&outcomes.counts);
            principles.push(outcomes);
        }
        let named = |(number, day): (i64, Day)| Day {
            day: date_of(number * MICROSECONDS_A_DAY),
            ..day
        };
        OutcomeReport {
            conversations: self.conversations.0.len(),
            principles,
            total,
            actions: Vec::new(),
            days: days.into_iter().map(named).collect(),
            project: None,
            unread_lines: 0,
        }
    }
}

/// What one entry counts for, or all entries of one followed finding.
fn counts_of(marks: &[Mark]) -> Counts {
    let mut counts = Counts::default();
    let (Some(first), Some(last)) = (marks.first(), marks.last()) else {
        return counts;
    };
    match first.kind {
        EntryKind::Finding => {
            counts.findings = 1;
            match last.outcome {
                Outcome::Fixed => counts.fixed = 1,
                Outcome::Left => counts.left = 1,
                Outcome::Unknown => counts.unknown = 1,
            }
        }
        EntryKind::Fired => {
            counts.findings = first.number as usize;
            counts.other_firings = 1;
            counts.repeated = usize::from(first.repeated);
        }
        EntryKind::Blocked => counts.blocked = 1,
        EntryKind::SentBack => counts.sent_back = 1,
        EntryKind::Shown => counts.context_bytes = first.number as usize,
        EntryKind::Failed => counts.failed = 1,
        // An outcome comes first only if its finding is older than the report.
        EntryKind::Outcome | EntryKind::Principles | EntryKind::Other => {}
    }
    counts
}

impl PrincipleTally {
    fn add(&mut self, mark: &Mark, counts: &Counts) {
        let Group {
            conversation,
            version,
            arm,
            ..
        } = mark.group;
        self.by_arm
            .entry((arm, conversation))
            .or_default()
            .add(counts);
        if arm != Arm::Withheld {
            let start = (mark.time, Counts::default());
            let (since, of_version) = self.by_version.entry(version).or_insert(start);
            *since = mark.time.min(*since);
            of_version.add(counts);
        }
    }

    fn finish(
        self,
        id: &str,
        mut presence: Presence,
        hashes: &HashMap<u32, &String>,
    ) -> PrincipleOutcomes {
        let mut counts = Counts::default();
        let mut withheld: Option<Withheld> = None;
        for ((arm, conversation), of_conversation) in &self.by_arm {
            presence.conversations.push(*conversation);
            if *arm != Arm::NoTrial {
                withheld.get_or_insert_default();
            }
            match &mut withheld {
                Some(withheld) if *arm == Arm::Withheld => {
                    withheld.conversations += usize::from(of_conversation.findings > 0);
                    withheld.counts.add(of_conversation);
                }
                _ => counts.add(of_conversation),
            }
        }
        presence.conversations.sort_unstable();
        presence.conversations.dedup();

        let mut by_time: Vec<_> = self.by_version.iter().collect();
        by_time.retain(|(_, (_, counts))| counts.findings > 0);
        by_time.sort_by_key(|(_, (since, _))| *since);
        let version = |(number, (since, counts)): (&u32, &(i64, Counts))| Version {
            hash: hashes[number].clone(),
            since: date_of(*since),
            counts: *counts,
        };
        let was_edited = by_time.len() > 1;
        PrincipleOutcomes {
            id: id.to_owned(),
            counts,
            conversations: presence.conversations.len(),
            is_broken: presence.last.1 == Status::Broken,
            is_retired: presence.last.1 == Status::Retired,
            effect: effect(&self.clusters(Arm::Advised), &self.clusters(Arm::Withheld)),
            withheld,
            versions: by_time
                .into_iter()
                .filter(|_| was_edited)
                .map(version)
                .collect(),
        }
    }

    fn clusters(&self, wanted: Arm) -> Vec<Cluster> {
        let has_outcomes = self.by_arm.values().any(|one| one.share_fixed().is_some());
        let cluster = |counts: &Counts| {
            let (good, all) = match has_outcomes {
                true => (counts.fixed, counts.fixed + counts.left),
                false => (counts.other_firings - counts.repeated, counts.other_firings),
            };
            (all > 0).then_some(Cluster {
                good: good as f64,
                all: all as f64,
            })
        };
        let of_arm = self.by_arm.range((wanted, 0)..=(wanted, u32::MAX));
        of_arm.filter_map(|(_, counts)| cluster(counts)).collect()
    }
}

fn date_of(microseconds: i64) -> String {
    let time = Timestamp::from_microsecond(microseconds).unwrap_or_default();
    time.strftime("%Y-%m-%d").to_string()
}
