//! TypeScript, modules and API versions.

use crate::Repo;

fn with(code: &str) -> Repo {
    Repo::new(&[("value.ts", code)])
}

#[test]
fn typescript_in_full() {
    for (code, value) in [
        ("const enum E { A = 2, B } export const value = E.B;", "3"),
        (
            "abstract class A { declare x: 1; y?: 2; static z = 4; } export const value = [A.z, \
             Object.keys(new (A as any))];",
            r#"[4,["y"]]"#,
        ),
        (
            "const twice = (m: any) => () => m() * 2; class A { @twice f() { return 2; \
             } accessor b = 1; } export const value = new A().f() + new A().b;",
            "5",
        ),
        (
            "const module = 1, exports = 2, require = 3; \
             export const value = module + exports + require;",
            "6",
        ),
        (
            "#!/usr/bin/env node\nexport const value = [process.env.NODE_ENV, import.meta.url, \
             typeof process];",
            r#"["production",null,"undefined"]"#,
        ),
        (
            "export const value = [`a\r\nb`, String.raw`a\r\n\\n`, '\0'];",
            r#"["a\nb","a\n\\n","\u0000"]"#,
        ),
        (
            "import type { X } from 'undeclared'; import { Y } from './absent'; \
             export const value: X | Y = 1;",
            "1",
        ),
        (
            "import p = require('path'); import * as q from 'node:path'; \
             export const value = p.join('a', q.posix.sep);",
            r#""a""#,
        ),
    ] {
        assert_eq!(with(code).value(), value, "{code}");
    }
}

