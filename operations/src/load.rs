//! Builds the chosen principles for the operations that run them without their tests.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_bundler::{Build, Builder, Principle, Scope, hash_of};
use wa_common::{Diagnostic, parallel};
use wa_runtime::message::PrincipleResult;
use wa_runtime::{Detail, Event, EventFile, EventKind, Judgement, Project};

use crate::discover::{self, id_of};
use crate::{Observer, Progress, Result};

pub struct LoadedPrinciple {
    pub folder: PathBuf,
    pub principle: Principle,
    /// The codes that its own `package.json` allows.
    pub(crate) allow: Vec<String>,
    hash: OnceLock<String>,
}

impl LoadedPrinciple {
    pub fn handles(&self, kind: EventKind) -> bool {
        let built = self.principle.built.as_ref();
        built.is_some_and(|built| built.detector.handles(kind))
    }

    /// The verdict on a real event, with the real disk around it.
    pub fn judge(&self, event: &Arc<Event>) -> Judgement {
        self.judge_in(event, &Project::Disk)
    }

    pub(crate) fn judge_in(&self, event: &Arc<Event>, project: &Project) -> Judgement {
        match &self.principle.built {
            Some(built) => built.detector.judge(event, project),
            None => Judgement::unselected(),
        }
    }

    /// A principle that has a read handler and no write handler gets a written file as a read,
    /// except in a transcript, which has real reads.
    pub(crate) fn event_in_probe(&self, occurrence: &Occurrence) -> Arc<Event> {
        let event = &occurrence.event;
        if let Detail::Write { file, .. } = &event.detail
            && occurrence.origin.is_none()
            && !self.handles(EventKind::Write)
            && self.handles(EventKind::Read)
        {
            return Arc::new(Event {
                text: event.text.clone(),
                project: event.project.clone(),
                detail: Detail::Read(EventFile {
                    is_new: false,
                    ..file.clone()
                }),
            });
        }
        event.clone()
    }

    /// This principle's part in the agent's message.
    pub(crate) fn said<'a>(&'a self, judgement: &'a Judgement) -> PrincipleResult<'a> {
        PrincipleResult {
            id: &self.principle.id,
            hash: self.hash.get_or_init(|| hash_of(&self.principle.upload())),
            advice: &self.principle.advice,
            judgement,
        }
    }
}

/// A principle that does not build.
#[derive(Serialize, JsonSchema)]
pub struct BrokenPrinciple {
    pub id: String,
    pub problems: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// The earlier revision at which it was built, if it is not today's code that is broken.
    #[serde(skip)]
    pub revision: Option<String>,
}

impl BrokenPrinciple {
    pub(crate) fn new(folder: PathBuf, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            id: id_of(&folder),
            problems: texts(&diagnostics, Diagnostic::is_problem),
            diagnostics,
            folder,
            revision: None,
        }
    }
}

impl LoadedPrinciple {
    /// The principle that was built from `folder`, or why there is none.
    pub(crate) fn of(folder: &Path, build: Build) -> std::result::Result<Self, BrokenPrinciple> {
        let folder = folder.to_owned();
        if let Some(principle) = build.principle {
            return Ok(Self {
                folder,
                principle,
                allow: build.allow,
                hash: OnceLock::new(),
            });
        }
        Err(BrokenPrinciple::new(folder, build.diagnostics))
    }
}

/// The `wanted` diagnostics as the texts of a JSON report.
pub(crate) fn texts(diagnostics: &[Diagnostic], wanted: fn(&Diagnostic) -> bool) -> Vec<String> {
    let chosen = diagnostics.iter().filter(|diagnostic| wanted(diagnostic));
    chosen.map(Diagnostic::to_string).collect()
}

/// The chosen principles that build, and those that do not.
pub(crate) struct Selection {
    pub(crate) principles: Vec<Arc<LoadedPrinciple>>,
    pub(crate) broken: Vec<BrokenPrinciple>,
}

impl Selection {
    pub(crate) fn load<Part>(
        cwd: &Path,
        chosen: &[PathBuf],
        scope: Scope,
        observer: &mut dyn Observer<Part>,
    ) -> Result<Self> {
        let folders = discover::distinct(cwd, discover::principles(cwd, chosen, observer)?)?;
        let builder = Builder::default();
        let builds = parallel::map(&folders, |folder| builder.build(folder, scope));
        let mut selection = Self {
            principles: Vec::new(),
            broken: Vec::new(),
        };
        for (folder, build) in folders.iter().zip(builds) {
            match LoadedPrinciple::of(folder, build) {
                Ok(loaded) => selection.principles.push(Arc::new(loaded)),
                Err(broken) => {
                    observer.progress(Progress::Broken(&broken));
                    selection.broken.push(broken);
                }
            }
        }
        Ok(selection)
    }
}
