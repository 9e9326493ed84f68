//! API versions: which one an import names, what it offers, and that a principle keeps to one.

use std::collections::BTreeMap;

use wa_common::text::quoted;
use wa_common::{Diagnostic, Place, Source};
use wa_runtime::ApiVersion;
use wa_sdk::SdkModule;

use crate::syntax::{Import, ImportedName};
use crate::{codes, sdk};

/// The import that messages recommend.
const RECOMMENDED: &str = "@wellactually/sdk/v4";

/// A module that a principle can import from the SDK by name.
#[derive(Clone, Copy)]
pub enum SdkEntry {
    /// `@wellactually/sdk/v4`
    Detector(ApiVersion),
    /// `@wellactually/sdk/v4/test`
    Test(ApiVersion),
    /// `vitest`
    Vitest,
    /// `wa:conversation`
    Conversation,
    /// `wa:conversation/test`
    ConversationTest,
}

impl SdkEntry {
    /// None when the import is not of the SDK.
    pub fn of(source: &Source, import: &Import) -> Result<Option<Self>, Diagnostic> {
        if import.specifier == sdk::VITEST {
            return Ok(Some(Self::Vitest));
        }
        match import.specifier.strip_prefix("wa:") {
            Some(sdk::CONVERSATION) => return Ok(Some(Self::Conversation)),
            Some(sdk::CONVERSATION_TEST_API) => return Ok(Some(Self::ConversationTest)),
            Some(_) => {
                let message = format!("wa has no module {}", quoted(&import.specifier));
                return Err(Diagnostic::new(codes::IMPORT_NOT_FOUND, message)
                    .at(source.at(import.at.clone()))
                    .help("import wa:conversation, and wa:conversation/test in tests"));
            }
            None => {}
        }
        let Some(subpath) = sdk::subpath(&import.specifier) else {
            return Ok(None);
        };
        let versioned = subpath.strip_suffix("/test").unwrap_or(subpath);
        for version in ApiVersion::ALL {
            if versioned != format!("/v{version}") {
                continue;
            }
            if versioned == subpath {
                return Ok(Some(Self::Detector(version)));
            }
            return Ok(Some(Self::Test(version)));
        }
        Err(bad_version(import, versioned).at(source.at(import.at.clone())))
    }

    pub fn is_for_tests(self) -> bool {
        !matches!(self, Self::Detector(_) | Self::Conversation)
    }

    pub fn module(self) -> Result<&'static SdkModule, Diagnostic> {
        match self {
            Self::Detector(version) => sdk::module(&format!("v{version}")),
            Self::Test(_) => sdk::module(sdk::TEST_API),
            Self::Vitest => sdk::module(sdk::VITEST),
            Self::Conversation => sdk::module(sdk::CONVERSATION),
            Self::ConversationTest => sdk::module(sdk::CONVERSATION_TEST_API),
        }
    }

    /// Refuses an import that runs if it takes a name that this entry lacks.
    pub fn check_names(self, source: &Source, import: &Import) -> Result<(), Diagnostic> {
        let module = self.module()?;
        let mut names = import.names();
        let Some(name) = names.find(|name| !module.offers(&name.imported)) else {
            return Ok(());
        };
        let values: Vec<&str> = module.exports.iter().map(|(name, _)| *name).collect();
        let help = match (self, first_version_with(&name.imported)) {
            (Self::Vitest, _) => format!("wa's vitest has {}", values.join(", ")),
            (Self::Detector(_), Some(version)) => upgrade_help(version),
            (_, Some(version)) => format!("import it from @wellactually/sdk/v{version}"),
            (_, None) => match other_entry_with(&name.imported) {
                Some(specifier) => format!("import it from {specifier}"),
                None => format!("it has {}", values.join(", ")),
            },
        };
        Err(missing_name(source, import, name).help(help))
    }
}

