//! Which files a report may replace.

use crate::support::Sandbox;

const WITH_REPORT: [&[&str]; 4] = [
    &["try", "app/a.ts", "--sarif"],
    &["probe", "app", "--sarif"],
    &["probe", "app", "--html"],
    &["test", "--lcov"],
];

fn app() -> Sandbox {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("app/a.ts", "bad\n");
    sandbox
}

#[test]
fn a_report_replaces_no_other_file() {
    let sandbox = app();
    let linter = r#"{"runs":[{"tool":{"driver":{"name":"ruff"}}}]}"#;
    for (name, text) in [
        ("b.ts", "precious();"),
        ("__init__.py", ""),
        ("index.html", "<!doctype html><title>Mine</title>"),
        ("ruff.sarif", linter),
    ] {
        sandbox.write(name, text);
        for command in WITH_REPORT {
            let ran = sandbox.wa(&[command, &[name]].concat()).exits(2);
            assert_eq!(ran.says(&format!("{name} exists, and is not")).out, "");
            assert_eq!(sandbox.read(name), text);
        }
    }
}

#[test]
fn a_report_replaces_a_placeholder_and_an_earlier_report_of_its_kind_only() {
    for command in WITH_REPORT {
        let sandbox = app();
        sandbox.write("tmp.a1B2c3D4e5", "");
        let write = |command: &[&str]| sandbox.wa(&[command, &["tmp.a1B2c3D4e5"]].concat());
        write(command).exits(0);
        for other in WITH_REPORT {
            write(other).exits(if other.last() == command.last() { 0 } else { 2 });
        }
    }
}

#[test]
fn a_report_replaces_nothing_that_the_command_also_uses() {
    let sandbox = app();
    sandbox.wa(&["probe", "app", "--sarif", "old"]).exits(0);
    let before = sandbox.read("old");
    for command in [
        &["probe", "app", "--expect", "./old", "--sarif", "old"][..],
        &["try", "old", "--sarif", "old"],
        &["probe", "app", "--html", "new", "--sarif", "new"],
    ] {
        sandbox.wa(command).exits(2).says("this command also uses");
    }
    assert_eq!(sandbox.read("old"), before);
}

#[test]
fn a_build_replaces_only_an_earlier_build() {
    for name in ["bundle.js", "bundle.js.map", "manifest.json"] {
        let sandbox = app();
        sandbox.write(&format!("dist/rule/{name}"), "{}");
        sandbox.wa(&["build", "--out", "dist"]).exits(2).says(name);
        assert_eq!(sandbox.tree("dist").len(), 1);
    }
    let sandbox = app();
    for _ in 0..2 {
        sandbox.wa(&["build", "--out", "dist"]).exits(0);
    }
}
