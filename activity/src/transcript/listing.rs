//! Finds the transcripts in the paths that the user named, and groups them into conversations.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use wa_common::files::{absolute, real_or_given, shown};

use super::Head;
use crate::input::Rewindable;
use crate::{ActivityError, Eventless, Input, ParseProblem, Result};

/// A pipe has to be copied, since its start is read twice.
const MAX_PIPE_BYTES: usize = 1 << 30;

pub(super) enum Content {
    /// A file stays closed until its turn, since there may be thousands.
    Closed(PathBuf),
    Open(Box<dyn Rewindable>),
}

impl Content {
    pub(super) fn open(self) -> io::Result<Box<dyn Rewindable>> {
        match self {
            Self::Closed(path) => Ok(Box::new(File::open(path)?)),
            Self::Open(content) => Ok(content),
        }
    }

    fn head(&mut self) -> std::result::Result<Head, Eventless> {
        match self {
            Self::Closed(path) => Head::of(&mut File::open(path)?),
            Self::Open(content) => Head::of(content),
        }
    }
}

pub(super) struct Transcript {
    /// The path as the user would type it.
    pub(super) name: Arc<str>,
    pub(super) head: Head,
    pub(super) content: Content,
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
            let path = absolute(cwd, given);
            if path.is_dir() {
                finder.add_folder(&path);
            } else if path.is_file() {
                finder.add_file(path);
            } else if path.exists() {
                let pipe = Input::File(path.clone()).rewindable(MAX_PIPE_BYTES)?;
                finder.add(&path, Content::Open(pipe));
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
}

struct Finder<'a> {
    cwd: &'a Path,
    seen: HashSet<PathBuf>,
    transcripts: Vec<Transcript>,
    parse_problems: Vec<ParseProblem>,
}

impl Finder<'_> {
    fn add_folder(&mut self, folder: &Path) {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| entry.file_name() != ".git");
        for entry in walk.build() {
            match entry {
                Ok(entry) => {
                    // Claude Code keeps such a note beside each subagent's transcript.
                    let is_note = entry.file_name().to_string_lossy().ends_with(".meta.json");
                    if !is_note && entry.path().is_file() {
                        self.add_file(entry.into_path());
                    }
                }
                Err(cause) => self.parse_problems.push(ParseProblem::File {
                    file: format!("a folder in {}", shown(self.cwd, folder)).into(),
                    why: Eventless::Unreadable(io::Error::other(cause)),
                }),
            }
        }
    }

    /// A file that is named twice, or also through its folder or a link, counts once.
    fn add_file(&mut self, path: PathBuf) {
        let real_path = real_or_given(&path);
        if self.seen.insert(real_path) {
            self.add(&path, Content::Closed(path.clone()));
        }
    }

    fn add(&mut self, path: &Path, mut content: Content) {
        let name = shown(self.cwd, path).into();
        match content.head() {
            Ok(head) => self.transcripts.push(Transcript {
                name,
                head,
                content,
            }),
            Err(why) => self
                .parse_problems
                .push(ParseProblem::File { file: name, why }),
        }
    }
}

/// A subagent joins the main transcript of its session. Among copies of that, it joins the one with
/// the most similar path. Without one, it is a conversation of its own.
fn group(mut transcripts: Vec<Transcript>) -> Vec<Vec<Transcript>> {
    transcripts.sort_by_key(|transcript| transcript.head.is_subagent);
    let mut conversations: Vec<Vec<Transcript>> = Vec::new();
    let mut by_session: HashMap<String, Vec<usize>> = HashMap::new();
    for transcript in transcripts {
        let Some(session) = transcript.head.session.clone() else {
            conversations.push(vec![transcript]);
            continue;
        };
        let indexes = by_session.entry(session).or_default();
        let likeness =
            |index: &&usize| shared_start(&conversations[**index][0].name, &transcript.name);
        if transcript.head.is_subagent
            && let Some(&index) = indexes.iter().max_by_key(likeness)
        {
            conversations[index].push(transcript);
        } else {
            indexes.push(conversations.len());
            conversations.push(vec![transcript]);
        }
    }
    conversations
}

fn shared_start(one: &str, other: &str) -> usize {
    let pairs = one.bytes().zip(other.bytes());
    pairs.take_while(|(left, right)| left == right).count()
}
