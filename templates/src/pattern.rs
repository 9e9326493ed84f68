//! The principles that `wa new --pattern` and `--command` write. In their files, `__NAME__` marks a
//! gap to fill.

const FILES: [(&str, &str); 3] = [
    (
        "detector.test.ts",
        include_str!("../files/pattern/detector.test.ts"),
    ),
    ("detector.ts", include_str!("../files/pattern/detector.ts")),
    (
        "principle.md",
        include_str!("../files/pattern/principle.md"),
    ),
];

const COMMAND_FILES: [(&str, &str); 3] = [
    (
        "detector.test.ts",
        include_str!("../files/command/detector.test.ts"),
    ),
    ("detector.ts", include_str!("../files/command/detector.ts")),
    (
        "principle.md",
        include_str!("../files/command/principle.md"),
    ),
];

/// The names and texts of the files, with each gap replaced by the value of its name.
pub fn pattern_principle(values: &[(&str, String)]) -> Vec<(String, String)> {
    let file = |(name, template): (&str, &str)| (name.to_owned(), filled(template, values));
    FILES.map(file).into()
}

/// Likewise for `wa new --command`.
pub fn command_principle(values: &[(&str, String)]) -> Vec<(String, String)> {
    let file = |(name, template): (&str, &str)| (name.to_owned(), filled(template, values));
    COMMAND_FILES.map(file).into()
}

/// A detector that logs, while it loads, why the syntax helper refuses a pattern.
pub fn pattern_checker(values: &[(&str, String)]) -> String {
    filled(include_str!("../files/pattern/checker.ts"), values)
}

fn filled(template: &str, values: &[(&str, String)]) -> String {
    // One pass, since a value may itself look like a gap.
    let mut text = String::new();
    for piece in template.split("__") {
        match values.iter().find(|(gap, _)| *gap == piece) {
            Some((_, value)) => text += value,
            None => text += piece,
        }
    }
    text
}
