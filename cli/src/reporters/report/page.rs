//! `wa report` as one self-contained page, which has no script.

use std::path::PathBuf;

use serde::Serialize;
use wa_operations::Result;
use wa_operations::report::{Day, OutcomeReport, ReportRequest};

use super::{actions, table};
use crate::reporters::{Reporter, write_page};
use crate::ui::{Ui, safe_line};

pub struct ReportPage {
    file: PathBuf,
}

#[derive(Serialize)]
struct Page<'a> {
    name: String,
    rows: Vec<Vec<String>>,
    actions: Vec<(String, String)>,
    days: &'a [Day],
    /// The findings of the busiest day, which fill the chart's width.
    scale: usize,
}

impl ReportPage {
    pub fn new(file: PathBuf) -> Self {
        Self { file }
    }
}

impl Reporter<ReportRequest> for ReportPage {
    fn finish(&mut self, ui: &Ui, report: &OutcomeReport) -> Result<()> {
        let folder = report
            .project
            .as_ref()
            .and_then(|root| root.rsplit('/').next());
        let page = Page {
            name: safe_line(folder.unwrap_or("pooled journals")),
            rows: table(report),
            actions: actions(report),
            days: &report.days,
            scale: report
                .days
                .iter()
                .map(|day| day.findings)
                .max()
                .unwrap_or(1),
        };
        write_page(ui, &self.file, include_str!("page.html"), page)
    }
}
