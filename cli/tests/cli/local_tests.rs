//! Tests that the registry never runs: other names of test files, and those of workspace packages.

use serde_json::json;

use crate::support::{IMPORTS, Sandbox, TESTS, each};

fn one_test(expected: u32) -> String {
    format!(
        "import {{ expect, test }} from 'vitest'; test('one', () => expect(1).toBe({expected}));"
    )
}

#[test]
fn vitests_other_names_are_run() {
    for name in ["a.spec.ts", "a.spec.js", "a.test.mts", "a.test.tsx"] {
        let sandbox = Sandbox::with(&["one"]);
        sandbox.write(&format!("one/{name}"), one_test(1));
        sandbox.wa(&["test", "--strict"]).exits(0).says("3 passed");
        sandbox.write(&format!("one/{name}"), one_test(2));
        sandbox.wa(&["test"]).exits(1).says(name);
    }
}

#[test]
fn a_file_that_cannot_run_gets_a_warning() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/a.test.tsx", "const a = <b>c</b>;");
    sandbox
        .wa(&["test"])
        .exits(0)
        .says("a.test.tsx was not run");
    sandbox.wa(&["test", "--strict"]).exits(1);
}

#[test]
fn tests_under_no_tests_name_get_a_warning_unless_a_test_file_imports_them() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/a_test.ts", one_test(1));
    let ran = sandbox.wa(&["test", "--strict"]);
    ran.exits(1).says("a_test.ts was not run");
    sandbox.write("one/a.test.ts", "import './a_test';");
    sandbox.wa(&["test", "--strict"]).exits(0).says("3 passed");
}

#[test]
fn other_names_do_not_pass_the_gates() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/detector.spec.ts", format!("{IMPORTS}{TESTS}"));
    std::fs::remove_file(sandbox.path("one/detector.test.ts")).unwrap();
    sandbox.wa(&["test"]).exits(1);
}

fn with_package(expected: u32) -> Sandbox {
    let sandbox = Sandbox::with(&["one", "two"]);
    sandbox.write("package.json", r#"{ "workspaces": ["packages/*"] }"#);
    sandbox.write(
        "packages/kit/package.json",
        r#"{ "name": "kit", "version": "1.0.0" }"#,
    );
    sandbox.write("packages/kit/index.ts", "export const a = 1;");
    sandbox.write("packages/kit/src/a.test.ts", one_test(expected));
    sandbox
}

#[test]
fn a_packages_tests_run_once() {
    let sandbox = with_package(1);
    let ids = |arguments: &[&str]| each(&sandbox.wa(arguments).exits(0).json()["principles"], "id");
    assert_eq!(
        ids(&["test", "--strict", "--json"]),
        json!(["one", "two", "kit"])
    );
    assert_eq!(ids(&["test", "packages/kit", "--json"]), json!(["kit"]));
    assert_eq!(ids(&["test", "one", "--json"]), json!(["one"]));
}

#[test]
fn a_failing_package_fails_the_run_when_it_is_imported_or_named() {
    let sandbox = with_package(2);
    sandbox
        .wa(&["test"])
        .exits(0)
        .says("no principle imports it");
    sandbox.wa(&["test", "--strict"]).exits(1);
    sandbox
        .wa(&["test", "packages/kit"])
        .exits(1)
        .says("src/a.test.ts");
    sandbox.write("one/package.json", r#"{ "dependencies": { "kit": "*" } }"#);
    sandbox.replace("one/detector.ts", "import {", "import 'kit'; import {");
    sandbox.wa(&["test"]).exits(1).says("src/a.test.ts");
}
