//! `new`, `init`, `add`, `build`, `check`, and what `wa` ships.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

/// It passes --strict, and none of the three measures finds a weakness.
#[track_caller]
fn assert_exemplary(sandbox: &Sandbox, path: &str) {
    let report = sandbox
        .wa(&["test", "--strict", "--coverage", "--json", path])
        .exits(0)
        .json();
    for file in report["principles"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["coverage"].as_array())
        .flatten()
    {
        assert!(
            ["statements", "branches"]
                .iter()
                .all(|it| file[it]["covered"] == file[it]["total"]),
            "{file}"
        );
    }
    sandbox.wa(&["mutate", "--min-score", "100", path]).exits(0);
    sandbox.wa(&["stress", path]).exits(0);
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
        json!([null, 4, 4, 4, 4, 4, 4, 5, 4])
    );
    assert_exemplary(&sandbox, ".");
}

#[test]
fn the_examples_are_exemplary() {
    assert_exemplary(&Sandbox::new(), in_repository("examples").to_str().unwrap());
}

#[test]
fn every_helper_passes_its_tests_and_stress() {
    let sandbox = Sandbox::new();
    files_below(&in_repository("cli/tests/fixtures/helpers"))
        .iter()
        .for_each(|(path, bytes)| sandbox.write(path, bytes));
    for helper in wa_templates::helpers() {
        sandbox
            .wa(&["add", helper.name, &format!("helper-{}", helper.name)])
            .exits(0);
    }
    assert_eq!(
        each(
            &sandbox.wa(&["test", "--strict", "--json"]).exits(0).json()["principles"],
            "ok"
        ),
        json!([true, true, true])
    );
    sandbox.wa(&["stress"]).exits(0);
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
    assert!(
        sandbox
            .path("principles/first/node_modules/@wellactually/sdk/v4.ts")
            .exists()
            && !sandbox.path("My Principle").exists()
    );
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
    sandbox.wa(&["new", "first"]).exits(0);
    assert!(!sandbox.path("first/node_modules").exists());
}

#[test]
fn init_restores_the_types_of_a_principle_that_was_made_before_it() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["new", "first"]).exits(0);
    let made = sandbox.tree("first");
    std::fs::remove_dir_all(sandbox.path("first/node_modules")).unwrap();
    sandbox.wa(&["init"]).exits(0);
    assert_eq!(sandbox.tree("first"), made);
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
    let manifest = json!({ "title": "No bad words", "summary": "Say good, not bad.", "tags": [], "api": 4, "handlers": handlers, "packages": [] });
    assert_eq!(built["manifest"], manifest);
    assert_eq!(
        Vec::from_iter(sandbox.tree("dist/first").into_keys()),
        ["bundle.js", "bundle.js.map", "manifest.json"]
    );
    assert_eq!(
        sandbox
            .read("dist/first/bundle.js")
            .find("//# sourceMappingURL")
            .map(|it| json!(it)),
        Some(built["bytes"].clone())
    );
    sandbox.replace("first/principle.md", "Say", "Write");
    assert_ne!(
        sandbox.wa(&["build", "--json"]).json()["principles"][0]["hash"],
        built["hash"]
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
    let listed = help
        .lines()
        .skip_while(|it| *it != "Commands:")
        .skip(1)
        .take_while(|it| !it.is_empty());
    let commands: Vec<_> = listed
        .filter(|it| !it.starts_with("   "))
        .filter_map(|it| it.split_whitespace().next())
        .filter(|it| *it != "help")
        .collect();
    assert_eq!(commands.len(), 19);
    let completions = sandbox.wa(&["completions", "bash"]).exits(0).out;
    for command in commands {
        sandbox.wa(&[command, "--help"]).exits(0).says("Example");
        assert!(completions.contains(command));
    }
    sandbox.wa(&["--version"]).says(wa_runtime::ENGINE);
}
