//! What to tell an author whose import leads nowhere. Advice to install a name that was never meant
//! as a package from npm would be advice to run a stranger's code.

use wa_common::text::quoted;
use wa_common::{Diagnostic, Source};

use super::ImportGraph;
use crate::codes;
use crate::packages::Package;
use crate::packages::entry::files_for;
use crate::packages::specifier::{PackagePath, is_other_node_module};

/// The helpers that `wa add` copies in.
const HELPERS: [&str; 5] = ["code", "predicate", "shell", "syntax", "written"];

impl ImportGraph<'_, '_> {
    pub(super) fn not_declared(&mut self, path: PackagePath<'_>, importer: usize) -> Diagnostic {
        let PackagePath { name, subpath } = path;
        let refuse = |message: String| Diagnostic::new(codes::PACKAGE_NOT_DECLARED, message);
        if name.starts_with("@well") || (name.ends_with("sdk") && subpath.starts_with('v')) {
            return refuse(format!("{name} is neither the SDK nor under dependencies"))
                .help("the SDK is @wellactually/sdk");
        }
        let source = self.nodes[importer].module.source.clone();
        let found = self.linker.store.find(name, &source).ok().flatten();
        if found.is_none() && self.is_alias(path) {
            return refuse(format!(
                "{name} is a path alias, and the registry reads no tsconfig"
            ))
            .help("import the file by a path that starts with ./");
        }
        if found.is_none() && self.is_own_file(path, &source) {
            return refuse(format!("{name} is read as the name of a package"))
                .help("import a file of the principle by a path that starts with ./ or ../");
        }
        let help = match found {
            Some(package) if package.is_authors() => format!(
                "it is your own package, so install nothing: add {}: \"*\" there",
                quoted(name)
            ),
            Some(package) => format!(
                "it is installed already: add {}: \"^{}\" there, also when only tests use it",
                quoted(name),
                package.version()
            ),
            None if is_other_node_module(name) => {
                "of Node's modules, a detector has node:fs and node:path only".to_owned()
            }
            // With --prefix, npm would look for the author's packages in its registry.
            None if self
                .linker
                .settings
                .dependencies
                .values()
                .any(|spec| spec == "*") =>
            {
                format!(
                    "if it is a package from npm, list the principle under workspaces beside the \
                 packages that it uses, and run `npm install {name}` in its folder; {OWN_PACKAGE}"
                )
            }
            // Without --prefix, npm would change the nearest package.json above.
            None => format!(
                "if it is a package from npm, run `npm install {name} --prefix .` in the \
                 principle's folder; {OWN_PACKAGE}"
            ),
        };
        let message = format!("{name} is not under dependencies in the principle's package.json");
        refuse(message).help(help)
    }

    /// Whether the import would name a file of the principle, if it started at the folder.
    fn is_own_file(
        &self,
        PackagePath { name, subpath }: PackagePath<'_>,
        importer: &Source,
    ) -> bool {
        // A file that wraps a package often has its name, so `yaml.ts` does not count for itself.
        let specifier = format!("{name}/{subpath}");
        let folder = self.linker.folder;
        let mut files = files_for(specifier.trim_end_matches('/')).into_iter();
        files.any(|file| *file != *importer.name && folder.files.contains_key(file.as_str()))
    }

    /// Whether `paths` in a tsconfig has the import, or no package could have its name.
    fn is_alias(&mut self, PackagePath { name, subpath }: PackagePath<'_>) -> bool {
        if name.starts_with("@/") || name.starts_with(['~', '$']) {
            return true;
        }
        let specifier = format!("{name}/{subpath}");
        let specifier = specifier.trim_end_matches('/');
        for config in self.linker.store.typescript_configs() {
            // The file may have comments, so its strings are searched and it is not parsed.
            let Some((_, paths)) = config.split_once("\"paths\"") else {
                continue;
            };
            let paths = paths.split('}').next().unwrap_or_default();
            for pattern in paths.split('"').skip(1).step_by(2) {
                let fits = match pattern.split_once('*') {
                    Some((start, _)) => !start.is_empty() && specifier.starts_with(start),
                    None => pattern == specifier,
                };
                if fits {
                    return true;
                }
            }
        }
        false
    }
}

const OWN_PACKAGE: &str =
    "a package of your own must be listed under workspaces in the root package.json";

/// `spec` is what the principle declares, if it does.
pub(super) fn not_installed(spec: Option<&String>, has_yarn_pnp: bool) -> String {
    let install = if has_yarn_pnp {
        "wa reads node_modules, and Yarn's Plug'n'Play makes none: set `nodeLinker: node-modules` \
         in .yarnrc.yml, and run `yarn install`"
    } else {
        "run `npm install` (or pnpm's or yarn's) in the principle's folder"
    };
    match spec {
        Some(spec) if spec == "*" || spec.starts_with("workspace:") => {
            format!("{OWN_PACKAGE}; for one from npm, {install}")
        }
        _ => install.to_owned(),
    }
}

/// Help for an import of a `package` that its `browser` field would have replaced.
pub(super) fn browser_field(package: &Package, specifier: &str) -> Option<String> {
    let replaces = match &package.manifest["browser"] {
        serde_json::Value::Object(replaced) => {
            let mut keys = replaced.keys();
            keys.any(|key| key == specifier || key.contains('/') || key.ends_with(".js"))
        }
        other => other.is_string(),
    };
    if !replaces {
        return None;
    }
    Some(format!(
        "{} relies on the browser field of its package.json, which the registry ignores: \
         import its file for browsers directly, or use another package",
        package.name
    ))
}

/// Help for a missing file of the principle that has the name of a helper.
pub(super) fn missing_helper(path: &str) -> Option<String> {
    let file = path.rsplit('/').next()?;
    let name = file.trim_end_matches(".ts").trim_end_matches(".js");
    if !HELPERS.contains(&name) {
        return None;
    }
    Some(format!(
        "if you mean wa's helper, run `wa add {name}` in the principle's folder"
    ))
}
