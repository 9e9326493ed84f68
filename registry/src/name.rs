//! The names of principles in a registry. Both parts go into paths, so they are checked here, once.

use std::fmt;
use std::str::FromStr;

use wa_bundler::check_id;

use crate::{Registry, RegistryError, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrincipleName {
    handle: String,
    slug: String,
}

impl PrincipleName {
    pub fn new(handle: &str, slug: &str) -> Result<Self> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        let is_valid = !handle.is_empty()
            && !handle.starts_with('.')
            && handle.chars().all(is_plain)
            && check_id(slug).is_ok();
        let name = Self {
            handle: handle.to_owned(),
            slug: slug.to_owned(),
        };
        if is_valid {
            Ok(name)
        } else {
            Err(RegistryError::BadName(name.to_string()))
        }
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

/// `slug`, `handle/slug`, or either with `@N`.
#[derive(Clone, Debug)]
pub struct Reference {
    handle: Option<String>,
    pub slug: String,
    pub version: Option<u64>,
}

impl Reference {
    pub fn name(&self, registry: &dyn Registry) -> Result<PrincipleName> {
        PrincipleName::new(
            &self.handle.clone().map_or_else(|| registry.handle(), Ok)?,
            &self.slug,
        )
    }
}

impl FromStr for Reference {
    type Err = RegistryError;

    fn from_str(given: &str) -> Result<Self> {
        let refuse = || RegistryError::BadName(given.to_owned());
        let (name, version) = given
            .split_once('@')
            .map_or((given, None), |(name, it)| (name, Some(it)));
        let version = version
            .map(|it| it.parse().ok().filter(|it| *it > 0).ok_or_else(refuse))
            .transpose()?;
        let (handle, slug) = name
            .split_once('/')
            .map_or((None, name), |(it, slug)| (Some(it), slug));
        PrincipleName::new(handle.unwrap_or("own"), slug).map_err(|_| refuse())?;
        Ok(Self {
            handle: handle.map(str::to_owned),
            slug: slug.to_owned(),
            version,
        })
    }
}
