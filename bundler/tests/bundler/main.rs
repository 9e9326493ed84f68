//! Building, from real folders.

mod advice;
mod allow;
mod folder;
mod language;
mod packages;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_bundler::{Build, Builder, Principle, Scope};
use wa_runtime::{Detail, Event, Project};

const ADVICE: &str =
    "# Title\n\nA summary.\n\nEnough advice below the summary to count as real advice.\n";
/// It throws what `value.ts` exports, so that a test can read it.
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
        usual
            .iter()
            .chain(files)
            .for_each(|(path, text)| repo.write(path, text));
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

    /// The value as JSON. It must be the same when built from the upload alone.
    #[track_caller]
    fn value(&self) -> String {
        let principle = self.principle();
        let again = Builder::default()
            .build_upload("sample", &principle.upload())
            .principle
            .unwrap();
        assert_eq!(principle.upload(), again.upload());
        let [value, twin] = [principle, again].map(|it| {
            let event = Arc::new(Event {
                text: "".into(),
                project: None,
                detail: Detail::Prompt { cwd: "/".into() },
            });
            it.built
                .unwrap()
                .detector
                .judge(&event, &Project::Empty)
                .stop
                .unwrap()
                .to_string()
                .replacen("threw ", "", 1)
        });
        assert_eq!(value, twin);
        value
    }

    #[track_caller]
    fn refuses(&self, parts: &[&str]) {
        self.says(parts);
        assert!(self.build().principle.is_none());
    }

    #[track_caller]
    fn warns(&self, parts: &[&str]) {
        self.says(parts);
        assert!(
            self.build().principle.is_some()
                && self.build().diagnostics.iter().any(|it| it.is_warning())
        );
    }

    #[track_caller]
    fn says(&self, parts: &[&str]) {
        let said = texts(&self.build().diagnostics);
        assert!(
            parts.iter().all(|it| said.contains(it)),
            "wanted {parts:?} in:\n{said}"
        );
    }
}

fn texts(diagnostics: &[wa_common::Diagnostic]) -> String {
    diagnostics.iter().map(|it| format!("{it}\n")).collect()
}