#[test]
fn modules_of_every_form_mix() {
    let repo = Repo::new(&[
        (
            "value.ts",
            "import plain from './plain.js'; import marked from './marked.cjs'; import data, \
             { n } from './d.json'; import { even } from './all'; \
             export const value = [plain(), marked, data.n, n, even(4)];",
        ),
        (
            "plain.js",
            "module.exports = () => require('./es.mjs').default; return;",
        ),
        ("es.mjs", "export default 'es';"),
        (
            "marked.cjs",
            "exports.__esModule = true; exports.default = 'marked';",
        ),
        ("d.json", "\u{feff}{ \"n\": 1 }"),
        ("all.ts", "export * from './even';"),
        (
            "even.ts",
            "import { odd } from './odd'; \
             export function even(n: number): boolean { return n === 0 || odd(n - 1); }",
        ),
        (
            "odd.ts",
            "import { even } from './even'; even(0); \
             export const odd = (n: number) => n !== 0 && even(n - 1);",
        ),
    ]);
    assert_eq!(repo.value(), r#"["es","marked",1,1,true]"#);
}

fn importing(specifier: &str) -> Repo {
    Repo::new(&[
        ("value.ts", &format!("export * from '{specifier}';")),
        ("x.ts", ""),
        ("lib/index.ts", ""),
        ("a.md", ""),
    ])
}

#[test]
fn an_import_that_the_registry_would_not_find_gets_the_spelling_that_works() {
    importing("./x.js").refuses(&["value.ts:1:15", r#"write "./x.ts""#]);
    importing("./lib").refuses(&[r#"write "./lib/index.ts""#]);
}

#[test]
fn imports_that_the_isolate_cannot_have_are_refused() {
    importing("./a.md").refuses(&["neither code nor JSON"]);
    importing("/etc/x").refuses(&["outside"]);
    importing("fs/promises").refuses(&["node:fs/promises"]);
    importing("@wellactually/sdk/v4/test").refuses(&["is for tests"]);
    importing("@wellactualy/sdk/v4").refuses(&["the SDK is @wellactually/sdk"]);
    Repo::new(&[("value.ts", "export const other = 1;")])
        .refuses(&["detector.ts:2", "does not export value"]);
    Repo::new(&[("a.test.ts", "import fs from 'node:fs'; fs;")])
        .refuses(&["a.test.ts:1", "node:fs"]);
    Repo::new(&[("a.test.ts", "import { vi } from 'vitest'; vi;")]).refuses(&["vitest has no vi"]);
}

#[test]
fn syntax_that_the_engine_cannot_run_is_refused() {
    with("{ using a = null; }").refuses(&["value.ts:1", "Symbol.dispose"]);
    with("export const value = await 1;").refuses(&["value.ts:1", "async"]);
    with("export const value = /(/;").refuses(&["value.ts:1", "SyntaxError"]);
}

#[test]
fn one_api_version() {
    let with_unused = |code: &str| Repo::new(&[("unused.ts", code)]);
    with_unused("import '@wellactually/detector-sdk/v4';").principle();
    with_unused("type F = import('@wellactually/sdk/v5').File;").refuses(&[
        "v4 and v5",
        "detector.ts:1",
        "unused.ts:1",
    ]);
    with_unused("import '@wellactually/sdk';").refuses(&["names no API version"]);
    with_unused("import '@wellactually/sdk/v9';").refuses(&["unknown API version"]);
    with_unused("import '@wellactually/sdk/v1';").refuses(&["no longer runs", "onWrite"]);
    with_unused("import type { ToolEvent } from '@wellactually/sdk/v4';")
        .refuses(&["has no ToolEvent", "version 5"]);
    Repo::new(&[("fixtures/a.ts", "import '@wellactually/sdk/v3';")]).principle();
    Repo::new(&[("detector.ts", "export {};")])
        .refuses(&["no file of the principle imports the SDK"]);
}

#[test]
fn handlers_are_checked_where_they_are_registered() {
    let registering = |call: &str| {
        Repo::new(&[(
            "detector.ts",
            &format!("import * as sdk from '@wellactually/sdk/v4';\nsdk.{call};"),
        )])
    };
    registering("onWrite({})").refuses(&["detector.ts:2", "detect function"]);
    for globs in ["'*.ts'", "['']", "[1]", "[,]"] {
        registering(&format!("onRead({{ globs: {globs}, detect() {{}} }})"))
            .refuses(&["detector.ts:2", "non-empty patterns"]);
    }
    registering("onWrite({ glob: ['*.ts'], detect() {} })").warns(&["ignores the option glob"]);
    registering("onWrite({ detect() { yield {}; } })").refuses(&["*detect"]);
    registering("onWrite({ globs: ['{'.repeat(65536)], detect() {} })").principle();
    registering("onWrite({ globs: ['{'.repeat(1e7)], detect() {} })").refuses(&["64 KiB"]);
}

#[test]
fn only_the_sdk_modules_in_use_are_linked() {
    let text = |code: &str| with(code).principle().built.unwrap().bundle.text();
    assert!(!text("export const value = 1;").contains("function findUp"));
    assert!(
        text("export { findUp as value } from '@wellactually/sdk/v4';").contains("function findUp")
    );
}

#[test]
#[cfg(unix)]
fn no_name_of_a_file_costs_it_its_places() {
    let repo = Repo::new(&[
        ("value.ts", "export * from './wa:link';"),
        ("wa:link.ts", "\nexport const value = null.a;"),
    ]);
    repo.refuses(&["wa:link.ts:2"]);
}

#[test]
fn nesting_of_every_kind_is_limited() {
    let shapes = [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("!", "1", ""),
        ("x=>", "1", ""),
        ("", "1", "+1"),
        ("", "[]", ".a"),
        ("1?1:", "1", ""),
        ("`${", "1", "}`"),
        ("{a:", "1", "}"),
    ];
    for (open, middle, close) in shapes {
        let nested = |depth: usize| {
            with(&format!(
                "export const value = () => ({}{middle}{});",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        nested(300).principle();
        for depth in [1_001, 80_000] {
            nested(depth).refuses(&["nested too deeply", "1000 levels"]);
        }
    }
    for code in [
        "{".repeat(200_000),
        "if(1)".repeat(90_000),
        format!("let a: {}", "A<".repeat(200_000)),
        "a<".repeat(200_000),
        "async(a=".repeat(50_000),
    ] {
        with(&code).refuses(&["nested too deeply"]);
    }
    with(&format!("a{} ?", ".b".repeat(250_000))).refuses(&["syntax error"]);
}

#[test]
fn the_sdks_modules_behave_as_es_modules() {
    for (code, value) in [
        (
            "import * as sdk from '@wellactually/sdk/v3'; \
             export const value = Object.entries(sdk).map(([key, \
             member]) => member && key).join();",
            concat!(
                r#""EVENTS,findUp,findWord,lineAt,matchesGlob,matchesGlobs,mentioned,"#,
                r#"onCommand,onOutput,onPrompt,onRead,onWrite""#,
            ),
        ),
        (
            "export const value = require('@wellactually/sdk/v3').lineAt('a\\nb', 2);",
            "2",
        ),
        (
            "import fs, { existsSync } from 'fs'; \
             export const value = fs.existsSync === existsSync;",
            "true",
        ),
        (
            "export const value = Reflect.set(require('fs'), 'existsSync', 1);",
            "false",
        ),
    ] {
        let repo = with(code);
        repo.write("detector.ts", crate::DETECTOR.replace("v4", "v3"));
        assert_eq!(repo.value(), value, "{code}");
    }
    with("import { promises } from 'node:fs'; export const value = promises;")
        .refuses(&["does not export promises"]);
}
