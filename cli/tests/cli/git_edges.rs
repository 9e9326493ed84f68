//! Repositories whose work tree is no plain copy of a commit, and git's variables and links.

use serde_json::{Value, json};

use crate::support::*;

const HANDLERS: &str = "
    onWrite({ globs: ['*.ts'], *detect(event) {
      yield* event.written.filter(({ text }) => text !== '');
      yield* event.removed;
    } });
    onDelete({ detect: () => [{}] });";

/// A repository with two old lines in `a.ts`, in which `script` has run.
fn after(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("../echo", HANDLERS);
    let start = r"git config --global user.name t; git config --global user.email t@t
        ci() { git add -A; git commit -qm c; }
        git init -qb main; printf 'old\nok\n' >a.ts; ci";
    shell(&sandbox, &format!("{start}\n{script}"));
    sandbox
}

/// In `script`, `$WA` is the binary and `$ECHO` the principle.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let mut command = sandbox.program("sh", &["-ec", script]);
    command.env("WA", WA).env("ECHO", sandbox.path("../echo"));
    sandbox.run(&mut command).exits(0)
}

fn lines(findings: &Value) -> String {
    let mut text = String::new();
    for finding in findings.as_array().unwrap() {
        if let Some(line) = finding["line"].as_u64() {
            let sign = if finding["removed"] == true { '-' } else { '+' };
            text += &format!(" {sign}{line}");
        }
    }
    text
}

