//! A bundle's size as the registry counts it.

use crate::Repo;

const PACKAGE: &str = "../../node_modules/a";

/// A principle whose `file` has `code`, beside the package `a` with this `index`.
fn importing(file: &str, code: &str, index: &str) -> Repo {
    Repo::new(&[
        (file, code),
        ("package.json", r#"{ "dependencies": { "a": "*" } }"#),
        (
            &format!("{PACKAGE}/package.json"),
            r#"{ "version": "1.0.0" }"#,
        ),
        (&format!("{PACKAGE}/index.js"), index),
    ])
}

const VALUE: &str = "export { value } from 'a';";

#[test]
fn unused_code_does_not_count() {
    let index = format!(
        "const big = '{}';\nexport const large = () => big;\nexport const value = 1;",
        "x".repeat(1_200_000)
    );
    let build = importing("value.ts", VALUE, &index).build();
    assert!(build.diagnostics.iter().all(|found| found.is_note()));
    importing("value.ts", "export { large as value } from 'a';", &index).refuses(&["1 MiB"]);
    importing("a.test.ts", "import { large } from 'a'; large();", &index)
        .warns(&["unportable", "tests' bundle"]);
}

#[test]
fn escapes_and_licence_texts_count() {
    let index = format!("export const value = '{}';", "語".repeat(200_000));
    importing("value.ts", VALUE, &index).warns(&["unportable", "detector's bundle"]);
    let repo = importing("value.ts", VALUE, "export const value = 1;");
    repo.write(&format!("{PACKAGE}/LICENSE"), "x".repeat(1 << 20));
    repo.warns(&["unportable", "detector's bundle"]);
}
