//! A principle's `package.json`.

use crate::codes;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text::{self, quoted, units};

use crate::json;
use wa_common::{Diagnostic, Source};

const MOST_TAGS: usize = 5;
const LONGEST_TAG: usize = 30;
const LONGEST_REASON: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Public,
    Private,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        if self == Self::Public {
            "public"
        } else {
            "private"
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Public, Self::Private]
            .into_iter()
            .find(|it| it.name() == name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct PrincipleSettings {
    pub tags: Vec<String>,
    pub visibility: Option<Visibility>,
    pub retired: Option<String>,
    pub forkable: Option<bool>,
    /// Each package's name and spec.
    pub dependencies: BTreeMap<String, String>,
    /// The codes of the warnings and notes to silence. Empty when the key has the wrong shape.
    pub allow: Vec<String>,
}

impl PrincipleSettings {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let Value::Object(object) = json::parse(source)? else {
            return Err(Diagnostic::new(
                codes::INVALID_SETTING,
                "package.json must hold an object",
            )
            .at(source.at(0..1))
            .help("start from {}"));
        };
        let mut settings = Self {
            allow: crate::allowed_codes(source).unwrap_or_default(),
            ..Self::default()
        };
        for (key, value) in &object {
            settings.set(key, value).map_err(|(why, example)| {
                Diagnostic::new(
                    codes::INVALID_SETTING,
                    format!("in package.json, {key} {why}"),
                )
                .at(source.find(&quoted(key)))
                .help(format!("for example: \"{key}\": {example}"))
            })?;
        }
        Ok(settings)
    }

    /// The error has the reason and an example.
    fn set(&mut self, key: &str, value: &Value) -> Result<(), (String, &'static str)> {
        let wrong = |why: &str, example| (why.to_owned(), example);
        match key {
            "tags" => self.tags = tags(value).map_err(|why| (why, r#"["dart", "testing"]"#))?,
            "visibility" => {
                let named = value.as_str().and_then(Visibility::named);
                self.visibility =
                    Some(named.ok_or(wrong(r#"must be "public" or "private""#, r#""public""#))?);
            }
            "retired" => {
                let reason = value
                    .as_str()
                    .map(text::trim)
                    .filter(|it| (1..=LONGEST_REASON).contains(&units(it)));
                let refusal = wrong(
                    "must be a reason of 1 to 500 characters",
                    r#""The linter checks this now.""#,
                );
                self.retired = Some(reason.ok_or(refusal)?.to_owned());
            }
            "forkable" => {
                self.forkable = Some(
                    value
                        .as_bool()
                        .ok_or(wrong("must be true or false", "false"))?,
                )
            }
            "dependencies" => {
                let refusal = wrong(
                    "must map each package's name to a version",
                    r#"{ "yaml": "^2.0.0" }"#,
                );
                self.dependencies = Deserialize::deserialize(value).map_err(|_| refusal)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn tags(value: &Value) -> Result<Vec<String>, String> {
    let given = Vec::<String>::deserialize(value).map_err(|_| "must be a list of texts")?;
    let mut tags: Vec<String> = Vec::new();
    for tag in given.iter().map(|it| text::trim(it)) {
        if !(1..=LONGEST_TAG).contains(&units(tag)) {
            return Err(format!(
                "must have 1 to {LONGEST_TAG} characters each, and {} does not",
                quoted(&text::shorten(tag, 60))
            ));
        }
        if !tags
            .iter()
            .any(|it| it.to_lowercase() == tag.to_lowercase())
        {
            tags.push(tag.to_owned());
        }
        if tags.len() > MOST_TAGS {
            return Err(format!(
                "has {} entries, and at most {MOST_TAGS} are allowed",
                given.len()
            ));
        }
    }
    Ok(tags)
}
