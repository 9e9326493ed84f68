//! The tools. Each is an operation: its arguments are the request, its result is the report, and
//! the description and both schemas are derived from those two types. No tool publishes.

use std::path::Path;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text::shorten;
use wa_operations::authoring::add::AddRequest;
use wa_operations::authoring::check::CheckRequest;
use wa_operations::authoring::new::NewRequest;
use wa_operations::mutate::MutateRequest;
use wa_operations::probe::ProbeRequest;
use wa_operations::report::ReportRequest;
use wa_operations::stress::StressRequest;
use wa_operations::test::TestRequest;
use wa_operations::triage::TriageRequest;
use wa_operations::try_event::TryRequest;
use wa_operations::{Operation, OperationError, Report, Unobserved};

use super::summary::{Summarise, Summary};
use super::{label, shrink};

pub(super) const GUIDE: &str = "guide";
const MAX_ERROR_LENGTH: usize = 4_000;

const TOOLS: &[OperationTool] = &[
    tool::<NewRequest>("new", Effect::WritesFiles),
    tool::<AddRequest>("add", Effect::WritesFiles),
    tool::<TestRequest>("test", Effect::OnlyReads),
    tool::<CheckRequest>("check", Effect::OnlyReads),
    tool::<TryRequest>("try", Effect::OnlyReads),
    tool::<ProbeRequest>("probe", Effect::OnlyReads),
    tool::<TriageRequest>("triage", Effect::WritesFiles),
    tool::<ReportRequest>("report", Effect::OnlyReads),
    tool::<MutateRequest>("mutate", Effect::OnlyReads),
    tool::<StressRequest>("stress", Effect::OnlyReads),
];

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    OnlyReads,
    WritesFiles,
}

