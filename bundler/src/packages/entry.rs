//! Which file of a package an import means. These are the registry's rules, which are narrower than Node's.

use serde_json::Value;

use crate::syntax::Style;

/// The files that `path` may stand for inside a package, in order.
pub fn candidates(path: &str) -> Vec<String> {
    let files = ["", ".js", ".mjs", ".cjs", ".ts", ".json"].map(|it| format!("{path}{it}"));
    let indexes = [".js", ".mjs", ".cjs", ".ts"].map(|it| {
        format!("{path}/index{it}")
            .trim_start_matches('/')
            .to_owned()
    });
    files
        .into_iter()
        .filter(|_| !path.is_empty())
        .chain(indexes)
        .collect()
}

/// The paths that the package's `subpath`, which may be empty, can lead to. Empty when `exports` leaves it out.
pub fn entry_candidates(manifest: &Value, subpath: &str, style: Style) -> Vec<String> {
    let exports = &manifest["exports"];
    if !exports.is_null() {
        let conditions: &[&str] = match style {
            Style::Require => &["browser", "require", "default"],
            _ => &["browser", "import", "module", "default"],
        };
        let key = if subpath.is_empty() {
            ".".to_owned()
        } else {
            format!("./{subpath}")
        };
        return exported(exports, &key, conditions).into_iter().collect();
    }
    if !subpath.is_empty() {
        return vec![subpath.to_owned()];
    }
    [
        manifest["module"].as_str(),
        manifest["main"].as_str(),
        Some("index.js"),
    ]
    .into_iter()
    .flatten()
    .map(str::to_owned)
    .collect()
}

fn exported(exports: &Value, key: &str, conditions: &[&str]) -> Option<String> {
    let Some(subpaths) = exports
        .as_object()
        .filter(|it| it.keys().any(|key| key.starts_with('.')))
    else {
        return target(exports, conditions)
            .filter(|_| key == ".")?
            .map(str::to_owned);
    };
    if let Some(exact) = subpaths.get(key) {
        return target(exact, conditions)?.map(str::to_owned);
    }
    let patterns = subpaths.iter().filter_map(|(pattern, value)| {
        let (start, end) = pattern.split_once('*')?;
        Some((
            (start.len(), end.len()),
            key.strip_prefix(start)?.strip_suffix(end)?,
            value,
        ))
    });
    let (_, star, value) = patterns.max_by_key(|(specificity, ..)| *specificity)?;
    Some(target(value, conditions)??.replace('*', star))
}

/// None when no condition applies, and `Some(None)` when `null` shuts the path.
fn target<'a>(value: &'a Value, conditions: &[&str]) -> Option<Option<&'a str>> {
    match value {
        Value::String(path) => Some(Some(path)),
        Value::Array(choices) => choices
            .iter()
            .find_map(|it| target(it, conditions).flatten())
            .map(Some),
        Value::Object(branches) => branches
            .iter()
            .filter(|(name, _)| conditions.contains(&name.as_str()))
            .find_map(|(_, it)| target(it, conditions)),
        _ => Some(None),
    }
}
