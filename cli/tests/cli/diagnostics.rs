//! Codes, `--allow`, and the page that lists the codes.

use std::collections::BTreeSet;

use serde_json::json;
use wa_common::Severity;
use wa_operations::codes::GROUPS;

use crate::support::{ADVICE, IMPORTS, Sandbox, each, in_repository};

/// A repository whose one principle has a warning.
fn with_long_advice() -> Sandbox {
    let sandbox = Sandbox::with(&["principles/one"]);
    sandbox.write(
        "principles/one/principle.md",
        [ADVICE, &"More advice. ".repeat(400)].concat(),
    );
    sandbox
}

#[test]
fn a_warning_has_its_code_and_place_in_the_terminal_and_in_json() {
    let sandbox = with_long_advice();
    sandbox.wa(&["test"]).exits(0).says("[advice-length]");
    let json = sandbox.wa(&["test", "--strict", "--json"]).exits(1).json();
    let principle = &json["principles"][0];
    assert_eq!(
        each(&principle["diagnostics"], "code"),
        json!(["advice-length"])
    );
    let diagnostic = &principle["diagnostics"][0];
    assert_eq!(diagnostic["severity"], "warning");
    assert_eq!(diagnostic["file"], "principle.md");
    assert!(
        diagnostic["line"].is_u64()
            && diagnostic["column"].is_u64()
            && diagnostic["help"].is_string()
    );
    assert!(
        principle["warnings"][0]
            .as_str()
            .unwrap()
            .contains(diagnostic["message"].as_str().unwrap())
    );
}

#[test]
fn a_failed_test_has_a_diagnostic_at_its_line() {
    let sandbox = Sandbox::with(&["one"]);
    let failing = "test('sums', () => {\n  expect(1).toBe(2);\n});";
    sandbox.write("one/more.test.ts", [IMPORTS, failing].concat());
    for call in [["test", "--json"], ["publish", "--json"]] {
        let json = sandbox.wa(&call).exits(1).json();
        let diagnostics = &json["principles"][0]["diagnostics"];
        assert_eq!(each(diagnostics, "code"), json!(["test-failed"]));
        assert_eq!(diagnostics[0]["file"], "more.test.ts");
        assert_eq!(diagnostics[0]["line"], 4);
        let message = diagnostics[0]["message"].as_str().unwrap();
        assert!(message.starts_with("the test \"sums\" failed: expected 1"));
    }
}

#[test]
fn a_warning_is_allowed_by_the_flag_the_principle_or_the_repository() {
    let by_flag =
        with_long_advice().wa(&["test", "--strict", "--allow", "advice-length", "--json"]);
    assert_eq!(
        by_flag.exits(0).json()["principles"][0]["diagnostics"],
        json!([])
    );
    for file in ["principles/one/package.json", "package.json"] {
        let sandbox = with_long_advice();
        sandbox.write(
            file,
            "\u{feff}{\r\n\"wa\": { \"allow\": [\"no-assertion\"] } }",
        );
        sandbox
            .wa(&["test", "--strict"])
            .exits(1)
            .says("advice-length");
        sandbox.replace(file, "no-assertion", "advice-length");
        sandbox
            .wa(&["test", "--strict"])
            .exits(0)
            .never_says("advice-length");
        sandbox
            .wa(&["publish", "--dry-run"])
            .exits(0)
            .never_says("advice-length");
    }
}

#[test]
fn a_warning_that_the_registry_repeats_keeps_its_code_and_can_be_allowed() {
    let ran = with_long_advice().wa(&["publish", "--yes", "--json"]);
    assert_eq!(ran.err.matches("warning").count(), 1, "{ran}");
    let published = &ran.exits(0).json()["principles"][0];
    assert_eq!(published["status"], "published");
    let codes = each(&published["diagnostics"], "code");
    assert_eq!(codes, json!(["advice-length"]));

    with_long_advice()
        .wa(&["publish", "--yes", "--allow", "advice-length"])
        .exits(0)
        .says("published revision 1")
        .never_says("warning");
}