struct OperationTool {
    name: &'static str,
    effect: Effect,
    describe: fn(&'static str) -> Tool,
    answer: fn(ToolCall, &Path) -> Result<ToolAnswer, String>,
}

/// What an operation needs to be a tool.
trait ToolRequest:
    Operation<Report: Serialize + JsonSchema + Summarise> + DeserializeOwned + JsonSchema
{
}

impl<O> ToolRequest for O where
    O: Operation<Report: Serialize + JsonSchema + Summarise> + DeserializeOwned + JsonSchema
{
}

const fn tool<O: ToolRequest>(name: &'static str, effect: Effect) -> OperationTool {
    OperationTool {
        name,
        effect,
        describe: describe::<O>,
        answer: answer::<O>,
    }
}

/// The guide is text, and takes no argument.
#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("properties" = {}))]
struct GuideRequest {}

pub(super) fn exists(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

pub(super) fn descriptions() -> Vec<Tool> {
    let about = "The authoring guide: how to write a principle. Read it first.";
    let guide = Tool::new(
        GUIDE,
        about,
        schema_object::<GuideRequest>(SchemaSettings::draft2020_12()),
    );
    let mut descriptions = vec![annotated(guide, Effect::OnlyReads)];
    for tool in TOOLS {
        descriptions.push(annotated((tool.describe)(tool.name), tool.effect));
    }
    descriptions
}

fn annotated(tool: Tool, effect: Effect) -> Tool {
    let annotations = ToolAnnotations::new().read_only(effect == Effect::OnlyReads);
    tool.with_annotations(annotations.destructive(false).open_world(false))
}

fn describe<O: ToolRequest>(name: &'static str) -> Tool {
    let schema = schema_for!(O);
    let about = schema
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let inputs = schema_object::<O>(SchemaSettings::draft2020_12());
    let outputs = schema_object::<O::Report>(SchemaSettings::draft2020_12().for_serialize());
    Tool::new(name, about.replace('\n', " "), inputs).with_raw_output_schema(outputs.into())
}

fn schema_object<T: JsonSchema>(settings: SchemaSettings) -> JsonObject {
    // Clients warn about formats that JSON Schema does not define, such as `uint`.
    let generator = settings
        .with_transform(RestrictFormats::default())
        .into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    // These two are the Rust type's name and the tool's description once more.
    schema.remove("title");
    schema.remove("description");
    std::mem::take(schema.ensure_object())
}

#[derive(Serialize, Deserialize)]
pub struct ToolCall {
    pub(super) name: String,
    pub(super) arguments: JsonObject,
}

/// A failed test is a report. Only a usage error, or a call that gave no report, is an error.
#[derive(Serialize, Deserialize)]
pub enum ToolAnswer {
    Report { json: Value, summary: String },
    Error(String),
}

impl ToolCall {
    /// Runs the operation in this process.
    pub fn answer(self, cwd: &Path) -> ToolAnswer {
        let answer = match TOOLS.iter().find(|tool| tool.name == self.name) {
            Some(tool) => (tool.answer)(self, cwd),
            None => Err(format!("there is no tool {}", self.name)),
        };
        answer.unwrap_or_else(|why| ToolAnswer::Error(shorten(&why, MAX_ERROR_LENGTH)))
    }

    fn into_request<O: ToolRequest>(mut self) -> Result<O, String> {
        // Models often pass null for an argument that they do not mean to give.
        self.arguments.retain(|_, value| !value.is_null());
        let schema = schema_for!(O);
        let properties = schema.get("properties").and_then(Value::as_object);
        let known: Vec<&str> = properties
            .into_iter()
            .flat_map(JsonObject::keys)
            .map(String::as_str)
            .collect();
        if let Some(unknown) = self
            .arguments
            .keys()
            .find(|name| !known.contains(&name.as_str()))
        {
            let known = known.join(", ");
            return Err(format!(
                "{} has no argument {unknown}. It has: {known}",
                self.name
            ));
        }
        serde_path_to_error::deserialize(Value::Object(self.arguments)).map_err(|error| {
            let name = error.path().to_string();
            match properties.and_then(|all| wanted_value(all.get(&name)?)) {
                Some(wanted) => format!("the arguments are wrong: {name} must be {wanted}"),
                None => format!("the arguments are wrong: {error}"),
            }
        })
    }
}

/// What the argument with this `schema` takes, where serde would name a type of Rust.
fn wanted_value(schema: &Value) -> Option<String> {
    // An optional argument has its own type and then "null".
    let kind = schema["type"].as_str().or(schema["type"][0].as_str())?;
    match kind {
        "integer" => {
            let least = schema["minimum"].as_i64().unwrap_or(0);
            Some(format!("a whole number of at least {least}"))
        }
        "number" => Some("a number".to_owned()),
        "object" => Some("an object".to_owned()),
        _ => None,
    }
}

fn answer<O: ToolRequest>(call: ToolCall, cwd: &Path) -> Result<ToolAnswer, String> {
    // Only a place that `triage` refuses is explained with what the detector threw there.
    let may_quote_detector = call.name == "triage";
    let failed = |error: OperationError| {
        if may_quote_detector {
            return format!("{}\n{}", label::LABEL, error.diagnostic);
        }
        error.diagnostic.to_string()
    };
    let request: O = call.into_request()?;
    let mut report = request.run(cwd, &mut Unobserved).map_err(failed)?;
    if let Some(error) = report.error() {
        return Err(failed(error));
    }
    let mut summary = Summary::default();
    report.summarise(&mut summary);
    let mut summary = summary.text();
    let to_json = |report: &O::Report| serde_json::to_value(report).map_err(|why| why.to_string());
    let mut json = to_json(&report)?;
    let needs_label = label::is_needed(&json);
    if !shrink::fits(&json) {
        report.put_failures_first();
        json = to_json(&report)?;
        shrink::cut_to_size(&mut json);
        summary += &format!("\n{}", shrink::CUT);
    }
    if needs_label && let Some(members) = json.as_object_mut() {
        members.shift_insert(0, label::KEY.to_owned(), label::LABEL.into());
        summary += &format!("\n{}", label::LABEL);
    }
    Ok(ToolAnswer::Report { json, summary })
}
