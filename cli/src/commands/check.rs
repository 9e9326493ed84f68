//! `wa check`: the author's `tsc`, with the isolate's types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use wa_bundler::{Builder, Scope, is_fixture};
use wa_common::files::slashed;
use wa_common::parallel;
use wa_common::text::counted;

use super::Chosen;
use crate::error::{Error, Exit, Result, write_file};
use crate::ui::{Ui, indented, safe};
use crate::{discover, editor};

const TSC: &str = if cfg!(windows) { "tsc.cmd" } else { "tsc" };

/// Type-check principles with your own tsc
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npm install --save-dev typescript && wa check")]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let (folders, builder) = (
        discover::principles(ui, &args.chosen.paths)?,
        Builder::default(),
    );
    let (mut files, mut packages, mut unread) = (Vec::new(), BTreeMap::new(), false);
    for (folder, build) in folders.iter().zip(parallel::map(&folders, |it| {
        builder.build(it, Scope::Whole)
    })) {
        let Some(own) = &build.files else {
            build.diagnostics.iter().for_each(|it| {
                ui.tell(format!(
                    "{}\n{}",
                    ui.err.status(false, &ui.shown(folder), ""),
                    indented(&ui.err.diagnostic(it, folder), 2)
                ))
            });
            unread = true;
            continue;
        };
        files.extend(
            own.keys()
                .filter(|it| it.ends_with(".ts") && !is_fixture(it))
                .map(|it| slashed(&folder.join(it))),
        );
        // tsc finds what is installed by itself, but not a workspace sibling before an install.
        packages.extend(
            build
                .entries
                .into_iter()
                .filter(|(_, path)| !path.iter().any(|it| it == "node_modules")),
        );
    }
    if files.is_empty() {
        ui.say(ui.out.status(
            !unread,
            &counted(folders.len(), "principle"),
            "no TypeScript to check",
        ));
        return Ok(Exit::from_ok(!unread));
    }

    let scratch =
        tempfile::tempdir().map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
    editor::write_types(&scratch.path().join("sdk"), &Vec::from_iter(packages))?;
    let count = files.len();
    files.push("./sdk/globals.d.ts".to_owned());
    let config = scratch.path().join("tsconfig.json");
    write_file(
        &config,
        editor::pretty(&json!({ "extends": "./sdk/tsconfig.json", "files": files })),
    )?;

    let mut tsc = Command::new(tsc_for(folders.iter().chain([&ui.cwd])));
    let done = tsc.arg("--project").arg(&config).args(["--pretty", "false"]).stdin(Stdio::null()).output().map_err(
        |cause| {
            let help = "install TypeScript 5.7 or later: npm install --save-dev typescript. `wa test` does not need it";
            Error::failed(format!("tsc could not be run: {cause}"), help)
        },
    )?;
    let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    if !said.trim().is_empty() {
        ui.say(safe(said.trim_end()));
    }
    let ok = done.status.success() && !unread;
    ui.say(ui.out.status(
        ok,
        &counted(folders.len(), "principle"),
        &format!("{} checked", counted(count, "file")),
    ));
    Ok(Exit::from_ok(ok))
}

/// The nearest installed one, or else the one on the PATH.
fn tsc_for<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let mut installed = folders
        .flat_map(|it| it.ancestors())
        .map(|it: &Path| it.join("node_modules/.bin").join(TSC));
    installed
        .find(|it| it.is_file())
        .unwrap_or_else(|| TSC.into())
}
