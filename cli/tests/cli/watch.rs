//! Watch mode, on real file operations. To show that a change starts no run, a test changes
//! another principle afterwards, and expects only that one in the next round.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

/// Only a watcher that misses a change waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watcher {
    child: Child,
    rounds: Receiver<Value>,
    /// The latest verdict on each principle.
    state: BTreeMap<String, bool>,
}

impl Watcher {
    fn spawn(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, rounds) = mpsc::channel();
        std::thread::spawn(move || {
            for line in stdout.lines().map_while(Result::ok) {
                if sender.send(serde_json::from_str(&line).unwrap()).is_err() {
                    break;
                }
            }
        });
        let mut watcher = Self {
            child,
            rounds,
            state: BTreeMap::new(),
        };
        watcher.round();
        watcher
    }

    fn start(sandbox: &Sandbox) -> Self {
        Self::spawn(&mut sandbox.command(&["test", "--watch", "--json"]))
    }

    /// The ids that ran in the next round.
    #[track_caller]
    fn round(&mut self) -> Value {
        let round = self
            .rounds
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| panic!("no round came after {:?}", self.state));
        for path in round["removed"].as_array().unwrap() {
            self.state.remove(path.as_str().unwrap());
        }
        for principle in round["principles"].as_array().unwrap() {
            self.state.insert(
                principle["path"].as_str().unwrap().to_owned(),
                principle["ok"] == true,
            );
        }
        each(&round["principles"], "id")
    }

    /// Waits until the verdicts are these. A change of many steps may take more than one round.
    #[track_caller]
    fn settles_on(&mut self, wanted: &[(&str, bool)]) {
        let wanted: BTreeMap<String, bool> = wanted
            .iter()
            .map(|(path, ok)| (path.to_string(), *ok))
            .collect();
        assert_ne!(self.state, wanted, "there is no change to wait for");
        while self.state != wanted {
            self.round();
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Replaces a file in one step, as careful editors do.
fn save(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write("../saving", text);
    // On Windows this tries again while wa has the file open, as an editor does.
    let saved = tempfile::TempPath::try_from_path(sandbox.path("../saving")).unwrap();
    wa_common::files::rename_over(saved, &sandbox.path(path)).unwrap();
}

fn broken() -> String {
    DETECTOR.replace("bad", "worse")
}

#[test]
fn saving_by_rename_reruns_that_principle_every_time() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let mut watcher = Watcher::start(&sandbox);
    for round in 0..6 {
        let passes = round % 2 == 1;
        let text = if passes { DETECTOR } else { &broken() };
        save(&sandbox, "two/detector.ts", text);
        assert_eq!(watcher.round(), json!(["two"]));
        assert_eq!(watcher.state["two"], passes);
    }
}

#[test]
fn reading_swap_files_and_unchanged_saves_start_no_run() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let mut watcher = Watcher::start(&sandbox);
    sandbox.read("one/detector.ts");
    save(&sandbox, "one/detector.ts", DETECTOR);
    for name in [
        "one/.detector.ts.swp",
        "one/detector.ts~",
        "one/4913",
        "one/#detector.ts#",
        "one/node_modules/x/y.js",
        "notes.txt",
    ] {
        sandbox.write(name, "x");
    }
    save(&sandbox, "two/principle.md", "no title");
    assert_eq!(watcher.round(), json!(["two"]));
}

#[test]
fn an_answer_that_is_saved_changed_or_deleted_reruns_its_principle() {
    let sandbox = Sandbox::with(&["one", "two"]);
    sandbox.write("a.ts", "bad");
    let mut watcher = Watcher::start(&sandbox);
    for (flag, passes) in [("--wrong", false), ("--right", true), ("--wrong", false)] {
        sandbox
            .wa(&["triage", "-p", "one", flag, "a.ts:1"])
            .exits(0);
        watcher.settles_on(&[("one", passes), ("two", true)]);
    }
    std::fs::remove_dir_all(sandbox.path("one/.triage")).unwrap();
    watcher.settles_on(&[("one", true), ("two", true)]);
}

