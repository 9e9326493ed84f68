//! Coverage in the LCOV format, which editors and coverage services read.

use std::collections::BTreeMap;

use super::FileCoverage;

/// In the format's keys, BR stands for branches, L for lines, F for found, H for hit and DA for the
/// data of one of them.
pub(super) fn record(file: &FileCoverage, path: &str) -> String {
    let mut record = format!("SF:{}\n", path.replace(['\n', '\r'], " "));

    // The branches of each decision are numbered from 0.
    let mut next_numbers: BTreeMap<usize, usize> = BTreeMap::new();
    for point in &file.points {
        let Some(branch) = point.branch else { continue };
        let number = next_numbers.entry(branch.decision).or_default();
        let line = point.place.line();
        record += &format!("BRDA:{line},{},{number},{}\n", branch.decision, point.hits);
        *number += 1;
    }
    let branches = file.branches();
    record += &format!("BRF:{}\nBRH:{}\n", branches.total, branches.covered);

    let lines = file.lines();
    for (line, hits) in &lines {
        record += &format!("DA:{line},{hits}\n");
    }
    let lines_hit = lines.values().filter(|&&hits| hits > 0).count();
    record += &format!("LF:{}\nLH:{lines_hit}\nend_of_record\n", lines.len());
    record
}
