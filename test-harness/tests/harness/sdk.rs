//! The SDK's behaviour inside the isolates.

use proptest::collection::vec;
use wa_runtime::globs::Globs;
use wa_test_harness::TestOptions;

use crate::*;

#[test]
fn the_hosts_globs_and_the_sdks_agree() {
    let glob = concat!(
        r"!?(\./|/)?",
        r"(\*\*/|\*\*|\*|\?|\{|\}|,|\{a,b/\}|\.\{a,ts\}|\{,\*\}|/|a|b|\.ts|é|😀|\[a\]|\\){1,5}",
    );
    let path = r"(a|b|a/|b/|\.ts|\.a|é|😀|\[a\]|\{|,|\\|\n){1,4}";
    let mut cases = Vec::new();
    let mut selected = 0;
    for (globs, paths) in samples((vec(glob, 1..3), vec(path, 12)), 400) {
        let host = Globs::new(&globs);
        for path in paths {
            let is_selected = host.selects(&path);
            selected += usize::from(is_selected);
            cases.push((path, globs.clone(), is_selected));
        }
    }
    assert!(
        selected > cases.len() / 10 && selected < cases.len() * 9 / 10,
        "{selected} is too one-sided to show agreement"
    );
    holds(
        FIRES_ON_BAD,
        &format!(
            "for (const [path, globs, host] of {})
                expect([path, globs, matchesGlobs(path, globs)]).toEqual([path, globs, host]);",
            serde_json::to_string(&cases).unwrap()
        ),
    );
}

#[test]
fn globs_mean_what_the_plugins_do() {
    for (glob, path, selected) in [
        ("**/a", "a", true),
        ("x/**/a", "x/a", true),
        ("x/**", "x/.y/z", true),
        ("x**z", "a/x/y/z", true),
        ("/a", "x/a", false),
        ("?", "😀", true),
        ("a?b", "a/b", false),
        ("a{,b{c,d}}", "abd", true),
        ("{a,{b}", "{a,b", true),
        (r"a\*", r"a\x", true),
        ("*.{ts,d/x}", "a.d/x", true),
    ] {
        assert_eq!(
            Globs::new(&[glob.to_owned()]).selects(path),
            selected,
            "{glob} on {path}"
        );
    }
}

#[test]
fn hostile_globs_are_matched_without_backtracking() {
    let detector = "onRead({
        globs: [
            '*a'.repeat(40) + 'b',
            '{a,a}'.repeat(40) + 'b',
            '{'.repeat(9000) + '}'.repeat(9000),
        ],
        *detect() { yield {}; },
    });";
    holds(
        detector,
        "const name = 'a'.repeat(200);
        expect(detect(read(name, ''))).toEqual([]);
        expect(detect(read(name + 'b', ''))).toEqual([{}]);
        expect(matchesGlob(name, '*a'.repeat(40) + 'b')).toBe(false);",
    );
}

#[test]
fn path_agrees_with_node() {
    let cases = include_str!("../node-path/cases.json");
    holds(
        FIRES_ON_BAD,
        &format!(
            "const cases = {cases};
            expect(cases.length > 100).toBe(true);
            for (const [name, given, node] of cases)
                expect([name, given, path[name](...given)]).toEqual([name, given, node]);"
        ),
    );
}

#[test]
fn an_edit_marks_the_lines_of_its_first_occurrence() {
    let mut cases = Vec::new();
    for (text, start, length) in samples(("[abé \n]{1,30}", 0..30_usize, 1..9_usize), 300) {
        let piece: String = text.chars().skip(start).take(length).collect();
        if piece.trim().is_empty() {
            continue;
        }
        let first = text[..text.find(&piece).unwrap()].matches('\n').count() + 1;
        let lines: Vec<usize> = (first..=first + piece.matches('\n').count()).collect();
        cases.push((text, piece, lines));
    }
    assert!(cases.len() > 50, "only {} cases", cases.len());
    let body = "
        const event = edit('a', text, { written: piece, removed: [piece, ' '], before: text });
        expect(event.written.map(({ line }) => line)).toEqual(lines);
        expect(event.removed.map(({ line }) => line)).toEqual(lines);";
    holds(
        FIRES_ON_BAD,
        &format!(
            "for (const [text, piece, lines] of {}) {{ {body} }}",
            serde_json::to_string(&cases).unwrap()
        ),
    );
    holds(
        FIRES_ON_BAD,
        r"const event = edit('a', 'x\r\n y\r\nx', { written: '  x\n\nx ' });
        expect(event.written.map(({ line }) => line)).toEqual([1, 3]);",
    );
}

#[test]
fn any_text_reaches_the_detector() {
    let detector = r"onPrompt({ *detect({ text }) {
        if (text.replace('\ufffd', '\ud800') === 'a\0\ud800😀\r\n\ufeff') yield {};
    } });";
    holds(
        detector,
        r"expect(detect(prompt('a\0\ud800😀\r\n\ufeff'))).toEqual([{}]);",
    );
}

