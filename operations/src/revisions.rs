//! `wa log`, `wa release` and `wa pull`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Policy;
use wa_common::Source;
use wa_common::files::{absolute, shown};
use wa_registry::unpack::{self, Unpacked};
use wa_registry::wire::History;
use wa_registry::{PullRecord, Reference, RegistryError};

use crate::account::RegistryChoice;
use crate::{Observer, Operation, OperationError, Report, Result, pulled_ignore_rules};

const SETTINGS_FILE: &str = "package.json";

pub struct LogRequest {
    /// `slug` or `handle/slug`, with `@N` for one revision.
    pub id: String,
    pub registry: RegistryChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct LogReport {
    /// The principle as `handle/slug`.
    #[serde(skip)]
    pub name: String,
    #[serde(flatten)]
    pub revisions: History,
}

impl Report for LogReport {}

impl Operation for LogRequest {
    type Part = ();
    type Report = LogReport;

    fn run(&self, _: &Path, _: &mut dyn Observer<()>) -> Result<LogReport> {
        let reference: Reference = self.id.parse()?;
        let registry = self.registry.open_to_read()?;
        let name = reference.name(&*registry)?;
        let mut revisions = registry.history(&name)?;
        if let Some(version) = reference.version {
            revisions.history.retain(|entry| entry.version == version);
            if revisions.history.is_empty() {
                return Err(RegistryError::NotFound(format!("{name}@{version}")).into());
            }
        }
        Ok(LogReport {
            name: name.to_string(),
            revisions,
        })
    }
}

pub struct ReleaseRequest {
    pub id: String,
    pub registry: RegistryChoice,
}

pub struct ReleaseReport {
    pub name: String,
    pub version: Option<u64>,
    pub url: Option<String>,
}

impl Report for ReleaseReport {}

impl Operation for ReleaseRequest {
    type Part = ();
    type Report = ReleaseReport;

    fn run(&self, _: &Path, _: &mut dyn Observer<()>) -> Result<ReleaseReport> {
        let reference: Reference = self.id.parse()?;
        if reference.version.is_some() {
            return Err(OperationError::usage(
                "only the latest revision can be released",
                "leave out @N; to go back, pull that revision and publish it",
            ));
        }
        let registry = self.registry.open_to_write()?;
        let name = reference.name(&*registry)?;
        let released = registry.release(&name)?;
        Ok(ReleaseReport {
            name: name.to_string(),
            version: released.version,
            url: released.url,
        })
    }
}

pub struct PullRequest {
    pub id: String,
    /// The default is a folder that is named as the slug.
    pub dir: Option<PathBuf>,
    /// Write into a folder that has files already.
    pub force: bool,
    pub registry: RegistryChoice,
}

pub struct PullReport {
    pub name: String,
    pub version: Option<u64>,
    pub path: String,
    pub unpacked: Unpacked,
    /// Whether the principle is retired or enforced.
    pub policy: Policy,
}

impl Report for PullReport {}

impl Operation for PullRequest {
    type Part = ();
    type Report = PullReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<PullReport> {
        let reference: Reference = self.id.parse()?;
        let folder = absolute(
            cwd,
            self.dir.as_deref().unwrap_or(Path::new(&reference.slug)),
        );
        let path = shown(cwd, &folder);
        if unpack::has_files(&folder) && !self.force {
            return Err(OperationError::usage(
                format!("{path} has files already"),
                "name another folder, or add --force to write over them",
            ));
        }
        let registry = self.registry.open_to_read()?;
        let name = reference.name(&*registry)?;
        // Whoever names an earlier revision means to go back, so the later ones count as known.
        let mut latest = None;
        if reference.version.is_some() {
            latest = match registry.history(&name) {
                Ok(revisions) => revisions.latest_version(),
                // The request for the revision will say what is missing.
                Err(RegistryError::NotFound(_)) => None,
                Err(error) => return Err(error.into()),
            };
        }
        let revision = registry.source(&name, reference.version)?;
        let address = self.registry.settings().address()?;
        let latest = latest.or(revision.version);
        let record = latest.map(|latest| PullRecord::new(&address, &name, latest));
        let files = &revision.files;
        let ignore_rules = pulled_ignore_rules::for_files(&folder, files);
        let unpacked = unpack::unpack(files, record.as_ref(), ignore_rules.as_deref(), &folder)?;
        // Settings that cannot be read fail the build, which says why.
        let settings = files.get(SETTINGS_FILE);
        let policy =
            settings.and_then(|text| Policy::parse(&Source::new(SETTINGS_FILE, text)).ok());
        Ok(PullReport {
            name: name.to_string(),
            version: revision.version,
            path,
            unpacked,
            policy: policy.unwrap_or_default(),
        })
    }
}
