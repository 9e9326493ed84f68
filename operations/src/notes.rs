//! The notes on a detector's runs on real events.

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::Diagnostic;
use wa_runtime::Judgement;

use crate::LoadedPrinciple;
use crate::allow::AllowList;
use crate::replay::texts;

#[derive(Default, Serialize, JsonSchema)]
pub struct RunNotes {
    pub notes: Vec<String>,
    /// The notes again, with their codes.
    pub diagnostics: Vec<Diagnostic>,
}

impl RunNotes {
    /// `subject` names the event, as in `src/a.ts`.
    pub(crate) fn of(
        loaded: &LoadedPrinciple,
        judgement: &Judgement,
        subject: &str,
        allow_list: &AllowList,
    ) -> Self {
        let mut diagnostics = Vec::new();
        if let Some(note) = wa_test_harness::slow_run_note(judgement, &format!("on {subject}"))
            && !allow_list.allows(loaded, &note)
        {
            diagnostics.push(note);
        }
        Self {
            notes: texts(&diagnostics, Diagnostic::is_note),
            diagnostics,
        }
    }
}