/// The events and the skipped files of `wa try --git`, which runs after `start`.
#[track_caller]
fn tried(sandbox: &Sandbox, start: &str, revision: &str) -> Vec<String> {
    let script = format!(r#"{start} "$WA" try -p "$ECHO" --json --git {revision}"#);
    let report = shell(sandbox, &script).json();
    let mut all = Vec::new();
    for event in report["events"].as_array().unwrap() {
        let kind = event["event"].as_str().unwrap();
        let path = event["path"].as_str().unwrap();
        all.push(format!(
            "{kind} {path}{}",
            lines(&event["results"][0]["findings"])
        ));
    }
    for skipped in report["skipped"].as_array().unwrap() {
        all.push(format!("skip {}", skipped["path"].as_str().unwrap()));
    }
    all
}

/// The samples of `wa probe`, and its reasons for skipping.
#[track_caller]
fn probed(sandbox: &Sandbox, start: &str, arguments: &str) -> Vec<String> {
    let script = format!(r#"{start} "$WA" probe -p "$ECHO" --json {arguments}"#);
    let report = shell(sandbox, &script).json();
    let mut all = Vec::new();
    for sample in report["principles"][0]["samples"].as_array().unwrap() {
        all.push(sample["path"].as_str().unwrap().to_owned() + &lines(&sample["findings"]));
    }
    for skipped in report["skipped"].as_array().unwrap() {
        all.push(skipped["reason"].as_str().unwrap().to_owned());
    }
    all
}

#[test]
fn where_a_shallow_clone_ends_nothing_counts_as_written() {
    let sandbox = after(
        r#"echo 3 >>a.ts; ci; echo 4 >>a.ts; ci
        for n in 2 3; do git clone -q --depth $n --no-local . ../depth$n; done"#,
    );
    let found = probed(&sandbox, "", "../depth2 --commits 9");
    assert_eq!(found[0], "a.ts +4");
    assert!(
        found[1].contains("shallow clone") && found.len() == 2,
        "{found:?}"
    );
    assert_eq!(
        probed(&sandbox, "", "../depth3 --commits 9"),
        ["a.ts +1 +2", "a.ts +3", "a.ts +4"]
    );
}

#[test]
fn a_clone_without_blobs_says_what_it_lacks_and_fetches_nothing() {
    let sandbox = after(
        r#"cp -r "$ECHO" own; ci; echo 3 >>a.ts; echo >>own/detector.ts; echo b >b.ts; ci
        git config uploadpack.allowFilter true
        git clone -q --no-local --filter=blob:none . ../copy"#,
    );
    let before = sandbox.tree("../copy");
    assert_eq!(
        tried(&sandbox, "cd ../copy;", "HEAD~1"),
        ["write b.ts +1", "skip a.ts", "skip own/detector.ts"]
    );
    let found = probed(&sandbox, "", "../copy --commits 1");
    assert_eq!(found[0], "b.ts +1");
    assert!(
        found[1].contains("git does not have its content"),
        "{found:?}"
    );
    sandbox
        .wa(&["probe", ".", "-p", "../copy/own", "--against", "HEAD~1"])
        .says("lacks the content of own/detector.ts")
        .never_says("did not exist");
    assert_eq!(sandbox.tree("../copy"), before);
}

#[test]
fn what_git_does_to_a_file_when_it_stores_it_is_no_change() {
    let sandbox = after(
        r"git config filter.r.clean 'tr a-z n-za-m'; git config core.autocrlf true
        printf 'a.ts filter=r\nid.ts ident\n' >.gitattributes
        printf '$Id: 1 $\r\nb\r\n' >id.ts; printf 'a\r\nb\nc\r\n' >mixed.ts
        git add --renormalize .; ci; touch -t 200101010000 *.ts",
    );
    assert_eq!(tried(&sandbox, "", ""), [""; 0]);
    assert_eq!(
        tried(&sandbox, "for file in *.ts; do echo new >>$file; done;", ""),
        ["write id.ts +3", "write mixed.ts +4", "skip a.ts"]
    );
}

#[test]
fn a_sparse_checkout_and_an_overlooked_file_give_what_git_has() {
    let sandbox = after(
        "mkdir x y; echo x >x/a.ts; echo y >y/a.ts; ci; echo 2 >>x/a.ts; echo 3 >>a.ts; ci
        git sparse-checkout set y; git update-index --assume-unchanged a.ts; echo 4 >>a.ts",
    );
    assert_eq!(
        tried(&sandbox, "", "HEAD~1"),
        ["write a.ts +3", "write x/a.ts +2"]
    );
}

#[test]
fn the_folder_decides_which_repository_is_read() {
    let sandbox = after(
        r#"mkdir sub; echo b >sub/b.ts; ci; git worktree add -q ../linked
        echo 2 >>../linked/sub/b.ts
        git init -q ../other; cd ../other; echo o >o.ts; ci"#,
    );
    let in_hook = r#"export GIT_DIR="$PWD/.git/worktrees/linked"
        export GIT_INDEX_FILE="$GIT_DIR/index"; cd ../linked/sub;"#;
    assert_eq!(tried(&sandbox, in_hook, ""), ["write sub/b.ts +2"]);
    let named = r#"export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD" GIT_ICASE_PATHSPECS=1;"#;
    assert_eq!(probed(&sandbox, named, "../other --commits 1"), ["o.ts +1"]);
    let apart = "mv .git ../apart; echo 3 >>a.ts; GIT_DIR=../apart GIT_WORK_TREE=.";
    assert_eq!(tried(&sandbox, apart, ""), ["write a.ts +3"]);
}

#[test]
fn a_link_to_a_subfolder_is_probed_as_that_folder() {
    let sandbox = after(r#"mkdir sub; echo s >sub/s.ts; ci; ln -s "$PWD/sub" ../link"#);
    assert_eq!(probed(&sandbox, "", "../link --commits 1"), ["sub/s.ts +1"]);
    assert_eq!(probed(&sandbox, "", "../link"), probed(&sandbox, "", "sub"));
}

#[test]
fn a_folder_that_becomes_a_link_loses_its_files() {
    let sandbox = after("mkdir sub; echo s >sub/s.ts; ci; mv sub ../moved; ln -s ../moved sub");
    assert_eq!(tried(&sandbox, "", ""), ["delete sub/s.ts", "skip sub"]);
    assert!(!probed(&sandbox, "", ".").concat().contains("s.ts"));
}

#[test]
fn against_follows_links_as_they_were() {
    let sandbox = after(
        r#"cp -r "$ECHO" real; mv real/detector.ts real/code.ts; ln -s code.ts real/detector.ts
        cp -r "$ECHO" next; sed 's/\*\.ts/*.js/' "$ECHO/detector.ts" >next/detector.ts
        ln -s real inner; cp -R real 'No Id'; ci; cp next/detector.ts No*/code.ts
        cp next/detector.ts real/code.ts; rm inner; ln -s next inner; ln -s "$PWD"/No* ../outer"#,
    );
    sandbox.write("../app/a.ts", "a");
    for principle in ["real", "inner", "../outer"] {
        let report = sandbox
            .wa(&[
                "probe",
                "../app",
                "--json",
                "-p",
                principle,
                "--against",
                "HEAD",
            ])
            .exits(0)
            .json();
        let lost = each(&report["principles"][0]["lost"], "path");
        assert_eq!(lost, json!(["a.ts"]), "{principle}");
    }
}

#[test]
fn a_named_pipe_among_gits_files_gives_a_timeout() {
    let sandbox = after("echo 3 >>a.ts; mkdir sub; mkfifo sub/.gitignore");
    let fails = |arguments: &str| {
        let script = format!(r#"! WELLACTUALLY_GIT_TIMEOUT=0.5 timeout 60 "$WA" {arguments}"#);
        let ran = shell(&sandbox, &script);
        ran.says("took longer than 0.5 s").says("named pipe");
    };
    fails(r#"try -p "$ECHO" --git"#);
    fails(r#"probe . -p "$ECHO""#);
    fails("test");
    shell(&sandbox, "rm -r .git");
    fails(r#"probe . -p "$ECHO""#);
}

#[test]
fn outside_git_the_nearest_ignore_rule_decides() {
    let sandbox = after(
        r"rm -r .git; echo '*.ts' >.gitignore; mkdir sub; echo '!b.ts' >sub/.gitignore
        printf b >sub/b.ts; printf c >sub/c.ts",
    );
    assert_eq!(probed(&sandbox, "", "."), ["sub/b.ts +1"]);
}
