//! A user's JSON file that is edited in place, so the rest keeps its spelling and its white space.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde::de::IgnoredAny;
use wa_common::text::without_bom;

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadJson {
    #[error("it is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("it is not JSON: {0}")]
    NotEditable(#[from] jsonc_parser::errors::ParseError),
    #[error("it does not hold an object")]
    NoObject,
}

pub(crate) struct EditedJson {
    byte_order_mark: String,
    root: CstRootNode,
    pub(crate) top: CstObject,
}

impl EditedJson {
    /// A blank text stands for an empty object.
    pub(crate) fn parse(text: &str) -> Result<Self, BadJson> {
        let mut json = without_bom(text);
        let byte_order_mark = text[..text.len() - json.len()].to_owned();
        if json.trim().is_empty() {
            json = "{}\n";
        }
        // The editing parser also takes comments and stray commas, which the file's readers refuse.
        serde_json::from_str::<IgnoredAny>(json)?;
        let root = CstRootNode::parse(json, &ParseOptions::default())?;
        let top = root.object_value().ok_or(BadJson::NoObject)?;
        Ok(Self {
            byte_order_mark,
            root,
            top,
        })
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.byte_order_mark, self.root)
    }
}
