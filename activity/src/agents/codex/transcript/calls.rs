//! Joins the model's calls, their outputs and Codex's events for them, so that each counts once.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use wa_runtime::CommandStatus;

use super::output::{self, ShellOutput};
use super::patch::{self, ShellPatch};
use super::script::Script;
use crate::action::{Action, FileOperation};
use crate::agents::codex::Codex;
use crate::agents::tool::{status_of_exit_code, string};
use crate::agents::{Agent, Tool};
use crate::json;
use crate::transcript::calls::OpenCalls;
use crate::transcript::entry::{Entries, Entry, hash_of};
use crate::transcript::record::Record;

/// A shell command, with the folder that its call names.
#[derive(Clone)]
pub(super) struct Command {
    pub(super) line: String,
    pub(super) folder: Option<String>,
}

enum Call {
    Shell {
        command: Command,
        /// The id of the process and its output so far, once the call has returned without its end.
        running: Option<(String, String)>,
    },
    Patch {
        operations: Vec<FileOperation>,
        /// The command that held the patch, and whether it held nothing else.
        command: Option<(Command, bool)>,
    },
    /// A wait for more output of the process with this id.
    Poll(String),
    Script(Script),
}

#[derive(Default)]
pub(super) struct Calls {
    /// Codex records an event for each command, so those of a script need not be read from it.
    pub(super) has_command_events: bool,
    open: OpenCalls<Call>,
    /// The hashed ids of the calls that have given their events.
    direct: HashSet<u64>,
    /// Those of the calls that were counted as unread.
    unread: HashSet<u64>,
    /// Those of the events that had no call before them.
    without_call: HashSet<u64>,
    /// The hashed lines of the commands that outlived their script. Their event comes later.
    still_running: HashSet<u64>,
}

impl Calls {
    pub(super) fn begin(&mut self, call: &Record<'_>, entries: &mut Entries) {
        let id = call.tag("call_id");
        let (name, input) = match call.tag("type") {
            "function_call" => (call.tag("name"), arguments(call)),
            "custom_tool_call" => (call.tag("name"), call.get("input").unwrap_or_default()),
            "local_shell_call" => ("shell", call.get("action").unwrap_or_default()),
            "web_search_call" | "tool_search_call" | "image_generation_call" => return,
            other => (other, Value::Null),
        };
        let bytes = call.json("arguments").len() + call.json("input").len();
        if let ("exec", Some(code)) = (name, input.as_str()) {
            let script = self.begin_script(code, entries);
            return self.open.insert(id, bytes, Call::Script(script));
        }
        if self.without_call.remove(&hash_of(id)) {
            return;
        }
        let namespace = call.tag("namespace");
        let open = match name {
            _ if namespace.starts_with("mcp__") => None,
            "shell" | "container.exec" | "shell_command" | "exec_command" => {
                begin_shell(&input, entries)
            }
            "apply_patch" => {
                let texts = [&input, &input["input"], &input["patch"]];
                let text = texts.into_iter().find_map(Value::as_str);
                text.map(|text| begin_patch(text, None, entries))
            }
            "write_stdin" => Some(Call::Poll(output::process_id(&input["session_id"]))),
            _ => None,
        };
        if let Some(open) = open {
            self.open.insert(id, bytes, open);
        } else {
            let tool = Codex.tool(&hook_name(namespace, name), &input);
            entries.begin_call(format!("{namespace}.{name}").trim_start_matches('.'), &tool);
            if tool == Tool::Unknown {
                self.unread.insert(hash_of(id));
                return;
            }
        }
        self.direct.insert(hash_of(id));
    }

    fn begin_script(&self, code: &str, entries: &mut Entries) -> Script {
        let mut script = Script::read(code);
        script.commands.retain(|command| {
            // Codex applies a patch that stands alone without running a shell.
            let is_patch = ShellPatch::find(command).is_some_and(|patch| patch.is_alone);
            if is_patch || !self.has_command_events {
                command.add_start(entries);
            }
            !is_patch
        });
        if !self.has_command_events {
            (0..script.unread_commands).for_each(|_| add_unread_command(entries));
        }
        script
    }

    /// Adds what the script's calls lack that have had no event.
    fn end_script(&mut self, script: &Script, result: &[String], entries: &mut Entries) {
        let has_failed = result
            .first()
            .is_some_and(|it| it.starts_with("Script failed"));
        let error = result
            .last()
            .filter(|_| has_failed)
            .map_or("", String::as_str);
        if error.contains("Tool call blocked by PreToolUse hook")
            && let Some((_, name)) = error.rsplit_once(". Tool: ")
        {
            let tool = script.mcp_input(name).map(|input| Codex.tool(name, input));
            if name.starts_with("mcp__") {
                entries.begin_call(name, &tool.unwrap_or(Tool::Unknown));
            }
        } else if error.contains("Command blocked by PreToolUse hook") && self.has_command_events {
            match script.commands.first() {
                Some(command) => command.add_start(entries),
                None => add_unread_command(entries),
            }
        }
        // Of a script that failed, it is not known how far it came.
        for command in script.commands.iter().filter(|_| !has_failed) {
            if self.has_command_events {
                command.add_start(entries);
                self.still_running.insert(hash_of(&command.line));
            } else {
                command.add_end(script.output(result), entries);
            }
        }
    }

