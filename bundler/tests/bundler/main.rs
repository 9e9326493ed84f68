//! Building, from real folders.

#![allow(clippy::disallowed_methods, reason = "tests write plain files")]

mod advice;
mod allow;
mod codes;
mod folder;
mod imports_help;
mod language;
mod linking;
mod packages;
mod policy;
mod sizes;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_bundler::{Build, Builder, Principle, Scope};
use wa_common::Diagnostic;
use wa_runtime::{Detail, Event, Project};

const ADVICE: &str =
    "# Title\n\nA summary.\n\nEnough advice below the summary to count as real advice.\n";
/// A detector that throws what `value.ts` exports, so that a test can read that value.
const DETECTOR: &str = r#"import { onPrompt } from "@wellactually/sdk/v4";
import { value } from "./value";
onPrompt({ detect() { throw value; } });"#;

struct Repo(tempfile::TempDir);

impl Repo {
    /// Paths start at the principle, which lies at `principles/sample`.
    fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self(tempfile::tempdir().unwrap());
        let usual = [
            ("principle.md", ADVICE),
            ("detector.ts", DETECTOR),
            ("value.ts", "export const value = 1;"),
        ];
        for (path, text) in usual.iter().chain(files) {
            repo.write(path, text);
        }
        repo
    }

    fn path(&self, path: &str) -> PathBuf {
        wa_common::files::absolute(&self.0.path().join("principles/sample"), Path::new(path))
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn build(&self) -> Build {
        Builder::default().build(&self.path("."), Scope::Whole)
    }

    #[track_caller]
    fn principle(&self) -> Principle {
        let build = self.build();
        build
            .principle
            .unwrap_or_else(|| panic!("{}", texts(&build.diagnostics)))
    }

    /// What `value.ts` exports, as JSON. A build from the upload alone must give the same.
    #[track_caller]
    fn value(&self) -> String {
        let principle = self.principle();
        let again = Builder::default()
            .build_upload("sample", &principle.upload())
            .principle
            .unwrap();
        assert_eq!(principle.upload(), again.upload());
        let value = thrown_by(principle);
        assert_eq!(value, thrown_by(again));
        value
    }

    /// The build fails, and one of its problems has all of `parts`.
    #[track_caller]
    fn refuses(&self, parts: &[&str]) {
        assert!(
            self.build_that_says(Diagnostic::is_problem, parts)
                .principle
                .is_none()
        );
    }

    /// The build succeeds, and one of its warnings has all of `parts`.
    #[track_caller]
    fn warns(&self, parts: &[&str]) {
        assert!(
            self.build_that_says(Diagnostic::is_warning, parts)
                .principle
                .is_some()
        );
    }

    /// The build succeeds, and one of its notes has all of `parts`.
    #[track_caller]
    fn notes(&self, parts: &[&str]) {
        assert!(
            self.build_that_says(Diagnostic::is_note, parts)
                .principle
                .is_some()
        );
    }

    #[track_caller]
    fn build_that_says(&self, has_severity: fn(&Diagnostic) -> bool, parts: &[&str]) -> Build {
        let build = self.build();
        let is_wanted = |diagnostic: &Diagnostic| {
            let text = diagnostic.to_string();
            has_severity(diagnostic) && parts.iter().all(|part| text.contains(part))
        };
        assert!(
            build.diagnostics.iter().any(is_wanted),
            "wanted {parts:?} in:\n{}",
            texts(&build.diagnostics)
        );
        build
    }
}

fn thrown_by(principle: Principle) -> String {
    let event = Arc::new(Event {
        text: "".into(),
        project: None,
        detail: Detail::Prompt { cwd: "/".into() },
    });
    let judgement = principle
        .built
        .unwrap()
        .detector
        .judge(&event, &Project::Empty);
    judgement
        .stop
        .unwrap()
        .to_string()
        .replacen("threw ", "", 1)
}

fn texts(diagnostics: &[Diagnostic]) -> String {
    diagnostics
        .iter()
        .map(|diagnostic| format!("{diagnostic}\n"))
        .collect()
}
