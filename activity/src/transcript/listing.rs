//! Finds the transcripts in the paths that the user named, and groups them into conversations.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ignore::{Walk, WalkBuilder};
use wa_common::files::{absolute, real_or_given, shown};

use super::{FileHeader, copies, short_names};
use crate::agents::AGENTS;
use crate::event_lines::ConversationLines;
use crate::input::Rewindable;
use crate::{ActivityError, Input, NoEventsReason, ParseProblem, Result};

/// A pipe has to be copied, since its start is read twice.
const MAX_PIPE_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub(super) enum Content {
    /// A file stays closed until its turn, since there may be thousands.
    Closed(PathBuf),
    Open(SharedContent),
}

impl Content {
    pub(super) fn open_already(content: Box<dyn Rewindable>) -> Self {
        Self::Open(SharedContent(Arc::new(Mutex::new(content))))
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Rewindable>> {
        match self {
            Self::Closed(path) => Ok(Box::new(File::open(path)?)),
            Self::Open(content) => {
                content.lock().rewind()?;
                Ok(Box::new(content.clone()))
            }
        }
    }
}

/// The conversations of one log take turns in reading it.
#[derive(Clone)]
pub(super) struct SharedContent(Arc<Mutex<Box<dyn Rewindable>>>);

impl SharedContent {
    fn lock(&self) -> MutexGuard<'_, Box<dyn Rewindable>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for SharedContent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.lock().read(buffer)
    }
}

impl Seek for SharedContent {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.lock().seek(position)
    }
}

#[derive(Clone)]
pub(super) struct Transcript {
    /// The path as the user would type it.
    pub(super) name: Arc<str>,
    pub(super) header: FileHeader,
    pub(super) content: Content,
    /// Set for a file of events, which may hold other conversations too.
    pub(super) part: Option<ConversationLines>,
}

impl Transcript {
    pub(super) fn started(&self) -> &str {
        &self.header.conversation.started
    }

    /// The name of the conversation whose main transcript this is.
    pub(super) fn conversation_name(&self) -> Arc<str> {
        match &self.part {
            Some(part) => part.name(&self.name),
            None => self.name.clone(),
        }
    }
}

pub(super) struct Listing {
    /// In each, the main transcript comes first.
    pub(super) conversations: Vec<Vec<Transcript>>,
    /// The files that are no transcripts.
    pub(super) parse_problems: Vec<ParseProblem>,
}

impl Listing {
    pub(super) fn of(cwd: &Path, paths: &[PathBuf]) -> Result<Self> {
        let mut finder = Finder {
            cwd,
            seen: HashSet::new(),
            transcripts: Vec::new(),
            parse_problems: Vec::new(),
        };
        for given in paths {
            let path = short_names::expand_argument(cwd, given).unwrap_or(absolute(cwd, given));
            if path.is_dir() {
                finder.add_folder(&path);
            } else if path.is_file() {
                finder.add_file(path);
            } else if path.exists() {
                let pipe = Input::File(path.clone()).rewindable(MAX_PIPE_BYTES)?;
                finder.add(&path, &Content::open_already(pipe));
            } else {
                let name = given.display().to_string();
                return Err(ActivityError::NoTranscript { name });
            }
        }
        Ok(Self {
            conversations: group(finder.transcripts),
            parse_problems: finder.parse_problems,
        })
    }

    /// The files of the conversation that `path` belongs to, and of those that start with the same
    /// action. Subagents have their files beside the main one, or in a folder that has its name.
    pub(super) fn relatives(cwd: &Path, path: &Path) -> Result<Vec<PathBuf>> {
        let mut near = vec![path.to_owned()];
        let alone = Self::of(cwd, &near)?.conversations;
        if !alone.iter().flatten().any(|it| it.header.is_of_an_agent()) {
            return Ok(near);
        }
        let extension = path.extension().unwrap_or_default();
        let mut folder_of_mains = path.parent();
        let without_extension = path.with_extension("");
        for folder in without_extension.ancestors() {
            if folder.is_dir() && folder.with_added_extension(extension).is_file() {
                near.push(folder.to_owned());
                folder_of_mains = folder.parent();
            }
        }
        let beside = folder_of_mains.and_then(|folder| folder.read_dir().ok());
        let beside = beside.into_iter().flatten().flatten().map(|it| it.path());
        near.extend(beside.filter(|it| it.extension() == path.extension() && it.is_file()));

        let name = shown(cwd, path);
        let is_own = |all: &[Transcript]| all.iter().any(|it| *it.name == name);
        let mut conversations = Self::of(cwd, &near)?.conversations;
        let own = conversations.iter().find(|all| is_own(all));
        let start = own.and_then(|all| copies::first_action(&all[0]));
        conversations.retain(|all| {
            is_own(all) || (start.is_some() && copies::first_action(&all[0]) == start)
        });
        let names = conversations
            .iter()
            .flatten()
            .map(|it| Path::new(&*it.name));
        Ok(names.map(|name| absolute(cwd, name)).collect())
    }
}

