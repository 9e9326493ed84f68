//! The HTTP client, against the stand-in.

use serde_json::{Value, json};

use crate::publish_folder::{assert_round_trip, with_packages};
use crate::stand_in::{Fault, StandIn, TOKEN, answer};
use crate::support::*;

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

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.sandbox.command(arguments);
        command.env("WELLACTUALLY_REGISTRY", &self.server.url);
        command
    }

    #[track_caller]
    fn wa(&self, arguments: &[&str]) -> Ran {
        self.sandbox
            .run(&mut self.command(arguments))
            .never_says(TOKEN)
    }

    fn config(&self) -> Value {
        serde_json::from_str(&self.sandbox.read(".home/config.json")).unwrap()
    }
}

#[test]
fn round_trip() {
    let setup = Setup::new(with_packages());
    assert_round_trip(&setup.sandbox, |it| {
        setup
            .sandbox
            .run(setup.command(it).env("WELLACTUALLY_TOKEN", TOKEN))
            .never_says(TOKEN)
    });
    assert_eq!(setup.server.requests("drafts").len(), 2);
    assert!(
        !setup.sandbox.path(".home").exists(),
        "a token from the environment is never stored"
    );
}

#[test]
fn nothing_is_sent_without_a_token_without_a_yes_or_in_a_dry_run() {
    let setup = Setup::new(Sandbox::with(&["first"]));
    setup
        .wa(&["publish", "--yes"])
        .exits(1)
        .says("wa login")
        .says("--registry FOLDER");
    setup
        .wa(&["publish", "--dry-run"])
        .exits(0)
        .says("detector.ts");
    setup
        .sandbox
        .run(setup.command(&["publish"]).env("WELLACTUALLY_TOKEN", TOKEN))
        .exits(2)
        .says("--yes");
    assert_eq!(setup.server.requests("").len(), 0);
}

#[test]
fn every_failure_gets_a_clear_message_and_no_second_upload() {
    let setup = Setup::signed_in();
    let elsewhere = StandIn::start(&setup.sandbox.path(".elsewhere"));
    let page = |status| Fault::Answer(status, String::new(), "<html>\u{1b}[2J</html>".into());
    let report = json!({ "problems": ["too \u{1b}wide"], "tests": [{ "file": "a.test.ts", "name": "x", "passed": false, "message": "no" }], "unapproved": [{ "name": "a", "version": "1.0.0", "license": "MIT", "from": "$(x)" }] });
    let cases = [
        (answer(401, json!({})), vec!["signed out", "wa login"]),
        (
            answer(422, json!({ "id": null, "report": report })),
            vec![r"too \u{1b}wide", "a.test.ts > x", "--approve 'a@$(x)'"],
        ),
        (
            Fault::Answer(429, "retry-after: 7\r\n".into(), "{}".into()),
            vec!["too many requests", "wait 7 s"],
        ),
        (
            answer(500, json!({ "error": format!("bad {TOKEN}") })),
            vec!["500: bad [token]", "may have arrived", "wa log"],
        ),
        (page(403), vec!["403", "proxy"]),
        (page(200), vec!["not with JSON", "proxy"]),
        (
            Fault::Answer(
                307,
                format!("location: {}/api/drafts\r\n", elsewhere.url),
                String::new(),
            ),
            vec!["redirect"],
        ),
        (Fault::Flood, vec!["too large"]),
        (Fault::Cut, vec!["cut", "may have arrived", "wa log"]),
    ];
    for (sent, (fault, parts)) in cases.into_iter().enumerate() {
        setup.server.fail("drafts", fault);
        parts.into_iter().fold(
            setup
                .wa(&["publish", "--yes"])
                .exits(1)
                .never_says("\u{1b}"),
            Ran::says,
        );
        assert_eq!(setup.server.requests("drafts").len(), sent + 1);
    }
    assert_eq!(elsewhere.requests("").len(), 0);
    setup
        .wa(&["publish", "--yes"])
        .exits(0)
        .says("unchanged since revision 1");
}

#[test]
fn a_stall_times_out() {
    let setup = Setup::signed_in();
    setup.server.fail("drafts", Fault::Stall);
    setup
        .sandbox
        .run(
            setup
                .command(&["publish", "--yes"])
                .env("WELLACTUALLY_TIMEOUT", "3"),
        )
        .exits(1)
        .says("timed out")
        .says("may have arrived");
    assert_eq!(setup.server.requests("drafts").len(), 1);
}

#[test]
fn only_502_and_503_are_tried_again_and_only_three_times() {
    let setup = Setup::signed_in();
    [502, 503, 503, 503, 502].into_iter().for_each(|it| {
        setup
            .server
            .fail("drafts", answer(it, json!({ "error": "busy" })))
    });
    setup
        .wa(&["publish", "--yes"])
        .exits(1)
        .says("503: busy")
        .says("nothing was processed");
    assert_eq!(setup.server.requests("drafts").len(), 4);
    setup
        .wa(&["publish", "--yes"])
        .exits(0)
        .says("published revision 1");
}

