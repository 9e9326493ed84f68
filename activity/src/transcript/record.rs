//! One record of a transcript, parsed only as deep as it is looked into. Most of a transcript's
//! bytes are in records and values that no event needs, and any of them may have an unknown shape.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{BadLine, json};

/// A JSON object whose values are still text.
#[derive(Default)]
pub(crate) struct Record<'a> {
    fields: Vec<(Key<'a>, &'a RawValue)>,
    /// Its own JSON. Empty for an item of [`Record::list`].
    source: &'a str,
}

/// Copied only if it has an escape.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Record::default())
    }
}

impl<'de> Visitor<'de> for Record<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.fields.push(field);
        }
        Ok(self)
    }
}

impl<'a> Record<'a> {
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
        fields.map(|(Key(key), value)| (&**key, Self::parse(value.get()).unwrap_or_default()))
    }

    /// Whether the key is there, and not null.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.json(key) != "null"
    }

    /// The value's JSON. A key that is missing is null.
    pub(crate) fn json(&self, key: &str) -> &'a str {
        let field = self.fields.iter().rfind(|(Key(name), _)| name == key);
        field.map_or("null", |(_, value)| value.get())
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
        match self.json(key) {
            json if json.starts_with('{') => Self::parse(json).unwrap_or_default(),
            _ => Self::default(),
        }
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