    /// Takes the output that the model got for a call.
    pub(super) fn end(&mut self, result: &Record<'_>, entries: &mut Entries) {
        let id = result.tag("call_id");
        let Some(call) = self.open.take(id) else {
            return;
        };
        match call {
            Call::Shell { command, .. } => {
                let text = output::text_of(result);
                if let Some(output) = ShellOutput::parse(&text).or(ShellOutput::of_plain(text)) {
                    self.go_on(id, command, output, entries);
                }
            }
            Call::Poll(process) => self.end_poll(&process, result, entries),
            Call::Patch {
                operations,
                command,
            } => {
                let text = output::text_of(result);
                let output = ShellOutput::parse(&text);
                let status = output.as_ref().map(|output| output.status);
                patch::add_call(operations, &text, status, entries);
                if let (Some((command, is_alone)), Some(output)) = (command, output)
                    && (!is_alone || output.status == CommandStatus::Failed)
                {
                    self.go_on(id, command, output, entries);
                }
            }
            // Most results are not needed, and they are large.
            Call::Script(script) if script.is_settled() => {}
            Call::Script(script) => self.end_script(&script, &result.texts("output"), entries),
        }
    }

    fn end_poll(&mut self, process: &str, result: &Record<'_>, entries: &mut Entries) {
        let is_polled = |_: &str, call: &Call| match call {
            Call::Shell { running, .. } => running.as_ref().is_some_and(|(id, _)| id == process),
            _ => false,
        };
        if let Some(mut output) = ShellOutput::parse(&output::text_of(result))
            && let Some((id, Call::Shell { command, running })) = self.open.take_last(is_polled)
        {
            output.printed = running.unwrap_or_default().1 + &output.printed;
            self.go_on(&id, command, output, entries);
        }
    }

    /// Ends the command, or keeps it until a poll or an event does.
    fn go_on(
        &mut self,
        id: &str,
        command: Command,
        mut output: ShellOutput,
        entries: &mut Entries,
    ) {
        let Some(process) = output.process.take() else {
            return command.add_end(output, entries);
        };
        let printed = output.into_capped_text();
        let bytes = command.line.len() + printed.len();
        let running = Some((process, printed));
        self.open
            .insert(id, bytes, Call::Shell { command, running });
    }

    /// Whether an event with this id is the only record of its action.
    fn is_without_call(&mut self, id: &str) -> bool {
        let is_without = id.is_empty() || !self.direct.contains(&hash_of(id));
        if is_without && !id.is_empty() && !id.starts_with("exec-") {
            self.without_call.insert(hash_of(id));
        }
        is_without
    }

    pub(super) fn end_command(&mut self, id: &str, event: &Record<'_>, entries: &mut Entries) {
        // The user runs the first with `!`, and the second is a poll.
        if matches!(
            event.tag("source"),
            "user_shell" | "unified_exec_interaction"
        ) {
            return;
        }
        let is_call = |other: &str, call: &Call| other == id && matches!(call, Call::Shell { .. });
        let command = if let Some((_, Call::Shell { command, .. })) = self.open.take_last(is_call) {
            command
        } else if self.is_without_call(id) {
            let Some(line) = command_line(&event.get("command").unwrap_or_default()) else {
                return entries.push(Entry::UnreadCall("exec_command".to_owned()));
            };
            let folder = event.text("cwd").map(path_of_url);
            let command = Command { line, folder };
            let script = self.script();
            let has_started = match script.is_some_and(|it| it.take_command(&command.line)) {
                true => !self.has_command_events,
                false => self.still_running.remove(&hash_of(&command.line)),
            };
            if !has_started {
                command.add_start(entries);
            }
            command
        } else {
            return;
        };
        let status = match event.tag("status") {
            "declined" => return,
            "failed" => CommandStatus::Failed,
            _ => status_of_exit_code(event.get("exit_code")),
        };
        command.add_end(ShellOutput::of_event(event, status), entries);
    }

    pub(super) fn end_patch(&mut self, id: &str, event: &Record<'_>, entries: &mut Entries) {
        let is_call = |other: &str, call: &Call| other == id && matches!(call, Call::Patch { .. });
        let operations = match self.open.take_last(is_call) {
            Some((_, Call::Patch { operations, .. })) => operations,
            _ if self.is_without_call(id) => {
                let script = self.script();
                let text = script.and_then(|script| script.patches.pop_front());
                patch::operations(&text.unwrap_or_default(), None, entries)
            }
            _ => return,
        };
        patch::add_event(event, operations, entries);
    }

    pub(super) fn end_mcp(&mut self, id: &str, call: &Record<'_>, entries: &mut Entries) {
        let (server, tool) = (call.tag("server"), call.tag("tool"));
        // Codex's own tools for the resources of a server are recorded like the server's.
        if self.is_without_call(id) && !tool.contains("_mcp_resource") {
            let name = hook_name(&format!("mcp__{server}"), tool);
            let input = call.get("arguments").unwrap_or_default();
            entries.begin_call(&name, &Codex.tool(&name, &input));
        }
    }

