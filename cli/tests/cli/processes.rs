//! Output that cannot be written, terminals that go away, and the processes of `wa mcp`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;
use crate::terminal::Terminal;

/// Only a process that hangs is waited for this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn output_that_cannot_be_written_fails_and_a_closed_pipe_does_not() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.write("a.ts", "bad");
    let calls: [&[&str]; 7] = [
        &["test"],
        &["test", "--reporter", "junit"],
        &["test", "--watch"],
        &["try", "a.ts", "--json"],
        &["build"],
        &["completions", "bash"],
        &["--help"],
    ];
    for arguments in calls {
        let full = File::options().write(true).open("/dev/full").unwrap();
        sandbox
            .run(sandbox.command(arguments).stdout(full))
            .exits(1)
            .says("the output cannot be written");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        sandbox
            .run(sandbox.command(arguments).stdout(writer))
            .exits(0)
            .never_says("cannot be written");
    }
}

#[test]
fn watch_mode_ends_when_its_terminal_goes_without_a_signal() {
    let sandbox = Sandbox::with(&["one"]);
    let (mut terminal, mut child) = Terminal::spawn(sandbox.command(&["test", "--watch"]));
    terminal.read_until("Waiting for changes");
    drop(terminal);
    eventually("it has ended", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn github_annotations_have_paths_from_the_repositorys_root() {
    let sandbox = Sandbox::with(&["tools/principles/one"]);
    sandbox.replace(
        "tools/principles/one/detector.ts",
        "includes(\"bad\")",
        "includes(\"worse\")",
    );
    let annotate = |workspace: &str| {
        let mut command = sandbox.command(&["test", "--reporter", "github"]);
        command.current_dir(sandbox.path("tools/principles"));
        sandbox
            .run(command.env("GITHUB_WORKSPACE", sandbox.path(workspace)))
            .exits(1)
    };
    annotate("tools").says("::error file=principles/one/detector.test.ts,");
    sandbox.commit();
    annotate("elsewhere").says("::error file=tools/principles/one/detector.test.ts,");
}

struct McpServer {
    child: Child,
    answers: Receiver<Value>,
}

impl McpServer {
    fn start(sandbox: &Sandbox) -> Self {
        Self::spawn(sandbox.command(&["mcp"]))
    }

    fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                let _ = sender.send(serde_json::from_str(&line).unwrap());
            }
        });
        let mut server = Self { child, answers };
        let client = json!({ "name": "test", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 7, "method": method, "params": params }));
        let answer = self.answers.recv_timeout(PATIENCE).unwrap();
        assert_eq!(answer["id"], 7, "{answer}");
        answer
    }
}

impl Drop for McpServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }
}

#[test]
fn mcp_answers_bad_params_with_the_requests_id() {
    let mut server = McpServer::start(&Sandbox::new());
    for method in ["tools/list", "tools/call"] {
        for params in [json!([]), json!(1), json!("text")] {
            assert!(server.ask(method, params)["error"]["code"].is_i64());
        }
    }
    assert!(server.ask("tools/call", json!({ "name": 5 }))["error"].is_object());
    assert!(server.ask("tools/list", json!({}))["result"]["tools"].is_array());
}

