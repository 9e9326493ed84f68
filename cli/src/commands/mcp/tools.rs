//! The tools, each as a table from its arguments to a command line. There is none that publishes.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

pub const GUIDE: &str = "guide";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Texts,
    Switch,
    Number,
    Object,
    Objects,
}

struct Parameter {
    name: &'static str,
    kind: Kind,
    /// The command's flag. Empty for a plain argument.
    flag: &'static str,
    about: &'static str,
}

const fn parameter(
    name: &'static str,
    kind: Kind,
    flag: &'static str,
    about: &'static str,
) -> Parameter {
    Parameter {
        name,
        kind,
        flag,
        about,
    }
}

const CHOSEN: &str =
    "Principles' folders, or folders above many. The default is the working folder.";
const PATHS: Parameter = parameter("paths", Kind::Texts, "", CHOSEN);
const PRINCIPLES: Parameter = parameter("principles", Kind::Texts, "--principle", CHOSEN);

pub struct Definition {
    pub name: &'static str,
    about: &'static str,
    /// `dir` is required wherever it appears.
    parameters: &'static [Parameter],
}

pub const TOOLS: [Definition; 7] = [
    Definition {
        name: GUIDE,
        about: "The authoring guide: how to write a principle. Read it first.",
        parameters: &[],
    },
    Definition {
        name: "new",
        about: "Make a principle whose tests pass at once. It never overwrites.",
        parameters: &[
            parameter(
                "dir",
                Kind::Text,
                "",
                "The new folder. Its name is the id: a-z, 0-9 and dashes.",
            ),
            parameter(
                "template",
                Kind::Text,
                "--template",
                "write (the default), read, delete, prompt, command, output, tool, project or advice.",
            ),
        ],
    },
    Definition {
        name: "test",
        about: "Build principles, run their tests in the real isolate, and apply the gates.",
        parameters: &[
            PATHS,
            parameter(
                "name",
                Kind::Text,
                "--test-name-pattern",
                "Run only the tests whose names match this regular expression.",
            ),
            parameter(
                "strict",
                Kind::Switch,
                "--strict",
                "Fail on warnings too. What passes then passes in the registry.",
            ),
            parameter("bail", Kind::Switch, "--bail", "Stop at the first failure."),
            parameter(
                "coverage",
                Kind::Switch,
                "--coverage",
                "Measure statements and branches.",
            ),
        ],
    },
    Definition {
        name: "try",
        about: "Show what the agent would read after an event. Give one of files, prompt, command, tool, git or events.",
        parameters: &[
            PRINCIPLES,
            parameter(
                "files",
                Kind::Texts,
                "",
                "Files on the disk, as writes of every line.",
            ),
            parameter("new", Kind::Switch, "--new", "The files are new."),
            parameter("read", Kind::Switch, "--read", "The files were read."),
            parameter(
                "deleted",
                Kind::Switch,
                "--deleted",
                "The files were deleted.",
            ),
            parameter(
                "before",
                Kind::Text,
                "--before",
                "The path of the one file's earlier text, to make it an edit.",
            ),
            parameter("prompt", Kind::Text, "--prompt", "A message to the agent."),
            parameter(
                "command",
                Kind::Text,
                "--command",
                "A command line. It is not run.",
            ),
            parameter(
                "output",
                Kind::Text,
                "--output",
                "The text that this command printed.",
            ),
            parameter(
                "tool",
                Kind::Text,
                "--tool",
                "A call of an MCP tool, as SERVER/NAME.",
            ),
            parameter("input", Kind::Object, "--input", "That call's input."),
            parameter(
                "git",
                Kind::Text,
                "--git",
                "The work tree's changes since this revision, such as HEAD.",
            ),
            parameter(
                "events",
                Kind::Objects,
                "--events",
                r#"A conversation, such as [{"event": "write", "path": "a.ts", "content": "…"}]. No file need exist."#,
            ),
        ],
    },
    Definition {
        name: "probe",
        about: "Measure how often and where principles fire in a real repository.",
        parameters: &[
            parameter("dir", Kind::Text, "", "The repository."),
            PRINCIPLES,
            parameter(
                "commits",
                Kind::Number,
                "--commits",
                "Use the last N commits as edits.",
            ),
            parameter(
                "against",
                Kind::Text,
                "--against",
                "List the findings gained and lost since this revision of the principles.",
            ),
        ],
    },
    Definition {
        name: "mutate",
        about: "List the small changes to a detector that no test notices.",
        parameters: &[
            PATHS,
            parameter(
                "minScore",
                Kind::Number,
                "--min-score",
                "Fail below this share of noticed changes, in percent.",
            ),
        ],
    },
    Definition {
        name: "stress",
        about: "Look for inputs that make a detector slow, fail or change its mind.",
        parameters: &[
            PATHS,
            parameter(
                "seed",
                Kind::Number,
                "--seed",
                "Another seed tries other inputs.",
            ),
        ],
    },
];

