//! `wa build`: shows the manifest, and writes the bundle.

use std::path::{Path, PathBuf};

use serde_json::json;
use wa_bundler::{Principle, Scope, hash_of};
use wa_common::text::size;

use super::Chosen;
use crate::discover::Loaded;
use crate::editor::pretty;
use crate::error::{Exit, Result, write_file};
use crate::ui::{Ui, safe_line};

const BUNDLE_FILE: &str = "bundle.js";

/// Show what principles build to, and write their bundles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa build --out dist")]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Write DIR/<id>/ with the bundle, its source map and the manifest
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the manifests as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let loaded = Loaded::new(ui, &args.chosen.paths, Scope::Whole)?;
    let mut entries = Vec::new();
    for (_, principle) in &loaded.principles {
        let (hash, bytes) = (
            hash_of(&principle.upload()),
            principle.built.as_ref().map_or(0, |it| it.bundle.bytes()),
        );
        let out = args
            .out
            .as_ref()
            .map(|it| ui.resolve(it).join(&principle.id));
        out.iter().try_for_each(|it| write(principle, it))?;
        if !args.json {
            ui.say(ui.out.status(true, &principle.id, &hash[..12]));
            let written = out.map(|it| ("written", ui.shown(&it)));
            describe(principle, bytes)
                .into_iter()
                .chain(written)
                .for_each(|(name, value)| ui.say(format!("  {name:9} {}", safe_line(&value))));
        }
        entries.push(json!({ "id": principle.id, "hash": hash, "bytes": bytes, "manifest": principle.manifest() }));
    }
    if args.json {
        ui.say_json(&json!({ "principles": entries, "broken": loaded.broken }));
    }
    Ok(Exit::from_ok(loaded.broken.is_empty()))
}

fn describe(principle: &Principle, bytes: usize) -> Vec<(&'static str, String)> {
    let manifest = principle.manifest();
    let detector = manifest.api.map_or("none: advice only".to_owned(), |api| {
        format!("API version {api}, {}", size(bytes))
    });
    let mut rows = vec![
        ("title", manifest.title.to_owned()),
        ("summary", manifest.summary.to_owned()),
    ];
    rows.extend([("tags", manifest.tags.join(", ")), ("detector", detector)]);
    rows.extend(manifest.handlers.iter().map(|it| {
        (
            "handler",
            format!("{} {}", it.event.handler(), it.globs.join(" "))
                .trim_end()
                .to_owned(),
        )
    }));
    rows.extend(manifest.packages.iter().map(|it| {
        (
            "package",
            format!("{}@{}", it.name, it.from.unwrap_or(it.version)),
        )
    }));
    rows.retain(|(_, value)| !value.is_empty());
    rows
}

fn write(principle: &Principle, folder: &Path) -> Result<()> {
    if let Some(built) = &principle.built {
        write_file(
            &folder.join(BUNDLE_FILE),
            format!(
                "{}//# sourceMappingURL={BUNDLE_FILE}.map\n",
                built.bundle.text()
            ),
        )?;
        write_file(
            &folder.join(format!("{BUNDLE_FILE}.map")),
            built.bundle.source_map(BUNDLE_FILE),
        )?;
    }
    write_file(
        &folder.join("manifest.json"),
        pretty(&json!(principle.manifest())),
    )
}
