//! `wa init`: types for the editor, ignore rules and a CI workflow. Only the types are ever rewritten.

use std::io::Write;
use std::path::{Path, PathBuf};

use wa_common::text::without_bom;

use crate::discover::Search;
use crate::editor::{self, DOT_FOLDER};
use crate::error::{Error, Exit, Result, write_file};
use crate::ui::Ui;

const IGNORED: [&str; 2] = ["node_modules", DOT_FOLDER];
const WORKFLOW: &str = ".github/workflows/principles.yml";

/// Set a repository up for an editor and CI. It is safe to run again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa init my-principles")]
pub struct Args {
    /// [default: the working folder]
    dir: Option<PathBuf>,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let root = ui.resolve(args.dir.as_deref().unwrap_or(Path::new(".")));
    let report =
        |name: &str, what: &str| ui.say(ui.out.status(true, &ui.shown(&root.join(name)), what));
    editor::write_types(&root.join(DOT_FOLDER), &[])?;
    report(DOT_FOLDER, "the SDK's types");
    // A principle that was made before `wa init` has types of its own, which a clone lacks.
    for folder in Search::of(std::slice::from_ref(&root)).principles {
        if read(&folder.join("tsconfig.json")).contains(editor::IN_NODE_MODULES) {
            editor::write_own_types(&folder)?;
            ui.say(ui.out.status(
                true,
                &ui.shown(&folder.join(editor::IN_NODE_MODULES)),
                "the SDK's types",
            ));
        }
    }

    for (name, text) in [
        ("tsconfig.json", editor::tsconfig(DOT_FOLDER).as_str()),
        (WORKFLOW, wa_templates::WORKFLOW),
    ] {
        let path = root.join(name);
        if path.symlink_metadata().is_ok() {
            report(name, "kept as it is");
        } else {
            write_file(&path, text)?;
            report(name, "written");
        }
    }
    let added = ignore(&root.join(".gitignore"))?;
    report(
        ".gitignore",
        &if added.is_empty() {
            "kept as it is".to_owned()
        } else {
            format!("added {}", added.join(" and "))
        },
    );

    if !read(&root.join("tsconfig.json")).contains(&format!("{DOT_FOLDER}/tsconfig.json")) {
        ui.tell(format!("\nFor completion in the editor, add this to your tsconfig.json:\n  \"extends\": \"./{DOT_FOLDER}/tsconfig.json\""));
    }
    ui.say("\nNext, in that folder:\n  wa new my-principle");
    Ok(Exit::Ok)
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// Appends the rules that are missing, and returns them.
fn ignore(path: &Path) -> Result<Vec<String>> {
    let text = read(path);
    let is_listed = |name: &str| {
        without_bom(&text)
            .lines()
            .any(|it| it.trim().trim_start_matches("**").trim_matches('/') == name)
    };
    let missing: Vec<String> = IGNORED
        .iter()
        .filter(|it| !is_listed(it))
        .map(|it| format!("{it}/"))
        .collect();
    if !missing.is_empty() {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            newline
        };
        let file = std::fs::OpenOptions::new()
            .append(true)
            .create(true)
            .open(path);
        file.and_then(|mut it| write!(it, "{gap}{}{newline}", missing.join(newline)))
            .map_err(|cause| Error::cannot_write(path, cause))?;
    }
    Ok(missing)
}
