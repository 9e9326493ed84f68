//! `wa probe`: how often and where principles fire in a real repository.

mod files;
mod html;
mod report;
mod tally;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use wa_bundler::{Builder, Principle, Scope};
use wa_common::parallel;
use wa_runtime::{Detail, Event, EventKind, Judgement, Project, Verdict};

use crate::discover::{self, Loaded};
use crate::error::{Error, Exit, Result, write_file};
use crate::git::Repository;
use crate::ui::{Progress, Ui};
use files::Files;
use tally::{Judged, Tally};

/// Measure how often and where principles fire in a real repository
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wa probe ../app -p use-clock\n  wa probe ../app --commits 200 --against HEAD --html probe.html"
)]
pub struct Args {
    /// Every file below it that git does not ignore becomes an event
    dir: PathBuf,
    /// The principles to run, repeatable [default: the working folder]
    #[arg(short = 'p', long = "principle", value_name = "PATH")]
    principles: Vec<PathBuf>,
    /// Use its last N commits as edits, in place of whole files
    #[arg(long, value_name = "N", value_parser = |it: &str| it.parse::<NonZeroUsize>().map_err(|_| "it must be 1 or more"))]
    commits: Option<NonZeroUsize>,
    /// Also run the detectors as they were at this revision of their own repository, and list what changed
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Write one self-contained page with the fire rates and the findings
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let (started, folder) = (Instant::now(), ui.resolve(&args.dir));
    if !folder.is_dir() {
        return Err(Error::usage(
            format!("{} is not a folder", args.dir.display()),
            "name the repository to probe; `wa try` takes single files",
        ));
    }
    let mut loaded = Loaded::new(ui, &args.principles, Scope::Detector)?;
    let earlier = args
        .against
        .as_ref()
        .map(|it| as_they_were(ui, &mut loaded, it))
        .transpose()?;
    let files = Files::of(&folder, args.commits)?;

    let mut tally = Tally::new(&loaded.principles, args.against.clone());
    let mut progress = Progress::new(files.items.len(), "files");
    let judge_all = |item: &files::Item| {
        let event = files.event(item)?.map(Arc::new);
        let judged = event.iter().flat_map(|event| {
            loaded
                .principles
                .iter()
                .enumerate()
                .filter_map(|(index, (_, principle))| {
                    let now = judge(Some(principle), event);
                    let then = earlier.as_ref().map(|it| judge(it[index].as_ref(), event));
                    let ran = [Some(&now), then.as_ref()]
                        .into_iter()
                        .flatten()
                        .any(|it| it.verdict != Verdict::Unselected);
                    ran.then_some(Judged { index, now, then })
                })
        });
        let judged: Vec<Judged> = judged.collect();
        Ok(event.map(|it| (it, judged)))
    };
    let mut items = files.items.iter();
    parallel::for_each(&files.items, judge_all, |result| {
        match (result, items.next()) {
            (Ok(Some((event, judged))), Some(item)) => tally.add(&event, item.commit(), judged),
            (Err(why), Some(item)) => tally.skip(
                item.path().strip_prefix(&folder).unwrap_or(item.path()),
                &why,
            ),
            _ => {}
        }
        progress.step();
        ControlFlow::Continue(())
    });
    drop(progress);

    let mut result = report::json(&tally);
    result["broken"] = loaded.broken.clone().into();
    result["ok"] = (loaded.broken.is_empty() && tally.is_ok()).into();
    if let Some(path) = &args.html {
        write_file(
            &ui.resolve(path),
            html::page(&tally, &discover::id_of(&folder))?,
        )?;
    }
    if args.json {
        ui.say_json(&result)
    } else {
        ui.say(report::text(&ui.out, &tally, started.elapsed()))
    }
    Ok(Exit::from_ok(result["ok"] == true))
}

/// A principle without a write handler gets a written file as a read.
fn judge(principle: Option<&Principle>, event: &Arc<Event>) -> Judgement {
    let Some(detector) = principle
        .and_then(|it| it.built.as_ref())
        .map(|it| &it.detector)
    else {
        return Judgement::unselected();
    };
    match &event.detail {
        Detail::Write { file, .. }
            if !detector.handles(EventKind::Write) && detector.handles(EventKind::Read) =>
        {
            let file = wa_runtime::EventFile {
                is_new: false,
                ..file.clone()
            };
            detector.judge(
                &Arc::new(Event {
                    text: event.text.clone(),
                    project: event.project.clone(),
                    detail: Detail::Read(file),
                }),
                &Project::Disk,
            )
        }
        _ => detector.judge(event, &Project::Disk),
    }
}

/// Each loaded principle at `revision`, or None if it did not exist then. One that did not build counts as broken.
fn as_they_were(ui: &Ui, loaded: &mut Loaded, revision: &str) -> Result<Vec<Option<Principle>>> {
    let scratch =
        tempfile::tempdir().map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
    let (builder, mut exported, mut earlier) = (Builder::default(), Vec::new(), Vec::new());
    for folder in loaded
        .principles
        .iter()
        .map(|(it, _)| it.clone())
        .collect::<Vec<_>>()
    {
        let repository = Repository::around(&folder)?;
        let known = exported.iter().position(|it| *it == repository.root);
        // The root keeps its name, which is the id when the repository is one principle.
        let root = scratch
            .path()
            .join(known.unwrap_or(exported.len()).to_string())
            .join(discover::id_of(&repository.root));
        if known.is_none() {
            repository.export(&repository.commit(revision)?, &root)?;
            exported.push(repository.root.clone());
        }
        let copy = root.join(folder.strip_prefix(&repository.root).unwrap_or(&folder));
        if discover::is_principle(&copy) {
            earlier.push(loaded.take(
                ui,
                &folder,
                &format!("does not build at {revision}"),
                builder.build_copy(&copy, &folder),
            ));
        } else {
            ui.tell(format!(
                "note: {} did not exist at {}, so all its findings are gained",
                discover::id_of(&folder),
                crate::ui::safe_line(revision)
            ));
            earlier.push(None);
        }
    }
    Ok(earlier)
}
