//! The stable names of diagnostics. Each crate lists its own in its `codes.rs`.

/// What a diagnostic does to its principle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A problem fails the principle.
    Problem,
    /// A warning about something that the registry would refuse, so publishing refuses it too.
    Unportable,
    /// A warning fails the principle under `--strict`.
    Warning,
    /// A note never fails the principle.
    Note,
}

/// One kind of diagnostic. Scripts and `--allow` rely on its name, so a released name never
/// changes.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// One sentence for `docs/reference/diagnostics.md`.
    pub meaning: &'static str,
}

impl Code {
    /// Whether `--allow` may silence it.
    pub fn can_be_allowed(&self) -> bool {
        matches!(self.severity, Severity::Warning | Severity::Note)
    }
}

/// Declares a constant for each code, and `ALL`, which lists them. No code can be missing from
/// that list, and the docs page is made from it.
#[macro_export]
macro_rules! codes {
    ($($constant:ident = $severity:ident $name:literal: $meaning:literal;)*) => {
        $(
            #[doc = $meaning]
            pub const $constant: &$crate::Code = &$crate::Code {
                name: $name,
                severity: $crate::Severity::$severity,
                meaning: $meaning,
            };
        )*
        pub const ALL: &[&$crate::Code] = &[$($constant),*];
    };
}
