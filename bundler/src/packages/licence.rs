//! Which packages need their licence approved.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use spdx::{Expression, LicenseReq, ParseMode};
use wa_common::Diagnostic;

use super::{Package, licence_text};
use crate::{codes, is_code, json};

/// The licences that need no approval.
const PREAPPROVED: [&str; 11] = [
    "MIT",
    "ISC",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "0BSD",
    "Apache-2.0",
    "Zlib",
    "Unlicense",
    "CC0-1.0",
    "BlueOak-1.0.0",
    "Python-2.0",
];
const FILE_STEMS: [&str; 5] = ["license", "licence", "copying", "notice", "unlicense"];

/// A package whose licence does not pass by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unapproved {
    pub name: String,
    pub version: Option<String>,
    pub license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// A server's own reason to ask for approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
}

impl Unapproved {
    pub(crate) fn of(package: &Package) -> Self {
        Self {
            name: package.name.clone(),
            version: Some(package.version().to_owned()),
            license: stated_licence(&package.manifest),
            from: package.origin().map(str::to_owned),
            review: None,
        }
    }

    /// What `--approve` takes.
    pub fn key(&self) -> String {
        let release = self.from.as_deref().or(self.version.as_deref());
        format!("{}@{}", self.name, release.unwrap_or_default())
    }
}

impl Package {
    /// The rest of a sentence that starts with the package. None when the licence passes by itself.
    pub fn why_approval_is_needed(&self) -> Option<String> {
        let Some(licence) = stated_licence(&self.manifest) else {
            return Some("states no licence".to_owned());
        };
        if !passes(&licence, &PREAPPROVED) {
            return Some(format!("has the licence {licence}"));
        }
        let mut has_file = false;
        let mut recognised = Vec::new();
        for (name, text) in &self.metadata_files {
            if is_licence_file(name) && !name.to_ascii_lowercase().starts_with("notice") {
                has_file = true;
                recognised.extend(licence_text::recognise(text));
            }
        }
        if !has_file {
            return Some("has no licence file".to_owned());
        }
        let is_named = |id: &str| {
            licence
                .split([' ', '(', ')'])
                .any(|term| term.starts_with(id))
        };
        if let Some(other) = recognised.iter().find(|id| !is_named(id)) {
            let other = other.trim_end_matches('-');
            return Some(format!("states {licence} but has the text of {other}"));
        }
        if !passes(&licence, &recognised) {
            return Some(format!("states {licence} but lacks that licence's text"));
        }
        None
    }

    /// The registry puts the licence files into a bundle.
    pub fn licence_bytes(&self) -> usize {
        let files = self.metadata_files.iter();
        let licences = files.filter(|(name, _)| is_licence_file(name));
        licences.map(|(_, text)| text.len()).sum()
    }

    pub fn licence_note(&self) -> Option<Diagnostic> {
        let why = self.why_approval_is_needed()?;
        let key = self.key();
        let message = format!("{key} {why}, so publishing needs --approve {key}");
        let place = json::place_of_key(&self.manifest_source(), "license");
        let note = Diagnostic::new(codes::LICENCE_APPROVAL, message).at(place);
        if self.is_authors() {
            return Some(note.help(
                "it is your own package: add a LICENSE file with the licence's text, \
                 and name that licence under license in its package.json",
            ));
        }
        Some(note)
    }
}

/// Whether a path inside a package is a licence file: `LICENSE`, `license.md`, `LICENSE-MIT`.
pub fn is_licence_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    if path.contains('/') || is_code(&path) || path.ends_with(".json") {
        return false;
    }
    let stem = path.split(['.', '-', '_']).next().unwrap_or_default();
    FILE_STEMS.contains(&stem)
}

/// The SPDX expression under `license`, or one made from the older list `licenses`.
fn stated_licence(manifest: &Value) -> Option<String> {
    if let Some(name) = licence_name(&manifest["license"]) {
        return Some(name.to_owned());
    }
    let listed = manifest["licenses"].as_array()?;
    let names: Vec<&str> = listed.iter().filter_map(licence_name).collect();
    if names.is_empty() {
        return None;
    }
    Some(names.join(" OR "))
}

/// A licence is written as its name, or as `{ "type": name }`.
fn licence_name(value: &Value) -> Option<&str> {
    value.as_str().or(value["type"].as_str())
}

/// Whether the expression can be met by licences that need no approval and are `available`.
fn passes(expression: &str, available: &[&str]) -> bool {
    let mode = ParseMode {
        allow_deprecated: true,
        allow_postfix_plus_on_gpl: true,
        allow_unknown: true,
        ..ParseMode::STRICT
    };
    match Expression::parse_mode(expression, mode) {
        Ok(expression) => expression.evaluate(|term| term_passes(term, available)),
        Err(_) => false,
    }
}

fn term_passes(term: &LicenseReq, available: &[&str]) -> bool {
    let has_exception = term.addition.is_some();
    !has_exception
        && term
            .license
            .id()
            .is_some_and(|id| PREAPPROVED.contains(&id.name) && available.contains(&id.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_licence_file_is_text_at_the_top_of_its_package() {
        for path in [
            "LICENSE",
            "licence.md",
            "LICENSE-MIT",
            "COPYING_v2",
            "Notice.txt",
        ] {
            assert!(is_licence_file(path), "{path}");
        }
        for path in [
            "license.js",
            "LICENSE.JSON",
            "license.d/a",
            "licenses",
            "README",
        ] {
            assert!(!is_licence_file(path), "{path}");
        }
    }

    #[test]
    fn one_side_of_or_must_pass_and_both_sides_of_and() {
        for expression in ["MIT", "GPL-3.0 OR ISC", "MIT AND (Zlib OR GPL-2.0+)"] {
            assert!(passes(expression, &PREAPPROVED), "{expression}");
        }
        for expression in ["", "UNLICENSED", "MIT AND GPL-3.0", "MIT OR"] {
            assert!(!passes(expression, &PREAPPROVED), "{expression}");
        }
    }

    #[test]
    fn the_older_forms_of_stating_a_licence_count() {
        for (manifest, licence) in [
            (
                r#"{ "license": { "type": "MIT" }, "licenses": ["ISC"] }"#,
                Some("MIT"),
            ),
            (
                r#"{ "licenses": ["ISC", { "type": "MIT" }] }"#,
                Some("ISC OR MIT"),
            ),
            (r#"{ "license": 1, "licenses": [] }"#, None),
        ] {
            let manifest = serde_json::from_str(manifest).unwrap();
            assert_eq!(stated_licence(&manifest).as_deref(), licence);
        }
    }
}
