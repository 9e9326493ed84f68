//! One record of a transcript, parsed only as deep as it is looked into. Most of a transcript's
//! bytes are in records and values that no event needs, and any of them may have an unknown shape.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{BadLine, json};

/// The keys under which agents wrap all that a line says, the outer ones first.
const ENVELOPES: [&[&str]; 2] = [&["message", "payload", "data"], &["item"]];

/// A JSON object whose values are still text.
#[derive(Clone, Default)]
pub(crate) struct Record<'a> {
    fields: Vec<(Key<'a>, Field<'a>)>,
    /// Its own JSON, if it was parsed from that alone.
    source: &'a str,
}

/// Copied only if it has an escape.
#[derive(Clone, Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Clone)]
enum Field<'a> {
    Json(&'a RawValue),
    Envelope(Record<'a>),
}

/// Parses an object, and in the same pass the objects under these keys, level by level.
struct Parser(&'static [&'static [&'static str]]);

impl<'de> DeserializeSeed<'de> for Parser {
    type Value = Record<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Record<'de>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Parser {
    type Value = Record<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record<'de>, A::Error> {
        let mut record = Record::default();
        while let Some(key) = map.next_key::<Key<'de>>()? {
            let field = match self.0 {
                [keys, deeper @ ..] if keys.contains(&&*key.0) => {
                    Field::Envelope(map.next_value_seed(Self(deeper))?)
                }
                _ => Field::Json(map.next_value()?),
            };
            record.fields.push((key, field));
        }
        Ok(record)
    }
}

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Parser(&[]).deserialize(deserializer)
    }
}

impl<'a> Record<'a> {
    /// [`Self::parse`] for a line of a transcript. Its envelopes hold nearly all its bytes, which
    /// this reads once and not once for each level.
    pub(super) fn parse_line(source: &'a str) -> Result<Self, BadLine> {
        let mut deserializer = serde_json::Deserializer::from_str(source);
        match (
            Parser(&ENVELOPES).deserialize(&mut deserializer),
            deserializer.end(),
        ) {
            (Ok(record), Ok(())) => Ok(Self { source, ..record }),
            _ => Self::parse(source),
        }
    }

    /// JSON that is no object is a record without keys.
    pub(crate) fn parse(source: &'a str) -> Result<Self, BadLine> {
        if let Ok(Self { fields, .. }) = serde_json::from_str(source) {
            return Ok(Self { fields, source });
        }
        match serde_json::from_str::<IgnoredAny>(source) {
            Ok(_) => Ok(Self::default()),
            Err(error) if error.is_eof() => Err(BadLine::CutOff),
            Err(_) => Err(BadLine::NotJson),
        }
    }

    /// The JSON from which this record was parsed.
    pub(crate) fn source(&self) -> &'a str {
        self.source
    }

    /// Each key, with its value as an object.
    pub(crate) fn objects(&self) -> impl Iterator<Item = (&str, Self)> {
        let fields = self.fields.iter();
        fields.map(|(Key(key), field)| (&**key, field.object()))
    }

    fn field(&self, key: &str) -> Option<&Field<'a>> {
        let (_, field) = self.fields.iter().rfind(|(Key(name), _)| name == key)?;
        Some(field)
    }

    /// Whether the key is there, and not null.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.json(key) != "null"
    }

    /// The value's JSON. A key that is missing is null, and an envelope is an empty object.
    pub(crate) fn json(&self, key: &str) -> &'a str {
        match self.field(key) {
            Some(Field::Json(value)) => value.get(),
            Some(Field::Envelope(_)) => "{}",
            None => "null",
        }
    }

    /// None when the value is missing, has another shape, or is too large to parse.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let json = self.json(key);
        if !json.starts_with('"') && json::has_too_many_values(json.as_bytes()) {
            return None;
        }
        json::parse(json).ok()
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        // A large value of another shape would be searched for half pairs in vain.
        if !self.json(key).starts_with('"') {
            return None;
        }
        self.get(key)
    }

    /// The value of `type`, or of another key whose text has no escape. Empty without one.
    pub(crate) fn tag(&self, key: &str) -> &'a str {
        let json = self.json(key);
        let text = json
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        text.unwrap_or_default()
    }

    /// The `type` of the object under `key`. Where it comes first, the object is not parsed.
    pub(crate) fn type_of(&self, key: &str) -> &'a str {
        let rest = self.json(key).strip_prefix(r#"{"type":""#);
        match rest.and_then(|rest| rest.split_once('"')) {
            Some((kind, _)) => kind,
            None => self.object(key).tag("type"),
        }
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.json(key) == "true"
    }

    /// Without keys when the value is no object.
    pub(crate) fn object(&self, key: &str) -> Self {
        self.field(key).map(Field::object).unwrap_or_default()
    }

    /// Empty when the value is no list of objects.
    pub(crate) fn list(&self, key: &str) -> Vec<Self> {
        match self.json(key) {
            json if json.starts_with('[') => serde_json::from_str(json).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// A slower [`Self::list`], whose items know their [`Self::source`].
    pub(crate) fn list_with_sources(&self, key: &str) -> Vec<Self> {
        let items: Vec<&RawValue> = serde_json::from_str(self.json(key)).unwrap_or_default();
        let records = items.iter().filter_map(|item| Self::parse(item.get()).ok());
        records.filter(|it| !it.fields.is_empty()).collect()
    }

    /// The texts under `key`, which holds a string or a list of blocks.
    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        if let Some(text) = self.text(key) {
            return vec![text];
        }
        let mut blocks = self.list(key);
        blocks.retain(|block| matches!(block.tag("type"), "text" | "input_text" | "output_text"));
        let texts = blocks.iter().filter_map(|block| block.text("text"));
        texts.collect()
    }

    /// Whether a message's `content` has a picture or a document.
    pub(crate) fn has_attachment(&self) -> bool {
        let blocks = self.list("content");
        blocks
            .iter()
            .any(|block| matches!(block.tag("type"), "image" | "document"))
    }
}

impl<'a> Field<'a> {
    fn object(&self) -> Record<'a> {
        match self {
            Self::Envelope(record) => record.clone(),
            Self::Json(json) if json.get().starts_with('{') => {
                Record::parse(json.get()).unwrap_or_default()
            }
            Self::Json(_) => Record::default(),
        }
    }
}
