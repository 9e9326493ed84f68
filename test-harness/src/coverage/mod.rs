//! Which statements and branches of a principle's own detector code its tests reach.
//!
//! The counts come from a second run, on an instrumented twin with wider limits. The verdicts never do.

mod instrument;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Principle;
use wa_bundler::syntax::Module;
use wa_common::{Diagnostic, Place, Source};

use crate::TestOptions;
use crate::gates::test_code;
use instrument::Instrumenter;

#[derive(Clone, Debug)]
pub struct Point {
    pub place: Place,
    /// None for a statement.
    pub branch: Option<Branch>,
    pub hits: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The same for all ways out of one decision.
    pub decision: usize,
    /// What it means that no test went this way.
    pub never: &'static str,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Ratio {
    pub covered: usize,
    pub total: usize,
}

impl Ratio {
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
        self.ratio(false)
    }

    pub fn branches(&self) -> Ratio {
        self.ratio(true)
    }

    fn ratio(&self, of_branches: bool) -> Ratio {
        let points = || {
            self.points
                .iter()
                .filter(|it| it.branch.is_some() == of_branches)
        };
        Ratio {
            covered: points().filter(|it| it.hits > 0).count(),
            total: points().count(),
        }
    }

    /// For each line on which a statement starts, how often the rarest of them ran.
    pub fn lines(&self) -> BTreeMap<usize, u32> {
        let mut lines = BTreeMap::new();
        for Point { place, hits, .. } in self.points.iter().filter(|it| it.branch.is_none()) {
            lines
                .entry(place.line())
                .and_modify(|least: &mut u32| *least = (*least).min(*hits))
                .or_insert(*hits);
        }
        lines
    }

    /// The points that were never reached, without those inside another such point.
    pub fn gaps(&self) -> Vec<&Point> {
        let mut missed: Vec<_> = self.points.iter().filter(|it| it.hits == 0).collect();
        missed.sort_by_key(|it| (it.place.bytes.start, std::cmp::Reverse(it.place.bytes.end)));
        missed.dedup_by(|inner, outer| {
            outer.branch.is_none() && inner.place.bytes.end <= outer.place.bytes.end
        });
        missed
    }

    /// One LCOV record. `path` is how readers find the file.
    pub fn lcov(&self, path: &str) -> String {
        let mut record = format!("SF:{}\n", path.replace(['\n', '\r'], " "));
        let mut ways: BTreeMap<usize, usize> = BTreeMap::new();
        for (point, Branch { decision, .. }) in
            self.points.iter().filter_map(|it| Some((it, it.branch?)))
        {
            let way = ways.entry(decision).or_default();
            record += &format!(
                "BRDA:{},{decision},{way},{}\n",
                point.place.line(),
                point.hits
            );
            *way += 1;
        }
        record += &format!(
            "BRF:{}\nBRH:{}\n",
            self.branches().total,
            self.branches().covered
        );
        let lines = self.lines();
        record.extend(
            lines
                .iter()
                .map(|(line, hits)| format!("DA:{line},{hits}\n")),
        );
        record
            + &format!(
                "LF:{}\nLH:{}\nend_of_record\n",
                lines.len(),
                lines.values().filter(|it| **it > 0).count()
            )
    }
}

/// Measures the own files that are `wanted`. Empty for advice without a detector.
pub fn measure(
    principle: &Principle,
    options: &TestOptions,
    wanted: fn(&Source) -> bool,
) -> Result<Vec<FileCoverage>, Diagnostic> {
    let Some(built) = &principle.built else {
        return Ok(Vec::new());
    };
    let (mut files, mut modules, mut counters) = (Vec::new(), Vec::new(), 0);
    for source in built.own_code().filter(|it| wanted(it)) {
        let mut instrumenter = Instrumenter::new(source, counters);
        modules.push(Arc::new(Module::rewritten(source, &mut |program| {
            instrumenter.apply(program)
        })?));
        counters += instrumenter.points.len();
        files.push(FileCoverage {
            source: source.clone(),
            points: instrumenter.points,
        });
    }
    let counters: Arc<[AtomicU32]> = (0..counters).map(|_| AtomicU32::new(0)).collect();
    let twin = built.variant(&modules, Some(counters.clone()))?;
    // Listing the handlers is no test.
    counters
        .iter()
        .for_each(|it| it.store(0, Ordering::Relaxed));
    test_code(principle, &twin, options);
    for (point, counter) in files
        .iter_mut()
        .flat_map(|it| &mut it.points)
        .zip(counters.iter())
    {
        point.hits = counter.load(Ordering::Relaxed);
    }
    files.sort_by(|a, b| a.source.name.cmp(&b.source.name));
    Ok(files)
}
