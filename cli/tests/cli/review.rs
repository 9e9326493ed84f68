//! `wa review` and `wa try --git BASE...`, on real branches.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, WA, each};

const HANDLERS: &str = "
    onWrite({ *detect(event) {
      if (event.text.includes('throw')) throw new Error('no');
      for (const { line, text } of event.written) {
        if (text.includes('bad')) yield { line };
        if (text.includes('hint')) yield { line, depth: 'pointer' };
      }
      yield* event.removed.filter(({ text }) => text === 'needed');
    } });
    onDelete({ detect: () => [{}] });";

/// The branch `topic` of the repository `app`, in which `script` has run. Since `topic` left it,
/// `main` has fixed a line of `old.ts`.
fn branch(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("app/rules/no-bad", HANDLERS);
    let start = r"git config --global user.name t; git config --global user.email t@t
        git init -qb main; echo bad >old.ts; (seq 20; echo bad; echo needed; echo end) >long.ts; ci
        git branch topic; echo good >old.ts; ci; git checkout -q topic";
    shell(&sandbox, &format!("{start}\n{script}")).exits(0);
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let script = format!("ci() {{ git add -A; git commit -qm c; }}; cd app; {script}");
    sandbox.run(sandbox.program("sh", &["-ec", &script]).env("WA", WA))
}

