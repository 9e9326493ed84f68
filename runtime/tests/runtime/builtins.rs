//! An isolate has the built-ins of the plugin's engine, and no others.

use std::collections::BTreeSet;

use wa_runtime::isolate::{self, Program};
use wa_runtime::{Limits, Script, Value};

const LIST: &str = include_str!("../builtins/list.js");
const PLUGIN: &str = include_str!("../builtins/plugin.json");

/// An accident of the plugin's engine: the language has no such function, and it returns a `Map`.
const LEFT_OUT: &str = "Set.groupBy";
/// Where an engine may keep what the plugin's has as `stack` on each error. Without it no error
/// would have a place.
const MOVED: &str = "Error.prototype.stack";

fn evaluate(expression: &str) -> Value {
    let main = Script::new("main", format!("([, list]) => {expression}"));
    let program = Program::new([main, Script::new("list", LIST)]);
    let run = isolate::run(&program, vec![], Limits::LOAD, ());
    run.result.unwrap()
}

fn our_built_ins() -> BTreeSet<String> {
    serde_json::from_str(evaluate("JSON.stringify(list())").text().unwrap()).unwrap()
}

fn plugin_built_ins() -> BTreeSet<String> {
    serde_json::from_str(PLUGIN).unwrap()
}

#[test]
fn an_isolate_has_nothing_that_the_plugin_lacks() {
    let mut extra = &our_built_ins() - &plugin_built_ins();
    extra.remove(MOVED);
    assert!(extra.is_empty(), "{extra:#?}");
}

#[test]
fn an_isolate_lacks_nothing_that_the_plugin_has() {
    let mut missing = &plugin_built_ins() - &our_built_ins();
    missing.remove(LEFT_OUT);
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn the_list_sees_symbol_keys_and_hidden_intrinsics() {
    let planted = "Object.getPrototypeOf([].values())[Symbol('planted')] = 1";
    let found = format!("({planted}, list().includes('%ArrayIteratorPrototype%[planted]'))");
    assert_eq!(evaluate(&found), Value::Bool(true));
}

#[test]
fn symbol_behaves_as_the_language_says() {
    for claim in [
        "Symbol('a').description === 'a' && Symbol().description === undefined",
        "Symbol.for('a') === Symbol.for('a') && Symbol.keyFor(Symbol.for('a')) === 'a'",
        "Symbol().constructor === Symbol && Object(Symbol()) instanceof Symbol",
        "Symbol.name === 'Symbol' && Symbol.length === 0",
        "[][Symbol.iterator] === [].values",
        "(() => { try { new Symbol() } catch (error) { return error instanceof TypeError } })()",
    ] {
        assert_eq!(evaluate(claim), Value::Bool(true), "{claim}");
    }
}

#[test]
fn there_are_no_locales() {
    for (expression, expected) in [
        (
            "['b', 'é', 'a', 'ab', 'B', '😀', '\\uff21']
                .sort((a, b) => a.localeCompare(b))
                .join('')",
            "Baabbé\u{ff21}😀",
        ),
        (r"String('\xe9'.localeCompare('e\u0301'))", "0"),
        ("(1234.5).toLocaleString('de')", "1234.5"),
        (
            "new Date(2020, 0, 2, 15).toLocaleString('de')",
            "01/02/2020, 03:00:00 PM",
        ),
    ] {
        assert_eq!(evaluate(expression), expected.into(), "{expression}");
    }
}

#[test]
fn no_global_is_enumerable() {
    assert_eq!(evaluate("Object.keys(globalThis).join()"), "".into());
}
