//! Takes a real event out of its repository, so that it can be replayed anywhere.

use std::collections::BTreeSet;
use std::sync::Arc;

use wa_activity::Occurrence;
use wa_bundler::Built;
use wa_common::text::quoted;
use wa_runtime::{
    Detail, Event, Judgement, Memory, Project, Recording, SeenPath, SeenPaths, TEST_ROOT,
};
use wa_test_harness::answers::KeptEvent;

use super::privacy::{Access, Privacy, working_folder};
use crate::Result;

/// One run of a detector on a real event, without the text of any private file.
pub(super) struct RecordedRun {
    pub(super) kept: KeptEvent,
    /// What the detector found with everything in place.
    pub(super) judgement: Judgement,
}

impl RecordedRun {
    pub(super) fn new(
        built: &Built,
        occurrence: &Occurrence,
        memory: &Memory,
        privacy: &Privacy,
    ) -> Result<Self> {
        let event = occurrence.event.clone();
        let recording = Arc::new(Recording::default());
        let has_files = matches!(occurrence.project(), Project::Disk);
        let project = if has_files {
            Project::Recording(recording.clone())
        } else {
            Project::Empty
        };
        let judgement = built.detector.judge_with_memory(&event, &project, memory);

        let mut seen = SeenPaths::new();
        let mut withheld = BTreeSet::new();
        for (path, mut what) in recording.take() {
            let has_content = matches!(what, SeenPath::Text(_) | SeenPath::ListedFolder);
            if has_content && privacy.access(occurrence, &path)? != Access::Allowed {
                withheld.insert(path.clone());
                if let SeenPath::Text(text) = &mut what {
                    *text = "".into();
                }
            }
            // A folder comes before its entries. The names in a private one are private too.
            let (folder, _) = path.rsplit_once('/').unwrap_or_default();
            if has_content || !withheld.contains(folder) {
                seen.insert(path, what);
            }
        }
        let kept = KeptEvent {
            event,
            memory: memory.clone(),
            seen: has_files.then(|| Arc::new(seen)),
            withheld,
        };
        Ok(Self { kept, judgement })
    }

    /// The first form of what was recorded whose replay `agrees`. A private file is first tried as
    /// empty, and then as missing. The paths of this machine are stored only if they matter.
    pub(super) fn replayable(
        &self,
        built: &Built,
        agrees: impl Fn(&Judgement) -> bool,
    ) -> Option<KeptEvent> {
        let kept = &self.kept;
        let mut forms = vec![moved_to_test_root(kept), kept.clone()];
        if let Some(seen) = kept.seen.as_ref().filter(|_| !kept.withheld.is_empty()) {
            let mut seen = SeenPaths::clone(seen);
            for path in &kept.withheld {
                seen.insert(path.clone(), SeenPath::Missing);
            }
            let without = KeptEvent {
                seen: Some(Arc::new(seen)),
                ..kept.clone()
            };
            forms.extend([moved_to_test_root(&without), without]);
        }
        let stops = self.judgement.stop.is_some();
        forms.into_iter().find(|form| {
            let (replayed, _) = form.judge(built);
            replayed.stop.is_some() == stops && agrees(&replayed)
        })
    }
}

fn root_of(event: &Event) -> String {
    let root = event.project.clone();
    let root = root.unwrap_or_else(|| working_folder(event));
    root.trim_end_matches('/').to_owned()
}

/// `memory` with the paths in it moved from the project of `event` to the tests' root.
pub(super) fn moved_memory(memory: &Memory, event: &Event) -> Memory {
    let root = quoted(&root_of(event));
    let root = root.trim_end_matches('"');
    let json = serde_json::to_string(memory).unwrap_or_default();
    let moved = json.replace(&format!("{root}/"), &format!("\"{TEST_ROOT}/"));
    serde_json::from_str(&moved).unwrap_or_else(|_| memory.clone())
}

fn moved_to_test_root(kept: &KeptEvent) -> KeptEvent {
    let root = root_of(&kept.event);
    let moved = |path: &str| {
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        match path.strip_prefix(&root) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{TEST_ROOT}{rest}"),
            // A search upward looks into each folder above, and the tests' root has only one.
            _ if root.starts_with(&format!("{folder}/")) => format!("/{name}"),
            _ => path.to_owned(),
        }
    };
    let mut event = Event::clone(&kept.event);
    let own_path = own_path(&mut event.detail);
    *own_path = moved(own_path);
    event.project = event.project.as_deref().map(moved);

    let move_all = |seen: &Arc<SeenPaths>| {
        let mut all = SeenPaths::new();
        for (path, what) in seen.iter() {
            let known = all.entry(moved(path)).or_insert(SeenPath::Missing);
            if *known == SeenPath::Missing {
                *known = what.clone();
            }
        }
        Arc::new(all)
    };
    KeptEvent {
        event: Arc::new(event),
        memory: moved_memory(&kept.memory, &kept.event),
        seen: kept.seen.as_ref().map(move_all),
        withheld: kept.withheld.iter().map(|path| moved(path)).collect(),
    }
}

/// The absolute path of the event's file, or else of the working folder.
pub(super) fn own_path(detail: &mut Detail) -> &mut String {
    match detail {
        Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file) => &mut file.path,
        Detail::Prompt { cwd }
        | Detail::Command { cwd }
        | Detail::Output { cwd, .. }
        | Detail::Tool { cwd, .. }
        | Detail::Result { cwd, .. }
        | Detail::Stop { cwd } => cwd,
    }
}
