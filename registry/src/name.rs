//! The names of principles in a registry. Both parts of a name go into URLs and file paths, so they
//! are checked here, once.

use std::fmt;
use std::str::FromStr;

use wa_bundler::check_id;

use crate::{Registry, RegistryError, Result};

/// `handle/slug`: the author's handle, and the principle's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrincipleName {
    handle: String,
    slug: String,
}

impl PrincipleName {
    pub fn new(handle: &str, slug: &str) -> Result<Self> {
        if !is_valid_handle(handle) || check_id(slug).is_err() {
            return Err(RegistryError::BadName(format!("{handle}/{slug}")));
        }
        Ok(Self {
            handle: handle.to_owned(),
            slug: slug.to_owned(),
        })
    }

    pub fn handle(&self) -> &str {
        &self.handle
    }

    pub fn slug(&self) -> &str {
        &self.slug
    }
}

impl fmt::Display for PrincipleName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.handle, self.slug)
    }
}

fn is_valid_handle(handle: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    !handle.is_empty() && !handle.starts_with('.') && handle.chars().all(is_allowed)
}

/// A principle as a user names it: `slug`, `handle/slug`, or either with `@N` or `@vN` for one
/// revision.
#[derive(Clone, Debug)]
pub struct Reference {
    handle: Option<String>,
    pub slug: String,
    pub version: Option<u64>,
}

impl Reference {
    /// The full name. A reference without a handle means one of the user's own principles.
    pub fn name(&self, registry: &dyn Registry) -> Result<PrincipleName> {
        match &self.handle {
            Some(handle) => PrincipleName::new(handle, &self.slug),
            None => PrincipleName::new(&registry.handle()?, &self.slug),
        }
    }
}

impl FromStr for Reference {
    type Err = RegistryError;

    fn from_str(given: &str) -> Result<Self> {
        let bad_name = || RegistryError::BadName(given.to_owned());
        let (name, version) = match given.split_once('@') {
            Some((name, digits)) => match digits.strip_prefix('v').unwrap_or(digits).parse::<u64>()
            {
                Ok(0) | Err(_) => return Err(bad_name()),
                Ok(version) => (name, Some(version)),
            },
            None => (given, None),
        };
        let (handle, slug) = match name.split_once('/') {
            Some((handle, slug)) => (Some(handle), slug),
            None => (None, name),
        };
        if !handle.is_none_or(is_valid_handle) || check_id(slug).is_err() {
            return Err(bad_name());
        }
        Ok(Self {
            handle: handle.map(str::to_owned),
            slug: slug.to_owned(),
            version,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FolderRegistry;

    #[test]
    fn a_reference_gives_a_full_name_and_a_version() {
        let folder = tempfile::tempdir().unwrap();
        let registry = FolderRegistry::open(folder.path()).unwrap();
        for (given, name, version) in [
            ("use-clock", "local/use-clock", None),
            ("use-clock@3", "local/use-clock", Some(3)),
            ("use-clock@v3", "local/use-clock", Some(3)),
            ("My_team.2/use-clock", "My_team.2/use-clock", None),
            ("team/use-clock@12", "team/use-clock", Some(12)),
        ] {
            let reference: Reference = given.parse().unwrap();
            assert_eq!(reference.name(&registry).unwrap().to_string(), name);
            assert_eq!(reference.version, version, "{given}");
        }
    }

    #[test]
    fn a_bad_reference_is_refused_as_it_was_typed() {
        for given in [
            "",
            "Use-Clock",
            "use-clock@",
            "use-clock@0",
            "use-clock@v",
            "use-clock@latest",
            "use-clock@1@2",
            "/use-clock",
            "../use-clock",
            "team/",
            "team/more/use-clock",
        ] {
            match given.parse::<Reference>() {
                Err(RegistryError::BadName(shown)) => assert_eq!(shown, given),
                other => panic!("{given} gave {other:?}"),
            }
        }
    }

    #[test]
    fn no_part_of_a_name_can_change_a_path_or_a_url() {
        assert!(PrincipleName::new("team", "use-clock").is_ok());
        for part in ["", "..", "one/two", r"one\two", "one?two", "one two"] {
            assert!(PrincipleName::new(part, "use-clock").is_err(), "{part}");
            assert!(PrincipleName::new("team", part).is_err(), "{part}");
        }
    }
}
