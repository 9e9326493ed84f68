//! A principle's `package.json`, apart from the keys that `policy.rs` reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text::{self, quoted, units};
use wa_common::{Diagnostic, Source};

use crate::packages::spec;
use crate::{allowed_codes, codes, json};

const MAX_TAGS: usize = 5;
const MAX_TAG_LENGTH: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Public,
    Private,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "public" => Some(Self::Public),
            "private" => Some(Self::Private),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PrincipleSettings {
    pub tags: Vec<String>,
    pub visibility: Option<Visibility>,
    pub forkable: Option<bool>,
    /// Each package's name and spec.
    pub dependencies: BTreeMap<String, String>,
    /// The codes of the warnings and notes to silence. Empty when the key has the wrong shape.
    pub allow: Vec<String>,
}

/// Why the value of a key is refused.
struct InvalidSetting {
    /// The rest of a sentence that starts with the key.
    why: String,
    /// A good value, as JSON.
    example: &'static str,
}

impl InvalidSetting {
    fn new(why: impl Into<String>, example: &'static str) -> Self {
        let why = why.into();
        Self { why, example }
    }
}

impl PrincipleSettings {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let Value::Object(object) = json::parse(source)? else {
            let message = "package.json must hold an object";
            return Err(Diagnostic::new(codes::INVALID_SETTING, message)
                .at(source.at(0..1))
                .help("start from {}"));
        };
        let mut settings = Self {
            allow: allowed_codes(source).unwrap_or_default(),
            ..Self::default()
        };
        for (key, value) in &object {
            if let Err(InvalidSetting { why, example }) = settings.set(key, value) {
                let message = format!("in package.json, {key} {why}");
                return Err(Diagnostic::new(codes::INVALID_SETTING, message)
                    .at(json::place_of_key(source, key))
                    .help(format!("for example: \"{key}\": {example}")));
            }
        }
        Ok(settings)
    }

    /// What is wrong in the `source` of these settings, but does not stop a build.
    pub(crate) fn warnings(&self, source: &Source) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if let Err(warning) = allowed_codes(source) {
            warnings.push(warning);
        }
        for (name, spec) in &self.dependencies {
            if name.contains(char::is_uppercase) {
                let message =
                    format!("unportable: the registry refuses the capital in the name of {name}");
                let warning = Diagnostic::new(codes::PACKAGE_SPEC, message)
                    .at(json::place_of_key(source, name))
                    .help("use a package whose name is in lower case");
                warnings.push(warning);
            }
            if spec::is_portable(spec) {
                continue;
            }
            let spec = quoted(spec);
            let message = format!("unportable: the registry refuses the spec {spec} of {name}");
            let warning = Diagnostic::new(codes::PACKAGE_SPEC, message)
                .at(source.find(&spec))
                .help("use a version, a range, *, github:owner/repo or a git+https:// address");
            warnings.push(warning);
        }
        warnings
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), InvalidSetting> {
        match key {
            "tags" => self.tags = tags(value)?,
            "visibility" => self.visibility = Some(visibility(value)?),
            "forkable" => self.forkable = Some(forkable(value)?),
            "dependencies" if !value.is_null() => self.dependencies = dependencies(value)?,
            _ => {}
        }
        Ok(())
    }
}

/// The tags with their white space tidied. Of those that differ only in case, the first is kept.
fn tags(value: &Value) -> Result<Vec<String>, InvalidSetting> {
    const EXAMPLE: &str = r#"["dart", "testing"]"#;
    let Ok(given) = Vec::<String>::deserialize(value) else {
        return Err(InvalidSetting::new("must be a list of texts", EXAMPLE));
    };
    let mut tags: Vec<String> = Vec::new();
    for tag in &given {
        let words = tag
            .split(crate::advice::is_space)
            .filter(|word| !word.is_empty());
        let tag = &Vec::from_iter(words).join(" ");
        if tag.is_empty() {
            continue;
        }
        if units(tag) > MAX_TAG_LENGTH {
            let shown = quoted(&text::shorten(tag, 60));
            let why = format!("may have {MAX_TAG_LENGTH} characters each, and {shown} has more");
            return Err(InvalidSetting::new(why, EXAMPLE));
        }
        let lower = tag.to_lowercase();
        if tags.iter().all(|kept| kept.to_lowercase() != lower) {
            tags.push(tag.to_owned());
        }
        if tags.len() > MAX_TAGS {
            let count = given.len();
            let why = format!("has {count} entries, and at most {MAX_TAGS} are allowed");
            return Err(InvalidSetting::new(why, EXAMPLE));
        }
    }
    Ok(tags)
}

fn visibility(value: &Value) -> Result<Visibility, InvalidSetting> {
    let named = value.as_str().and_then(Visibility::named);
    named.ok_or_else(|| InvalidSetting::new(r#"must be "public" or "private""#, r#""public""#))
}

fn forkable(value: &Value) -> Result<bool, InvalidSetting> {
    let forkable = value.as_bool();
    forkable.ok_or_else(|| InvalidSetting::new("must be true or false", "false"))
}

fn dependencies(value: &Value) -> Result<BTreeMap<String, String>, InvalidSetting> {
    let why = "must map each package's name to a version";
    BTreeMap::deserialize(value).map_err(|_| InvalidSetting::new(why, r#"{ "yaml": "^2.0.0" }"#))
}
