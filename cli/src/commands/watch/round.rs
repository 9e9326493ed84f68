//! One round of watch mode, in a child process. When it ends, so does any detector that is stuck, and its memory.

use std::io::{self, BufRead, BufReader, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wa_bundler::inputs::Inputs;

use super::stamp;
use crate::commands::own_program;
use crate::commands::test::outcome::{Outcome, Settings};
use crate::commands::test::pretty;
use crate::commands::test::totals::Totals;
use crate::discover::id_of;
use crate::error::{Error, Exit, Result};
use crate::ui::{Painter, Ui};

pub const ROUND_ARGUMENT: &str = "--watch-round";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub folders: Vec<PathBuf>,
    pub settings: Settings,
    pub colour: bool,
    pub json: bool,
}

/// All that the watcher keeps of one principle's run.
#[derive(Serialize, Deserialize)]
pub struct Ran {
    pub folder: PathBuf,
    /// Its report, or nothing when a filter passed it over.
    pub text: String,
    pub json: Value,
    pub totals: Totals,
    /// Of its own files, as the round read them.
    pub stamp: u64,
    pub inputs: Inputs,
}

impl Ran {
    fn of(outcome: Outcome, painter: &Painter, wants_json: bool) -> Self {
        let parts = [
            Some(pretty::result(painter, &outcome)),
            pretty::warnings(painter, &outcome),
        ];
        Self {
            text: parts
                .into_iter()
                .flatten()
                .filter(|_| !outcome.is_passed_over())
                .collect::<Vec<_>>()
                .join("\n"),
            json: if wants_json {
                outcome.json(painter)
            } else {
                Value::Null
            },
            totals: Totals::of(&outcome),
            stamp: stamp::of_files(
                outcome
                    .build
                    .files
                    .as_deref()
                    .ok_or(outcome.report.diagnostics.first()),
            ),
            inputs: outcome.build.inputs,
            folder: outcome.folder,
        }
    }

    fn lost(folder: &Path, why: &str, painter: &Painter) -> Self {
        let (id, problem) = (id_of(folder), format!("its run gave no result: {why}"));
        Self {
            folder: folder.to_owned(),
            text: painter.status(false, &id, &problem),
            json: json!({ "id": id, "path": painter.shown(folder), "ok": false, "problems": [problem], "warnings": [], "notes": [], "tests": [] }),
            totals: Totals::failure(),
            stamp: stamp::of_folder(folder),
            inputs: Inputs::new(),
        }
    }
}

/// The child's side: a request on standard input, and a line for each principle on standard output.
pub fn serve(ui: &Ui) -> Result {
    let mut line = String::new();
    let request = io::stdin()
        .read_line(&mut line)
        .ok()
        .and_then(|_| serde_json::from_str(&line).ok());
    let Request {
        folders,
        settings,
        colour,
        json,
    } = request.ok_or_else(|| Error::usage("this flag is wa's own", "use wa test --watch"))?;
    // The watcher keeps the pipe open, so its end means that the watcher has gone.
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(Exit::Interrupted as i32);
    });
    let painter = Painter {
        colour,
        cwd: ui.cwd.clone(),
    };
    settings.run_all(&folders, &settings.options()?, |outcome| {
        ui.say(serde_json::to_string(&Ran::of(outcome, &painter, json)).unwrap_or_default());
        ControlFlow::Continue(())
    });
    Ok(Exit::Ok)
}

/// The watcher's side. Every folder of the request gets a result.
pub fn run(request: &Request, painter: &Painter) -> Vec<Ran> {
    let mut results = Vec::new();
    let why = converse(request, &mut results).unwrap_or_else(|cause| cause.to_string());
    let lost: Vec<_> = request
        .folders
        .iter()
        .skip(results.len())
        .map(|it| Ran::lost(it, &why, painter))
        .collect();
    results.into_iter().chain(lost).collect()
}

/// Returns how the child ended.
fn converse(request: &Request, results: &mut Vec<Ran>) -> io::Result<String> {
    let mut line = serde_json::to_vec(request)?;
    line.push(b'\n');
    let mut command = Command::new(own_program());
    let mut child = command
        .arg(ROUND_ARGUMENT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut requests = child.stdin.take();
    if let Some(answers) = child.stdout.take().filter(|_| {
        requests
            .as_mut()
            .is_some_and(|it| it.write_all(&line).is_ok())
    }) {
        let lines = BufReader::new(answers)
            .lines()
            .map_while(|it| serde_json::from_str::<Ran>(&it.ok()?).ok());
        results.extend(lines.take(request.folders.len()));
    }
    drop(requests);
    Ok(child.wait()?.to_string())
}
