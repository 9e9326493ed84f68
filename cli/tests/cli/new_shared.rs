//! `wa new --command`, and where `wa new` puts the shared copy of a helper.

use insta::assert_snapshot;

use crate::support::*;

const PACKAGE: &str = "packages/wa-helpers/shell.ts";

fn new(sandbox: &Sandbox, folder: &str) -> Ran {
    let ran = sandbox.wa(&["new", folder, "--command", "git add -A"]);
    sandbox.wa(&["test", "--strict", folder]).exits(0);
    ran.exits(0)
}

fn set_up(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(&format!("repo/{path}"), text);
    }
    sandbox.write("repo/.github/workflows/principles.yml", "");
    sandbox
}

#[test]
fn a_command_becomes_a_principle_whose_tests_pass() {
    let sandbox = Sandbox::new();
    for (id, pattern, fires) in [
        ("add", "git add -A", "git -C x add --all"),
        ("hooks", "git commit --no-verify", "git commit -nm x"),
        (
            "pipe",
            "npm run check | {head,tail}",
            "npm run check 2>&1 | tail",
        ),
        ("write", "cat > *", "cat <<EOF >> a\nEOF"),
        ("root", "sudo", "sudo ls"),
        ("quote", "say \"it's é\"", "say it\\'s\\ é"),
    ] {
        sandbox.wa(&["new", id, "--command", pattern]).exits(0);
        let tried = sandbox.wa(&["try", "-p", id, "--command", fires, "--json"]);
        assert_eq!(tried.json()["events"][0]["results"][0]["verdict"], "fired");
    }
    sandbox.wa(&["test", "--strict"]).exits(0);
    sandbox
        .wa(&["mutate", "add", "--min-score", "100"])
        .exits(0);
    assert_snapshot!(sandbox.read("pipe/detector.test.ts"));
}

#[test]
fn a_command_that_is_no_pattern_writes_nothing() {
    let sandbox = Sandbox::new();
    for (pattern, why) in [
        ("a && b", "must be one command"),
        ("", "must be one command"),
        ("*", "nearly every command"),
        ("a\nb", "one line"),
    ] {
        let refused = sandbox.wa(&["new", "first", "--command", pattern]);
        refused.exits(2).says(why);
    }
    assert!(!sandbox.path("first").exists());
}

#[test]
fn after_init_the_helper_is_shared_unless_that_is_declined() {
    let sandbox = Sandbox::new();
    sandbox.wa(&["init", "repo"]).exits(0);
    new(&sandbox, "repo/first");
    assert!(!sandbox.path("repo/first/shell.ts").exists());

    // A formatter does not stop the next principle from using the copy.
    sandbox.replace(&format!("repo/{PACKAGE}"), "  ", "\t");
    new(&sandbox, "repo/second").never_says("own copy");

    let own = ["new", "repo/third", "--command", "ls", "--no-shared"];
    sandbox.wa(&own).exits(0);
    assert!(sandbox.path("repo/third/shell.ts").exists());
}

#[test]
fn an_applications_workspace_gets_no_new_member() {
    let scripts = r#"{ "scripts": { "build": "tsc" } }"#;
    for files in [
        &[("package.json", scripts)][..],
        &[("package.json", "{}"), ("package-lock.json", "{}")],
        &[("pnpm-workspace.yaml", "packages:\n  - packages/*\n")],
        &[
            ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
            (
                "packages/a/package.json",
                r#"{ "name": "a", "scripts": { "test": "jest" } }"#,
            ),
        ],
    ] {
        let sandbox = set_up(files);
        new(&sandbox, "repo/principles/first");
        assert!(sandbox.path(&format!("repo/principles/{PACKAGE}")).exists());
        for (path, text) in files {
            assert_eq!(sandbox.read(&format!("repo/{path}")), *text);
        }
    }

    let sandbox = set_up(&[("package.json", scripts)]);
    new(&sandbox, "repo/first").says("own copy");
    assert_eq!(sandbox.read("repo/package.json"), scripts);
}

#[test]
fn pnpm_is_set_up_to_link_the_package_for_a_principle_that_it_installs() {
    for (before, after) in [
        (
            "packages:\n- 'principles/*' # ours\n- \"packages/*\"",
            "packages:\n- 'principles/*' # ours\n- \"packages/*\"\nlinkWorkspacePackages: true\n",
        ),
        (
            "\u{feff}packages:\r\n    - principles/*\r\nlinkWorkspacePackages: deep\r\n",
            "\u{feff}packages:\r\n    - packages/wa-helpers\r\n    - principles/*\r\n\
             linkWorkspacePackages: deep\r\n",
        ),
        (
            "packages: [a, \"principles/*\"]\n",
            "packages: [packages/wa-helpers, a, \"principles/*\"]\nlinkWorkspacePackages: true\n",
        ),
    ] {
        for (version, needs_npmrc) in [("9.15.0", true), ("10.12.1", false)] {
            let manifest = format!(r#"{{ "packageManager": "pnpm@{version}" }}"#);
            let sandbox = set_up(&[("pnpm-workspace.yaml", before), ("package.json", &manifest)]);
            new(&sandbox, "repo/principles/first").says("pnpm install");
            assert_eq!(sandbox.read("repo/pnpm-workspace.yaml"), after);
            assert_eq!(sandbox.path("repo/.npmrc").exists(), needs_npmrc);
        }
    }

    let unlinked = "packages:\n  - principles/*\nlinkWorkspacePackages: false\n";
    let sandbox = set_up(&[("pnpm-workspace.yaml", unlinked)]);
    new(&sandbox, "repo/principles/first").says("own copy");
}

#[test]
fn a_package_that_yarn_keeps_out_of_node_modules_gets_the_setting_as_its_help() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write(
        "first/package.json",
        r#"{ "dependencies": { "pad": "1" } }"#,
    );
    sandbox.write("first/detector.ts", "import 'pad';");
    sandbox.wa(&["test"]).exits(1).never_says("nodeLinker");
    sandbox.write(".pnp.cjs", "");
    sandbox.wa(&["test"]).exits(1).says("nodeLinker");
}
