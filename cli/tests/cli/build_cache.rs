//! The cache of builds changes nothing but the time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{ADVICE, IMPORTS, Random, Sandbox, TESTS};

const CACHE: &str = ".home/cache";
const LONG_AGO: SystemTime = SystemTime::UNIX_EPOCH;

const DETECTOR: &str = r#"import { onWrite } from "@wellactually/sdk/v4";
import { word } from "kit";
import { has } from "./helper.ts";
onWrite({
  globs: ["*.ts"],
  detect: (event) => event.written.filter((line) => has(line.text, word)),
});
"#;

/// Large enough for a shared heap image.
fn helper(body: &str) -> String {
    let padding = "x".repeat(9_000);
    format!("export const pad = '{padding}';\nexport function has(text, word) {{\n  {body}\n}}\n")
}

/// Each file with the texts that it may get, of which the first is sound. An empty one deletes it.
fn versions() -> Vec<(String, Vec<String>)> {
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.to_string()));
    let manifest = |version| json!({ "name": "kit", "version": version, "license": "MIT" });
    let word = |word| format!("export const word = '{word}';");
    let mut files = vec![
        (
            "package.json".to_owned(),
            texts(&[r#"{ "workspaces": ["kit"] }"#, "{}"]),
        ),
        (
            "kit/package.json".to_owned(),
            vec![manifest("1.0.0").to_string(), manifest("2.0.0").to_string()],
        ),
        (
            "kit/index.js".to_owned(),
            vec![word("bad"), word("dab"), "exports.word = 'bad';".to_owned()],
        ),
        (
            "kit/LICENSE".to_owned(),
            texts(&["", "Permission is hereby granted, free of charge"]),
        ),
        (
            "node_modules/kit/package.json".to_owned(),
            vec![String::new(), manifest("3.0.0").to_string()],
        ),
        (
            "node_modules/kit/index.js".to_owned(),
            vec![word("good"), word("bad")],
        ),
    ];
    for folder in ["rules/one", "rules/two"] {
        let mut add = |name: &str, texts| files.push((format!("{folder}/{name}"), texts));
        add(
            "helper.ts",
            vec![
                helper("return text.includes(word);"),
                helper("return text.endsWith(word);"),
                helper("throw new Error('no ' + word);"),
                helper("console.log(word); return typeof require === 'undefined';"),
                helper("const a = 1; if (!text) a = 2; return text.includes(word);"),
                helper("return (;"),
            ],
        );
        add(
            "detector.ts",
            vec![
                DETECTOR.to_owned(),
                DETECTOR.replace("*.ts", "*.js"),
                DETECTOR.replace("{ has }", "{ hass as has }"),
                DETECTOR.replace("globs", "glob"),
            ],
        );
        let tests = [IMPORTS, TESTS].concat();
        let failing = tests.replace("toHaveLength(1)", "toHaveLength(2)");
        add("detector.test.ts", vec![tests, failing, String::new()]);
        add(
            "principle.md",
            vec![ADVICE.to_owned(), ADVICE.replace("good", "nice")],
        );
        add(
            "package.json",
            texts(&[
                r#"{ "dependencies": { "kit": "*" } }"#,
                r#"{ "dependencies": { "kit": "*" }, "retired": "Not needed." }"#,
                r#"{ "dependencies": { "kit": "^2.0.0" } }"#,
            ]),
        );
    }
    files
}

fn set(sandbox: &Sandbox, file: &str, text: &str) {
    sandbox.write(file, text);
    if text.is_empty() {
        return fs::remove_file(sandbox.path(file)).unwrap();
    }
    // An edit must count even if the file's time does not tell of it.
    set_time(sandbox, file, LONG_AGO);
}

fn set_time(sandbox: &Sandbox, file: &str, time: SystemTime) {
    let opened = File::options().write(true).open(sandbox.path(file));
    opened.unwrap().set_modified(time).unwrap();
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ts", "bad\ngood\n");
    for (file, texts) in versions() {
        set(&sandbox, &file, &texts[0]);
    }
    sandbox
}

fn without_times(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_times),
        Value::Object(fields) => {
            fields.retain(|key, _| !key.to_lowercase().ends_with("ms") || key == "problems");
            fields.retain(|key, _| !key.starts_with("slowest"));
            fields.values_mut().for_each(without_times);
        }
        _ => {}
    }
}

