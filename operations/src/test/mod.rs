//! `wa test`: builds principles, runs their tests and applies the gates.

mod changed;
mod local;
mod measured_code;
mod report;
mod stamp;
mod tester;
mod totals;
mod upload;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::parallel;
use wa_test_harness::coverage;

use crate::discover::ChosenPackage;
use crate::operation::one_or_many;
use crate::{Observer, Operation, Progress, Result, discover};
pub use measured_code::inner_path;
pub(crate) use measured_code::{MeasuredCode, authors_code};
pub use report::{CoveredPackage, PrincipleEntry, TestReport, TestedPrinciple};
pub use stamp::Stamp;
pub(crate) use tester::Tester;
pub use totals::{SlowestTest, Totals};

/// Build principles, run their tests in the real isolate, and apply the gates.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TestRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Run only the tests whose names match this regular expression.
    #[serde(rename = "name")]
    pub name_filter: Option<String>,
    /// Test only what git's changes since this revision affect. HEAD means the uncommitted ones.
    pub changed: Option<String>,
    /// Fail on warnings too. What passes then passes in the registry.
    pub strict: bool,
    /// Stop at the first failure.
    pub bail: bool,
    /// Measure statements and branches.
    pub coverage: bool,
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
}

impl TestRequest {
    /// Checks the filter and the allowed codes, without running anything.
    pub fn validate(&self) -> Result<()> {
        Tester::new(self, Path::new("")).map(drop)
    }

    /// Tests exactly these `folders` in parallel and then the `packages`, and hands them to `take`
    /// in order.
    pub fn run_on(
        &self,
        cwd: &Path,
        folders: &[PathBuf],
        packages: Vec<ChosenPackage>,
        take: impl FnMut(TestedPrinciple) -> ControlFlow<()>,
    ) -> Result<()> {
        test_each(&Tester::new(self, cwd)?, folders, packages, take);
        Ok(())
    }
}

fn test_each(
    tester: &Tester,
    folders: &[PathBuf],
    mut packages: Vec<ChosenPackage>,
    mut take: impl FnMut(TestedPrinciple) -> ControlFlow<()>,
) {
    wa_bundler::warm_up();
    let test = |folder: &PathBuf| tester.test_all_files(folder);
    let mut flow = ControlFlow::Continue(());
    parallel::for_each(folders, test, |tested| {
        for package in &mut packages {
            package.is_imported = package.is_imported || package.is_among(&tested.inputs);
        }
        flow = take(tested);
        flow
    });
    for package in &packages {
        if flow.is_break() {
            return;
        }
        flow = take(tester.test_package(package));
    }
}

impl Operation for TestRequest {
    type Part = TestedPrinciple;
    type Report = TestReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<TestedPrinciple>) -> Result<TestReport> {
        let started = Instant::now();
        let tester = Tester::new(self, cwd)?;
        let roots = discover::roots(cwd, &self.paths)?;
        // A package's folder has no principle, which is an error only if it has no tests either.
        let (all_folders, mut no_principle) = match discover::search(cwd, &self.paths) {
            Ok(search) => (Vec::from_iter(search.to_test()), None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let mut folders = all_folders.clone();
        let mut with_tests = ChosenPackage::with_tests(&roots, &folders);
        if let Some(revision) = &self.changed {
            no_principle.take_if(|_| !with_tests.is_empty());
            tester.keep_changed(revision, &mut folders, &mut with_tests)?;
        }
        observer.progress(Progress::Started {
            total: folders.len(),
            noun: "principles",
        });
        let mut principles = Vec::new();
        test_each(&tester, &folders, with_tests, |tested| {
            observer.part(&tested);
            if !tested.is_package {
                observer.progress(Progress::Advanced);
            }
            let stops = self.bail && !tested.ok;
            principles.push(tested);
            if stops {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let mut packages = Vec::new();
        let mut packages_left_out = Vec::new();
        if self.coverage {
            let measured = tester.packages(&roots, &all_folders);
            packages_left_out = measured.left_out;
            for package in measured.chosen {
                match coverage::measure(&package.code.files, &package.code.suites) {
                    Ok(coverage) => packages.push(CoveredPackage {
                        id: package.name,
                        path: package.path,
                        used_by: package.used_by,
                        coverage,
                    }),
                    Err(why) => observer.progress(Progress::Notice(&tester::no_coverage(&why))),
                }
            }
        }
        if let Some(error) = no_principle
            && principles.is_empty()
            && packages.is_empty()
        {
            return Err(error);
        }
        Ok(TestReport {
            packages,
            packages_left_out,
            ..TestReport::new(principles, self.name_filter.as_deref(), started.elapsed())
        })
    }
}
