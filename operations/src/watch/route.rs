//! The way that the system takes to a path, through any links.

use std::path::{Component, Path, PathBuf};

/// The system gives up on a cycle of links at about this count too.
const MAX_LINKS: usize = 40;

/// Each link on the way to `path`, and last the place where the way ends, all by their real names.
/// A change at or above one of them can change what is found at `path`.
pub(super) fn route(path: &Path) -> Vec<PathBuf> {
    let mut places = Vec::new();
    let mut end = PathBuf::new();
    follow(path, &mut end, &mut places);
    places.push(end);
    places
}

/// Walks `path` from `here`, which it moves along.
fn follow(path: &Path, here: &mut PathBuf, links: &mut Vec<PathBuf>) {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                here.pop();
            }
            Component::Prefix(_) | Component::RootDir => here.push(part),
            Component::Normal(name) => {
                here.push(name);
                if links.len() < MAX_LINKS
                    && let Ok(target) = here.read_link()
                {
                    links.push(here.clone());
                    here.pop();
                    follow(&target, here, links);
                }
            }
        }
    }
}
