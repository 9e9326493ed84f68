//! Which statements and branches of a principle's own detector code its tests reach.
//!
//! The counts come from a second run of the tests, on a copy of the detector that has counters in
//! it and wider limits. Whether a test passes is never taken from that run.

mod instrument;
mod lcov;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Principle;
use wa_bundler::syntax::CompiledModule;
use wa_common::{Diagnostic, Place, Source};

use crate::TestOptions;
use crate::gates::test_code;
use instrument::Instrumenter;

/// A statement or a branch, and how often the tests reached it.
#[derive(Clone, Debug)]
pub struct Point {
    pub place: Place,
    /// None for a statement.
    pub branch: Option<Branch>,
    pub hits: u32,
}

/// One way out of a decision, such as the `else` of an `if`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// A number that is the same for all ways out of one decision.
    pub decision: usize,
    /// What to tell the author if no test went this way.
    pub never: &'static str,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Ratio {
    pub covered: usize,
    pub total: usize,
}

impl Ratio {
    fn of<'a>(points: impl Iterator<Item = &'a Point>) -> Self {
        let mut ratio = Self::default();
        for point in points {
            ratio.total += 1;
            if point.hits > 0 {
                ratio.covered += 1;
            }
        }
        ratio
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> usize {
        (self.covered * 100).checked_div(self.total).unwrap_or(100)
    }
}

#[derive(Clone, Debug)]
pub struct FileCoverage {
    pub source: Source,
    pub points: Vec<Point>,
}

impl FileCoverage {
    pub fn statements(&self) -> Ratio {
        Ratio::of(self.statement_points())
    }

    pub fn branches(&self) -> Ratio {
        Ratio::of(self.points.iter().filter(|point| point.branch.is_some()))
    }

    fn statement_points(&self) -> impl Iterator<Item = &Point> {
        self.points.iter().filter(|point| point.branch.is_none())
    }

    /// For each line on which a statement starts, how often the rarest of its statements ran.
    pub fn lines(&self) -> BTreeMap<usize, u32> {
        let mut lines = BTreeMap::new();
        for point in self.statement_points() {
            let fewest = lines.entry(point.place.line()).or_insert(point.hits);
            *fewest = point.hits.min(*fewest);
        }
        lines
    }

    /// The points that were never reached, without those inside a statement that was not either.
    pub fn gaps(&self) -> Vec<&Point> {
        let mut missed: Vec<&Point> = self.points.iter().filter(|point| point.hits == 0).collect();
        // This order puts every point before those that are inside it.
        missed.sort_by_key(|point| (point.place.bytes.start, Reverse(point.place.bytes.end)));
        missed.dedup_by(|inner, outer| {
            outer.branch.is_none() && inner.place.bytes.end <= outer.place.bytes.end
        });
        missed
    }

    /// The file's record in the LCOV format. `path` is where readers of the record find the file.
    pub fn lcov(&self, path: &str) -> String {
        lcov::record(self, path)
    }
}

/// Measures the principle's own files that are `wanted`. Empty for advice without a detector.
pub fn measure(
    principle: &Principle,
    options: &TestOptions,
    wanted: fn(&Source) -> bool,
) -> Result<Vec<FileCoverage>, Diagnostic> {
    let Some(built) = &principle.built else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    let mut modules = Vec::new();
    let mut point_count = 0;
    for source in built.own_code().filter(|source| wanted(source)) {
        let mut instrumenter = Instrumenter::new(source, point_count);
        let module = CompiledModule::rewritten(source, &mut |program| instrumenter.apply(program))?;
        modules.push(Arc::new(module));
        point_count += instrumenter.points.len();
        files.push(FileCoverage {
            source: source.clone(),
            points: instrumenter.points,
        });
    }

    let counters: Arc<[AtomicU32]> = (0..point_count).map(|_| AtomicU32::new(0)).collect();
    let instrumented = built.variant(&modules, Some(counters.clone()))?;
    // Building ran the detector's top level to list its handlers, and that was not a test.
    for counter in counters.iter() {
        counter.store(0, Ordering::Relaxed);
    }
    test_code(principle, &instrumented, options);

    let points = files.iter_mut().flat_map(|file| &mut file.points);
    for (point, counter) in points.zip(counters.iter()) {
        point.hits = counter.load(Ordering::Relaxed);
    }
    files.sort_by_key(|file| file.source.name.clone());
    Ok(files)
}
