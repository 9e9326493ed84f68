//! Tells an application's repository from one that exists for its principles. An application's
//! `tsconfig.json` and workspaces belong to its own build, so `wa` keeps out of them.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_bundler::Builder;
use wa_common::text::without_bom;
use wa_runtime::disk;

/// How scripts start that are no application's. `npm init` writes one that only calls `echo`.
const NEUTRAL_COMMANDS: [&str; 3] = ["wa ", "npx wa ", "echo \"Error: no test specified"];

/// Whether the `package.json` in `top`, or that of a member of its workspace, has scripts that do
/// more than call `wa`.
pub(super) fn has_application_scripts(top: &Path) -> bool {
    let members = Builder::default().workspace_packages([top].into_iter());
    let members = members.iter().filter(|member| member.starts_with(top));
    members.map(PathBuf::as_path).chain([top]).any(|folder| {
        let text = disk::read_text(&folder.join("package.json")).unwrap_or_default();
        let manifest: Value = serde_json::from_str(without_bom(&text)).unwrap_or_default();
        let scripts = manifest["scripts"].as_object().into_iter().flatten();
        let mut lines = scripts.filter_map(|(_, line)| line.as_str());
        lines.any(|line| !NEUTRAL_COMMANDS.iter().any(|start| line.starts_with(start)))
    })
}