/// What to run.
pub struct Invocation {
    pub arguments: Vec<String>,
    pub input: Option<String>,
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Texts => json!({ "type": "array", "items": Self::Text.schema() }),
            Self::Switch => json!({ "type": "boolean" }),
            Self::Number => json!({ "type": "number" }),
            Self::Object => json!({ "type": "object" }),
            Self::Objects => json!({ "type": "array", "items": Self::Object.schema() }),
        }
    }

    /// The value as the texts of a command line. None when it has another kind.
    fn texts(self, value: &Value) -> Option<Vec<String>> {
        match (self, value) {
            (Self::Text | Self::Texts, Value::String(text)) => Some(vec![text.clone()]),
            (Self::Texts, Value::Array(items)) => items
                .iter()
                .map(|it| it.as_str().map(str::to_owned))
                .collect(),
            (Self::Switch, Value::Bool(on)) => Some(Vec::from_iter(on.then(String::new))),
            (Self::Number, Value::Number(_)) | (Self::Object, Value::Object(_)) => {
                Some(vec![value.to_string()])
            }
            (Self::Objects, Value::Array(items)) => {
                Some(vec![items.iter().map(|it| format!("{it}\n")).collect()])
            }
            _ => None,
        }
    }
}

impl Definition {
    pub fn describe(&self) -> Tool {
        let property = |it: &Parameter| {
            let mut schema = it.kind.schema();
            schema["description"] = it.about.into();
            (it.name.to_owned(), schema)
        };
        let properties: Map<String, Value> = self.parameters.iter().map(property).collect();
        let required = Vec::from_iter(properties.contains_key("dir").then_some("dir"));
        let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let annotations = ToolAnnotations::new()
            .read_only(self.name != "new")
            .destructive(false)
            .open_world(false);
        Tool::new(
            self.name,
            self.about,
            schema.as_object().cloned().unwrap_or_default(),
        )
        .with_annotations(annotations)
    }

    /// A value can never be taken for a flag: it follows `=` or `--`, or goes through standard input.
    pub fn invocation(&self, given: &JsonObject) -> Result<Invocation, String> {
        let (mut flags, mut plain, mut input) = (
            vec![self.name.to_owned(), "--json".to_owned()],
            vec!["--".to_owned()],
            None,
        );
        for (name, value) in given.iter().filter(|(_, it)| !it.is_null()) {
            let Parameter { kind, flag, .. } = self
                .parameters
                .iter()
                .find(|it| it.name == name)
                .ok_or_else(|| {
                    let known: Vec<&str> = self.parameters.iter().map(|it| it.name).collect();
                    format!(
                        "{} has no argument {name}. It has: {}",
                        self.name,
                        known.join(", ")
                    )
                })?;
            // These can be longer than a command line may be.
            let is_piped = matches!(*flag, "--prompt" | "--output" | "--input" | "--events")
                || (*flag == "--command" && !given.contains_key("output"));
            for text in kind
                .texts(value)
                .ok_or_else(|| format!("{name} must fit {}", kind.schema()))?
            {
                match *flag {
                    "" => plain.push(text),
                    _ if *kind == Kind::Switch => flags.push((*flag).to_owned()),
                    _ if is_piped => {
                        flags.push(format!("{flag}=-"));
                        input = Some(text);
                    }
                    _ => flags.push(format!("{flag}={text}")),
                }
            }
        }
        Ok(Invocation {
            arguments: [flags, plain].concat(),
            input,
        })
    }
}
