//! The hook in the JSON settings of an agent. They are edited in place, so every other key
//! keeps its spelling and its white space.
//!
//! ```json
//! { "hooks": { "EVENT": [{ "hooks": [{ "type": "command", "command": "wa hook" }] }] } }
//! ```
//!
//! An element of an event's list is called a group here.

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp};
use wa_activity::agents::EventHook;

use super::command::{HookCommand, ShellLine};
use super::file::{BadSettings, FoundHook, WithoutHook};
use crate::json_edit::EditedJson;

const HOOKS: &str = "hooks";
const COMMAND: &str = "command";
const VERSION: &str = "version";
/// Far more than a call takes. The agents would otherwise wait for minutes on a disk that hangs.
const TIMEOUT_SECONDS: usize = 30;
/// Removing an entry takes time in proportion to its list, so thousands would take minutes.
pub(super) const MAX_ENTRIES: usize = 100;

/// One place at which the hook is registered.
struct Entry {
    event: CstObjectProp,
    groups: CstArray,
    group: CstObject,
    entries: CstArray,
    entry: CstObject,
    line: String,
    /// None for a line that the user wrote, which is never changed.
    command: Option<HookCommand>,
}

impl Entry {
    fn is_for(&self, hook: &EventHook) -> bool {
        self.event
            .decoded_name()
            .is_some_and(|name| name == hook.event)
    }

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
    version: Option<usize>,
    line: &str,
) -> Result<String, BadSettings> {
    let file = EditedJson::parse(text)?;
    if let Some(version) = version.filter(|_| file.top.get(VERSION).is_none()) {
        file.top.append(VERSION, version.into());
    }
    let hooks = file.top.object_value_or_create(HOOKS);
    let hooks = hooks.ok_or(BadSettings::HooksNoObject)?;
    let mut missing: Vec<&EventHook> = events.iter().collect();
    for found in entries_in(&hooks)?
        .into_iter()
        .filter(|entry| entry.command.is_some())
    {
        let Some(index) = missing.iter().position(|hook| found.is_for(hook)) else {
            found.remove();
            continue;
        };
        missing.remove(index);
        // The entry keeps its place, since Codex stores its trust in every hook by position.
        if found.line != line
            && let Some(property) = found.entry.get(COMMAND)
        {
            property.set_value(line.into());
        }
    }
    for hook in missing {
        let groups = hooks.array_value_or_create(hook.event);
        let groups = groups.ok_or(BadSettings::EventNoList(hook.event))?;
        groups.append(new_group(hook, line));
    }
    Ok(file.text())
}

pub(super) fn without_hook(text: &str) -> Result<WithoutHook, BadSettings> {
    let file = EditedJson::parse(text)?;
    let Some(hooks) = file.top.object_value(HOOKS) else {
        return Ok(WithoutHook::Same);
    };
    let mut found = entries_in(&hooks)?;
    found.retain(|entry| entry.command.is_some());
    if found.is_empty() {
        return Ok(WithoutHook::Same);
    }
    for entry in found {
        entry.remove();
    }
    if hooks.properties().is_empty()
        && let Some(property) = file.top.get(HOOKS)
    {
        property.remove();
    }
    let is_version = |key: &CstObjectProp| key.decoded_name().is_some_and(|name| name == VERSION);
    if file.top.properties().iter().all(is_version) {
        return Ok(WithoutHook::Nothing);
    }
    Ok(WithoutHook::Text(file.text()))
}

pub(super) fn find_hook(text: &str, events: &[EventHook]) -> Result<FoundHook, BadSettings> {
    let file = EditedJson::parse(text)?;
    let entries = file.top.object_value(HOOKS).map(|hooks| entries_in(&hooks));
    let entries = entries.transpose()?.unwrap_or_default();
    let is_missing = |hook: &&EventHook| !entries.iter().any(|entry| entry.is_for(hook));
    let missing: Vec<&EventHook> = events.iter().filter(is_missing).collect();
    let switch = file.top.get("disableAllHooks").and_then(|key| key.value());
    let mut found = FoundHook {
        is_outdated: !missing.is_empty(),
        lacks_end_of_turn: missing.iter().any(|hook| hook.is_end_of_turn()),
        disables_hooks: switch
            .and_then(|it| it.as_boolean_lit())
            .is_some_and(|it| it.value()),
        ..FoundHook::default()
    };
    for entry in entries {
        match entry.command {
            Some(command) if !found.commands.contains(&command) => found.commands.push(command),
            Some(_) => {}
            None => found.has_custom_command = true,
        }
    }
    Ok(found)
}

/// The entries that start the hook.
fn entries_in(hooks: &CstObject) -> Result<Vec<Entry>, BadSettings> {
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
                let line = command_of(&entry).unwrap_or_default();
                let command = match ShellLine::parse(&line) {
                    ShellLine::Hook(command) => Some(command),
                    ShellLine::Custom => None,
                    ShellLine::Unrelated => continue,
                };
                found.push(Entry {
                    event: event.clone(),
                    groups: groups.clone(),
                    group: group.clone(),
                    entries: entries.clone(),
                    entry,
                    line,
                    command,
                });
            }
        }
    }
    if found.len() > MAX_ENTRIES {
        return Err(BadSettings::TooManyHooks);
    }
    Ok(found)
}

fn objects_in(list: &CstArray) -> Vec<CstObject> {
    let elements = list.elements().into_iter();
    elements.filter_map(|node| node.as_object()).collect()
}

fn command_of(entry: &CstObject) -> Option<String> {
    let literal = entry.get(COMMAND)?.value()?.as_string_lit()?;
    literal.decoded_value().ok()
}

fn new_group(hook: &EventHook, line: &str) -> CstInputValue {
    let mut entry = vec![
        ("type".to_owned(), COMMAND.into()),
        (COMMAND.to_owned(), line.into()),
    ];
    if hook.takes_timeout() {
        entry.push(("timeout".to_owned(), TIMEOUT_SECONDS.into()));
    }
    let matcher = hook
        .matcher
        .map(|matcher| ("matcher".to_owned(), matcher.into()));
    let entries = CstInputValue::Array(vec![CstInputValue::Object(entry)]);
    CstInputValue::Object(
        matcher
            .into_iter()
            .chain([(HOOKS.to_owned(), entries)])
            .collect(),
    )
}
