//! `wa new --pattern`.

use serde_json::{Value, json};

use crate::support::*;

fn new_pattern(sandbox: &Sandbox, folder: &str, pattern: &str, language: &str) -> Ran {
    sandbox.wa(&["new", folder, "--pattern", pattern, "--lang", language])
}

/// The lines at which the principle fires on a file with this text.
fn lines_found(sandbox: &Sandbox, principle: &str, file: &str, text: &str) -> Value {
    sandbox.write(file, text);
    let report = sandbox
        .wa(&["try", "--json", "-p", principle, file])
        .exits(0)
        .json();
    each(&report["events"][0]["results"][0]["findings"], "line")
}

#[test]
fn every_language_gets_a_principle_that_fires_on_code_and_not_on_a_comment() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["init"]).exits(0);
    for language in wa_templates::Language::with_helper() {
        if ["shell", "yaml"].contains(&language.name) {
            continue;
        }
        let id = format!("in-{}", language.name);
        new_pattern(&sandbox, &id, "wrap(wrap($X), $$$)", language.name).exits(0);
        let settings: Value =
            serde_json::from_str(&sandbox.read(&format!("{id}/package.json"))).unwrap();
        assert_eq!(settings["tags"], json!([language.name]));

        let extension = language.extensions.rsplit(' ').next().unwrap();
        let text = format!(
            "{} wrap(wrap(a), b)\nwrap( wrap(c), d, e )\n",
            language.comment_start()
        );
        assert_eq!(
            lines_found(&sandbox, &id, &format!("a.{extension}"), &text),
            json!([2]),
            "{id}"
        );
    }
    sandbox.wa(&["test", "--strict"]).exits(0).says("33 passed");
}

#[test]
fn the_languages_are_those_of_the_code_helper() {
    let code = wa_templates::helper("code").unwrap().entry.text;
    let (_, table) = code.split_once("const EXTENSIONS").unwrap();
    let (table, _) = table.split_once("\n];").unwrap();
    let mut known: Vec<&str> = table
        .split([' ', '"'])
        .filter_map(|word| word.strip_prefix('.'))
        .collect();
    let mut offered = Vec::new();
    for language in wa_templates::Language::with_helper() {
        offered.extend(language.extensions.split(' '));
    }
    known.sort();
    offered.sort();
    offered.dedup();
    assert_eq!(offered, known);
}

#[test]
fn a_pattern_may_hold_quotes_backticks_and_several_lines() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["init"]).exits(0);
    let cases = [
        (
            "ts",
            r#"log("a\"b\\", 'c', `d`, $X)"#,
            r#"log("a\"b\\", 'c', `d`, 1 + 2)"#,
        ),
        ("js", "__CODE__($IF, $IF)", "__CODE__(a.b, a.b)"),
        (
            "TSX",
            "\r\n  if ($A) {\r\n    return $$$;\r\n  }\r\n",
            "if (a > 1) { return b; }",
        ),
        (
            "py",
            "try:\n    $$$\nexcept:\n    pass",
            "try:\n  a()\nexcept:\n  pass",
        ),
        (
            ".rs",
            "$VALUE.expect(\"é $HOME/a\")",
            "b().expect(\"é $HOME/a\")",
        ),
        ("golang", "panic($X)", "panic(err)"),
        ("c++", "-$A * $B", "-a * b"),
        ("tsx", "<div $$$>$$$</div>", "a = <div id=\"b\">c</div>"),
        ("dart", "Gap($SIZE)", "final a = const Gap(8);"),
        ("yaml", "runs-on: $RUNNER", "runs-on: [a, b]"),
    ];
    for (index, (language, pattern, code)) in cases.into_iter().enumerate() {
        let id = format!("case-{index}");
        new_pattern(&sandbox, &id, pattern, language).exits(0);
        let (_, extension) = wa_templates::Language::named(language).unwrap();
        let file = format!("a.{extension}");
        assert_eq!(
            lines_found(&sandbox, &id, &file, code),
            json!([1]),
            "{pattern}"
        );
    }
    sandbox.wa(&["test", "--strict"]).exits(0);
}

#[test]
fn a_pattern_that_cannot_work_is_refused_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for (pattern, language, why) in [
        ("f(a, [$X)", "ts", "column 9"),
        ("f(\"a)", "go", "column 3"),
        ("", "ts", "cannot be read"),
        ("$X", "ts", "cannot be read"),
        ("# only a comment", "python", "Nothing was written"),
        ("rm -rf $X", "sh", "--command"),
        ("uses: a/b@$VERSION", "yaml", "is one `key: value`"),
        ("f($X)", "cobol", "javascript, typescript"),
        (&"a + ".repeat(1000), "ts", "longer than"),
    ] {
        new_pattern(&sandbox, "deep/first", pattern, language)
            .exits(2)
            .says(why);
    }
    sandbox
        .wa(&["new", "first", "--pattern", "f()"])
        .exits(2)
        .says("needs its language");
    sandbox
        .wa(&["new", "first", "--lang", "ts"])
        .exits(2)
        .says("--pattern");
    let both = [
        "new",
        "first",
        "--pattern",
        "f()",
        "--lang",
        "ts",
        "--template",
        "read",
    ];
    sandbox.wa(&both).exits(2).says("not from two");
    assert_eq!(std::fs::read_dir(&sandbox.root).unwrap().count(), 0);
}

#[test]
fn principles_from_patterns_can_share_the_helper() {
    let sandbox = Sandbox::new();
    for id in ["first", "second"] {
        let is_first = !sandbox.path("packages").exists();
        let made = sandbox
            .wa(&[
                "new",
                id,
                "--pattern",
                "eval($X)",
                "--lang",
                "js",
                "--shared",
            ])
            .exits(0);
        let names_the_package = made.err.contains("packages/wa-helpers");
        assert_eq!(names_the_package, is_first);
        assert!(!sandbox.path(id).join("syntax.ts").exists());
    }
    sandbox.wa(&["test", "--strict"]).exits(0);
    sandbox.wa(&["publish", "--yes"]).exits(0);
}

#[test]
fn no_template_claims_a_language() {
    for template in wa_templates::TEMPLATES {
        for (name, text) in wa_templates::principle(template) {
            assert!(
                name != "package.json" || !text.contains("script"),
                "{template}"
            );
        }
    }
}