#[test]
fn a_package_json_above_the_repository_allows_nothing() {
    let sandbox = with_long_advice();
    sandbox.write(
        "package.json",
        r#"{ "wa": { "allow": ["advice-length"] } }"#,
    );
    sandbox.git(&["init", "--quiet", "principles"]);
    sandbox
        .wa(&["test", "--strict"])
        .exits(1)
        .says("advice-length");
}

#[test]
fn a_wa_key_of_another_shape_fails_nothing() {
    let sandbox = Sandbox::with(&["principles/one"]);
    sandbox.write("package.json", r#"{ "wa": true }"#);
    let json = sandbox.wa(&["test", "--strict", "--json"]).exits(0).json();
    let diagnostics = &json["principles"][0]["diagnostics"];
    assert_eq!(each(diagnostics, "code"), json!(["bad-allow"]));
    assert_eq!(diagnostics[0]["file"], "../../package.json");
}

#[test]
fn what_the_registry_refuses_cannot_be_allowed() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write(
        "one/more.test.ts",
        [IMPORTS, "test('x', () => expect('a').toMatch(/a/));"].concat(),
    );
    let ran = sandbox
        .wa(&["test", "--strict", "--allow", "unportable-test", "--json"])
        .exits(1);
    let diagnostics = &ran.json()["principles"][0]["diagnostics"];
    assert_eq!(
        each(diagnostics, "code"),
        json!(["unportable-test", "allow-ignored"])
    );
    assert_eq!(each(diagnostics, "unportable"), json!([true, false]));
    sandbox
        .wa(&["publish", "--yes", "--allow", "unportable-test"])
        .exits(1);
}

#[test]
fn an_unknown_code_is_named() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox
        .wa(&["test", "--allow", "advice-lenght"])
        .exits(2)
        .says("advice-lenght");
    // A later release may know the code, so a file that has it fails nothing.
    sandbox.write(
        "package.json",
        r#"{ "wa": { "allow": ["advice-lenght"] } }"#,
    );
    sandbox
        .wa(&["test", "--strict"])
        .exits(0)
        .says("\"advice-lenght\" cannot be allowed");
}

#[test]
fn a_principle_that_does_not_build_has_diagnostics_too() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/detector.ts", "\nconst = 1;");
    let json = sandbox
        .wa(&["try", "--prompt", "hello", "--json"])
        .exits(1)
        .json();
    let diagnostic = &json["broken"][0]["diagnostics"][0];
    for command in ["mutate", "stress"] {
        let measured = sandbox.wa(&[command, "--json"]).exits(1).json();
        assert_eq!(&measured["principles"][0]["diagnostics"][0], diagnostic);
    }
    assert_eq!(
        (&diagnostic["code"], &diagnostic["severity"]),
        (&json!("syntax"), &json!("problem"))
    );
    assert_eq!(
        (&diagnostic["file"], &diagnostic["line"]),
        (&json!("detector.ts"), &json!(2))
    );
}

/// `INSTA_UPDATE=always` rewrites the tables, as it does the snapshots.
#[test]
fn the_docs_list_every_code_once() {
    let mut tables = String::new();
    let mut names = BTreeSet::new();
    for (title, codes) in GROUPS {
        tables += &format!("\n### {title}\n\n| Code | Kind | Means |\n|---|---|---|\n");
        for code in codes {
            assert!(names.insert(code.name), "{} is declared twice", code.name);
            let kind = match code.severity {
                Severity::Problem => "problem",
                Severity::Unportable => "unportable",
                Severity::Warning => "warning",
                Severity::Note => "note",
            };
            tables += &format!("| `{}` | {kind} | {} |\n", code.name, code.meaning);
        }
    }
    let path = in_repository("docs/reference/diagnostics.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, listed) = page.split_at(page.find("\n### ").unwrap());
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        std::fs::write(&path, [prose, &tables].concat()).unwrap();
        return;
    }
    assert!(
        listed == tables,
        "run the tests with INSTA_UPDATE=always to list the codes anew"
    );
}
