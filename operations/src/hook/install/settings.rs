//! The hook in the JSON settings of Claude Code and Codex. They are edited in place, so every other
//! key keeps its spelling and its white space.
//!
//! ```json
//! { "hooks": { "EVENT": [{ "hooks": [{ "type": "command", "command": "wa hook" }] }] } }
//! ```
//!
//! An element of an event's list is called a group here.

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp};
use wa_activity::agents::EventHook;

use super::command::is_hook;
use super::{BadSettings, WithoutHook};
use crate::json_edit::EditedJson;

const HOOKS: &str = "hooks";
const COMMAND: &str = "command";
/// Far more than a call takes. The agents would otherwise wait for minutes on a disk that hangs.
const TIMEOUT_SECONDS: usize = 30;

/// One place at which the hook is registered.
struct Registration {
    event: CstObjectProp,
    groups: CstArray,
    group: CstObject,
    entries: CstArray,
    entry: CstObject,
    command: String,
}

impl Registration {
    /// Removes the entry, and the group and the event if they held nothing else.
    fn remove(self) {
        if self.entries.elements().len() > 1 {
            self.entry.remove();
        } else if self.groups.elements().len() > 1 {
            self.group.remove();
        } else {
            self.event.remove();
        }
    }
}

pub(super) fn with_hook(
    text: &str,
    events: &[EventHook],
    command: &str,
) -> Result<String, BadSettings> {
    let file = EditedJson::parse(text)?;
    let hooks = file.top.object_value_or_create(HOOKS);
    let hooks = hooks.ok_or(BadSettings::HooksNoObject)?;
    let mut missing = events.iter().map(|hook| hook.event).collect::<Vec<_>>();
    for found in registrations(&hooks) {
        let name = found.event.decoded_name().unwrap_or_default();
        let Some(index) = missing.iter().position(|event| *event == name) else {
            found.remove();
            continue;
        };
        missing.remove(index);
        // The entry keeps its place, since Codex stores its trust in every hook by position.
        if found.command != command
            && let Some(property) = found.entry.get(COMMAND)
        {
            property.set_value(command.into());
        }
    }
    for event in missing {
        let groups = hooks.array_value_or_create(event);
        let groups = groups.ok_or(BadSettings::EventNoList(event))?;
        groups.append(new_group(event, command));
    }
    Ok(file.text())
}

pub(super) fn without_hook(text: &str) -> Result<WithoutHook, BadSettings> {
    let file = EditedJson::parse(text)?;
    let Some(hooks) = file.top.object_value(HOOKS) else {
        return Ok(WithoutHook::Same);
    };
    let found = registrations(&hooks);
    if found.is_empty() {
        return Ok(WithoutHook::Same);
    }
    for registration in found {
        registration.remove();
    }
    if hooks.properties().is_empty()
        && let Some(property) = file.top.get(HOOKS)
    {
        property.remove();
    }
    if file.top.properties().is_empty() {
        return Ok(WithoutHook::Nothing);
    }
    Ok(WithoutHook::Text(file.text()))
}

fn registrations(hooks: &CstObject) -> Vec<Registration> {
    let mut found = Vec::new();
    for event in hooks.properties() {
        let Some(groups) = event.array_value() else {
            continue;
        };
        for group in objects_in(&groups) {
            let Some(entries) = group.array_value(HOOKS) else {
                continue;
            };
            for entry in objects_in(&entries) {
                if let Some(command) = command_of(&entry)
                    && is_hook(&command)
                {
                    found.push(Registration {
                        event: event.clone(),
                        groups: groups.clone(),
                        group: group.clone(),
                        entries: entries.clone(),
                        entry,
                        command,
                    });
                }
            }
        }
    }
    found
}

fn objects_in(list: &CstArray) -> Vec<CstObject> {
    let elements = list.elements().into_iter();
    elements.filter_map(|node| node.as_object()).collect()
}

fn command_of(entry: &CstObject) -> Option<String> {
    let literal = entry.get(COMMAND)?.value()?.as_string_lit()?;
    literal.decoded_value().ok()
}

fn new_group(event: &str, command: &str) -> CstInputValue {
    let mut entry = vec![
        ("type".to_owned(), COMMAND.into()),
        (COMMAND.to_owned(), command.into()),
    ];
    // At the end of a conversation the agents have a short limit of their own.
    if event != "SessionEnd" {
        entry.push(("timeout".to_owned(), TIMEOUT_SECONDS.into()));
    }
    let entries = CstInputValue::Array(vec![CstInputValue::Object(entry)]);
    CstInputValue::Object(vec![(HOOKS.to_owned(), entries)])
}
