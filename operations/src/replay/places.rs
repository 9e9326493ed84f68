//! Files that are named, and places that a probe printed, as a source of events.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_activity::files::{self, FileAction};
use wa_activity::{Activity, NamedPlace, Occurrence, Step};
use wa_common::files::absolute;

use super::{Grouping, JudgedEvent, LoadedPrinciple, OpenSource, Replayed, Segment, replay};
use crate::{OperationError, Result};

/// An event that was taken out of a transcript.
pub(crate) struct RecordedPlace {
    pub(super) occurrence: Occurrence,
    /// The folder that stands for the one that the agent worked in.
    pub(super) dir: Option<PathBuf>,
}

/// The events of `arguments`, as one action. `dir` is the absolute folder that was probed.
pub(super) fn open(
    arguments: &[PathBuf],
    cwd: &Path,
    dir: Option<&Path>,
    action: &FileAction,
) -> Result<OpenSource> {
    if matches!(action, FileAction::Edit { .. }) && arguments.len() > 1 {
        return Err(OperationError::usage(
            "--before goes with one file",
            "for many edits, use --git",
        ));
    }
    let whole_file = |path| files::named(dir.unwrap_or(cwd), vec![path], action.clone()).into();
    let mut segments: Vec<Segment> = Vec::new();
    for argument in arguments {
        let path = absolute(cwd, argument);
        if path.is_dir() {
            return Err(OperationError::usage(
                format!("{} is a folder", argument.display()),
                "name files, choose principles with -p, or use `wa probe` on a folder",
            ));
        }
        if path.symlink_metadata().is_ok() {
            segments.push(whole_file(path));
            continue;
        }
        let place = parse(argument, cwd, dir, action)?;
        match (place.file(), action) {
            (_, FileAction::Write) => segments.extend(segments_of(&place, cwd, dir)?),
            (Some(file), _) => segments.push(Segment {
                named_line: place.line,
                ..whole_file(file.to_owned())
            }),
            (None, _) => {
                return Err(OperationError::usage(
                    format!("{} is a recorded event", argument.display()),
                    "leave out --new, --read, --deleted and --before",
                ));
            }
        }
    }
    Ok(one_action(segments))
}

/// The events at `place`, as `principles` got them in the probe that printed it.
pub(crate) fn events_at(
    place: &NamedPlace,
    principles: &[Arc<LoadedPrinciple>],
    cwd: &Path,
    dir: Option<&Path>,
) -> Result<Vec<JudgedEvent>> {
    let mut events = Vec::new();
    let source = one_action(segments_of(place, cwd, dir)?);
    replay(principles, source, cwd, |replayed| {
        if let Replayed::Event(judged) = replayed {
            events.push(*judged);
        }
        Ok(())
    })?;
    Ok(events)
}

fn one_action(segments: Vec<Segment>) -> OpenSource {
    OpenSource {
        total: segments.len(),
        segments,
        grouping: Grouping::OneAction,
        is_in_order: true,
    }
}

fn segments_of(place: &NamedPlace, cwd: &Path, dir: Option<&Path>) -> Result<Vec<Segment>> {
    let segment = |occurrence: Occurrence| Segment {
        offers_writes_as_reads: occurrence.origin.is_none(),
        recorded_place: occurrence.origin.is_some().then(|| RecordedPlace {
            occurrence: occurrence.clone(),
            dir: dir.map(Path::to_owned),
        }),
        named_line: place.line,
        activity: Activity::single(Step::Event(occurrence)),
    };
    let occurrences = place.occurrences(cwd, dir)?;
    Ok(occurrences.into_iter().map(segment).collect())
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
