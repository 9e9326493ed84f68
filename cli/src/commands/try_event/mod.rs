//! `wa try`: what the agent would read after an event.

mod author;
mod conversation;
mod steps;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use wa_bundler::{Principle, Scope};
use wa_common::parallel;
use wa_runtime::message::{Conversation, Said};
use wa_runtime::{Event, Judgement, Project, Verdict};
use wa_test_harness::as_test;

use crate::discover::Loaded;
use crate::error::{Error, Exit, Result};
use crate::ui::{Ui, safe_line};
use steps::Step;

const EXAMPLES: &str = "Examples:
  wa try src/main.ts -p principles/use-clock
  wa try --command 'git push --force'
  npm test 2>&1 | wa try --command 'npm test' --output -
  wa try --git main
  wa try src/main.ts --as-test > principles/use-clock/main.test.ts";

/// Print what the agent would read after an event
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("event").required(true))]
#[command(group = clap::ArgGroup::new("how").conflicts_with_all(["prompt", "command", "tool", "git", "events"]))]
pub struct Args {
    /// Files that the agent wrote, every line of them
    #[arg(value_name = "FILE", group = "event")]
    files: Vec<PathBuf>,
    /// The files are new
    #[arg(long, group = "how")]
    new: bool,
    /// The agent read the files
    #[arg(long, group = "how")]
    read: bool,
    /// The agent deleted the files
    #[arg(long, group = "how")]
    deleted: bool,
    /// The agent edited the one file, which was this before
    #[arg(long, value_name = "OLD_FILE", group = "how")]
    before: Option<PathBuf>,
    /// A message to the agent; - is standard input
    #[arg(long, value_name = "TEXT", group = "event", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// A command that is about to run; - is standard input
    #[arg(long, value_name = "TEXT", group = "event", allow_hyphen_values = true)]
    command: Option<String>,
    /// What that command printed; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "prompt", "tool", "git", "events"])]
    output: Option<PathBuf>,
    /// A call of an MCP tool
    #[arg(long, value_name = "SERVER/NAME", group = "event")]
    tool: Option<String>,
    /// That call's input; - is standard input
    #[arg(long, value_name = "JSON", conflicts_with_all = ["files", "prompt", "command", "git", "events"])]
    input: Option<String>,
    /// The work tree's changes since REV [default: HEAD]
    #[arg(long, value_name = "REV", group = "event")]
    git: Option<Option<String>>,
    /// A conversation, one JSON event a line; - is standard input
    #[arg(long, value_name = "FILE", group = "event")]
    events: Option<PathBuf>,
    /// The principles to run, repeatable [default: the working folder]
    #[arg(short = 'p', long = "principle", value_name = "PATH")]
    principles: Vec<PathBuf>,
    /// Print the event and its findings as a test to paste in
    #[arg(long, conflicts_with = "json")]
    as_test: bool,
    /// Print the messages and the verdicts as JSON
    #[arg(long)]
    json: bool,
}

