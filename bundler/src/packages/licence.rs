//! Which packages need their licence approved.

use serde_json::Value;
use spdx::{Expression, ParseMode};

use super::{Package, Unapproved};

const PASSING: [&str; 11] = [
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

/// Whether a file at the top of a package is a licence file: `LICENSE`, `license.md`, `LICENSE-MIT`.
pub fn is_file(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_code = crate::is_code(&name.to_ascii_lowercase()) || name.ends_with(".JSON");
    ["LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE"].contains(&stem)
        && !name.contains('/')
        && !is_code
}

fn stated(manifest: &Value) -> Option<String> {
    let name = |it: &Value| it.as_str().or(it["type"].as_str()).map(str::to_owned);
    name(&manifest["license"]).or_else(|| {
        let names: Vec<String> = manifest["licenses"]
            .as_array()?
            .iter()
            .filter_map(name)
            .collect();
        (!names.is_empty()).then(|| names.join(" OR "))
    })
}

fn passes(expression: &str) -> bool {
    let mode = ParseMode {
        allow_deprecated: true,
        allow_postfix_plus_on_gpl: true,
        allow_unknown: true,
        ..ParseMode::STRICT
    };
    Expression::parse_mode(expression, mode).is_ok_and(|it| {
        it.evaluate(|term| {
            term.addition.is_none()
                && term
                    .license
                    .id()
                    .is_some_and(|id| PASSING.contains(&id.name))
        })
    })
}

impl Package {
    /// With the reason, unless the licence passes by itself.
    pub fn unapproved(&self) -> Option<(Unapproved, String)> {
        let license = stated(&self.manifest);
        let why = match &license {
            None => "states no licence".to_owned(),
            Some(stated) if !passes(stated) => format!("has the licence {stated}"),
            Some(_) if !self.papers.keys().any(|it| is_file(it)) => {
                "has no licence file".to_owned()
            }
            Some(_) => return None,
        };
        let (version, from) = (
            Some(self.version().to_owned()),
            self.from().map(str::to_owned),
        );
        Some((
            Unapproved {
                name: self.name.clone(),
                version,
                license,
                from,
            },
            why,
        ))
    }
}
