//! The text of `wa publish`: what would go, and what became of it.

use std::collections::BTreeMap;
use std::path::Path;

use wa_common::text::{counted, size};
use wa_operations::Result;
use wa_operations::publish::{
    Comparison, NotSent, Plan, PlannedAction, Publication, PublishPart, PublishReport,
    PublishRequest, PublishStatus,
};
use wa_runtime::Files;
use wa_test_harness::TestStatus;

use super::Reporter;
use super::registry::change_lines;
use super::test::explained;
use crate::ui::{Painter, Ui, indented, safe_line};

const MAX_MESSAGES: usize = 50;

pub struct PublishText {
    /// Standard output holds the JSON alone, so the text goes to standard error.
    pub is_beside_json: bool,
}

impl PublishText {
    fn show(&self, ui: &Ui, text: impl FnOnce(&Painter) -> String) {
        if self.is_beside_json {
            ui.tell(text(&ui.err));
        } else {
            ui.say(text(&ui.out));
        }
    }
}

impl Reporter<PublishRequest> for PublishText {
    fn part(&mut self, ui: &Ui, part: &PublishPart) {
        self.show(ui, |painter| match part {
            PublishPart::Planned(plan) => describe_plan(painter, plan),
            PublishPart::Sent(publication) => describe_publication(painter, publication),
        });
    }

    fn finish(&mut self, ui: &Ui, report: &PublishReport) -> Result<()> {
        if report.not_sent == Some(NotSent::DryRun) {
            let what_to_send = safe_line(&report.what_to_send);
            self.show(ui, |_| {
                format!("A dry run: nothing was sent. It would publish {what_to_send}.")
            });
        }
        Ok(())
    }
}

fn describe_plan(painter: &Painter, plan: &Plan) -> String {
    let unchanged = format!(
        "unchanged since revision {}",
        plan.last_version().unwrap_or_default()
    );
    let detail = match plan.action {
        PlannedAction::Refuse => "refused, and not sent".to_owned(),
        PlannedAction::Nothing => unchanged,
        PlannedAction::SetVisibility(wanted) => {
            format!("{unchanged}, and to become {}", wanted.name())
        }
        PlannedAction::Upload => {
            let tests = counted(plan.run.count(TestStatus::Passed), "test");
            format!("{tests} passed from the upload alone")
        }
    };
    let mut lines = vec![painter.status(
        plan.action != PlannedAction::Refuse,
        &plan.draft.slug,
        &detail,
    )];
    if plan.action == PlannedAction::Upload {
        lines.extend(upload_table(plan));
    }
    lines.extend(explained(painter, &plan.run, &plan.folder, |_| true));
    lines.join("\n")
}

fn upload_table(plan: &Plan) -> Vec<String> {
    let visibility = plan
        .visibility()
        .unwrap_or("as it is, or private if it is new");
    let detector = match plan.api {
        Some(api) => format!("API version {api}"),
        None => "none: advice only".to_owned(),
    };
    let rows = [
        ("upload", file_lines(&plan.draft.files)),
        ("visibility", vec![visibility.to_owned()]),
        ("detector", vec![detector]),
        ("changes", comparison_lines(&plan.comparison)),
    ];
    let mut lines = Vec::new();
    for (mut name, values) in rows {
        for value in values {
            lines.push(format!("  {name:10} {}", safe_line(&value)));
            name = "";
        }
    }
    lines
}

/// The total, the principle's own files, and then each package with the count of its files.
fn file_lines(files: &Files) -> Vec<String> {
    let bytes = files.values().map(|text| text.len()).sum();
    let mut lines = vec![format!("{}, {}", counted(files.len(), "file"), size(bytes))];
    let mut packages: BTreeMap<&str, usize> = BTreeMap::new();
    for path in files.keys() {
        match wa_bundler::package_of(path) {
            Some(name) => *packages.entry(name).or_default() += 1,
            None => lines.push(path.clone()),
        }
    }
    for (name, count) in packages {
        lines.push(format!("node_modules/{name} ({})", counted(count, "file")));
    }
    lines
}

fn comparison_lines(comparison: &Comparison) -> Vec<String> {
    match comparison {
        Comparison::NotAsked => vec!["not compared, since the registry was not asked".to_owned()],
        Comparison::FirstRevision => {
            vec!["none to compare with: this is the first revision".to_owned()]
        }
        Comparison::Follows(last) if last.changes.is_empty() => {
            vec![format!(
                "none, but revision {} is not released",
                last.version
            )]
        }
        Comparison::Follows(last) => {
            let mut lines = vec![format!("since revision {}", last.version)];
            lines.extend(change_lines(&last.changes));
            lines
        }
    }
}

fn describe_publication(painter: &Painter, publication: &Publication) -> String {
    let revision = match publication.version {
        Some(version) => format!(" revision {version}"),
        None => String::new(),
    };
    let mut detail = match publication.status {
        PublishStatus::Published => format!("published{revision}"),
        PublishStatus::Held => format!("uploaded{revision}, which is not released"),
        PublishStatus::Refused => "not published".to_owned(),
        PublishStatus::Unchanged | PublishStatus::DryRun => "unchanged".to_owned(),
    };
    if let Some(visibility) = &publication.visibility {
        detail += &format!(", {visibility}");
        if publication.is_public_on_release && visibility != "public" {
            detail += " until it is released, then public";
        }
    }
    if let Some(url) = &publication.url {
        detail += &format!(", {url}");
    }
    let ok = publication.status != PublishStatus::Refused;
    let mut lines = vec![painter.status(ok, &publication.id, &detail)];
    for diagnostic in publication.new_diagnostics().iter().take(MAX_MESSAGES) {
        lines.push(indented(&painter.diagnostic(diagnostic, Path::new("")), 2));
    }
    lines.join("\n")
}
