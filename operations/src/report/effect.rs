//! The effect of advice: the share of good outcomes with it, less the share without it.
//!
//! The findings of one conversation tend to end alike, so conversations are the unit. The variance
//! of each share is the jackknife's, which leaves out one conversation at a time. Each group first
//! gains two made-up conversations, one all good and one all bad, as in Agresti and Caffo's
//! interval. Without them, a few conversations that happen to agree would claim certainty.

use schemars::JsonSchema;
use serde::Serialize;

/// With fewer conversations in either group, or in both together, nothing is claimed.
pub(super) const MIN_PER_GROUP: usize = 3;
pub(super) const MIN_CONVERSATIONS: usize = 10;

/// A difference in shares, from -1 to 1, with its 95% interval.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Effect {
    pub difference: f64,
    pub low: f64,
    pub high: f64,
}

/// The outcomes of one conversation.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub good: f64,
    pub all: f64,
}

/// Every cluster has an outcome.
pub(super) fn effect(advised: &[Cluster], withheld: &[Cluster]) -> Option<Effect> {
    let sizes = [advised.len(), withheld.len()];
    if sizes[0].min(sizes[1]) < MIN_PER_GROUP || sizes[0] + sizes[1] < MIN_CONVERSATIONS {
        return None;
    }
    let difference = share(advised) - share(withheld);
    let [with, without] = [advised, withheld].map(Estimate::of);
    let variance = with.variance + without.variance;
    // Welch and Satterthwaite's degrees of freedom.
    let freedom = variance.powi(2)
        / (with.variance.powi(2) / with.freedom + without.variance.powi(2) / without.freedom);
    let margin = t_quantile(freedom) * variance.sqrt();
    let centre = with.share - without.share;
    Some(Effect {
        difference,
        low: (centre - margin).clamp(-1.0, difference),
        high: (centre + margin).clamp(difference, 1.0),
    })
}

fn total(clusters: &[Cluster]) -> Cluster {
    Cluster {
        good: clusters.iter().map(|cluster| cluster.good).sum(),
        all: clusters.iter().map(|cluster| cluster.all).sum(),
    }
}

fn share(clusters: &[Cluster]) -> f64 {
    let Cluster { good, all } = total(clusters);
    good / all
}

struct Estimate {
    share: f64,
    variance: f64,
    freedom: f64,
}

impl Estimate {
    fn of(real: &[Cluster]) -> Self {
        let usual_size = total(real).all / real.len() as f64;
        let made_up = [0.0, usual_size].map(|good| Cluster {
            good,
            all: usual_size,
        });
        let clusters = [real, &made_up].concat();
        let (whole, count) = (total(&clusters), clusters.len() as f64);
        let share = whole.good / whole.all;
        let without = |one: &Cluster| (whole.good - one.good) / (whole.all - one.all);
        let squares = clusters.iter().map(|one| (without(one) - share).powi(2));
        Self {
            share,
            variance: squares.sum::<f64>() * (count - 1.0) / count,
            freedom: real.len() as f64 - 1.0,
        }
    }
}

/// The 97.5% quantile of Student's t distribution, by Fisher's series around the normal one.
fn t_quantile(freedom: f64) -> f64 {
    let terms = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let from_last = terms.into_iter().rev();
    from_last.fold(0.0, |later, term| term + later / freedom)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Random(u64);

    impl Random {
        /// From 0 to 1, by SplitMix64.
        fn next(&mut self) -> f64 {
            self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            (mixed ^ (mixed >> 31)) as f64 / u64::MAX as f64
        }

        /// One to about thirty findings, few more often than many. With the chance `clustering`,
        /// each ends as its conversation's first does.
        fn conversation(&mut self, fixed: f64, clustering: f64) -> Cluster {
            let all = (1.0 + 30.0 * self.next().powi(3)).floor();
            let first = self.next() < fixed;
            let mut good = 0.0;
            for _ in 0..all as usize {
                let follows = self.next() < clustering;
                good += f64::from(if follows { first } else { self.next() < fixed });
            }
            Cluster { good, all }
        }
    }

    /// The intervals of 400 trials, or of those among them that claim anything.
    fn trials(count: usize, withhold: f64, shares: [f64; 2], clustering: f64) -> Vec<Effect> {
        let mut random = Random(count as u64);
        let trial = |_| {
            let mut groups = [Vec::new(), Vec::new()];
            for _ in 0..count {
                let group = usize::from(random.next() < withhold);
                groups[group].push(random.conversation(shares[group], clustering));
            }
            effect(&groups[0], &groups[1])
        };
        (0..400).filter_map(trial).collect()
    }

    #[test]
    fn the_interval_holds_the_truth_in_93_of_100_trials() {
        for count in [20, 200] {
            for withhold in [0.25, 0.5] {
                for shares in [[0.5, 0.5], [0.1, 0.1], [0.8, 0.3], [0.95, 0.05]] {
                    for clustering in [0.0, 0.6, 1.0] {
                        let truth = shares[0] - shares[1];
                        let effects = trials(count, withhold, shares, clustering);
                        let holds = |one: &&Effect| one.low <= truth && truth <= one.high;
                        let held = effects.iter().filter(holds).count();
                        assert!(
                            effects.len() > 340 && held * 100 >= effects.len() * 93,
                            "{held} of {}: {count} {withhold} {shares:?} {clustering}",
                            effects.len()
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn a_large_effect_is_told_from_none() {
        let effects = trials(200, 0.25, [0.8, 0.3], 0.6);
        let found = effects.iter().filter(|one| one.low > 0.0).count();
        assert!(found >= 390, "{found}");
    }

    #[test]
    fn the_quantile_is_that_of_the_tables() {
        for (freedom, quantile) in [(2.0, 4.303), (5.0, 2.571), (30.0, 2.042)] {
            assert!((t_quantile(freedom) / quantile - 1.0).abs() < 0.01);
        }
    }
}
