//! Finding packages, and what an upload carries of them.

use crate::Repo;

const AT: &str = "../../node_modules";

/// A principle that passes on the default export of `specifier`, and declares the package `a`.
fn using(specifier: &str, spec: &str) -> Repo {
    Repo::new(&[
        (
            "value.ts",
            &format!("export {{ default as value }} from '{specifier}';"),
        ),
        (
            "package.json",
            &format!(r#"{{ "dependencies": {{ "a": "{spec}" }} }}"#),
        ),
    ])
}

impl Repo {
    /// `manifest` has more keys, which beat the usual ones.
    fn install(self, folder: &str, manifest: &str, files: &[(&str, &str)]) -> Self {
        let comma = if manifest.is_empty() { "" } else { "," };
        self.write(
            &format!("{folder}/package.json"),
            format!(r#"{{ "version": "1.2.0", "license": "MIT"{comma} {manifest} }}"#),
        );
        for (path, text) in files {
            self.write(&format!("{folder}/{path}"), text);
        }
        self
    }

    fn with_a(self, manifest: &str, files: &[(&str, &str)]) -> Self {
        self.install(&format!("{AT}/a"), manifest, files)
    }

    fn vendored(&self) -> Vec<String> {
        self.principle()
            .vendored
            .files
            .keys()
            .map(|path| path.replacen("node_modules/", "", 1))
            .collect()
    }
}

const MIT: &str = "Permission is hereby granted, free of charge, to any person\nobtaining a copy";
const ZERO_BSD: &str = "Permission to use, copy, modify, and/or distribute this software for any \
                        purpose with or without fee is hereby granted.";
const INDEX: &[(&str, &str)] = &[("index.js", "module.exports = 1;")];

#[test]
fn the_entry_follows_the_registrys_rules() {
    let names = [
        "index.js",
        "m.js",
        "c.cjs",
        "b.js",
        "lib/x.mjs",
        "lib/x.ts",
        "dir/index.ts",
    ];
    let texts = names.map(|name| match name {
        "lib/x.mjs" => format!("export default '{name}';"),
        _ => format!("module.exports = '{name}';"),
    });
    let files: Vec<_> = names
        .iter()
        .zip(&texts)
        .map(|(name, text)| (*name, text.as_str()))
        .collect();
    for (specifier, manifest, found) in [
        ("a", r#""browser": "b.js""#, "index.js"),
        ("a", r#""main": "c", "module": "./m.js""#, "m.js"),
        ("a", r#""main": "dir""#, "dir/index.ts"),
        ("a/lib/x", "", "lib/x.mjs"),
        (
            "a",
            r#""exports": {
                "node": "./c.cjs", "browser": { "require": "./c.cjs" }, "import": "./m.js"
            }, "main": "c""#,
            "m.js",
        ),
        (
            "a/y/x",
            r#""exports": { "./y/x": null, "./y/*": ["./lib/*.ts"], "./*": "./b.js" }"#,
            "lib/x.ts",
        ),
    ] {
        assert_eq!(
            using(specifier, "*").with_a(manifest, &files).value(),
            format!("\"{found}\""),
            "{manifest}"
        );
    }
    let required = using("a", "*").with_a(
        r#""exports": { "import": "./m.js", "require": "./c.cjs" }"#,
        &files,
    );
    required.write("value.ts", "export const value = require('a');");
    assert_eq!(required.value(), "\"c.cjs\"");
    using("a/m.js", "*")
        .with_a(r#""exports": { "./m.js": null }"#, &files)
        .refuses(&["does not export"]);
}

#[test]
fn an_upload_is_flat_and_has_only_what_is_reached() {
    let index = "if (process.env.NODE_ENV !== 'production') require('node:util'); \
                 module.exports = require('@s/b');";
    let repo = using("a", "^1.0.0").with_a(
        "",
        &[
            ("index.js", index),
            ("unused.js", ""),
            ("LICENSE.md", "x"),
            ("notice", "x"),
            ("README.md", "x"),
            (".npmrc", "x"),
        ],
    );
    let repo = repo.install(&format!("{AT}/a/node_modules/@s/b"), "", INDEX);
    assert_eq!(repo.value(), "1");
    assert_eq!(
        repo.vendored(),
        [
            "@s/b/index.js",
            "@s/b/package.json",
            "a/LICENSE.md",
            "a/index.js",
            "a/notice",
            "a/package.json"
        ]
    );
}

#[test]
fn two_versions_are_refused_with_both_chains() {
    let repo = using("a", "*")
        .with_a("", &[("index.js", "require('b'); require('c');")])
        .install(&format!("{AT}/b"), "", INDEX);
    let repo = repo
        .install(&format!("{AT}/c"), "", &[("index.js", "require('b');")])
        .install(
            &format!("{AT}/c/node_modules/b"),
            r#""version": "2.0.0""#,
            INDEX,
        );
    repo.refuses(&[
        "b@1.2.0 through detector.ts → value.ts → node_modules/a/index.js,",
        "b@2.0.0",
        "node_modules/c/index.js",
    ]);
}

#[test]
fn a_spec_must_be_met_and_portable() {
    for spec in ["1.2.0", "~1.2.0", "^1", "^2", ">=5", "*", "latest"] {
        let build = using("a", spec)
            .with_a("", &[INDEX[0], ("LICENSE", MIT)])
            .build();
        assert_eq!(crate::texts(&build.diagnostics), "", "{spec}");
    }
    for spec in ["1.2.1", "~1.1.0", "^0.1.0"] {
        using("a", spec)
            .with_a("", INDEX)
            .refuses(&["1.2.0 is installed", spec]);
    }
    for spec in [
        "",
        "file:../a",
        "workspace:*",
        "link:../a",
        "npm:b@1",
        "https://a.example/a.tgz",
        "../a",
    ] {
        using("a", spec)
            .with_a("", INDEX)
            .warns(&["unportable", "package.json:1"]);
    }
    using("a", "*")
        .with_a(r#""version": "1.x""#, INDEX)
        .refuses(&["no exact version"]);
}

#[test]
fn a_package_from_a_repository_gets_its_origin_without_credentials() {
    for (resolved, origin) in [
        (
            "git+ssh://git@github.com/owner/repo.git#abc123",
            "github:owner/repo#abc123",
        ),
        (
            "git+https://me:secret@git.example/x/y.git#abc123",
            "git+https://git.example/x/y.git#abc123",
        ),
    ] {
        let repo = using("a", "owner/repo#main").with_a(r#""version": null"#, INDEX);
        repo.write(
            &format!("{AT}/.package-lock.json"),
            format!(r#"{{ "packages": {{ "node_modules/a": {{ "resolved": "{resolved}" }} }} }}"#),
        );
        assert_eq!(repo.value(), "1");
        assert_eq!(
            &*repo.principle().upload()["node_modules/a/.wellactually-from"],
            origin
        );
        assert_eq!(
            repo.principle().unapproved()[0].0.key(),
            format!("a@{origin}")
        );
    }
}

#[test]
fn licences_outside_the_list_need_approval() {
    let passes = |licence: &str, file: &str, text: &str| {
        let manifest = format!(r#""license": {licence}"#);
        let repo = using("a", "*").with_a(&manifest, &[INDEX[0], (file, text)]);
        repo.principle().unapproved().is_empty()
    };
    let both = format!("{MIT} {ZERO_BSD}");
    for (licence, text) in [
        (r#""(GPL-3.0 OR MIT)""#, MIT),
        (r#""MIT AND 0BSD""#, &both),
        (r#"{ "type": "BlueOak-1.0.0" }"#, "# Blue Oak Model License"),
        (r#"null, "licenses": [{ "type": "0BSD" }]"#, ZERO_BSD),
    ] {
        assert!(passes(licence, "LICENCE", text), "{licence}");
        assert!(!passes(licence, "NOTICE", text), "{licence}");
    }
    for (licence, text) in [
        (r#""MIT AND GPL-3.0""#, MIT),
        (r#""MIT WITH LLVM-exception""#, MIT),
        (r#""SEE LICENSE IN x""#, MIT),
        ("null", MIT),
        (r#""MIT""#, "MIT"),
        (r#""MIT""#, &both),
        (r#""MIT AND 0BSD""#, MIT),
    ] {
        assert!(!passes(licence, "LICENCE", text), "{licence}");
    }
    using("a", "*")
        .with_a("", INDEX)
        .notes(&["has no licence file", "--approve a@1.2.0"]);

    let only_in_tests = using("a", "*").with_a("", INDEX);
    only_in_tests.write("value.ts", "export const value = 1;");
    only_in_tests.write("a.test.ts", "import 'a';");
    assert_eq!(
        (
            only_in_tests.principle().unapproved().len(),
            only_in_tests.vendored().len()
        ),
        (0, 2)
    );
}

#[test]
fn workspaces_need_no_install() {
    for workspaces in [
        r#"["libs/*/*"]"#,
        r#"{ "packages": ["./libs/x/y/"] }"#,
        r#"["libs/**", "!libs/z"]"#,
    ] {
        let repo = using("a", "*").install("../../libs/x/y", r#""name": "a""#, INDEX);
        repo.write(
            "../../package.json",
            format!(r#"{{ "workspaces": {workspaces} }}"#),
        );
        assert_eq!(repo.value(), "1");
    }
}

#[test]
fn a_folder_that_a_workspace_excludes_is_no_package() {
    let repo = using("a", "*").install("../../libs/a", r#""name": "a""#, INDEX);
    repo.write(
        "../../package.json",
        r#"{ "workspaces": ["libs/*", "!libs/b"] }"#,
    );
    assert_eq!(repo.value(), "1");
    repo.write(
        "../../package.json",
        r#"{ "workspaces": ["libs/*", "!./libs/a"] }"#,
    );
    repo.refuses(&["the package a is not installed"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_a_package_but_not_out_of_one() {
    let store = format!("{AT}/.pnpm/a@1/node_modules");
    let repo = using("a", "*")
        .install(
            &format!("{store}/a"),
            "",
            &[("index.js", "module.exports = require('b');")],
        )
        .install(&format!("{store}/b"), "", INDEX);
    std::os::unix::fs::symlink(".pnpm/a@1/node_modules/a", repo.path(&format!("{AT}/a"))).unwrap();
    assert_eq!(repo.value(), "1");
    std::os::unix::fs::symlink(
        repo.path("principle.md"),
        repo.path(&format!("{store}/a/LICENSE")),
    )
    .unwrap();
    repo.refuses(&["outside its package"]);
    using("a", "*")
        .with_a(
            "",
            &[
                ("index.js", "require('../../secret.js');"),
                ("../../secret.js", ""),
            ],
        )
        .refuses(&["outside the package a"]);
    using("a", "*")
        .with_a(
            "",
            &[("index.js", "require('./.secret.js');"), (".secret.js", "")],
        )
        .refuses(&["dot file"]);
}

#[test]
fn packages_and_bundles_have_limits() {
    let of_files = |count: usize| {
        let repo = using("a", "*").with_a("", &[]);
        let mut index = String::new();
        for number in 0..count {
            index += &format!("require('./{number}');");
            repo.write(&format!("{AT}/a/{number}.js"), "");
        }
        repo.write(&format!("{AT}/a/index.js"), index);
        repo
    };
    assert_eq!(of_files(498).vendored().len(), 500);
    of_files(900).refuses(&["500 files"]);
    let of_text = |text: String| using("a", "*").with_a("", &[("index.js", &text)]);
    of_text(format!("//{}", "x".repeat((2 << 20) - 100))).principle();
    of_text(format!("//{}", "x".repeat(2 << 20))).refuses(&["2 MiB"]);
    of_text(format!("exports.a = '{}';", "x".repeat(1_000_000))).principle();
    of_text(format!("exports.a = '{}';", "x".repeat(1 << 20))).refuses(&["bundle", "1 MiB"]);
}

#[test]
fn an_entry_or_a_version_that_the_registry_refuses_is_unportable() {
    for (manifest, part) in [
        (r#""main": "gone.js""#, "only for gone.js"),
        (
            r#""exports": { "./*": "./gone/*", "./x": "./index.js" }"#,
            "only for gone/x",
        ),
        (r#""version": "1.2.0+sha""#, "the + in"),
    ] {
        let specifier = if manifest.contains("exports") {
            "a/x"
        } else {
            "a"
        };
        using(specifier, "*")
            .with_a(manifest, INDEX)
            .warns(&["unportable", part]);
    }
    Repo::new(&[("package.json", r#"{ "dependencies": { "Kit": "*" } }"#)]).warns(&["capital"]);
}

#[test]
fn a_spec_holds_for_a_package_that_only_another_imports() {
    let repo = using("a", "*")
        .with_a("", &[("index.js", "require('b');")])
        .install(&format!("{AT}/b"), "", INDEX);
    repo.write(
        "package.json",
        r#"{ "dependencies": { "a": "*", "b": "^2.0.0" } }"#,
    );
    repo.refuses(&["b 1.2.0 is installed"]);
}
