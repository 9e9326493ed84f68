//! `wa add`: copies, their updates, and the shared package.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

const SHARED: &str = "packages/wa-helpers";

/// Each helper of the first release, with its text.
fn released_helpers() -> Vec<(String, String)> {
    let mut helpers = Vec::new();
    for (name, bytes) in files_below(&in_repository("cli/tests/fixtures/helpers-0.1.0")) {
        helpers.push((name.replace(".ts", ""), String::from_utf8(bytes).unwrap()));
    }
    assert_eq!(helpers.len(), 3);
    helpers
}

fn as_saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn import_in_detector(sandbox: &Sandbox, principle: &str, import: &str) {
    let file = format!("{principle}/detector.ts");
    sandbox.write(
        &file,
        format!("import '{import}';\n{}", sandbox.read(&file)),
    );
}

fn json_in(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn add_never_overwrites_an_edited_copy() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("kit/package.json", r#"{ "name": "kit" }"#);
    sandbox
        .wa(&["add"])
        .exits(0)
        .says("code ")
        .says("shell ")
        .says("predicate ");
    sandbox
        .wa(&["add", "code"])
        .exits(2)
        .says("neither a principle nor a package");
    sandbox
        .wa(&["add", "code", "kit"])
        .exits(0)
        .says("kit/code.ts");
    sandbox
        .wa(&["add", "code", "first/detector.ts"])
        .exits(0)
        .says("first/code.ts");
    sandbox.replace("first/code.ts", "\n", "\r\n");
    sandbox
        .wa(&["add", "code", "first"])
        .exits(0)
        .says("there already");
    sandbox.write("first/code.ts", "mine");
    sandbox.wa(&["add", "code", "first"]).exits(1).says("kept");
    assert_eq!(sandbox.read("first/code.ts"), "mine");
    let forced = sandbox.wa(&["add", "code", "first", "--force"]);
    forced.exits(0).says("replaced");
    assert!(sandbox.read("first/code.ts").contains("function codeOnly"));
}

#[test]
fn the_list_of_helpers_has_whole_sentences() {
    let listed = Sandbox::new().wa(&["add"]).exits(0).out;
    assert_eq!(listed.lines().count(), wa_templates::helpers().count());
    assert!(listed.lines().all(|line| line.ends_with('.')), "{listed}");
}

#[test]
fn a_copy_with_its_header_is_not_measured_however_it_was_edited() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.wa(&["add", "predicate", "first"]).exits(0);
    import_in_detector(&sandbox, "first", "./predicate.ts");
    let covered_files = || {
        let report = sandbox.wa(&["test", "--coverage", "--json"]).json();
        each(&report["principles"][0]["coverage"], "file")
    };
    let reformatted = sandbox.read("first/predicate.ts").replace("  ", "\t");
    let with_notice = as_saved_on_windows(&format!("// Copyright\n{reformatted}"));
    sandbox.write("first/predicate.ts", with_notice);
    assert_eq!(covered_files(), json!(["detector.ts"]));
    sandbox.wa(&["add", "predicate", "first"]).exits(1);

    sandbox.replace("first/predicate.ts", "wa-helper:", "once");
    assert_eq!(covered_files(), json!(["detector.ts", "predicate.ts"]));
}

#[test]
fn a_header_tells_an_older_copy_from_a_newer_one() {
    let sandbox = Sandbox::with(&["first"]);
    let other_release = wa_templates::HelperFile {
        name: "shell.ts",
        text: "export {};\n",
    };
    let of_version = |version| (other_release.copy()).replace(env!("CARGO_PKG_VERSION"), version);
    sandbox.write("first/shell.ts", of_version("99.0.0"));
    let refused = sandbox.wa(&["add", "shell", "first"]);
    refused.exits(1).says("newer version");

    sandbox.write("first/shell.ts", of_version("0.1.9"));
    sandbox.write("first/shell-dropped.ts", of_version("0.1.9"));
    sandbox.write("first/shell-mine.ts", "export {};\n");
    let updated = sandbox.wa(&["add", "shell", "first"]);
    updated.exits(0).says("updated").says("removed");
    assert!(!sandbox.path("first/shell-dropped.ts").exists());
    assert!(sandbox.path("first/shell-mine.ts").exists());
}

