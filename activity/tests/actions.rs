//! The mapping from the tool calls of the agents to events.

use std::path::Path;

use serde_json::{Value, json};
use wa_activity::action::{Action, FileEffect, FileOperation, FileTexts, parse_patch, printed};
use wa_activity::agents::{self, Tool, ToolResult};
use wa_activity::{EventMaker, Occurrence, Step, event_lines};
use wa_runtime::{CommandStatus, Detail};

const CWD: &str = "/home/dev/app";

fn occurrences(action: Action, text: &str, before: Option<&str>) -> Vec<Occurrence> {
    let texts = |_: &FileOperation| {
        Ok(FileTexts {
            text: text.to_owned(),
            before: before.map(str::to_owned),
            is_new: false,
        })
    };
    let mut all = Vec::new();
    for step in action.steps(&EventMaker::new(Path::new(CWD)), Some("sub"), texts) {
        if let Step::Event(occurrence) = step {
            all.push(occurrence);
        }
    }
    all
}

fn tool(agent: &str, name: &str, input: Value) -> Tool {
    agents::named(agent).unwrap().tool(name, &input)
}

fn detail_after(tool: &Tool, text: &str, before: Option<&str>) -> Value {
    let action = tool.action_after(&ToolResult::default()).unwrap();
    json!(occurrences(action, text, before)[0].event.detail)
}

fn edit(pairs: &[(&str, &str)], is_everywhere: bool) -> Tool {
    let mut edits = Vec::new();
    for (old, new) in pairs {
        edits.push(json!({ "old_string": old, "new_string": new, "replace_all": is_everywhere }));
    }
    tool(
        "claude",
        "MultiEdit",
        json!({ "file_path": "a", "edits": edits }),
    )
}

fn update(hunks: &str) -> Tool {
    Tool::Files(parse_patch(&format!(
        "*** Begin Patch\n*** Update File: a\n{hunks}\n*** End Patch"
    )))
}

fn written(tool: &Tool, before: Option<&str>, after: &str) -> Value {
    detail_after(tool, after, before)["written"].clone()
}

#[test]
fn a_write_tool_marks_every_line_and_removes_what_is_gone() {
    for (agent, name, key) in [("claude", "Write", "file_path"), ("pi", "write", "path")] {
        let write = tool(
            agent,
            name,
            json!({ key: "a.txt", "content": "new\nsame\n" }),
        );
        let detail = detail_after(&write, "new\nsame\n", Some("old\nsame\n"));
        assert_eq!(detail["written"], Value::Null);
        assert_eq!(detail["removed"], json!([[1, "old"]]));
        assert_eq!(detail["relativePath"], "a.txt");
    }
}

#[test]
fn every_form_of_an_edit_marks_the_unchanged_lines_of_its_new_strings() {
    let (old, new) = ("b\nc", "b\nC");
    let forms = [
        tool(
            "claude",
            "Edit",
            json!({ "file_path": "a", "old_string": old, "new_string": new }),
        ),
        edit(&[(old, new)], false),
        tool(
            "pi",
            "edit",
            json!({ "path": "a", "oldText": old, "newText": new }),
        ),
        tool(
            "pi",
            "edit",
            json!({ "path": "a", "edits": [{ "oldText": old, "newText": new }] }),
        ),
    ];
    for form in forms {
        let detail = detail_after(&form, "a\nb\nC\nd\n", None);
        assert_eq!(detail["written"], json!([2, 3]));
        assert_eq!(detail["removed"], json!([]));
    }
}

#[test]
fn an_edit_is_placed_where_it_was_made() {
    let one = edit(&[("old", "x")], false);
    assert_eq!(written(&one, Some("x\nold\nx\n"), "x\nx\nx\n"), json!([2]));
    // A formatter has changed another line since.
    assert_eq!(
        written(&one, Some("x\na\nold\nb\n"), "x\na\nx\nB\n"),
        json!([3])
    );
    let all = edit(&[("old", "x")], true);
    assert_eq!(
        written(&all, Some("x\nold\na\nold old\n"), "x\nx\na\nx x\n"),
        json!([2, 4])
    );
    assert_eq!(written(&all, None, "x\na\nx\n"), json!([1, 3]));
    let later_above = edit(&[("c", "x\ny"), ("a", "1\n2\n3"), ("y", "z")], false);
    assert_eq!(
        written(&later_above, Some("a\nb\nc\nd\n"), "1\n2\n3\nb\nx\nz\nd\n"),
        json!([1, 2, 3, 5, 6])
    );
}

#[test]
fn line_ends_that_the_agent_normalised_are_no_change() {
    let after = "a\r\nx\r\ny\r\nc\r\n";
    for before in ["a\nb\nc\n", "a\r\nb\r\nc\r\n"] {
        let detail = detail_after(&edit(&[("b", "x\ny")], false), after, Some(before));
        assert_eq!(detail["written"], json!([2, 3]));
        assert_eq!(detail["removed"], json!([[2, "b\r"]]));
    }
}

#[test]
fn a_patch_is_placed_by_its_headings_and_unchanged_lines() {
    let before = "x\nf()\nold\ng()\nold\n";
    let after = "x\nf()\nold\ng()\nx\n";
    for hunks in [
        "@@ g()\n-old\n+x",
        " g()\n-old\n+x",
        "@@\n-  old\n+x\n*** End of File",
    ] {
        for before in [Some(before), None] {
            assert_eq!(
                written(&update(hunks), before, after),
                json!([5]),
                "{hunks}"
            );
        }
    }
    assert_eq!(
        written(&update("@@\n+x"), Some("x\n"), "x\nx\n"),
        json!([2])
    );
    assert_eq!(
        written(&update("@@\n-a\n+a\n+b"), Some("a\n"), "a\nb\n"),
        json!([1, 2])
    );
    assert_eq!(
        written(&update("@@\n a\n+"), Some("a\n"), "a\n\n"),
        json!([])
    );
}

