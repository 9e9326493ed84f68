//! The principles of one call, and their verdicts within the time that they share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wa_activity::Occurrence;
use wa_bundler::{BuildCache, Builder, CachedPrinciple, Scope};
use wa_common::parallel;
use wa_runtime::message::{JudgedEvent, NotRun, PrincipleResult, WhyNotRun};
use wa_runtime::{Detector, EventKind, Judgement, Project, Stop};

use super::DetectorRemark;
use crate::BrokenPrinciple;
use crate::discover::id_of;

/// As in the plugin: after this, no further detector is started.
const DETECTORS_TIME: Duration = Duration::from_millis(1_500);
/// The plugin has nothing to build, so building has a time of its own. What was built by then is
/// kept, and the next call goes on with the rest.
const BUILDING_TIME: Duration = Duration::from_secs(5);

struct BoardMember {
    folder: PathBuf,
    principle: Arc<CachedPrinciple>,
}

impl BoardMember {
    fn said<'a>(&'a self, judgement: &'a Judgement) -> PrincipleResult<'a> {
        PrincipleResult {
            id: &self.principle.id,
            hash: &self.principle.hash,
            advice: &self.principle.advice,
            judgement,
        }
    }
}

pub(super) struct Board {
    pub cache: BuildCache,
    members: Vec<BoardMember>,
    pub broken: Vec<BrokenPrinciple>,
    /// The ids of those for whose build no time was left.
    unbuilt: Vec<String>,
    unselected: Judgement,
}

/// One detector on one event that it wants.
pub(super) struct DetectorRun<'a> {
    member: &'a BoardMember,
    event_index: usize,
    /// None when the time was up before its turn.
    judgement: Option<Judgement>,
}

impl Board {
    pub fn load(folders: &[PathBuf], cache: BuildCache) -> Self {
        let started = Instant::now();
        let builds = parallel::map(folders, |folder| {
            if started.elapsed() > BUILDING_TIME {
                return None;
            }
            Some(cache.principle(folder))
        });
        let mut board = Self {
            cache,
            members: Vec::new(),
            broken: Vec::new(),
            unbuilt: Vec::new(),
            unselected: Judgement::unselected(),
        };
        for (folder, build) in folders.iter().zip(builds) {
            match build {
                Some(Ok(principle)) => board.members.push(BoardMember {
                    folder: folder.clone(),
                    principle,
                }),
                Some(Err(diagnostics)) => {
                    let broken = BrokenPrinciple::new(folder.clone(), diagnostics);
                    board.broken.push(broken);
                }
                None => board.unbuilt.push(id_of(folder)),
            }
        }
        board
    }

    /// The runs come in the order of the events.
    pub fn judge(&self, occurrences: &[Occurrence]) -> Vec<DetectorRun<'_>> {
        let detectors = self.detectors_for(occurrences);
        let mut turns = Vec::new();
        for (event_index, occurrence) in occurrences.iter().enumerate() {
            for (member, detector) in &detectors {
                if detector.why_unselected(&occurrence.event).is_none() {
                    turns.push((event_index, *member, detector));
                }
            }
        }
        let started = Instant::now();
        parallel::map(&turns, |&(event_index, member, detector)| {
            let mut judgement = None;
            if started.elapsed() < DETECTORS_TIME {
                let event = &occurrences[event_index].event;
                judgement = Some(detector.judge(event, &Project::Disk));
            }
            DetectorRun {
                member,
                event_index,
                judgement,
            }
        })
    }

    fn detectors_for(&self, occurrences: &[Occurrence]) -> Vec<(&BoardMember, Detector)> {
        let kind_of = |occurrence: &Occurrence| occurrence.event.kind();
        let mut kinds: Vec<EventKind> = occurrences.iter().map(kind_of).collect();
        kinds.dedup();
        let mut detectors = Vec::new();
        for member in &self.members {
            if let Some(detector) = self.cache.detector(&member.principle, &kinds) {
                detectors.push((member, detector));
            }
        }
        detectors
    }

    /// Each event with what the principles made of it.
    pub fn judged_events<'a>(
        &'a self,
        occurrences: &'a [Occurrence],
        runs: &'a [DetectorRun<'a>],
    ) -> Vec<JudgedEvent<'a>> {
        let mut events = Vec::new();
        for occurrence in occurrences {
            events.push(JudgedEvent {
                event: &occurrence.event,
                said: Vec::new(),
            });
        }
        // The conversation has to learn that a principle builds again, even if no event is for it.
        if let Some(first) = events.first_mut() {
            for member in &self.members {
                first.said.push(member.said(&self.unselected));
            }
        }
        for run in runs {
            if let Some(judgement) = &run.judgement {
                events[run.event_index]
                    .said
                    .push(run.member.said(judgement));
            }
        }
        events
    }

    /// The principles that gave no verdict on some event that they may have wanted.
    pub fn not_run<'a>(&'a self, runs: &'a [DetectorRun<'a>]) -> Vec<NotRun<'a>> {
        let mut not_run = Vec::new();
        let mut add = |id, why| not_run.push(NotRun { id, why });
        for broken in &self.broken {
            add(&broken.id, WhyNotRun::DoesNotBuild);
        }
        for id in &self.unbuilt {
            add(id, WhyNotRun::NotReached);
        }
        for run in runs {
            if run.judgement.is_none() {
                add(&run.member.principle.id, WhyNotRun::NotReached);
            }
        }
        not_run
    }
}

/// What detectors logged or threw, from the first such run of each.
pub(super) fn remarks(runs: &[DetectorRun<'_>]) -> Vec<DetectorRemark> {
    let mut remarks: Vec<DetectorRemark> = Vec::new();
    for run in runs {
        let id = &run.member.principle.id;
        let Some(judgement) = &run.judgement else {
            continue;
        };
        let has_nothing_to_say = judgement.stop.is_none() && judgement.logs.lines.is_empty();
        if has_nothing_to_say || remarks.iter().any(|remark| remark.id == *id) {
            continue;
        }
        let stop = judgement.stop.as_ref();
        remarks.push(DetectorRemark {
            id: id.clone(),
            logged: judgement.logs.lines.clone(),
            failure: stop.map(|stop| failure(&run.member.folder, stop)),
        });
    }
    remarks
}

/// The cache has no source maps, so finding the place of a failure takes a build.
fn failure(folder: &Path, stop: &Stop) -> String {
    let build = Builder::default().build(folder, Scope::Detector);
    match build.principle.and_then(|principle| principle.built) {
        Some(built) => built.failure(stop),
        None => format!("the detector {stop}"),
    }
}
