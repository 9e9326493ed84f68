//! `wa build`: what principles build to.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::{Manifest, Principle, ReportKind, Scope, hash_of};
use wa_common::files::absolute;

use crate::authoring::pretty_json;
use crate::error::write_files;
use crate::replay::LoadedPrinciples;
use crate::{BrokenPrinciple, Observer, Operation, Report, Result, check_report_file};

const BUNDLE_FILE: &str = "bundle.js";
const MAP_FILE: &str = "bundle.js.map";

pub struct BuildRequest {
    pub paths: Vec<PathBuf>,
    /// Below this folder, each principle gets one with its bundle, source map and manifest.
    pub out: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct BuildReport {
    pub principles: Vec<BuiltPrinciple>,
    pub broken: Vec<BrokenPrinciple>,
}

impl Report for BuildReport {
    fn is_ok(&self) -> bool {
        self.broken.is_empty()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct BuiltPrinciple {
    pub id: String,
    pub hash: String,
    /// The size of the detector's bundle.
    pub bytes: usize,
    pub manifest: Manifest,
    #[serde(skip)]
    pub written_to: Option<PathBuf>,
}

impl Operation for BuildRequest {
    type Part = ();
    type Report = BuildReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<BuildReport> {
        let selection = LoadedPrinciples::build(cwd, &self.paths, Scope::Whole, observer)?;
        let mut principles = Vec::new();
        let mut files = Vec::new();
        for principle in selection
            .principles
            .iter()
            .filter_map(|one| one.principle())
        {
            let out = self.out.as_ref();
            let written_to = out.map(|out| absolute(cwd, out).join(&principle.id));
            if let Some(folder) = &written_to {
                for (kind, name, text) in files_of(principle) {
                    check_report_file(cwd, kind, &folder.join(name), &[])?;
                    files.push((folder.join(name), text));
                }
            }
            let built = principle.built.as_ref();
            principles.push(BuiltPrinciple {
                id: principle.id.clone(),
                hash: hash_of(&principle.upload()),
                bytes: built.map_or(0, |built| built.bundle.bytes()),
                manifest: principle.manifest(),
                written_to,
            });
        }
        write_files(&files)?;
        Ok(BuildReport {
            principles,
            broken: selection.broken,
        })
    }
}

/// The kind, the name and the text of each file that `--out` writes.
fn files_of(principle: &Principle) -> Vec<(ReportKind, &'static str, String)> {
    let manifest = pretty_json(&principle.manifest());
    let mut files = vec![(ReportKind::Manifest, "manifest.json", manifest)];
    if let Some(built) = &principle.built {
        let code = format!("{}//# sourceMappingURL={MAP_FILE}\n", built.bundle.text());
        files.push((ReportKind::Bundle, BUNDLE_FILE, code));
        let map = built.bundle.source_map(BUNDLE_FILE);
        files.push((ReportKind::SourceMap, MAP_FILE, map));
    }
    files
}
