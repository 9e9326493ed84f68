//! `wa hook install` and `uninstall`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use wa_common::files::{real_path, slashed};

use crate::hook::{Talk, context, is_whole, prompt};
use crate::support::{Sandbox, WA};

const LOCAL: &str = ".claude/settings.local.json";
const SHARED: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const PI: &str = ".pi/extensions/wellactually.ts";

fn command_in(sandbox: &Sandbox, file: &str) -> String {
    let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let command = &settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"];
    command.as_str().unwrap().to_owned()
}

#[cfg(unix)]
fn shell_with(sandbox: &Sandbox, line: &str) -> Command {
    sandbox.program("/bin/sh", &["-c", line])
}

#[cfg(windows)]
fn shell_with(sandbox: &Sandbox, line: &str) -> Command {
    let mut shell = sandbox.program("cmd", &["/c"]);
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("\"{line}\""));
    shell
}

/// What the agent reads when a shell runs `command` in `folder`, with `wa` on the path.
fn run_by_shell(talk: &Talk, command: &str, folder: &str) -> String {
    let sandbox = &talk.sandbox;
    sandbox.write("payload", talk.payload(prompt("bad")));
    let mut shell = shell_with(sandbox, command);
    shell.current_dir(sandbox.path(folder));
    shell.env("PATH", Path::new(WA).parent().unwrap());
    shell.stdin(fs::File::open(sandbox.path("payload")).unwrap());
    context(&sandbox.run(&mut shell).exits(0))
}

#[test]
fn installing_is_safe_to_repeat_and_uninstalling_leaves_nothing() {
    for (agent, file) in [("claude", LOCAL), ("codex", CODEX), ("pi", PI)] {
        let sandbox = Talk::new().sandbox;
        let install = |flags: &[&str]| sandbox.wa(&[&["hook", "install", agent], flags].concat());
        let first = install(&[]).exits(0).says(file).says("was added");
        assert_eq!(first.out.contains("type /hooks"), agent == "codex");
        let text = sandbox.read(file);
        let wa = slashed(&real_path(Path::new(WA)).unwrap());
        // On Windows a quote may follow the drive.
        let wa = wa.split_once('/').unwrap().1;
        assert!(text.contains(wa));
        install(&[]).exits(0).says("has this hook already");
        assert_eq!(sandbox.read(file), text);

        install(&["-p", "no-bad"]).exits(0).says("was updated");
        let updated = sandbox.read(file);
        assert!(updated.contains("rules/no-bad"));
        assert_eq!(updated.matches(wa).count(), text.matches(wa).count());

        let uninstall = || sandbox.wa(&["hook", "uninstall", agent]).exits(0);
        uninstall().says(file);
        uninstall().says("is not installed");
        assert_eq!(sandbox.root.read_dir().unwrap().count(), 1);
    }
}

#[test]
fn other_keys_and_hooks_keep_their_text() {
    let with_hooks = r#"{
    "z": [1.0,  1e3, 12345678901234567890123, "\u00e9"],
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "echo wa hook" }] }
        ],
        "Stop": []
    },
    "a": {"b":null}
}
"#;
    let as_on_windows = format!("\u{feff}{}", with_hooks.replace('\n', "\r\n"));
    for text in [with_hooks, &as_on_windows, "{\n\t\"model\": \"x\"\n}"] {
        let sandbox = Talk::new().sandbox;
        sandbox.write(LOCAL, text);
        sandbox.wa(&["hook", "install", "claude"]).exits(0);
        let installed = sandbox.read(LOCAL);
        for line in text.lines() {
            assert!(installed.contains(line), "{installed}");
        }
        let has_only_crlf = installed.matches("\r\n").count() == installed.matches('\n').count();
        assert_eq!(has_only_crlf, text.contains('\r'));
        sandbox.wa(&["hook", "uninstall", "claude"]).exits(0);
        assert_eq!(sandbox.read(LOCAL), text);
    }
}

