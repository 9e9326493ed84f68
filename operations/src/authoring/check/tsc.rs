//! Finds and runs the author's `tsc`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::stricter::StricterOptions;
use crate::authoring::editor_types::{self, TsConfig};
use crate::authoring::pretty_json;
use crate::error::scratch_folder;
use crate::{OperationError, Result, codes, write_file};

const TSC: &str = if cfg!(windows) { "tsc.cmd" } else { "tsc" };

pub(super) struct Tsc {
    program: PathBuf,
}

pub(super) struct TscAnswer {
    pub is_ok: bool,
    pub printed: String,
}

impl Tsc {
    /// The nearest `tsc` that is installed, or else the one on the PATH.
    pub fn nearest<'a>(folders: impl Iterator<Item = &'a PathBuf>, cwd: &'a Path) -> Self {
        for start in folders.map(PathBuf::as_path).chain([cwd]) {
            for folder in start.ancestors() {
                let program = folder.join("node_modules/.bin").join(TSC);
                if program.is_file() {
                    return Self { program };
                }
            }
        }
        Self {
            program: TSC.into(),
        }
    }

    pub fn check(
        &self,
        mut files: Vec<String>,
        siblings: &BTreeMap<String, PathBuf>,
        options: StricterOptions,
    ) -> Result<TscAnswer> {
        let scratch = scratch_folder()?;
        let sdk = scratch.path().join("sdk");
        editor_types::write_types(&sdk, siblings)?;
        files.push("./sdk/globals.d.ts".to_owned());
        let mut config = TsConfig {
            extends: Some("./sdk/tsconfig.json".to_owned()),
            files,
            ..TsConfig::default()
        };
        for (name, value) in options {
            config.compiler_options.insert(name, value.into());
        }
        let config_file = scratch.path().join("tsconfig.json");
        write_file(&config_file, pretty_json(&config))?;
        self.run(&config_file, &[])
    }

    /// The settings of `config_file` as JSON, together with all that it extends.
    pub fn show_config(&self, config_file: &Path) -> Result<TscAnswer> {
        self.run(config_file, &["--showConfig"])
    }

    fn run(&self, config_file: &Path, flags: &[&str]) -> Result<TscAnswer> {
        let mut command = Command::new(&self.program);
        command.arg("--project").arg(config_file);
        command.args(["--pretty", "false"]).args(flags);
        let done = command.stdin(Stdio::null()).output().map_err(|cause| {
            OperationError::failed(
                codes::SYSTEM_FAILED,
                format!("tsc could not be run: {cause}"),
                "install TypeScript 5.7 or later: npm install --save-dev typescript. \
                 `wa test` does not need it",
            )
        })?;
        let is_ok = done.status.success();
        let mut printed = done.stdout;
        if !is_ok {
            printed.extend(done.stderr);
        }
        let printed = String::from_utf8_lossy(&printed).into_owned();
        Ok(TscAnswer { is_ok, printed })
    }
}
