//! Silences the warnings and notes that an author has allowed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wa_activity::git::is_repository_top;
use wa_bundler::Build;
use wa_bundler::inputs::{self, Inputs};
use wa_common::text::{quoted, without_bom};
use wa_common::{Code, Diagnostic, Source};
use wa_runtime::disk;

use crate::{LoadedPrinciple, OperationError, Result, codes};

/// What the `package.json` files above a principle allow.
#[derive(Default)]
struct RepositoryAllowList {
    names: Vec<String>,
    /// What is wrong under the key `wa` of those files.
    diagnostics: Vec<Diagnostic>,
    inputs: Inputs,
}

impl RepositoryAllowList {
    /// Reads a principle's parent `folder` and those above it, up to the top of its git repository.
    fn read(folder: &Path) -> Self {
        let mut allow_list = Self::default();
        for (steps_up, above) in folder.ancestors().enumerate() {
            let name = "../".repeat(steps_up + 1) + "package.json";
            allow_list.add(above.join("package.json"), &name);
            if is_repository_top(above) {
                break;
            }
        }
        allow_list
    }

    /// `name` is the way to the file from the principle.
    fn add(&mut self, path: PathBuf, name: &str) {
        self.inputs.insert(path.clone(), inputs::stamp(&path));
        let Ok(text) = disk::read_text(&path) else {
            return;
        };
        let source = Source {
            on_disk: Some(Arc::new(path)),
            ..Source::new(name, &without_bom(&text).into())
        };
        self.diagnostics.extend(wa_bundler::ignored_policy(&source));
        match wa_bundler::allowed_codes(&source) {
            Ok(names) => self.names.extend(names),
            Err(note) => self.diagnostics.push(note),
        }
    }
}

/// The codes that one request allows, on the command line and in `package.json` files.
pub(crate) struct AllowList {
    requested: Vec<String>,
    /// Most principles share their parent folder, so each is read once.
    by_parent: Mutex<HashMap<PathBuf, Arc<RepositoryAllowList>>>,
}

impl AllowList {
    pub(crate) fn new(requested: &[String]) -> Result<Self> {
        if let Some(unknown) = requested.iter().find(|name| codes::named(name).is_none()) {
            return Err(OperationError::usage(
                format!("no diagnostic has the code {unknown}"),
                "use the code that a warning shows in brackets, such as advice-length",
            ));
        }
        Ok(Self {
            requested: requested.to_vec(),
            by_parent: Mutex::default(),
        })
    }

    /// Removes what is allowed from the `diagnostics` of the principle in `folder`.
    /// The files that said so become inputs of the `build`.
    pub(crate) fn silence(
        &self,
        folder: &Path,
        build: &mut Build,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let repository = self.of_repository(folder.parent().unwrap_or(folder));
        build.inputs.extend(repository.inputs.clone());
        diagnostics.extend(repository.diagnostics.iter().cloned());

        let allowed = self.names(folder, &build.allow);
        for name in &allowed {
            let why = match codes::named(name) {
                Some(code) if code.can_be_allowed() => continue,
                Some(_) => "it is a problem or unportable, which the registry refuses",
                None => "no diagnostic has that code",
            };
            let message = format!("{} cannot be allowed: {why}", quoted(name));
            diagnostics.push(Diagnostic::new(codes::ALLOW_IGNORED, message));
        }
        diagnostics.retain(|diagnostic| !is_silenced(diagnostic, &allowed));
    }

    /// All that is allowed for the principle in `folder`, whose `package.json` allows `own`.
    pub(crate) fn names(&self, folder: &Path, own: &[String]) -> Vec<String> {
        let repository = self.of_repository(folder.parent().unwrap_or(folder));
        let mut names = [&self.requested[..], own, &repository.names].concat();
        names.sort();
        names.dedup();
        names
    }

    /// Whether a diagnostic about a run of `loaded` is to be left out.
    pub(crate) fn allows(&self, loaded: &LoadedPrinciple, diagnostic: &Diagnostic) -> bool {
        let folder = &loaded.info.folder;
        let repository = self.of_repository(folder.parent().unwrap_or(folder));
        let lists = [&self.requested, &loaded.allow, &repository.names];
        lists.iter().any(|names| is_silenced(diagnostic, names))
    }

    /// Whether `code` is allowed for the principle in `folder`.
    pub(crate) fn allows_in(&self, folder: &Path, code: &Code) -> bool {
        let from_folder_up = self.of_repository(folder);
        let mut names = self.requested.iter().chain(&from_folder_up.names);
        code.can_be_allowed() && names.any(|name| name == code.name)
    }

    fn of_repository(&self, parent: &Path) -> Arc<RepositoryAllowList> {
        let mut known = self
            .by_parent
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry(parent.to_owned());
        entry
            .or_insert_with(|| Arc::new(RepositoryAllowList::read(parent)))
            .clone()
    }
}

pub(crate) fn is_silenced(diagnostic: &Diagnostic, allowed: &[String]) -> bool {
    diagnostic.code.can_be_allowed() && allowed.iter().any(|name| name == diagnostic.code.name)
}
