//! `wa add`: copies a helper module, since the registry builds with an SDK of its own.

use std::path::{Path, PathBuf};

use wa_common::text::without_bom;
use wa_runtime::disk;
use wa_templates::helpers;

use crate::discover::is_principle;
use crate::error::{Error, Exit, Result, write_file};
use crate::ui::Ui;

/// Copy a helper module into a principle or a package. Without a name, list them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa add shell principles/no-force-push")]
pub struct Args {
    #[arg(value_parser = helpers().map(|it| it.name).collect::<Vec<_>>())]
    helper: Option<String>,
    /// The principle or the workspace package [default: the working folder]
    path: Option<PathBuf>,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let Some(helper) = helpers().find(|it| Some(it.name) == args.helper.as_deref()) else {
        helpers().for_each(|it| {
            ui.say(format!(
                "{}  {}",
                ui.out.strong(&format!("{:9}", it.name)),
                it.purpose()
            ))
        });
        return Ok(Exit::Ok);
    };
    let named = ui.resolve(args.path.as_deref().unwrap_or(Path::new(".")));
    let folder = home_of(&named).filter(|_| named.exists()).ok_or_else(|| {
        Error::usage(
            format!("{} is neither a principle nor a package", ui.shown(&named)),
            format!("name one: wa add {} PATH", helper.name),
        )
    })?;
    let path = folder.join(format!("{}.ts", helper.name));
    if path.symlink_metadata().is_err() {
        write_file(&path, helper.text)?;
        ui.say(ui.out.status(
            true,
            &ui.shown(&path),
            &format!("import from \"./{}.ts\"", helper.name),
        ));
    } else if disk::read_text(&path).is_ok_and(|it| helper.is_unedited(without_bom(&it))) {
        ui.say(ui.out.status(true, &ui.shown(&path), "is there already"));
    } else {
        let message = format!(
            "{} exists and differs from the helper, so it was kept",
            ui.shown(&path)
        );
        return Err(Error::failed(
            message,
            "to get a fresh copy, move that file away first",
        ));
    }
    Ok(Exit::Ok)
}

/// A helper is tested where it comes from, so it is measured only once it has been edited.
pub fn is_authors(source: &wa_common::Source) -> bool {
    !helpers().any(|it| it.is_unedited(&source.text))
}

/// The top of the principle that `path` is in, or `path` if it is in a package that is not a workspace's root.
fn home_of(path: &Path) -> Option<&Path> {
    let manifest = path
        .ancestors()
        .find_map(|it| disk::read_text(&it.join("package.json")).ok());
    let manifest =
        manifest.and_then(|it| serde_json::from_str::<serde_json::Value>(without_bom(&it)).ok());
    let in_package = path.is_dir()
        && manifest.is_some_and(|it| it["workspaces"].is_null() && it["name"].is_string());
    path.ancestors()
        .find(|it| is_principle(it))
        .or(in_package.then_some(path))
}