fn judge(principle: &Principle, event: &Arc<Event>) -> Judgement {
    principle
        .built
        .as_ref()
        .map_or_else(Judgement::unselected, |it| {
            it.detector.judge(event, &Project::Disk)
        })
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let steps = steps::of(ui, args)?;
    let loaded = Loaded::new(ui, &args.principles, Scope::Detector)?;
    let principles = &loaded.principles;
    let (mut conversation, mut ok) = (Conversation::default(), loaded.broken.is_empty());
    let (mut events, mut skipped, mut pasted) =
        (Vec::new(), Vec::new(), vec![Vec::new(); principles.len()]);
    for step in &steps {
        let (event, before, agent) = match step {
            Step::Event {
                event,
                before,
                agent,
            } => (event, before.as_deref(), agent.as_deref()),
            Step::Compact { agent } => {
                conversation.compact(agent.as_deref());
                continue;
            }
            Step::NoEvent { what, why } => {
                ui.tell(format!(
                    "{} {}",
                    ui.err.wary("skipped:"),
                    safe_line(&format!("{what} gives no event: {why}"))
                ));
                skipped.push(json!({ "path": what, "reason": why.to_string() }));
                continue;
            }
        };
        let judgements = parallel::map(principles, |(_, it)| judge(it, event));
        ok &= judgements.iter().all(|it| it.verdict != Verdict::Unknown);
        let results = || principles.iter().map(|(_, it)| it).zip(&judgements);
        let said: Vec<_> = results()
            .map(|(it, judgement)| Said {
                id: &it.id,
                advice: &it.advice,
                judgement,
            })
            .collect();
        let message = conversation.message(agent, event, &said);
        if args.json {
            let results: Vec<Value> = results()
                .map(|(it, judgement)| result_json(it, event, judgement))
                .collect();
            events.push(json!({ "event": event.kind(), "path": event.path(), "message": message, "results": results }));
            continue;
        }
        ui.tell(author::notes(&ui.err, event, principles, &judgements));
        if args.as_test {
            for ((principle, judgement), tests) in results()
                .zip(&mut pasted)
                .filter(|((_, it), _)| it.verdict != Verdict::Unselected)
            {
                tests.push(as_test::paste(principle, event, before, judgement));
            }
        } else if let Some(message) = message {
            ui.say_exactly(&message);
        }
    }
    if args.json {
        ui.say_json(&json!({ "events": events, "skipped": skipped, "broken": loaded.broken }));
    } else if args.as_test && loaded.broken.is_empty() {
        ok &= print_tests(ui, principles, &pasted)?;
    } else if steps.is_empty() {
        ui.tell("Nothing has changed, so there is no event.");
    }
    Ok(Exit::from_ok(ok))
}

fn result_json(principle: &Principle, event: &Arc<Event>, judgement: &Judgement) -> Value {
    let error = principle
        .built
        .as_ref()
        .zip(judgement.stop.as_ref())
        .map(|(built, stop)| built.failure(stop));
    let dropped: Vec<String> = judgement.dropped.iter().map(ToString::to_string).collect();
    json!({
        "id": principle.id,
        "verdict": judgement.verdict,
        "findings": judgement.findings,
        "dropped": dropped,
        "error": error,
        "ms": judgement.ms(),
        "outcome": author::outcome(principle, event, judgement),
        "detectorLogged": judgement.logs.lines,
        "lineEnds": author::line_ends(principle, event, judgement),
    })
}

/// Returns whether every test gives the findings of the real event.
fn print_tests(
    ui: &Ui,
    principles: &[(PathBuf, Principle)],
    pasted: &[Vec<as_test::Pasted>],
) -> Result<bool> {
    let chosen: Vec<_> = principles
        .iter()
        .map(|(_, it)| it)
        .zip(pasted)
        .filter(|(_, tests)| !tests.is_empty())
        .collect();
    if chosen.is_empty() {
        return Err(Error::usage(
            "no detector ran on the event, so there is no test to write",
            "choose a principle with a handler for it: -p PATH",
        ));
    }
    for (principle, tests) in &chosen {
        let heading = if chosen.len() > 1 {
            format!("// For {}\n", principle.id)
        } else {
            String::new()
        };
        let imports = as_test::imports(
            principle.api().unwrap_or(wa_runtime::ApiVersion::V4),
            tests.iter().map(|it| it.maker),
        );
        ui.say_exactly(
            format!(
                "{heading}{imports}{}",
                tests
                    .iter()
                    .map(|it| format!("\n{}", it.test))
                    .collect::<String>()
            )
            .trim_end(),
        );
        for why in tests.iter().filter_map(|it| it.differs.as_ref()) {
            ui.tell(format!(
                "{} {}: this test cannot give the same findings: {}",
                ui.err.bad("error:"),
                principle.id,
                safe_line(why)
            ));
        }
    }
    Ok(pasted.iter().flatten().all(|it| it.differs.is_none()))
}
