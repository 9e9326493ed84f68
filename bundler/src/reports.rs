//! Recognises the reports that `wa` writes, by how they start. A report may replace only an earlier
//! one of its kind, and is never a file of a principle, since it may quote private code.

use std::cell::LazyCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::bundle::FILE_START;

/// Every kind shows what it is within this many bytes.
const HEAD_BYTES: u64 = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    /// The page of `wa probe --html`.
    ProbePage,
    /// The page of `wa report --html`.
    OutcomePage,
    Sarif,
    Lcov,
    /// The `--json` output of `wa probe`, `wa try` or `wa triage`, saved to a file.
    Findings,
    /// The file of `wa hook --log`.
    HookLog,
    Bundle,
    SourceMap,
    Manifest,
}

/// What each kind starts with, and what follows somewhere after that. Whitespace does not count.
const SIGNATURES: [(ReportKind, &str, &[&str]); 12] = [
    (
        ReportKind::ProbePage,
        "<!doctype html>",
        &["content=\"default-src 'none';", "<title>Probe of "],
    ),
    (
        ReportKind::OutcomePage,
        "<!doctype html>",
        &[r#"<meta name="generator" content="wa report">"#],
    ),
    (ReportKind::Sarif, "{", &[r#""driver":{"name":"wa""#]),
    (ReportKind::Lcov, "SF:", &[]),
    (
        ReportKind::Findings,
        r#"{"events":"#,
        &[r#""principles":[{"id":"#, r#""selected":"#, r#""fired":"#],
    ),
    (
        ReportKind::Findings,
        r#"{"events":[{"event":"#,
        &[r#""path":"#, r#""message":"#],
    ),
    (
        ReportKind::Findings,
        r#"{"ok":"#,
        &[r#""unanswered":"#, r#""triage":{"answers":"#],
    ),
    (ReportKind::HookLog, r#"{"event":""#, &[r#","cwd":""#]),
    // A long prompt pushes its `cwd` out of the head.
    (ReportKind::HookLog, r#"{"event":"prompt","text":"#, &[]),
    (ReportKind::Bundle, FILE_START, &[]),
    (
        ReportKind::SourceMap,
        r#"{"version":3,"file":"bundle.js","#,
        &[],
    ),
    (
        ReportKind::Manifest,
        r#"{"title":"#,
        &[r#""summary":"#, r#""tags":"#, r#""api":"#, r#""handlers":"#],
    ),
];

impl ReportKind {
    /// The kind of report in the file at `path`. None for any other file.
    pub fn of_file(path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        // Opening a named pipe would block.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        Self::of(&head)
    }

    /// The kind of report that has these `bytes`.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES as usize)]);
        let head = wa_common::text::trim(&head);
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let squeezed_head = LazyCell::new(|| squeezed(head));
        let mut signatures = SIGNATURES.iter();
        let (kind, ..) = signatures.find(|(_, start, parts)| {
            head.get(..1) == start.get(..1)
                && squeezed_head.starts_with(&squeezed(start))
                && parts
                    .iter()
                    .all(|part| squeezed_head.contains(&squeezed(part)))
        })?;
        Some(*kind)
    }

    /// Whether authors or other tools write files that look the same, so that one may be a test's
    /// fixture.
    pub(crate) fn is_common_format(self) -> bool {
        matches!(
            self,
            Self::HookLog | Self::Lcov | Self::SourceMap | Self::Manifest
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ProbePage => "a page of `wa probe`",
            Self::OutcomePage => "a page of `wa report`",
            Self::Sarif => "a SARIF report of wa",
            Self::Lcov => "an LCOV report of wa",
            Self::Findings => "a JSON report of wa",
            Self::HookLog => "a log of `wa hook`",
            Self::Bundle => "a bundle of `wa build`",
            Self::SourceMap => "a source map of `wa build`",
            Self::Manifest => "a manifest of `wa build`",
        }
    }
}
