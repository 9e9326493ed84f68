//! Keeps a report from replacing a file that the user needs, as `--sarif *.ts` would.

use std::path::Path;

use wa_bundler::ReportKind;
use wa_common::files::{absolute, real_or_given, shown};

use crate::{OperationError, Result};

const REPORT_EXTENSIONS: [&str; 5] = ["html", "sarif", "json", "lcov", "info"];
/// The names that `mktemp` makes end in a dot and at least this many random characters.
const MIN_RANDOM_ENDING: usize = 8;

/// Call it before the command runs. `file` may be new, a device or a pipe, or an earlier report of
/// this `kind`. It may be none of `other_files`, which the command reads or also writes.
pub fn check_report_file(
    cwd: &Path,
    kind: ReportKind,
    file: &Path,
    other_files: &[&Path],
) -> Result<()> {
    let real = |path: &Path| real_or_given(&absolute(cwd, path));
    let path = real(file);
    let metadata = path.metadata().ok();
    if metadata.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok(());
    }
    let name = shown(cwd, &absolute(cwd, file));
    if other_files.iter().any(|other| real(other) == path) {
        return Err(OperationError::usage(
            format!("the report would replace {name}, which this command also uses"),
            "give the report a file of its own",
        ));
    }
    let may_be_replaced = match metadata {
        None => true,
        Some(old) if old.len() == 0 => is_placeholder(file),
        Some(_) => ReportKind::of_file(&path) == Some(kind),
    };
    if may_be_replaced {
        return Ok(());
    }
    Err(OperationError::usage(
        format!("{name} exists, and is not {}", kind.name()),
        "give the report another name, or delete that file first",
    ))
}

/// Whether an empty `file` was made to take a report. An empty `__init__.py` was not.
fn is_placeholder(file: &Path) -> bool {
    file.extension().is_none_or(|ending| {
        ending.len() >= MIN_RANDOM_ENDING || REPORT_EXTENSIONS.iter().any(|known| ending == *known)
    })
}
