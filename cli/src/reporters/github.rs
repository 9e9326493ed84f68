//! The commands with which a step of GitHub Actions annotates a file.

use std::path::{Path, PathBuf};

use wa_activity::git::{is_repository_top, repository_top};
use wa_common::files::slashed;

use crate::ui::{Ui, safe};

/// `level` is `error`, `warning` or `notice`. `position` has further properties, such as `,line=3`.
pub fn annotation(level: &str, path: &str, position: &str, title: &str, message: &str) -> String {
    let (path, title) = (property(path), property(title));
    format!(
        "::{level} file={path}{position},title={title}::{}",
        data(message)
    )
}

/// GitHub places an annotation by the path from the repository's root, wherever the step runs.
pub fn path_of(ui: &Ui, file: &Path) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let workspace =
        workspace.filter(|workspace| workspace.is_absolute() && file.starts_with(workspace));
    // The workspace is the root even for a file in a submodule, unless the checkout lies below it.
    let root = workspace
        .as_deref()
        .filter(|folder| is_repository_top(folder))
        .or_else(|| repository_top(file))
        .or(workspace.as_deref());
    match root.and_then(|root| file.strip_prefix(root).ok()) {
        Some(inside) => slashed(inside),
        None => ui.shown(file),
    }
}

fn data(text: &str) -> String {
    safe(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// The runner takes a line that starts with `::` as a command, and `##[` anywhere. A report's own
/// lines must not be one.
pub fn defused(text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.split('\n') {
        if line.trim_start().starts_with("::") {
            lines.push(line.replacen("::", ": :", 1));
        } else {
            lines.push(line.to_owned());
        }
    }
    lines.join("\n").replace("##[", "## [")
}
