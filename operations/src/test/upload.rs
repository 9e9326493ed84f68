//! An upload lacks the files that git ignores. This builds it so, for `wa publish` and for the
//! promise of `wa test --strict` that what passes here passes in the registry.

use std::path::Path;

use wa_bundler::{ADVICE_FILE, Build, Principle};
use wa_common::files::real_or_given;
use wa_common::{Diagnostic, Severity};

use super::Tester;
use crate::codes;
use crate::git_ignore::GitIgnore;

impl Tester {
    /// Builds the principle without the files that git ignores.
    pub(crate) fn build_for_upload(&self, folder: &Path) -> Build {
        let real = real_or_given(folder);
        let mut ignore = match GitIgnore::below(&real) {
            Ok(ignore) => ignore,
            Err(error) => return error.diagnostic.into(),
        };
        // A principle that is kept out of git as a whole can still be published.
        if ignore.ignores(&real.join(ADVICE_FILE)) {
            ignore = GitIgnore::by_rules(&real, false);
        }
        let is_ignored = |path: &Path| ignore.ignores(path);
        self.builder.build_without(folder, &is_ignored)
    }

    /// The warnings about a passing `principle` that `wa publish` would refuse.
    pub(super) fn upload_warnings(&self, folder: &Path, principle: &Principle) -> Vec<Diagnostic> {
        let real = real_or_given(folder);
        let rules = GitIgnore::by_rules(&real, true);
        let is_ignored = |path: &String| rules.ignores(&real.join(path));
        if !principle.files.keys().any(is_ignored) {
            return name_warnings(principle);
        }
        let build = self.build_for_upload(folder);
        let mut problems = build.diagnostics;
        if let Some(uploaded) = &build.principle {
            let run = wa_test_harness::test(uploaded, &self.options);
            if run.passes(false) {
                return name_warnings(uploaded);
            }
            problems = run.diagnostics_with_failed_tests();
        }
        problems.retain(Diagnostic::is_problem);
        let why = problems.first().map_or("", |problem| &problem.message);
        let message = format!(
            "an upload leaves out {}, and then fails: {why}",
            build.left_out.join(", ")
        );
        let help = "git ignores what is left out: add what the principle needs with `git add -f`";
        vec![Diagnostic::new(codes::NEEDS_IGNORED_FILE, message).help(help)]
    }
}

fn name_warnings(principle: &Principle) -> Vec<Diagnostic> {
    let mut warnings = wa_registry::review::check_paths(&principle.files);
    warnings.retain(Diagnostic::is_problem);
    for warning in &mut warnings {
        warning.severity = Severity::Unportable;
    }
    warnings
}
