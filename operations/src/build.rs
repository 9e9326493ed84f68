//! `wa build`: what principles build to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use wa_bundler::{Principle, Scope, hash_of};
use wa_common::files::absolute;

use crate::authoring::pretty_json;
use crate::load::Selection;
use crate::{BrokenPrinciple, LoadedPrinciple, Observer, Operation, Report, Result, write_file};

const BUNDLE_FILE: &str = "bundle.js";

pub struct BuildRequest {
    pub paths: Vec<PathBuf>,
    /// Below this folder, each principle gets one with its bundle, source map and manifest.
    pub out: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct BuildReport {
    pub principles: Vec<BuiltPrinciple>,
    pub broken: Vec<BrokenPrinciple>,
}

impl Report for BuildReport {
    fn is_ok(&self) -> bool {
        self.broken.is_empty()
    }
}

#[derive(Serialize)]
pub struct BuiltPrinciple {
    pub id: String,
    pub hash: String,
    /// The size of the detector's bundle.
    pub bytes: usize,
    #[serde(rename = "manifest", serialize_with = "as_manifest")]
    pub loaded: Arc<LoadedPrinciple>,
    #[serde(skip)]
    pub written_to: Option<PathBuf>,
}

fn as_manifest<S: Serializer>(
    loaded: &LoadedPrinciple,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    loaded.principle.manifest().serialize(serializer)
}

impl Operation for BuildRequest {
    type Part = ();
    type Report = BuildReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<BuildReport> {
        let selection = Selection::load(cwd, &self.paths, Scope::Whole, observer)?;
        let mut principles = Vec::new();
        for loaded in selection.principles {
            let principle = &loaded.principle;
            let written_to = self
                .out
                .as_ref()
                .map(|out| absolute(cwd, out).join(&principle.id));
            if let Some(folder) = &written_to {
                write_build(principle, folder)?;
            }
            principles.push(BuiltPrinciple {
                id: principle.id.clone(),
                hash: hash_of(&principle.upload()),
                bytes: principle
                    .built
                    .as_ref()
                    .map_or(0, |built| built.bundle.bytes()),
                loaded,
                written_to,
            });
        }
        Ok(BuildReport {
            principles,
            broken: selection.broken,
        })
    }
}

fn write_build(principle: &Principle, folder: &Path) -> Result<()> {
    if let Some(built) = &principle.built {
        let map_file = format!("{BUNDLE_FILE}.map");
        let code = format!("{}//# sourceMappingURL={map_file}\n", built.bundle.text());
        write_file(&folder.join(BUNDLE_FILE), code)?;
        write_file(&folder.join(map_file), built.bundle.source_map(BUNDLE_FILE))?;
    }
    write_file(
        &folder.join("manifest.json"),
        pretty_json(&principle.manifest()),
    )
}
