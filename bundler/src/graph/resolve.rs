//! What one import leads to, or why it is refused.

use crate::codes;
use std::sync::Arc;

use wa_common::text::{quoted, tidy_path};

use super::{Graph, Target};
use crate::packages::{Package, candidates, entry_candidates, spec};
use crate::syntax::{Import, Module};
use crate::versions::{SdkImport, missing_name};
use crate::{is_code, sdk};
use wa_common::{Diagnostic, Source};

type Resolved = Result<Target, Diagnostic>;

/// `specifier` from the file `path`. None when it climbs out of the folder that `path` starts in.
fn beside(path: &str, specifier: &str) -> Option<String> {
    tidy_path(&format!("{path}/../{specifier}"))
}

impl Graph<'_, '_> {
    pub(super) fn resolve(&mut self, index: usize, import: &Import) -> Resolved {
        let (module, package) = (
            self.nodes[index].module.clone(),
            self.nodes[index].package.clone(),
        );
        let (source, specifier) = (&module.source, import.specifier.as_str());
        if let Some(named) = SdkImport::of(source, import).transpose()? {
            return self.sdk_entry(&named.entry(), named.is_test_api, &module, import);
        }
        if specifier == "vitest" {
            return self.sdk_entry("vitest", true, &module, import);
        }
        if let Some(name) = spec::node_module(specifier) {
            return self.node_module(name, index);
        }
        let is_relative = matches!(specifier.split('/').next(), Some("." | ".."));
        match (package, spec::split(specifier)) {
            (None, _) if is_relative => self.own_file(source, specifier),
            (Some(package), _) if is_relative => {
                let inner = &source.name["node_modules/".len() + package.name.len() + 1..];
                self.package_file(package, &[format!("{inner}/../{specifier}")], specifier)
            }
            (_, Some((name, subpath))) if name != "vitest" => self.package_entry(name, subpath, index, import),
            _ => Err(Diagnostic::new(codes::IMPORT_NOT_ALLOWED, format!(
                "{} cannot be imported: it lies outside the principle",
                quoted(specifier)
            ))
            .help("import the SDK, vitest, node:fs, node:path, a file that starts with ./ or a declared package")),
        }
    }

    fn sdk_entry(
        &self,
        entry: &str,
        for_tests: bool,
        importer: &Module,
        import: &Import,
    ) -> Resolved {
        if for_tests && self.detector.is_none() {
            let problem = Diagnostic::new(
                codes::IMPORT_NOT_ALLOWED,
                format!(
                    "{} is for tests, and the detector reaches this import",
                    import.specifier
                ),
            );
            return Err(problem.help("move it into a *.test.ts file"));
        }
        missing_name(entry, &importer.source, import, false)?;
        sdk::module(entry).map(Target::Sdk)
    }

    fn node_module(&self, name: &str, index: usize) -> Resolved {
        let node = &self.nodes[index];
        if !wa_sdk::NODE_MODULES.contains(&name) {
            let Some(package) = &node.package else {
                let problem = Diagnostic::new(
                    codes::IMPORT_NOT_ALLOWED,
                    format!("node:{name} does not exist in the isolate"),
                );
                return Err(
                    problem.help("of Node's modules, a detector has node:fs and node:path only")
                );
            };
            let message = format!(
                "the package {} needs node:{name}, through {}",
                package.name,
                self.chain(index)
            );
            return Err(Diagnostic::new(codes::IMPORT_NOT_ALLOWED, message).help(
                "the isolate has node:fs and node:path only: use a package that runs in browsers",
            ));
        }
        let source = &node.module.source;
        if name == "fs"
            && source.is_own()
            && self
                .detector
                .is_some_and(|it| it.sources().all(|it| it.name != source.name))
        {
            return Err(Diagnostic::new(
                codes::IMPORT_NOT_ALLOWED,
                "a test file cannot import node:fs: tests have no files",
            )
            .help(
                r#"give the detector its files with detect(event, { project: "fixtures/app" })"#,
            ));
        }
        sdk::module(name).map(Target::Sdk)
    }

    fn own_file(&self, importer: &Source, specifier: &str) -> Resolved {
        let path = beside(&importer.name, specifier).ok_or_else(|| {
            Diagnostic::new(codes::IMPORT_NOT_ALLOWED, format!("{specifier} is outside the principle's folder"))
                .help("copy the file in, or make it a workspace package and declare that under dependencies")
        })?;
        let find = |stem: &str, suffixes: &[&str]| {
            suffixes.iter().find_map(|it| {
                self.linker
                    .folder
                    .source(format!("{stem}{it}").trim_start_matches('/'))
            })
        };
        if let Some(source) = find(&path, &["", ".ts", ".js"]) {
            return importable(source, None);
        }
        let respelled = |stem: &str, spelled: &str, suffixes: &[&str]| {
            suffixes
                .iter()
                .find(|it| find(stem, &[it]).is_some())
                .map(|it| format!("{spelled}{it}"))
        };
        let working = (path.strip_suffix(".js").zip(specifier.strip_suffix(".js")))
            .and_then(|(stem, spelled)| respelled(stem, spelled, &[".ts"]))
            .or_else(|| {
                respelled(
                    &path,
                    specifier.trim_end_matches('/'),
                    &["/index.ts", "/index.js", ".json", ".mjs", ".cjs"],
                )
            });
        let help = match working {
            Some(spelling) => {
                format!(
                    "write {}: the registry finds the exact name, then .ts, then .js",
                    quoted(&spelling)
                )
            }
            None => format!(
                "check the spelling: the principle has no file {path}, with or without .ts or .js"
            ),
        };
        Err(Diagnostic::new(codes::IMPORT_NOT_FOUND, format!("cannot find {specifier}")).help(help))
    }

