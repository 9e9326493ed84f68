//! Choosing principles by their ids.

use serde_json::json;

use crate::support::{Sandbox, each};

#[test]
fn a_name_that_is_no_path_is_an_id() {
    let sandbox = Sandbox::with(&["principles/one", "principles/two", "old/two"]);
    let paths = |name: &str| {
        each(
            &sandbox.wa(&["test", name, "--json"]).exits(0).json()["principles"],
            "path",
        )
    };
    assert_eq!(paths("one"), json!(["principles/one"]));
    assert_eq!(paths("two"), json!(["old/two", "principles/two"]));

    sandbox.write("a.ts", "bad");
    sandbox
        .wa(&["try", "a.ts", "-p", "one"])
        .exits(0)
        .says("local/one");
    sandbox
        .wa(&["add", "shell", "one"])
        .exits(0)
        .says("principles/one/shell.ts");
    sandbox
        .wa(&["add", "shell", "two"])
        .exits(2)
        .says("more than one");

    // A path beats an id.
    sandbox.principle("one");
    assert_eq!(paths("one"), json!(["one"]));
}

#[test]
fn a_plain_folder_hides_no_id() {
    let sandbox = Sandbox::with(&["principles/docs"]);
    sandbox.write("docs/intro.md", "text");
    sandbox.write("src/a.ts", "bad");
    let paths = || {
        let report = sandbox.wa(&["test", "docs", "--json"]).exits(0).json();
        each(&report["principles"], "path")
    };
    assert_eq!(paths(), json!(["principles/docs"]));
    for path in ["./docs", "docs/", "src"] {
        let ran = sandbox.wa(&["test", path]).exits(2);
        ran.says("no principle was found in");
    }
    sandbox.principle("docs/deep/inner");
    assert_eq!(paths(), json!(["docs/deep/inner"]));
}

#[test]
fn an_unknown_id_lists_the_known_ones() {
    let sandbox = Sandbox::with(&["principles/one", "principles/two"]);
    sandbox
        .wa(&["test", "three"])
        .exits(2)
        .says("the principles here are one, two");
}