    /// Counts the `item` of a call of an unknown kind, unless its call was counted.
    pub(super) fn end_unknown(&mut self, id: &str, item: &Record<'_>, entries: &mut Entries) {
        if !self.unread.remove(&hash_of(id)) && self.is_without_call(id) {
            let name = item.text("tool").unwrap_or(item.tag("type").to_owned());
            entries.push(Entry::UnreadCall(name));
        }
    }

    /// The script that is running.
    fn script(&mut self) -> Option<&mut Script> {
        self.open.latest_first().find_map(|call| match call {
            Call::Script(script) => Some(script),
            _ => None,
        })
    }
}

impl Command {
    fn add_start(&self, entries: &mut Entries) {
        let command = self.line.clone();
        self.add(Action::Command { command }, entries);
    }

    /// Codex hands over the output of a failed command too.
    fn add_end(&self, output: ShellOutput, entries: &mut Entries) {
        let action = Action::Output {
            command: self.line.clone(),
            printed: output.printed,
            status: output.status,
            is_output_hidden: false,
        };
        self.add(action, entries);
    }

    fn add(&self, action: Action, entries: &mut Entries) {
        entries.context.call_folder.clone_from(&self.folder);
        entries.action(action);
        entries.context.call_folder = None;
    }
}

fn add_unread_command(entries: &mut Entries) {
    entries.push(Entry::UnreadCall("exec_command in a script".to_owned()));
}

/// A function's arguments are JSON inside a string.
fn arguments(call: &Record<'_>) -> Value {
    let Some(text) = call.text("arguments") else {
        return call.get("arguments").unwrap_or_default();
    };
    if json::has_too_many_values(text.as_bytes()) {
        return Value::Null;
    }
    json::parse(&text).unwrap_or(Value::String(text))
}

fn begin_shell(input: &Value, entries: &mut Entries) -> Option<Call> {
    let folder = string(&input["workdir"]).or_else(|| string(&input["working_directory"]));
    let given = input.get("cmd").unwrap_or(&input["command"]);
    if let (Some("apply_patch" | "applypatch"), Some(text)) = (given[0].as_str(), given[1].as_str())
    {
        return Some(begin_patch(text, folder.as_deref(), entries));
    }
    let line = command_line(given)?;
    let command = Command { line, folder };
    command.add_start(entries);
    Some(match ShellPatch::find(&command) {
        Some(found) => Call::Patch {
            operations: patch::operations(found.text, found.folder.as_deref(), entries),
            command: Some((command.clone(), found.is_alone)),
        },
        None => Call::Shell {
            command,
            running: None,
        },
    })
}

fn begin_patch(text: &str, folder: Option<&str>, entries: &Entries) -> Call {
    Call::Patch {
        operations: patch::operations(text, folder, entries),
        command: None,
    }
}

/// The line for a shell, from such a line or from the words of a program's call.
fn command_line(given: &Value) -> Option<String> {
    let Some(words) = given.as_array() else {
        return string(given);
    };
    let words: Vec<&str> = words.iter().map(Value::as_str).collect::<Option<_>>()?;
    let is_shell = |program: &str| {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        let name = name.trim_end_matches(".exe");
        matches!(
            name,
            "sh" | "bash" | "zsh" | "dash" | "fish" | "pwsh" | "powershell" | "cmd"
        )
    };
    let quoted = |word: &&str| {
        let is_plain = |it: char| it.is_alphanumeric() || "_-+=@%:,./".contains(it);
        if !word.is_empty() && word.chars().all(is_plain) {
            return (*word).to_owned();
        }
        format!("'{}'", word.replace('\'', r"'\''"))
    };
    match words[..] {
        [] => None,
        [program, .., "-lc" | "-c" | "-Command" | "/c", line] if is_shell(program) => {
            Some(line.to_owned())
        }
        _ => Some(words.iter().map(quoted).collect::<Vec<_>>().join(" ")),
    }
}

/// The name by which a hook knows a tool. Those of MCP have only letters, digits and `_`.
fn hook_name(namespace: &str, name: &str) -> String {
    let joined = match namespace.starts_with("mcp__") {
        true if name.starts_with('_') => format!("{namespace}{name}"),
        true => format!("{}__{name}", namespace.trim_end_matches("__")),
        // The first versions have no prefix.
        false if name.contains("__") && !name.starts_with("mcp__") => format!("mcp__{name}"),
        false => format!("{namespace}{name}"),
    };
    joined.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

fn path_of_url(url: String) -> String {
    match url.strip_prefix("file://") {
        Some(path) => {
            let has_drive = path.get(2..4) == Some(":/");
            let path = path.strip_prefix('/').filter(|_| has_drive).unwrap_or(path);
            percent_decode_str(path).decode_utf8_lossy().into_owned()
        }
        None => url,
    }
}
