//! Every finding of a probe, its place, and the ways to hand that place on.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

/// 30 files with two findings each, among 70 without one.
fn large_app() -> Sandbox {
    let sandbox = Sandbox::with(&["rule"]);
    for number in 0..100 {
        let text = if number % 10 < 3 {
            "bad\nok\n  so bad\n"
        } else {
            "ok\n"
        };
        sandbox.write(&format!("app/src/f{number:02}.ts"), text);
    }
    sandbox
}

fn places_in(output: &str) -> Vec<&str> {
    let lines = output
        .lines()
        .filter_map(|line| line.split_once(": rule: "));
    lines.map(|(place, _)| place).collect()
}

#[test]
fn a_probe_counts_its_findings_and_spreads_its_samples() {
    let sandbox = large_app();
    let ran = sandbox.wa(&["probe", "app"]).exits(0);
    ran.says("60 findings")
        .says("This shows 5 of 60 findings")
        .says("app/src/f00.ts:1: bad")
        .says("app/src/f9");
    let probed = &sandbox.wa(&["probe", "app", "--json"]).json()["principles"][0];
    assert_eq!(probed["findings"], 60);
    assert_eq!(probed["samples"].as_array().unwrap().len(), 10);
    assert_eq!(probed["samples"][9]["path"], "src/f91.ts");
}

#[test]
fn all_lists_every_finding() {
    let sandbox = large_app();
    let ran = sandbox.wa(&["probe", "app", "--all"]).exits(0);
    assert_eq!(places_in(&ran.out).len(), 60);
    ran.says("\napp/src/f92.ts:3: rule: so bad\n")
        .never_says("This shows");
    let json = sandbox.wa(&["probe", "app", "--all", "--json"]).json();
    let samples = json["principles"][0]["samples"].as_array().unwrap();
    assert_eq!(samples.len(), 30);
    assert_eq!(
        samples[0]["places"],
        json!(["app/src/f00.ts:1", "app/src/f00.ts:3"])
    );
}

/// The findings that `wa try` gives for each place that a probe with these arguments prints.
fn tried(sandbox: &Sandbox, probe: &[&str], more: &[&str]) -> Vec<(String, Value)> {
    let listed = sandbox.wa(&[&["probe", "--all"], probe].concat()).exits(0);
    let mut all = Vec::new();
    for place in places_in(&listed.out) {
        let ran = sandbox.wa(&[&["try", place, "--json"], more].concat());
        let mut findings = Vec::new();
        for event in ran.exits(0).json()["events"].as_array().unwrap() {
            findings.extend(event["results"][0]["findings"].as_array().unwrap().clone());
        }
        all.push((place.to_owned(), findings.into()));
    }
    all
}

#[test]
fn a_place_in_a_file_gives_the_event_of_the_probe() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "rule",
        "onRead({ globs: ['src/*.ts'], *detect() { yield { line: 2 }; } });",
    );
    sandbox.write("my app/src/é @1234.ts", "a\nb\n");
    assert_eq!(
        tried(&sandbox, &["my app"], &["--dir", "my app"]),
        [("my app/src/é @1234.ts:2".to_owned(), json!([{ "line": 2 }]))]
    );
    sandbox
        .wa(&["try", "src/é @1234.ts:2:7", "--dir", "my app"])
        .exits(0)
        .says("fired");
    sandbox
        .wa(&["try", "gone.ts:2"])
        .exits(2)
        .says("gone.ts:2 does not exist");
}

#[test]
fn a_place_in_a_commit_gives_that_edit_though_the_file_is_gone() {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("app/deep/a.ts", "bad\n");
    sandbox.commit();
    sandbox.write("app/deep/a.ts", "bad\nok\nbad again\n");
    sandbox.commit();
    let commit = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.git(&["rm", "-r", "--quiet", "app"]);
    sandbox.commit();
    let place = format!("app/deep/a.ts@{}:3", &commit[..8]);
    assert_eq!(
        tried(&sandbox, &[".", "--commits", "2"], &[]),
        [(place, json!([{ "line": 3, "match": "bad" }]))]
    );
    let other = format!("rule/detector.ts@{}:1", &commit[..8]);
    sandbox
        .wa(&["try", &other])
        .exits(2)
        .says("there is no event at");
}

pub const TALK: &str = r#"{"event":"command","text":"git push --force"}
{"event":"output","command":"npm test","text":"ok\n1 failed"}
{"event":"write","path":"src/a.ts","content":"ok\nbad"}
{"event":"command","text":"git push --force"}
{"event":"command","text":"echo --force"}
{"event":"command","text":"git push -f"}
"#;
pub const TALK_HANDLERS: &str = "
onCommand({ *detect(event) { if (event.text.includes('--force')) yield { match: '--force' }; } });
onOutput({ *detect() { yield { line: 2 }; } });
onWrite({ globs: ['src/*.ts'], *detect() { yield { line: 2 }; } });";

