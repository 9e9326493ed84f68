//! The HTTP client, against the stand-in for the registry's server.

use std::process::Command;

use serde_json::Value;

use crate::publish_folder::{assert_round_trip, with_packages};
use crate::stand_in::{Reply, StandIn, TOKEN, answer, answer_with_header, error_answer};
use crate::support::*;

const CONFIG: &str = ".home/config.json";
const PUBLISH: &[&str] = &["publish", "--yes"];

/// A sandbox whose registry is a stand-in. No run in it may print the token.
struct Setup {
    sandbox: Sandbox,
    server: StandIn,
}

impl Setup {
    fn new(sandbox: Sandbox) -> Self {
        Self {
            server: StandIn::start(&sandbox.path(".server")),
            sandbox,
        }
    }

    fn signed_in() -> Self {
        let setup = Self::new(Sandbox::with(&["first"]));
        setup.wa(&["login"]).exits(0);
        setup
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("WELLACTUALLY_REGISTRY", &self.server.url);
        command
    }

    #[track_caller]
    fn run(&self, command: &mut Command) -> Ran {
        self.sandbox.run(command).never_says(TOKEN)
    }

    #[track_caller]
    fn wa(&self, arguments: &[&str]) -> Ran {
        self.run(&mut self.command(arguments))
    }

    #[track_caller]
    fn wa_with_token(&self, arguments: &[&str]) -> Ran {
        self.run(self.command(arguments).env("WELLACTUALLY_TOKEN", TOKEN))
    }

    fn uploads(&self) -> usize {
        self.server.requests("drafts").len()
    }

