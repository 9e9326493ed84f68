//! What `wa check --project` takes from the author's `tsconfig.json`. It takes only the options
//! that add checks, so that file can neither turn one off nor offer what the isolate lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_common::files::shown;

use super::tsc::Tsc;
use crate::{OperationError, Result, codes};

const CONFIG_FILE: &str = "tsconfig.json";

/// The checks that `strict` leaves out, each with the value that turns it on.
const STRICTER: [(&str, bool); 13] = [
    ("allowUnreachableCode", false),
    ("allowUnusedLabels", false),
    ("erasableSyntaxOnly", true),
    ("exactOptionalPropertyTypes", true),
    ("noFallthroughCasesInSwitch", true),
    ("noImplicitOverride", true),
    ("noImplicitReturns", true),
    ("noPropertyAccessFromIndexSignature", true),
    ("noUncheckedIndexedAccess", true),
    ("noUncheckedSideEffectImports", true),
    ("noUnusedLocals", true),
    ("noUnusedParameters", true),
    ("verbatimModuleSyntax", true),
];

pub(super) type StricterOptions = BTreeMap<String, bool>;

/// The author's `tsconfig.json` files, each of which is read once.
pub(super) struct OwnConfigs<'a> {
    tsc: &'a Tsc,
    cwd: &'a Path,
    /// The file for all folders, if the author named one.
    named: Option<PathBuf>,
    read: BTreeMap<PathBuf, StricterOptions>,
}

impl<'a> OwnConfigs<'a> {
    /// `named` is a file, or a folder with a `tsconfig.json`, as it is for `tsc --project`.
    pub fn new(tsc: &'a Tsc, cwd: &'a Path, mut named: Option<PathBuf>) -> Result<Self> {
        if let Some(file) = &mut named {
            if file.is_dir() {
                file.push(CONFIG_FILE);
            }
            if !file.is_file() {
                return Err(OperationError::usage(
                    format!("{} does not exist", shown(cwd, file)),
                    "name a tsconfig.json or nothing after --project, and principles before it",
                ));
            }
        }
        let read = BTreeMap::new();
        Ok(Self {
            tsc,
            cwd,
            named,
            read,
        })
    }

    pub fn options_for(&mut self, folder: &Path) -> Result<StricterOptions> {
        let mut above = folder.ancestors().map(|above| above.join(CONFIG_FILE));
        let nearest = || above.find(|file| file.is_file());
        let Some(file) = self.named.clone().or_else(nearest) else {
            let folder = shown(self.cwd, folder);
            return Err(OperationError::usage(
                format!("there is no {CONFIG_FILE} in {folder} or above it"),
                "make one with `wa init`, or leave out --project",
            ));
        };
        if let Some(options) = self.read.get(&file) {
            return Ok(options.clone());
        }
        let options = self.options_in(&file)?;
        self.read.insert(file, options.clone());
        Ok(options)
    }

    fn options_in(&self, file: &Path) -> Result<StricterOptions> {
        let answer = self.tsc.show_config(file)?;
        let Ok(config) = serde_json::from_str::<Value>(&answer.printed) else {
            let file = shown(self.cwd, file);
            return Err(OperationError::failed(
                codes::SYSTEM_FAILED,
                format!("tsc cannot read {file}:\n{}", answer.printed.trim_end()),
                "correct the file. If it extends .wa/tsconfig.json, `wa init` writes that",
            ));
        };
        let mut options = StricterOptions::new();
        for (name, stricter) in STRICTER {
            if config["compilerOptions"][name] == stricter {
                options.insert(name.to_owned(), stricter);
            }
        }
        Ok(options)
    }
}