#[test]
fn the_host_trusts_only_kind_path_content_and_line_numbers() {
    let detector = "onWrite({ detect(event) {
        throw [event.text, event.file.ext, event.project, event.written];
    } });";
    let forged = "const event = write('.gitignore', 'a\\nb');
        Object.assign(event, { text: 'x', project: '/', written: [{ line: 2, text: 'x' }] });
        event.file.ext = '.x';";
    holds(
        detector,
        &format!(
            r#"{forged}
            expect(() => detect(event))
                .toThrow('["a\\nb","","/project",[{{"line":2,"text":"b"}}]]');"#
        ),
    );
    holds(
        detector,
        "expect(() => detect({ ...write('a', ''), written: [{ line: 2 }] }))
            .toThrow('a line that the content lacks');",
    );
}

#[test]
fn what_a_handler_may_return() {
    for (detect, thrown) in [
        ("async detect() {}", "cannot be async"),
        ("async *detect() {}", "cannot be async"),
        ("detect: () => 'text'", "returned a string"),
        ("detect: () => ({ line: 1 })", "returned an object"),
        ("detect: () => false", "returned a boolean"),
        ("*detect() { yield [{}]; }", "yield*"),
        ("*detect() { for (;;) yield null; }", "more than 20"),
        ("detect() { onRead({ detect() {} }); }", "top level"),
    ] {
        holds(
            &format!("onWrite({{ {detect} }});"),
            &format!("expect(() => detect(write('a', ''))).toThrow('{thrown}');"),
        );
    }
    holds(
        "onWrite({ detect: () => new Set([{ line: undefined }]) });",
        "expect(detect(write('a', ''))).toStrictEqual([{}]);",
    );
    let two_handlers = "onWrite({ detect: () => Array(20).fill({}) });
        onWrite({ *detect() { yield {}; throw 1; } });";
    holds(
        two_handlers,
        "expect(() => detect(write('a', ''))).toThrow('more than 20');",
    );
}

#[test]
fn project_files_have_limits_and_nodes_codes() {
    let detector = r#"
        const code = (call) => { try { call(); } catch (error) { return error.code; } };
        const writers = ["appendFile", "mkdir", "rm", "unlink", "rename", "copyFile", "writeFile"];
        onPrompt({ detect() { throw [
            code(() => fs.statSync("big/x")),
            code(() => fs.readFileSync("../detector.ts")),
            code(() => fs.readFileSync("dir")),
            fs.existsSync("/"),
            findUp("dir", "/project/dir/a"),
            writers.every((name) => code(() => fs[name + "Sync"]("x")) === "EROFS"),
            code(() => { for (let i = 0; i < 16; i++) fs.readFileSync("big"); }),
            code(() => fs.readFileSync("big")),
            fs.lstatSync("dir").isDirectory(),
            code(() => { for (let i = 0; i < 500; i++) fs.existsSync("big"); }),
        ]; } });"#;
    let test = r#"test("it", () => expect(() => detect(prompt(""), { project: "./fixtures/" }))
        .toThrow('["ENOTDIR","ENOENT","EISDIR",false,"/project/dir",true,' +
            'null,"EFBIG",true,"EMFILE"]'));"#;
    let principle = principle_with(
        detector,
        test,
        &[
            ("fixtures/big", &"x".repeat(256 << 10)),
            ("fixtures/dir/a", ""),
        ],
    );
    assert_all_pass(&wa_test_harness::test(&principle, &TestOptions::default()));
}

#[test]
fn helpers_at_their_edges() {
    holds(
        FIRES_ON_BAD,
        r"
        const said = (text, name) => mentioned({ text }, [name])[0]?.match;
        expect(said('a 𝒳push push!', 'push')).toBe('push');
        expect(said('a 𝒳push', 'push')).toBe(undefined);
        expect(said('ÉCOLE', 'école')).toBe('ÉCOLE');
        expect(said('a_b.c', 'abc')).toBe('a_b.c');
        expect(said('a__b', 'ab')).toBe(undefined);
        expect(said('x\t y', 'x y')).toBe('x\t y');
        expect(said('push.', 'push')).toBe('push');
        expect(said('a', '')).toBe(undefined);
        expect(findWord('a.b', '.b')).toBe(-1);
        expect(findWord('é_a éa', 'a')).toBe(5);
        expect(findWord('aa', '')).toBe(-1);
        expect(lineAt('\n\n', -1)).toBe(1);
        expect(source`

            a\\n
          b
        `).toBe('\n  a\\n\nb');
        expect(EVENTS).toHaveLength(7);",
    );
}

#[test]
fn large_events_do_not_use_up_the_tests_own_limits() {
    let body = r"const text = 'const value = compute(1, 2);  // é\n'.repeat(10_000) + 'last';
        for (let round = 0; round < 60; round++)
            expect(detect(edit('a', text, { written: 'last' }))).toEqual([{ line: 10_001 }]);";
    holds("onWrite({ detect: (event) => event.written });", body);
}
