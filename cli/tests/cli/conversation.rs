//! Principles that import `wa:conversation`, in `test`, `build` and `publish`.

use serde_json::json;

use crate::support::*;

fn with_sequence() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .wa(&["new", "rule", "--template", "sequence"])
        .exits(0);
    sandbox
}

#[test]
fn strict_passes_with_a_note() {
    let json = with_sequence()
        .wa(&["test", "--strict", "--json"])
        .exits(0)
        .json();
    let diagnostics = &json["principles"][0]["diagnostics"];
    assert_eq!(each(diagnostics, "code"), json!(["wa-only"]));
    assert_eq!(diagnostics[0]["line"], 2);
}

#[test]
fn a_detector_needs_no_other_import() {
    let sandbox = with_sequence();
    let detector = "import { onStop } from 'wa:conversation';
        onStop({ detect: (event) => (event.text ? [] : [{}]) });";
    sandbox.write("rule/detector.ts", detector);
    let tests = "import { expect, test } from 'vitest';
        import { conversation, stop } from 'wa:conversation/test';
        test('it', () => expect(conversation([stop(), stop('Done.')])).toEqual([[{}], []]));";
    sandbox.write("rule/detector.test.ts", tests);
    sandbox.write("rule/package.json", r#"{ "wa": { "enforce": "ask" } }"#);
    sandbox.wa(&["test", "--strict"]).exits(0);

    let json = sandbox.wa(&["build", "--json"]).exits(0).json();
    let manifest = &json["principles"][0]["manifest"];
    assert_eq!(manifest["waOnly"], true);
    assert_eq!(manifest["enforce"], "ask");
}

#[test]
fn a_server_gets_none_and_a_folder_takes_it() {
    let sandbox = with_sequence();
    sandbox
        .wa(&["publish", "--dry-run", "--registry", "http://127.0.0.1:9"])
        .exits(1)
        .says("runs only in wa")
        .says("--registry DIR");
    sandbox
        .wa(&["publish", "rule", "--yes", "--registry", "./.registry"])
        .exits(0);
    assert!(!sandbox.tree(".registry").is_empty());
}
