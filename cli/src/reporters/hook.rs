//! The answer of `wa hook`, and the text of `wa hook install`, `uninstall` and `status`.

use std::path::Path;

use wa_common::text::counted;
use wa_operations::Result;
use wa_operations::hook::install::{
    AgentStatus, InstallChange, InstallReport, InstallRequest, PrincipleStatus, StatusReport,
    StatusRequest, UninstallReport, UninstallRequest,
};
use wa_operations::hook::{HookReport, HookRequest};

use super::{ForPeople, Reporter};
use crate::ui::{Ui, indented, safe, safe_line};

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
        for ignored in &report.newly_ignored {
            let change = format!("git now ignores {}", ui.shown(&ignored.path));
            ui.say(ui.out.status(true, &ui.shown(&ignored.rules), &change));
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
            let project = ui.shown(&report.searched);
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

impl Reporter<StatusRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &StatusReport) -> Result<()> {
        for agent in &report.agents {
            show_agent(ui, agent);
        }
        if !report.agents.iter().any(|agent| agent.installed) {
            ui.say("\nRegister the hook with `wa hook install AGENT`.");
        }
        Ok(())
    }
}

fn show_agent(ui: &Ui, agent: &AgentStatus) {
    let called = agent
        .seconds_since_last_call
        .map(|seconds| format!("last called {}", ago(seconds)));
    if agent.installed {
        let called = called.as_deref().unwrap_or("never called in this project");
        ui.say(
            ui.out
                .status(agent.problems.is_empty(), agent.agent, called),
        );
    } else {
        let called = called
            .map(|called| format!(", {called}"))
            .unwrap_or_default();
        ui.say(
            ui.out
                .signed("-", agent.agent, &format!("not installed{called}")),
        );
    }
    let row = |label: &str, text: &str| ui.say(format!("  {label:<10}  {}", safe_line(text)));
    for setting in &agent.settings {
        row("setting", &ui.shown(Path::new(&setting.file)));
        row(
            "command",
            setting
                .command
                .as_deref()
                .unwrap_or("your own, which is not checked"),
        );
        if !setting.principles.is_empty() {
            let names: Vec<String> = setting.principles.iter().map(principle_name).collect();
            row("principles", &names.join(", "));
        }
    }
    if let Some(trust) = agent.trust {
        row("trust", trust);
    }
    for diagnostic in agent.problems.iter().chain(&agent.warnings) {
        ui.say(indented(&ui.out.diagnostic(diagnostic, &ui.cwd), 2));
    }
}

fn principle_name(principle: &PrincipleStatus) -> String {
    let id = &principle.id;
    match principle.enforce {
        _ if !principle.builds => format!("{id} (does not build)"),
        Some(how) => format!("{id} (enforced: {how})"),
        None => id.clone(),
    }
}

fn ago(seconds: u64) -> String {
    const UNITS: [(u64, &str); 3] = [(24 * 60 * 60, "day"), (60 * 60, "hour"), (60, "minute")];
    match UNITS.into_iter().find(|(length, _)| seconds >= *length) {
        Some((length, unit)) => format!("{} ago", counted((seconds / length) as usize, unit)),
        None => "just now".to_owned(),
    }
}