#[test]
fn a_place_in_a_transcript_gives_its_event() {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", TALK_HANDLERS);
    sandbox.write("talk.jsonl", TALK);
    let all = tried(&sandbox, &["--transcripts", "talk.jsonl"], &[]);
    assert_eq!(
        all[..3],
        [
            ("talk.jsonl:1".to_owned(), json!([{ "match": "--force" }])),
            ("talk.jsonl:2:2".to_owned(), json!([{ "line": 2 }])),
            ("talk.jsonl:3:src/a.ts:2".to_owned(), json!([{ "line": 2 }])),
        ]
    );
    sandbox
        .wa(&["try", "talk.jsonl:99"])
        .exits(2)
        .says("no event at");
}

#[test]
fn sarif_has_every_finding_and_the_advice() {
    let sandbox = large_app();
    sandbox.write("app/a b#é.ts", "ok\nbad\n");
    sandbox
        .wa(&["probe", "app", "--sarif", "out/wa.sarif"])
        .exits(0);
    let sarif: Value = serde_json::from_str(&sandbox.read("out/wa.sarif")).unwrap();
    let run = &sarif["runs"][0];
    let rule = &run["tool"]["driver"]["rules"][0];
    assert_eq!(rule["id"], "rule");
    assert!(
        rule["help"]["markdown"]
            .as_str()
            .unwrap()
            .contains("Enough advice")
    );
    assert_eq!(run["results"].as_array().unwrap().len(), 61);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": { "uri": "a%20b%23%C3%A9.ts" },
            "region": { "startLine": 2, "endLine": 2 }
        })
    );
    sandbox
        .wa(&["probe", "app", "--expect", "out/wa.sarif"])
        .says("61 agreed, 0 extra, 0 missed");
}

#[test]
fn the_sarif_of_a_change_has_paths_from_the_top_of_the_repository() {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("web/.wellactually.json", "{}");
    sandbox.write("web/a.ts", "bad\n");
    sandbox.commit();
    sandbox.write("web/a.ts", "bad\nbad too\n");
    sandbox
        .wa(&["try", "--git", "--sarif", "wa.sarif"])
        .exits(0);
    let sarif: Value = serde_json::from_str(&sandbox.read("wa.sarif")).unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(each(results, "ruleId"), json!(["rule"]));
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "web/a.ts");
    assert_eq!(place["region"]["startLine"], 2);
}

#[test]
fn the_page_has_every_finding_up_to_its_cap_and_the_advice() {
    let sandbox = large_app();
    sandbox
        .wa(&["probe", "app", "--html", "page.html"])
        .exits(0);
    let page = sandbox.read("page.html");
    assert_eq!(page.matches("<figure>").count(), 60);
    assert!(page.contains("Enough advice below the summary"));

    for number in 0..60 {
        sandbox.write(&format!("app/full{number}.ts"), "bad\n".repeat(20));
    }
    sandbox.wa(&["probe", "app", "--html", "page.html"]);
    let page = sandbox.read("page.html");
    assert_eq!(page.matches("<figure>").count(), 1_000);
    assert!(page.contains("Findings: 1260") && page.contains("The page holds 1000 of them"));
}

#[test]
fn try_shows_the_lines_around_each_finding_and_not_those_between() {
    let sandbox = Sandbox::with(&["rule"]);
    let block = format!("{}before\nbad\nafter\nfar\n", "far\n".repeat(20));
    sandbox.write("a.ts", block.repeat(9));
    let ran = sandbox.wa(&["try", "a.ts"]).exits(0);
    assert_eq!(ran.err.matches("│ before").count(), 9);
    assert_eq!(ran.err.matches("│ after").count(), 9);
    ran.never_says("far");
}

#[test]
fn try_shows_a_removed_line_and_not_the_top_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "rule",
        "onWrite({ globs: ['*.ts'], *detect(event) {
           for (const { line } of event.removed) yield { line, removed: true };
         } });",
    );
    let top = "top\n".repeat(30);
    sandbox.write("old.txt", format!("{top}check();\nend\n"));
    sandbox.write("a.ts", format!("{top}end\n"));
    let ran = sandbox.wa(&["try", "a.ts", "--before", "old.txt"]).exits(0);
    ran.says("> 31 - check();").never_says("top");
}

#[test]
fn try_lists_only_what_fired_of_many_events_and_ends_with_totals() {
    let sandbox = Sandbox::with(&["rule"]);
    let mut lines = String::new();
    for number in 0..200 {
        let content = if number % 100 == 3 { "bad" } else { "ok" };
        let event =
            json!({ "event": "write", "path": format!("f{number}.ts"), "content": content });
        lines += &format!("{event}\n");
    }
    let ran = sandbox
        .wa_with_input(&["try", "--events", "-"], &lines)
        .exits(0);
    assert_eq!(
        ran.err,
        "f3.ts:1: rule: bad\nf103.ts:1: rule: bad\n\n\
         ✓ rule  200 selected, 2 fired, 0 unknown, 2 findings\n200 events, 2 findings\n"
    );
    assert_eq!(ran.out.matches("<wellactually>").count(), 2);
}

#[test]
fn a_tool_call_is_quoted_by_its_name() {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", "onTool({ *detect() { yield {}; } });");
    let call = r#"{"event":"tool","server":"tracker","tool":"create","input":{"title":"x"}}"#;
    sandbox.write("talk.jsonl", call);
    let ran = sandbox.wa(&["probe", "--all", "--transcripts", "talk.jsonl"]);
    ran.says("talk.jsonl:1: rule: a call of tracker/create");
}
