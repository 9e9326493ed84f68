//! `new`, `init`, `build`, `check`, and what `wa` ships.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

/// Runs a command that must pass, and returns its reports on the principles that have a detector.
#[track_caller]
fn reports_on_detectors(sandbox: &Sandbox, arguments: &[&str], count: usize) -> Vec<Value> {
    let report = sandbox
        .wa(&[arguments, &["--json"]].concat())
        .exits(0)
        .json();
    let mut principles = report["principles"].as_array().unwrap().clone();
    principles.retain(|principle| principle["id"] != "my-advice");
    assert_eq!(principles.len(), count, "{report}");
    principles
}

/// `wa stress` tried large inputs on `count` detectors, and found no problem.
#[track_caller]
fn assert_withstands_stress(sandbox: &Sandbox, path: &str, count: usize) -> Vec<Value> {
    let principles = reports_on_detectors(sandbox, &["stress", path], count);
    for principle in &principles {
        assert_eq!(principle["ok"], true, "{principle}");
        assert!(principle["largestBytes"].as_u64() > Some(0), "{principle}");
    }
    principles
}

/// The `count` detectors pass --strict, and coverage, mutation and stress find no weakness.
#[track_caller]
fn assert_exemplary(sandbox: &Sandbox, path: &str, count: usize) {
    let arguments = ["test", "--strict", "--coverage", path];
    for principle in reports_on_detectors(sandbox, &arguments, count) {
        let files = principle["coverage"].as_array().unwrap();
        let detector = files
            .iter()
            .find(|file| file["file"] == "detector.ts")
            .unwrap();
        assert!(
            detector["statements"]["total"].as_u64() > Some(0),
            "{detector}"
        );
        for file in files {
            for measure in ["statements", "branches"] {
                let covered = file[measure]["covered"].as_u64().unwrap();
                assert_eq!(file[measure]["total"], covered, "{file}");
            }
        }
    }
    for principle in reports_on_detectors(sandbox, &["mutate", "--min-score", "100", path], count) {
        assert!(principle["killed"].as_u64() > Some(0), "{principle}");
        assert_eq!(principle["survived"], json!([]), "{principle}");
    }
    for principle in assert_withstands_stress(sandbox, path, count) {
        let kinds = each(&principle["notes"], "kind");
        assert!(!kinds.to_string().contains("lookalike"), "{principle}");
    }
}

#[test]
fn every_template_is_exemplary() {
    let sandbox = Sandbox::new();
    for template in wa_templates::TEMPLATES {
        sandbox
            .wa(&["new", &format!("my-{template}"), "--template", template])
            .exits(0);
    }
    let built = sandbox.wa(&["build", "--json"]).exits(0).json();
    assert_eq!(
        each(&each(&built["principles"], "manifest"), "api"),
        json!([null, 4, 4, 4, 4, 4, 4, 4, 5, 4])
    );
    assert_exemplary(&sandbox, ".", 9);
}

#[test]
fn the_examples_are_exemplary() {
    let examples = in_repository("examples");
    assert_exemplary(&Sandbox::new(), examples.to_str().unwrap(), 14);
}

#[test]
fn every_helper_passes_its_tests_and_stress() {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_below(&in_repository("cli/tests/fixtures/helpers")) {
        sandbox.write(&path, bytes);
    }
    for helper in wa_templates::helpers() {
        sandbox
            .wa(&["add", helper.name, &format!("helper-{}", helper.name)])
            .exits(0);
    }
    for principle in reports_on_detectors(&sandbox, &["test", "--strict"], 5) {
        assert_eq!(principle["ok"], true, "{principle}");
    }
    assert_withstands_stress(&sandbox, ".", 5);
}

#[test]
fn new_never_overwrites() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.wa(&["new", "principles/first"]));
    sandbox.write("principles/first/detector.ts", "mine");
    sandbox
        .wa(&["new", "principles/first"])
        .exits(2)
        .says("never overwrites");
    sandbox
        .wa(&["new", "principles/first/inner"])
        .exits(2)
        .says("inside the principle first");
    sandbox
        .wa(&["new", "fixtures"])
        .exits(2)
        .says("never searched");
    sandbox
        .wa(&["new", "My Principle"])
        .exits(2)
        .says("not a valid id");
    assert_eq!(sandbox.read("principles/first/detector.ts"), "mine");
    let types = sandbox.path("principles/first/.wa/v4.ts");
    assert!(types.exists());
    // npm would delete what it does not know from there.
    assert!(!sandbox.path("principles/first/node_modules").exists());
    assert!(!sandbox.path("My Principle").exists());
}

