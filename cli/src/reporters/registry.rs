//! The text of `wa login`, `logout`, `whoami`, `log`, `pull` and `release`.

use wa_common::text::{counted, first_units};
use wa_operations::Result;
use wa_operations::account::{
    LoginCode, LoginReport, LoginRequest, LogoutReport, LogoutRequest, WhoamiReport, WhoamiRequest,
};
use wa_operations::revisions::{
    LogReport, LogRequest, PullReport, PullRequest, ReleaseReport, ReleaseRequest,
};
use wa_registry::wire::ChangedFile;

use super::{ForPeople, Reporter};
use crate::ui::{Ui, safe_line};

impl Reporter<LoginRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, LoginCode { url, code }: &LoginCode) {
        let code = ui.out.strong(&safe_line(code));
        ui.say(format!("Open {} and enter the code {code}", safe_line(url)));
        ui.tell("Waiting for you to confirm it…");
    }

    fn finish(&mut self, ui: &Ui, report: &LoginReport) -> Result<()> {
        match report {
            LoginReport::FolderNeedsNoAccount => {
                ui.say("A folder needs no account: its handle is local.")
            }
            LoginReport::SignedIn { registry, handle } => {
                ui.say(safe_line(&format!("Signed in to {registry} as {handle}.")))
            }
        }
        Ok(())
    }
}

impl Reporter<LogoutRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &LogoutReport) -> Result<()> {
        let registry = safe_line(&report.registry);
        if report.had_token {
            ui.say(format!("Signed out of {registry}."));
        } else {
            ui.say(format!("No token was stored for {registry}."));
        }
        Ok(())
    }
}

impl Reporter<WhoamiRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &WhoamiReport) -> Result<()> {
        ui.say(safe_line(&report.handle));
        Ok(())
    }
}

impl Reporter<LogRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, LogReport { name, revisions }: &LogReport) -> Result<()> {
        let visibility = revisions.visibility.as_deref().unwrap_or_default();
        ui.say(format!(
            "{}  {}",
            ui.out.strong(name),
            safe_line(visibility)
        ));
        for entry in &revisions.history {
            let title = ui.out.strong(&format!("revision {}", entry.version));
            let date = entry.date.as_deref().unwrap_or_default();
            let hash = first_units(entry.hash.as_deref().unwrap_or_default(), 12);
            let facts = format!("{}  {date}  {hash}", entry.status.name());
            ui.say(format!("\n{title}  {}", safe_line(&facts)));
            for line in change_lines(&entry.changed) {
                ui.say(format!("  {line}"));
            }
        }
        Ok(())
    }
}

/// One line for each changed file. The packages' files are only counted.
pub(super) fn change_lines(changes: &[ChangedFile]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut in_packages = 0;
    for ChangedFile { path, change } in changes {
        if wa_bundler::package_of(path).is_some() {
            in_packages += 1;
        } else {
            lines.push(safe_line(&format!("{:8} {path}", change.name())));
        }
    }
    if in_packages > 0 {
        lines.push(format!(
            "changed  {} of packages",
            counted(in_packages, "file")
        ));
    }
    lines
}

impl Reporter<ReleaseRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &ReleaseReport) -> Result<()> {
        let what = match report.version {
            Some(version) => format!("revision {version} is released"),
            None => "released".to_owned(),
        };
        let url = report.url.as_deref().unwrap_or_default();
        ui.say(ui.out.status(true, &report.name, &format!("{what}  {url}")));
        Ok(())
    }
}

impl Reporter<PullRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &PullReport) -> Result<()> {
        let mut detail = format!(
            "{} of {}",
            counted(report.unpacked.own_files, "file"),
            report.name
        );
        if let Some(version) = report.version {
            detail += &format!("@{version}");
        }
        let packages = report.unpacked.packages.len();
        if packages > 0 {
            detail += &format!(", and {} in its node_modules", counted(packages, "package"));
        }
        ui.say(ui.out.status(true, &report.path, &detail));
        if let Some(reason) = &report.policy.retired {
            let line = format!("It is retired, so it does not run: {reason}");
            ui.say(ui.out.warn(&safe_line(&line)));
        } else if report.policy.enforce.is_some() {
            ui.say(ui.out.warn(
                "It is enforced: with the hook, it can block an agent's actions. \
                 See \"enforce\" in its package.json.",
            ));
        }
        for name in &report.unpacked.linked_packages {
            ui.tell(safe_line(&format!(
                "node_modules/{name} is a link, so it was left as it is. \
                 The revision has other files for it."
            )));
        }
        if !report.unpacked.other_files.is_empty() {
            ui.tell(safe_line(&format!(
                "The revision does not have {}. Delete what you do not mean to publish.",
                report.unpacked.other_files.join(", ")
            )));
        }
        Ok(())
    }
}
