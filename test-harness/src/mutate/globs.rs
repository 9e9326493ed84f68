//! Why no test noticed that a handler lost a glob.
//!
//! The globs are read from the loaded detector, so it does not matter how the source names, imports
//! or computes them.

use wa_runtime::Detector;
use wa_runtime::globs::Globs;

use super::mutant::{Hint, quote};
use crate::TestRun;

/// What a glob does to the tests' files, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GlobEffect {
    NoFileMatches,
    /// A tested file matches, but the other globs decide the same for it.
    OthersAgree,
    /// The glob decides whether the handler runs on a tested file.
    Decides,
}

#[derive(Default)]
pub(super) struct DroppedGlobs {
    globs: Vec<String>,
    effect: Option<GlobEffect>,
    /// Some handler lost its last selecting glob, and so wants every file.
    widens: bool,
}

impl DroppedGlobs {
    /// Adds what the handlers lost from `before` to `after`, held against the files of `tests`.
    pub fn compare(&mut self, before: &Detector, after: &Detector, tests: &TestRun) {
        if before.handlers().count() != after.handlers().count() {
            return;
        }
        for (old, new) in before.handlers().zip(after.handlers()) {
            if new.globs.iter().any(|glob| !old.globs.contains(glob)) {
                continue;
            }
            let old_globs = Globs::new(&old.globs);
            let new_globs = Globs::new(&new.globs);
            for glob in old.globs.iter().filter(|glob| !new.globs.contains(glob)) {
                if !self.globs.contains(glob) {
                    self.globs.push(glob.clone());
                }
                self.widens |=
                    !is_exclusion(glob) && new.globs.iter().all(|kept| is_exclusion(kept));
                let alone = Globs::new(&[glob.strip_prefix('!').unwrap_or(glob).to_owned()]);
                let mut effect = GlobEffect::NoFileMatches;
                let calls = tests.calls().filter(|call| call.kind == old.event);
                for path in calls.filter_map(|call| call.path.as_deref()) {
                    if old_globs.selects(path) != new_globs.selects(path) {
                        effect = GlobEffect::Decides;
                    } else if alone.selects(path) {
                        effect = effect.max(GlobEffect::OthersAgree);
                    }
                }
                self.effect = self.effect.max(Some(effect));
            }
        }
    }

    /// None when no glob was dropped.
    pub fn hint(&self) -> Option<Hint> {
        let are_exclusions = self.globs.iter().all(|glob| is_exclusion(glob));
        let sentence = match (self.effect?, are_exclusions) {
            _ if self.widens => {
                "no test needs a file outside {} to be left alone: add one with text that would \
                 fire"
            }
            (GlobEffect::NoFileMatches, true) => "no test has a file that {} leaves out",
            (GlobEffect::OthersAgree, true) => {
                "other globs also leave out the tested files that {} does: add one that only it \
                 leaves out, or remove it"
            }
            (GlobEffect::Decides, true) => {
                "the tests also pass when {} lets their files in: give one text that would fire"
            }
            (GlobEffect::NoFileMatches, false) => "no test has a file that {} selects",
            (GlobEffect::OthersAgree, false) => {
                "other globs decide the tested files that {} matches: add one that only it \
                 selects, or remove it"
            }
            (GlobEffect::Decides, false) => {
                "no test needs a finding in a file that only {} selects"
            }
        };
        let mut quoted = Vec::new();
        for glob in &self.globs {
            if !self.widens || !is_exclusion(glob) {
                quoted.push(quote(glob));
            }
        }
        Some(Hint::new(sentence, quoted.join(", ")))
    }
}

fn is_exclusion(glob: &str) -> bool {
    glob.starts_with('!')
}