#[test]
fn init_keeps_what_the_author_has_and_is_safe_to_repeat() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "\u{feff}/node_modules\r\ndist");
    sandbox.write("tsconfig.json", "{ /* mine */ }");
    assert_snapshot!(sandbox.wa(&["init"]));
    let first = sandbox.tree(".");
    sandbox.wa(&["init"]).exits(0);
    assert_eq!(first, sandbox.tree("."));
    assert_eq!(
        sandbox.read(".gitignore"),
        "\u{feff}/node_modules\r\ndist\r\n.wa/\r\n"
    );
    assert_eq!(sandbox.read("tsconfig.json"), "{ /* mine */ }");
    sandbox.wa(&["new", "principles/first"]).exits(0);
    assert!(!sandbox.path("principles/first/.wa").exists());
    // Here an editor would take the application's tsconfig.json.
    sandbox.wa(&["new", "second"]).exits(0);
    assert!(sandbox.path("second/.wa").exists());
}

#[test]
fn init_says_when_github_would_not_find_its_workflow() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--quiet"]);
    sandbox.wa(&["init"]).exits(0).never_says("GitHub runs");
    let below = sandbox.wa(&["init", "principles"]).exits(0);
    below.says("Move this one to .github/workflows");
}

#[test]
fn init_restores_the_types_of_a_principle_that_was_made_before_it() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["new", "first"]).exits(0);
    let made = sandbox.tree("first");
    std::fs::remove_dir_all(sandbox.path("first/.wa")).unwrap();
    sandbox.wa(&["init"]).exits(0);
    assert_eq!(sandbox.tree("first"), made);
}

#[test]
fn build_writes_the_bundle_its_map_and_the_manifest() {
    let sandbox = Sandbox::with(&["first"]);
    let built = sandbox
        .wa(&["build", "--json", "--out", "dist"])
        .exits(0)
        .json()["principles"][0]
        .clone();
    let handlers = json!([{ "event": "write", "globs": ["*.ts", "!*.d.ts"] }]);
    let manifest = json!({
        "title": "No bad words",
        "summary": "Say good, not bad.",
        "tags": [],
        "api": 4,
        "handlers": handlers,
        "packages": [],
    });
    assert_eq!(built["manifest"], manifest);
    assert_eq!(
        Vec::from_iter(sandbox.tree("dist/first").into_keys()),
        ["bundle.js", "bundle.js.map", "manifest.json"]
    );
    let bundle = sandbox.read("dist/first/bundle.js");
    assert_eq!(built["bytes"], bundle.find("//# sourceMappingURL").unwrap());
    sandbox.replace("first/principle.md", "Say", "Write");
    let rebuilt = sandbox.wa(&["build", "--json"]).exits(0).json();
    assert_ne!(
        rebuilt["principles"][0]["hash"].as_str().unwrap(),
        built["hash"].as_str().unwrap()
    );
    sandbox.principle("other/first");
    sandbox.wa(&["build"]).exits(2).says("the same id");
}

#[test]
fn check_says_how_to_install_tsc() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox
        .run(sandbox.command(&["check"]).env("PATH", ""))
        .exits(1)
        .says("npm install --save-dev typescript");
}

#[test]
fn every_command_has_an_example_and_completions() {
    let sandbox = Sandbox::new();
    let help = sandbox.wa(&["--help"]).exits(0).out;
    let (listing, _) = help.split_once("Options:").unwrap();
    let entry = regex::Regex::new(r"(?m)^  ([a-z]+)  ").unwrap();
    let commands: Vec<&str> = entry
        .captures_iter(listing)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    assert_eq!(commands.len(), 23);
    let completions = sandbox.wa(&["completions", "bash"]).exits(0).out;
    for command in commands {
        let help = sandbox.wa(&[command, "--help"]).exits(0).out;
        let (_, examples) = help.split_once("Example").expect(command);
        assert!(examples.contains(command), "{help}");
        // A bare name proves nothing: "log" is also a part of "login".
        assert!(completions.contains(&format!("wa,{command})")), "{command}");
    }
    sandbox.wa(&["--version"]).exits(0).says(wa_runtime::ENGINE);
}
