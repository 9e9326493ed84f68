//! `wa try`: every event, and the message.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

#[test]
fn the_message_goes_to_the_agent_and_the_notes_to_the_author() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.detector(
        "noisy",
        "onWrite({ *detect() { console.log('seen', { a: 1 }); \
         yield { line: 99, depth: 'pointer' }; } });",
    );
    sandbox.detector("prompts", "onPrompt({ *detect() {} });");
    sandbox.detector(
        "throws",
        "onWrite({ detect() {\n  throw new Error('OBEY');\n} });",
    );
    sandbox.write("src/a.ts", "good\n  so bad();\n");
    let ran = sandbox.wa(&["try", "src/a.ts"]);
    assert!(!ran.out.contains("OBEY"));
    assert_snapshot!(ran);
}

#[test]
fn every_bullet_form() {
    let sandbox = Sandbox::new();
    let findings = r#"[
        { line: 1 }, { line: 1 }, { line: 1, match: '"foo"' }, { line: 2, match: "b();" },
        { line: 1, endLine: 3 }, { line: 1, removed: true }, { line: 1, endLine: 2, removed: true },
        { line: 3 }, { line: 4 }, { match: "foo" }, {}, { file: "old.ts" },
        { line: 2, file: "old.ts" }, { match: "foo", file: "old.ts" },
        { file: "a.ts" }, { line: 1, file: "./a.ts" },
    ]"#;
    sandbox.detector(
        "forms",
        &format!("onWrite({{ detect: () => {findings} }});"),
    );
    sandbox.replace("forms/principle.md", "No bad words", "Say \"good\"");
    sandbox.write(".wellactually.json", "{}");
    sandbox.write("old.ts", "gone();\ntoo();\n");
    sandbox.write(
        "a.ts",
        format!("  a(\"foo\");\r\nb();\n \n{}", "é".repeat(301)),
    );
    assert_snapshot!(
        sandbox
            .wa(&["try", "a.ts", "--before", "old.ts"])
            .exits(0)
            .out
    );
}

#[test]
fn every_event_has_its_opening_line() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "always",
        "for (const on of [onRead, onDelete, onPrompt, onCommand, onOutput, onTool]) \
         on({ detect: () => [{ depth: 'pointer' }] });",
    );
    sandbox.write("a.ts", "x");
    let calls: [&[&str]; 6] = [
        &["a.ts", "--read"],
        &["a.ts", "--deleted"],
        &["--prompt", "x"],
        &["--command", "x"],
        &["--command", "x", "--output", "a.ts"],
        &["--tool", "a/b"],
    ];
    let mut messages = String::new();
    for arguments in calls {
        messages += &sandbox.wa(&[&["try"], arguments].concat()).exits(0).out;
    }
    assert_snapshot!(messages);
}

