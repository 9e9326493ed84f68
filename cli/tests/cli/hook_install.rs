//! `wa hook install` and `uninstall`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use wa_common::files::{real_path, slashed};

use crate::hook::{Talk, context, is_whole, prompt};
use crate::support::{Sandbox, WA};

pub const LOCAL: &str = ".claude/settings.local.json";
pub const SHARED: &str = ".claude/settings.json";
pub const CODEX: &str = ".codex/hooks.json";
pub const PI: &str = ".pi/extensions/wellactually.ts";
const COPILOT: &str = ".github/hooks/wellactually.local.json";
const OPENCODE: &str = ".opencode/plugins/wellactually.js";
pub const PRIVATE_FILES: [(&str, &str); 5] = [
    ("claude", LOCAL),
    ("codex", CODEX),
    ("copilot", COPILOT),
    ("opencode", OPENCODE),
    ("pi", PI),
];

pub fn command_in(sandbox: &Sandbox, file: &str) -> String {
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
pub fn run_by_shell(talk: &Talk, command: &str, folder: &str) -> String {
    let sandbox = &talk.sandbox;
    sandbox.write("payload", talk.payload(prompt("bad")));
    let mut shell = shell_with(sandbox, command);
    shell.current_dir(sandbox.path(folder));
    shell.env("PATH", Path::new(WA).parent().unwrap());
    shell.stdin(fs::File::open(sandbox.path("payload")).unwrap());
    context(&sandbox.run(&mut shell).exits(0))
}

/// A file that this process has written cannot be started while another test's child has it open,
/// so on Unix `cp` writes it.
fn copy_wa(to: &Path) {
    if cfg!(unix) {
        assert!(
            Command::new("cp")
                .arg(WA)
                .arg(to)
                .status()
                .unwrap()
                .success()
        );
    } else {
        fs::copy(WA, to).unwrap();
    }
}

#[test]
fn installing_is_safe_to_repeat_and_uninstalling_leaves_nothing() {
    for (agent, file) in PRIVATE_FILES {
        let sandbox = Talk::new().sandbox;
        let install = |flags: &[&str]| sandbox.wa(&[&["hook", "install", agent], flags].concat());
        let first = install(&[]).exits(0).says(file).says("was added");
        assert_eq!(
            first.out.contains("trust"),
            !["claude", "opencode"].contains(&agent)
        );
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
        "Notification": []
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
    copy_wa(&copy);
    let mut install = sandbox.program(copy.to_str().unwrap(), &["hook", "install", "codex"]);
    sandbox.run(&mut install).exits(0);
    let command = command_in(sandbox, CODEX);
    assert!(command.contains("my café/wa"), "{command}");
    assert!(is_whole(&run_by_shell(&talk, &command, ".")));
}

#[cfg(unix)]
#[test]
fn the_setting_outlasts_an_upgrade_by_pnpm() {
    let sandbox = Talk::new().sandbox;
    let store = sandbox.path("node_modules/.pnpm");
    let package = store.join("wa-linux@1.0.0/node_modules/wa-linux");
    for folder in [&package, &store.join("node_modules")] {
        fs::create_dir_all(folder).unwrap();
    }
    std::os::unix::fs::symlink(&package, store.join("node_modules/wa-linux")).unwrap();
    let copy = package.join("wa");
    copy_wa(&copy);
    let mut install = sandbox.program(copy.to_str().unwrap(), &["hook", "install", "codex"]);
    sandbox
        .run(&mut install)
        .exits(0)
        .says(".pnpm/node_modules/wa-linux/wa");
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
        assert_eq!(
            command,
            format!("wa hook --shared {agent} -p rules ; exit 0")
        );
        assert!(is_whole(&run_by_shell(&talk, &command, "clone/src")));
    }
}

#[test]
fn by_default_the_folders_of_principles_are_named_and_never_the_project() {
    let sandbox = Sandbox::new();
    let install = || {
        sandbox
            .wa(&["hook", "install", "claude", "--shared"])
            .exits(0)
    };
    install().says("there is no principle in principles yet");
    assert!(command_in(&sandbox, SHARED).ends_with("claude -p principles ; exit 0"));
    for folder in ["rules/one", "rules/two", "at-the-top"] {
        sandbox.principle(folder);
    }
    install().never_says("there is no principle");
    assert!(command_in(&sandbox, SHARED).ends_with("claude -p at-the-top -p rules ; exit 0"));
}

#[cfg(unix)]
#[test]
fn an_installed_command_succeeds_without_wa_and_without_its_principles() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox
        .wa(&["hook", "install", "claude", "--shared"])
        .exits(0);
    let command = command_in(sandbox, SHARED);
    let mut without_wa = shell_with(sandbox, &command);
    sandbox.run(without_wa.env("PATH", "/nowhere")).exits(0);
    fs::remove_dir_all(sandbox.path("rules")).unwrap();
    assert_eq!(run_by_shell(&talk, &command, "."), "");
}

