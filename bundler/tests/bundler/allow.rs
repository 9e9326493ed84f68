//! `"wa": { "allow": [CODE] }` in a `package.json`.

use wa_bundler::{allowed_codes, codes};
use wa_common::Source;

use crate::Repo;

const ALLOWING: &str = r#"{ "wa": { "allow": ["advice-length"] } }"#;

#[test]
fn a_principle_has_the_codes_that_it_allows() {
    let repo = Repo::new(&[("package.json", ALLOWING)]);
    assert_eq!(repo.principle().settings.allow, ["advice-length"]);
    assert_eq!(repo.build().allow, ["advice-length"]);
    assert_eq!(repo.build().diagnostics, []);
}

#[test]
fn a_failed_build_has_them_too() {
    for (file, text) in [
        ("value.ts", "export const = ;".to_owned()),
        ("package.json", ALLOWING.replacen('{', r#"{ "tags": 1,"#, 1)),
        ("large.txt", "x".repeat(1 << 20)),
    ] {
        let build = Repo::new(&[("package.json", ALLOWING), (file, &text)]).build();
        assert!(build.principle.is_none(), "{file}");
        assert_eq!(build.allow, ["advice-length"], "{file}");
    }
}

#[test]
fn a_wrong_shape_is_only_a_note() {
    for value in ["1", "[]", r#"{ "allow": "a" }"#, r#"{ "allow": ["a", 1] }"#] {
        let json = format!("{{ \"name\": \"wa\",\n\"wa\": {value} }}");
        let repo = Repo::new(&[("package.json", &json)]);
        let build = repo.build();
        assert_eq!(build.diagnostics[0].code, codes::BAD_ALLOW);
        assert!(build.diagnostics[0].is_note());
        assert!(
            build.diagnostics[0]
                .to_string()
                .starts_with("package.json:2:1")
        );
        assert!(build.allow.is_empty());
    }
}

#[test]
fn no_package_json_gives_a_problem() {
    let read = |text: &str| allowed_codes(&Source::new("package.json", &text.into()));
    let with_bom = format!("\u{feff}{ALLOWING}");
    assert_eq!(read(&with_bom).unwrap(), ["advice-length"]);
    for text in ["", "[]", "{", r#"{ "name": "wa" }"#, r#"{ "wa": {} }"#] {
        assert_eq!(read(text), Ok(Vec::new()), "{text}");
    }
    assert_eq!(read(r#"{ "wa": "#).unwrap_err().code, codes::BAD_ALLOW);
}
