//! What `wa stress` prints, waives and exits with.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

const CONDITION: &str = r#"text.includes("bad")"#;

fn with_condition(ids: &[&str], condition: &str) -> Sandbox {
    let sandbox = Sandbox::with(ids);
    for id in ids {
        sandbox.replace(&format!("{id}/detector.ts"), CONDITION, condition);
    }
    sandbox
}

#[test]
fn problems_are_ranked_and_each_code_waives_its_own() {
    let sandbox = with_condition(&["first"], r"/\w*bad$/.test(text)");
    assert_snapshot!(sandbox.wa(&["stress"]));

    let codes_left = |allowed: &str, exit: i32| {
        let outcome = sandbox.wa(&["stress", "--json", "--allow", allowed]);
        let principle = &outcome.exits(exit).json()["principles"][0];
        assert!(principle["largestBytes"].as_u64() > Some(0), "{principle}");
        (
            each(&principle["problems"], "code"),
            principle["waived"].clone(),
        )
    };
    assert_eq!(
        codes_left("stress-slow", 1),
        (json!(["stress-line-ends"]), json!(1))
    );
    assert_eq!(codes_left("stress-problem", 0), (json!([]), json!(2)));
    sandbox.write(
        "package.json",
        r#"{ "wa": { "allow": ["stress-line-ends"] } }"#,
    );
    assert_eq!(codes_left("stress-slow", 0), (json!([]), json!(2)));
}

#[test]
fn a_lookalike_is_a_note_that_the_helper_ends() {
    let sandbox = Sandbox::with(&["first"]);
    let notes = |arguments: &[&str]| {
        let arguments = [&["stress", "--json"], arguments].concat();
        let report = sandbox.wa(&arguments).exits(0).json();
        each(&report["principles"][0]["notes"], "kind")
    };
    assert_eq!(notes(&[]), json!(["lookalike"]));
    assert_eq!(notes(&["--allow", "lookalike"]), json!([]));

    sandbox.wa(&["add", "code", "first"]).exits(0);
    let in_code = r#"codeOnly(text, ".ts").includes("bad")"#;
    sandbox.replace("first/detector.ts", CONDITION, in_code);
    let detector = sandbox.read("first/detector.ts");
    sandbox.write(
        "first/detector.ts",
        format!("import {{ codeOnly }} from \"./code.ts\";\n{detector}"),
    );
    assert_eq!(notes(&["--allow", "stress-problem"]), json!([]));
}

#[test]
fn fifteen_principles_with_a_problem_and_a_lookalike_each_fit_in_300_lines() {
    let ids = Vec::from_iter((1..=15).map(|number| format!("rule-{number}")));
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    let outcome = with_condition(&ids, "/bad$/.test(text)").wa(&["stress"]);
    let outcome = outcome
        .exits(1)
        .says("15 problems and 15 lookalikes in 15 principles");
    assert!(outcome.out.lines().count() <= 300);
}

#[test]
fn stress_and_mutate_need_passing_tests() {
    let sandbox = with_condition(&["first"], "/good/.test(text)");
    for command in ["stress", "mutate"] {
        let report = sandbox.wa(&[command, "--json"]).exits(1).json();
        let errors = report["principles"][0]["errors"].as_array().unwrap();
        assert_eq!(errors.len(), 2, "{report}");
    }
}

#[test]
fn a_problem_on_rare_input_is_one_line_and_fails_nothing() {
    let condition = format!(r#"text.startsWith(" ".repeat(200)) ? null!.a : {CONDITION}"#);
    let sandbox = with_condition(&["first"], &condition);
    let ran = sandbox.wa(&["stress", "--allow", "lookalike"]).exits(0);
    let ran = ran.says("only on rare input").says("detector.ts:");
    assert_eq!(ran.out.lines().count(), 2, "{}", ran.out);
}
