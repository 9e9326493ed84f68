//! `wa publish`: proves each principle, shows what would go, asks, and uploads.

mod plan;
mod result;

use std::io::IsTerminal;

use serde_json::json;
use wa_bundler::{Builder, Visibility};
use wa_common::parallel;
use wa_common::text::counted;
use wa_registry::{Address, PrincipleName, Registry};

use super::Chosen;
use super::remote::Remote;
use crate::discover;
use crate::error::{Error, Exit, Result};
use crate::ui::{Ui, safe_line};
use plan::{Plan, Step};
use result::{Published, Status};

/// Test principles as the registry will, and upload their next revisions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wa publish --dry-run\n  wa publish use-clock --registry ../registry --yes\n  wa publish --visibility public"
)]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Show what would go. It needs no account, and sends nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask. Needed without a terminal
    #[arg(short, long)]
    yes: bool,
    /// Who can see it. A new principle is private
    #[arg(long, value_name = "public|private", value_parser = |it: &str| Visibility::named(it).ok_or("it must be public or private"))]
    visibility: Option<Visibility>,
    /// Approve the licence of a package, under the key that the refusal gives. Repeatable
    #[arg(long, value_name = "KEY")]
    approve: Vec<String>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: Remote,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let (folders, address) = (
        discover::distinct_principles(ui, &args.chosen.paths)?,
        args.remote.settings().address()?,
    );
    let can_confirm =
        args.yes || (std::io::stdin().is_terminal() && std::io::stderr().is_terminal());
    // A run that cannot upload does not ask a server anything either.
    let is_folder = matches!(address, Address::Folder(_));
    let registry = (is_folder || !args.dry_run)
        .then(|| args.remote.open(true))
        .transpose()?
        .filter(|_| is_folder || can_confirm);

    let builder = Builder::default();
    let proven = parallel::map(&folders, |it| Plan::prove(it, &builder, args));
    // Under --json, standard output holds the JSON alone.
    let (painter, show): (_, &dyn Fn(String)) = if args.json {
        (&ui.err, &|it| ui.tell(it))
    } else {
        (&ui.out, &|it| ui.say(it))
    };
    let mut plans = Vec::new();
    for mut plan in proven {
        registry.iter().for_each(|it| plan.compare(&**it));
        show(plan.describe(painter));
        plans.push(plan);
    }

    let pending = plans
        .iter()
        .filter(|it| matches!(it.step, Step::Upload | Step::SetVisibility(_)))
        .count();
    let question = format!("{} to {address}", counted(pending, "principle"));
    let goes_ahead =
        !args.dry_run && pending > 0 && can_confirm && (args.yes || confirm(ui, &question));
    let mut results = Vec::new();
    for plan in &plans {
        let sent = registry
            .as_deref()
            .filter(|_| goes_ahead)
            .and_then(|it| send(plan, it));
        sent.iter()
            .for_each(|it| show(it.describe(painter, &plan.draft.slug)));
        results.push(sent.unwrap_or_else(|| Published::unsent(plan)));
    }
    if args.json {
        let entries: Vec<_> = plans
            .iter()
            .zip(&results)
            .map(|(plan, it)| it.json(&plan.draft))
            .collect();
        ui.say_json(&json!({ "principles": entries }));
    }
    match () {
        () if goes_ahead || pending == 0 => {}
        () if args.dry_run => show(safe_line(&format!(
            "A dry run: nothing was sent. It would publish {question}."
        ))),
        () if can_confirm => return Err(Error::failed("nothing was sent", "answer y to publish")),
        () => {
            return Err(Error::usage(
                "nothing was sent, since there is no terminal to ask on",
                format!("add --yes to publish {question}"),
            ));
        }
    }
    Ok(Exit::from_ok(
        results.iter().all(|it| it.status != Status::Refused),
    ))
}

fn confirm(ui: &Ui, question: &str) -> bool {
    ui.tell(safe_line(&format!(
        "Publish {question}? An accepted upload is released at once. [y/N]"
    )));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// None when the plan has nothing to send.
fn send(plan: &Plan, registry: &dyn Registry) -> Option<Published> {
    let sent = match plan.step {
        Step::Upload => registry.upload(&plan.draft).map(Published::uploaded),
        Step::SetVisibility(wanted) => {
            let seen = registry.handle().and_then(|it| {
                registry.set_visibility(&PrincipleName::new(&it, &plan.draft.slug)?, wanted)
            });
            seen.map(|it| Published::switched(plan, it))
        }
        Step::Refuse | Step::Nothing => return None,
    };
    Some(sent.unwrap_or_else(|error| Published::failed(Error::from(error).diagnostic)))
}
