//! A stand-in for the registry's server, on loopback. It stores into a folder registry, so that an upload is really
//! rebuilt and retested, and it can be told to fail.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use wa_registry::{FolderRegistry, PrincipleName, Registry, RegistryError};

pub const TOKEN: &str = "secret-token-1234";

#[derive(Clone)]
pub enum Fault {
    /// The status, more header lines, and the body.
    Answer(u16, String, String),
    Stall,
    /// After the request was processed.
    Cut,
    /// A body that never ends.
    Flood,
}

pub fn answer(status: u16, body: Value) -> Fault {
    Fault::Answer(status, String::new(), body.to_string())
}

#[derive(Clone, Debug)]
pub struct Request {
    /// "POST /api/drafts".
    pub line: String,
    pub authorization: Option<String>,
    pub body: Value,
}

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    faults: VecDeque<(String, Fault)>,
}

pub struct StandIn {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let (state, registry) = (
            server.state.clone(),
            Arc::new(FolderRegistry::open(folder).unwrap()),
        );
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, registry) = (state.clone(), registry.clone());
                std::thread::spawn(move || serve(stream, &state, &registry));
            }
        });
        server
    }

    /// The next request whose line has `route` gets the fault.
    pub fn fail(&self, route: &str, fault: Fault) {
        self.state
            .lock()
            .unwrap()
            .faults
            .push_back((route.to_owned(), fault));
    }

    pub fn requests(&self, route: &str) -> Vec<Request> {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|it| it.line.contains(route))
            .cloned()
            .collect()
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let header = |name: &str| {
        head.iter()
            .filter_map(|it| it.split_once(": "))
            .find(|it| it.0.eq_ignore_ascii_case(name))
            .map(|it| it.1.to_owned())
    };
    let mut body = vec![0; header("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let line = head[0].rsplit_once(' ').unwrap().0.to_owned();
    assert!(line.starts_with("CONNECT") || header("accept").as_deref() == Some("application/json"));
    Request {
        line,
        authorization: header("authorization"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}

fn serve(
    mut stream: TcpStream,
    state: &Mutex<State>,
    registry: &FolderRegistry,
) -> std::io::Result<()> {
    let request = read(&stream);
    let fault = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        let at = state
            .faults
            .iter()
            .position(|(route, _)| request.line.contains(route));
        at.and_then(|it| state.faults.remove(it))
    };
    match fault.map_or_else(|| route(&request, registry), |(_, it)| it) {
        Fault::Answer(status, headers, body) => write!(
            stream,
            "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        ),
        Fault::Stall => stream.read(&mut [0]).map(drop),
        Fault::Cut => {
            route(&request, registry);
            write!(stream, "HTTP/1.1 201 X\r\ncontent-length: 99\r\n\r\n{{")
        }
        Fault::Flood => {
            write!(stream, "HTTP/1.1 201 X\r\nconnection: close\r\n\r\n")?;
            (0..1_000).try_for_each(|_| stream.write_all(&[b' '; 1 << 20]))
        }
    }
}

fn route(request: &Request, registry: &FolderRegistry) -> Fault {
    let (method, path) = request.line.split_once(" /api/").unwrap();
    let signed_in = request.authorization == Some(format!("Bearer {TOKEN}"));
    let result = match (method, &path.split('/').collect::<Vec<_>>()[..]) {
        ("POST", ["device", "start"]) => Ok(
            json!({ "device_code": "device", "user_code": "AB-12", "verification_url": "https://registry.example/device", "interval": 0, "expires_in": 60 }),
        ),
        ("POST", ["device", "poll"]) if request.body["device_code"] == "device" => {
            Ok(json!({ "token": TOKEN, "handle": "local" }))
        }
        ("POST", _) | ("GET", ["me"]) if !signed_in => {
            return answer(401, json!({ "error": "who?" }));
        }
        ("GET", ["me"]) => Ok(json!({ "handle": "local", "unknown": 1 })),
        ("POST", ["drafts"]) => {
            let uploaded = registry
                .upload(&serde_json::from_value(request.body.clone()).unwrap())
                .unwrap();
            return answer(if uploaded.accepted { 201 } else { 422 }, json!(uploaded));
        }
        (_, ["principles", handle, slug, action]) => {
            let name = PrincipleName::new(handle, slug).unwrap();
            match (
                method,
                action.split_once("?version=").unwrap_or((action, "")),
            ) {
                ("GET", ("history", _)) => registry.history(&name).map(|it| json!(it)),
                ("GET", ("source", version)) => registry
                    .source(&name, version.parse().ok())
                    .map(|it| json!(it)),
                ("POST", ("release", _)) => registry.release(&name).map(|it| json!(it)),
                ("POST", ("visibility", _)) => registry
                    .set_visibility(
                        &name,
                        serde_json::from_value(request.body["visibility"].clone()).unwrap(),
                    )
                    .map(|it| json!(it)),
                _ => panic!("{request:?}"),
            }
        }
        _ => panic!("{request:?}"),
    };
    match result {
        Ok(body) => answer(200, body),
        Err(error) => answer(
            if matches!(error, RegistryError::NotFound(_)) {
                404
            } else {
                409
            },
            json!({ "error": error.to_string() }),
        ),
    }
}