#[test]
fn a_hook_in_the_same_group_stays() {
    let sandbox = Sandbox::new();
    let entries = r#"[{"command":"/old/wa hook -p x"},{"command":"lint"}]"#;
    sandbox.write(
        CODEX,
        format!(r#"{{"hooks":{{"Stop":[{{"hooks":{entries}}}]}}}}"#),
    );
    sandbox.wa(&["hook", "uninstall", "codex"]).exits(0);
    let rest = r#"{"hooks":{"Stop":[{"hooks":[{"command":"lint"}]}]}}"#;
    assert_eq!(sandbox.read(CODEX), rest);
}

#[test]
fn a_file_that_is_not_understood_is_never_overwritten() {
    for (agent, file, text, why) in [
        ("claude", LOCAL, &b"{\n\"a\": 1,\n}"[..], "at line 3"),
        ("claude", LOCAL, b"// note\n{}", "not JSON"),
        ("claude", LOCAL, b"\xff\xfe{\0}\0", "not UTF-8"),
        ("codex", CODEX, b"[]", "does not hold an object"),
        ("codex", CODEX, br#"{"hooks":[]}"#, "not an object"),
        (
            "codex",
            CODEX,
            br#"{"hooks":{"PostToolUse":1}}"#,
            "not a list",
        ),
        ("pi", PI, b"export default () => {};", "did not write it"),
    ] {
        let sandbox = Talk::new().sandbox;
        sandbox.write(file, text);
        let ran = sandbox.wa(&["hook", "install", agent]);
        ran.exits(1).says(file).says(why);
        sandbox.wa(&["hook", "uninstall", agent]);
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), text);
    }
}

#[test]
fn paths_stay_paths_for_a_shell() {
    let odd = if cfg!(windows) {
        "-it's a (b) & c; ^d, e=f"
    } else {
        r#"-it's a "$(echo x)" `y` \ $HOME; *"#
    };
    for (flags, file) in [(&[][..], LOCAL), (&["--shared"], SHARED)] {
        let talk = Talk::new();
        let sandbox = &talk.sandbox;
        fs::rename(sandbox.path("rules"), sandbox.path(odd)).unwrap();
        let install = ["hook", "install", "claude", "-p", &format!("./{odd}")];
        sandbox.wa(&[&install, flags].concat()).exits(0);
        let message = run_by_shell(&talk, &command_in(sandbox, file), ".");
        assert!(is_whole(&message));
        sandbox.wa(&["hook", "uninstall", "claude"]).exits(0);
        assert!(!sandbox.path(file).exists());
    }
}

#[test]
fn the_program_may_lie_in_a_folder_with_a_space() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    let copy = sandbox.root.join(Path::new(WA).file_name().unwrap());
    // A copy that was just written cannot be started while another test's child has it open.
    fs::hard_link(WA, &copy)
        .or_else(|_| fs::copy(WA, &copy).map(drop))
        .unwrap();
    let mut install = sandbox.program(copy.to_str().unwrap(), &["hook", "install", "codex"]);
    sandbox.run(&mut install).exits(0);
    let command = command_in(sandbox, CODEX);
    assert!(command.contains("my café/wa"), "{command}");
    assert!(is_whole(&run_by_shell(&talk, &command, ".")));
}

#[test]
fn a_shared_setting_works_in_any_folder_of_a_clone() {
    for (agent, file) in [("claude", SHARED), ("codex", CODEX)] {
        let talk = Talk::new();
        let sandbox = &talk.sandbox;
        sandbox.write("app/src/a.ts", "");
        let flags = ["--shared", "--project", "app", "-p"];
        let install =
            |path| sandbox.wa(&[&["hook", "install", agent], &flags[..], &[path]].concat());
        install("rules").exits(1).says("outside the project");
        fs::rename(sandbox.path("rules"), sandbox.path("app/rules")).unwrap();
        install("app/rules").exits(0);
        fs::rename(sandbox.path("app"), sandbox.path("clone")).unwrap();
        let command = command_in(sandbox, &format!("clone/{file}"));
        assert_eq!(command, format!("wa hook --shared {agent} -p rules"));
        assert!(is_whole(&run_by_shell(&talk, &command, "clone/src")));
    }
}

#[test]
fn a_setup_that_is_probably_wrong_gets_a_warning() {
    let sandbox = Sandbox::new();
    let local = sandbox.wa(&["hook", "install", "claude"]).exits(0);
    local.says("there is no principle").never_says("both run");
    let shared = sandbox.wa(&["hook", "install", "claude", "--shared"]);
    shared.exits(0).says("settings.local.json has the hook too");
    let removed = sandbox.wa(&["hook", "uninstall", "claude"]);
    removed.exits(0).says(LOCAL).says(SHARED);
}
