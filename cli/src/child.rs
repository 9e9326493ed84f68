//! The child mode that watch mode and `wa mcp` share: `wa` runs itself for one request.
//!
//! A detector can get stuck in a built-in call, and Rust cannot end a thread. In a child process,
//! such a thread and all memory end with the request, so the parent can run for days.
//!
//! The parent writes the request as one line of JSON, and the child answers in lines of JSON. The
//! parent keeps the child's standard input open. When that closes, because the parent has lost
//! interest or was killed, the child exits at once.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wa_operations::{OperationError, Result};

use crate::exit::Exit;
use crate::mcp::ToolCall;
use crate::ui::Ui;
use crate::watch::Round;

/// It is no subcommand, so that neither the help nor the completions show it.
const CHILD_ARGUMENT: &str = "--child";

#[derive(Serialize, Deserialize)]
pub enum ChildRequest {
    /// It is answered with one `ToolAnswer`.
    Tool(ToolCall),
    /// It is answered with a `RoundResult` for each principle.
    Round(Round),
}

pub fn is_child() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == CHILD_ARGUMENT)
}

/// The child's side.
pub fn serve(ui: &Ui) -> Result<Exit> {
    let Ok(request) = read_request() else {
        return Err(OperationError::usage(
            "this flag is wa's own",
            "`wa --help` lists the commands",
        ));
    };
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        Exit::Interrupted.now()
    });
    match request {
        ChildRequest::Tool(call) => ui.say_json(&call.answer(&ui.cwd)),
        ChildRequest::Round(round) => round.run(&ui.cwd, |result| ui.say_json(&result))?,
    }
    Ok(Exit::Ok)
}

fn read_request() -> io::Result<ChildRequest> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

/// The program of this process. On Linux that holds even after its file was replaced or removed,
/// as an upgrade does, so a child always speaks its parent's protocol.
fn own_program() -> io::Result<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if cfg!(target_os = "linux") && running.exists() {
        return Ok(running.to_owned());
    }
    std::env::current_exe()
}

/// The child runs for as long as the parent holds this.
pub struct KeepAlive {
    _input: ChildStdin,
}

/// The parent's side of a running child.
pub struct RunningChild(Child);

impl RunningChild {
    pub fn start(request: &ChildRequest) -> io::Result<(Self, KeepAlive)> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        let mut command = Command::new(own_program()?);
        command
            .arg(CHILD_ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn()?;
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        // A child that died before it read the request gives no answer, which the caller reports.
        let _ = input.write_all(&line);
        Ok((Self(child), KeepAlive { _input: input }))
    }

    /// Reads the answers until there are `expected` many, or the child has ended.
    pub fn answers<Answer: DeserializeOwned>(&mut self, expected: usize) -> Vec<Answer> {
        let mut answers = Vec::new();
        let Some(output) = self.0.stdout.take() else {
            return answers;
        };
        for line in BufReader::new(output)
            .lines()
            .map_while(io::Result::ok)
            .take(expected)
        {
            match serde_json::from_str(&line) {
                Ok(answer) => answers.push(answer),
                Err(_) => break,
            }
        }
        answers
    }

    pub fn wait(mut self) -> io::Result<ExitStatus> {
        self.0.wait()
    }
}
