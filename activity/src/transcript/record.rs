//! One line of a transcript, parsed only as deep as it is looked into. Most of a transcript's bytes
//! are in records and values that no event needs, and any of them may have an unknown shape.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use crate::{BadLine, json};

/// A JSON object whose values are still text.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Record<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Record<'a> {
    /// JSON that is no object is a record without keys.
    pub(super) fn parse(line: &'a str) -> Result<Self, BadLine> {
        if let Ok(record) = serde_json::from_str(line) {
            return Ok(record);
        }
        match serde_json::from_str::<IgnoredAny>(line) {
            Ok(_) => Ok(Self::default()),
            Err(error) if error.is_eof() => Err(BadLine::CutOff),
            Err(_) => Err(BadLine::NotJson),
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether the key is there, and not null.
    pub(super) fn has(&self, key: &str) -> bool {
        self.json(key) != "null"
    }

    /// The value's JSON. A key that is missing is null.
    pub(super) fn json(&self, key: &str) -> &'a str {
        self.0.get(key).map_or("null", |value| value.get())
    }

    /// None when the value is missing or has another shape.
    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        json::parse(self.json(key)).ok()
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        // A large value of another shape would be searched for half pairs in vain.
        if !self.json(key).starts_with('"') {
            return None;
        }
        self.get(key)
    }

    /// The value of `type`, or of another key that says what a record is. Empty without one.
    pub(super) fn tag(&self, key: &str) -> &'a str {
        serde_json::from_str(self.json(key)).unwrap_or_default()
    }

    pub(super) fn is_true(&self, key: &str) -> bool {
        self.json(key) == "true"
    }

    /// Without keys when the value is no object.
    pub(super) fn object(&self, key: &str) -> Self {
        serde_json::from_str(self.json(key)).unwrap_or_default()
    }

    /// Empty when the value is no list of objects.
    pub(super) fn list(&self, key: &str) -> Vec<Self> {
        serde_json::from_str(self.json(key)).unwrap_or_default()
    }

    /// The texts of a message's `content`, which is a string or a list of blocks.
    pub(super) fn texts(&self) -> Vec<String> {
        if let Some(text) = self.text("content") {
            return vec![text];
        }
        let mut texts = Vec::new();
        for block in self.list("content") {
            if block.tag("type") == "text"
                && let Some(text) = block.text("text")
            {
                texts.push(text);
            }
        }
        texts
    }

    /// Whether a message's `content` has a picture or a document.
    pub(super) fn has_attachment(&self) -> bool {
        let blocks = self.list("content");
        blocks
            .iter()
            .any(|block| matches!(block.tag("type"), "image" | "document"))
    }
}
