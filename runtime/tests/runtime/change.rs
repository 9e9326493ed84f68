//! The line diff.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wa_runtime::{Detail, EventFile, RemovedLine, change};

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
    assert_eq!(
        diff("a\r\n", ""),
        (vec![], vec![RemovedLine(1, "a\r".into())])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_neither_written_nor_removed_is_the_same(before in "[abé\r\n\n]{0,40}", after in "[abé\r\n\n]{0,40}") {
        let (written, removed) = diff(&before, &after);
        let old: Vec<_> = before.split_terminator('\n').collect();
        prop_assert!(removed.iter().all(|it| old[it.0 - 1] == it.1));
        let stayed = (1..).zip(old).filter(|(at, _)| !removed.iter().any(|it| it.0 == *at)).map(|it| it.1);
        let kept = (1..).zip(after.split_terminator('\n')).filter(|(at, _)| !written.contains(at)).map(|it| it.1);
        prop_assert_eq!(stayed.collect::<Vec<_>>(), kept.collect::<Vec<_>>());
    }
}
