//! Where the paths of a conversation lie on this machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::absolute;

use crate::EventMaker;
use crate::event_maker::project_root;

/// Every path is compared with each known project, so only the latest are kept.
const MAX_PROJECTS: usize = 64;

#[derive(Clone)]
pub(super) struct Folders {
    /// The first working folder that the conversation names, and until then a default.
    first: PathBuf,
    has_first: bool,
    /// The folder that takes the place of the first.
    stand_in: Option<PathBuf>,
    /// The working folder of the present record, as the transcript has it.
    current: PathBuf,
    /// The roots of projects that the transcript has named, the latest last.
    projects: Vec<Project>,
    maker: Option<Arc<EventMaker>>,
}

#[derive(Clone)]
struct Project {
    root: PathBuf,
    /// The folder that takes the place of a worktree that is gone.
    stand_in: Option<PathBuf>,
}

impl Folders {
    pub(super) fn new(cwd: &Path, stand_in: Option<&Path>) -> Self {
        let first = stand_in.unwrap_or(cwd).to_owned();
        Self {
            current: first.clone(),
            first,
            has_first: false,
            stand_in: stand_in.map(Path::to_owned),
            projects: Vec::new(),
            maker: None,
        }
    }

    pub(super) fn has_stand_in(&self) -> bool {
        self.stand_in.is_some()
    }

    /// Goes to the working folder of a record, and from there to the folder of its call.
    pub(super) fn enter(&mut self, cwd: Option<&str>, call_folder: Option<&str>) {
        let mut folder = absolute(&self.first, &portable(cwd.unwrap_or_default()));
        if cwd.is_some() && !self.has_first {
            self.has_first = true;
            self.first.clone_from(&folder);
            self.maker = None;
        }
        if let Some(call_folder) = call_folder {
            folder = absolute(&folder, &portable(call_folder));
        }
        if folder != self.current {
            self.current = folder;
            self.maker = None;
        }
    }

    /// The maker of events in the present folder.
    pub(super) fn maker(&mut self) -> Arc<EventMaker> {
        if let Some(maker) = &self.maker {
            return maker.clone();
        }
        let maker = if self.has_stand_in() {
            EventMaker::new(&self.local(&self.current))
        } else {
            let named = self.projects.iter().map(|project| project.root.clone());
            let mut roots: Vec<PathBuf> = named.collect();
            roots.sort_by_key(|root| std::cmp::Reverse(root.as_os_str().len()));
            roots.push(self.first.clone());
            EventMaker::without_disk(&self.current, roots)
        };
        self.maker.insert(Arc::new(maker)).clone()
    }

    pub(super) fn add_project(&mut self, recorded: &str, is_worktree: bool) {
        let root = self.resolve(recorded);
        if self.projects.iter().any(|project| project.root == root) {
            return;
        }
        let is_gone = || !self.first.starts_with(&root) && !self.local(&root).is_dir();
        let stand_in = self.stand_in.as_ref().filter(|_| is_worktree && is_gone());
        let stand_in = stand_in.map(|folder| project_root(folder).unwrap_or(folder.clone()));
        if self.projects.len() == MAX_PROJECTS {
            self.projects.remove(0);
        }
        self.projects.push(Project { root, stand_in });
        self.maker = None;
    }

    /// The absolute path that the present record means, on the machine where it was recorded.
    pub(super) fn resolve(&self, recorded: &str) -> PathBuf {
        let path = portable(recorded);
        match path.strip_prefix("~") {
            Ok(inside) => absolute(&self.home(inside), inside),
            Err(_) => absolute(&self.current, &path),
        }
    }

    /// The path that takes the place of a resolved one on this machine.
    pub(super) fn local(&self, path: &Path) -> PathBuf {
        let projects = self.projects.iter().rev();
        let projects = projects.map(|project| (&project.root, &project.stand_in));
        projects
            .chain([(&self.first, &self.stand_in)])
            .find_map(|(root, stand_in)| {
                Some(absolute(stand_in.as_ref()?, path.strip_prefix(root).ok()?))
            })
            .unwrap_or_else(|| path.to_owned())
    }

    /// No transcript names the home folder, but the working folder usually lies in it. A home at
    /// an unusual place shows when the path `inside` it leads back into the working folder.
    /// Otherwise `~` is a folder outside every project.
    fn home(&self, inside: &Path) -> PathBuf {
        let own_home = std::env::home_dir();
        let is_home = |folder: &&Path| {
            let is_in_homes = |parent: &Path| parent.ends_with("home") || parent.ends_with("Users");
            // The deepest of the usual forms are /mnt/c/Users/NAME and /var/home/NAME.
            (folder.parent().is_some_and(is_in_homes) && folder.components().count() <= 5)
                || *folder == Path::new("/root")
                || (folder.parent().is_some() && own_home.as_deref() == Some(folder))
        };
        let leads_back = |folder: &&Path| folder.join(inside).starts_with(&self.first);
        let usual = self.first.ancestors().filter(is_home).last();
        let home = usual.or_else(|| self.first.ancestors().skip(1).find(leads_back));
        home.unwrap_or(Path::new("/~")).to_owned()
    }
}

/// A transcript from Windows can be replayed anywhere, so its `C:\app` becomes `/C:/app`.
pub(crate) fn portable(recorded: &str) -> PathBuf {
    let path = recorded.replace('\\', "/");
    let has_drive = path.get(1..3) == Some(":/");
    if has_drive && !cfg!(windows) {
        format!("/{path}").into()
    } else {
        path.into()
    }
}