#[test]
fn a_command_that_the_user_wrote_around_the_hook_stays() {
    for line in [
        "wa hook -p rules && ./format.sh",
        "wa hook -p rules;./format.sh",
        "wa hook -p rules 2>>errors.txt",
        "wa hook | tee answers",
        "wa hook -p rules # ask before you change this",
        "wa hook -p $(cat chosen)",
        "wa hook\n./format.sh",
        "./format.sh && wa hook -p rules ; exit 0",
        "WELLACTUALLY_GIT=0 wa hook",
    ] {
        let sandbox = Talk::new().sandbox;
        let group = serde_json::json!([{ "hooks": [{ "type": "command", "command": line }] }]);
        let text = serde_json::json!({ "hooks": { "PostToolUse": group } });
        sandbox.write(LOCAL, text.to_string());
        sandbox.wa(&["hook", "install", "claude"]).exits(0);
        let removed = sandbox.wa(&["hook", "uninstall", "claude"]).exits(0);
        removed.says("a command of your own");
        assert_eq!(
            serde_json::from_str::<Value>(&sandbox.read(LOCAL)).unwrap(),
            text
        );
    }
}

#[test]
fn an_edited_script_is_neither_replaced_nor_deleted() {
    let edits: [fn(&str) -> String; 3] = [
        |text| text.replace("30_000", "60_000"),
        |text| text.replace(r#""hook""#, r#""hook","--log","mine""#),
        |text| format!("{text}console.log(1);\n"),
    ];
    for (agent, file) in [("pi", PI), ("opencode", OPENCODE)] {
        let sandbox = Talk::new().sandbox;
        let run = |command| sandbox.wa(&["hook", command, agent]);
        run("install").exits(0);
        let written = sandbox.read(file);
        for edited in edits.map(|edit| edit(&written)) {
            sandbox.write(file, &edited);
            run("install").exits(1).says("it was edited");
            run("uninstall").exits(1).says("it was edited");
            assert_eq!(sandbox.read(file), edited);
        }
        sandbox.write(file, format!("\u{feff}{}", written.replace('\n', "\r\n")));
        run("install").exits(0).says("has this hook already");
    }
}

#[test]
fn the_extension_of_the_first_release_is_replaced_unless_it_was_edited() {
    let sandbox = Talk::new().sandbox;
    let released = include_str!("../fixtures/hook-0.1.0/pi-extension.txt");
    sandbox.write(PI, released.replace("30_000", "60_000"));
    sandbox.wa(&["hook", "install", "pi"]).exits(1);
    sandbox.write(PI, released);
    sandbox
        .wa(&["hook", "status"])
        .says("lacks the end-of-turn hook");
    sandbox
        .wa(&["hook", "install", "pi"])
        .exits(0)
        .says("was updated");
}

#[test]
fn a_users_own_setting_is_apart_from_the_projects() {
    for (agent, file) in [
        ("claude", "../.claude/settings.json"),
        ("codex", "../.codex/hooks.json"),
        ("copilot", "../.copilot/hooks/wellactually.json"),
        ("opencode", "../.config/opencode/plugins/wellactually.js"),
        ("pi", "../.pi/agent/extensions/wellactually.ts"),
    ] {
        let sandbox = Talk::new().sandbox;
        let run = |words: &[&str]| sandbox.wa(&[&["hook"], words, &[agent]].concat());
        run(&["install", "--user"]).exits(1).says("-p");
        run(&["install", "--user", "--shared", "-p", "rules"]).exits(1);
        run(&["install", "--user", "-p", "rules"]).exits(0);
        assert_eq!(sandbox.root.read_dir().unwrap().count(), 1);
        run(&["uninstall"]).exits(0).says("is not installed");
        assert!(sandbox.read(file).contains("my café/rules"));
        run(&["uninstall", "--user"]).exits(0).says("deleted");
        assert!(!sandbox.path(file).exists());
    }
}

#[test]
fn a_huge_file_of_settings_is_refused() {
    let sandbox = Talk::new().sandbox;
    sandbox.write(LOCAL, format!(r#"{{"a":[{}0]}}"#, "0,".repeat(7 << 20)));
    for command in ["install", "uninstall"] {
        sandbox
            .wa(&["hook", command, "claude"])
            .exits(1)
            .says("larger than 1 MiB");
    }
    let entries = vec![serde_json::json!({ "command": "wa hook" }); 40_000];
    sandbox.write(
        LOCAL,
        serde_json::json!({ "hooks": { "Stop": [{ "hooks": entries }] } }).to_string(),
    );
    sandbox
        .wa(&["hook", "install", "claude"])
        .exits(1)
        .says("more than 100 times");
}

#[test]
fn settings_with_the_same_principles_give_one_action_its_advice_once() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    let mut heard = Vec::new();
    for (flags, file) in [
        (&["claude", "--no-journal"][..], LOCAL),
        (
            &["claude", "--no-journal", "--user"],
            "../.claude/settings.json",
        ),
        (&["copilot", "--no-journal"], COPILOT),
    ] {
        let install = [&["hook", "install", "-p", "rules"], flags].concat();
        sandbox.wa(&install).exits(0);
        sandbox.wa(&install).says("has this hook already");
        heard.push(!run_by_shell(&talk, &command_in(sandbox, file), ".").is_empty());
    }
    assert_eq!(heard, [true, false, false]);
    assert_ne!(run_by_shell(&talk, &command_in(sandbox, LOCAL), "."), "");
    assert!(!sandbox.path(".home/journal").exists());
}
