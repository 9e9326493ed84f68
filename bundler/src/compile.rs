//! The steps from a principle's code to a loaded detector and the bundle of its tests.

use wa_common::{Diagnostic, Source};
use wa_runtime::ApiVersion;

use crate::graph::Linker;
use crate::names::{DETECTOR_FILES, is_code, is_fixture, is_test};
use crate::versions::VersionsInUse;
use crate::{Built, Bundle, Scope, codes, syntax};

/// Options that an author may write in place of `globs`, in lower case.
const MEANT_AS_GLOBS: [&str; 6] = ["glob", "globs", "globes", "files", "include", "patterns"];

/// None for a principle that is advice only, and after a problem, which `linker` then has.
pub fn compile(linker: &mut Linker<'_>, scope: Scope) -> Option<Built> {
    let folder = linker.folder;
    let test_files: Vec<Source> = folder.sources(is_test).collect();
    let Some(entry) = DETECTOR_FILES.iter().find_map(|name| folder.source(name)) else {
        if let Some(misnamed) = folder.sources(is_meant_as_detector).next() {
            linker.report(misnamed_detector(&misnamed));
        }
        if let Some(test_file) = test_files.first() {
            linker.report(no_detector(test_file));
        }
        return None;
    };

    let bundle = linker.bundle_detector(&entry);
    let mut is_linked = bundle.is_some();
    let mut tests = None;
    if let Some(bundle) = &bundle {
        warn_of_second_detector(linker, &entry, bundle);
        if scope == Scope::Whole && !test_files.is_empty() {
            tests = linker.bundle_tests(&test_files, bundle);
            is_linked = tests.is_some();
        }
    }
    // The version is checked even after a failed import, so that one build shows both problems.
    let api = api_version(linker, &entry, bundle.as_ref(), is_linked)?;
    if !is_linked {
        return None;
    }

    match Built::load(bundle?, tests, api, None) {
        Ok(built) => {
            warn_of_ignored_options(linker, &built);
            Some(built)
        }
        Err(failure) => {
            linker.report(failure.problem);
            None
        }
    }
}

/// Whether the name is a detector's but for its case or its ending, as `detector.mts` is.
fn is_meant_as_detector(path: &str) -> bool {
    let path = path.to_lowercase();
    let Some(("detector", ending)) = path.split_once('.') else {
        return false;
    };
    ["ts", "js", "mjs", "cjs", "mts", "cts", "tsx", "jsx"].contains(&ending)
}

fn misnamed_detector(source: &Source) -> Diagnostic {
    let message = format!(
        "{} is not taken as the detector, so it never runs",
        source.name
    );
    Diagnostic::new(codes::MISNAMED_DETECTOR, message)
        .at(source.at(0..0))
        .help("name it detector.ts, detector.js or detector.mjs")
}

fn no_detector(test_file: &Source) -> Diagnostic {
    let message = format!("{} has no detector to test", test_file.name);
    Diagnostic::new(codes::NO_DETECTOR, message)
        .at(test_file.at(0..0))
        .help("add detector.ts, or remove the tests to keep the advice alone")
}

fn warn_of_second_detector(linker: &mut Linker<'_>, entry: &Source, bundle: &Bundle) {
    let mut unreached = DETECTOR_FILES.iter().filter(|name| !bundle.contains(name));
    let Some(ignored) = unreached.find_map(|name| linker.folder.source(name)) else {
        return;
    };
    let message = format!(
        "{} is ignored, since there is a {}",
        ignored.name, entry.name
    );
    let warning = Diagnostic::new(codes::SECOND_DETECTOR, message)
        .at(ignored.at(0..0))
        .help("remove one of the two");
    linker.report(warning);
}

/// The one API version that the principle's own code names, in any file outside `fixtures/`.
fn api_version(
    linker: &mut Linker<'_>,
    entry: &Source,
    bundle: Option<&Bundle>,
    is_linked: bool,
) -> Option<ApiVersion> {
    let folder = linker.folder;
    let mut versions = VersionsInUse::default();
    let mut problems = Vec::new();
    for source in folder.sources(|path| is_code(path) && !is_fixture(path)) {
        let imports = match linker.own_modules.get(&source.name) {
            Some(Ok(module)) => [&module.written_imports[..], &module.imports].concat(),
            // A file that nothing imports is never built, so a syntax error in it is no problem.
            None if source.text.contains("@wellactually/") => {
                syntax::written_imports(&source).unwrap_or_default()
            }
            _ => continue,
        };
        for import in &imports {
            if let Err(problem) = versions.add(&source, import) {
                problems.push(problem);
            }
        }
    }

    let has_failed_import = !is_linked || !problems.is_empty();
    for problem in problems {
        linker.report(problem);
    }
    if versions.is_empty() && has_failed_import {
        // The failed import is probably why there is no version, and it is already reported.
        return None;
    }
    if versions.is_empty() && bundle.is_some_and(|bundle| bundle.conversation_import.is_some()) {
        // A detector with only `onResult` and `onStop` needs no SDK, and so names no version.
        return ApiVersion::ALL.last().copied();
    }
    match versions.only_one(entry) {
        Ok(version) => Some(version),
        Err(problem) => {
            linker.report(problem);
            None
        }
    }
}

fn warn_of_ignored_options(linker: &mut Linker<'_>, built: &Built) {
    for handler in built.detector.handlers() {
        if !handler.globs.is_empty() {
            continue;
        }
        let Some(key) = handler.keys.iter().find(|key| is_meant_as_globs(key)) else {
            continue;
        };
        let function = handler.event.handler();
        let message = format!("{function} ignores the option {key}, so it runs on every event");
        let warning = Diagnostic::new(codes::IGNORED_OPTION, message)
            .at_all(built.bundle.places(&handler.stack))
            .help(r#"files are chosen with globs: ["**/*.ts"]"#);
        linker.report(warning);
    }
}

fn is_meant_as_globs(key: &str) -> bool {
    key != "globs" && MEANT_AS_GLOBS.contains(&key.to_lowercase().as_str())
}
