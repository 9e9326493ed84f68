//! What the names of a principle's folder and files mean.

use wa_common::{Diagnostic, text};

use crate::codes;
use crate::packages::specifier::PackagePath;

pub const ADVICE_FILE: &str = "principle.md";
pub const SETTINGS_FILE: &str = "package.json";
/// The first of these that exists is the detector.
pub const DETECTOR_FILES: [&str; 3] = ["detector.ts", "detector.js", "detector.mjs"];

const CODE_ENDINGS: [&str; 6] = [".ts", ".js", ".mjs", ".cjs", ".mts", ".cts"];
const TEST_ENDINGS: [&str; 3] = [".test.ts", ".test.js", ".test.mjs"];

/// Whether a file or folder of this name belongs to the principle that it is in.
pub fn is_own_name(name: &str) -> bool {
    !name.starts_with('.') && name != "node_modules"
}

/// Whether the file is in a `fixtures` folder, at any depth.
pub fn is_fixture(path: &str) -> bool {
    path.starts_with("fixtures/") || path.contains("/fixtures/")
}

pub fn is_code(path: &str) -> bool {
    CODE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

pub fn is_test(path: &str) -> bool {
    !is_fixture(path) && TEST_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Whether vitest takes the file as a test, and the registry does not.
pub fn is_other_test(path: &str) -> bool {
    let Some((stem, _)) = path.rsplit_once('.') else {
        return false;
    };
    let is_script = is_code(path) || path.ends_with(".tsx") || path.ends_with(".jsx");
    let is_named_test = stem.ends_with(".test") || stem.ends_with(".spec");
    is_script && is_named_test && !is_fixture(path) && !is_test(path)
}

/// The package that a path of an upload belongs to. None for a principle's own file.
pub fn package_of(path: &str) -> Option<&str> {
    let inner = path.strip_prefix("node_modules/")?;
    Some(PackagePath::parse(inner)?.name)
}

pub fn check_id(id: &str) -> Result<(), Diagnostic> {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let has_outer_dash = id.starts_with('-') || id.ends_with('-');
    if (3..=64).contains(&id.len()) && id.bytes().all(is_allowed) && !has_outer_dash {
        return Ok(());
    }
    let message = format!("the folder's name {} is not a valid id", text::quoted(id));
    let help = "name it with 3 to 64 of a-z, 0-9 and -, with no dash at either end, \
                such as use-clock";
    Err(Diagnostic::new(codes::INVALID_ID, message).help(help))
}
