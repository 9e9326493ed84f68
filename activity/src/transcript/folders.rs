//! Where the paths of a conversation lie on this machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::absolute;

use crate::EventMaker;

#[derive(Clone)]
pub(super) struct Folders {
    /// The first working folder that the conversation names, and until then a default.
    first: PathBuf,
    has_first: bool,
    /// The folder that takes the place of the first.
    stand_in: Option<PathBuf>,
    /// The working folder of the present record, as the transcript has it.
    current: PathBuf,
    maker: Option<Arc<EventMaker>>,
}

impl Folders {
    pub(super) fn new(cwd: &Path, stand_in: Option<&Path>) -> Self {
        let first = stand_in.unwrap_or(cwd).to_owned();
        Self {
            current: first.clone(),
            first,
            has_first: false,
            stand_in: stand_in.map(Path::to_owned),
            maker: None,
        }
    }

    pub(super) fn has_stand_in(&self) -> bool {
        self.stand_in.is_some()
    }

    /// Goes to the working folder of a record, and returns the maker of its events.
    pub(super) fn enter(&mut self, cwd: Option<&str>) -> Arc<EventMaker> {
        let folder = absolute(&self.first, &portable(cwd.unwrap_or_default()));
        if cwd.is_some() && !self.has_first {
            self.has_first = true;
            self.first.clone_from(&folder);
            self.maker = None;
        }
        if let Some(maker) = &self.maker
            && folder == self.current
        {
            return maker.clone();
        }
        self.current = folder;
        let maker = match &self.stand_in {
            Some(_) => EventMaker::new(&self.place(".")),
            None => EventMaker::without_disk(&self.current, &self.first),
        };
        self.maker.insert(Arc::new(maker)).clone()
    }

    /// The absolute path for one that the present record has.
    pub(super) fn place(&self, recorded: &str) -> PathBuf {
        let path = absolute(&self.current, &portable(recorded));
        match (&self.stand_in, path.strip_prefix(&self.first)) {
            (Some(stand_in), Ok(inside)) => absolute(stand_in, inside),
            _ => path,
        }
    }
}

/// A transcript from Windows can be replayed anywhere, so its `C:\app` becomes `/C:/app`.
fn portable(recorded: &str) -> PathBuf {
    let path = recorded.replace('\\', "/");
    let has_drive = path.get(1..3) == Some(":/");
    if has_drive && !cfg!(windows) {
        format!("/{path}").into()
    } else {
        path.into()
    }
}