/// `versioned` is what stands in place of `/v4`.
fn bad_version(import: &Import, versioned: &str) -> Diagnostic {
    let refuse = |why: &str| {
        let message = format!("{} {why}", quoted(&import.specifier));
        Diagnostic::new(codes::API_VERSION, message)
    };
    match versioned {
        "" => refuse("names no API version").help(format!(
            "import {RECOMMENDED}, and {RECOMMENDED}/test in tests"
        )),
        "/v1" | "/v2" => {
            let number = versioned.trim_start_matches("/v");
            let help = format!(
                "import {RECOMMENDED} in every file, and move the body of detect into \
                 onWrite({{ globs, *detect(event) {{ … }} }})"
            );
            refuse(&format!("is API version {number}, which no longer runs")).help(help)
        }
        _ => refuse("is an unknown API version or entry")
            .help("the SDK has /v3, /v4 and /v5, each with /test"),
    }
}

fn first_version_with(name: &str) -> Option<ApiVersion> {
    ApiVersion::ALL.into_iter().find(|version| {
        let module = SdkEntry::Detector(*version).module();
        module.is_ok_and(|module| module.offers(name))
    })
}

/// The entry that has `name`, of those that are the same for every version.
fn other_entry_with(name: &str) -> Option<String> {
    let entries = [
        (sdk::TEST_API, format!("{RECOMMENDED}/test")),
        (sdk::CONVERSATION, "wa:conversation".to_owned()),
        (
            sdk::CONVERSATION_TEST_API,
            "wa:conversation/test".to_owned(),
        ),
    ];
    let has_name = |module| sdk::module(module).is_ok_and(|module| module.offers(name));
    let (_, specifier) = entries.into_iter().find(|(module, _)| has_name(module))?;
    Some(specifier)
}

fn missing_name(source: &Source, import: &Import, name: &ImportedName) -> Diagnostic {
    let message = format!("{} has no {}", import.specifier, name.imported);
    Diagnostic::new(codes::MISSING_EXPORT, message).at(source.at(name.at.clone()))
}

fn upgrade_help(version: ApiVersion) -> String {
    format!("it came with version {version}: import @wellactually/sdk/v{version} in every file")
}

/// The versions that the principle's own files name, each with its first place in each file.
#[derive(Default)]
pub struct VersionsInUse(BTreeMap<ApiVersion, Vec<Place>>);

impl VersionsInUse {
    /// Notes the version of an import as it is written, which may never run. A name that only
    /// another version has is refused. One that no version has passes, since it may be a type.
    pub fn add(&mut self, source: &Source, import: &Import) -> Result<(), Diagnostic> {
        let Some(entry) = SdkEntry::of(source, import)? else {
            return Ok(());
        };
        let (SdkEntry::Detector(version) | SdkEntry::Test(version)) = entry else {
            return Ok(());
        };
        let places = self.0.entry(version).or_default();
        if places.iter().all(|place| place.source.name != source.name) {
            places.push(source.at(import.at.clone()));
        }
        if entry.is_for_tests() {
            return Ok(());
        }
        let module = entry.module()?;
        for name in import.names() {
            if !module.offers(&name.imported)
                && let Some(needed) = first_version_with(&name.imported)
            {
                return Err(missing_name(source, import, name).help(upgrade_help(needed)));
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The principle's version. Having none is a problem at the start of its `detector`.
    pub fn only_one(self, detector: &Source) -> Result<ApiVersion, Diagnostic> {
        let Some(&newest) = self.0.keys().next_back() else {
            let message = "no file of the principle imports the SDK, so it has no API version";
            let help =
                format!("start the detector with: import {{ onWrite }} from \"{RECOMMENDED}\";");
            return Err(Diagnostic::new(codes::API_VERSION, message)
                .at(detector.at(0..0))
                .help(help));
        };
        if self.0.len() == 1 {
            return Ok(newest);
        }
        let names: Vec<String> = self.0.keys().map(|version| format!("v{version}")).collect();
        let message = format!("the principle mixes API versions: {}", names.join(" and "));
        let help = format!("import v{newest} in every file, tests and imports of types included");
        Err(Diagnostic::new(codes::API_VERSION, message)
            .at_all(self.0.into_values().flatten())
            .help(help))
    }
}