    fn config(&self) -> Value {
        parse(&self.sandbox.read(CONFIG))
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn round_trip() {
    let setup = Setup::new(with_packages());
    assert_round_trip(&setup.sandbox, |arguments| setup.wa_with_token(arguments));
    assert_eq!(setup.uploads(), 2);
    assert!(
        !setup.sandbox.path(".home").exists(),
        "a token from the environment is never stored"
    );
}

#[test]
fn nothing_is_sent_without_a_token_without_a_yes_or_in_a_dry_run() {
    let setup = Setup::new(Sandbox::with(&["first"]));
    setup
        .wa(PUBLISH)
        .exits(1)
        .says("wa login")
        .says("--registry FOLDER");
    setup
        .wa(&["publish", "--dry-run"])
        .exits(0)
        .says("detector.ts");
    setup.wa_with_token(&["publish", "--dry-run"]).exits(0);
    setup.wa_with_token(&["publish"]).exits(2).says("--yes");
    assert_eq!(setup.server.all_requests().len(), 0);
}

const REFUSAL: &str = r#"{
    "id": null,
    "report": {
        "problems": ["too \u001bwide"],
        "tests": [{ "file": "a.test.ts", "name": "x", "passed": false, "message": "no" }],
        "unapproved": [
            { "name": "a", "version": "1.0.0", "license": "MIT", "from": "$(x)", "review": "odd" }
        ]
    }
}"#;

#[test]
fn every_failure_gets_a_clear_message_and_no_second_upload() {
    let setup = Setup::signed_in();
    let fails_saying = |reply: Reply, parts: &[&str]| {
        let uploads_before = setup.uploads();
        setup.server.reply_once("drafts", reply);
        let mut ran = setup.wa(PUBLISH).exits(1).never_says("\u{1b}");
        for part in parts {
            ran = ran.says(part);
        }
        assert_eq!(setup.uploads(), uploads_before + 1);
    };

    fails_saying(answer(401, "{}"), &["signed out", "wa login"]);
    fails_saying(
        answer(422, REFUSAL),
        &[
            r"too \u{1b}wide",
            "a.test.ts > x",
            "(odd)",
            "--approve 'a@$(x)'",
        ],
    );
    fails_saying(
        answer_with_header(429, "retry-after: 7"),
        &["too many requests", "wait 7 s"],
    );
    fails_saying(
        error_answer(500, &format!("bad {TOKEN}")),
        &["500: bad [token]", "may have arrived", "wa log"],
    );
    fails_saying(
        error_answer(504, "late"),
        &["504: late", "may have arrived"],
    );

    let page = "<html>\u{1b}[2J</html>";
    fails_saying(answer(403, page), &["403", "proxy"]);
    fails_saying(answer(200, page), &["not with JSON", "proxy"]);

    let elsewhere = StandIn::start(&setup.sandbox.path(".elsewhere"));
    let location = format!("location: {}/api/drafts", elsewhere.url);
    fails_saying(answer_with_header(307, &location), &["redirect"]);
    assert_eq!(elsewhere.all_requests().len(), 0);

    fails_saying(Reply::Flood, &["too large"]);
    fails_saying(Reply::Cut, &["cut", "may have arrived", "wa log"]);
    // The upload whose answer was cut did arrive.
    setup
        .wa(PUBLISH)
        .exits(0)
        .says("unchanged since revision 1");
}

#[test]
fn a_stall_times_out() {
    let setup = Setup::signed_in();
    setup.server.reply_once("drafts", Reply::Stall);
    let ran = setup.run(setup.command(PUBLISH).env("WELLACTUALLY_TIMEOUT", "3"));
    ran.exits(1)
        .says("timed out")
        .says("in 3 s")
        .says("may have arrived");
    assert_eq!(setup.uploads(), 1);
}

#[test]
fn a_502_or_503_is_tried_again_up_to_three_times() {
    let setup = Setup::signed_in();
    for status in [502, 503, 503, 503] {
        setup
            .server
            .reply_once("drafts", error_answer(status, "busy"));
    }
    setup
        .wa(PUBLISH)
        .exits(1)
        .says("503: busy")
        .says("nothing was processed");
    assert_eq!(setup.uploads(), 4);

    setup.server.reply_once("drafts", error_answer(502, "busy"));
    setup.wa(PUBLISH).exits(0).says("published revision 1");
    assert_eq!(setup.uploads(), 6);
}

#[test]
fn a_hold_is_shown_and_a_held_revision_is_not_unchanged() {
    let setup = Setup::signed_in();
    setup.wa(PUBLISH).exits(0);
    let history = r#"{ "history": [{ "version": 1, "status": "draft" }] }"#;
    let hold =
        r#"{ "version": 2, "held": "needs a look", "report": { "warnings": ["odd link"] } }"#;
    setup.server.reply_once("history", answer(200, history));
    setup.server.reply_once("drafts", answer(201, hold));

    let ran = setup.wa(&["publish", "--yes", "--json", "--approve", "unused@1"]);
    let ran = ran.exits(0).says("held: needs a look").says("odd link");
    assert_eq!(ran.json()["principles"][0]["status"], "held");
    let upload = &setup.server.requests("drafts")[1];
    assert_eq!(upload.body["approved"], parse(r#"["unused@1"]"#));

    setup.server.reply_once("history", answer(200, history));
    setup.server.reply_once("drafts", answer(201, hold));
    let ran = setup.wa(&["publish", "--yes", "--allow", "server-warning"]);
    ran.exits(0).says("needs a look").never_says("odd link");
}

#[test]
fn only_201_with_released_is_published() {
    let setup = Setup::signed_in();
    let released = r#"{ "version": 1, "released": true }"#;
    let gateway = r#"{ "error": "sign in to the gateway" }"#;
    for (status, body, expected, part) in [
        (200, gateway, "refused", "sign in to the gateway"),
        (201, gateway, "refused", "sign in to the gateway"),
        (200, released, "refused", "only 201"),
        (202, "{}", "refused", "may have arrived"),
        (201, "[]", "refused", "proxy"),
        (201, r#"{ "version": 1 }"#, "held", "as a draft"),
        (201, released, "published", "published revision 1"),
    ] {
        setup.server.reply_once("drafts", answer(status, body));
        let ran = setup.wa(&["publish", "--yes", "--json"]).says(part);
        let ran = ran.exits(if expected == "refused" { 1 } else { 0 });
        assert_eq!(ran.json()["principles"][0]["status"], expected, "{body}");
    }
    for body in [gateway, "{}", "[]"] {
        setup.server.reply_once("release", answer(200, body));
        setup.wa(&["release", "first"]).exits(1);
    }
}

#[test]
fn an_answer_with_too_many_values_is_refused() {
    let setup = Setup::signed_in();
    let many = vec!["{}"; 300_000].join(",");
    let known = format!(r#"{{ "history": [{many}] }}"#);
    setup.server.reply_once("history", answer(200, known));
    setup
        .wa(&["log", "first"])
        .exits(1)
        .says("more than 200000 JSON values");
}

#[test]
fn a_socks_proxy_is_used() {
    use std::io::Read;
    let setup = Setup::new(Sandbox::new());
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // With socks5h the proxy looks the name up, so nothing leaves this machine.
    let address = format!("socks5h://{}", proxy.local_addr().unwrap());
    let (sender, greeting) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let (mut stream, _) = proxy.accept().unwrap();
        let mut version = [0];
        stream.read_exact(&mut version).unwrap();
        sender.send(version[0]).unwrap();
    });
    let mut command = setup.command(&["log", "a/first", "--registry", "https://registry.invalid"]);
    setup.run(command.env("ALL_PROXY", address)).exits(1);
    assert_eq!(greeting.try_recv(), Ok(5));
}

#[test]
fn a_record_of_a_pull_in_format_1_is_read_and_a_newer_one_is_refused() {
    let setup = Setup::signed_in();
    for word in ["Write", "Spell"] {
        setup.sandbox.write("first/notes.txt", word);
        setup.wa(PUBLISH).exits(0);
    }
    let fixture = in_repository("cli/tests/fixtures/pull-format-1/.wa-pull.json");
    let record = std::fs::read_to_string(fixture).unwrap();
    let record = record.replace("http://127.0.0.1:1", &setup.server.url);
    setup.sandbox.write("first/.wa-pull.json", record);
    setup.sandbox.write("first/notes.txt", "Mine");
    setup.wa(PUBLISH).exits(1).says("would undo revision 2");
    setup
        .sandbox
        .write("first/.wa-pull.json", r#"{ "format": 2 }"#);
    setup.wa(PUBLISH).exits(1).says("newer than this wa");
    assert_eq!(setup.uploads(), 2);
}

#[test]
fn a_revision_that_arrives_after_the_comparison_is_not_undone() {
    let setup = Setup::signed_in();
    setup.wa(PUBLISH).exits(0);
    setup.wa(&["pull", "first", "first", "--force"]).exits(0);
    setup.sandbox.write("first/notes.txt", "Mine");
    for version in [1, 2] {
        let history = format!(r#"{{ "history": [{{ "version": {version} }}] }}"#);
        setup.server.reply_once("history", answer(200, history));
    }
    setup.wa(PUBLISH).exits(1).says("would undo revision 2");
    assert_eq!(setup.uploads(), 1);
}

#[test]
fn login_polls_through_trouble() {
    let setup = Setup::new(Sandbox::new());
    for reply in [
        answer(202, "{}"),
        answer(500, "{}"),
        Reply::Cut,
        answer_with_header(429, "retry-after: 0"),
    ] {
        setup.server.reply_once("poll", reply);
    }
    setup.wa(&["login"]).exits(0).says("AB-12").says("as local");
    assert_eq!(setup.server.requests("poll").len(), 5);

    let ran = setup.run(
        setup
            .command(&["whoami"])
            .env_remove("WELLACTUALLY_REGISTRY"),
    );
    assert_eq!(ran.exits(0).out, "local\n");
}

#[test]
fn login_sends_no_stored_token_and_ends_when_the_code_expires() {
    let setup = Setup::signed_in();
    setup.server.reply_once("poll", answer(410, "{}"));
    setup.wa(&["login"]).exits(1).says("expired");
    let requests = setup.server.requests("device");
    assert_eq!(requests.len(), 4, "each login starts once and polls once");
    for request in requests {
        assert_eq!(request.authorization, None);
    }
    assert_eq!(setup.config()["token"], TOKEN);
}

#[test]
fn login_and_logout_keep_the_plugins_keys() {
    let setup = Setup::new(Sandbox::new());
    let plugins_config = r#"{ "board": { "a": [1] } }"#;
    setup
        .sandbox
        .write(CONFIG, format!("\u{feff}{plugins_config}\r\n"));
    let mut signed_out = parse(plugins_config);
    signed_out["registry"] = setup.server.url.as_str().into();
    let mut signed_in = signed_out.clone();
    signed_in["token"] = TOKEN.into();
    signed_in["handle"] = "local".into();

    setup.wa(&["login"]).exits(0);
    assert_eq!(setup.config(), signed_in);
    setup.wa(&["logout"]).exits(0);
    assert_eq!(setup.config(), signed_out);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_token() {
    use std::os::unix::fs::MetadataExt;
    let setup = Setup::new(Sandbox::new());
    setup.sandbox.write(CONFIG, "{}");
    setup.wa(&["login"]).exits(0);
    let mode = setup.sandbox.path(CONFIG).metadata().unwrap().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_config_that_does_not_parse_is_never_overwritten() {
    let setup = Setup::new(Sandbox::new());
    let text = format!(r#"{{ "token": "{TOKEN}", }}"#);
    setup.sandbox.write(CONFIG, &text);
    for command in ["login", "logout", "whoami"] {
        setup
            .wa(&[command])
            .exits(1)
            .says("config.json does not parse");
    }
    assert_eq!(setup.sandbox.read(CONFIG), text);
}

#[test]
fn the_stored_token_reaches_no_other_registry() {
    let setup = Setup::signed_in();
    let other = StandIn::start(&setup.sandbox.path(".other"));
    let wa_on_other =
        |arguments: &[&str]| setup.wa(&[arguments, &["--registry", &other.url]].concat());
    wa_on_other(PUBLISH).exits(1).says("not signed in");
    wa_on_other(&["log", "local/first"])
        .exits(1)
        .says("has no local/first");
    wa_on_other(&["logout"]).exits(0);
    let requests = other.all_requests();
    assert_eq!(requests.len(), 1);
    assert_eq!(requests[0].authorization, None);

    // The token is still stored, and goes to another spelling of its own registry.
    let with_slash = format!("{}/", setup.server.url);
    setup.wa(&["whoami", "--registry", &with_slash]).exits(0);
}

#[test]
fn no_token_goes_over_plain_http_and_proxies_are_used_except_for_loopback() {
    let setup = Setup::new(Sandbox::with(&["first"]));
    // With a stand-in as the proxy, the name is never looked up and nothing leaves this machine.
    let proxy = StandIn::start(&setup.sandbox.path(".proxy"));
    let wa_on = |registry: &str, arguments: &[&str]| {
        let mut command = setup.command(arguments);
        command.args(["--registry", registry]);
        command.env("WELLACTUALLY_TOKEN", TOKEN);
        setup.run(command.env("HTTPS_PROXY", &proxy.url))
    };
    wa_on(&setup.server.url, &["whoami"]).exits(0);
    for arguments in [PUBLISH, &["login"], &["whoami"]] {
        wa_on("http://registry.invalid", arguments)
            .exits(1)
            .says("plain HTTP");
    }
    assert_eq!(proxy.all_requests().len(), 0);

    proxy.reply_once("CONNECT", answer(403, "{}"));
    wa_on("https://registry.invalid", &["whoami"])
        .exits(1)
        .says("could not be reached");
    let request = &proxy.all_requests()[0];
    assert_eq!(request.line, "CONNECT registry.invalid:443");
    assert_eq!(request.authorization, None);
}

#[test]
fn pull_checks_every_path_before_it_writes_one() {
    let setup = Setup::signed_in();
    let outside = setup.sandbox.path("escaped");
    let mut paths = vec![
        "../escaped",
        outside.to_str().unwrap(),
        "a/../../escaped",
        "..\\escaped",
        "C:escaped",
        ".git/hooks/x",
        "a.txt/b",
        "node_modules/../../escaped",
    ];
    setup.sandbox.write("target/.keep", "");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", setup.sandbox.path("target/link")).unwrap();
        paths.push("link/escaped");
    }
    if cfg!(windows) {
        paths.extend(["aux.ts", "GIT~1/hooks/x", "a.txt.", "a.txt:hidden"]);
    }
    if cfg!(any(windows, target_os = "macos")) {
        paths.push("A.txt");
    }
    for path in paths {
        let revision = format!(
            r#"{{ "files": {{ "a.txt": "a", {}: "x" }} }}"#,
            Value::from(path)
        );
        setup.server.reply_once("source", answer(200, revision));
        setup
            .wa(&["pull", "first", "target", "--force"])
            .exits(1)
            .says("nothing was written");
        assert!(!outside.exists(), "{path}");
        assert!(!setup.sandbox.path("target/a.txt").exists(), "{path}");
    }
}