#[test]
fn every_hunk_of_a_long_patch_is_placed() {
    let lines = |line: &dyn Fn(usize) -> String| (0..15_000).map(line).collect::<String>();
    let before = lines(&|number| format!("k{number}\nold\n"));
    let after = before.replace("old", "new");
    let expected: Vec<usize> = (1..=15_000).map(|number| 2 * number).collect();
    // The second form matches only leniently, which would take hunks times lines.
    for space in ["", " "] {
        let patch = update(&lines(&|number| {
            format!("@@\n k{number}{space}\n-old\n+new\n")
        }));
        assert!(
            written(&patch, Some(&before), &after) == json!(expected),
            "{space:?}"
        );
    }
}

#[test]
fn a_patch_has_one_operation_a_file() {
    let patch = "*** Begin Patch\n  *** Add File: new one.txt\n+a\n+\n+*** Delete File: no\n\
        \t*** Update File: calc.py\n*** Move to: sum.py\n@@ def add():\n-x\n+y\n \
        *** Delete File: a line\n*** End of File\n*** Delete File: gone.txt\n*** End Patch\n";
    for patch in [patch.to_owned(), patch.replace('\n', "\r\n")] {
        let operations = parse_patch(&patch);
        let paths: Vec<_> = operations
            .iter()
            .map(|it| it.path.to_str().unwrap())
            .collect();
        assert_eq!(paths, ["new one.txt", "sum.py", "gone.txt"]);
        let content = "a\n\n*** Delete File: no\n".to_owned();
        assert_eq!(operations[0].effect, FileEffect::Add { content });
        assert_eq!(operations[1].earlier_path(), Path::new("calc.py"));
        assert_eq!(operations[2].effect, FileEffect::Delete);
    }
}

#[test]
fn a_plain_move_gives_no_event_and_an_added_file_is_always_new() {
    let moved = parse_patch("*** Update File: a\n*** Move to: b\n@@\n one");
    assert!(occurrences(Action::Files(moved), "one\n", Some("one\n")).is_empty());
    let added = Tool::Files(parse_patch("*** Add File: a\n+fresh"));
    let detail = detail_after(&added, "fresh\n", Some("old\n"));
    assert_eq!(
        [&detail["isNew"], &detail["written"], &detail["removed"]],
        [&json!(true), &json!([1]), &json!([])]
    );
}

#[test]
fn commands_tasks_and_mcp_tools_act_before_the_call() {
    let before = |name: &str, input: Value| {
        let action = tool("claude", name, input).action_before()?;
        Some(occurrences(action, "", None).remove(0).event)
    };
    let mcp = before("mcp__my_server__do__it", json!({ "a": 1 })).unwrap();
    let expected = Detail::Tool {
        cwd: CWD.to_owned(),
        server: "my_server".to_owned(),
        tool: "do__it".to_owned(),
    };
    assert_eq!(mcp.detail, expected);
    assert_eq!(&*mcp.text, "{\n  \"a\": 1\n}");
    assert_eq!(
        before("Task", json!({ "prompt": "go" })).unwrap().title(),
        "prompt"
    );
    assert_eq!(
        before("PowerShell", json!({ "command": "ls" }))
            .unwrap()
            .title(),
        "command"
    );
    assert_eq!(before("Bash", json!("ls")), None);
    assert_eq!(
        before("Write", json!({ "file_path": "a", "content": "" })),
        None
    );
    assert_eq!(printed("out", "err"), "out\nerr");
    assert_eq!(printed("", "err"), "err");
}

fn ended(printed: &str, is_output_hidden: bool) -> Action {
    Action::Output {
        command: "make".to_owned(),
        printed: printed.to_owned(),
        status: CommandStatus::Failed,
        is_output_hidden,
    }
}

#[test]
fn every_command_has_a_result_and_only_some_an_output() {
    let titles = |action| -> Vec<String> {
        occurrences(action, "", None)
            .iter()
            .map(|it| it.event.title())
            .collect()
    };
    assert_eq!(titles(ended("a", false)), ["output", "result"]);
    assert_eq!(titles(ended(" \n", false)), ["result"]);
    assert_eq!(titles(ended("a", true)), ["result"]);
}

#[test]
fn logged_lines_give_the_same_action_from_another_folder() {
    let after = |tool: Tool| tool.action_after(&ToolResult::default());
    let actions = [
        after(edit(&[("b\nc", "b\nC")], false)),
        after(tool("pi", "read", json!({ "path": "src/a" }))),
        Some(ended("a", false)),
        Some(Action::Stop {
            text: String::new(),
        }),
        tool("pi", "mcp__s__t", json!({ "b": [1.5], "a": "é" })).action_before(),
    ];
    for action in actions {
        let logged = occurrences(action.unwrap(), "a\nb\nC\n", Some("a\nb\nc\n"));
        let steps: Vec<Step> = logged.iter().cloned().map(Step::Event).collect();
        let lines = event_lines::action_lines(&steps, Some("one"), Path::new(CWD));
        let mut activity = event_lines::parse(Path::new("/"), "log", lines).unwrap();
        for logged in logged {
            let Some(Step::Event(replayed)) = activity.next().unwrap().load() else {
                panic!("the line gave no event");
            };
            assert_eq!(replayed.event, logged.event);
            assert_eq!(replayed.agent, logged.agent);
            let origin = replayed.origin.unwrap();
            assert_eq!((&*origin.conversation, origin.action), ("log (one)", 1));
        }
    }
}
