//! One round of watch mode, which runs in a child process.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::Diagnostic;
use wa_operations::discover::ChosenPackage;
use wa_operations::test::{TestRequest, TestedPrinciple, Totals};
use wa_operations::watch::RoundResult;
use wa_operations::{Result, codes};

use crate::child::{ChildRequest, RunningChild};
use crate::reporters::test;
use crate::ui::Painter;

#[derive(Clone, Serialize, Deserialize)]
pub struct Round {
    pub(super) request: TestRequest,
    pub(super) folders: Vec<PathBuf>,
    /// Their results follow those of the `folders`.
    pub(super) packages: Vec<ChosenPackage>,
    pub(super) colour: bool,
    pub(super) json: bool,
}

impl Round {
    /// The child's side.
    pub fn run(&self, cwd: &Path, mut answer: impl FnMut(RoundResult)) -> Result<()> {
        let packages = self.packages.clone();
        self.request.run_on(cwd, &self.folders, packages, |tested| {
            answer(self.result(cwd, tested));
            ControlFlow::Continue(())
        })
    }

    /// The watcher's side. Every folder gets a result, even if the child dies.
    pub(super) fn run_in_child(&self, cwd: &Path) -> Vec<RoundResult> {
        let mut results = Vec::new();
        let ending = match self.ask_child(&mut results) {
            Ok(status) => status.to_string(),
            Err(cause) => cause.to_string(),
        };
        let packages = self.packages.iter().map(|package| &package.folder);
        for folder in self.folders.iter().chain(packages).skip(results.len()) {
            let message = format!("its run gave no result: {ending}");
            let problem = Diagnostic::new(codes::SYSTEM_FAILED, message);
            results.push(self.result(cwd, TestedPrinciple::lost(cwd, folder, problem)));
        }
        results
    }

    fn ask_child(&self, results: &mut Vec<RoundResult>) -> io::Result<ExitStatus> {
        let (mut child, keep_alive) = RunningChild::start(&ChildRequest::Round(self.clone()))?;
        *results = child.answers(self.folders.len() + self.packages.len());
        drop(keep_alive);
        child.wait()
    }

    fn result(&self, cwd: &Path, tested: TestedPrinciple) -> RoundResult {
        let painter = Painter {
            colour: self.colour,
            cwd: cwd.to_owned(),
        };
        let mut text = String::new();
        if !tested.is_skipped() {
            text = test::result(&painter, &tested);
            if let Some(warnings) = test::warnings(&painter, &tested) {
                text += &format!("\n{warnings}");
            }
        }
        let mut json = Value::Null;
        if self.json {
            json = serde_json::to_value(&tested).unwrap_or_default();
        }
        RoundResult {
            text,
            json,
            totals: Totals::of(&tested),
            folder: tested.folder,
            stamp: tested.stamp,
            inputs: tested.inputs,
        }
    }
}
