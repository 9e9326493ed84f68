//! What a principle's `package.json` says about acting on its findings: `retired`, and the keys
//! under `wa`.
//!
//! A mistake here fails the build, since ignoring it would leave a rule unenforced unnoticed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text::{self, units};
use wa_common::{Diagnostic, Source};
use wa_runtime::EventKind;

use crate::{Principle, codes, json};

const MAX_REASON_LENGTH: usize = 500;
const ENFORCE_EXAMPLE: &str = r#"for example: "wa": { "enforce": "block" }"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Enforce {
    Block,
    /// Asks the user where the agent can ask, and blocks where it cannot.
    Ask,
}

impl Enforce {
    /// The events on which a finding can stop an action, or give an extra turn.
    pub const EVENTS: [EventKind; 4] = [
        EventKind::Command,
        EventKind::Tool,
        EventKind::Write,
        EventKind::Stop,
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// None when findings are only advice.
    pub enforce: Option<Enforce>,
    /// `"onUnknown": "allow"`: an unknown verdict does not block.
    pub allows_unknown: bool,
    /// The share of conversations, from 0 to 1, that do not get the advice. It is 0 when the
    /// principle is enforced.
    pub withhold: f64,
    /// Why the principle should no longer be used.
    pub retired: Option<String>,
}

impl Policy {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let root = json::parse(source)?;
        let invalid = |key: &str, why: &str, help: &str| {
            Diagnostic::new(
                codes::INVALID_SETTING,
                format!("in package.json, {key} {why}"),
            )
            .at(json::place_of_key(source, key))
            .help(help)
        };
        let mut policy = Self::default();
        if let Some(value) = root.get("retired") {
            let reason = text::trim(value.as_str().unwrap_or_default());
            if !(1..=MAX_REASON_LENGTH).contains(&units(reason)) {
                let why = format!("must be a reason of 1 to {MAX_REASON_LENGTH} characters");
                let help = r#"for example: "retired": "The linter checks this now.""#;
                return Err(invalid("retired", &why, help));
            }
            policy.retired = Some(reason.to_owned());
        }
        if has_misplaced_enforce(&root) {
            return Err(invalid(
                "enforce",
                r#"counts only under "wa""#,
                ENFORCE_EXAMPLE,
            ));
        }

        for (key, value) in root["wa"].as_object().into_iter().flatten() {
            match (key.as_str(), value.as_str()) {
                ("allow", _) => {}
                ("enforce", Some("block")) => policy.enforce = Some(Enforce::Block),
                ("enforce", Some("ask")) => policy.enforce = Some(Enforce::Ask),
                ("enforce", _) => {
                    let help = format!("{ENFORCE_EXAMPLE}; without the key, findings are advice");
                    return Err(invalid(key, r#"must be "block" or "ask""#, &help));
                }
                ("onUnknown", Some(word @ ("allow" | "block"))) => {
                    policy.allows_unknown = word == "allow";
                }
                ("onUnknown", _) => {
                    let help = r#"for example: "wa": { "enforce": "block", "onUnknown": "allow" }"#;
                    return Err(invalid(key, r#"must be "allow" or "block""#, help));
                }
                ("withhold", _) => {
                    let share = value.as_f64().filter(|share| (0.0..=1.0).contains(share));
                    let help = r#"for a quarter of the conversations: "withhold": 0.25"#;
                    let why = "must be a number from 0 to 1";
                    policy.withhold = share.ok_or_else(|| invalid(key, why, help))?;
                }
                _ => {
                    let why = r#"is not a key of "wa""#;
                    let help = "its keys are allow, enforce, onUnknown and withhold";
                    return Err(invalid(key, why, help));
                }
            }
        }
        if policy.enforce.is_some() && policy.withhold > 0.0 {
            let why = "cannot be used with enforce: an enforced rule holds in every conversation";
            return Err(invalid("withhold", why, "remove one of the two"));
        }
        Ok(policy)
    }
}

/// A warning when the principle is enforced, and has no handler whose finding could stop the agent.
pub(crate) fn nothing_to_enforce(principle: &Principle, source: &Source) -> Option<Diagnostic> {
    principle.policy.enforce?;
    let handles = |kind| {
        principle
            .built
            .as_ref()
            .is_some_and(|built| built.detector.handles(kind))
    };
    if Enforce::EVENTS.into_iter().any(handles) {
        return None;
    }
    let message = "enforce has no effect, since the principle has no onCommand, onTool or onWrite";
    let warning = Diagnostic::new(codes::NOT_ENFORCED, message)
        .at(json::place_of_key(source, "enforce"))
        .help("findings on other events are always advice: add such a handler, or remove the key");
    Some(warning)
}

/// A warning when a `package.json` above the principles has a key that counts only in their own.
pub fn ignored_policy(source: &Source) -> Option<Diagnostic> {
    if !source.text.contains(r#""wa""#) {
        return None;
    }
    let root = json::parse(source).ok()?;
    let mut keys = ["enforce", "onUnknown", "withhold"].into_iter();
    let key = keys.find(|key| root["wa"].get(key).is_some())?;
    let message = format!("{key} has no effect in {}", source.name);
    let warning = Diagnostic::new(codes::NOT_ENFORCED, message)
        .at(json::place_of_key(source, key))
        .help("move it into the package.json of each principle that it is meant for");
    Some(warning)
}

/// Whether `"enforce": "block"` stands at the top level, or under another key than `wa`.
fn has_misplaced_enforce(root: &Value) -> bool {
    let enforces = |object: &Value| Enforce::deserialize(&object["enforce"]).is_ok();
    let mut members = root.as_object().into_iter().flatten();
    enforces(root) || members.any(|(key, value)| key != "wa" && enforces(value))
}
