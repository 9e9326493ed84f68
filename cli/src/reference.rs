//! Keeps the reference of the commands and of their JSON equal to the code. It is only built for
//! tests, and `INSTA_UPDATE=always` rewrites both pages.

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;
use wa_operations as operations;

const GENERATED: &str = "This page is generated from the code.";

fn keep_current(page: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../docs/reference")
        .join(page);
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        operations::write_file(&path, text).unwrap();
    }
    let stored = std::fs::read_to_string(&path)
        .unwrap()
        .replace("\r\n", "\n");
    assert!(
        stored == text,
        "run the tests with INSTA_UPDATE=always to write {page} anew"
    );
}

fn add_command(command: &mut clap::Command, page: &mut String) {
    let name = command.get_bin_name().unwrap_or_default().to_owned();
    let help = command.render_help().to_string();
    let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
    *page += &format!("\n## `{name}`\n\n```text\n{}\n```\n", lines.join("\n"));
    for inner in command.get_subcommands_mut() {
        add_command(inner, page);
    }
}

#[test]
fn the_page_of_commands_is_current() {
    let mut page = format!("# Commands\n\n{GENERATED} `wa COMMAND -h` prints the same.\n");
    let definition = crate::commands::definition().bin_name("wa");
    let mut definition = definition.term_width(116).disable_help_subcommand(true);
    definition.build();
    add_command(&mut definition, &mut page);
    keep_current("commands.md", &page);
}

/// The tables of the JSON. A type that several commands share is listed where it first occurs.
#[derive(Default)]
struct JsonPage {
    text: String,
    listed: BTreeSet<String>,
}

impl JsonPage {
    fn add<Report: JsonSchema>(&mut self, command: &str) {
        let generator = SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator();
        let schema = generator.into_root_schema_for::<Report>().to_value();
        let mut waiting = vec![(format!("## `wa {command}`"), schema.clone())];
        while !waiting.is_empty() {
            let (heading, object) = waiting.remove(0);
            self.text += &format!("\n{heading}\n\n| Key | Type | |\n|---|---|---|\n");
            let required = object["required"].as_array().cloned().unwrap_or_default();
            for (key, value) in object["properties"].as_object().unwrap() {
                let mark = if required.contains(&key.as_str().into()) {
                    ""
                } else {
                    "?"
                };
                let kind = self.type_of(value, &schema["$defs"], &mut waiting);
                let about = value["description"]
                    .as_str()
                    .unwrap_or_default()
                    .replace('\n', " ");
                self.text += &format!("| `{key}`{mark} | {kind} | {about} |\n");
            }
        }
    }

    /// An object that has no table yet goes into `waiting`.
    fn type_of(
        &mut self,
        schema: &Value,
        all: &Value,
        waiting: &mut Vec<(String, Value)>,
    ) -> String {
        if let Some(name) = schema["$ref"]
            .as_str()
            .and_then(|path| path.rsplit('/').next())
        {
            if all[name]["properties"].is_null() {
                return self.type_of(&all[name], all, waiting);
            }
            if self.listed.insert(name.to_owned()) {
                waiting.push((format!("### {name}"), all[name].clone()));
            }
            return format!("[{name}](#{})", name.to_lowercase());
        }
        let mut choices = Vec::new();
        let list = |key: &str| schema[key].as_array().cloned().unwrap_or_default();
        for choice in [list("oneOf"), list("anyOf")].concat() {
            choices.push(self.type_of(&choice, all, waiting));
        }
        let constants = list("enum").into_iter().chain(schema.get("const").cloned());
        choices.extend(constants.map(|value| format!("`{value}`")));
        if !choices.is_empty() {
            return choices.join(" or ");
        }
        let mut kinds = list("type");
        kinds.extend(schema.get("type").filter(|kind| kind.is_string()).cloned());
        for kind in kinds.iter().filter_map(Value::as_str) {
            choices.push(match kind {
                "array" => format!("list of {}", self.type_of(&schema["items"], all, waiting)),
                _ => kind.to_owned(),
            });
        }
        choices.join(" or ")
    }
}

#[test]
fn the_page_of_json_is_current() {
    let mut page = JsonPage::default();
    page.add::<operations::test::TestReport>("test");
    page.add::<operations::authoring::new::NewReport>("new");
    page.add::<operations::authoring::add::AddReport>("add");
    page.add::<operations::authoring::check::CheckReport>("check");
    page.add::<operations::build::BuildReport>("build");
    page.add::<operations::try_event::TryReport>("try");
    page.add::<operations::probe::ProbeReport>("probe");
    page.add::<operations::triage::TriageReport>("triage");
    page.add::<operations::mutate::MutateReport>("mutate");
    page.add::<operations::stress::StressReport>("stress");
    page.add::<operations::hook::install::StatusReport>("hook status");
    page.add::<operations::report::OutcomeReport>("report");
    page.add::<operations::review::ReviewReport>("review");
    page.add::<operations::publish::PublishReport>("publish");
    page.add::<operations::revisions::LogReport>("log");
    let about = "`--json` prints one line, and the MCP tools return the same. A `?` marks a key \
                 that comes with a flag or a case.";
    keep_current(
        "json.md",
        &format!("# JSON\n\n{GENERATED} {about}\n{}", page.text),
    );
}
