//! What `wa publish` would do with one principle, worked out before anything is sent.

use std::path::{Path, PathBuf};

use wa_bundler::{Principle, Visibility};
use wa_common::text::quoted;
use wa_common::{Code, Diagnostic};
use wa_registry::review::Review;
use wa_registry::wire::{self, ChangedFile, Draft, RevisionStatus};
use wa_registry::{Address, PrincipleName, PullRecord, Registry, RegistryError};
use wa_runtime::{ApiVersion, Files};
use wa_test_harness::TestRun;

use super::PublishRequest;
use crate::codes;
use crate::discover::id_of;
use crate::test::Tester;

/// The notes that matter to whoever publishes.
const NOTES_TO_SHOW: [&Code; 3] = [
    codes::IGNORED_FILES,
    wa_bundler::codes::ADVICE_LINKS,
    wa_test_harness::codes::SLOW_RUN,
];

#[derive(Clone, Copy, PartialEq)]
pub enum PlannedAction {
    Refuse,
    Upload,
    /// The files are unchanged, and only the visibility is to change.
    SetVisibility(Visibility),
    Nothing,
}

impl PlannedAction {
    pub fn sends(self) -> bool {
        matches!(self, Self::Upload | Self::SetVisibility(_))
    }
}

/// How an upload compares with what the registry has.
pub enum Comparison {
    NotAsked,
    FirstRevision,
    Follows(LastRevision),
}

pub struct LastRevision {
    pub version: u64,
    pub visibility: Option<String>,
    /// What the upload changes in it.
    pub changes: Vec<ChangedFile>,
}

pub struct Plan {
    pub folder: PathBuf,
    pub draft: Draft,
    pub action: PlannedAction,
    /// The tests of the upload, with all that is wrong with it.
    pub run: TestRun,
    /// None for a principle without a detector.
    pub api: Option<ApiVersion>,
    /// The visibility that its `package.json` sets.
    fixed_visibility: Option<Visibility>,
    pub comparison: Comparison,
    /// The files that are left out: git ignores them, or they are reports of `wa`.
    pub(super) ignored: Vec<String>,
    /// The warnings that a registry is expected to repeat, as it would spell them.
    pub(super) known_warnings: Vec<String>,
    /// The codes that the author allows.
    pub(super) allowed: Vec<String>,
    /// What the folder remembers, if it was pulled from the registry that it goes to.
    pub(super) pull_record: Option<PullRecord>,
}

impl Plan {
    /// Gathers the upload, and builds and tests it from that alone.
    pub(super) fn check(
        folder: &Path,
        tester: &Tester,
        request: &PublishRequest,
        address: &Address,
    ) -> Self {
        let mut draft = Draft {
            slug: id_of(folder),
            files: Files::new(),
            approved: request.approve.clone(),
            visibility: request.visibility,
        };
        let mut build = tester.build_for_upload(folder);
        let ignored = build.left_out.clone();
        if !ignored.is_empty() {
            let names: Vec<String> = ignored.iter().map(|path| quoted(path)).collect();
            let message = format!(
                "left out of the upload, as ignored by git or written by wa: {}",
                names.join(", ")
            );
            let note = Diagnostic::new(codes::IGNORED_FILES, message);
            build.diagnostics.push(note);
        }
        let mut known_warnings = Vec::new();
        let mut allowed = Vec::new();
        let (tested, principle) = tester.test_with(folder, build, |principle| {
            draft.files = principle.upload();
            let run = Review::of(&draft, &tester.builder).report;
            known_warnings = run.texts(Diagnostic::is_warning);
            allowed = tester.allow_list.names(folder, &principle.settings.allow);
            run
        });

        // The folder's own diagnostics count too. Some, such as a dot file among the fixtures,
        // leave no trace in the upload.
        let mut run = tested.run;
        for diagnostic in std::mem::take(&mut run.diagnostics) {
            let diagnostic = diagnostic.for_upload();
            let is_wanted = !diagnostic.is_note() || NOTES_TO_SHOW.contains(&diagnostic.code);
            if is_wanted && !run.diagnostics.contains(&diagnostic) {
                run.diagnostics.push(diagnostic);
            }
        }
        if matches!(address, Address::Http(_))
            && let Some(import) = principle.as_ref().and_then(Principle::conversation_import)
        {
            let message = "the principle runs only in wa: a registry's server and the plugin \
                           lack wa:conversation";
            let problem = Diagnostic::new(codes::NOT_FOR_SERVERS, message)
                .at(import.clone())
                .help("keep it in your repository, or publish it to a folder: --registry DIR");
            run.diagnostics.push(problem);
        }
        let fixed_visibility = principle
            .as_ref()
            .and_then(|principle| principle.settings.visibility);
        if let (Some(fixed), Some(asked)) = (fixed_visibility, request.visibility)
            && fixed != asked
        {
            run.diagnostics
                .push(RegistryError::VisibilityIsSet.diagnostic());
        }
        Self {
            folder: folder.to_owned(),
            draft,
            action: if run.passes(false) {
                PlannedAction::Upload
            } else {
                PlannedAction::Refuse
            },
            run,
            api: principle.and_then(|principle| principle.api()),
            fixed_visibility,
            comparison: Comparison::NotAsked,
            ignored,
            known_warnings,
            allowed,
            pull_record: None,
        }
    }

