//! What a registry does with an upload before it takes it. `wa publish` does the same first, so
//! nothing that would be refused is sent.

use wa_bundler::{Builder, Principle, Unapproved};
use wa_common::Diagnostic;
use wa_runtime::Files;
use wa_test_harness::{TestOptions, TestRun, TestStatus};

use crate::codes;
use crate::paths::{PathProblem, bad_paths};
use crate::wire::{self, Draft};

pub struct Review {
    /// None when the draft does not build.
    pub principle: Option<Principle>,
    /// The tests, with the build's diagnostics. What is unportable or unapproved is a problem here.
    pub report: TestRun,
    pub unapproved: Vec<Unapproved>,
}

impl Review {
    /// Rebuilds from the draft's files alone, and reruns the tests and the gates.
    pub fn of(draft: &Draft, builder: &Builder) -> Self {
        let build = builder.build_upload(&draft.slug, &draft.files);
        let mut report = match &build.principle {
            Some(principle) => wa_test_harness::test(principle, &TestOptions::default()),
            None => TestRun::default(),
        };

        // Of the notes, only the one on a slow run comes from testing the upload.
        let mut diagnostics = Vec::new();
        for diagnostic in build.diagnostics.into_iter().chain(report.diagnostics) {
            if !diagnostic.is_note() || diagnostic.code == wa_test_harness::codes::SLOW_RUN {
                diagnostics.push(diagnostic.for_upload());
            }
        }
        diagnostics.extend(check_paths(&draft.files));
        let mut unapproved = Vec::new();
        if let Some(principle) = &build.principle {
            for (package, why) in principle.unapproved() {
                if !draft.approved.contains(&package.key()) {
                    diagnostics.push(needs_approval(&package, &why));
                    unapproved.push(package);
                }
            }
        }
        report.diagnostics = diagnostics;

        Self {
            principle: build.principle,
            report,
            unapproved,
        }
    }

    pub fn passes(&self) -> bool {
        self.report.passes(false)
    }

    /// The review as a server reports it.
    pub fn wire(&self) -> wire::ServerReport {
        let mut tests = Vec::new();
        for test in &self.report.tests {
            tests.push(wire::ServerTest {
                file: test.file.clone(),
                name: test.name.clone(),
                passed: test.status != TestStatus::Failed,
                message: test.failure.as_ref().map(ToString::to_string),
            });
        }
        wire::ServerReport {
            ok: self.passes(),
            problems: self.report.texts(Diagnostic::is_problem),
            warnings: self.report.texts(Diagnostic::is_warning),
            tests,
            slowest_ms: self.report.slowest().map(|(_, judgement)| judgement.ms()),
            unapproved: self.unapproved.clone(),
        }
    }
}

/// A diagnostic for each path that `wa pull` could not write on some machine.
pub fn check_paths(files: &Files) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for bad in bad_paths(files) {
        let code = match bad.problem {
            PathProblem::NotOnWindows(_) => codes::WINDOWS_NAME,
            _ => codes::UNSAFE_PATH,
        };
        let diagnostic = Diagnostic::new(code, format!("the upload has {bad}"));
        diagnostics.push(diagnostic.help("rename it, so that `wa pull` can write it everywhere"));
    }
    diagnostics
}

/// The problem that a package needs approval, with the flag that gives it. `why` continues a
/// sentence about the package, such as "has no licence file".
pub fn needs_approval(package: &Unapproved, why: &str) -> Diagnostic {
    let key = package.key();
    let message = format!("{key} {why}, and needs your approval");
    let argument = shell_word(&key);
    Diagnostic::new(codes::UNAPPROVED_LICENCE, message).help(format!(
        "if you may pass this package on, add: --approve {argument}"
    ))
}

/// `text` as one word that is safe to paste into a shell.
fn shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "@/._:#+-".contains(letter);
    if text.chars().all(is_plain) && !text.starts_with('#') {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::shell_word;

    #[test]
    fn a_word_is_quoted_only_if_a_shell_would_change_it() {
        assert_eq!(shell_word("@scope/name@1.0.0+b#c"), "@scope/name@1.0.0+b#c");
        assert_eq!(shell_word("#name"), "'#name'");
        assert_eq!(shell_word("name@$VERSION"), "'name@$VERSION'");
        assert_eq!(shell_word("it's"), r"'it'\''s'");
    }
}
