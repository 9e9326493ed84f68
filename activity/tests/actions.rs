//! The mapping from the tool calls of the three agents to events.

use std::path::Path;

use serde_json::{Value, json};
use wa_activity::action::{Action, FileEffect, FileOperation, FileTexts, printed};
use wa_activity::{EventMaker, Occurrence, Step, event_lines};
use wa_runtime::Detail;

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

fn detail_after(name: &str, input: Value, text: &str, before: Option<&str>) -> Value {
    let action = Action::after_tool(name, &input, "").unwrap();
    json!(occurrences(action, text, before)[0].event.detail)
}

#[test]
fn a_write_tool_marks_every_line_and_removes_what_is_gone() {
    for (name, key) in [("Write", "file_path"), ("write", "path")] {
        let input = json!({ key: "a.txt", "content": "new\nsame\n" });
        let detail = detail_after(name, input, "new\nsame\n", Some("old\nsame\n"));
        assert_eq!(detail["written"], Value::Null);
        assert_eq!(detail["removed"], json!([[1, "old"]]));
        assert_eq!(detail["relativePath"], "a.txt");
    }
}

#[test]
fn every_form_of_an_edit_marks_the_unchanged_lines_of_its_new_strings() {
    let (old, new) = ("b\nc", "b\nC");
    let forms = [
        (
            "Edit",
            json!({ "file_path": "a", "old_string": old, "new_string": new }),
        ),
        (
            "MultiEdit",
            json!({ "file_path": "a", "edits": [{ "old_string": old, "new_string": new }] }),
        ),
        (
            "edit",
            json!({ "path": "a", "oldText": old, "newText": new }),
        ),
        (
            "edit",
            json!({ "path": "a", "edits": [{ "oldText": old, "newText": new }] }),
        ),
    ];
    for (name, input) in forms {
        let detail = detail_after(name, input, "a\nb\nC\nd\n", None);
        assert_eq!(detail["written"], json!([2, 3]));
        assert_eq!(detail["removed"], json!([]));
    }
}

#[test]
fn a_patch_has_one_operation_a_file_and_one_piece_a_run() {
    let patch = "*** Begin Patch\n*** Add File: new one.txt\n+a\n+\n+*** Delete File: no\n\
        *** Update File: calc.py\n*** Move to: sum.py\n@@ def add():\n-x\n+y\n same\n+z\n\
        *** End of File\n*** Delete File: gone.txt\n*** End Patch\n";
    let operation = |path: &str, effect| FileOperation {
        path: path.into(),
        effect,
    };
    let added = FileEffect::Patch {
        pieces: vec!["a\n\n*** Delete File: no".to_owned()],
        moved_from: None,
    };
    let moved = FileEffect::Patch {
        pieces: vec!["y".to_owned(), "z".to_owned()],
        moved_from: Some("calc.py".into()),
    };
    let expected = Action::Files(vec![
        operation("new one.txt", added),
        operation("sum.py", moved),
        operation("gone.txt", FileEffect::Delete),
    ]);
    for patch in [patch.to_owned(), patch.replace('\n', "\r\n")] {
        let action = Action::after_tool("apply_patch", &json!({ "command": patch }), "");
        assert_eq!(action.as_ref(), Some(&expected));
    }
}

#[test]
fn commands_tasks_and_mcp_tools_act_before_the_call() {
    let before = |name: &str, input: Value| {
        let action = Action::before_tool(name, &input)?;
        Some(occurrences(action, "", None).remove(0).event)
    };
    let tool = before("mcp__my_server__do__it", json!({ "a": 1 })).unwrap();
    let expected = Detail::Tool {
        cwd: CWD.to_owned(),
        server: "my_server".to_owned(),
        tool: "do__it".to_owned(),
    };
    assert_eq!(tool.detail, expected);
    assert_eq!(&*tool.text, "{\n  \"a\": 1\n}");
    assert_eq!(
        before("Task", json!({ "prompt": "go" })).unwrap().title(),
        "prompt"
    );
    assert_eq!(
        before("bash", json!({ "command": "ls" })).unwrap().title(),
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

#[test]
fn a_logged_line_gives_the_same_event_from_another_folder() {
    let edit = json!({ "path": "src/a", "oldText": "b\nc", "newText": "b\nC" });
    let actions = [
        Action::after_tool("edit", &edit, ""),
        Action::after_tool("read", &json!({ "path": "src/a" }), ""),
        Action::after_tool("bash", &json!({ "command": "ls" }), "a"),
        Action::before_tool("mcp__s__t", &json!({ "b": [1.5], "a": "é" })),
    ];
    for action in actions {
        let logged = occurrences(action.unwrap(), "a\nb\nC\n", Some("a\nb\nc\n")).remove(0);
        let line = event_lines::line_of(&logged, Path::new(CWD));
        let mut activity = event_lines::parse(Path::new("/"), "log", line).unwrap();
        let Some(Step::Event(replayed)) = activity.next().unwrap().load() else {
            panic!("the line gave no event");
        };
        assert_eq!(replayed.event, logged.event);
        assert_eq!(replayed.agent, logged.agent);
    }
}