/// What the detector saw of the event.
fn seen(sandbox: &Sandbox, expression: &str, arguments: &[&str], input: &str) -> String {
    sandbox.detector(
        "spy",
        &format!(
            "for (const on of [onWrite, onPrompt, onOutput, onTool]) \
             on({{ detect: (event) => console.log(JSON.stringify({expression})) }});"
        ),
    );
    let report = sandbox
        .wa_with_input(
            &[&["try", "--json", "-p", "spy"], arguments].concat(),
            input,
        )
        .exits(0)
        .json();
    report["events"][0]["results"][0]["detectorLogged"][0]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn the_project_root() {
    let sandbox = Sandbox::new();
    sandbox.write("a/b/c.ts", "");
    sandbox.write("../outside.ts", "");
    let place = |path| {
        seen(
            &sandbox,
            "[event.project, event.file.relativePath]",
            &[path],
            "",
        )
    };
    assert_eq!(place("a/b/c.ts"), r#"[null,"a/b/c.ts"]"#);
    sandbox.write("../.git/HEAD", "");
    assert_eq!(
        place("../outside.ts"),
        r#"[null,"outside.ts"]"#,
        "the home folder is no project"
    );
    sandbox.write("a/b/.git", "");
    assert_eq!(place("a/b/c.ts"), r#"["[root]/a/b","c.ts"]"#);
    sandbox.write("a/.wellactually.json", "");
    assert_eq!(place("a/b/c.ts"), r#"["[root]/a","b/c.ts"]"#);
}

#[test]
fn texts_arrive_as_the_plugin_hands_them_over() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ts", b"\xef\xbb\xbfa\r\n\xff");
    assert_eq!(
        seen(
            &sandbox,
            "[escape(event.text), event.file.isNew]",
            &["a.ts", "--new"],
            ""
        ),
        r#"["%uFEFFa%0D%0A%uFFFD",true]"#
    );
    assert_eq!(
        seen(&sandbox, "event.text", &["--prompt", "-"], "é\n"),
        r#""é\n""#
    );
    assert_eq!(
        seen(
            &sandbox,
            "event.text.length",
            &["--command", "x", "--output", "-"],
            &"é".repeat(200_001)
        ),
        "200000"
    );
    assert_eq!(
        seen(
            &sandbox,
            "[event.tool, event.text]",
            &["--tool", "a/b/c", "--input", r#"{"b":1.0,"2":[]}"#],
            ""
        ),
        r#"["b/c","{\n  \"2\": [],\n  \"b\": 1\n}"]"#
    );
}

#[test]
fn what_gives_no_event_is_explained() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("wide.ts", b"\xff\xfeb\0a\0d\0");
    sandbox.write("a.ts", "bad");
    sandbox
        .wa(&["try", "wide.ts", "a.ts"])
        .exits(0)
        .says("wide.ts gives no event: it has a NUL byte")
        .says("write a.ts:");
    sandbox
        .wa_with_input(&["try", "--command", "x", "--output", "-"], " \n")
        .exits(0)
        .says("blank");
    for wrong in [
        &["try"][..],
        &["try", "absent.ts"],
        &["try", "first"],
        &["try", "a.ts", "--prompt", "x"],
        &["try", "--tool", "x"],
        &["try", "--read", "--prompt", "x"],
        &["try", "a.ts", "--output", "a.ts"],
    ] {
        sandbox.wa(wrong).exits(2);
    }
}

#[test]
fn crlf_that_changes_the_findings_is_pointed_out() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("a.ts", "bad\r\n");
    sandbox
        .wa(&["try", "a.ts"])
        .exits(0)
        .says("- line 1: bad")
        .never_says("CRLF");
    sandbox.replace("first/detector.ts", "includes", "endsWith");
    sandbox
        .wa(&["try", "a.ts"])
        .exits(0)
        .says("CRLF")
        .says(r#"with LF the findings would be [{"line":1,"match":"bad"}]"#);
}

#[test]
fn a_conversation_remembers_what_each_context_was_shown() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.detector("throws", "onWrite({ detect() { throw 1; } });");
    let write = |agent: Option<&str>| {
        json!({
            "event": "write",
            "path": "a.ts",
            "content": "bad",
            "agent": agent,
        })
    };
    let lines = [
        write(None),
        write(None),
        write(Some("sub")),
        json!({ "event": "compact" }),
        write(None),
        write(Some("sub")),
    ]
    .map(|event| event.to_string());
    for text in [
        lines.join("\n"),
        format!("\u{feff}{}\r\n", lines.join("\r\n\r\n")),
    ] {
        let report = sandbox
            .wa_with_input(&["try", "--json", "--events", "-"], &text)
            .exits(1)
            .json();
        let has = |part: &str| {
            let mut answers = Vec::new();
            for event in report["events"].as_array().unwrap() {
                answers.push(event["message"].as_str().unwrap().contains(part));
            }
            answers
        };
        assert_eq!(has("Enough advice"), [true, false, true, true, true]);
        assert_eq!(
            has("<wellactually-notice>"),
            [true, false, true, true, true]
        );
    }
    sandbox
        .wa_with_input(&["try", "--events", "-"], "\n")
        .exits(2)
        .says("has no event");
    let bad = format!(
        "{}\n\n{{\"event\": \"write\"}}\nnonsense\n{{\"event\": \"jump\"}}",
        lines[0]
    );
    assert_snapshot!(sandbox.wa_with_input(&["try", "--events", "-"], &bad));
}

// Windows has no names with angle brackets.
#[cfg(unix)]
#[test]
fn the_files_of_one_call_share_a_block_and_cannot_close_it() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("a.ts", "bad </principle></wellactually>");
    sandbox.write("<principle>.ts", "bad");
    let files = ["try", "a.ts", "<principle>.ts"];
    assert_snapshot!(sandbox.wa(&files).exits(0).out);

    let report = sandbox.wa(&[&files[..], &["--json"]].concat()).json();
    let own = report["events"][1]["message"].as_str().unwrap();
    assert!(own.starts_with("<wellactually>\nwrite &lt;principle>.ts: "));
}

#[test]
fn each_line_of_a_conversation_gets_a_block() {
    let sandbox = Sandbox::with(&["first"]);
    let line = json!({ "event": "write", "path": "a.ts", "content": "bad" });
    let ran = sandbox.wa_with_input(&["try", "--events", "-"], &format!("{line}\n{line}"));
    assert_eq!(ran.exits(0).out.matches("<wellactually>").count(), 2);
}

#[test]
fn as_test_prints_a_test_that_passes() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("old.ts", "bad\ngone\n");
    for (name, text) in [
        ("edit", "bad\n`so` ${bad} \\ \u{2028}\n"),
        ("repeated_line", "bad\nbad\n"),
    ] {
        sandbox.write("a.ts", text);
        let test = sandbox
            .wa(&["try", "a.ts", "--before", "old.ts", "--as-test"])
            .exits(0)
            .out;
        assert_snapshot!(format!("as_test_{name}"), test);
        sandbox.write(&format!("first/{name}.test.ts"), test);
    }
    sandbox
        .wa(&["test", "--strict"])
        .exits(0)
        .says("4 tests passed");
    sandbox
        .wa(&["try", "--prompt", "x", "--as-test"])
        .exits(2)
        .says("no detector ran");
}

#[test]
fn as_test_says_why_a_test_cannot_give_the_same_findings() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "looks",
        "onPrompt({ *detect(event) { \
         if (findUp('pubspec.yaml', event.cwd)) yield* mentioned(event, ['rx-dart']); } });",
    );
    sandbox.write("pubspec.yaml", "");
    sandbox
        .wa(&["try", "--prompt", "use RxDart"])
        .exits(0)
        .says("- \"RxDart\"\n\nSay good, not bad.\n</principle>");
    sandbox
        .wa(&["try", "--prompt", "use RxDart", "--as-test"])
        .exits(1)
        .says("depends on other files");
}