fn review(sandbox: &Sandbox, flags: &str) -> Ran {
    shell(sandbox, &format!(r#""$WA" review {flags}"#))
}

fn places(findings: &Value) -> Vec<String> {
    let place = |found: &Value| format!("{}:{}", found["path"].as_str().unwrap(), found["line"]);
    findings.as_array().unwrap().iter().map(place).collect()
}

#[test]
fn only_the_branchs_own_changes_count() {
    let sandbox =
        branch("echo bad >new.ts; ci; echo bad >untracked.ts; echo bad >rules/no-bad/a.ts");
    sandbox.write("app/src/lang/detector.ts", "export {};");
    let report = review(&sandbox, "--json").exits(1).json();
    assert_eq!(places(&report["findings"]), ["new.ts:1", "untracked.ts:1"]);
    assert_eq!(
        (&report["ok"], &report["base"]),
        (&json!(false), &json!("main"))
    );
    let text = review(&sandbox, "--base main").exits(1);
    text.says("new.ts:1: no-bad: bad").says("2 findings");

    shell(&sandbox, "rm -r src untracked.ts rules/no-bad/a.ts").exits(0);
    for revision in ["main...", "main...HEAD", "main...topic"] {
        let tried = shell(&sandbox, &format!(r#""$WA" try --json --git {revision}"#));
        assert_eq!(
            each(&tried.exits(0).json()["events"], "path"),
            json!(["new.ts"])
        );
    }
    let elsewhere = shell(&sandbox, r#""$WA" try --git topic...main"#);
    elsewhere.exits(2).says("not checked out");
}

#[test]
fn a_renamed_file_counts_with_its_changed_lines() {
    for rename in [
        "git mv long.ts é.ts; ci",
        "git mv long.ts é.ts",
        "mv long.ts é.ts",
    ] {
        let sandbox = branch(rename);
        let repository = sandbox.tree("app/.git");
        assert_eq!(review(&sandbox, "--json").exits(0).json()["files"], 0);
        shell(&sandbox, "echo bad >>é.ts; rm old.ts").exits(0);
        let report = review(&sandbox, "--json").exits(1).json();
        assert_eq!(places(&report["findings"]), ["é.ts:24", "old.ts:null"]);
        assert_eq!(sandbox.tree("app/.git"), repository);
    }
}

#[test]
fn a_pointer_passes_and_an_unknown_verdict_fails() {
    let sandbox = branch("echo hint >a.ts");
    review(&sandbox, "").exits(0).says("0 findings, 1 pointer");
    sandbox.write("app/b.ts", "throw");
    let report = review(&sandbox, "--reporter json").exits(1).json();
    assert_eq!(each(&report["unknown"], "path"), json!(["b.ts"]));
}

#[test]
fn a_comment_waives_a_finding_on_its_line_or_the_next() {
    let waived = [
        "x(bad); // wa-ignore no-bad: why",
        "  # wa-ignore no-bad: why\nbad",
        "bad  # noqa, wa-ignore local/no-bad: why",
        "\u{feff}-- wa-ignore other, no-bad: why\r\nbad\r\n",
        "// wa-ignore no-bad: why\n// wa-ignore other: too\nbad",
        "{/* wa-ignore no-bad: why */}\n<bad />",
        "<!-- wa-ignore no-bad: why -->\n<bad>",
        "fn bad(a: &'a str, url = \"http://x\") // wa-ignore no-bad: why",
    ];
    let not_waived = [
        "bad // wa-ignore no-bad",
        "bad /* wa-ignore no-bad: */",
        "bad // wa-ignore no-bad-words: why",
        "bad('// wa-ignore no-bad: why')",
        "bad(); log(\"# wa-ignore no-bad: why\")",
        "*p = 1; // wa-ignore no-bad: why\nbad",
        "/* wa-ignore no-bad: why */ x();\nbad",
        "// wa-ignore no-bad: why\n\nbad",
        "bad\n// wa-ignore no-bad: why",
    ];
    let sandbox = branch("sed -i 's|needed|// wa-ignore no-bad: why|' long.ts");
    // The comments name the principle, so a line counts as bad only outside them.
    let outside_comments = "text.replaceAll('no-bad', '').includes('bad')";
    let detector = "app/rules/no-bad/detector.ts";
    sandbox.replace(detector, "text.includes('bad')", outside_comments);
    for (folder, texts) in [("yes", &waived[..]), ("no", &not_waived)] {
        for (number, text) in texts.iter().enumerate() {
            sandbox.write(&format!("app/{folder}/{number}"), text);
        }
    }
    let report = review(&sandbox, "--json").exits(1).json();
    let expected = (0..not_waived.len()).map(|number| format!("no/{number}"));
    assert_eq!(
        each(&report["findings"], "path"),
        Value::from_iter(expected)
    );
    let reasons = vec!["why"; waived.len() + 1];
    assert_eq!(each(&report["waived"], "reason"), json!(reasons));
    shell(&sandbox, "rm -r no").exits(0);
    review(&sandbox, "").exits(0).says("9 waived");
}

#[test]
fn waived_findings_hide_none_beyond_the_cap_of_a_run() {
    let sandbox = branch("");
    let waived = "bad // wa-ignore no-bad: why\n".repeat(45);
    sandbox.write("app/a.ts", &waived);
    review(&sandbox, "").exits(0).says("45 waived");
    sandbox.write("app/a.ts", waived + "bad\n");
    let report = review(&sandbox, "--json").exits(1).json();
    assert_eq!(places(&report["findings"]), ["a.ts:46"]);
    assert_eq!(report["cutOff"], json!([]));
}

#[test]
fn a_file_with_more_findings_than_a_run_reports_is_named() {
    let sandbox = branch("");
    sandbox.write("app/a.ts", "bad\n".repeat(21));
    review(&sandbox, "").exits(1).says("a.ts has more");
    sandbox.write("app/a.ts", "bad\n".repeat(20));
    assert_eq!(review(&sandbox, "--json").json()["cutOff"], json!([]));
}

#[test]
fn a_shallow_clone_gets_the_command_that_fetches_the_base() {
    for flags in ["", "--no-single-branch"] {
        let sandbox = branch("echo bad >new.ts; ci; git checkout -q main");
        let clone = format!(r#"git clone -q --depth 1 {flags} -b topic "file://$PWD" ../clone"#);
        shell(&sandbox, &clone).exits(0);
        let in_clone = |script: &str| shell(&sandbox, &format!("cd ../clone; {script}"));
        in_clone(r#""$WA" review --base main"#)
            .exits(2)
            .says("shallow");
        let refused = in_clone(r#""$WA" review"#).exits(2);
        in_clone(refused.err.split('`').nth(1).unwrap()).exits(0);
        let report = in_clone(r#""$WA" review --json"#).exits(1).json();
        assert_eq!(report["base"], "origin/main");
        assert_eq!(places(&report["findings"]), ["new.ts:1"]);
    }
}

#[test]
fn github_gets_annotations_and_sarif_from_the_repositorys_top() {
    let sandbox = branch("mkdir src; printf 'hint\\nbad 100%%\\n' >'src/a, b.ts'");
    let script = r#"cd src; "$WA" review -p ../rules --reporter github --sarif ../../a.sarif"#;
    shell(&sandbox, script)
        .exits(1)
        .says("\n::notice file=src/a%2C b.ts,line=1,endLine=1,title=no-bad%3A No bad words::Say")
        .says("\n::error file=src/a%2C b.ts,line=2,");
    let sarif: Value = serde_json::from_str(&sandbox.read("a.sarif")).unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(each(results, "level"), json!(["note", "error"]));
    let place = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/a%2C%20b.ts");
}
