//! The note on a run that finished here, and may not finish in the plugin.

use wa_common::Diagnostic;
use wa_runtime::{Judgement, Limits};

use crate::codes;

/// The plugin's engine was measured at up to this many times slower.
pub(crate) const PLUGIN_SLOWDOWN: u32 = 3;

/// None for a run within a third of the time limit, and for one that was stopped, which says more.
/// `place` follows the time in the sentence, such as `on src/a.ts`.
pub fn slow_run_note(judgement: &Judgement, place: &str) -> Option<Diagnostic> {
    let limit = Limits::EVENT.time;
    let slowed = judgement.time * PLUGIN_SLOWDOWN;
    if judgement.stop.is_some() || slowed <= limit {
        return None;
    }
    let mut message = format!(
        "the detector took {:.0} ms of its {} ms {place}, and the plugin's engine is up to \
         {PLUGIN_SLOWDOWN} times slower",
        judgement.ms(),
        limit.as_millis(),
    );
    // Above two thirds of the limit, even the smaller slowdowns are enough.
    if slowed > limit * 2 {
        message += ": it will probably be stopped there";
    }
    Some(Diagnostic::new(codes::SLOW_RUN, message))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_note_comes_above_a_third_and_is_stronger_above_two_thirds() {
        let says_stopped = |ms| {
            let judgement = Judgement {
                time: Duration::from_millis(ms),
                ..Judgement::unselected()
            };
            let note = slow_run_note(&judgement, "on a.ts")?;
            Some(note.message.contains("probably be stopped"))
        };
        let expected = [None, Some(false), Some(false), Some(true)];
        assert_eq!([33, 34, 66, 67].map(says_stopped), expected);
    }
}
