//! What a verdict does to the agent: advise it, stop its action, or give it one more turn.

use sha2::{Digest, Sha256};
use wa_bundler::{Enforce, Policy};
use wa_runtime::message::Purpose;
use wa_runtime::{EventKind, Finding, Judgement, Verdict};

pub(super) fn purpose(policy: &Policy, kind: EventKind, judgement: &Judgement) -> Purpose {
    if kind == EventKind::Stop && judgement.verdict == Verdict::Fired {
        return Purpose::SendBack;
    }
    let is_before_action = matches!(kind, EventKind::Command | EventKind::Tool);
    // A bug in a detector must not let through what its rule forbids.
    let objects = match judgement.verdict {
        Verdict::Fired => !judgement.findings.iter().all(Finding::is_pointer),
        Verdict::Unknown => !policy.allows_unknown,
        Verdict::Quiet | Verdict::Unselected => false,
    };
    match policy.enforce {
        Some(Enforce::Block) if is_before_action && objects => Purpose::Block,
        Some(Enforce::Ask) if is_before_action && objects => Purpose::Ask,
        _ => Purpose::Advise,
    }
}

/// Whether the advice of the principle `id` is kept from this conversation. The choice depends on
/// nothing else, so every call of the hook makes the same one, and other principles do not sway it.
pub(super) fn is_withheld(policy: &Policy, id: &str, conversation: &str) -> bool {
    if policy.withhold <= 0.0 {
        return false;
    }
    let hash = Sha256::digest(format!("{conversation}\0{id}"));
    let drawn = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
    f64::from(drawn) < policy.withhold * (f64::from(u32::MAX) + 1.0)
}
