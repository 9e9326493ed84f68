//! Turns the arguments of `wa try` into events.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use wa_common::text::without_bom;
use wa_runtime::disk::{self, LONGEST_OUTPUT, NoEvent, Session};
use wa_runtime::{Detail, Event, EventFile, change};

use super::{Args, conversation};
use crate::error::{Error, Result};
use crate::git::{Blobs, Changed, Repository};
use crate::ui::Ui;

/// For a prompt, a command or a tool's input on standard input.
const LARGEST_TEXT: usize = 4 << 20;
const LARGEST_CONVERSATION: usize = 64 << 20;

pub enum Step {
    /// `before` is the file before an edit, and `agent` names a subagent.
    Event {
        event: Arc<Event>,
        before: Option<String>,
        agent: Option<String>,
    },
    Compact {
        agent: Option<String>,
    },
    NoEvent {
        what: String,
        why: NoEvent,
    },
}

impl Step {
    pub fn new(
        what: &str,
        made: std::result::Result<Event, NoEvent>,
        before: Option<String>,
    ) -> Self {
        match made {
            Ok(event) => Self::Event {
                event: Arc::new(event),
                before,
                agent: None,
            },
            Err(why) => Self::NoEvent {
                what: what.to_owned(),
                why,
            },
        }
    }
}

pub fn of(ui: &Ui, args: &Args) -> Result<Vec<Step>> {
    let session = Session::new(&ui.cwd);
    let made = if let Some(revision) = &args.git {
        return from_git(ui, &session, revision.as_deref());
    } else if let Some(path) = &args.events {
        return conversation::parse(
            &session,
            &name_of(path),
            &whole(path, LARGEST_CONVERSATION)?,
        );
    } else if let Some(text) = &args.prompt {
        Ok(session.prompt(&text_or_input(text)?))
    } else if let Some((command, path)) = args.command.as_ref().zip(args.output.as_ref()) {
        if command == "-" && path == Path::new("-") {
            return Err(Error::usage(
                "--command and --output cannot both be standard input",
                "write one of them out",
            ));
        }
        // No unit of text takes more than three bytes.
        session.output(
            &text_or_input(command)?,
            &start_of(path, LONGEST_OUTPUT * 3 + 3)?,
        )
    } else if let Some(text) = &args.command {
        Ok(session.command(&text_or_input(text)?))
    } else if let Some(name) = &args.tool {
        Ok(tool(
            &session,
            name,
            &text_or_input(args.input.as_deref().unwrap_or("{}"))?,
        )?)
    } else {
        return from_files(ui, &session, args);
    };
    Ok(vec![Step::new("the output", made, None)])
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// The first bytes of a file, or of standard input for `-`.
fn start_of(path: &Path, most: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(most as u64).read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|it| it.take(most as u64).read_to_end(&mut bytes)),
    };
    read.map_err(|cause| {
        Error::usage(
            format!("{} cannot be read: {cause}", path.display()),
            "name a file, or - for standard input",
        )
    })?;
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Error::usage(
            format!("{} is UTF-16", name_of(path)),
            "save it as UTF-8",
        ));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn whole(path: &Path, most: usize) -> Result<String> {
    let too_large = || {
        Error::usage(
            format!("{} is larger than {} MiB", name_of(path), most >> 20),
            "pass less of it",
        )
    };
    if path.metadata().is_ok_and(|it| it.len() > most as u64) {
        return Err(too_large());
    }
    Some(start_of(path, most + 1)?)
        .filter(|it| it.len() <= most)
        .ok_or_else(too_large)
}

fn text_or_input(text: &str) -> Result<String> {
    if text == "-" {
        whole(Path::new("-"), LARGEST_TEXT)
    } else {
        Ok(text.to_owned())
    }
}

fn tool(session: &Session, name: &str, input: &str) -> Result<Event> {
    let help = r#"for example: --tool github/create_issue --input '{"title": "x"}'"#;
    let names = name
        .split_once('/')
        .filter(|(server, tool)| !server.is_empty() && !tool.is_empty());
    let (server, tool) =
        names.ok_or_else(|| Error::usage(format!("{name} is not SERVER/NAME"), help))?;
    let input = serde_json::from_str(without_bom(input))
        .map_err(|cause| Error::usage(format!("--input is not a JSON object: {cause}"), help))?;
    session
        .tool(server, tool, input)
        .map_err(|stop| Error::usage(format!("reading --input {stop}"), "pass less of it"))
}

fn from_files(ui: &Ui, session: &Session, args: &Args) -> Result<Vec<Step>> {
    if let Some(missing) = args.files.iter().find(|it| it.symlink_metadata().is_err()) {
        let help = if args.deleted {
            "--deleted needs the file as it was; for what is gone already, use --git"
        } else {
            "check the path"
        };
        return Err(Error::usage(
            format!("{} does not exist", missing.display()),
            help,
        ));
    }
    if let Some(folder) = args.files.iter().find(|it| it.is_dir()) {
        return Err(Error::usage(
            format!("{} is a folder", folder.display()),
            "name files, choose principles with -p, or use `wa probe` on a folder",
        ));
    }
    if args.before.is_some() && args.files.len() > 1 {
        return Err(Error::usage(
            "--before goes with one file",
            "for many edits, use --git",
        ));
    }
    // Not only a regular file, so that `--before <(git show HEAD:file)` works.
    let before = args.before.as_ref().map(|path| {
        let text = disk::text_of(start_of(path, disk::LARGEST_FILE + 1)?.as_bytes());
        text.map_err(|why| {
            Error::usage(
                format!("{} cannot be the earlier text: {why}", path.display()),
                "leave out --before",
            )
        })
    });
    let before = before.transpose()?;
    let step = |path: &Path| {
        let event = disk::read_text(path).map(|text| {
            session.on_file(path, &text, |file| match () {
                () if args.read => Detail::Read(file),
                () if args.deleted => Detail::Delete(file),
                () => change::write(
                    EventFile {
                        is_new: args.new,
                        ..file
                    },
                    before.as_deref(),
                    &text,
                ),
            })
        });
        Step::new(&ui.shown(&ui.resolve(path)), event, before.clone())
    };
    Ok(args.files.iter().map(|it| step(it)).collect())
}

fn from_git(ui: &Ui, session: &Session, revision: Option<&str>) -> Result<Vec<Step>> {
    let repository = Repository::around(&ui.cwd)?;
    let commit = match revision {
        None | Some("HEAD") => repository.commit("HEAD").ok(),
        Some(named) => Some(repository.commit(named)?),
    };
    let blobs = Blobs::open(&repository)?;
    let steps = repository
        .changes_since(commit.as_deref())?
        .into_iter()
        .filter_map(|change| {
            Some(
                match change.event(&repository, &blobs, session).transpose()? {
                    Ok(Changed { event, before }) => Step::Event {
                        event: Arc::new(event),
                        before,
                        agent: None,
                    },
                    Err(why) => Step::NoEvent {
                        what: ui.shown(&change.path),
                        why,
                    },
                },
            )
        });
    Ok(steps.collect())
}
