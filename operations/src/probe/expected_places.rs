//! Reads the places that another tool found: SARIF, or lines that start with `path:line`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;
use wa_activity::Input;
use wa_activity::git::repository_top;
use wa_common::files::{absolute, real_path};
use wa_common::text::{trim, without_bom};

use crate::{OperationError, Result};

const MAX_FILE_BYTES: usize = 256 << 20;
const FORMS: &str = "give a linter's SARIF, such as that of `ruff check --output-format sarif`, or \
                     lines that start with path:line";

/// The lines of one file, and whether each has to be found. A result that a comment in the code
/// suppresses is no extra finding, and no miss either.
pub(super) type ExpectedLines = BTreeMap<usize, bool>;

/// The lines by the [`file_key`] of their files.
pub(super) type ExpectedPlaces = BTreeMap<PathBuf, ExpectedLines>;

/// One spelling for a file that is reached through links to folders. A link to a file is a file of
/// its own, since it gives an event of its own.
pub(super) fn file_key(path: &Path) -> PathBuf {
    match (path.parent().map(real_path), path.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

/// `file` is the name that the user gave `input`.
pub(super) fn read(input: &Input, file: &Path, cwd: &Path, dir: &Path) -> Result<ExpectedPlaces> {
    let text = input.whole(MAX_FILE_BYTES)?;
    let text = without_bom(&text);
    // A linter's paths start at the probed folder, where it was run, or at the repository's top.
    let mut starts = vec![dir, cwd];
    starts.extend(repository_top(dir));
    let mut reader = Reader {
        starts,
        paths: HashMap::new(),
        places: ExpectedPlaces::new(),
    };
    let is_json = trim(text).starts_with(['{', '[']) && !is_place_in_brackets(text);
    let read = if is_json {
        reader.add_sarif(text)
    } else {
        reader.add_lines(text)
    };
    match read {
        Ok(()) => Ok(reader.places),
        Err(why) => Err(OperationError::usage(
            format!("{} {why}", file.display()),
            FORMS,
        )),
    }
}

/// A route such as `[id].ts:3` starts as JSON does.
fn is_place_in_brackets(text: &str) -> bool {
    let first_line = trim(text).lines().next().unwrap_or_default();
    path_and_line(first_line).is_some_and(|(path, _)| !path.contains('"'))
}

/// A path may hold colons, so it ends at the first one that a whole number follows.
fn path_and_line(text: &str) -> Option<(&str, usize)> {
    for (offset, _) in text.match_indices(':') {
        let after = text[offset + 1..].split([':', ' ', '\t', '-']).next()?;
        if let Ok(line @ 1..) = after.parse()
            && offset > 0
        {
            return Some((&text[..offset], line));
        }
    }
    None
}

#[derive(Deserialize)]
struct Sarif {
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    /// It is absent when the tool failed.
    results: Vec<SarifResult>,
    #[serde(default)]
    artifacts: Vec<Artifact>,
    #[serde(default, rename = "originalUriBaseIds")]
    bases: HashMap<String, FileReference>,
}

#[derive(Deserialize)]
struct Artifact {
    #[serde(default)]
    location: FileReference,
}

#[derive(Deserialize)]
struct SarifResult {
    kind: Option<String>,
    locations: Option<Vec<Location>>,
    suppressions: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<PhysicalLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    #[serde(default)]
    artifact_location: FileReference,
    region: Option<Region>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileReference {
    uri: Option<String>,
    uri_base_id: Option<String>,
    /// A place in the run's artifacts, or -1.
    index: Option<isize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<usize>,
}

impl Run {
    /// The ways to read `reference`, the likeliest first.
    fn spellings(&self, reference: &FileReference) -> Vec<String> {
        let by_index = || {
            let artifact = self
                .artifacts
                .get(usize::try_from(reference.index?).ok()?)?;
            Some(&artifact.location)
        };
        let reference = match reference.uri {
            Some(_) => reference,
            None => by_index().unwrap_or(reference),
        };
        let Some(uri) = &reference.uri else {
            return Vec::new();
        };
        // Some tools write a plain path where a URI belongs.
        let mut spellings = vec![path_of_uri(uri), uri.clone()];
        let base = reference.uri_base_id.as_ref();
        if let Some(base) = base.and_then(|id| self.bases.get(id)?.uri.as_ref()) {
            spellings.insert(0, path_of_uri(&format!("{base}{uri}")));
        }
        spellings
    }
}

fn path_of_uri(uri: &str) -> String {
    let path = uri.strip_prefix("file://localhost");
    let path = path
        .or(uri.strip_prefix("file://"))
        .or(uri.strip_prefix("file:"));
    let path = percent_decode_str(path.unwrap_or(uri)).decode_utf8_lossy();
    match path.strip_prefix('/') {
        Some(rest) if cfg!(windows) && rest.get(1..2) == Some(":") => rest.to_owned(),
        _ => path.into_owned(),
    }
}

struct Reader<'a> {
    starts: Vec<&'a Path>,
    /// The file that each set of spellings means.
    paths: HashMap<Vec<String>, PathBuf>,
    places: ExpectedPlaces,
}

impl Reader<'_> {
    /// An error completes a sentence that starts with the file's name.
    fn add_sarif(&mut self, text: &str) -> std::result::Result<(), String> {
        let sarif: Sarif =
            serde_json::from_str(text).map_err(|cause| format!("is not SARIF: {cause}"))?;
        for run in &sarif.runs {
            for result in &run.results {
                let has_passed = matches!(result.kind.as_deref(), Some("pass" | "notApplicable"));
                let location = result.locations.iter().flatten().next();
                let Some(place) = location.and_then(|first| first.physical_location.as_ref())
                else {
                    continue;
                };
                let spellings = run.spellings(&place.artifact_location);
                let line = place.region.as_ref().and_then(|region| region.start_line);
                let is_required = result.suppressions.as_ref().is_none_or(Vec::is_empty);
                if !has_passed && !spellings.is_empty() {
                    self.add(spellings, line.unwrap_or(1).max(1), is_required);
                }
            }
        }
        Ok(())
    }

    /// Other lines, such as a linter's totals, are skipped.
    fn add_lines(&mut self, text: &str) -> std::result::Result<(), String> {
        for line in text.lines() {
            // Ruff and rustc put an arrow before a place.
            let line = trim(trim(line).trim_start_matches("-->"));
            let Some((path, number)) = path_and_line(line) else {
                continue;
            };
            let mut spellings = vec![path.to_owned(), path.replace('\\', "/")];
            if path.starts_with("file:") {
                spellings = vec![path_of_uri(path)];
            }
            self.add(spellings, number, true);
        }
        if self.places.is_empty() && !trim(text).is_empty() {
            return Err("is not SARIF, and none of its lines starts with path:line".to_owned());
        }
        Ok(())
    }

    fn add(&mut self, spellings: Vec<String>, line: usize, is_required: bool) {
        let starts = &self.starts;
        let path = self.paths.entry(spellings).or_insert_with_key(|spellings| {
            let mut candidates = Vec::new();
            for spelling in spellings {
                for start in starts {
                    candidates.push(absolute(start, Path::new(spelling)));
                }
            }
            let existing = candidates.iter().find(|path| path.is_file());
            file_key(existing.unwrap_or(&candidates[0]))
        });
        let lines = self.places.entry(path.clone()).or_default();
        *lines.entry(line).or_default() |= is_required;
    }
}
