//! A temporary folder to run `wa` in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use wa_common::files::{real_path, slashed};

pub const WA: &str = env!("CARGO_BIN_EXE_wa");
pub const ADVICE: &str = "# No bad words\n\nSay good, not bad.\n\nEnough advice below the summary to count as real advice.\n";
pub const DETECTOR: &str = r#"import { onWrite } from "@wellactually/sdk/v4";

onWrite({
  globs: ["*.ts", "!*.d.ts"],
  *detect(event) {
    for (const { line, text } of event.written) {
      if (text.includes("bad")) yield { line, match: "bad" };
    }
  },
});
"#;
pub const IMPORTS: &str = "import { expect, test } from \"vitest\";\nimport { detect, edit, prompt, write } from \"@wellactually/sdk/v4/test\";\n";
pub const TESTS: &str = r#"test("fires", () => expect(detect(write("a.ts", "bad"))).toHaveLength(1));
test("stays quiet", () => expect(detect(write("a.ts", "good"))).toEqual([]));
"#;

/// Windows needs all but the first: for sockets, for temporary files and for its shell.
const INHERITED_VARIABLES: [&str; 5] = ["PATH", "SystemRoot", "TMP", "ComSpec", "PATHEXT"];

/// A file of this repository.
pub fn in_repository(path: &str) -> PathBuf {
    let own_crate = real_path(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    own_crate.parent().unwrap().join(path)
}

pub struct Sandbox {
    /// With a space and an accent in its name, as users' folders have.
    pub root: PathBuf,
    outer: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = real_path(outer.path()).unwrap().join("my café");
        fs::create_dir(&root).unwrap();
        Self { root, outer }
    }

    /// With a passing principle in each of these folders.
    pub fn with(folders: &[&str]) -> Self {
        let sandbox = Self::new();
        for folder in folders {
            sandbox.principle(folder);
        }
        sandbox
    }

    pub fn principle(&self, folder: &str) {
        for (name, text) in [
            ("detector.ts", DETECTOR),
            ("detector.test.ts", &[IMPORTS, TESTS].concat()),
            ("principle.md", ADVICE),
        ] {
            self.write(&format!("{folder}/{name}"), text);
        }
    }

    /// A principle without tests, whose detector has these handlers.
    pub fn detector(&self, folder: &str, handlers: &str) {
        let imports = "import { findUp, mentioned, onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite } from '@wellactually/sdk/v5';";
        self.write(&format!("{folder}/principle.md"), ADVICE);
        self.write(
            &format!("{folder}/detector.ts"),
            format!("{imports}\n{handlers}\n"),
        );
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from));
        self.write(path, self.read(path).replace(from, to));
    }

    /// Nothing of the machine's own settings reaches it, and its default registry is a folder.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).env_clear();
        for name in INHERITED_VARIABLES {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command
            .env("HOME", self.outer.path())
            .env("USERPROFILE", self.outer.path())
            .env("WELLACTUALLY_HOME", self.path(".home"))
            .env("WELLACTUALLY_REGISTRY", self.path(".registry"));
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(WA, arguments)
    }

    pub fn wa(&self, arguments: &[&str]) -> Ran {
        self.run(&mut self.command(arguments))
    }

    pub fn run(&self, command: &mut Command) -> Ran {
        self.ran(&command.output().unwrap())
    }

    pub fn wa_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        self.ran(&child.wait_with_output().unwrap())
    }

    pub fn ran(&self, output: &Output) -> Ran {
        let text = |bytes: &[u8]| {
            String::from_utf8(bytes.to_vec())
                .unwrap()
                .replace(&slashed(&self.root), "[root]")
        };
        Ran {
            code: output.status.code(),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ];
        self.run(&mut self.program("git", &[&identity, arguments].concat()))
            .exits(0)
            .out
    }

    pub fn commit(&self) {
        self.git(&["init", "--quiet"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", "change"]);
    }

    /// Every file below `folder`, with its bytes.
    pub fn tree(&self, folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
        let mut files = files_below(&self.path(folder));
        // Any command may fill the cache of builds, which is no part of the project.
        files.retain(|name, _| !name.starts_with(".home/cache/"));
        files
    }
}

pub fn files_below(root: &Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let files = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .build()
        .flatten()
        .filter(|entry| entry.path().is_file());
    files
        .map(|entry| {
            (
                slashed(entry.path().strip_prefix(root).unwrap()),
                fs::read(entry.path()).unwrap(),
            )
        })
        .collect()
}

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(
            self.out.contains(part) || self.err.contains(part),
            "wanted {part:?} in:\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, part: &str) -> Self {
        assert!(
            !self.out.contains(part) && !self.err.contains(part),
            "did not want {part:?} in:\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self}"))
    }
}

/// For snapshots: the exit code, the output and the errors together, with timings masked.
impl std::fmt::Display for Ran {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = format!(
            "exit {}\n--- stdout\n{}--- stderr\n{}",
            self.code.unwrap_or(-1),
            self.out,
            self.err
        );
        let masks = [
            (r"Slowest run .*", "Slowest run  [time]"),
            (r"slowest: .*", "slowest: [time]"),
            (r"[\d.]+ ms of", "[time] of"),
            (r"(Time +|runs? in )\d+ ms", "$1[time]"),
            (r"\d{4}-\d\d-\d\dT[\d:]+Z", "[date]"),
        ];
        for (pattern, mask) in masks {
            text = regex::Regex::new(pattern)
                .unwrap()
                .replace_all(&text, mask)
                .into_owned();
        }
        out.write_str(&without_drives(&text))
    }
}

/// On Windows, a path that another system recorded gets the drive of the working folder.
pub fn without_drives(text: &str) -> String {
    let drive = regex::Regex::new(r"\b[A-Z]:/").unwrap();
    drive.replace_all(text, "/").into_owned()
}

/// One key of every entry of a JSON list.
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry[key].clone())
        .collect()
}

/// The ids of the processes whose parent is `parent`.
#[cfg(target_os = "linux")]
pub fn children_of(parent: &std::process::Child) -> Vec<String> {
    let parent_id = parent.id().to_string();
    let mut ids = Vec::new();
    for entry in fs::read_dir("/proc").unwrap().flatten() {
        let Ok(stat) = fs::read_to_string(entry.path().join("stat")) else {
            continue;
        };
        // The line reads "id (name) state parent ...", and the name may hold anything.
        let after_name = stat.rsplit(") ").next().unwrap();
        if after_name.split(' ').nth(1) == Some(&parent_id) {
            ids.push(entry.file_name().into_string().unwrap());
        }
    }
    ids
}

/// Seeded numbers, for tests that make their own input.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % count
    }
}