/// All that is below a folder of transcripts, in the order of the names.
pub(super) fn walk(folder: &Path) -> Walk {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    walk.build()
}

struct Finder<'a> {
    cwd: &'a Path,
    seen: HashSet<PathBuf>,
    transcripts: Vec<Transcript>,
    parse_problems: Vec<ParseProblem>,
}

impl Finder<'_> {
    fn add_folder(&mut self, folder: &Path) {
        for entry in walk(folder) {
            match entry {
                Ok(entry) => {
                    let name = entry.file_name().to_string_lossy();
                    let mut ignored = AGENTS
                        .iter()
                        .flat_map(|it| it.transcripts().ignored_endings);
                    if !ignored.any(|ending| name.ends_with(ending)) && entry.path().is_file() {
                        self.add_file(entry.into_path());
                    }
                }
                Err(cause) => self.parse_problems.push(ParseProblem::File {
                    file: format!("a folder in {}", shown(self.cwd, folder)).into(),
                    why: NoEventsReason::Unreadable(io::Error::other(cause)),
                }),
            }
        }
    }

    /// A file that is named twice, or also through its folder or a link, counts once.
    fn add_file(&mut self, path: PathBuf) {
        let real_path = real_or_given(&path);
        if self.seen.insert(real_path) {
            self.add(&path, &Content::Closed(path.clone()));
        }
    }

    fn add(&mut self, path: &Path, content: &Content) {
        let file = shown(self.cwd, path).into();
        match transcripts_in(&file, content) {
            Ok(transcripts) => self.transcripts.extend(transcripts),
            Err(why) => self.parse_problems.push(ParseProblem::File { file, why }),
        }
    }
}

fn transcripts_in(
    name: &Arc<str>,
    content: &Content,
) -> std::result::Result<Vec<Transcript>, NoEventsReason> {
    let mut opened = content.open()?;
    let header = FileHeader::of(&mut opened)?;
    let transcript = |part| Transcript {
        name: name.clone(),
        header: header.clone(),
        content: content.clone(),
        part,
    };
    if header.is_of_an_agent() {
        return Ok(vec![transcript(None)]);
    }
    let parts = ConversationLines::all_in(&mut opened)?;
    Ok(parts.into_iter().map(Some).map(transcript).collect())
}

/// A subagent joins the main transcript of its session. Among copies of that, it joins the one with
/// the most similar path. Without one, it is a conversation of its own. The oldest conversation
/// comes first, so that copied work counts where it was done.
fn group(mut transcripts: Vec<Transcript>) -> Vec<Vec<Transcript>> {
    transcripts.sort_by_key(|transcript| transcript.header.conversation.is_subagent);
    let mut conversations: Vec<Vec<Transcript>> = Vec::new();
    let mut by_session: HashMap<String, Vec<usize>> = HashMap::new();
    for transcript in transcripts {
        let Some(session) = transcript.header.conversation.session.clone() else {
            conversations.push(vec![transcript]);
            continue;
        };
        let indexes = by_session.entry(session).or_default();
        let likeness =
            |index: &&usize| shared_start(&conversations[**index][0].name, &transcript.name);
        if transcript.header.conversation.is_subagent
            && let Some(&index) = indexes.iter().max_by_key(likeness)
        {
            conversations[index].push(transcript);
        } else {
            indexes.push(conversations.len());
            conversations.push(vec![transcript]);
        }
    }
    conversations.sort_by(|left, right| left[0].started().cmp(right[0].started()));
    conversations
}

fn shared_start(one: &str, other: &str) -> usize {
    let pairs = one.bytes().zip(other.bytes());
    pairs.take_while(|(left, right)| left == right).count()
}
