//! The TypeScript that detectors and tests import: the one source of behaviour and editor types.
//!
//! This crate is internal to `wa`, and its API may change in any release.

/// Every file of the SDK, by its path below `ts/`.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// A file of the SDK as the build compiled it.
pub struct SdkModule {
    /// Its path below `ts/`, without the extension.
    pub name: &'static str,
    /// A JavaScript function that takes the modules' exports by their names, and adds this one's.
    pub code: &'static str,
    /// What `Script::bytecode` made of the code.
    pub bytecode: &'static [u8],
    /// The modules that it cannot run without.
    pub imports: &'static [&'static str],
    /// The names of its values, sorted, each with the module that defines it.
    pub exports: &'static [(&'static str, &'static str)],
    /// The names of the types that it passes on.
    pub types: &'static [&'static str],
}

impl SdkModule {
    pub fn has_value(&self, name: &str) -> bool {
        self.exports.iter().any(|(export, _)| *export == name)
    }

    /// Whether it has a value or a type of that name.
    pub fn offers(&self, name: &str) -> bool {
        self.has_value(name) || self.types.contains(&name)
    }
}

/// Each stands after the modules that it names.
pub const MODULES: &[SdkModule] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// The two names of the one SDK.
pub const PACKAGE_NAMES: [&str; 2] = ["@wellactually/sdk", "@wellactually/detector-sdk"];

/// The Node modules that a detector may import. Each has the file `NAME.ts`.
pub const NODE_MODULES: [&str; 2] = ["fs", "path"];
