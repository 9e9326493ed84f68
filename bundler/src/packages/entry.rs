//! Which file of a package an import means. These are the registry's rules, which are narrower than
//! Node's.

use serde_json::Value;

use crate::syntax::ImportStyle;

const FILE_ENDINGS: [&str; 6] = ["", ".js", ".mjs", ".cjs", ".ts", ".json"];
const INDEX_FILES: [&str; 4] = ["index.js", "index.mjs", "index.cjs", "index.ts"];

/// The files that `path` may stand for inside a package, in order.
pub fn files_for(path: &str) -> Vec<String> {
    if path.is_empty() {
        return INDEX_FILES.map(String::from).to_vec();
    }
    let files = FILE_ENDINGS.map(|ending| format!("{path}{ending}"));
    let indexes = INDEX_FILES.map(|index| format!("{path}/{index}"));
    files.into_iter().chain(indexes).collect()
}

/// The paths that the package's `subpath`, which may be empty, can lead to. The registry takes the
/// first alone. There are none when `exports` leaves the subpath out.
pub fn entry_paths(manifest: &Value, subpath: &str, style: ImportStyle) -> Vec<String> {
    let exports = &manifest["exports"];
    if !exports.is_null() {
        return exported_paths(exports, subpath, style);
    }
    if !subpath.is_empty() {
        return vec![subpath.to_owned()];
    }
    let mut paths = Vec::new();
    for key in ["module", "main"] {
        if let Some(path) = manifest[key].as_str()
            && !path.is_empty()
        {
            paths.push(path.to_owned());
        }
    }
    paths.push("index.js".to_owned());
    paths
}

/// The path of each key that fits, in the file's order.
fn exported_paths(exports: &Value, subpath: &str, style: ImportStyle) -> Vec<String> {
    let conditions: &[&str] = match style {
        ImportStyle::Require => &["browser", "require", "default"],
        ImportStyle::Import | ImportStyle::Reexport => &["browser", "import", "module", "default"],
    };
    let wanted = match subpath {
        "" => ".".to_owned(),
        _ => format!("./{subpath}"),
    };
    let mut paths = Vec::new();
    let mut add = |key: &str, value: &Value| {
        let Some(path) = choose(value, conditions) else {
            return;
        };
        if key == wanted {
            paths.push(path.to_owned());
        } else if let Some((start, end)) = key.split_once('*')
            && let Some(rest) = wanted.strip_prefix(start)
            && let Some(star) = rest.strip_suffix(end)
        {
            paths.push(path.replace('*', star));
        }
    };
    match exports.as_object() {
        Some(subpaths) if subpaths.keys().any(|key| key.starts_with('.')) => {
            for (key, value) in subpaths {
                add(key, value);
            }
        }
        // Without keys for subpaths, `exports` describes the package's main entry alone.
        _ => add(".", exports),
    }
    paths
}

/// The first path in `value` that the conditions lead to. A null is skipped.
fn choose<'a>(value: &'a Value, conditions: &[&str]) -> Option<&'a str> {
    match value {
        Value::String(path) => Some(path),
        Value::Array(choices) => choices.iter().find_map(|choice| choose(choice, conditions)),
        Value::Object(branches) => branches
            .iter()
            .filter(|(condition, _)| conditions.contains(&condition.as_str()))
            .find_map(|(_, branch)| choose(branch, conditions)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exported(exports: &str, subpath: &str) -> Option<String> {
        let exports = serde_json::from_str(exports).unwrap();
        let paths = exported_paths(&exports, subpath, ImportStyle::Import);
        paths.into_iter().next()
    }

    #[test]
    fn files_come_before_a_folders_index() {
        assert_eq!(
            files_for("a").join(" "),
            "a a.js a.mjs a.cjs a.ts a.json a/index.js a/index.mjs a/index.cjs a/index.ts"
        );
        assert_eq!(
            files_for("").join(" "),
            "index.js index.mjs index.cjs index.ts"
        );
    }

    #[test]
    fn without_exports_module_comes_before_main() {
        let manifest = serde_json::from_str(r#"{ "main": "c", "module": "m" }"#).unwrap();
        let paths = |subpath| entry_paths(&manifest, subpath, ImportStyle::Require);
        assert_eq!(paths(""), ["m", "c", "index.js"]);
        assert_eq!(paths("lib/x"), ["lib/x"]);
    }

    #[test]
    fn the_first_condition_that_applies_decides() {
        for (exports, path) in [
            (
                r#"{ "node": "n", "default": "d", "import": "i" }"#,
                Some("d"),
            ),
            (
                r#"{ "browser": { "require": "r" }, "import": "i" }"#,
                Some("i"),
            ),
            (r#"{ "browser": null, "import": "i" }"#, Some("i")),
            (r#"[{ "node": "n" }, null, "a"]"#, Some("a")),
        ] {
            assert_eq!(exported(exports, "").as_deref(), path, "{exports}");
            assert_eq!(exported(exports, "sub"), None, "{exports}");
        }
    }

    #[test]
    fn the_first_subpath_that_fits_decides() {
        let exports = r#"{ "./a/*.js": "js/*", "./a/*": "a/*", "./*": "all/*", "./a/x": null }"#;
        assert_eq!(exported(exports, "a/b.js").as_deref(), Some("js/b"));
        assert_eq!(exported(exports, "a/b").as_deref(), Some("a/b"));
        assert_eq!(exported(exports, "b").as_deref(), Some("all/b"));
        assert_eq!(exported(exports, "a/x").as_deref(), Some("a/x"));
        assert_eq!(exported(exports, ""), None);
    }
}
