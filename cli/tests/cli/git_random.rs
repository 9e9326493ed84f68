//! Random repositories, in which `wa try --git` must see what `git diff` reports.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::support::*;

const NAMES: [&[u8]; 10] = [
    b"a",
    b"a/b.ts",
    b"a/c/d.ts",
    b"a/c",
    b"with space.ts",
    b"caf\xe9.ts",
    b"new\nline",
    b"\"quo\\ted\"",
    b"-*[x].ts",
    b":(top)\xc3\xa9",
];
const ATTRIBUTES: [&str; 5] = ["", "* text=auto", "* text eol=crlf", "* -text", "* ident"];

/// What happened to one path.
#[derive(Debug, PartialEq)]
enum Outcome {
    Write {
        written: Vec<u64>,
        removed: Vec<u64>,
    },
    Delete,
    Skipped,
}

struct RandomRepository {
    sandbox: Sandbox,
    state: u64,
    /// Every line is unique, so that there is only one shortest diff.
    lines_made: usize,
}

impl RandomRepository {
    fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.state >> 33) as usize % count
    }

    /// A path at which a file can be made: what is in the way is removed.
    fn clear_path(&mut self) -> PathBuf {
        let name = OsStr::from_bytes(NAMES[self.below(NAMES.len())]);
        let path = self.sandbox.root.join(name);
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev() {
            if folder.starts_with(&self.sandbox.root) && (folder.is_symlink() || folder.is_file()) {
                fs::remove_file(folder).unwrap();
            }
        }
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.is_symlink() || path.is_dir() {
            fs::remove_dir_all(&path).unwrap();
        }
        path
    }

    fn edited(&mut self, text: &str) -> String {
        let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        lines.retain(|_| self.below(5) > 0);
        for _ in 0..=self.below(4) {
            self.lines_made += 1;
            let start = ["line", "é", "$Id: 1 $"][self.below(3)];
            let end = ["\n", "\r\n"][self.below(2)];
            let place = self.below(lines.len() + 1);
            lines.insert(place, format!("{start} {}{end}", self.lines_made));
        }
        lines.concat()
    }

    fn change_something(&mut self) {
        let path = self.clear_path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        match self.below(14) {
            0 if path.exists() => fs::remove_file(path).unwrap(),
            1 => {
                let _ = fs::remove_file(&path);
                symlink(["a", ".", "nowhere"][self.below(3)], path).unwrap();
            }
            2 if path.exists() => fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap(),
            3 if path.exists() => {
                fs::remove_file(path).unwrap();
                fs::write(self.clear_path(), text).unwrap();
            }
            4 if path.exists() => fs::write(path, text).unwrap(),
            5 => drop(self.git(&["add", "--all"])),
            _ => fs::write(path, self.edited(&text)).unwrap(),
        }
    }

    fn git(&self, arguments: &[&str]) -> String {
        let done = self.sandbox.program("git", arguments).output().unwrap();
        assert!(done.status.success(), "{done:?}");
        String::from_utf8_lossy(&done.stdout).into_owned()
    }

    fn seen_by_wa(&self) -> BTreeMap<String, Outcome> {
        let ran = self
            .sandbox
            .wa(&["try", "--json", "-p", "../echo", "--git"]);
        let report = ran.exits(0).json();
        let mut outcomes = BTreeMap::new();
        for event in report["events"].as_array().unwrap() {
            let findings = event["results"][0]["findings"].as_array().unwrap();
            let lines = |is_removed: bool| {
                let of_kind = findings
                    .iter()
                    .filter(|one| (one["removed"] == true) == is_removed);
                of_kind.map(|one| one["line"].as_u64().unwrap()).collect()
            };
            let outcome = match event["event"].as_str().unwrap() {
                "delete" => Outcome::Delete,
                _ => Outcome::Write {
                    written: lines(false),
                    removed: lines(true),
                },
            };
            outcomes.insert(event["path"].as_str().unwrap().to_owned(), outcome);
        }
        for skipped in report["skipped"].as_array().unwrap() {
            outcomes.insert(
                skipped["path"].as_str().unwrap().to_owned(),
                Outcome::Skipped,
            );
        }
        outcomes
    }

    fn seen_by_git(&self) -> BTreeMap<String, Outcome> {
        self.git(&["add", "--all"]);
        let empty = self.git(&["hash-object", "-w", "--stdin"]);
        let raw = self.git(&[
            "diff",
            "--cached",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
        ]);
        let fields: Vec<&str> = raw.split_terminator('\0').collect();
        let mut outcomes = BTreeMap::new();
        for pair in fields.chunks(2) {
            let facts: Vec<&str> = pair[0][1..].split(' ').collect();
            let outcome = match facts[..] {
                [_, "120000", ..] | ["120000", "000000", ..] => Outcome::Skipped,
                [_, "000000", ..] => Outcome::Delete,
                ["000000" | "120000", _, _, new, _] => self.diff(empty.trim(), new),
                [_, _, old, new, _] if old != new => self.diff(old, new),
                _ => continue,
            };
            outcomes.insert(pair[1].to_owned(), outcome);
        }
        outcomes
    }

    fn diff(&self, old: &str, new: &str) -> Outcome {
        let numbers = |range: &str| {
            let (start, count) = range[1..].split_once(',').unwrap_or((&range[1..], "1"));
            let start: u64 = start.parse().unwrap();
            start..start + count.parse::<u64>().unwrap()
        };
        let mut written = Vec::new();
        let mut removed = Vec::new();
        for line in self
            .git(&["diff", "--unified=0", "--minimal", old, new])
            .lines()
        {
            if let ["@@", from, to, ..] = line.split(' ').collect::<Vec<_>>()[..] {
                removed.extend(numbers(from));
                written.extend(numbers(to));
            }
        }
        Outcome::Write { written, removed }
    }
}

#[test]
fn wa_sees_the_changes_that_git_reports() {
    let handlers = "
        onWrite({ *detect({ written, removed }) {
          yield* written;
          yield* removed;
        } });
        onDelete({ detect: () => [{}] });";
    let seeds = std::env::var("WA_GIT_SEEDS").map_or(20, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut repository = RandomRepository {
            sandbox: Sandbox::new(),
            state: seed as u64,
            lines_made: 0,
        };
        repository.sandbox.detector("../echo", handlers);
        repository
            .sandbox
            .write(".gitattributes", ATTRIBUTES[seed % ATTRIBUTES.len()]);
        repository.git(&["init", "--quiet"]);
        repository.git(&["config", "core.safecrlf", "false"]);
        repository.git(&[
            "config",
            "core.autocrlf",
            ["false", "true", "input"][seed % 3],
        ]);
        for _ in 0..20 {
            repository.change_something();
        }
        repository.sandbox.commit();
        for _ in 0..12 {
            repository.change_something();
        }
        let before = repository.sandbox.tree(".git");
        let by_wa = repository.seen_by_wa();
        assert_eq!(repository.sandbox.tree(".git"), before, "seed {seed}");
        assert_eq!(by_wa, repository.seen_by_git(), "seed {seed}");
    }
}
