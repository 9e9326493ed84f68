//! What a registry does with an upload before it takes it. `wa publish` does the same first, so nothing that would
//! be refused is sent.

use crate::codes;
use wa_bundler::{Builder, Principle, Unapproved};
use wa_common::Diagnostic;
use wa_test_harness::{TestOptions, TestRun, TestStatus};

use crate::wire::{self, Draft};

pub struct Review {
    pub principle: Option<Principle>,
    /// With the build's diagnostics. What is unportable or unapproved is a problem here.
    pub report: TestRun,
    pub unapproved: Vec<Unapproved>,
}

impl Review {
    /// Rebuilds from the draft's files alone, and reruns the tests and the gates.
    pub fn of(draft: &Draft, builder: &Builder) -> Self {
        let build = builder.build_upload(&draft.slug, &draft.files);
        let mut report = build
            .principle
            .as_ref()
            .map(|it| wa_test_harness::test(it, &TestOptions::default()))
            .unwrap_or_default();
        let all = build.diagnostics.into_iter().chain(report.diagnostics);
        report.diagnostics = all
            .filter(|it| it.fails(true))
            .map(Diagnostic::for_upload)
            .collect();
        let mut unapproved = Vec::new();
        for (package, why) in build
            .principle
            .iter()
            .flat_map(Principle::unapproved)
            .filter(|(it, _)| !draft.approved.contains(&it.key()))
        {
            report.diagnostics.push(needs_approval(&package, &why));
            unapproved.push(package);
        }
        Self {
            principle: build.principle,
            report,
            unapproved,
        }
    }

    pub fn passes(&self) -> bool {
        self.report.passes(false)
    }

    pub fn wire(&self) -> wire::ServerReport {
        let tests = self.report.tests.iter().map(|it| wire::ServerTest {
            file: it.file.clone(),
            name: it.name.clone(),
            passed: it.status != TestStatus::Failed,
            message: it.failure.as_ref().map(ToString::to_string),
        });
        wire::ServerReport {
            ok: self.passes(),
            problems: self.report.texts(Diagnostic::is_problem),
            warnings: self.report.texts(Diagnostic::is_warning),
            tests: tests.collect(),
            slowest_ms: self.report.slowest().map(|(_, it)| it.ms()),
            unapproved: self.unapproved.clone(),
        }
    }
}

/// With the flag that approves the package, safe to paste into a shell. `why` is such as "has no licence file".
pub fn needs_approval(package: &Unapproved, why: &str) -> Diagnostic {
    let key = package.key();
    let is_plain = key
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || "@/._:#+-".contains(it))
        && !key.starts_with('#');
    let word = if is_plain {
        key.clone()
    } else {
        format!("'{}'", key.replace('\'', r"'\''"))
    };
    Diagnostic::new(
        codes::UNAPPROVED_LICENCE,
        format!("{key} {why}, and needs your approval"),
    )
    .help(format!(
        "if you may pass this package on, add: --approve {word}"
    ))
}
