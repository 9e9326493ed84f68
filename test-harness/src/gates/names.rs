//! Whether the gates also hold in the registry, which keeps only the last test of each name.

use std::collections::HashMap;

use wa_common::Diagnostic;
use wa_common::text::{quoted, shorten};
use wa_runtime::Verdict;

use crate::mistakes::unportable;
use crate::{TestResult, TestRun, TestStatus, codes};

const MAX_NAME_LENGTH: usize = 80;

pub(super) fn check(report: &TestRun) -> Vec<Diagnostic> {
    let mut last_of_name = HashMap::new();
    for test in &report.tests {
        if test.status == TestStatus::Passed {
            last_of_name.insert(key(test), test);
        }
    }

    let mut warnings = Vec::new();
    let gates = [(Verdict::Fired, "fire"), (Verdict::Quiet, "stay quiet")];
    for (verdict, behaviour) in gates {
        let shows_it = |test: &TestResult| test.calls.iter().any(|call| call.returned(verdict));
        if last_of_name.values().any(|test| shows_it(test)) {
            continue;
        }
        let Some(hidden) = report.tests.iter().find(|test| shows_it(test)) else {
            continue;
        };
        let Some(later) = last_of_name.get(&key(hidden)) else {
            continue;
        };
        let why = format!(
            "the registry keeps only the last test named {}, so it never sees the detector \
             {behaviour}",
            quoted(&shorten(&hidden.registry_name, MAX_NAME_LENGTH))
        );
        let mut warning = unportable(codes::UNPORTABLE_NAME, &why)
            .at_all(hidden.place.clone())
            .help("give each test its own name; the registry writes a row of each as JSON");
        if later.place != hidden.place {
            warning = warning.at_all(later.place.clone());
        }
        warnings.push(warning);
    }
    warnings
}

fn key(test: &TestResult) -> (&str, &str) {
    (&test.file, &test.registry_name)
}
