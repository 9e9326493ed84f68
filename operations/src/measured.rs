//! What `wa mutate` and `wa stress` show of each principle while they run.

use crate::test::TestedPrinciple;

/// A principle's `result`, with the test run that came first. If that failed, nothing was measured.
pub struct Measured<T> {
    pub tested: TestedPrinciple,
    pub result: T,
    /// How many results the whole report will have.
    pub total: usize,
}