    /// Asks the registry for the last revision. If the registry cannot tell, nothing is sent, since
    /// the upload might be there already.
    pub(super) fn compare(&mut self, registry: &dyn Registry, address: &Address) {
        if self.action != PlannedAction::Upload {
            return;
        }
        if let Err(error) = self.compare_with_last(registry, address) {
            self.run.diagnostics.push(error.diagnostic());
            self.action = PlannedAction::Refuse;
        }
    }

    fn compare_with_last(
        &mut self,
        registry: &dyn Registry,
        address: &Address,
    ) -> wa_registry::Result<()> {
        let name = PrincipleName::new(&registry.handle()?, &self.draft.slug)?;
        self.pull_record = PullRecord::read(&self.folder, address, &name)?;
        self.comparison = Comparison::FirstRevision;
        let revisions = match registry.history(&name) {
            Ok(revisions) => revisions,
            Err(RegistryError::NotFound(_)) => return Ok(()),
            Err(error) => return Err(error),
        };
        let Some(newest) = revisions.history.first() else {
            return Ok(());
        };
        let stored = registry.source(&name, Some(newest.version))?;
        let changes = wire::changes(&stored.files, &self.draft.files);
        if let Some(record) = &self.pull_record
            && !changes.is_empty()
        {
            record.check_current(newest.version)?;
        }
        if changes.is_empty() && newest.status == RevisionStatus::Released {
            self.action = self.action_when_unchanged(revisions.visibility.as_deref());
        }
        self.comparison = Comparison::Follows(LastRevision {
            version: newest.version,
            visibility: revisions.visibility,
            changes,
        });
        Ok(())
    }

    /// Fails if a revision has arrived since the comparison, as while the question was open.
    pub(super) fn check_still_current(&self, registry: &dyn Registry) -> wa_registry::Result<()> {
        let (Some(record), Some(compared)) = (&self.pull_record, self.last_version()) else {
            return Ok(());
        };
        let name = PrincipleName::new(&registry.handle()?, &self.draft.slug)?;
        match registry.history(&name)?.latest_version() {
            Some(latest) if latest != compared => record.check_current(latest),
            _ => Ok(()),
        }
    }

    fn action_when_unchanged(&self, current_visibility: Option<&str>) -> PlannedAction {
        if let Some(wanted) = self.draft.visibility
            && self.fixed_visibility.is_none()
            && current_visibility != Some(wanted.name())
        {
            return PlannedAction::SetVisibility(wanted);
        }
        PlannedAction::Nothing
    }

    pub fn last_version(&self) -> Option<u64> {
        match &self.comparison {
            Comparison::Follows(last) => Some(last.version),
            Comparison::NotAsked | Comparison::FirstRevision => None,
        }
    }

    /// Who will see the principle after the upload. None when only the registry could tell.
    pub fn visibility(&self) -> Option<&str> {
        if let Some(chosen) = self.fixed_visibility.or(self.draft.visibility) {
            return Some(chosen.name());
        }
        let private = Visibility::Private.name();
        match &self.comparison {
            Comparison::NotAsked => None,
            Comparison::FirstRevision => Some(private),
            Comparison::Follows(last) => Some(last.visibility.as_deref().unwrap_or(private)),
        }
    }
}
