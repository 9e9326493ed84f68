//! Which file of a package an import means. These are the registry's rules, which are narrower than
//! Node's.

use serde_json::{Map, Value};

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

/// The paths that the package's `subpath`, which may be empty, can lead to, in order. There are
/// none when `exports` leaves the subpath out.
pub fn entry_paths(manifest: &Value, subpath: &str, style: ImportStyle) -> Vec<String> {
    let exports = &manifest["exports"];
    if !exports.is_null() {
        return match exported_path(exports, subpath, style) {
            Some(path) => vec![path],
            None => Vec::new(),
        };
    }
    if !subpath.is_empty() {
        return vec![subpath.to_owned()];
    }
    let mut paths = Vec::new();
    for key in ["module", "main"] {
        if let Some(path) = manifest[key].as_str() {
            paths.push(path.to_owned());
        }
    }
    paths.push("index.js".to_owned());
    paths
}

fn exported_path(exports: &Value, subpath: &str, style: ImportStyle) -> Option<String> {
    let conditions: &[&str] = match style {
        ImportStyle::Require => &["browser", "require", "default"],
        ImportStyle::Import | ImportStyle::Reexport => &["browser", "import", "module", "default"],
    };
    let path_of = |value| match choose(value, conditions) {
        ExportChoice::Path(path) => Some(path.to_owned()),
        ExportChoice::Closed | ExportChoice::NoCondition => None,
    };
    let subpaths = match exports.as_object() {
        Some(object) if object.keys().any(|key| key.starts_with('.')) => object,
        // Without keys for subpaths, `exports` describes the package's main entry alone.
        _ if subpath.is_empty() => return path_of(exports),
        _ => return None,
    };
    let key = match subpath {
        "" => ".".to_owned(),
        _ => format!("./{subpath}"),
    };
    if let Some(exact) = subpaths.get(&key) {
        return path_of(exact);
    }
    let pattern = best_pattern(subpaths, &key)?;
    Some(path_of(pattern.value)?.replace('*', pattern.star))
}

/// A key of `exports` with a `*` that fits a subpath.
struct PatternMatch<'a> {
    /// The text that the `*` stands for.
    star: &'a str,
    value: &'a Value,
}

/// Of the patterns that fit, the one with the longest text before its `*`, and then after it.
fn best_pattern<'a>(subpaths: &'a Map<String, Value>, key: &'a str) -> Option<PatternMatch<'a>> {
    let mut best = None;
    let mut best_lengths = (0, 0);
    for (pattern, value) in subpaths {
        if let Some((start, end)) = pattern.split_once('*')
            && let Some(rest) = key.strip_prefix(start)
            && let Some(star) = rest.strip_suffix(end)
            && (start.len(), end.len()) >= best_lengths
        {
            best_lengths = (start.len(), end.len());
            best = Some(PatternMatch { star, value });
        }
    }
    best
}

/// What a value in `exports` gives under some conditions.
enum ExportChoice<'a> {
    Path(&'a str),
    /// `null` forbids the import, and later conditions are not tried.
    Closed,
    /// No condition applies here, so a later one may.
    NoCondition,
}

fn choose<'a>(value: &'a Value, conditions: &[&str]) -> ExportChoice<'a> {
    match value {
        Value::String(path) => ExportChoice::Path(path),
        Value::Array(alternatives) => {
            for alternative in alternatives {
                if let ExportChoice::Path(path) = choose(alternative, conditions) {
                    return ExportChoice::Path(path);
                }
            }
            ExportChoice::NoCondition
        }
        Value::Object(branches) => {
            for (condition, branch) in branches {
                if !conditions.contains(&condition.as_str()) {
                    continue;
                }
                match choose(branch, conditions) {
                    ExportChoice::NoCondition => {}
                    choice => return choice,
                }
            }
            ExportChoice::NoCondition
        }
        _ => ExportChoice::Closed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exported(exports: &str, subpath: &str) -> Option<String> {
        exported_path(
            &serde_json::from_str(exports).unwrap(),
            subpath,
            ImportStyle::Import,
        )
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
            (r#"{ "browser": null, "import": "i" }"#, None),
            (r#"[{ "node": "n" }, null, "a"]"#, Some("a")),
        ] {
            assert_eq!(exported(exports, "").as_deref(), path, "{exports}");
            assert_eq!(exported(exports, "sub"), None, "{exports}");
        }
    }

    #[test]
    fn the_most_specific_subpath_decides() {
        let exports = r#"{ "./a/*.js": "js/*", "./a/*": "a/*", "./*": "all/*", "./a/x": null }"#;
        assert_eq!(exported(exports, "a/b.js").as_deref(), Some("js/b"));
        assert_eq!(exported(exports, "a/b").as_deref(), Some("a/b"));
        assert_eq!(exported(exports, "b").as_deref(), Some("all/b"));
        assert_eq!(exported(exports, "a/x"), None);
        assert_eq!(exported(exports, ""), None);
    }
}