    fn package_entry(
        &mut self,
        name: &str,
        subpath: &str,
        index: usize,
        import: &Import,
    ) -> Resolved {
        let (importer, source) = (
            self.nodes[index].package.clone(),
            self.nodes[index].module.source.clone(),
        );
        let declared = self
            .linker
            .settings
            .dependencies
            .get(name)
            .filter(|_| importer.is_none());
        if importer.is_none() && declared.is_none() {
            // Advice to install a misspelled name would be advice to install a stranger's package.
            if name.starts_with("@well") || (name.ends_with("sdk") && subpath.starts_with('v')) {
                return Err(Diagnostic::new(
                    codes::PACKAGE_NOT_DECLARED,
                    format!("{name} is neither the SDK nor under dependencies"),
                )
                .help("the SDK is @wellactually/sdk"));
            }
            return Err(Diagnostic::new(
                codes::PACKAGE_NOT_INSTALLED,
                format!("{name} is not under dependencies in the principle's package.json"),
            )
            .help(format!(
                "add it there, also when only tests use it: npm install {name}"
            )));
        }
        let found = match importer.filter(|it| it.name == name) {
            Some(itself) => Some(itself),
            None => self.linker.store.find(name, &source)?,
        };
        let package = found.ok_or_else(|| {
            let through = if declared.is_some() {
                String::new()
            } else {
                format!(", and {} needs it", self.chain(index))
            };
            Diagnostic::new(
                codes::PACKAGE_NOT_INSTALLED,
                format!("the package {name} is not installed{through}"),
            )
            .help("run `npm install` (or pnpm's or yarn's)")
        })?;
        if let Some(wanted) = declared {
            self.check_installed(&package, wanted)?;
        }
        let chain = self.chain(index);
        let package = self.linker.carried.add_package(package, chain)?;
        let paths = entry_candidates(&package.manifest, subpath, import.style);
        if paths.is_empty() {
            let problem = Diagnostic::new(
                codes::IMPORT_NOT_FOUND,
                format!(
                    "the package {name} does not export {}",
                    quoted(&import.specifier)
                ),
            );
            return Err(problem.help(
                "see exports in its package.json; the conditions browser, import or require, and default apply",
            ));
        }
        let target = self.package_file(package, &paths, &import.specifier)?;
        if let Target::File(
            Source {
                on_disk: Some(path),
                ..
            },
            _,
        ) = &target
        {
            self.linker
                .entries
                .insert(import.specifier.clone(), path.to_path_buf());
        }
        Ok(target)
    }

    fn check_installed(&mut self, package: &Package, wanted: &str) -> Result<(), Diagnostic> {
        let Package { name, .. } = package;
        if spec::misses(wanted, package.version()) {
            let message = format!(
                "{name} {} is installed, and package.json asks for {wanted}",
                package.version()
            );
            return Err(Diagnostic::new(codes::PACKAGE_VERSION, message)
                .help("run `npm install`, or change the version in package.json"));
        }
        if spec::is_repository(wanted) && package.from().is_none() {
            let message = format!(
                "{name} comes from a repository, and node_modules/.package-lock.json does not say from which commit"
            );
            self.linker.report(
                Diagnostic::new(codes::PACKAGE_ORIGIN, message)
                    .help("install it with `npm install`"),
            );
        }
        Ok(())
    }

    /// The first file that one of `paths` stands for.
    fn package_file(
        &mut self,
        package: Arc<Package>,
        paths: &[String],
        specifier: &str,
    ) -> Resolved {
        for path in paths {
            let inside = tidy_path(path).ok_or_else(|| {
                Diagnostic::new(
                    codes::IMPORT_NOT_ALLOWED,
                    format!("{specifier} leads outside the package {}", package.name),
                )
                .help("an upload carries each package by itself: import the other one by its name")
            })?;
            for candidate in candidates(&inside) {
                if let Some(source) = self.linker.store.read(&package, &candidate)? {
                    return importable(source, Some(package));
                }
            }
        }
        let looked_for: Vec<String> = paths.iter().filter_map(|it| tidy_path(it)).collect();
        Err(Diagnostic::new(
            codes::IMPORT_NOT_FOUND,
            format!("cannot find {specifier} in the package {}", package.name),
        )
        .help(format!(
            "it has no {}; a TypeScript file is named with .ts or no ending",
            looked_for.join(" or ")
        )))
    }
}

fn importable(source: Source, package: Option<Arc<Package>>) -> Resolved {
    if is_code(&source.name) || source.name.ends_with(".json") {
        return Ok(Target::File(source, package));
    }
    Err(Diagnostic::new(
        codes::IMPORT_NOT_ALLOWED,
        format!("{} is neither code nor JSON", source.name),
    )
    .help("only .ts, .js, .mjs, .cjs and .json can be imported"))
}