/// What `wa test` and the hook of a new conversation say with this `home`.
fn reports(sandbox: &Sandbox, home: &str, conversation: usize) -> (Value, String) {
    let payload = json!({
        "session_id": conversation.to_string(), "cwd": sandbox.root,
        "hook_event_name": "PostToolUse", "tool_name": "Write",
        "tool_input": { "file_path": "a.ts", "content": sandbox.read("a.ts") },
    });
    let input = format!(".payload-{conversation}");
    sandbox.write(&input, payload.to_string());
    let run = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        command.env("WELLACTUALLY_HOME", sandbox.path(home));
        sandbox.run(command.stdin(File::open(sandbox.path(&input)).unwrap()))
    };
    let hook = run(&["hook", "-p", "rules"]).exits(0).to_string();
    let mut tested = run(&["test", "--json", "rules"]).json();
    without_times(&mut tested);
    (tested, hook)
}

/// The bytes of each entry, by its path.
fn entries(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let all = sandbox.tree(CACHE).into_iter();
    let entries = all.filter(|(name, _)| name.len() == 40);
    entries
        .map(|(name, bytes)| (format!("{CACHE}/{name}"), bytes))
        .collect()
}

#[test]
fn random_edits_give_the_same_reports_with_the_cache_as_without() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut random = Random(number("WA_CACHE_SEED", 1) as u64);
    let mut below = |count| random.below(count);
    let (sandbox, files) = (project(), versions());
    let mut unsound = Vec::new();
    let mut seen = Vec::new();
    for step in 0..number("WA_CACHE_STEPS", 24) {
        let with_cache = reports(&sandbox, ".home", step);
        let without = reports(&sandbox, &format!(".empty-{step}"), step);
        assert_eq!(
            with_cache, without,
            "step {step}, after edits of {unsound:?}"
        );
        if !seen.contains(&without) {
            seen.push(without);
        }

        // Repairs keep most builds alive, and lead back to entries that the cache has.
        if unsound.len() > 1 {
            let repaired: usize = unsound.remove(below(unsound.len()));
            set(&sandbox, &files[repaired].0, &files[repaired].1[0]);
        }
        let edited = below(files.len());
        let (file, texts) = &files[edited];
        set(&sandbox, file, &texts[1 + below(texts.len() - 1)]);
        unsound.push(edited);
    }
    assert!(seen.len() > 10, "only {} reports differed", seen.len());
}

#[test]
fn what_a_module_warns_of_and_where_it_throws_come_from_the_cache_too() {
    let sandbox = project();
    let body = "const a = 1; if (!text) a = 2;\n  throw new Error('no ' + word);";
    set(&sandbox, "rules/two/helper.ts", &helper(body));
    let first = reports(&sandbox, ".home", 1);
    assert!(
        first.0.to_string().contains("bundler refuses"),
        "{}",
        first.0
    );
    assert!(first.1.contains("helper.ts:4"), "{}", first.1);
    assert_eq!(reports(&sandbox, ".home", 2), first);
}

#[test]
fn a_licence_that_a_package_gains_changes_the_hash_in_the_hook() {
    let sandbox = project();
    let last_hash = |home: &str, conversation| {
        reports(&sandbox, home, conversation);
        let (_, journal) = sandbox.tree(&format!("{home}/journal")).pop_last().unwrap();
        let line = String::from_utf8(journal).unwrap();
        serde_json::from_str::<Value>(line.lines().last().unwrap()).unwrap()["hash"].clone()
    };
    let before = last_hash(".home", 1);
    set(&sandbox, "kit/LICENSE", "Permission is hereby granted");
    let after = last_hash(".home", 2);
    assert_ne!(before, after);
    assert_eq!(after, last_hash(".empty", 2));
}

#[test]
fn each_module_is_built_once_for_all_principles_commands_and_conversations() {
    let sandbox = project();
    sandbox.wa(&["test", "rules"]).exits(0);
    // The detector, its helper, the package and the tests.
    assert_eq!(entries(&sandbox).len(), 4);
    let (_, hook) = reports(&sandbox, ".home", 1);
    assert!(hook.contains("local/two"), "{hook}");

    let before = entries(&sandbox);
    before
        .keys()
        .for_each(|path| set_time(&sandbox, path, LONG_AGO));
    reports(&sandbox, ".home", 2);
    sandbox.wa(&["try", "-p", "rules", "a.ts"]).says("one");
    sandbox.wa(&["probe", "-p", "rules", "."]).says("one");
    assert_eq!(entries(&sandbox), before);
    for path in before.keys() {
        let written = sandbox.path(path).metadata().unwrap().modified().unwrap();
        assert_eq!(written, LONG_AGO, "{path} was written again");
    }
}

