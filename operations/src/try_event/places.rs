//! The `FILE` arguments of `wa try`: files, and places that a probe printed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_activity::files::{self, FileAction};
use wa_activity::{Activity, NamedPlace, Occurrence, Step};
use wa_common::files::absolute;
use wa_runtime::EventKind;

use super::TryRequest;
use crate::probe::EventSource;
use crate::{LoadedPrinciple, OperationError, Result};

pub(super) struct Places {
    /// The steps of each argument, until they are taken.
    steps: Vec<Activity>,
    /// The events that came from a place, and not from a plain path.
    named: Vec<NamedEvent>,
}

struct NamedEvent {
    occurrence: Occurrence,
    line: Option<usize>,
}

impl Places {
    pub(super) fn of(request: &TryRequest, cwd: &Path) -> Result<Self> {
        let dir = EventSource::folder(cwd, request.dir.as_deref())?;
        let dir = dir.as_deref();
        if request.before.is_some() && request.files.len() > 1 {
            return Err(OperationError::usage(
                "--before goes with one file",
                "for many edits, use --git",
            ));
        }
        let action = request.file_action()?;
        let mut places = Self {
            steps: Vec::new(),
            named: Vec::new(),
        };
        let steps_of_file =
            |path: PathBuf| files::named(dir.unwrap_or(cwd), vec![path], action.clone());
        for argument in &request.files {
            let path = absolute(cwd, argument);
            if path.is_dir() {
                return Err(OperationError::usage(
                    format!("{} is a folder", argument.display()),
                    "name files, choose principles with -p, or use `wa probe` on a folder",
                ));
            }
            if path.symlink_metadata().is_ok() {
                places.steps.push(steps_of_file(path));
                continue;
            }
            let place = parse(argument, cwd, dir, &action)?;
            match (place.file(), &action) {
                (_, FileAction::Write) => places.add(&place, cwd, dir)?,
                (Some(file), _) => places.steps.push(steps_of_file(file.to_owned())),
                (None, _) => {
                    return Err(OperationError::usage(
                        format!("{} is a recorded event", argument.display()),
                        "leave out --new, --read, --deleted and --before",
                    ));
                }
            }
        }
        Ok(places)
    }

    fn add(&mut self, place: &NamedPlace, cwd: &Path, dir: Option<&Path>) -> Result<()> {
        for occurrence in place.occurrences(cwd, dir)? {
            let step = Step::Event(occurrence.clone());
            self.steps.push(Activity::single(step));
            let line = place.line;
            self.named.push(NamedEvent { occurrence, line });
        }
        Ok(())
    }

    pub(super) fn take_activity(&mut self) -> Activity {
        Activity::new(std::mem::take(&mut self.steps).into_iter().flatten())
    }

    fn find(&self, occurrence: &Occurrence) -> Option<&NamedEvent> {
        // The text stays the same object when a write is turned into a read.
        let text = &occurrence.event.text;
        let mut named = self.named.iter();
        named.find(|named| Arc::ptr_eq(&named.occurrence.event.text, text))
    }

    /// The line that the place of this event named.
    pub(super) fn line_of(&self, occurrence: &Occurrence) -> Option<usize> {
        self.find(occurrence)?.line
    }

    /// A place must give the event that the probe gave, which for some principles is a read.
    pub(super) fn turn_into_read_if_probed_so(
        &self,
        occurrence: &mut Occurrence,
        principles: &[Arc<LoadedPrinciple>],
    ) {
        let handling = |kind| principles.iter().find(|loaded| loaded.handles(kind));
        if self.find(occurrence).is_some()
            && handling(EventKind::Write).is_none()
            && let Some(reader) = handling(EventKind::Read)
        {
            occurrence.event = reader.event_in_probe(occurrence);
        }
    }
}

fn parse(
    argument: &Path,
    cwd: &Path,
    dir: Option<&Path>,
    action: &FileAction,
) -> Result<NamedPlace> {
    NamedPlace::parse(&argument.to_string_lossy(), cwd, dir).map_err(|error| match action {
        FileAction::Delete => OperationError::usage(
            error.to_string(),
            "--deleted needs the file as it was; for what is gone already, use --git",
        ),
        _ => error.into(),
    })
}