#[test]
fn the_last_copies_without_a_header_are_recognised() {
    let sandbox = Sandbox::with(&["first"]);
    let fixtures = in_repository("cli/tests/fixtures/helpers-without-header");
    for (name, bytes) in files_below(&fixtures) {
        assert!(wa_templates::is_helper(str::from_utf8(&bytes).unwrap()));
        sandbox.write(&format!("first/{name}"), bytes);
    }
    sandbox.wa(&["add", "syntax", "first"]).exits(0);
    let updated = sandbox.wa(&["add", "predicate", "first"]);
    updated.exits(0).says("updated");
}

#[test]
fn a_helper_comes_with_the_files_that_it_needs_or_not_at_all() {
    for helper in wa_templates::helpers() {
        let sandbox = Sandbox::with(&["first"]);
        let needed = format!("first/{}", helper.files().last().unwrap().name);
        sandbox.write(&needed, "mine");
        let before = sandbox.tree(".");
        sandbox
            .wa(&["add", helper.name, "first"])
            .exits(1)
            .says(&needed);
        assert_eq!(sandbox.tree("."), before);

        std::fs::remove_file(sandbox.path(&needed)).unwrap();
        let report = sandbox
            .wa(&["add", helper.name, "first", "--json"])
            .exits(0)
            .json();
        import_in_detector(&sandbox, "first", report["import"].as_str().unwrap());
        sandbox.wa(&["test", "--strict"]).exits(0);
    }
}

#[test]
fn a_copy_of_an_earlier_release_is_updated_unless_it_was_edited() {
    let sandbox = Sandbox::with(&["first"]);
    for (name, released) in released_helpers() {
        let file = format!("first/{name}.ts");
        let current = wa_templates::helper(&name).unwrap().entry.copy();
        for copy in [released.clone(), as_saved_on_windows(&released)] {
            sandbox.write(&file, copy);
            let ran = sandbox.wa(&["add", &name, "first"]).exits(0);
            ran.says("updated from an earlier version");
            assert_eq!(sandbox.read(&file), current);
        }
        let edited = released.replacen("export function", "export  function", 1);
        sandbox.write(&file, &edited);
        sandbox.wa(&["add", &name, "first"]).exits(1).says("kept");
        assert_eq!(sandbox.read(&file), edited);
    }
}

#[test]
fn coverage_and_mutation_skip_an_unedited_copy_of_an_earlier_release() {
    let sandbox = Sandbox::with(&["first"]);
    let mutants = || sandbox.wa(&["mutate", "--json"]).exits(0).json()["principles"][0].clone();
    let covered_files = || {
        let report = sandbox
            .wa(&["test", "--coverage", "--json"])
            .exits(0)
            .json();
        each(&report["principles"][0]["coverage"], "file")
    };
    let without_helpers = mutants();
    for (name, released) in released_helpers() {
        sandbox.wa(&["add", &name, "first", "--shared"]).exits(0);
        sandbox.write(&format!("{SHARED}/{name}.ts"), &released);
        sandbox.write(&format!("first/{name}.ts"), as_saved_on_windows(&released));
        import_in_detector(&sandbox, "first", &format!("./{name}.ts"));
        import_in_detector(&sandbox, "first", &format!("@repo/wa-helpers/{name}"));
    }
    assert_eq!(covered_files(), json!(["detector.ts"]));
    let with_helpers = mutants();
    assert_eq!(with_helpers["killed"], without_helpers["killed"]);
    assert_eq!(
        each(&with_helpers["survived"], "original"),
        each(&without_helpers["survived"], "original")
    );

    sandbox.replace("first/predicate.ts", "\"allow\"", "\"permit\"");
    assert!(
        covered_files()
            .as_array()
            .unwrap()
            .contains(&json!("predicate.ts"))
    );
}