#[test]
fn a_damaged_entry_is_built_again() {
    let sandbox = project();
    let expected = reports(&sandbox, ".home", 0);
    type Damage = fn(&mut Vec<u8>, &[u8]);
    let damages: [Damage; 3] = [
        |bytes, _| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
        },
        |bytes, _| bytes.truncate(bytes.len() - 1),
        |bytes, other| *bytes = other.to_vec(),
    ];
    for (round, damage) in damages.into_iter().enumerate() {
        let mut damaged = entries(&sandbox);
        let mut other = damaged.values().next_back().unwrap().clone();
        for (path, bytes) in &mut damaged {
            let whole = bytes.clone();
            damage(bytes, &other);
            sandbox.write(path, &bytes);
            other = whole;
        }
        assert_eq!(reports(&sandbox, ".home", round + 1), expected);
        for (path, bytes) in entries(&sandbox) {
            assert_ne!(bytes, damaged[&path], "{path} is still damaged");
        }
    }
}

#[test]
fn the_text_of_a_deleted_test_is_gone_after_a_week() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.replace("one/detector.test.ts", "good", "hush");
    let holds_it = || {
        sandbox.wa(&["test"]).exits(0);
        let all = entries(&sandbox);
        all.values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("hush"))
    };
    assert!(holds_it());
    let long_ago = SystemTime::now() - std::time::Duration::from_secs(8 * 24 * 60 * 60);
    for name in sandbox.tree(CACHE).keys() {
        set_time(&sandbox, &format!("{CACHE}/{name}"), long_ago);
    }
    sandbox.replace("one/detector.test.ts", "hush", "good");
    assert!(!holds_it());
}

#[test]
fn calls_at_the_same_time_agree() {
    let sandbox = project();
    let expected = reports(&sandbox, ".empty", 0);
    std::thread::scope(|scope| {
        for conversation in 1..=4 {
            let (sandbox, expected) = (&sandbox, &expected);
            scope.spawn(move || assert_eq!(reports(sandbox, ".home", conversation), *expected));
        }
    });
    assert_eq!(reports(&sandbox, ".home", 5), expected);
}

#[test]
fn a_home_that_cannot_be_written_goes_unmentioned() {
    let sandbox = project();
    let expected = sandbox.wa(&["test", "rules"]).exits(0).err;
    fs::remove_dir_all(sandbox.path(".home")).unwrap();
    sandbox.write(".home", "");
    assert_eq!(sandbox.wa(&["test", "rules"]).exits(0).err, expected);
}

#[test]
fn the_oldest_entries_go_at_the_limit() {
    let sandbox = project();
    sandbox.wa(&["test", "rules"]).exits(0);
    let grow = |name: &str, length: u64| {
        let file = File::create(sandbox.path(CACHE).join(name)).unwrap();
        file.set_len(length).unwrap();
        file
    };
    let old_names = Vec::from_iter((0..8).map(|age| format!("{age:040}")));
    for (order, name) in old_names.iter().enumerate() {
        let written = LONG_AGO + Duration::from_secs(order as u64);
        grow(name, 16 << 20).set_modified(written).unwrap();
    }
    grow("size", (128 << 20) / 4096);
    grow("not an entry", 0).set_modified(LONG_AGO).unwrap();

    sandbox.replace("rules/one/helper.ts", "includes", "endsWith");
    sandbox.wa(&["test", "rules"]).exits(0);
    let exists = |name: &str| sandbox.path(CACHE).join(name).exists();
    let left = Vec::from_iter(old_names.iter().filter(|name| exists(name)).cloned());
    assert_eq!(left, old_names[5..]);
    assert!(exists("not an entry"));
    assert_eq!(entries(&sandbox).len(), 3 + 5);
}

#[cfg(unix)]
#[test]
fn a_folder_that_others_can_enter_is_not_used() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = project();
    fs::create_dir_all(sandbox.path(CACHE)).unwrap();
    fs::set_permissions(sandbox.path(CACHE), fs::Permissions::from_mode(0o777)).unwrap();
    let (tested, hook) = reports(&sandbox, ".home", 1);
    assert_eq!(tested["ok"], true);
    assert!(hook.contains("local/one") && hook.contains("open to other users"));
    assert!(entries(&sandbox).is_empty());
}

#[cfg(unix)]
#[test]
fn another_binary_has_entries_of_its_own() {
    let sandbox = project();
    sandbox.wa(&["test", "rules"]).exits(0);
    let count = entries(&sandbox).len();
    let copy = sandbox.path(".copy");
    // Another thread's child could inherit a file that this process writes, and keep it busy.
    let arguments = [crate::support::WA, copy.to_str().unwrap()];
    sandbox.run(&mut sandbox.program("cp", &arguments)).exits(0);
    let mut command = sandbox.program(arguments[1], &["test", "rules"]);
    sandbox.run(&mut command).exits(0);
    assert_eq!(entries(&sandbox).len(), 2 * count);
}

#[test]
fn publishing_does_not_touch_the_cache() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.wa(&["publish", "--yes"]).exits(0);
    assert!(!sandbox.path(CACHE).exists());
}
