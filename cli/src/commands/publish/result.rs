//! What became of one principle in `wa publish`. The server's words are shown as local ones are.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use wa_common::Diagnostic;
use wa_common::text::shorten;
use wa_registry::review::needs_approval;
use wa_registry::wire::{Draft, Uploaded, VisibilityAnswer};

use super::plan::{Plan, Step};
use crate::ui::{Painter, indented};

const MOST_MESSAGES: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Published,
    Unchanged,
    Held,
    /// Here or by the registry, or the registry could not be reached.
    #[default]
    Refused,
    DryRun,
}

#[derive(Default)]
pub struct Published {
    pub status: Status,
    version: Option<u64>,
    url: Option<String>,
    visibility: Option<String>,
    diagnostics: Vec<Diagnostic>,
}

fn visibility(now: Option<String>, public_on_release: Option<bool>) -> Option<String> {
    now.map(|it| {
        if public_on_release == Some(true) && it != "public" {
            format!("{it} until it is released, then public")
        } else {
            it
        }
    })
}

impl Published {
    pub fn unsent(plan: &Plan) -> Self {
        let (status, version) = match plan.step {
            Step::Refuse => (Status::Refused, None),
            Step::Nothing => (Status::Unchanged, plan.last().map(|it| it.version)),
            Step::Upload | Step::SetVisibility(_) => (Status::DryRun, None),
        };
        let diagnostics = plan
            .report
            .failures()
            .into_iter()
            .map(|text| Diagnostic::new(wa_bundler::codes::STOPPED, text))
            .chain(plan.warnings().cloned())
            .collect();
        Self {
            status,
            version,
            diagnostics,
            ..Self::default()
        }
    }

    pub fn failed(why: Diagnostic) -> Self {
        Self {
            diagnostics: vec![why],
            ..Self::default()
        }
    }

    pub fn switched(plan: &Plan, seen: VisibilityAnswer) -> Self {
        let (version, visibility) = (
            plan.last().map(|it| it.version),
            visibility(seen.visibility, seen.public_on_release),
        );
        Self {
            status: Status::Unchanged,
            version,
            url: seen.url,
            visibility,
            diagnostics: Vec::new(),
        }
    }

    pub fn uploaded(answer: Uploaded) -> Self {
        let Uploaded {
            accepted,
            version,
            url,
            report,
            held,
            released,
            ..
        } = answer;
        let held = held.or_else(|| {
            (accepted && released == Some(false))
                .then(|| "the registry did not release it".to_owned())
        });
        let status = match held {
            _ if !accepted => Status::Refused,
            Some(_) => Status::Held,
            None => Status::Published,
        };
        let failed = report.tests.into_iter().filter(|it| !it.passed);
        let tests = failed.map(|it| {
            format!(
                "the test {} > {} failed there: {}",
                it.file,
                it.name,
                it.message.unwrap_or_default()
            )
        });
        let mut diagnostics: Vec<_> = answer
            .error
            .into_iter()
            .chain(report.problems)
            .chain(tests)
            .map(|text| Diagnostic::new(wa_bundler::codes::STOPPED, text))
            .collect();
        diagnostics.extend(report.unapproved.iter().map(|it| {
            needs_approval(
                it,
                &it.license
                    .as_ref()
                    .map_or("states no licence".to_owned(), |it| {
                        format!("has the licence {it}")
                    }),
            )
        }));
        diagnostics.extend(held.map(|why| {
            Diagnostic::new(wa_bundler::codes::NOT_UTF8, format!("held: {why}"))
                .help("once that is settled, `wa release ID` releases it")
        }));
        let refused_visibility = answer
            .visibility_refused
            .map(|why| format!("the visibility was not changed: {why}"));
        diagnostics.extend(
            refused_visibility
                .into_iter()
                .chain(report.warnings)
                .map(|text| Diagnostic::new(wa_bundler::codes::NOT_UTF8, text)),
        );
        diagnostics
            .iter_mut()
            .for_each(|it| it.message = shorten(&it.message, 4_000));
        Self {
            status,
            version,
            url,
            visibility: visibility(answer.visibility, answer.public_on_release),
            diagnostics,
        }
    }

    pub fn describe(&self, painter: &Painter, id: &str) -> String {
        let revision = self
            .version
            .map(|it| format!(" revision {it}"))
            .unwrap_or_default();
        let what = match self.status {
            Status::Published => format!("published{revision}"),
            Status::Held => format!("uploaded{revision}, which is held and not released"),
            Status::Refused => "not published".to_owned(),
            Status::Unchanged | Status::DryRun => "unchanged".to_owned(),
        };
        let detail: Vec<&str> = [Some(&what), self.visibility.as_ref(), self.url.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        let messages = self
            .diagnostics
            .iter()
            .take(MOST_MESSAGES)
            .map(|it| indented(&painter.diagnostic(it, Path::new("")), 2));
        [painter.status(self.status != Status::Refused, id, &detail.join(", "))]
            .into_iter()
            .chain(messages)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn json(&self, draft: &Draft) -> Value {
        let texts = |problems: bool| -> Value {
            self.diagnostics
                .iter()
                .filter(|it| it.is_problem() == problems)
                .map(ToString::to_string)
                .collect()
        };
        let files: Vec<&String> = draft.files.keys().collect();
        json!({ "id": draft.slug, "status": self.status, "version": self.version, "url": self.url, "files": files, "problems": texts(true), "warnings": texts(false) })
    }
}
