//! What a team meets when it brings principles into an application's repository.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

const NEW_SHARED: [&str; 5] = ["--pattern", "debugger", "--lang", "typescript", "--shared"];

fn json_in(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn a_pulled_principle_builds_in_a_clone() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q", "source"]);
    let new = [&["new", "source/no-debugger"][..], &NEW_SHARED].concat();
    sandbox.wa(&new).exits(0);
    sandbox.write("source/no-debugger/lib/[a] b.ts", "export {};");
    sandbox.wa(&["publish", "source", "--yes"]).exits(0);

    sandbox.git(&["init", "-q", "app"]);
    sandbox.write("app/.gitignore", "**/node_modules/**\nnode_modules\nlib/\n");
    let pull = ["pull", "no-debugger", "app/rules/no-debugger", "--force"];
    sandbox.wa(&pull).exits(0);
    let rules = sandbox.read("app/rules/no-debugger/.gitignore");
    sandbox.wa(&pull).exits(0);
    assert_eq!(sandbox.read("app/rules/no-debugger/.gitignore"), rules);
    sandbox.write("app/rules/no-debugger/node_modules/later/a.js", "");
    sandbox.git(&["-C", "app", "add", "--all"]);
    sandbox.git(&["-C", "app", "commit", "-qm", "pull"]);
    sandbox.git(&["clone", "-q", "app", "clone"]);
    sandbox.wa(&["test", "clone", "--strict"]).exits(0);
    assert!(
        sandbox
            .path("clone/rules/no-debugger/lib/[a] b.ts")
            .exists()
    );
    assert!(
        !sandbox
            .path("clone/rules/no-debugger/node_modules/later")
            .exists()
    );
}

#[test]
fn pull_says_that_a_principle_is_retired_or_enforces() {
    for (settings, sentence) in [
        (
            json!({ "retired": "A lint does it" }),
            "retired, so it does not run: A lint does it",
        ),
        (json!({ "wa": { "enforce": "block" } }), "It is enforced"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .wa(&["new", "one", "--template", "command"])
            .exits(0);
        sandbox.write("one/package.json", settings.to_string());
        sandbox.wa(&["publish", "--yes"]).exits(0);
        sandbox.wa(&["pull", "one", "copy"]).exits(0).says(sentence);
    }
}

#[test]
fn an_applications_own_settings_are_left_alone() {
    let member = r#"{ "name": "web", "scripts": { "build": "tsc" } }"#;
    for files in [
        &[("tsconfig.json", "{}"), ("package.json", "{}")][..],
        &[("package.json", r#"{ "scripts": { "start": "node ." } }"#)],
        &[
            ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
            ("packages/web/package.json", member),
        ],
    ] {
        let sandbox = Sandbox::new();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        let ran = sandbox.wa(&["init"]).exits(0).never_says("extends");
        ran.says("wa new principles/");
        let new = [&["new", "principles/first"][..], &NEW_SHARED].concat();
        sandbox.wa(&new).exits(0);
        sandbox.wa(&["init"]).exits(0);
        sandbox.wa(&["test", "--strict", "principles"]).exits(0);
        for (path, text) in files {
            assert_eq!(sandbox.read(path), *text);
        }
        assert_eq!(
            sandbox.path("tsconfig.json").exists(),
            files[0].0 == "tsconfig.json"
        );
        assert!(!sandbox.path("packages/wa-helpers").exists());
        assert!(sandbox.path("principles/.wa/tsconfig.json").exists());
        let workflow = sandbox.read(".github/workflows/principles.yml");
        assert!(workflow.contains("wa review -p principles"), "{workflow}");
    }
}

#[test]
fn sarif_stays_within_what_github_takes() {
    let sandbox = Sandbox::new();
    let handlers = "onCommand({ detect: () => [{}] });
        onWrite({ detect: (event) => event.written.slice(0, 20) });";
    sandbox.detector("rules/all", handlers);
    sandbox.git(&["init", "-q"]);
    let tried = ["try", "--command", "make", "--sarif", "a.sarif"];
    sandbox.wa(&tried).exits(0);
    let result = &json_in(&sandbox, "a.sarif")["runs"][0]["results"][0];
    let file = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(file["uri"], "rules/all/principle.md");

    for number in 0..1_260 {
        sandbox.write(&format!("app/{number}.txt"), "line\n".repeat(20));
    }
    let probed = ["probe", "app", "--sarif", "b.sarif", "--allow", "too-broad"];
    sandbox.wa(&probed).exits(0);
    let runs = &json_in(&sandbox, "b.sarif")["runs"];
    let count = |run: &Value| run["results"].as_array().unwrap().len();
    assert_eq!((count(&runs[0]), count(&runs[1])), (25_000, 200));
    let categories = each(runs, "automationDetails");
    assert_ne!(categories[0], categories[1]);
}
