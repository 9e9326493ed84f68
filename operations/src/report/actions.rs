//! What a team should do about each principle, as far as the numbers say.

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::{counted, size};

use super::effect::{MIN_CONVERSATIONS, MIN_PER_GROUP};
use super::{Counts, OutcomeReport, PrincipleOutcomes};

/// With fewer outcomes, a share says too little to act on.
const MIN_OUTCOMES: usize = 5;
const MIN_OUTCOMES_OF_A_VERSION: usize = 3;
/// Advice costs much above this many bytes a conversation, which is about 500 tokens.
const COSTLY_BYTES: usize = 2_000;
/// Advice changes little if its effect is surely below this, or if less than twice this share of
/// its findings ends well.
const SMALL_EFFECT: f64 = 0.15;

#[derive(Serialize, JsonSchema)]
pub struct Action {
    pub id: String,
    pub kind: ActionKind,
    pub message: String,
}

/// From the most urgent to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ActionKind {
    DidNotRun,
    CostsMuch,
    MostlyLeft,
    OftenRepeated,
    Effect,
    Edited,
    NeverFired,
}

pub(super) fn of(report: &OutcomeReport) -> Vec<Action> {
    let mut actions = Vec::new();
    for principle in report.principles.iter().filter(|one| !one.is_retired) {
        let found = [did_not_run, is_not_heeded, effect, edited, never_fired];
        for (kind, message) in found.iter().filter_map(|find| find(principle)) {
            let id = principle.id.clone();
            actions.push(Action { id, kind, message });
        }
    }
    actions.sort_by_key(|action| action.kind);
    actions
}

type Found = Option<(ActionKind, String)>;

fn did_not_run(principle: &PrincipleOutcomes) -> Found {
    let withheld = principle.withheld.as_ref();
    let failed = principle.counts.failed + withheld.map_or(0, |one| one.counts.failed);
    let message = if principle.is_broken {
        format!(
            "did not run, since it does not build: `wa test {}` says why",
            principle.id
        )
    } else if failed > 0 {
        format!(
            "did not run to its end on {}: look for the cause with `wa stress {}`",
            counted(failed, "event"),
            principle.id
        )
    } else {
        return None;
    };
    Some((ActionKind::DidNotRun, message))
}

fn is_not_heeded(principle: &PrincipleOutcomes) -> Found {
    let counts = &principle.counts;
    let known = counts.fixed + counts.left;
    let share_left = counts
        .share_fixed()
        .filter(|_| known >= MIN_OUTCOMES)
        .map(|fixed| 1.0 - fixed);
    let share_repeated = counts
        .share_repeated()
        .filter(|_| counts.other_firings >= MIN_OUTCOMES);
    let changes_little = match principle.effect {
        Some(effect) => effect.high < SMALL_EFFECT,
        None => share_left
            .or(share_repeated)
            .is_some_and(|bad| bad > 1.0 - 2.0 * SMALL_EFFECT),
    };
    let bytes = counts.context_bytes / principle.conversations.max(1);
    // A block does its work even if the agent tries again.
    if counts.blocked > 0 && share_left.is_none() {
        return None;
    }
    if changes_little && bytes > COSTLY_BYTES {
        let message = format!(
            "costs {} of context a conversation and changes little ({}): shorten it, narrow it, \
             or retire it",
            size(bytes),
            summary(counts)
        );
        return Some((ActionKind::CostsMuch, message));
    }
    if share_left.is_some_and(|share| share > 0.5) {
        let message = format!(
            "is mostly left unfixed, {} of {known} findings: see with `wa triage` that they are \
             right, then reword or enforce it",
            counts.left
        );
        return Some((ActionKind::MostlyLeft, message));
    }
    share_repeated.filter(|share| *share > 0.5).map(|_| {
        let message = format!(
            "fired again after its advice {} of {} times: reword or enforce it",
            counts.repeated, counts.other_firings
        );
        (ActionKind::OftenRepeated, message)
    })
}

fn effect(principle: &PrincipleOutcomes) -> Found {
    let withheld = principle.withheld.as_ref()?;
    let Some(effect) = principle.effect else {
        let message = format!(
            "has too few conversations to tell its effect: it has to fire in {MIN_CONVERSATIONS}, \
             with at least {MIN_PER_GROUP} each with and without the advice ({} without so far)",
            withheld.conversations
        );
        return Some((ActionKind::Effect, message));
    };
    let verdict = if effect.low > 0.0 {
        "helps"
    } else if effect.high < 0.0 {
        "does harm"
    } else {
        "has no clear effect yet"
    };
    let has_outcomes = principle.counts.share_fixed().is_some();
    let measure = if has_outcomes {
        "fixed"
    } else {
        "not repeated"
    };
    let [difference, low, high] = [effect.difference, effect.low, effect.high].map(|x| 100.0 * x);
    let message = format!(
        "{verdict}: its advice changes the share {measure} by {difference:+.0} points \
         (95% interval {low:+.0} to {high:+.0})"
    );
    Some((ActionKind::Effect, message))
}

fn edited(principle: &PrincipleOutcomes) -> Found {
    let [.., before, now] = &principle.versions[..] else {
        return None;
    };
    let outcomes = |counts: &Counts| counts.fixed + counts.left + counts.other_firings;
    if outcomes(&before.counts).min(outcomes(&now.counts)) < MIN_OUTCOMES_OF_A_VERSION {
        return None;
    }
    let message = format!(
        "was edited: {} since {}, and {} before",
        summary(&now.counts),
        now.since,
        summary(&before.counts)
    );
    Some((ActionKind::Edited, message))
}

fn never_fired(principle: &PrincipleOutcomes) -> Found {
    let withheld = principle.withheld.as_ref();
    let findings = principle.counts.findings + withheld.map_or(0, |one| one.counts.findings);
    (findings == 0 && principle.counts.failed == 0 && !principle.is_broken).then(|| {
        let conversations = counted(principle.conversations, "conversation");
        let advice = match principle.conversations < MIN_CONVERSATIONS {
            true => "it is too early to judge it",
            false => "see that it can, or retire it",
        };
        let message = format!("never fired in {conversations}: {advice}");
        (ActionKind::NeverFired, message)
    })
}

/// Such as "3 of 8 fixed".
fn summary(counts: &Counts) -> String {
    match counts.share_fixed() {
        Some(_) => format!("{} of {} fixed", counts.fixed, counts.fixed + counts.left),
        None => format!("{} of {} repeated", counts.repeated, counts.other_firings),
    }
}
