//! A stand-in for the registry's server, on loopback. It stores into a folder registry, so that an
//! upload is really rebuilt and retested, and it can be told to fail.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use serde::Serialize;
use serde_json::Value;
use wa_registry::{FolderRegistry, PrincipleName, Registry, RegistryError};

pub const TOKEN: &str = "secret-token-1234";

const DEVICE_CODE: &str = r#"{
    "device_code": "device",
    "user_code": "AB-12",
    "verification_url": "https://registry.example/device",
    "interval": 0,
    "expires_in": 60
}"#;

/// What the server does with a request.
#[derive(Clone)]
pub enum Reply {
    Answer {
        status: u16,
        /// More header lines, each with its line end.
        headers: String,
        body: String,
    },
    /// Says nothing until the client hangs up.
    Stall,
    /// Processes the request, and hangs up in the middle of the answer.
    Cut,
    /// Sends a body that is far too large.
    Flood,
}

pub fn answer(status: u16, body: impl ToString) -> Reply {
    Reply::Answer {
        status,
        headers: String::new(),
        body: body.to_string(),
    }
}

/// An answer that has all it says in one header line.
pub fn answer_with_header(status: u16, header: &str) -> Reply {
    Reply::Answer {
        status,
        headers: format!("{header}\r\n"),
        body: "{}".to_owned(),
    }
}

pub fn error_answer(status: u16, message: &str) -> Reply {
    answer(
        status,
        format!(r#"{{ "error": {} }}"#, Value::from(message)),
    )
}

#[derive(Clone, Debug)]
pub struct SeenRequest {
    /// The method and the target, such as "POST /api/drafts".
    pub line: String,
    pub authorization: Option<String>,
    pub body: Value,
}

struct PlannedReply {
    route: String,
    reply: Reply,
}

struct ServerState {
    registry: FolderRegistry,
    requests: Mutex<Vec<SeenRequest>>,
    planned: Mutex<Vec<PlannedReply>>,
}

pub struct StandIn {
    pub url: String,
    state: Arc<ServerState>,
}

impl StandIn {
    pub fn start(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(ServerState {
            registry: FolderRegistry::open(folder).unwrap(),
            requests: Mutex::default(),
            planned: Mutex::default(),
        });
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || state.serve(stream));
            }
        });
        Self { url, state }
    }

    /// The next request that has `route` in its line gets `reply`, and not the usual answer.
    pub fn reply_once(&self, route: &str, reply: Reply) {
        let route = route.to_owned();
        let mut planned = self.state.planned.lock().unwrap();
        planned.push(PlannedReply { route, reply });
    }

    pub fn all_requests(&self) -> Vec<SeenRequest> {
        self.state.requests.lock().unwrap().clone()
    }

    /// The requests so far that have `route` in their line.
    pub fn requests(&self, route: &str) -> Vec<SeenRequest> {
        let mut requests = self.all_requests();
        requests.retain(|request| request.line.contains(route));
        requests
    }
}

impl ServerState {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let request = read_request(&stream);
        self.requests.lock().unwrap().push(request.clone());
        let reply = match self.take_planned_reply(&request) {
            Some(reply) => reply,
            None => self.process(&request),
        };
        match reply {
            Reply::Answer {
                status,
                headers,
                body,
            } => {
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\n{headers}connection: close\r\n"
                )?;
                write!(stream, "content-length: {}\r\n\r\n{body}", body.len())?;
            }
            Reply::Stall => {
                io::copy(&mut stream, &mut io::sink())?;
            }
            Reply::Cut => {
                self.process(&request);
                write!(stream, "HTTP/1.1 201 X\r\ncontent-length: 99\r\n\r\n{{")?;
            }
            Reply::Flood => {
                write!(stream, "HTTP/1.1 201 X\r\nconnection: close\r\n\r\n")?;
                io::copy(&mut io::repeat(b' ').take(1 << 30), &mut stream)?;
            }
        }
        Ok(())
    }

    fn take_planned_reply(&self, request: &SeenRequest) -> Option<Reply> {
        let mut planned = self.planned.lock().unwrap();
        let index = planned
            .iter()
            .position(|plan| request.line.contains(&plan.route))?;
        Some(planned.remove(index).reply)
    }

    /// Does what the real server would do.
    fn process(&self, request: &SeenRequest) -> Reply {
        let (method, path) = request.line.split_once(" /api/").unwrap();
        let segments: Vec<&str> = path.split('/').collect();
        let is_signed_in = request.authorization == Some(format!("Bearer {TOKEN}"));
        match (method, segments.as_slice()) {
            ("POST", ["device", "start"]) => answer(200, DEVICE_CODE),
            ("POST", ["device", "poll"]) if request.body["device_code"] == "device" => answer(
                200,
                format!(r#"{{ "token": "{TOKEN}", "handle": "local" }}"#),
            ),
            ("POST", _) | ("GET", ["me"]) if !is_signed_in => error_answer(401, "who?"),
            ("GET", ["me"]) => answer(200, r#"{ "handle": "local", "unknown": 1 }"#),
            ("POST", ["drafts"]) => {
                let draft = serde_json::from_value(request.body.clone()).unwrap();
                let uploaded = self.registry.upload(&draft).unwrap();
                let status = if uploaded.accepted { 201 } else { 422 };
                answer(status, serde_json::to_string(&uploaded).unwrap())
            }
            (_, ["principles", handle, slug, action]) => {
                let name = PrincipleName::new(handle, slug).unwrap();
                let (action, version) = action.split_once("?version=").unwrap_or((action, ""));
                match (method, action) {
                    ("GET", "history") => reply_with(self.registry.history(&name)),
                    ("GET", "source") => {
                        reply_with(self.registry.source(&name, version.parse().ok()))
                    }
                    ("POST", "release") => reply_with(self.registry.release(&name)),
                    ("POST", "visibility") => {
                        let visibility = request.body["visibility"].clone();
                        let visibility = serde_json::from_value(visibility).unwrap();
                        reply_with(self.registry.set_visibility(&name, visibility))
                    }
                    _ => panic!("no such action: {request:?}"),
                }
            }
            _ => panic!("no such route: {request:?}"),
        }
    }
}

fn reply_with(result: wa_registry::Result<impl Serialize>) -> Reply {
    match result {
        Ok(body) => answer(200, serde_json::to_string(&body).unwrap()),
        Err(error @ RegistryError::NotFound(_)) => error_answer(404, &error.to_string()),
        Err(error) => error_answer(409, &error.to_string()),
    }
}

fn read_request(stream: &TcpStream) -> SeenRequest {
    let mut reader = BufReader::new(stream);
    let mut head = Vec::new();
    for line in reader.by_ref().lines() {
        let line = line.unwrap();
        if line.is_empty() {
            break;
        }
        head.push(line);
    }
    let (line, _http_version) = head[0].rsplit_once(' ').unwrap();
    if !line.starts_with("CONNECT") {
        assert_eq!(header(&head, "accept"), Some("application/json"));
    }
    let length = header(&head, "content-length").unwrap_or("0");
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    SeenRequest {
        line: line.to_owned(),
        authorization: header(&head, "authorization").map(str::to_owned),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}

fn header<'a>(head: &'a [String], wanted: &str) -> Option<&'a str> {
    for line in head {
        if let Some((name, value)) = line.split_once(": ")
            && name.eq_ignore_ascii_case(wanted)
        {
            return Some(value);
        }
    }
    None
}
