//! `enforce`, `onUnknown`, `withhold` and `retired` in a principle's `package.json`.

use wa_bundler::{Enforce, Policy, codes, ignored_policy};
use wa_common::Source;

use crate::Repo;

fn policy(json: &str) -> Policy {
    Repo::new(&[("package.json", json)]).principle().policy
}

#[test]
fn the_keys_become_typed_values() {
    assert_eq!(policy("{}"), Policy::default());
    assert_eq!(policy(r#"{ "wa": { "withhold": 0.25 } }"#).withhold, 0.25);
    let expected = Policy {
        enforce: Some(Enforce::Ask),
        allows_unknown: true,
        withhold: 0.0,
        retired: Some("Old.".into()),
    };
    let json = r#"{ "retired": " Old. ", "wa": { "enforce": "ask", "onUnknown": "allow" } }"#;
    assert_eq!(policy(&format!("\u{feff}{json}\r\n")), expected);
}

#[test]
fn a_mistake_fails_the_build_at_its_key() {
    for (before, rest, why) in [
        (
            r#""wa": {"#,
            r#""enforce": true }"#,
            r#"must be "block" or "ask""#,
        ),
        (
            r#""wa": {"#,
            r#""enforce": "Block" }"#,
            r#"must be "block" or "ask""#,
        ),
        (
            r#""wa": {"#,
            r#""enforced": "block" }"#,
            "its keys are allow, enforce",
        ),
        (
            r#""wa": {"#,
            r#""onUnknown": "pass" }"#,
            r#"must be "allow" or "block""#,
        ),
        (r#""wa": {"#, r#""withhold": 25 }"#, "from 0 to 1"),
        (r#""wa": {"#, r#""withhold": "0.5" }"#, "from 0 to 1"),
        (
            r#""wa": {"#,
            r#""withhold": 0.5, "enforce": "ask" }"#,
            "cannot be used with enforce",
        ),
        ("", r#""enforce": "block""#, r#"counts only under "wa""#),
        (
            r#""WA": {"#,
            r#""enforce": "block" }"#,
            r#"counts only under "wa""#,
        ),
    ] {
        let json = format!("{{ {before}\n{rest} }}");
        let build = Repo::new(&[("package.json", &json)]).build();
        assert!(build.principle.is_none(), "{json}");
        let message = build.diagnostics[0].to_string();
        assert!(
            message.starts_with("package.json:2:1") && message.contains(why),
            "{message}"
        );
    }
}

#[test]
fn enforce_without_effect_is_a_warning() {
    let json = r#"{ "wa": { "enforce": "block" } }"#;
    let warns = |handler: &str| {
        let detector = format!(
            "import {{ {handler} }} from '@wellactually/sdk/v4'; {handler}({{ detect() {{}} }});"
        );
        let build = Repo::new(&[("package.json", json), ("detector.ts", &detector)]).build();
        let mut diagnostics = build.diagnostics.iter();
        diagnostics.any(|diagnostic| diagnostic.code == codes::NOT_ENFORCED)
    };
    assert_eq!(
        ["onRead", "onCommand", "onWrite"].map(warns),
        [true, false, false]
    );

    let above = |json: &str| ignored_policy(&Source::new("../package.json", &json.into()));
    assert_eq!(above(json).unwrap().code, codes::NOT_ENFORCED);
    assert_eq!(above(r#"{ "wa": { "allow": [] } }"#), None);
}
