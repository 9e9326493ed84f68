//! Where the events of a replay come from. A request has exactly one source.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wa_activity::files::FileAction;
use wa_activity::{
    Activity, EventMaker, Input, Occurrence, Step, event_lines, files, git, transcript,
};
use wa_common::files::absolute;
use wa_runtime::Event;

use super::places::{self, RecordedPlace};
use super::{Replayed, own_files};
use crate::{OperationError, Progress, Result};

/// The most bytes of a prompt, a command or a tool's input.
pub const MAX_TEXT_BYTES: usize = 4 << 20;
const TOOL_EXAMPLE: &str = r#"for example: --tool github/create_issue --input '{"title": "x"}'"#;

/// Paths are as the user gave them.
#[derive(Clone)]
pub enum Source {
    /// Each file below the folder, as a write of every line.
    Folder(PathBuf),
    /// What the last commits changed below the folder.
    Commits {
        dir: PathBuf,
        count: NonZeroUsize,
    },
    /// Recorded work. `dir` stands for the folder that the agent worked in.
    Transcripts {
        paths: Vec<PathBuf>,
        dir: Option<PathBuf>,
    },
    /// Files, and places that a probe of `dir` printed.
    Places {
        places: Vec<PathBuf>,
        dir: Option<PathBuf>,
        action: FileAction,
    },
    /// The work tree's changes since this revision.
    WorkTree(String),
    /// The same since this commit, with each file judged by itself and renames followed.
    Branch(String),
    /// A conversation with one JSON event a line, or an agent's transcript.
    EventFile(Input),
    EventList(Vec<Map<String, Value>>),
    Prompt(String),
    Command(String),
    Output {
        command: String,
        printed: String,
    },
    /// A call of the MCP tool `SERVER/NAME`.
    Tool {
        name: String,
        input: Map<String, Value>,
    },
}

/// How the events of a source belong together. A transcript says that itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// No event follows from another, so there is no message, no memory and no outcome.
    Unrelated,
    OneAction,
    /// Each event is an action of one conversation.
    Conversation,
}

/// The steps of a source, and how to count the way through them.
pub(crate) struct OpenSource {
    pub(crate) segments: Vec<Segment>,
    pub(crate) grouping: Grouping,
    /// How many conversations there are in transcripts, and otherwise how many steps.
    pub(crate) total: usize,
    /// The events run one after the other. That is slower, but once a detector is stuck, it is
    /// always the later events on which it is not started.
    pub(crate) is_in_order: bool,
}

/// Steps that are all run in the same way.
pub(crate) struct Segment {
    pub(crate) activity: Activity,
    /// Nobody really wrote these files, so a principle that only handles reads gets them too.
    pub(crate) offers_writes_as_reads: bool,
    /// Set when the steps are taken out of a transcript, whose earlier events still count.
    pub(crate) recorded_place: Option<RecordedPlace>,
    /// The line that the user pointed at, as in `src/a.ts:3`.
    pub(crate) named_line: Option<usize>,
}

impl From<Activity> for Segment {
    fn from(activity: Activity) -> Self {
        Self {
            activity,
            offers_writes_as_reads: false,
            recorded_place: None,
            named_line: None,
        }
    }
}

impl OpenSource {
    pub(crate) fn of(activity: Activity, grouping: Grouping) -> Self {
        let total = activity.size_hint().0;
        let segment = Segment {
            offers_writes_as_reads: grouping == Grouping::Unrelated,
            ..activity.into()
        };
        Self {
            segments: vec![segment],
            grouping,
            total,
            is_in_order: false,
        }
    }

    pub(crate) fn started(&self) -> Progress<'static> {
        let noun = match self.grouping {
            Grouping::Conversation => "conversations",
            Grouping::Unrelated | Grouping::OneAction => "files",
        };
        let total = self.total;
        Progress::Started { total, noun }
    }
}

impl Source {
    /// The source that the arguments `DIR`, `--commits` and `--transcripts` name together.
    pub fn of_probe(
        dir: Option<&Path>,
        commits: Option<NonZeroUsize>,
        transcripts: &[PathBuf],
    ) -> Result<Self> {
        let dir = dir.map(Path::to_owned);
        let paths = transcripts.to_vec();
        match (dir, commits, paths.is_empty()) {
            (_, Some(_), false) => Err(OperationError::usage(
                "commits and transcripts cannot be probed at once",
                "give one of them",
            )),
            (dir, None, false) => Ok(Self::Transcripts { paths, dir }),
            (Some(dir), Some(count), true) => Ok(Self::Commits { dir, count }),
            (Some(dir), None, true) => Ok(Self::Folder(dir)),
            (None, _, true) => Err(OperationError::usage(
                "there is nothing to probe",
                "give dir, transcripts or both",
            )),
        }
    }

