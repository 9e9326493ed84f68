//! When an agent last called the hook, for `wa hook status`.
//!
//! `$WELLACTUALLY_HOME/last-call/` has one small file for each agent, working folder and setting.
//! It names those three, and its modification time is the time of the call.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wa_activity::agents::Agent;
use wa_common::files::{read_capped, real_or_given};

use crate::hook::HookRequest;

const VERSION: u32 = 1;
const FOLDER: &str = "last-call";
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 60 * 60);
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Caller {
    version: u32,
    pub agent: String,
    pub cwd: PathBuf,
    /// The hook's `-p` and `--label` as they were given, which tell the setting.
    pub principles: Vec<PathBuf>,
    pub label: Option<String>,
}

/// Notes that `agent`, working in `cwd`, has called this `hook`. `home` is
/// `$WELLACTUALLY_HOME`. A failure only makes the status say less, so it is not reported.
pub(in crate::hook) fn record(home: &Path, agent: &dyn Agent, cwd: &Path, hook: &HookRequest) {
    let caller = Caller {
        version: VERSION,
        agent: agent.name().to_owned(),
        cwd: real_or_given(cwd),
        principles: hook.principles.clone(),
        label: hook.label.clone(),
    };
    let Ok(json) = serde_json::to_vec(&caller) else {
        return;
    };
    let folder = home.join(FOLDER);
    let path = folder.join(format!("{:.32x}.json", Sha256::digest(&json)));
    if !read_capped(&path, MAX_FILE_BYTES).is_ok_and(|saved| saved == json) {
        for (expired, _) in files_in(&folder).filter(|(_, time)| has_expired(*time)) {
            let _ = fs::remove_file(expired);
        }
        let _ = crate::hook::state::create_private_folder(&folder);
        if wa_common::files::write_state(&path, &json).is_err() {
            return;
        }
    }
    let file = File::options().write(true).open(&path);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}

/// The callers that worked in `project` or below it, each with the time of its last call.
pub(super) fn in_project(home: &Path, project: &Path) -> Vec<(Caller, SystemTime)> {
    let project = real_or_given(project);
    let read = |(path, time): (PathBuf, SystemTime)| {
        let bytes = read_capped(&path, MAX_FILE_BYTES).ok()?;
        let caller: Caller = serde_json::from_slice(&bytes).ok()?;
        (caller.version == VERSION && caller.cwd.starts_with(&project)).then_some((caller, time))
    };
    files_in(&home.join(FOLDER)).filter_map(read).collect()
}

fn files_in(folder: &Path) -> impl Iterator<Item = (PathBuf, SystemTime)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)))
}

fn has_expired(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > LIFETIME)
}
