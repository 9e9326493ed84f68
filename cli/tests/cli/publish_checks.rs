//! What `wa publish` points out or refuses before it sends anything.

use std::path::Path;

use serde_json::json;
use wa_operations::account::RegistryChoice;
use wa_operations::publish::{Consent, PublishPart, PublishRequest};
use wa_operations::{Observer, Operation};

use crate::support::*;

const PUBLISH: &[&str] = &["publish", "--yes", "--json"];

fn with_ignored_file() -> Sandbox {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/tracked.html", "shared");
    sandbox.commit();
    sandbox.write(".gitignore", "*.html\n");
    sandbox.write("first/probe.html", "another repository");
    sandbox.write("first/untracked.txt", "new");
    sandbox
}

#[test]
fn files_that_git_ignores_are_named_once() {
    let ran = with_ignored_file().wa(PUBLISH).exits(0);
    assert_eq!(
        ran.err.matches(r#"ignores: "probe.html""#).count(),
        1,
        "{ran}"
    );
    let publication = &ran.json()["principles"][0];
    assert_eq!(publication["ignored"], json!(["probe.html"]));
    assert_eq!(
        each(&publication["diagnostics"], "code"),
        json!(["ignored-files"])
    );
}

#[test]
fn the_question_names_the_files_that_git_ignores() {
    struct Declines(String);
    impl Observer<PublishPart> for Declines {
        fn confirm(&mut self, question: &str) -> bool {
            self.0 = question.to_owned();
            false
        }
    }
    let sandbox = with_ignored_file();
    let registry = sandbox.path(".registry").to_str().unwrap().to_owned();
    let request = PublishRequest {
        paths: Vec::new(),
        registry: RegistryChoice(Some(registry.clone())),
        dry_run: false,
        consent: Consent::Ask,
        visibility: None,
        approve: Vec::new(),
        allow: Vec::new(),
    };
    let mut observer = Declines(String::new());
    assert!(request.run(&sandbox.root, &mut observer).is_ok());
    assert!(
        observer
            .0
            .contains(r#"with "first/probe.html", which git ignores?"#)
    );
    assert!(!Path::new(&registry).exists());
}

#[test]
fn the_hosts_that_the_advice_links_to_are_listed() {
    let sandbox = Sandbox::new();
    let links = "See https://b.example/x and <https://a.example>.\n";
    sandbox.write("first/principle.md", format!("{ADVICE}{links}"));
    let ran = sandbox.wa(PUBLISH).exits(0);
    assert!(ran.err.contains("links to a.example, b.example"), "{ran}");
    assert!(ran.out.contains("advice-links"), "{ran}");
}

/// Other systems cannot have these files in the first place.
#[cfg(target_os = "linux")]
#[test]
fn names_that_pull_would_refuse_or_merge_are_refused() {
    for (names, part) in [
        (&["Notes.txt", "notes.txt"][..], "would merge"),
        (&["caf\u{e9}.txt", "cafe\u{301}.txt"], "would merge"),
        (&[r"a\b.txt"], "backslash"),
        (&["a\tb.txt"], "control character"),
        (&["c:notes.txt"], "outside"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("first/principle.md", ADVICE);
        for name in names {
            sandbox.write(&format!("first/{name}"), "text");
        }
        sandbox.wa(PUBLISH).exits(1).says("unsafe-path").says(part);
        assert!(!sandbox.path(".registry").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_name_that_only_windows_refuses_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("first/principle.md", ADVICE);
    sandbox.write("first/aux.txt", "text");
    let ran = sandbox.wa(PUBLISH).exits(0);
    ran.says("windows-name").says("aux.txt");
    sandbox.wa(&["pull", "local/first", "copy"]).exits(0);
    assert_eq!(sandbox.read("copy/aux.txt"), "text");
}

#[test]
fn a_host_without_a_scheme_does_not_become_a_folder() {
    let sandbox = Sandbox::with(&["first"]);
    let publish_to = |registry| sandbox.wa(&["publish", "--yes", "--registry", registry]);
    publish_to("registry.example").exits(2).says("https://");
    assert!(!sandbox.path("registry.example").exists());
    publish_to("./registry.example").exits(0);
    publish_to("registry.example").exits(0).says("unchanged");
}
