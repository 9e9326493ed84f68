//! `wa try --as-test`: each event, with the findings that it gave, as a test to paste in.

use std::collections::BTreeMap;
use std::sync::Arc;

use wa_runtime::ApiVersion;
use wa_test_harness::as_test::{self, GeneratedTest, TestCase};

use crate::replay::JudgedEvent;
use crate::{LoadedPrinciple, OperationError, Result};

/// The tests for one principle.
pub struct WrittenTests {
    pub id: String,
    /// A whole test file, with its imports.
    pub code: String,
    /// For each test that cannot give the findings of the real event, why not.
    pub differences: Vec<String>,
}

struct TestsSoFar {
    id: String,
    api: ApiVersion,
    tests: Vec<GeneratedTest>,
}

/// Gathers the tests by the index of their principle.
#[derive(Default)]
pub(super) struct TestWriter(BTreeMap<usize, TestsSoFar>);

impl TestWriter {
    /// Unless the event has to stay `whole`, it is cut down to what gives the findings, or those on
    /// the line that the user named.
    pub(super) fn add(
        &mut self,
        judged: &JudgedEvent,
        principles: &[Arc<LoadedPrinciple>],
        whole: bool,
    ) {
        let occurrence = &judged.occurrence;
        for run in &judged.runs {
            let loaded = &principles[run.principle];
            let (Some(principle), Some(detector)) = (loaded.principle(), loaded.detector()) else {
                continue;
            };
            let mut case = TestCase {
                event: occurrence.event.clone(),
                before: occurrence.before.clone(),
                judgement: run.judgement.clone(),
                memory: run.memory.clone().unwrap_or_default(),
            };
            if !whole {
                case = case.shrunk(detector, &occurrence.project(), judged.named_line);
            }
            let test = as_test::paste(principle, &case);
            let entry = self.0.entry(run.principle);
            let so_far = entry.or_insert_with(|| TestsSoFar {
                id: principle.id.clone(),
                api: detector.api(),
                tests: Vec::new(),
            });
            so_far.tests.push(test);
        }
    }

    pub(super) fn finish(self) -> Result<Vec<WrittenTests>> {
        if self.0.is_empty() {
            return Err(OperationError::usage(
                "no detector ran on the event, so there is no test to write",
                "choose a principle with a handler for it: -p PATH",
            ));
        }
        let mut files = Vec::new();
        for TestsSoFar { id, api, tests } in self.0.into_values() {
            let mut code = as_test::imports(api, tests.iter().flat_map(|test| test.makers.clone()));
            let mut differences = Vec::new();
            for test in tests {
                code += &format!("\n{}", test.test);
                differences.extend(test.differs);
            }
            files.push(WrittenTests {
                id,
                code,
                differences,
            });
        }
        Ok(files)
    }
}
