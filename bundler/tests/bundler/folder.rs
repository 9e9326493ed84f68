//! Which files are a principle's, and their limits.

use wa_bundler::check_id;

use crate::{ADVICE, DETECTOR, Repo};

#[test]
fn an_id_has_3_to_64_small_letters_digits_and_inner_dashes() {
    for id in ["abc", "a-1", &"x".repeat(64)] {
        assert!(check_id(id).is_ok(), "{id}");
    }
    for id in ["ab", "-abc", "abc-", "Abc", "a_c", "é-é", &"x".repeat(65)] {
        assert!(check_id(id).is_err(), "{id}");
    }
}

#[test]
fn dot_files_and_node_modules_are_left_out() {
    let repo = Repo::new(&[
        (".env", "x"),
        ("a/.git/x", "x"),
        ("node_modules/a/x.js", "x"),
        ("a/é b.txt", "\u{feff}x\r\n"),
    ]);
    let files = repo.principle().upload();
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["a/é b.txt", "detector.ts", "principle.md", "value.ts"]
    );
    assert_eq!(&*files["a/é b.txt"], "x\r\n");
    repo.write("fixtures/app/.gitignore", "x");
    repo.warns(&["fixtures/app/.gitignore", "tests cannot see it"]);
}

#[test]
fn a_second_detector_is_pointed_out() {
    Repo::new(&[("detector.js", "throw 1;")]).warns(&["detector.js is ignored"]);
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let repo = Repo::new(&[]);
    repo.write("notes.txt", b"caf\xe9");
    repo.warns(&["notes.txt:1:4", "is not UTF-8"]);
    assert_eq!(&*repo.principle().files["notes.txt"], "caf\u{fffd}");
}

#[test]
fn sixty_files_and_512_kib() {
    let repo = Repo::new(&[("value.ts", "export let value;")]);
    let room = (512 << 10) - ADVICE.len() - DETECTOR.len() - "export let value;".len();
    repo.write("large.txt", "x".repeat(room));
    for number in 0..56 {
        repo.write(&format!("more/{number}"), "");
    }
    assert_eq!(repo.principle().files.len(), 60);
    repo.write("more/0", "x");
    repo.refuses(&["512 KiB"]);
    repo.write("large.txt", "");
    repo.write("one-more", "");
    repo.refuses(&["more than 60 files"]);
}

#[cfg(unix)]
#[test]
fn links_may_not_leave_the_folder() {
    let linked = |target: &str| {
        let repo = Repo::new(&[("../secret.txt", "x"), (".env", "x"), ("a/b.txt", "b")]);
        std::os::unix::fs::symlink(target, repo.path("link")).unwrap();
        repo
    };
    assert_eq!(&*linked("a").principle().files["link/b.txt"], "b");
    linked("../secret.txt").refuses(&["link is a link", "outside"]);
    linked(".env").refuses(&["dot file"]);
    linked(".").refuses(&["cycle"]);
    linked("link").refuses(&["cycle"]);
}
