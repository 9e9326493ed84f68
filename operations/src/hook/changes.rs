//! When the hook takes snapshots of work trees, and which tool answers for their differences.
//!
//! The agent is blamed for what changed while one of its tools ran, and for nothing else. So a
//! snapshot is taken before and after each tool that may change any file. A write tool names its
//! files, and has its own events. A read needs nothing.

mod command;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use wa_activity::action::{FileEffect, FileOperation};
use wa_activity::agents::{Moment, Payload, Tool, ToolCall};
use wa_activity::git::snapshot::{EndedTool, FileStamp, Interval, Snapshots, ToolChanges};
use wa_activity::{ActivityError, Step};
use wa_common::Diagnostic;
use wa_common::files::absolute;
use wa_runtime::CommandStatus;

use super::state;
use crate::codes;

/// Each work tree costs two calls of git for every command, so only the latest are followed.
const MAX_WORK_TREES: usize = 8;
/// A tool that was denied never ends, so the oldest are forgotten.
const MAX_RUNNING_TOOLS: usize = 32;
const MAX_REPORTED_FILES: usize = 256;

#[derive(Default)]
pub(super) struct Changes {
    /// The files that a tool has changed: writes, then deletes.
    pub steps: Vec<Step>,
    pub warnings: Vec<Diagnostic>,
    /// For the user. Each text comes once in a conversation, when the agent can pass it on.
    pub notice: Option<String>,
}

/// Takes the snapshots that `payload` calls for. It has to get every payload of a conversation.
/// `folder` is private to that conversation and to one setting of the hook.
pub(super) fn observe(payload: &Payload, cwd: &Path, folder: &Path) -> Changes {
    let mut changes = Changes::default();
    let is_off = std::env::var("WELLACTUALLY_GIT").is_ok_and(|value| value.trim() == "0");
    if is_off || !may_matter(&payload.moment) {
        return changes;
    }
    let observed = state::lock(&folder.join("changes.lock")).and_then(|_lock| {
        let path = folder.join("changes.json");
        let before: Tracking = state::read_json(&path).unwrap_or_default();
        let mut tracking = before.clone();
        let mut call = Call {
            tracking: &mut tracking,
            cwd,
            stores: folder.join("snapshots"),
            changes: &mut changes,
        };
        call.observe(payload);
        if tracking == before {
            return Ok(());
        }
        state::write_json(&path, &tracking)
    });
    if let Err(cause) = observed {
        let help = "see whether WELLACTUALLY_HOME can be written";
        changes.warnings.push(unknown_changes(cause, help));
    }
    changes
}

/// For a payload that [`observe`] does not get. A later command must not answer for all that has
/// changed since the last snapshot.
pub(super) fn forget(folder: &Path) {
    state::remove(&folder.join("changes.json"));
    state::remove(&folder.join("snapshots"));
}

fn may_matter(moment: &Moment) -> bool {
    match moment {
        Moment::Prompt(_) | Moment::Stop { .. } => true,
        Moment::BeforeTool(call) | Moment::AfterTool(call, _) => match &call.tool {
            Tool::Files(operations) => operations.iter().any(is_change),
            // A subagent changes files only through tools of its own.
            Tool::ReadOnly | Tool::Subagent { .. } => false,
            Tool::Shell { .. } | Tool::Mcp { .. } | Tool::Other | Tool::Unknown => true,
        },
        _ => false,
    }
}

fn is_change(operation: &FileOperation) -> bool {
    operation.effect != FileEffect::Read
}

fn unknown_changes(cause: impl std::fmt::Display, help: &str) -> Diagnostic {
    let message = format!("the files that a command changed may be missed: {cause}");
    Diagnostic::new(codes::HOOK_INCOMPLETE, message).help(help)
}

