//! Follows the guide as a reader would, and compares the output that it shows.
//!
//! A block with `file=PATH` is saved there. In a `console` block, each `$` line is run. In its
//! output, `…` stands for any lines, or within a line for any text. `<!-- run: … -->` prepares
//! what a reader would get from an agent.

use std::path::Path;

use regex::Regex;

use crate::support::{Sandbox, WA, in_repository};

fn read(path: &str) -> String {
    let text = std::fs::read_to_string(in_repository(path));
    text.unwrap().replace("\r\n", "\n")
}

fn run(sandbox: &Sandbox, command: &str) -> String {
    let folder = Path::new(WA).parent().unwrap().display();
    let mut shell = sandbox.program("sh", &["-c", &format!("exec 2>&1; {command}")]);
    shell.env(
        "PATH",
        format!("{folder}:{}", std::env::var("PATH").unwrap()),
    );
    shell.env("FIXTURES", in_repository("cli/tests/fixtures/guide"));
    shell.env_remove("WELLACTUALLY_HOME");
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "test");
        shell.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    sandbox.run(&mut shell).out
}

fn fits(shown: &str, printed: &str) -> bool {
    let timing = Regex::new(r"[\d.]+ ms").unwrap();
    let mut pattern = String::from(r"\A");
    for line in timing.replace_all(shown, "… ms").lines() {
        pattern += &match line {
            "…" => r"(.*\n)*".to_owned(),
            _ => regex::escape(line).replace('…', ".*") + r"\n",
        };
    }
    Regex::new(&(pattern + r"\z")).unwrap().is_match(printed)
}

/// Returns how many commands it ran.
fn follow(sandbox: &Sandbox, page: &str) -> usize {
    let step = Regex::new(r"(?ms)^```(\w+)(?: file=(\S+))?\n(.*?)^```$|^<!-- run: (.*?) -->$");
    let mut commands = 0;
    for found in step.unwrap().captures_iter(&read(page)) {
        if let Some(hidden) = found.get(4) {
            assert_eq!(run(sandbox, hidden.as_str()), "", "{page}");
        } else if let Some(path) = found.get(2) {
            sandbox.write(path.as_str(), &found[3]);
        } else if &found[1] == "console" {
            for exchange in format!("\n{}", &found[3]).split("\n$ ").skip(1) {
                let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let printed = run(sandbox, command);
                assert!(
                    fits(shown, &printed),
                    "{page}: {command} printed\n{printed}"
                );
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn the_guide_prints_what_it_shows_and_is_short() {
    let (sandbox, mut words) = (Sandbox::new(), 0);
    let contents = read("docs/guide/README.md");
    let entry = Regex::new(r"(?m)^\d\. \[.*\]\((.*)\)$").unwrap();
    for page in entry.captures_iter(&contents) {
        let page = format!("docs/guide/{}", &page[1]);
        assert!(follow(&sandbox, &page) > 0, "{page}");
        words += read(&page).split_whitespace().count();
    }
    assert!((1_000..6_000).contains(&words), "{words}");
}

#[test]
fn the_readme_prints_what_it_shows() {
    assert!(follow(&Sandbox::new(), "README.md") > 0);
}

#[test]
fn every_link_between_docs_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let code = Regex::new(r"(?ms)^```.*?^```$|`[^`\n]*`").unwrap();
    let anchor = |heading: &str| {
        let kept = |next: &char| next.is_alphanumeric() || "- _".contains(*next);
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title
            .chars()
            .filter(kept)
            .collect::<String>()
            .replace(' ', "-")
    };
    let docs = crate::support::files_below(&in_repository("docs"));
    let others = ["README.md", "CHANGELOG.md", "examples/README.md"].map(str::to_owned);
    let mut broken = Vec::new();
    for page in docs.keys().map(|name| format!("docs/{name}")).chain(others) {
        for found in link.captures_iter(&code.replace_all(&read(&page), "")) {
            let target = match &found[1] {
                "" => in_repository(&page),
                path => in_repository(&page).with_file_name(path),
            };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let has_heading = found
                .get(2)
                .is_none_or(|id| headings.any(|one| anchor(one) == id.as_str()));
            if !target.exists() || !has_heading {
                broken.push(format!("{page}: {}", &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
