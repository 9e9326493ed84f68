//! The line diff.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wa_runtime::{Detail, EventFile, RemovedLine, change};

/// The numbers of the written lines, and the removed lines.
fn diff(before: &str, after: &str) -> (Vec<usize>, Vec<RemovedLine>) {
    match change::write(EventFile::in_test("a", false), Some(before), after) {
        Detail::Write {
            written: Some(written),
            removed,
            ..
        } => (written, removed),
        other => panic!("{other:?}"),
    }
}

fn lines_except<'a>(text: &'a str, numbers: &[usize]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for (number, line) in (1..).zip(text.split_terminator('\n')) {
        if !numbers.contains(&number) {
            kept.push(line);
        }
    }
    kept
}

#[test]
fn a_changed_line_is_both_written_and_removed() {
    assert_eq!(
        diff("a\nb\nc\n", "a\nB\nc\nd\n"),
        (vec![2, 4], vec![RemovedLine(2, "b".into())])
    );
}

#[test]
fn a_final_newline_is_no_line() {
    assert_eq!(diff("a", "a\n"), (vec![], vec![]));
    assert_eq!(diff("", "a\n"), (vec![1], vec![]));
}

#[test]
fn a_removed_line_keeps_its_carriage_return() {
    assert_eq!(
        diff("a\r\n", ""),
        (vec![], vec![RemovedLine(1, "a\r".into())])
    );
}

const TEXT: &str = "[abé\r\n]{0,40}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_neither_written_nor_removed_is_the_same(before in TEXT, after in TEXT) {
        let (written, removed) = diff(&before, &after);
        let old_lines = lines_except(&before, &[]);
        let mut removed_numbers = Vec::new();
        for RemovedLine(number, text) in &removed {
            prop_assert_eq!(old_lines[number - 1], text);
            removed_numbers.push(*number);
        }
        prop_assert_eq!(lines_except(&before, &removed_numbers), lines_except(&after, &written));
    }

    /// A diff that called every line changed would pass the test above, but not this one.
    #[test]
    fn one_new_line_is_all_that_is_written(start in TEXT, end in TEXT) {
        let (written, removed) = diff(&format!("{start}\n{end}"), &format!("{start}\nnew\n{end}"));
        prop_assert_eq!(written, [start.matches('\n').count() + 2]);
        prop_assert!(removed.is_empty());
    }
}
