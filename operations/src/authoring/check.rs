//! `wa check`: the author's `tsc`, with the isolate's types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_bundler::{Builder, Scope, is_fixture};
use wa_common::files::slashed;
use wa_common::parallel;

use super::editor_types::{self, TsConfig};
use super::pretty_json;
use crate::error::scratch_folder;
use crate::operation::one_or_many;
use crate::{
    BrokenPrinciple, LoadedPrinciple, Observer, Operation, OperationError, Progress, Report,
    Result, codes, discover, write_file,
};

const TSC: &str = if cfg!(windows) { "tsc.cmd" } else { "tsc" };

/// Type-check principles with the tsc that is installed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckReport {
    pub ok: bool,
    /// How many principles were chosen.
    pub principles: usize,
    /// How many files were checked.
    pub files: usize,
    /// What tsc printed.
    pub output: String,
    /// The principles whose files could not be read.
    pub broken: Vec<BrokenPrinciple>,
}

impl Report for CheckReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

impl Operation for CheckRequest {
    type Part = ();
    type Report = CheckReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<CheckReport> {
        let folders = discover::principles(cwd, &self.paths, observer)?;
        let builder = Builder::default();
        let builds = parallel::map(&folders, |folder| builder.build(folder, Scope::Whole));

        let mut files = Vec::new();
        let mut siblings = BTreeMap::new();
        let mut broken = Vec::new();
        for (folder, build) in folders.iter().zip(builds) {
            let Some(own_files) = &build.files else {
                if let Err(unreadable) = LoadedPrinciple::of(folder, build) {
                    observer.progress(Progress::Broken(&unreadable));
                    broken.push(unreadable);
                }
                continue;
            };
            for name in own_files.keys() {
                if name.ends_with(".ts") && !is_fixture(name) {
                    files.push(slashed(&folder.join(name)));
                }
            }
            // tsc finds what is installed by itself, but not a workspace sibling before an install.
            for (import, entry) in build.entries {
                if !entry.iter().any(|part| part == "node_modules") {
                    siblings.insert(import, entry);
                }
            }
        }

        let mut report = CheckReport {
            ok: broken.is_empty(),
            principles: folders.len(),
            files: files.len(),
            output: String::new(),
            broken,
        };
        if !files.is_empty() {
            let done = run_tsc(&nearest_tsc(&folders, cwd), files, &siblings)?;
            report.ok &= done.status.success();
            let printed = [done.stdout, done.stderr].concat();
            report.output = String::from_utf8_lossy(&printed).trim_end().to_owned();
        }
        Ok(report)
    }
}

fn run_tsc(
    tsc: &Path,
    mut files: Vec<String>,
    siblings: &BTreeMap<String, PathBuf>,
) -> Result<std::process::Output> {
    let scratch = scratch_folder()?;
    editor_types::write_types(&scratch.path().join("sdk"), siblings)?;
    files.push("./sdk/globals.d.ts".to_owned());
    let config = TsConfig {
        extends: Some("./sdk/tsconfig.json".to_owned()),
        files,
        ..TsConfig::default()
    };
    let config_file = scratch.path().join("tsconfig.json");
    write_file(&config_file, pretty_json(&config))?;

    let mut command = Command::new(tsc);
    command
        .arg("--project")
        .arg(&config_file)
        .args(["--pretty", "false"]);
    command.stdin(Stdio::null()).output().map_err(|cause| {
        OperationError::failed(
            codes::SYSTEM_FAILED,
            format!("tsc could not be run: {cause}"),
            "install TypeScript 5.7 or later: npm install --save-dev typescript. \
             `wa test` does not need it",
        )
    })
}

/// The nearest `tsc` that is installed, or else the one on the PATH.
fn nearest_tsc(folders: &[PathBuf], cwd: &Path) -> PathBuf {
    for start in folders.iter().map(PathBuf::as_path).chain([cwd]) {
        for folder in start.ancestors() {
            let installed = folder.join("node_modules/.bin").join(TSC);
            if installed.is_file() {
                return installed;
            }
        }
    }
    TSC.into()
}
