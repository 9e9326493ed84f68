//! Reads the JavaScript in which some models call their tools, without running it. A legacy rollout
//! has no other record of the commands in it, and no rollout has one of a call that a hook blocked.
//! A command is taken only if it is certain to be called, and spelled out.

use std::collections::VecDeque;

use serde_json::Value;
use wa_runtime::CommandStatus;

use super::calls::Command;
use super::output::ShellOutput;
use super::patch::BEGIN;
use crate::json;

/// A longer script is not taken apart.
const MAX_TOKENS: usize = 5_000;
const SHELL_TOOLS: [&str; 2] = ["exec_command", "shell_command"];
/// After one of these, a call may be made several times or never. A slash may start a regular
/// expression, in which a quote starts no string.
const BRANCHES: [&str; 14] = [
    "if", "for", "while", "switch", "catch", "function", "return", "throw", "exit", "?", "&", "|",
    ">", "/",
];

#[derive(Default)]
pub(super) struct Script {
    /// Those that have had no event yet.
    pub(super) commands: Vec<Command>,
    pub(super) unread_commands: usize,
    /// The name of each MCP tool that it calls, with the input if that is spelled out.
    mcp_calls: Vec<(String, Option<Value>)>,
    /// The patches that stand in it as strings, in their order.
    pub(super) patches: VecDeque<String>,
    /// It calls one tool, once.
    has_one_call: bool,
}

#[derive(PartialEq)]
enum Token<'a> {
    /// A name, a number or one other character.
    Word(&'a str),
    /// None for a string whose value is not read, such as a template with `${}`.
    Text(Option<String>),
}

impl Script {
    pub(super) fn read(code: &str) -> Self {
        let mut script = Self::default();
        if !code.contains("tools.") {
            return script;
        }
        let tokens = tokens(code);
        let mut is_certain = true;
        let mut calls = 0;
        for (index, token) in tokens.iter().enumerate() {
            match (token, &tokens[index + 1..]) {
                (Token::Text(Some(text)), _) if text.trim_start().starts_with(BEGIN) => {
                    script.patches.push_back(text.clone());
                }
                (Token::Word(word), _) if BRANCHES.contains(word) => is_certain = false,
                (Token::Word("tools"), [Token::Word("."), Token::Word(tool), rest @ ..]) => {
                    calls += 1;
                    let end = rest.iter().position(|token| *token == Token::Word(")"));
                    let arguments = &rest[..end.unwrap_or(0)];
                    if tool.starts_with("mcp__") {
                        let input = json_in(arguments);
                        script.mcp_calls.push(((*tool).to_owned(), input));
                    } else if SHELL_TOOLS.contains(tool) {
                        match command_in(arguments).filter(|_| is_certain) {
                            Some(command) => script.commands.push(command),
                            None => script.unread_commands += 1,
                        }
                    }
                }
                _ => {}
            }
        }
        script.has_one_call = calls == 1;
        script
    }

    /// Whether the script has this command, which is then no longer among its `commands`.
    pub(super) fn take_command(&mut self, line: &str) -> bool {
        let index = self.commands.iter().position(|it| it.line == line);
        index.map(|index| self.commands.remove(index)).is_some()
    }

    /// Whether each of its calls has had its event.
    pub(super) fn is_settled(&self) -> bool {
        self.commands.is_empty() && self.unread_commands == 0 && self.mcp_calls.is_empty()
    }

    /// The input of the script's only call of the MCP tool `name`.
    pub(super) fn mcp_input(&self, name: &str) -> Option<&Value> {
        let mut calls = self.mcp_calls.iter().filter(|(tool, _)| tool == name);
        let (_, input) = calls.next()?;
        input.as_ref().filter(|_| calls.next().is_none())
    }

    /// How a command ended. The script's `result` holds whatever the model chose to print, so it
    /// counts only where that is the whole result of the only call.
    pub(super) fn output(&self, result: &[String]) -> ShellOutput {
        let last = result.last().filter(|_| self.has_one_call);
        let whole = last.and_then(|text| ShellOutput::parse(text));
        whole.unwrap_or(ShellOutput::ended(String::new(), CommandStatus::Unknown))
    }
}

/// The value of arguments such as `({ text: 'a', count: 2 }`, if they are nothing but data.
fn json_in(arguments: &[Token<'_>]) -> Option<Value> {
    let mut text = String::new();
    for (index, token) in arguments.iter().enumerate().skip(1) {
        match (token, arguments.get(index + 1)) {
            (Token::Text(value), _) => text += &Value::from(value.as_deref()?).to_string(),
            (Token::Word(key), Some(Token::Word(":"))) => text += &format!("\"{key}\""),
            (Token::Word(","), None | Some(Token::Word("}" | "]"))) => {}
            (Token::Word(word), _) => text += word,
        }
    }
    json::parse(&text).ok()
}

/// The command in arguments such as `({ cmd: "ls", workdir: "src" }`.
fn command_in(tokens: &[Token<'_>]) -> Option<Command> {
    let [Token::Word("("), Token::Word("{"), rest @ ..] = tokens else {
        return None;
    };
    let end = rest.iter().position(|token| *token == Token::Word("}"))?;
    let (mut line, mut folder) = (None, None);
    for property in rest[..end].split(|token| *token == Token::Word(",")) {
        let [key, Token::Word(":"), Token::Text(value)] = property else {
            continue;
        };
        let key = match key {
            Token::Word(key) => Some(*key),
            Token::Text(key) => key.as_deref(),
        };
        match key {
            Some("cmd" | "command") => line.clone_from(value),
            Some("workdir") => folder.clone_from(value),
            _ => {}
        }
    }
    line.map(|line| Command { line, folder })
}

fn tokens(mut code: &str) -> Vec<Token<'_>> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next()
        && tokens.len() < MAX_TOKENS
    {
        let up_to = |end: &str| code.find(end).map_or(code.len(), |at| at + end.len());
        let length = if code.starts_with("//") {
            up_to("\n")
        } else if code.starts_with("/*") {
            up_to("*/")
        } else if matches!(first, '"' | '\'' | '`') {
            let (value, length) = string_at(code, first);
            let is_tagged = first == '`' && tokens.last() == Some(&Token::Word("raw"));
            tokens.push(Token::Text(value.filter(|_| !is_tagged)));
            length
        } else {
            let name_end = code.find(|it| !is_in_name(it)).unwrap_or(code.len());
            let length = name_end.max(first.len_utf8());
            tokens.extend((!first.is_whitespace()).then(|| Token::Word(&code[..length])));
            length
        };
        code = &code[length..];
    }
    tokens
}

/// The value and the length of the string at the start of `code`. It is respelled as JSON, which
/// has the same escapes apart from rare ones.
fn string_at(code: &str, quote: char) -> (Option<String>, usize) {
    let mut as_json = String::from('"');
    let mut is_plain = true;
    let mut characters = code.char_indices().skip(1);
    while let Some((offset, character)) = characters.next() {
        match character {
            _ if character == quote => {
                let value = json::parse(&(as_json + "\"")).ok();
                return (value.filter(|_| is_plain), offset + 1);
            }
            '\\' => match characters.next() {
                Some((_, escaped @ ('\'' | '`' | '$'))) => as_json.push(escaped),
                Some((_, escaped)) => as_json.extend(['\\', escaped]),
                None => {}
            },
            '"' => as_json += "\\\"",
            '\n' => as_json += "\\n",
            '\t' => as_json += "\\t",
            _ => {
                is_plain &= quote != '`' || !code[offset..].starts_with("${");
                as_json.push(character);
            }
        }
    }
    (None, code.len())
}
