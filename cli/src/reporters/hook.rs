//! The answer of `wa hook`, and the text of `wa hook install` and `uninstall`.

use wa_operations::Result;
use wa_operations::hook::install::{
    InstallChange, InstallReport, InstallRequest, UninstallReport, UninstallRequest,
};
use wa_operations::hook::{HookReport, HookRequest};

use super::{ForPeople, Reporter};
use crate::ui::{Ui, safe, safe_line};

/// Standard output is for the agent, and standard error for the author of a detector.
pub struct ForAgent;

impl Reporter<HookRequest> for ForAgent {
    fn finish(&mut self, ui: &Ui, report: &HookReport) -> Result<()> {
        if let Some(answer) = &report.answer {
            ui.say_exactly(answer);
        }
        for remark in &report.remarks {
            for line in &remark.logged {
                ui.tell(safe(&format!("{} logged: {line}", remark.id)));
            }
            if let Some(failure) = &remark.failure {
                ui.tell(ui.err.status(false, &remark.id, failure));
            }
        }
        Ok(())
    }
}

impl Reporter<InstallRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &InstallReport) -> Result<()> {
        let change = match report.change {
            InstallChange::Added => "the hook was added",
            InstallChange::Updated => "the hook was updated",
            InstallChange::Unchanged => "has this hook already",
        };
        ui.say(ui.out.status(true, &ui.shown(&report.file), change));
        ui.say(format!("  runs  {}", safe_line(&report.command)));
        if !report.events.is_empty() {
            ui.say(format!("  on    {}", report.events.join(", ")));
        }
        if let Some(trust) = report.trust {
            ui.say(format!("\n{trust}"));
        }
        Ok(())
    }
}

impl Reporter<UninstallRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &UninstallReport) -> Result<()> {
        if report.files.is_empty() {
            let project = ui.shown(&report.project);
            ui.say(ui.out.status(true, &project, "the hook is not installed"));
        }
        for file in &report.files {
            let change = if file.is_deleted {
                "deleted, since it held only the hook"
            } else {
                "the hook was removed"
            };
            ui.say(ui.out.status(true, &ui.shown(&file.path), change));
        }
        Ok(())
    }
}