    /// A call of the tool `name`, with the text of `--input`.
    pub fn tool(name: String, json: Option<&str>) -> Result<Self> {
        let json = wa_common::text::without_bom(json.unwrap_or("{}"));
        let input = serde_json::from_str(json).map_err(|cause| {
            let message = format!("--input is not a JSON object: {cause}");
            OperationError::usage(message, TOOL_EXAMPLE)
        })?;
        Ok(Self::Tool { name, input })
    }

    pub fn is_transcripts(&self) -> bool {
        matches!(self, Self::Transcripts { .. })
    }

    /// Whether `replayed` is one more of the pieces that [`OpenSource::started`] counts.
    pub(crate) fn progress_of(&self, replayed: &Replayed) -> Option<Progress<'static>> {
        let is_piece = match replayed {
            Replayed::ConversationStart(_) => true,
            Replayed::Event(judged) => !self.is_transcripts() && !judged.is_second_view,
            Replayed::Skipped(_) | Replayed::Nothing => !self.is_transcripts(),
            _ => false,
        };
        is_piece.then_some(Progress::Advanced)
    }

    /// The argument `DIR` as an absolute path.
    pub(crate) fn checked_dir(cwd: &Path, dir: &Path) -> Result<PathBuf> {
        let folder = absolute(cwd, dir);
        if !folder.is_dir() {
            return Err(OperationError::usage(
                format!("{} is not a folder", dir.display()),
                "name the repository to probe; `wa try` takes single files, and a transcript goes \
                 after --transcripts",
            ));
        }
        Ok(folder)
    }

    pub(crate) fn open(&self, cwd: &Path) -> Result<OpenSource> {
        let checked = |dir: &PathBuf| Self::checked_dir(cwd, dir);
        let maker = EventMaker::new(cwd);
        let single = |made: std::result::Result<Event, _>| {
            let step = Step::of(|| "the output".to_owned(), made.map(Occurrence::new));
            (Activity::single(step), Grouping::OneAction)
        };
        let (activity, grouping) = match self {
            Self::Folder(dir) => {
                let dir = checked(dir)?;
                let files = own_files::left_out_of(files::below(&dir)?, &dir);
                (files, Grouping::Unrelated)
            }
            Self::Commits { dir, count } => {
                let dir = checked(dir)?;
                let commits = git::last_commits(&dir, count.get())?;
                (own_files::left_out_of(commits, &dir), Grouping::Unrelated)
            }
            Self::Transcripts { paths, dir } => {
                let dir = dir.as_ref().map(checked).transpose()?;
                let conversations = transcript::open(cwd, paths, dir.as_deref())?;
                return Ok(OpenSource {
                    total: conversations.count,
                    ..OpenSource::of(conversations.activity, Grouping::Conversation)
                });
            }
            Self::Places {
                places,
                dir,
                action,
            } => {
                let dir = dir.as_ref().map(checked).transpose()?;
                return places::open(places, cwd, dir.as_deref(), action);
            }
            Self::WorkTree(revision) => (git::work_tree(cwd, revision)?, Grouping::OneAction),
            Self::Branch(commit) => {
                let top = git::Repository::around(cwd)?.root;
                let changes = own_files::left_out_of(git::branch(cwd, commit)?, &top);
                let mut source = OpenSource::of(changes, Grouping::Unrelated);
                // A read is of the whole file, and so of lines that the branch did not touch.
                source.segments[0].offers_writes_as_reads = false;
                return Ok(source);
            }
            Self::EventFile(file) => (event_lines::open(cwd, file)?, Grouping::Conversation),
            Self::EventList(events) => {
                let line = |event: &Map<_, _>| format!("{}\n", Value::Object(event.clone()));
                let lines = event_lines::parse(cwd, "events", events.iter().map(line).collect())?;
                (lines, Grouping::Conversation)
            }
            Self::Prompt(text) | Self::Command(text) if text.len() > MAX_TEXT_BYTES => {
                return Err(OperationError::usage(
                    "the text is too long",
                    "give a prompt or a command of at most 4 MiB",
                ));
            }
            Self::Prompt(text) => single(Ok(maker.prompt(text))),
            Self::Command(text) => single(Ok(maker.command(text))),
            Self::Output { command, printed } => single(maker.output(command, printed)),
            Self::Tool { name, input } => single(Ok(tool_event(&maker, name, input)?)),
        };
        Ok(OpenSource::of(activity, grouping))
    }
}

fn tool_event(maker: &EventMaker, name: &str, input: &Map<String, Value>) -> Result<Event> {
    let (server, tool) = name.split_once('/').unwrap_or_default();
    if server.is_empty() || tool.is_empty() {
        let message = format!("{name} is not SERVER/NAME");
        return Err(OperationError::usage(message, TOOL_EXAMPLE));
    }
    let made = maker.tool(server, tool, input.clone());
    made.map_err(|stop| OperationError::usage(format!("reading --input {stop}"), "pass less of it"))
}