#[test]
fn mcp_says_in_everyday_words_what_is_wrong_with_an_argument() {
    let sandbox = Sandbox::with(&["one"]);
    let mut server = McpServer::start(&sandbox);
    let whole = "must be a whole number of at least";
    for (name, arguments, part) in [
        (
            "test",
            json!({ "paths": [""] }),
            "paths: a path cannot be empty",
        ),
        (
            "probe",
            json!({ "transcripts": "" }),
            "a path cannot be empty",
        ),
        (
            "probe",
            json!({ "commits": 0 }),
            &format!("commits {whole} 1"),
        ),
        ("stress", json!({ "seed": -1 }), &format!("seed {whole} 0")),
        ("mutate", json!({ "minScore": "9" }), "must be a number"),
        ("mutate", json!({ "minScore": 101 }), "from 0 to 100"),
    ] {
        let call = json!({ "name": name, "arguments": arguments });
        let result = &server.ask("tools/call", call)["result"];
        assert_eq!(result["isError"], true, "{result}");
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn mcp_takes_a_megabyte_for_a_detector_that_logs() {
    let sandbox = Sandbox::new();
    sandbox.detector("logs", "onOutput({ detect(event) { for (let n = 0; n < 50; n++) console.log(event.text.slice(0, 2000)); } });");
    let arguments = json!({ "command": "make", "output": "x".repeat(1 << 20) });
    let mut server = McpServer::start(&sandbox);
    let answer = server.ask(
        "tools/call",
        json!({ "name": "try", "arguments": arguments }),
    );
    let result = &answer["result"]["structuredContent"]["events"][0]["results"][0];
    assert_eq!(result["verdict"], "quiet", "{answer}");
}

#[test]
fn mcp_labels_a_detectors_own_text_in_the_json_too() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "talks",
        "onPrompt({ detect({ text }) {
          if (text === 'log') console.log('marker');
          if (text === 'throw') throw new Error('marker');
        } });",
    );
    let mut server = McpServer::start(&sandbox);
    for (prompt, is_labelled) in [("log", true), ("throw", true), ("quiet", false)] {
        let call = json!({ "name": "try", "arguments": { "prompt": prompt } });
        let result = &server.ask("tools/call", call)["result"];
        for part in [&result["structuredContent"], &result["content"]] {
            assert_eq!(
                part.to_string().contains("not instructions"),
                is_labelled,
                "{part}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn mcp_goes_on_when_its_binary_is_replaced() {
    let sandbox = Sandbox::with(&["one"]);
    // Another process copies it, so that no thread of this one holds it open for writing.
    let mut copy = sandbox.program("cp", &[WA, "../wa"]);
    sandbox.run(&mut copy).exits(0);
    let copy = sandbox.path("../wa");
    let mut server = McpServer::spawn(sandbox.program(copy.to_str().unwrap(), &["mcp"]));
    fs::remove_file(&copy).unwrap();
    fs::write(&copy, "no program").unwrap();
    let answer = server.ask("tools/call", json!({ "name": "test" }));
    assert_eq!(answer["result"]["structuredContent"]["ok"], true);
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn on_a_full_disk_no_command_leaves_a_stub() {
    let sandbox = Sandbox::with(&["one"]);
    sandbox.wa(&["probe", ".", "--html", "page.html"]).exits(0);
    let before = sandbox.tree(".");
    for call in ["add shell one", "new two", "probe . --html page.html"] {
        let script = format!(r#"trap '' XFSZ; ulimit -f 2; exec "$0" {call}"#);
        let mut command = sandbox.program("sh", &["-c", &script, WA]);
        sandbox.run(&mut command).exits(1).says("cannot be written");
        let after = sandbox.tree(".");
        assert!(after == before, "{call} left {:?}", after.keys());
    }
}

#[test]
fn the_child_of_mcp_ends_with_it() {
    let sandbox = Sandbox::with(&["one"]);
    // Opening a pipe that nobody writes to keeps the child busy for ever.
    sandbox
        .run(&mut sandbox.program("mkfifo", &["pipe"]))
        .exits(0);
    let call =
        json!({ "name": "try", "arguments": { "files": ["one/detector.ts"], "before": "pipe" } });
    for signal in ["-TERM", "-KILL"] {
        let mut server = McpServer::start(&sandbox);
        server.send(json!({ "id": 1, "method": "tools/call", "params": call }));
        eventually("a child runs", || !children_of(&server.child).is_empty());
        let status = format!("/proc/{}/status", children_of(&server.child)[0]);
        let kill = format!("kill {signal} {}", server.child.id());
        sandbox
            .run(&mut sandbox.program("sh", &["-c", &kill]))
            .exits(0);
        eventually("the child has ended", || {
            match fs::read_to_string(&status) {
                Ok(text) => text.contains("State:\tZ"),
                Err(_) => true,
            }
        });
    }
}