#[test]
fn new_files_folders_and_principles_are_seen() {
    let sandbox = Sandbox::with(&["one"]);
    let mut watcher = Watcher::start(&sandbox);
    sandbox.write(
        "one/deep/er/new.test.ts",
        format!("{IMPORTS}test('x', () => expect(1).toBe(2));"),
    );
    watcher.settles_on(&[("one", false)]);
    fs::remove_dir_all(sandbox.path("one/deep")).unwrap();
    watcher.settles_on(&[("one", true)]);
    sandbox.write("one/deep/er/new.test.ts", "(");
    watcher.settles_on(&[("one", false)]);
    sandbox.principle("group/below/two");
    watcher.settles_on(&[("one", false), ("group/below/two", true)]);
}

#[test]
fn a_fixture_reruns_its_principle() {
    let sandbox = Sandbox::with(&["one", "two"]);
    sandbox.write("one/fixtures/app/a.txt", "a");
    let mut watcher = Watcher::start(&sandbox);
    save(&sandbox, "one/fixtures/app/a.txt", "b");
    assert_eq!(watcher.round(), json!(["one"]));
}

#[test]
fn a_file_that_looks_like_an_editors_reruns_when_the_run_reads_it() {
    let sandbox = Sandbox::with(&["one"]);
    let with_project = |project: &str| {
        let call = format!("detect(write('a.ts', 'x'), {{ project: '{project}' }})");
        format!("{IMPORTS}test('p', () => expect({call}).toEqual([]));")
    };
    sandbox.write("one/fixtures/app/db.bak", "x");
    sandbox.write("one/project.test.ts", with_project("fixtures/app"));
    let mut watcher =
        Watcher::spawn(&mut sandbox.command(&["test", "--watch", "--json", "--strict"]));
    for (path, contents) in [
        ("one/no.tmp.test.ts", &b"("[..]),
        ("one/fixtures/.env", b"x"),
        ("one/notes.bak", b"\xff"),
    ] {
        sandbox.write(path, contents);
        watcher.settles_on(&[("one", false)]);
        fs::remove_file(sandbox.path(path)).unwrap();
        watcher.settles_on(&[("one", true)]);
    }
    fs::remove_file(sandbox.path("one/fixtures/app/db.bak")).unwrap();
    watcher.settles_on(&[("one", false)]);
}

#[cfg(unix)]
#[test]
fn a_package_that_is_linked_elsewhere_or_moved_away_reruns() {
    let sandbox = Sandbox::with(&["one"]);
    for (copy, code) in [("good", "export {};"), ("bad", "(")] {
        sandbox.write(
            &format!(".store/{copy}/package.json"),
            r#"{ "name": "kit", "version": "1.0.0" }"#,
        );
        sandbox.write(&format!(".store/{copy}/index.js"), code);
    }
    let link = |path: &str, target: &str| {
        std::os::unix::fs::symlink(target, sandbox.path("../linking")).unwrap();
        fs::rename(sandbox.path("../linking"), sandbox.path(path)).unwrap();
    };
    fs::create_dir(sandbox.path("node_modules")).unwrap();
    link(".store/current", "good");
    link("node_modules/kit", "../.store/current");
    sandbox.write("one/package.json", r#"{ "dependencies": { "kit": "*" } }"#);
    sandbox.write("one/detector.ts", format!("import 'kit';\n{DETECTOR}"));
    let mut watcher = Watcher::start(&sandbox);
    link(".store/current", "bad");
    watcher.settles_on(&[("one", false)]);
    link("node_modules/kit", "../.store/good");
    watcher.settles_on(&[("one", true)]);
    fs::rename(sandbox.path("node_modules"), sandbox.path(".away")).unwrap();
    watcher.settles_on(&[("one", false)]);
}

#[test]
fn allowing_a_warning_in_the_repository_reruns() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("one/fixtures/.env", "x");
    let mut watcher =
        Watcher::spawn(&mut sandbox.command(&["test", "--watch", "--json", "--strict"]));
    save(
        &sandbox,
        "package.json",
        r#"{ "wa": { "allow": ["hidden-fixture"] } }"#,
    );
    watcher.settles_on(&[("one", true)]);
}

#[test]
fn a_renamed_principle_is_watched_under_its_new_name() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let mut watcher = Watcher::start(&sandbox);
    fs::rename(sandbox.path("two"), sandbox.path("three")).unwrap();
    watcher.settles_on(&[("one", true), ("three", true)]);
    sandbox.write("three/detector.ts", broken());
    watcher.settles_on(&[("one", true), ("three", false)]);
}

