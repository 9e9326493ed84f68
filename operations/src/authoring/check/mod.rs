//! `wa check`: the author's `tsc`, with the isolate's types.

mod stricter;
mod tsc;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_bundler::{Builder, Scope, is_fixture, is_own_name};
use wa_common::files::{absolute, shown, slashed};
use wa_common::parallel;

use crate::discover::{ChosenPackage, FIXTURES};
use crate::operation::one_or_many;
use crate::{
    BrokenPrinciple, LoadedPrinciple, Observer, Operation, Progress, Report, Result, discover,
};
use stricter::{OwnConfigs, StricterOptions};
use tsc::Tsc;

/// Type-check principles and their workspace packages with the tsc that is installed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Add the stricter options of the nearest tsconfig.json.
    pub project: bool,
    /// Add the stricter options of this file, in place of the nearest tsconfig.json.
    pub tsconfig: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckReport {
    pub ok: bool,
    /// How many principles were chosen.
    pub principles: usize,
    /// How many workspace packages were checked whole.
    pub packages: usize,
    /// The workspace packages that were left out, since no principle imports them.
    pub skipped_packages: Vec<String>,
    /// How many files were checked.
    pub files: usize,
    /// The options that were taken from the author's tsconfig.json. Null if none was asked for.
    pub stricter_options: Option<BTreeSet<String>>,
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

/// What there is to check.
#[derive(Default)]
struct Sources {
    /// The TypeScript files of each principle and package.
    by_folder: BTreeMap<PathBuf, Vec<String>>,
    /// The file that each import of a workspace package leads to. tsc finds what is installed by
    /// itself, but not such a package before an install.
    siblings: BTreeMap<String, PathBuf>,
    broken: Vec<BrokenPrinciple>,
    packages: usize,
    skipped_packages: Vec<PathBuf>,
}

impl Operation for CheckRequest {
    type Part = ();
    type Report = CheckReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<CheckReport> {
        let roots = discover::roots(cwd, &self.paths)?;
        // A package's folder has no principle, and is no wrong choice.
        let (folders, no_principle) = match discover::principles(cwd, &self.paths, observer) {
            Ok(folders) => (folders, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let builder = Builder::cached();
        let mut sources = Sources::default();
        sources.add_principles(&builder, &folders, observer);
        sources.add_packages(&builder, discover::packages(&builder, &roots, &folders));
        if let Some(error) = no_principle
            && sources.packages == 0
        {
            return Err(error);
        }

        let tsc = Tsc::nearest(sources.by_folder.keys(), cwd);
        let uses_own_options = self.project || self.tsconfig.is_some();
        let named = self.tsconfig.as_ref().map(|path| absolute(cwd, path));
        let mut configs = OwnConfigs::new(&tsc, cwd, named)?;
        let mut runs: BTreeMap<StricterOptions, Vec<String>> = BTreeMap::new();
        for (folder, files) in sources.by_folder {
            let mut options = StricterOptions::new();
            if uses_own_options {
                options = configs.options_for(&folder)?;
            }
            runs.entry(options).or_default().extend(files);
        }

        let option_names = runs.keys().flat_map(StricterOptions::keys).cloned();
        let skipped = sources.skipped_packages.iter();
        let mut report = CheckReport {
            ok: sources.broken.is_empty(),
            principles: folders.len(),
            packages: sources.packages,
            skipped_packages: skipped.map(|folder| shown(cwd, folder)).collect(),
            files: runs.values().map(Vec::len).sum(),
            stricter_options: uses_own_options.then(|| option_names.collect()),
            output: String::new(),
            broken: sources.broken,
        };
        for (options, files) in runs {
            let answer = tsc.check(files, &sources.siblings, options)?;
            report.ok &= answer.is_ok;
            report.output += &answer.printed;
        }
        report.output.truncate(report.output.trim_end().len());
        Ok(report)
    }
}

impl Sources {
    fn add_principles(
        &mut self,
        builder: &Builder,
        folders: &[PathBuf],
        observer: &mut dyn Observer<()>,
    ) {
        let builds = parallel::map(folders, |folder| builder.build(folder, Scope::Whole));
        for (folder, build) in folders.iter().zip(builds) {
            let Some(own_files) = &build.files else {
                if let Err(unreadable) = LoadedPrinciple::of(folder, build) {
                    observer.progress(Progress::Broken(&unreadable));
                    self.broken.push(unreadable);
                }
                continue;
            };
            for name in own_files.keys() {
                if name.ends_with(".ts") && !is_fixture(name) {
                    self.add_file(folder, &folder.join(name));
                }
            }
            self.add_siblings(build.entries);
        }
    }

    /// A repository may hold packages that never run in the isolate, and that its types do not
    /// fit. So a package has to be named or imported.
    fn add_packages(&mut self, builder: &Builder, mut waiting: Vec<ChosenPackage>) {
        while let Some(index) = waiting.iter().position(|package| self.wants(package)) {
            let folder = waiting.remove(index).folder;
            self.packages += 1;
            let mut walk = WalkBuilder::new(&folder);
            walk.filter_entry(may_be_source).sort_by_file_path(Ord::cmp);
            for entry in walk.build().flatten() {
                if entry.path().is_file() && entry.path().extension() == Some("ts".as_ref()) {
                    self.add_file(&folder, entry.path());
                }
            }
            self.add_siblings(builder.package_entries(&folder));
        }
        self.skipped_packages = waiting.into_iter().map(|package| package.folder).collect();
    }

    fn wants(&self, package: &ChosenPackage) -> bool {
        let real = &package.real_folder;
        package.is_named || self.siblings.values().any(|entry| entry.starts_with(real))
    }

    fn add_file(&mut self, folder: &Path, file: &Path) {
        let files = self.by_folder.entry(folder.to_owned()).or_default();
        files.push(slashed(file));
    }

    fn add_siblings(&mut self, entries: BTreeMap<String, PathBuf>) {
        for (import, entry) in entries {
            if !entry.iter().any(|part| part == "node_modules") {
                self.siblings.insert(import, entry);
            }
        }
    }
}

/// A tool's settings, such as `vitest.config.ts`, are written for Node.
fn may_be_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    is_own_name(&name) && name != FIXTURES && !name.ends_with(".config.ts")
}
