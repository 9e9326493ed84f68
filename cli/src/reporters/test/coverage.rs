//! Coverage for people, and as an LCOV file.

use std::path::{Path, PathBuf};

use wa_common::files::absolute;
use wa_common::text::counted;
use wa_operations::test::{CoveredPackage, TestReport, TestRequest, inner_path};
use wa_operations::{Result, write_file};
use wa_test_harness::coverage::{FileCoverage, Ratio};

use crate::reporters::Reporter;
use crate::ui::{Painter, Ui, indented, safe_line};

const MAX_GAPS: usize = 30;

pub(super) fn describe(painter: &Painter, file: &FileCoverage, folder: &Path) -> String {
    let share = |ratio: Ratio, noun: &str| {
        let text = format!(
            "{}% of {noun} ({}/{})",
            ratio.percent(),
            ratio.covered,
            ratio.total
        );
        if ratio.covered == ratio.total {
            painter.good(&text)
        } else {
            painter.warn(&text)
        }
    };
    let headline = format!(
        "coverage of {}: {}, {}",
        safe_line(inner_path(&file.source)),
        share(file.statements(), "statements"),
        share(file.branches(), "branches")
    );
    let gaps = file.gaps();
    let mut marks = Vec::new();
    for gap in gaps.iter().take(MAX_GAPS) {
        marks.push((
            &gap.place,
            gap.branch.map_or("this never ran", |branch| branch.never),
        ));
    }
    let mut text = format!("{headline}\n{}", painter.places(marks, folder));
    if gaps.len() > MAX_GAPS {
        text += &format!("\n… and {} more", gaps.len() - MAX_GAPS);
    }
    text
}

pub(super) fn describe_package(painter: &Painter, package: &CoveredPackage) -> String {
    let users = counted(package.used_by.len(), "principle");
    let mut text = painter.strong(&safe_line(&format!(
        "{} (a package of {users})",
        package.id
    )));
    for file in &package.coverage {
        // A package's files know where they are on the disk.
        let described = describe(painter, file, &painter.cwd);
        text += &format!("\n\n{}", indented(&described, 2));
    }
    text
}

pub struct Lcov {
    pub file: PathBuf,
}

impl Reporter<TestRequest> for Lcov {
    fn finish(&mut self, ui: &Ui, report: &TestReport) -> Result<()> {
        let mut records = String::new();
        for tested in &report.principles {
            for covered in &tested.coverage {
                records += &covered.lcov(&ui.shown(&covered.source.path(&tested.folder)));
            }
        }
        for covered in report.packages.iter().flat_map(|package| &package.coverage) {
            records += &covered.lcov(&ui.shown(&covered.source.path(&ui.cwd)));
        }
        write_file(&absolute(&ui.cwd, &self.file), records)
    }
}