#[test]
fn a_deleted_principle_is_watched_again_when_it_comes_back() {
    let sandbox = Sandbox::with(&["one", "two"]);
    sandbox.write("two/detector.ts", broken());
    let mut watcher = Watcher::start(&sandbox);
    fs::remove_dir_all(sandbox.path("one")).unwrap();
    watcher.settles_on(&[("two", false)]);
    sandbox.principle("one");
    watcher.settles_on(&[("one", true), ("two", false)]);
    sandbox.write("one/detector.ts", broken());
    watcher.settles_on(&[("one", false), ("two", false)]);
}

#[test]
fn what_was_broken_or_missing_at_the_start_can_be_fixed() {
    let sandbox = Sandbox::with(&["all/one", "all/other", "all/two"]);
    for id in ["one", "two"] {
        sandbox.write(
            &format!("all/{id}/detector.ts"),
            format!("import 'kit';\n{DETECTOR}"),
        );
        sandbox.write(
            &format!("all/{id}/package.json"),
            r#"{ "dependencies": { "kit": "*" } }"#,
        );
    }
    sandbox.write("package.json", r#"{ "workspaces": ["packages/*"] }"#);
    fs::remove_file(sandbox.path("all/other/principle.md")).unwrap();
    // The package lies outside the watched path.
    let mut watcher = Watcher::spawn(&mut sandbox.command(&["test", "--watch", "--json", "all"]));
    sandbox.write("all/other/principle.md", ADVICE);
    watcher.settles_on(&[("all/one", false), ("all/other", true), ("all/two", false)]);
    sandbox.write(
        "packages/kit/package.json",
        r#"{ "name": "kit", "version": "1.0.0", "main": "src/index.ts" }"#,
    );
    sandbox.write("packages/kit/src/index.ts", "export {};");
    watcher.settles_on(&[("all/one", true), ("all/other", true), ("all/two", true)]);
    save(&sandbox, "packages/kit/src/index.ts", "(");
    watcher.settles_on(&[("all/one", false), ("all/other", true), ("all/two", false)]);
    save(&sandbox, "packages/kit/src/index.ts", "export {};");
    assert_eq!(watcher.round(), json!(["one", "two"]));
}

#[test]
fn a_branch_switch_that_changes_hundreds_of_files() {
    let sandbox = Sandbox::with(&["kept"]);
    sandbox.commit();
    let ids: Vec<String> = (0..12)
        .map(|number| format!("new/principle-{number}"))
        .collect();
    for id in &ids {
        sandbox.principle(id);
        for number in 0..30 {
            sandbox.write(&format!("{id}/fixtures/{number}.txt"), "x");
        }
    }
    sandbox.write("kept/detector.ts", broken());
    sandbox.commit();
    let mut watcher = Watcher::start(&sandbox);
    sandbox.git(&["checkout", "--quiet", "HEAD~1"]);
    watcher.settles_on(&[("kept", true)]);
    sandbox.git(&["checkout", "--quiet", "-"]);
    let mut wanted = vec![("kept", false)];
    for id in &ids {
        wanted.push((id, true));
    }
    watcher.settles_on(&wanted);
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_during_a_run_is_not_lost_and_a_stuck_detector_ends_with_its_round() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let mut watcher = Watcher::start(&sandbox);
    let stuck = DETECTOR.replace(
        "*detect(event) {",
        "*detect(event) { 'a'.repeat(8e6).indexOf('a'.repeat(1e5) + 'b');",
    );
    save(&sandbox, "one/detector.ts", &stuck);
    let saved = std::time::Instant::now();
    while children_of(&watcher.child).is_empty() {
        assert!(saved.elapsed() < PATIENCE, "no run started");
        std::thread::yield_now();
    }
    save(&sandbox, "two/detector.ts", &broken());
    assert_eq!(watcher.round(), json!(["one"]));
    assert_eq!(watcher.round(), json!(["two"]));
    assert!(!watcher.state["one"]);
    assert!(!watcher.state["two"]);
    assert!(children_of(&watcher.child).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn it_goes_on_when_its_binary_is_replaced() {
    let sandbox = Sandbox::with(&["one"]);
    // Another process copies it, so that no thread of this one holds it open for writing.
    sandbox
        .run(&mut sandbox.program("cp", &[WA, "../wa"]))
        .exits(0);
    let copy = sandbox.path("../wa");
    let mut watcher = Watcher::spawn(
        &mut sandbox.program(copy.to_str().unwrap(), &["test", "--watch", "--json"]),
    );
    save(&sandbox, "../wa", "no program");
    save(
        &sandbox,
        "one/detector.ts",
        &format!("// changed\n{DETECTOR}"),
    );
    assert_eq!(watcher.round(), json!(["one"]));
    assert!(watcher.state["one"]);
}

#[test]
fn polling_sees_changes_too() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let mut watcher =
        Watcher::spawn(&mut sandbox.command(&["test", "--watch", "--json", "--poll"]));
    save(&sandbox, "two/detector.ts", &broken());
    assert_eq!(watcher.round(), json!(["two"]));
    sandbox.principle("three");
    watcher.settles_on(&[("one", true), ("two", false), ("three", true)]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces, to lower the limit for one process; .ci/run runs it"]
fn at_the_systems_watch_limit_it_says_so_and_polls() {
    let sandbox = Sandbox::with(&["one", "two"]);
    let script = r#"echo 2 > /proc/sys/user/max_inotify_watches && exec "$0" test --watch --json"#;
    let mut watcher = Watcher::spawn(&mut sandbox.program(
        "unshare",
        &["--user", "--map-root-user", "sh", "-c", script, WA],
    ));
    let said = BufReader::new(watcher.child.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(
        said.contains("watch limit") && said.contains("poll"),
        "{said}"
    );
    save(&sandbox, "two/detector.ts", &broken());
    assert_eq!(watcher.round(), json!(["two"]));
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_130() {
    let sandbox = Sandbox::with(&["one"]);
    let mut watcher = Watcher::start(&sandbox);
    sandbox
        .run(&mut sandbox.program("sh", &["-c", &format!("kill -INT {}", watcher.child.id())]))
        .exits(0);
    assert_eq!(watcher.child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_packages_tests_are_watched_and_count_while_it_is_imported() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("package.json", r#"{ "workspaces": ["kit"] }"#);
    sandbox.write(
        "kit/package.json",
        r#"{ "name": "kit", "version": "1.0.0", "main": "index.ts" }"#,
    );
    sandbox.write("kit/index.ts", "export const a = 1;");
    sandbox.write("one/package.json", r#"{ "dependencies": { "kit": "*" } }"#);
    let importing = format!("import 'kit'; {DETECTOR}");
    sandbox.write("one/detector.ts", &importing);
    let mut watcher = Watcher::start(&sandbox);

    let test = "import { expect, test } from 'vitest'; import { a } from './index';
        test('a', () => expect(a).toBe(1));";
    save(&sandbox, "kit/a.test.ts", test);
    watcher.settles_on(&[("kit", true), ("one", true)]);
    save(&sandbox, "kit/index.ts", "export const a = 2;");
    watcher.settles_on(&[("kit", false), ("one", true)]);
    save(&sandbox, "one/detector.ts", DETECTOR);
    watcher.settles_on(&[("kit", true), ("one", true)]);
    save(&sandbox, "one/detector.ts", &importing);
    watcher.settles_on(&[("kit", false), ("one", true)]);
    fs::remove_file(sandbox.path("kit/a.test.ts")).unwrap();
    watcher.settles_on(&[("one", true)]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_failures_of_the_last_round_are_cleared_from_the_screen_and_its_scrollback() {
    const CLEAR_SCROLLBACK: &str = "\u{1b}[3J";
    let sandbox = Sandbox::with(&["one"]);
    let failing = "test('fails', () => expect('old failure').toBe(1));\n".repeat(9);
    sandbox.write("one/detector.test.ts", [IMPORTS, &failing].concat());
    let command = sandbox.command(&["test", "--watch"]);
    let (mut terminal, mut child) = crate::terminal::Terminal::spawn(command);
    let first = terminal.read_until("q to quit");
    assert!(first.contains("old failure") && !first.contains(CLEAR_SCROLLBACK));

    save(&sandbox, "one/detector.test.ts", &[IMPORTS, TESTS].concat());
    let second = terminal.read_until("q to quit");
    assert!(second.contains(CLEAR_SCROLLBACK), "{second}");
    assert!(!second.contains("old failure"), "{second}");
    child.kill().unwrap();
    child.wait().unwrap();
}
