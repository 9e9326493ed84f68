//! `wa log`, `wa release` and `wa pull`.

use std::path::PathBuf;

use wa_common::text::{counted, first_units};
use wa_registry::wire::{ChangedFile, HistoryEntry};
use wa_registry::{Reference, unpack};

use super::remote::Remote;
use crate::error::{Error, Exit, Result};
use crate::ui::{Ui, safe_line};

#[derive(clap::Args)]
pub struct Named {
    /// slug for one of your own, or handle/slug
    id: String,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub struct LogArgs {
    #[command(flatten)]
    named: Named,
    /// Print the history as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct PullArgs {
    /// slug or handle/slug, with @N for an earlier revision
    #[arg(value_name = "ID[@N]")]
    id: String,
    /// [default: a folder named as the slug]
    dir: Option<PathBuf>,
    /// Write into a folder that has files. Those of the same names are replaced, and the others stay
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    remote: Remote,
}

/// One line a changed file. The packages' files are only counted.
pub fn change_lines(changes: &[ChangedFile]) -> Vec<String> {
    let (packages, own): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|it| wa_bundler::package_of(&it.path).is_some());
    let in_packages = (!packages.is_empty()).then(|| {
        format!(
            "{:8} {} of packages",
            "changed",
            counted(packages.len(), "file")
        )
    });
    own.iter()
        .map(|it| safe_line(&format!("{:8} {}", it.change.name(), it.path)))
        .chain(in_packages)
        .collect()
}

pub fn log(ui: &Ui, LogArgs { named, json }: &LogArgs) -> Result {
    let (reference, registry) = (named.id.parse::<Reference>()?, named.remote.open(false)?);
    let name = reference.name(&*registry)?;
    let mut history = registry.history(&name)?;
    if let Some(version) = reference.version {
        history.history.retain(|it| it.version == version);
        history
            .history
            .first()
            .ok_or_else(|| wa_registry::RegistryError::NotFound(format!("{name}@{version}")))?;
    }
    if *json {
        ui.say_json(&serde_json::json!(history));
        return Ok(Exit::Ok);
    }
    ui.say(format!(
        "{}  {}",
        ui.out.strong(&name.to_string()),
        safe_line(&history.visibility.unwrap_or_default())
    ));
    for HistoryEntry {
        version,
        hash,
        status,
        date,
        changed,
    } in history.history
    {
        let facts = format!(
            "{}  {}  {}",
            status.name(),
            date.unwrap_or_default(),
            first_units(&hash.unwrap_or_default(), 12)
        );
        ui.say(format!(
            "\n{}  {}",
            ui.out.strong(&format!("revision {version}")),
            safe_line(&facts)
        ));
        change_lines(&changed)
            .iter()
            .for_each(|it| ui.say(format!("  {it}")));
    }
    Ok(Exit::Ok)
}

pub fn release(ui: &Ui, named: &Named) -> Result {
    let reference: Reference = named.id.parse()?;
    if reference.version.is_some() {
        return Err(Error::usage(
            "only the latest revision can be released",
            "leave out @N; to go back, pull that revision and publish it",
        ));
    }
    let registry = named.remote.open(true)?;
    let name = reference.name(&*registry)?;
    let released = registry.release(&name)?;
    let what = released.version.map_or("released".to_owned(), |it| {
        format!("revision {it} is released")
    });
    ui.say(ui.out.status(
        true,
        &name.to_string(),
        &format!("{what}  {}", released.url.unwrap_or_default()),
    ));
    Ok(Exit::Ok)
}

pub fn pull(ui: &Ui, args: &PullArgs) -> Result {
    let reference: Reference = args.id.parse()?;
    let folder = ui.resolve(args.dir.as_ref().unwrap_or(&PathBuf::from(&reference.slug)));
    if !args.force && folder.read_dir().is_ok_and(|mut it| it.next().is_some()) {
        return Err(Error::usage(
            format!("{} has files already", ui.shown(&folder)),
            "name another folder, or add --force to write over them",
        ));
    }
    let registry = args.remote.open(false)?;
    let name = reference.name(&*registry)?;
    let revision = registry.source(&name, reference.version)?;
    let written = unpack::own_files(&revision.files, &folder)?;
    let version = revision
        .version
        .map(|it| format!("@{it}"))
        .unwrap_or_default();
    ui.say(ui.out.status(
        true,
        &ui.shown(&folder),
        &format!("{} of {name}{version}", counted(written.len(), "file")),
    ));
    if written.len() < revision.files.len() {
        ui.tell("Its packages were not written: install them with `npm install`.");
    }
    Ok(Exit::Ok)
}