/// What is kept between the calls, apart from the snapshots themselves.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Tracking {
    /// The tops of the work trees that the conversation has worked in, the latest last.
    work_trees: Vec<PathBuf>,
    /// Those that were past a limit.
    left_alone: Vec<PathBuf>,
    running: Vec<RunningTool>,
    /// The files that write tools have changed since the last snapshot.
    reported: Vec<FileStamp>,
    /// Each notice so far, with whether it has been handed over.
    notices: BTreeMap<String, bool>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct RunningTool {
    id: String,
    is_of_subagent: bool,
    started: SystemTime,
}

struct Call<'a> {
    tracking: &'a mut Tracking,
    cwd: &'a Path,
    stores: PathBuf,
    changes: &'a mut Changes,
}

impl Call<'_> {
    fn observe(&mut self, payload: &Payload) {
        match &payload.moment {
            // The first snapshot is the slowest, and here no tool waits for it.
            Moment::Prompt(_) => self.take_snapshots(None),
            Moment::BeforeTool(call) => self.before(call, payload.subagent.as_deref()),
            Moment::AfterTool(call, result) => match &call.tool {
                Tool::Files(_) if result.status == CommandStatus::Failed => {}
                Tool::Files(operations) => self.after_write(operations),
                _ => self.after(call, payload.subagent.as_deref()),
            },
            // Subagents may go on in the background.
            _ => self.tracking.running.retain(|tool| tool.is_of_subagent),
        }
        if payload.can_hear() {
            let notices = self.tracking.notices.iter_mut();
            let new = notices.filter_map(|(text, is_told)| {
                (!std::mem::replace(is_told, true)).then_some(text.as_str())
            });
            let text = new.collect::<Vec<_>>().join(" ");
            self.changes.notice = Some(text).filter(|text| !text.is_empty());
        }
    }

    fn before(&mut self, call: &ToolCall, subagent: Option<&str>) {
        if let Tool::Files(_) = call.tool {
            // The write must not hide what a running tool has done to the same file.
            if !self.tracking.running.is_empty() {
                self.take_snapshots(None);
            }
            return;
        }
        let started = SystemTime::now();
        let id = running_id(call, subagent);
        self.remove_running(&id);
        self.follow_folders_of(call);
        self.take_snapshots(None);
        let tool = RunningTool {
            id,
            is_of_subagent: subagent.is_some(),
            started,
        };
        push_bounded(&mut self.tracking.running, tool, MAX_RUNNING_TOOLS);
    }

    fn after(&mut self, call: &ToolCall, subagent: Option<&str>) {
        let id = running_id(call, subagent);
        let started = self.remove_running(&id).map(|tool| tool.started);
        self.follow_folders_of(call);
        let revisions = command::revisions(command_of(call));
        self.take_snapshots(Some(EndedTool {
            id: &id,
            started,
            revisions: &revisions,
            squashes: &command::squashes(command_of(call)),
        }));
    }

    fn after_write(&mut self, operations: &[FileOperation]) {
        for operation in operations.iter().filter(|operation| is_change(operation)) {
            let mut paths = vec![&operation.path, operation.earlier_path()];
            paths.dedup();
            for path in paths {
                let path = absolute(self.cwd, path);
                self.follow(&path);
                let reported = &mut self.tracking.reported;
                push_bounded(reported, FileStamp::of(&path), MAX_REPORTED_FILES);
            }
        }
    }

    fn remove_running(&mut self, id: &str) -> Option<RunningTool> {
        let running = &mut self.tracking.running;
        let index = running.iter().position(|tool| tool.id == id)?;
        Some(running.remove(index))
    }

    fn follow_folders_of(&mut self, call: &ToolCall) {
        for path in command::places(command_of(call), self.cwd) {
            self.follow(&path);
        }
    }

    /// From now on, takes snapshots of the work tree that holds `path`.
    fn follow(&mut self, path: &Path) {
        let folder = path.ancestors().find(|folder| folder.is_dir());
        let Some(new) = folder.and_then(|folder| Snapshots::around(folder, &self.stores)) else {
            return;
        };
        let open = |root: &PathBuf| Snapshots::around(root, &self.stores);
        let is_same = |root: &PathBuf| open(root).is_some_and(|known| known.is_same_as(&new));
        // A path that is not Unicode cannot be stored, and no agent reports one.
        if self.tracking.left_alone.iter().any(is_same) || new.root().to_str().is_none() {
            return;
        }
        let roots = &mut self.tracking.work_trees;
        let known = roots.iter().position(is_same);
        let root = known.map_or_else(|| new.root().to_owned(), |index| roots.remove(index));
        let dropped = push_bounded(roots, root, MAX_WORK_TREES);
        if let Some(dropped) = dropped.as_ref().and_then(open) {
            dropped.remove();
        }
    }

    fn take_snapshots(&mut self, ended: Option<EndedTool>) {
        self.follow(self.cwd);
        let mut all = Vec::new();
        // A worktree may have been removed since.
        self.tracking.work_trees.retain(|root| {
            let snapshots = Snapshots::around(root, &self.stores);
            let count = all.len();
            all.extend(snapshots.filter(|snapshots| snapshots.root() == root));
            all.len() > count
        });
        let running = self.tracking.running.iter();
        let interval = Interval {
            cwd: self.cwd,
            running: &Vec::from_iter(running.map(|tool| tool.id.clone())),
            ended,
            reported: &std::mem::take(&mut self.tracking.reported),
            excluded: &absolute(self.cwd, &wa_common::home::folder()),
        };
        let results: Vec<_> = thread::scope(|scope| {
            let mut threads = Vec::new();
            for snapshots in all.iter_mut().rev() {
                let interval = &interval;
                threads.push(scope.spawn(|| (snapshots.take(interval), snapshots.root())));
            }
            threads.into_iter().flat_map(|it| it.join()).collect()
        });
        for (result, root) in results {
            self.record(result, root);
        }
    }

    fn record(&mut self, result: wa_activity::Result<ToolChanges>, root: &Path) {
        let place = root.display();
        let reason = match result {
            Ok(changes) => {
                self.changes.steps.extend(changes.steps);
                if changes.is_cut_short {
                    self.notify(format!(
                        "A command changed so many files in {place} that only some were checked."
                    ));
                }
                if changes.lacks_copies {
                    self.notify(format!(
                        "{place} has too many uncommitted files to keep track of, so a command's \
                         edits of the older ones are not checked. Have git ignore generated files."
                    ));
                }
                return;
            }
            Err(error @ ActivityError::TooManyFiles) => error.to_string(),
            Err(ActivityError::TimedOut { .. }) => format!(
                "git took longer than {} s, which WELLACTUALLY_GIT_TIMEOUT can raise",
                Snapshots::time_limit().as_secs_f32()
            ),
            Err(error) => {
                let warning = unknown_changes(&error, error.help());
                return self.changes.warnings.push(warning);
            }
        };
        self.tracking.work_trees.retain(|known| known != root);
        self.tracking.left_alone.push(root.to_owned());
        self.notify(format!(
            "The files that commands change in {place} are not checked in this conversation: \
             {reason}."
        ));
    }

    fn notify(&mut self, text: String) {
        self.tracking.notices.entry(text).or_insert(false);
    }
}

/// Some providers number the calls of each subagent from the start.
fn running_id(call: &ToolCall, subagent: Option<&str>) -> String {
    format!("{}/{}", subagent.unwrap_or_default(), call.id)
}

fn command_of(call: &ToolCall) -> &str {
    match &call.tool {
        Tool::Shell { command } => command,
        _ => "",
    }
}

/// Appends `item`. Returns the oldest one if that had to make room.
fn push_bounded<T>(list: &mut Vec<T>, item: T, max_length: usize) -> Option<T> {
    list.push(item);
    (list.len() > max_length).then(|| list.remove(0))
}
