//! What `wa publish` would do with one principle, worked out before anything is sent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_bundler::{Builder, Scope, Visibility};
use wa_common::Diagnostic;
use wa_common::text::{counted, size};
use wa_registry::review::Review;
use wa_registry::wire::{self, ChangedFile, Draft, RevisionStatus};
use wa_registry::{PrincipleName, Registry};
use wa_runtime::Files;
use wa_test_harness::{TestRun, TestStatus};

use super::Args;
use crate::commands::revisions::change_lines;
use crate::commands::test::pretty;
use crate::discover::id_of;
use crate::error::Error;
use crate::ui::{Painter, safe_line};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Refuse,
    Upload,
    /// The files are unchanged.
    SetVisibility(Visibility),
    Nothing,
}

pub struct Last {
    pub version: u64,
    visibility: Option<String>,
    changes: Vec<ChangedFile>,
}

pub struct Plan {
    folder: PathBuf,
    pub draft: Draft,
    pub step: Step,
    pub report: TestRun,
    api: Option<wa_runtime::ApiVersion>,
    /// What its `package.json` says.
    set_visibility: Option<Visibility>,
    /// None until the registry was asked. Then None inside for a new principle.
    pub last: Option<Option<Last>>,
}

impl Plan {
    /// Gathers the upload, and builds and tests it from that alone.
    pub fn prove(folder: &Path, builder: &Builder, args: &Args) -> Self {
        let build = builder.build(folder, Scope::Whole);
        let files = build
            .principle
            .as_ref()
            .map(|it| it.upload())
            .unwrap_or_default();
        let draft = Draft {
            slug: id_of(folder),
            files,
            approved: args.approve.clone(),
            visibility: args.visibility,
        };
        let mut report = if build.principle.is_some() {
            Review::of(&draft, builder).report
        } else {
            TestRun::default()
        };
        // Some of what the first build saw, such as a dot file among the fixtures, leaves no trace in the upload.
        for diagnostic in build
            .diagnostics
            .into_iter()
            .filter(|it| it.fails(true))
            .map(Diagnostic::for_upload)
        {
            if !report.diagnostics.contains(&diagnostic) {
                report.diagnostics.push(diagnostic);
            }
        }
        let (api, set_visibility) = build
            .principle
            .map_or((None, None), |it| (it.api(), it.settings.visibility));
        if set_visibility
            .zip(args.visibility)
            .is_some_and(|(set, asked)| set != asked)
        {
            report
                .diagnostics
                .push(Error::from(wa_registry::RegistryError::VisibilityIsSet).diagnostic);
        }
        let step = if report.passes(false) {
            Step::Upload
        } else {
            Step::Refuse
        };
        Self {
            folder: folder.to_owned(),
            draft,
            step,
            report,
            api,
            set_visibility,
            last: None,
        }
    }

    /// Asks the registry for the last revision. If it cannot tell, nothing is sent: it might be there already.
    pub fn compare(&mut self, registry: &dyn Registry) {
        if self.step == Step::Upload
            && let Err(error) = self.try_compare(registry)
        {
            self.report.diagnostics.push(Error::from(error).diagnostic);
            self.step = Step::Refuse;
        }
    }

    fn try_compare(&mut self, registry: &dyn Registry) -> wa_registry::Result<()> {
        let name = PrincipleName::new(&registry.handle()?, &self.draft.slug)?;
        let history = match registry.history(&name) {
            Err(wa_registry::RegistryError::NotFound(_)) => None,
            other => Some(other?),
        };
        self.last = Some(None);
        let Some((entry, visibility)) =
            history.and_then(|it| Some((it.history.into_iter().next()?, it.visibility)))
        else {
            return Ok(());
        };
        let changes = wire::changes(
            &registry.source(&name, Some(entry.version))?.files,
            &self.draft.files,
        );
        if changes.is_empty() && entry.status == RevisionStatus::Released {
            let differs = |wanted: &Visibility| {
                self.set_visibility.is_none() && visibility.as_deref() != Some(wanted.name())
            };
            self.step = self
                .draft
                .visibility
                .filter(differs)
                .map_or(Step::Nothing, Step::SetVisibility);
        }
        self.last = Some(Some(Last {
            version: entry.version,
            visibility,
            changes,
        }));
        Ok(())
    }

    pub fn last(&self) -> Option<&Last> {
        self.last.as_ref()?.as_ref()
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.report.diagnostics.iter().filter(|it| it.is_warning())
    }

    pub fn describe(&self, painter: &Painter) -> String {
        let version = self.last().map(|it| it.version).unwrap_or_default();
        let (detail, rows) = match self.step {
            Step::Refuse => ("refused, and not sent".to_owned(), Vec::new()),
            Step::Nothing => (format!("unchanged since revision {version}"), Vec::new()),
            Step::SetVisibility(it) => (
                format!(
                    "unchanged since revision {version}, and to become {}",
                    it.name()
                ),
                Vec::new(),
            ),
            Step::Upload => (
                format!(
                    "{} passed from the upload alone",
                    counted(self.report.count(TestStatus::Passed), "test")
                ),
                self.rows(),
            ),
        };
        let mut lines = vec![painter.status(self.step != Step::Refuse, &self.draft.slug, &detail)];
        for (name, values) in rows {
            lines.extend(values.iter().enumerate().map(|(at, it)| {
                format!("  {:10} {}", if at == 0 { name } else { "" }, safe_line(it))
            }));
        }
        lines.extend(pretty::explained(
            painter,
            &self.report,
            &self.folder,
            |it| it.fails(true),
        ));
        lines.join("\n")
    }

    fn rows(&self) -> Vec<(&'static str, Vec<String>)> {
        let files = &self.draft.files;
        let total = format!(
            "{}, {}",
            counted(files.len(), "file"),
            size(files.values().map(|it| it.len()).sum())
        );
        let current = self.last().and_then(|it| it.visibility.as_deref());
        let unasked = if self.last.is_some() {
            "private"
        } else {
            "as it is, or private if it is new"
        };
        let visibility = self
            .set_visibility
            .or(self.draft.visibility)
            .map(Visibility::name)
            .or(current)
            .unwrap_or(unasked);
        let changes = match &self.last {
            None => vec!["not compared, since the registry was not asked".to_owned()],
            Some(None) => vec!["none to compare with: this is the first revision".to_owned()],
            Some(Some(it)) if it.changes.is_empty() => {
                vec![format!("none, but revision {} is not released", it.version)]
            }
            Some(Some(it)) => [
                vec![format!("since revision {}", it.version)],
                change_lines(&it.changes),
            ]
            .concat(),
        };
        vec![
            ("upload", [vec![total], listing(files)].concat()),
            ("visibility", vec![visibility.to_owned()]),
            (
                "detector",
                vec![self.api.map_or("none: advice only".to_owned(), |it| {
                    format!("API version {it}")
                })],
            ),
            ("changes", changes),
        ]
    }
}

/// Its own files, then each package with the count of its files.
fn listing(files: &Files) -> Vec<String> {
    let (mut own, mut packages) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for path in files.keys() {
        match wa_bundler::package_of(path) {
            Some(name) => *packages.entry(name).or_default() += 1,
            None => own.push(path.clone()),
        }
    }
    own.into_iter()
        .chain(
            packages
                .into_iter()
                .map(|(name, count)| format!("node_modules/{name} ({})", counted(count, "file"))),
        )
        .collect()
}
