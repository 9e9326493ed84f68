//! Imports mean what they mean in esbuild, and what it refuses is unportable.

use crate::Repo;

#[test]
fn a_cycle_has_its_functions_and_its_names_before_it_runs() {
    let hoisted = Repo::new(&[
        ("value.ts", "export { got as value } from './all';"),
        ("all.js", "export * from './a'; export * from './b';"),
        (
            "a.js",
            "import { f, c } from './all'; export const got = [f(), typeof c];",
        ),
        (
            "b.js",
            "import { g } from './c'; export function f() { return g(); } export const c = 1;",
        ),
        ("c.js", "export function g() { return 7; }"),
    ]);
    assert_eq!(hoisted.value(), r#"[7,"undefined"]"#);

    let nested = Repo::new(&[
        (
            "value.ts",
            "import { one } from './rules'; export const value = one();",
        ),
        ("all.js", "export * from './rules';"),
        ("rules.js", "export * from './one'; export * from './two';"),
        (
            "one.js",
            "import { two } from './all'; export const one = () => two;",
        ),
        ("two.js", "export const two = 2;"),
    ]);
    assert_eq!(nested.value(), "2");
}

#[test]
fn values_are_those_of_esbuild() {
    for (code, value) in [
        ("export const value = require(`./c.cjs`).default;", "1"),
        ("export const value = require('./c' + '.cjs').default;", "1"),
        ("export { default as value } from './c.cjs';", "1"),
        ("export { whole as value } from './node.mjs';", "true"),
        (
            "export const value = [typeof module, typeof exports];",
            r#"["undefined","undefined"]"#,
        ),
        (
            "import { seen } from './mixed'; export const value = seen;",
            r#""object""#,
        ),
        (
            "import { a } from './d.json'; export const value = a.charCodeAt(0);",
            "55357",
        ),
        (
            "import * as all from './stars'; export const value = Object.keys(all);",
            r#"["b","c"]"#,
        ),
        (
            "export const value = [typeof console, 'console' in globalThis];",
            r#"["undefined",false]"#,
        ),
    ] {
        assert_eq!(with_modules(code).value(), value, "{code}");
    }
}

fn with_modules(code: &str) -> Repo {
    Repo::new(&[
        ("value.ts", code),
        ("c.cjs", "exports.__esModule = true; exports.default = 1;"),
        (
            "node.mjs",
            "import c from './c.cjs'; export const whole = c.__esModule;",
        ),
        (
            "mixed.js",
            "import './c.cjs'; exports.seen = typeof module;",
        ),
        ("d.json", r#"{ "a": "\ud83d", "b": "\\ud83d" }"#),
        (
            "stars.js",
            "export * from './one'; export * from './two'; export const c = 3;",
        ),
        ("one.js", "export const a = 1, b = 2;"),
        ("two.js", "export const a = 2; export { b } from './one';"),
        ("passes-on.js", "export { absent } from './one';"),
    ])
}

#[test]
fn what_esbuild_refuses_is_unportable_even_if_it_never_runs() {
    for (code, part) in [
        ("const a = 1; () => { a = 2; };", "the constant a"),
        ("() => { const a = 1; a++; };", "the constant a"),
        ("const a = 1; () => { [{ a }] = []; };", "the constant a"),
        ("const a = 1; () => { for (a of []); };", "the constant a"),
        (
            "import { a } from './one'; () => { a = 2; };",
            "the import a",
        ),
        (
            "import * as one from './one'; () => { one.a = 2; };",
            "the import one",
        ),
        ("function f() {} function f() {}", "second function named f"),
        (
            "const a = 1, b = 2; export { a, b as a };",
            "exported twice",
        ),
        (
            "import { a } from './stars'; () => a;",
            "more than one `export *`",
        ),
        (
            "import { z } from './d.json'; () => z;",
            "does not export z",
        ),
        ("import './passes-on';", "does not export absent"),
        ("export { round } from './value';", "does not export round"),
        ("typeof require;", "has no require"),
    ] {
        with_modules(&format!("export const value = 1; {code}")).warns(&["unportable", part]);
    }
    with_modules("export const value = 1; let a; { var a; }").refuses(&["SyntaxError"]);
    Repo::new(&[("a.test.ts", "#!/bin/x\n")]).warns(&["a.test.ts:1:1", "#!"]);
    Repo::new(&[(
        "a.test.ts",
        "import { afterAll } from 'vitest'; () => afterAll;",
    )])
    .warns(&["vitest has no afterAll"]);
}

#[test]
fn what_only_looks_like_a_refusal_gets_no_warning() {
    let code = "import { b } from './stars'; const a = { b }; a.b = 2; \
                function f(a: 1): void; function f(a: number) { a = 2; } export const value = 1;";
    assert_eq!(crate::texts(&with_modules(code).build().diagnostics), "");
}

#[test]
fn the_console_is_lent_and_never_saved() {
    let built = |code: &str| {
        let repo = Repo::new(&[("value.ts", &format!("{code} export const value = 1;"))]);
        repo.principle().built.unwrap()
    };
    assert_eq!(built("const { warn } = console;").logs.calls, 1);
    assert_eq!(
        built("if (typeof console !== 'undefined') console.log(1);")
            .logs
            .calls,
        0
    );
    assert_eq!(built("globalThis.console?.log(1);").logs.calls, 0);
    let logging = built("console.log(1); globalThis.console.log(2);");
    assert_eq!(logging.logs.lines, ["1", "2"]);
    assert!(!logging.bundle.text().contains("console was read"));
}

fn with_commonjs(code: &str) -> Repo {
    Repo::new(&[
        ("value.ts", "export { value } from './a.cjs';"),
        ("a.cjs", &format!("exports.value = 1; {code}")),
        ("production.js", "export const value = 2;"),
    ])
}

#[test]
fn an_import_that_esbuild_knows_to_be_dead_is_not_followed() {
    for code in [
        "0 && (module.exports = { os: require('os') });",
        "if (false) require('os');",
        "process.env.NODE_ENV !== 'production' && require('os');",
        "process.env.NODE_ENV === 'production' || require('os');",
        "if (!(process.env.NODE_ENV == 'production') && exports) require('./' + exports);",
        "if (exports || !0); else require('os');",
    ] {
        let repo = with_commonjs(code);
        assert_eq!(repo.value(), "1", "{code}");
        assert!(repo.build().diagnostics.is_empty(), "{code}");
    }
    for code in [
        "exports.a && require('os');",
        "if (exports.a && true) require('os');",
        "() => module.require('os');",
    ] {
        with_commonjs(code).refuses(&["node:os"]);
    }
}

#[test]
fn a_path_is_known_before_the_code_runs_or_is_unportable() {
    let known = "exports.value = module.require('./' + process.env.NODE_ENV).value;";
    assert_eq!(with_commonjs(known).value(), "2");
    for code in [
        "(name) => require('./' + name);",
        "(name) => import(`./${name}.js`);",
    ] {
        with_commonjs(code).warns(&["unportable", "put together at run time"]);
    }
}

#[test]
fn a_name_that_is_passed_on_and_exists_nowhere_is_unportable() {
    let member = Repo::new(&[
        (
            "value.ts",
            "import * as all from './all'; export const value = all.gone;",
        ),
        ("all.ts", "export { gone } from './a';"),
        ("a.ts", "export type gone = 1;"),
    ]);
    member.warns(&["unportable", "passes on gone"]);
    let circle = Repo::new(&[
        ("value.ts", "import './a.js'; export const value = 1;"),
        ("a.js", "export { gone } from './all.js';"),
        ("all.js", "export * from './b.cjs'; export * from './a.js';"),
        ("b.cjs", "exports.gone = 1;"),
    ]);
    circle.warns(&["unportable", "does not export gone"]);
}
