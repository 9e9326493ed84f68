//! `wa new`: a principle whose tests pass at once.

use std::path::PathBuf;

use serde_json::json;
use wa_bundler::{check_id, is_own_name};
use wa_templates::TEMPLATES;

use crate::error::{Error, Exit, Result, write_file};
use crate::ui::{Ui, safe_line};
use crate::{discover, editor};

/// Make a principle whose tests pass at once
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa new principles/no-force-push --template command")]
pub struct Args {
    /// The new folder. Its name is the principle's id
    dir: PathBuf,
    /// The event that it starts with; `project` reads other files, and `advice` has no detector
    #[arg(long, default_value = TEMPLATES[0], value_parser = TEMPLATES)]
    template: String,
    /// Print what was made as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let folder = ui.resolve(&args.dir);
    let (id, shown) = (discover::id_of(&folder), ui.shown(&folder));
    check_id(&id).map_err(|diagnostic| Error {
        exit: Exit::Usage,
        diagnostic,
    })?;
    if id == discover::FIXTURES {
        return Err(Error::usage(
            "a folder named fixtures is never searched for principles",
            "choose another name",
        ));
    }
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    if folder.is_file() || entries.any(|it| is_own_name(&it.file_name().to_string_lossy())) {
        return Err(Error::usage(
            format!("{shown} already exists, and is not empty"),
            "choose another name: wa new never overwrites",
        ));
    }
    let around = folder
        .ancestors()
        .skip(1)
        .find(|it| it.join(wa_bundler::ADVICE_FILE).exists());
    if let Some(outer) = around {
        return Err(Error::usage(
            format!(
                "{shown} would lie inside the principle {}",
                discover::id_of(outer)
            ),
            "make it beside that one",
        ));
    }

    let mut files: Vec<_> = wa_templates::principle(&args.template)
        .into_iter()
        .map(|(path, text)| (path, text.to_owned()))
        .collect();
    let has_code = files.iter().any(|(path, _)| wa_bundler::is_code(path));
    if has_code && !editor::provides_types(&folder) {
        editor::write_own_types(&folder)?;
        files.push((
            "tsconfig.json".to_owned(),
            editor::tsconfig(editor::IN_NODE_MODULES),
        ));
    }
    files
        .iter()
        .try_for_each(|(path, text)| write_file(&folder.join(path), text))?;

    let paths: Vec<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
    if args.json {
        ui.say_json(&json!({ "id": id, "path": shown, "template": args.template, "files": paths }));
    } else {
        ui.say(ui.out.status(true, &shown, &paths.join(", ")));
        let argument = if shown.contains(' ') {
            format!("\"{shown}\"")
        } else {
            shown
        };
        ui.say(format!(
            "\nMake the advice and the detector your own, with the tests running:\n  wa test --watch {}",
            safe_line(&argument)
        ));
    }
    Ok(Exit::Ok)
}
