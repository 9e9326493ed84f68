//! The help for an import that leads nowhere.

use crate::Repo;

fn said(specifier: &str, files: &[(&str, &str)]) -> String {
    let repo = Repo::new(files);
    repo.write("value.ts", format!("export * from '{specifier}';"));
    crate::texts(&repo.build().diagnostics)
}

#[test]
fn only_a_name_that_may_be_on_npm_is_to_be_installed() {
    assert!(said("yaml", &[]).contains("`npm install yaml --prefix .` in the principle's folder"));
    let files = [
        ("src/a.ts", ""),
        (
            "../../tsconfig.json",
            r#"{ /**/ "compilerOptions": { "paths": { "@lib/*": [] } } }"#,
        ),
        ("../../package.json", r#"{ "workspaces": ["kit"] }"#),
        (
            "../../kit/package.json",
            r#"{ "name": "kit", "private": true }"#,
        ),
    ];
    for (specifier, part) in [
        ("@lib/a", "path alias"),
        ("@/a", "path alias"),
        ("kit", "your own package"),
        ("src/a", "starts with ./"),
        ("#a", "imports field"),
        ("readline", "of Node's modules"),
        ("./code.ts", "wa add code"),
    ] {
        let text = said(specifier, &files);
        assert!(
            text.contains(part) && !text.contains("npm install"),
            "{text}"
        );
    }
}

#[test]
fn an_ignored_browser_field_is_named() {
    let files = [
        ("package.json", r#"{ "dependencies": { "a": "*" } }"#),
        (
            "node_modules/a/package.json",
            r#"{ "version": "1.0.0", "browser": { "url": false } }"#,
        ),
        ("node_modules/a/index.js", "require('url');"),
    ];
    assert!(said("a", &files).contains("browser field"));
}