#[test]
fn a_hold_is_shown_and_a_held_revision_is_not_unchanged() {
    let setup = Setup::signed_in();
    setup.wa(&["publish", "--yes"]).exits(0);
    setup.server.fail(
        "history",
        answer(
            200,
            json!({ "history": [{ "version": 1, "status": "draft" }] }),
        ),
    );
    setup.server.fail(
        "drafts",
        answer(
            201,
            json!({ "version": 2, "held": "needs a look", "report": { "warnings": ["odd link"] } }),
        ),
    );
    let ran = setup
        .wa(&["publish", "--yes", "--json", "--approve", "unused@1"])
        .exits(0)
        .says("held: needs a look")
        .says("odd link");
    assert_eq!(ran.json()["principles"][0]["status"], "held");
    assert_eq!(
        setup.server.requests("drafts")[1].body["approved"],
        json!(["unused@1"])
    );
}

#[test]
fn login_polls_through_trouble_and_keeps_the_plugins_keys() {
    let setup = Setup::new(Sandbox::new());
    setup.sandbox.write(
        ".home/config.json",
        "\u{feff}{ \"board\": { \"a\": [1] } }\r\n",
    );
    for fault in [
        answer(202, json!({})),
        answer(500, json!({})),
        Fault::Cut,
        Fault::Answer(429, "retry-after: 0\r\n".into(), String::new()),
    ] {
        setup.server.fail("poll", fault);
    }
    setup.wa(&["login"]).exits(0).says("AB-12").says("as local");
    assert_eq!(
        setup.config(),
        json!({ "board": { "a": [1] }, "registry": setup.server.url, "token": TOKEN, "handle": "local" })
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(
            &setup.sandbox.path(".home/config.json").metadata().unwrap()
        ) & 0o777,
        0o600
    );
    assert_eq!(
        setup
            .sandbox
            .run(
                setup
                    .command(&["whoami"])
                    .env_remove("WELLACTUALLY_REGISTRY")
            )
            .exits(0)
            .out,
        "local\n"
    );
    setup.server.fail("poll", answer(410, json!({})));
    setup.wa(&["login"]).exits(1).says("expired");
    assert!(
        setup
            .server
            .requests("device")
            .iter()
            .all(|it| it.authorization.is_none())
    );
    setup.wa(&["logout"]).exits(0);
    assert_eq!(
        setup.config(),
        json!({ "board": { "a": [1] }, "registry": setup.server.url })
    );
}

#[test]
fn a_config_that_does_not_parse_is_never_overwritten() {
    let (setup, text) = (
        Setup::new(Sandbox::new()),
        format!("{{ \"token\": \"{TOKEN}\", }}"),
    );
    setup.sandbox.write(".home/config.json", &text);
    for command in ["login", "logout", "whoami"] {
        setup
            .wa(&[command])
            .exits(1)
            .says("config.json does not parse");
    }
    assert_eq!(setup.sandbox.read(".home/config.json"), text);
}

#[test]
fn the_stored_token_reaches_no_other_registry() {
    let setup = Setup::signed_in();
    let other = StandIn::start(&setup.sandbox.path(".other"));
    setup
        .wa(&["publish", "--yes", "--registry", &other.url])
        .exits(1)
        .says("not signed in");
    setup
        .wa(&["log", "local/first", "--registry", &other.url])
        .exits(1)
        .says("has no local/first");
    setup.wa(&["logout", "--registry", &other.url]).exits(0);
    assert_eq!(
        other
            .requests("")
            .iter()
            .map(|it| &it.authorization)
            .collect::<Vec<_>>(),
        [&None]
    );
    setup
        .wa(&["whoami", "--registry", &format!("{}/", setup.server.url)])
        .exits(0);
}

#[test]
fn no_token_goes_over_plain_http_and_proxies_are_used_except_for_loopback() {
    let setup = Setup::new(Sandbox::with(&["first"]));
    // With the stand-in as the proxy, the name is never looked up and nothing leaves this machine.
    let proxy = StandIn::start(&setup.sandbox.path(".proxy"));
    let wa = |arguments: &[&str]| {
        setup.sandbox.run(
            setup
                .command(arguments)
                .env("WELLACTUALLY_TOKEN", TOKEN)
                .env("HTTPS_PROXY", &proxy.url),
        )
    };
    wa(&["whoami"]).exits(0);
    for command in [&["publish", "--yes"][..], &["login"], &["whoami"]] {
        wa(&[command, &["--registry", "http://registry.invalid"]].concat())
            .exits(1)
            .says("plain HTTP");
    }
    assert_eq!(proxy.requests("").len(), 0);
    proxy.fail("CONNECT", answer(403, json!({})));
    wa(&["whoami", "--registry", "https://registry.invalid"])
        .exits(1)
        .says("could not be reached");
    let seen = proxy.requests("").remove(0);
    assert_eq!(
        (seen.line.as_str(), seen.authorization),
        ("CONNECT registry.invalid:443", None)
    );
}

#[test]
fn pull_checks_every_path_before_it_writes_one() {
    let setup = Setup::signed_in();
    let absolute = setup.sandbox.path("escaped");
    let mut paths = vec![
        "../escaped",
        absolute.to_str().unwrap(),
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
    for path in paths {
        setup.server.fail(
            "source",
            answer(200, json!({ "files": { "a.txt": "a", path: "x" } })),
        );
        setup
            .wa(&["pull", "first", "target", "--force"])
            .exits(1)
            .says("nothing was written");
        assert!(!absolute.exists() && !setup.sandbox.path("target/a.txt").exists());
    }
}
