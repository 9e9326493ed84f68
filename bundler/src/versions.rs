//! API versions: which one an import names, and that a principle keeps to one.

use crate::codes;
use std::collections::BTreeMap;
use wa_runtime::ApiVersion;

use wa_common::text::quoted;

use crate::sdk;
use crate::syntax::Import;
use wa_common::{Diagnostic, Place, Source};

const CURRENT: &str = "@wellactually/sdk/v4";

pub struct SdkImport {
    pub version: ApiVersion,
    pub is_test_api: bool,
}

impl SdkImport {
    /// None when the import is not of the SDK.
    pub fn of(source: &Source, import: &Import) -> Option<Result<Self, Diagnostic>> {
        let subpath = sdk::subpath(&import.specifier)?;
        let (versioned, is_test_api) = subpath
            .strip_suffix("/test")
            .map_or((subpath, false), |it| (it, true));
        let (why, help) = match wa_runtime::ApiVersion::ALL
            .into_iter()
            .find(|it| versioned == format!("/v{it}"))
        {
            Some(version) => {
                return Some(Ok(Self {
                    version,
                    is_test_api,
                }));
            }
            None if versioned.is_empty() => (
                "names no API version".into(),
                format!("import {CURRENT}, and {CURRENT}/test in tests"),
            ),
            None if matches!(versioned, "/v1" | "/v2") => (
                format!("is API version {}, which no longer runs", &versioned[2..]),
                format!(
                    "import {CURRENT} in every file, and move the body of detect into onWrite({{ globs, *detect(event) {{ … }} }})"
                ),
            ),
            None => (
                "is an unknown API version or entry".into(),
                "the SDK has /v3, /v4 and /v5, each with /test".into(),
            ),
        };
        Some(Err(Diagnostic::new(
            codes::API_VERSION,
            format!("{} {why}", quoted(&import.specifier)),
        )
        .at(source.at(import.at.clone()))
        .help(help)))
    }

    /// The SDK's file, without its extension.
    pub fn entry(&self) -> String {
        if self.is_test_api {
            "test".into()
        } else {
            format!("v{}", self.version)
        }
    }
}

/// The refusal of a name that the entry lacks. `only_known` lets a name pass that no version has, such as a type.
pub fn missing_name(
    entry: &str,
    source: &Source,
    import: &Import,
    only_known: bool,
) -> Result<(), Diagnostic> {
    let offered = sdk::module(entry)?;
    for name in import
        .names
        .iter()
        .flatten()
        .filter(|it| !offered.offers(&it.imported))
    {
        let has_it = |version: &ApiVersion| {
            sdk::module(&format!("v{version}")).is_ok_and(|it| it.offers(&name.imported))
        };
        let help = match wa_runtime::ApiVersion::ALL
            .into_iter()
            .find(has_it)
            .filter(|_| entry != "vitest")
        {
            Some(version) if entry == "test" => {
                format!("import it from @wellactually/sdk/v{version}")
            }
            Some(version) => {
                format!(
                    "it came with version {version}: import @wellactually/sdk/v{version} in every file"
                )
            }
            None if only_known => continue,
            None => {
                let values: Vec<&str> = offered.exports.iter().map(|it| it.0).collect();
                format!(
                    "{} has {}",
                    if entry == "vitest" {
                        "wa's vitest"
                    } else {
                        "it"
                    },
                    values.join(", ")
                )
            }
        };
        let message = format!("{} has no {}", import.specifier, name.imported);
        return Err(Diagnostic::new(codes::MISSING_EXPORT, message)
            .at(source.at(name.at.clone()))
            .help(help));
    }
    Ok(())
}

/// The versions that the principle's own files name, with the places.
#[derive(Default)]
pub struct Versions(BTreeMap<ApiVersion, Vec<Place>>);

impl Versions {
    pub fn add<'a>(
        &mut self,
        source: &Source,
        imports: impl IntoIterator<Item = &'a Import>,
        problems: &mut Vec<Diagnostic>,
    ) {
        for import in imports {
            let checked = SdkImport::of(source, import).map(|it| {
                let named = it?;
                let places = self.0.entry(named.version).or_default();
                if places.iter().all(|it| it.source.name != source.name) {
                    places.push(source.at(import.at.clone()));
                }
                if named.is_test_api {
                    Ok(())
                } else {
                    missing_name(&named.entry(), source, import, true)
                }
            });
            problems.extend(checked.and_then(Result::err));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn the_one(self) -> Result<ApiVersion, Diagnostic> {
        let names: Vec<String> = self.0.keys().map(|it| format!("v{it}")).collect();
        match self.0.last_key_value() {
            Some((version, _)) if names.len() == 1 => Ok(*version),
            Some((newest, _)) => Err(Diagnostic::new(
                codes::API_VERSION,
                format!("the principle mixes API versions: {}", names.join(" and ")),
            )
            .help(format!(
                "import v{newest} in every file, tests and imports of types included"
            ))
            .at_all(self.0.into_values().flatten())),
            None => Err(Diagnostic::new(
                codes::API_VERSION,
                "no file of the principle imports the SDK, so it has no API version",
            )
            .help(format!(
                "start the detector with: import {{ onWrite }} from \"{CURRENT}\";"
            ))),
        }
    }
}