#[test]
fn principles_share_one_package_and_publish_without_an_approval() {
    let sandbox = Sandbox::with(&["principles/first", "elsewhere/second"]);
    sandbox.commit();
    assert_snapshot!(sandbox.wa(&["add", "shell", "first", "--shared"]));
    import_in_detector(&sandbox, "principles/first", "@repo/wa-helpers/shell");
    for helper in wa_templates::helpers() {
        let mut command = sandbox.command(&["add", helper.name, "--shared", "--json"]);
        command.current_dir(sandbox.path("elsewhere/second"));
        let report = sandbox.run(&mut command).exits(0).json();
        import_in_detector(
            &sandbox,
            "elsewhere/second",
            report["import"].as_str().unwrap(),
        );
    }
    assert_eq!(
        json_in(&sandbox, "package.json")["workspaces"],
        json!([SHARED])
    );
    sandbox
        .wa(&["test", "--strict"])
        .exits(0)
        .never_says("approv");
    let published = sandbox.wa(&["publish", "--yes", "--json"]).exits(0).json();
    assert_eq!(
        each(&published["principles"], "status"),
        json!(["published", "published"])
    );

    let before = sandbox.tree(".");
    sandbox
        .wa(&["add", "shell", "first", "--shared"])
        .exits(0)
        .says("there already");
    assert_eq!(sandbox.tree("."), before);
}

#[test]
fn sharing_changes_no_more_of_a_manifest_than_it_must() {
    for (before, after) in [
        (r#"{ "workspaces": ["./packages/*/"] }"#, None),
        (r#"{ "workspaces": ["**"] }"#, None),
        (
            r#"{ "workspaces": ["*"] }"#,
            Some(r#"{ "workspaces": ["*", "packages/wa-helpers"] }"#),
        ),
        (
            r#"{ "workspaces": { "packages": ["a"] } }"#,
            Some(r#"{ "workspaces": { "packages": ["a", "packages/wa-helpers"] } }"#),
        ),
        (
            "\u{feff}{\r\n\t\"name\": \"é\"\r\n}\r\n",
            Some(
                "\u{feff}{\r\n\t\"name\": \"é\",\r\n\
                 \t\"workspaces\": [\"packages/wa-helpers\"]\r\n}\r\n",
            ),
        ),
    ] {
        let sandbox = Sandbox::with(&["first"]);
        sandbox.write("package.json", before);
        sandbox.wa(&["add", "code", "first", "--shared"]).exits(0);
        assert_eq!(sandbox.read("package.json"), after.unwrap_or(before));
        import_in_detector(&sandbox, "first", "@repo/wa-helpers/code");
        sandbox.wa(&["test", "--strict"]).exits(0);
    }
}

#[test]
fn a_shared_package_that_was_moved_is_extended_where_it_is() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.wa(&["add", "code", "first", "--shared"]).exits(0);
    std::fs::rename(sandbox.path(SHARED), sandbox.path("kit")).unwrap();
    sandbox.replace("package.json", SHARED, "kit");
    sandbox
        .wa(&["add", "shell", "first", "--shared"])
        .exits(0)
        .says("kit/shell.ts");
    assert!(!sandbox.path(SHARED).exists());
}

#[test]
fn sharing_that_is_refused_writes_nothing() {
    for (file, text, why) in [
        ("package.json", "{ // mine\n}", "not JSON"),
        ("package.json", r#"{ "workspaces": "a" }"#, "not a list"),
        (
            "package.json",
            r#"{ "workspaces": ["!packages/*"] }"#,
            "excludes",
        ),
        (
            "first/package.json",
            r#"{ "dependencies": [] }"#,
            "not an object",
        ),
        ("first/.git", "gitdir: elsewhere", "top of its repository"),
        ("packages/wa-helpers/package.json", "{}", "another package"),
        ("packages/wa-helpers/code.ts", "mine", "kept"),
    ] {
        let sandbox = Sandbox::with(&["first"]);
        sandbox.write(file, text);
        let before = sandbox.tree(".");
        let ran = sandbox.wa(&["add", "code", "first", "--shared"]).says(why);
        assert_ne!(ran.code, Some(0));
        assert_eq!(sandbox.tree("."), before);
    }
}

#[test]
fn pnpm_and_yarn_are_told_what_a_shared_package_needs() {
    for (lock, setting) in [
        ("pnpm-lock.yaml", "linkWorkspacePackages: true"),
        ("yarn.lock", r#""private": true in package.json"#),
    ] {
        let sandbox = Sandbox::with(&["first"]);
        sandbox.write("package.json", "{}");
        sandbox.write(lock, "");
        let added = sandbox.wa(&["add", "code", "first", "--shared"]);
        added.exits(0).says(setting);
    }
}
