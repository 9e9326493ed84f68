//! Reads the JavaScript in which some models call their tools, without running it. A legacy rollout
//! has no other record of the commands in it. Only a call that is certain to be made, and whose
//! command is spelled out, is taken.

use std::collections::VecDeque;

use wa_runtime::CommandStatus;

use super::calls::Command;
use super::output::ShellOutput;
use super::patch::{BEGIN, ShellPatch};
use crate::json;
use crate::transcript::record::Record;

/// A longer script is not taken apart.
const MAX_TOKENS: usize = 20_000;
const SHELL_TOOLS: [&str; 2] = ["exec_command", "shell_command"];
/// After one of these, a call may be made several times or never. A slash may start a regular
/// expression, in which a quote starts no string.
const BRANCHES: [&str; 14] = [
    "if", "for", "while", "switch", "catch", "function", "return", "throw", "exit", "?", "&", "|",
    ">", "/",
];

#[derive(Default)]
pub(super) struct Script {
    pub(super) commands: Vec<Command>,
    pub(super) unread_commands: usize,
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
    pub(super) fn read(code: &str, with_commands: bool) -> Self {
        let mut script = Self::default();
        if !with_commands && !code.contains(BEGIN) {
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
                    if with_commands && SHELL_TOOLS.contains(tool) {
                        match command_in(rest).filter(|_| is_certain) {
                            Some(command) => script.commands.push(command),
                            None => script.unread_commands += 1,
                        }
                    }
                }
                _ => {}
            }
        }
        script.has_one_call = calls == 1 && script.unread_commands == 0;
        script
    }

    /// Whether the script has this command, which then needs no result from it.
    pub(super) fn take_command(&mut self, line: &str) -> bool {
        let index = self.commands.iter().position(|it| it.line == line);
        index.map(|index| self.commands.remove(index)).is_some()
    }

    /// The end of each command. The script's `result` holds whatever the model chose to print, so
    /// it counts only where that is the whole result of the only call.
    pub(super) fn results(mut self, result: &Record<'_>) -> Vec<(Command, ShellOutput)> {
        self.commands
            .retain(|it| !ShellPatch::find(it).is_some_and(|patch| patch.is_alone));
        let end = |command| {
            let texts = self.has_one_call.then(|| result.texts("output"));
            let whole = texts.and_then(|texts| ShellOutput::parse(texts.last()?));
            let unknown = ShellOutput::ended(String::new(), CommandStatus::Unknown);
            (command, whole.unwrap_or(unknown))
        };
        self.commands.into_iter().map(end).collect()
    }
}

/// The command in arguments such as `({ cmd: "ls", workdir: "src" })`.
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
