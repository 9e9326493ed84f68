//! Which statements and branches of the author's detector code the tests reach.
//!
//! The counts come from a second run of the tests, on a copy of the detector that has counters in
//! it and wider limits. Whether a test passes is never taken from that run.

pub mod conditions;
mod instrument;
mod lcov;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::syntax::CompiledModule;
use wa_common::{Diagnostic, Place, Source, parallel};

use crate::suite::copies_of;
use crate::{Suite, TestRun};
use instrument::Instrumenter;

/// A statement or a branch, and how often the tests reached it.
#[derive(Clone, Debug)]
pub struct Point {
    pub place: Place,
    /// None for a statement.
    pub branch: Option<Branch>,
    pub hits: u32,
    /// The bytes of the code that runs only after this point. Empty if that has its own points.
    guarded: Range<usize>,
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

/// What all of `suites` together reach of `files`, in the order of the files' names.
pub fn measure(files: &[Source], suites: &[Suite]) -> Result<Vec<FileCoverage>, Diagnostic> {
    let instrumented = Instrumented::new(files, suites)?;
    let mut covered = instrumented.files.clone();
    for counted in parallel::map(suites, |suite| instrumented.count(suite)) {
        let points = covered.iter_mut().flat_map(|file| &mut file.points);
        for (point, hits) in points.zip(counted?.hits) {
            point.hits = point.hits.saturating_add(hits);
        }
    }
    covered.sort_by_key(|file| file.source.name.clone());
    Ok(covered)
}

/// The array that an instrumented program adds its counts to.
struct Counters(Arc<[AtomicU32]>);

impl Counters {
    fn new(length: usize) -> Self {
        Self((0..length).map(|_| AtomicU32::new(0)).collect())
    }

    fn shared(&self) -> Arc<[AtomicU32]> {
        self.0.clone()
    }

    /// What `run` returns, and the counts that it alone adds. Building a detector adds some too,
    /// since it runs the top level to list the handlers.
    fn during<T>(&self, run: impl FnOnce() -> T) -> (T, Vec<u32>) {
        for counter in self.0.iter() {
            counter.store(0, Ordering::Relaxed);
        }
        let result = run();
        let counts = self.0.iter().map(|count| count.load(Ordering::Relaxed));
        (result, counts.collect())
    }
}

/// Files with counters in them.
pub(crate) struct Instrumented {
    /// The points of all files, taken in order, match the counters. They have no hits.
    files: Vec<FileCoverage>,
    modules: Vec<Arc<CompiledModule>>,
    point_count: usize,
}

/// One suite's run on instrumented files.
pub(crate) struct CountedRun {
    /// How often each point was reached.
    hits: Vec<u32>,
    pub run: TestRun,
}

impl Instrumented {
    pub fn new(files: &[Source], suites: &[Suite]) -> Result<Self, Diagnostic> {
        let mut instrumented = Self {
            files: Vec::new(),
            modules: Vec::new(),
            point_count: 0,
        };
        for file in files {
            let mut points = Vec::new();
            // The copies of a file have the same points, and share their counters.
            for copy in copies_of(file, suites) {
                let mut instrumenter = Instrumenter::new(file, instrumented.point_count);
                let module =
                    CompiledModule::rewritten(copy, &mut |program| instrumenter.apply(program))?;
                instrumented.modules.push(Arc::new(module));
                points = instrumenter.points;
            }
            instrumented.point_count += points.len();
            instrumented.files.push(FileCoverage {
                source: file.clone(),
                points,
            });
        }
        Ok(instrumented)
    }

    pub fn count(&self, suite: &Suite) -> Result<CountedRun, Diagnostic> {
        let counters = Counters::new(self.point_count);
        let built = suite.build_with(&self.modules, Some(counters.shared()))?;
        let (run, hits) = counters.during(|| suite.run(&built));
        Ok(CountedRun { hits, run })
    }

    /// Whether `place` lies outside all the code that the `counted` run skipped.
    pub fn is_reached(&self, place: &Place, counted: &CountedRun) -> bool {
        let points = self.files.iter().flat_map(|file| &file.points);
        for (point, &hits) in points.zip(&counted.hits) {
            if hits == 0
                && point.guarded.start <= place.bytes.start
                && place.bytes.end <= point.guarded.end
                && point.place.source.name == place.source.name
            {
                return false;
            }
        }
        true
    }
}
