//! What `wa mutate` and `wa stress` share: they measure principles whose tests pass.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wa_bundler::{Builder, Principle, Scope};
use wa_test_harness::{TestOptions, TestRun};

use super::test::outcome::Settings;
use super::test::pretty;
use crate::error::{Exit, Result};
use crate::ui::{Progress, Ui};

/// What was found out about one principle.
pub struct Measured {
    pub ok: bool,
    /// For people.
    pub text: String,
    /// The keys of its JSON entry, beside `id` and `errors`.
    pub entry: Value,
}

/// Tests and measures one principle after another: each measurement has the cores to itself.
/// `unmeasured` is the entry of a principle whose tests fail.
pub fn each(
    ui: &Ui,
    paths: &[PathBuf],
    as_json: bool,
    unmeasured: &Value,
    measure: impl Fn(&Principle, &TestRun, &Path) -> Result<Measured>,
) -> Result {
    let (folders, builder) = (crate::discover::principles(ui, paths)?, Builder::default());
    let options = TestOptions {
        keep_events: true,
        ..TestOptions::default()
    };
    let (mut ok, mut entries, mut progress) =
        (true, Vec::new(), Progress::new(folders.len(), "principles"));
    for folder in &folders {
        let outcome =
            Settings::default().test(folder, builder.build(folder, Scope::Whole), &options);
        let measured = match outcome.build.principle.as_ref().filter(|_| outcome.ok) {
            Some(it) if outcome.advice_only => Measured {
                ok: true,
                text: ui.out.status(true, &it.id, "advice only"),
                entry: unmeasured.clone(),
            },
            Some(principle) => measure(principle, &outcome.report, folder)?,
            None => {
                let text = format!(
                    "{}\n  Its tests must pass before they can be measured.",
                    pretty::result(&ui.out, &outcome)
                );
                Measured {
                    ok: false,
                    text,
                    entry: unmeasured.clone(),
                }
            }
        };
        let mut entry = json!({ "id": outcome.id, "errors": outcome.report.failures() });
        entry
            .as_object_mut()
            .into_iter()
            .zip(measured.entry.as_object())
            .for_each(|(all, more)| all.extend(more.clone()));
        entries.push(entry);
        ok &= measured.ok;
        if !as_json {
            progress.above(|| ui.say(&measured.text));
        }
        progress.step();
    }
    drop(progress);
    if as_json {
        ui.say_json(&json!({ "ok": ok, "principles": entries }));
    }
    Ok(Exit::from_ok(ok))
}
