//! Runs a program in a fresh isolate, and always comes back.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::engine::{Job, Limits, Script, Scripts, Stop, Value};
pub use crate::worker::warm_up;
use crate::worker::{Stuck, supervise};
use wa_common::text;

const MOST_LOGS: usize = 50;
const LONGEST_MESSAGE: usize = 2_000;
/// Short enough to be told inside another message.
const LONGEST_THROWN: usize = 1_000;
const LONGEST_STACK: usize = 8_000;

/// Counts how often the program's instrumented places are reached, across all its isolates.
const COUNTING: &str = include_str!("counting.js");
/// Counting must not run out of anything where the plain program does not.
const COUNTING_ALLOWANCE: u32 = 10;

/// Scripts that make a whole: the first is called with the values of all.
#[derive(Clone)]
pub struct Program {
    base: Option<Scripts>,
    scripts: Scripts,
    counters: Option<Arc<[AtomicU32]>>,
    has_run: Arc<AtomicBool>,
    stuck: Arc<Stuck>,
}

impl Program {
    pub fn new(scripts: impl IntoIterator<Item = Arc<Script>>) -> Self {
        let scripts = scripts.into_iter().collect();
        Self {
            base: None,
            scripts,
            counters: None,
            has_run: Arc::default(),
            stuck: Arc::default(),
        }
    }

    /// A program whose first input is what `base` returns.
    ///
    /// An engine may run a base once, outside the limits, and start every isolate from a copy of what it left. So a
    /// base is `wa`'s own code, and depends on nothing: it may keep `ask` for later, but not call it.
    pub fn on(base: Scripts, scripts: impl IntoIterator<Item = Arc<Script>>) -> Self {
        Self {
            base: Some(base),
            ..Self::new(scripts)
        }
    }

    /// The same program, with a global `__waHits` whose entries are added to `counters` after every run.
    pub fn counting(&self, counters: Arc<[AtomicU32]>) -> Self {
        let wrapper = Script::internal(
            "counting",
            COUNTING.replace("SIZE", &counters.len().to_string()),
        );
        let scripts = [wrapper].into_iter().chain(self.scripts.iter().cloned());
        Self {
            base: self.base.clone(),
            counters: Some(counters),
            ..Self::new(scripts)
        }
    }
}

/// Answers what a program asks, apart from the requests that every isolate may make.
pub trait Host: Send + 'static {
    fn answer(&mut self, request: &str, values: &Values<'_>) -> Value;
}

impl Host for () {
    fn answer(&mut self, _: &str, _: &Values<'_>) -> Value {
        Value::Undefined
    }
}

/// The arguments of a request. One that is missing is `undefined`.
pub struct Values<'a>(&'a [Value]);

impl Values<'_> {
    pub fn at(&self, index: usize) -> &Value {
        self.0.get(index).unwrap_or(&Value::Undefined)
    }

    /// Empty when the argument is no text.
    pub fn text(&self, index: usize) -> &str {
        self.at(index).text().unwrap_or_default()
    }

    pub fn message(&self, index: usize) -> String {
        text::shorten(self.text(index), LONGEST_MESSAGE)
    }

    pub fn stack(&self, index: usize) -> String {
        text::first_units(self.text(index), LONGEST_STACK).to_owned()
    }
}

/// What was written to the lent `console`.
#[derive(Clone, Debug, Default)]
pub struct Logs {
    /// The first calls, each cut short.
    pub lines: Vec<String>,
    pub calls: usize,
    /// Of the first call.
    pub stack: String,
}

impl Logs {
    fn add(&mut self, values: &Values<'_>) {
        if self.calls == 0 {
            self.stack = values.stack(1);
        }
        self.calls += 1;
        if self.lines.len() < MOST_LOGS {
            self.lines.push(values.message(0));
        }
    }

    pub fn append(&mut self, later: &Self) {
        if self.calls == 0 {
            self.stack.clone_from(&later.stack);
        }
        self.calls += later.calls;
        self.lines.extend(
            later
                .lines
                .iter()
                .take(MOST_LOGS - self.lines.len())
                .cloned(),
        );
    }
}

pub struct Run<H> {
    pub result: Result<Value, Stop>,
    pub time: Duration,
    pub logs: Logs,
    pub host: H,
}

struct Shared<H> {
    host: H,
    logs: Logs,
    thrown: Option<Stop>,
    counters: Option<Arc<[AtomicU32]>>,
}

impl<H: Host> Shared<H> {
    fn answer(&mut self, request: &str, values: &Values<'_>) -> Value {
        match request {
            "log" => self.logs.add(values),
            "threw" => {
                self.thrown = Some(Stop::Threw {
                    message: text::shorten(values.text(0), LONGEST_THROWN),
                    stack: values.stack(1),
                })
            }
            "hits" => {
                for (counter, hits) in self
                    .counters
                    .iter()
                    .flat_map(|it| it.iter())
                    .zip(values.text(0).split(','))
                {
                    let hits: u32 = hits.parse().unwrap_or(0);
                    counter.update(Ordering::Relaxed, Ordering::Relaxed, |count| {
                        count.saturating_add(hits)
                    });
                }
            }
            _ => return self.host.answer(request, values),
        }
        Value::Undefined
    }
}

pub fn run<H: Host>(program: &Program, input: Vec<Value>, mut limits: Limits, host: H) -> Run<H> {
    if program.counters.is_some() {
        limits = Limits {
            time: limits.time * COUNTING_ALLOWANCE,
            memory: limits.memory * 2,
            calls: limits.calls * 2,
        };
    }
    let shared = Shared {
        host,
        logs: Logs::default(),
        thrown: None,
        counters: program.counters.clone(),
    };
    // Taken out at the end, so a worker that was given up finds nobody to answer it.
    let slot = Arc::new(Mutex::new(Some(shared)));
    let guest_side = slot.clone();
    let ask = Arc::new(move |arguments: &[Value]| {
        match (
            guest_side
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .as_mut(),
            arguments,
        ) {
            (Some(shared), [Value::Text(request), values @ ..]) => {
                shared.answer(request, &Values(values))
            }
            _ => Value::Undefined,
        }
    });
    let (base, scripts) = (program.base.clone(), program.scripts.clone());
    let is_repeat = program.has_run.swap(true, Ordering::Relaxed);
    let observed = supervise(
        &program.stuck,
        Job {
            base,
            scripts,
            is_repeat,
            input,
            ask,
            limits,
        },
    );
    let shared = slot
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
        .expect("only this line empties the slot");

    let result = observed
        .result
        .and_then(|value| shared.thrown.map_or(Ok(value), Err));
    let stack = || {
        result
            .as_ref()
            .err()
            .map(|it| it.stack().to_owned())
            .unwrap_or_default()
    };
    let result = if observed.out_of_memory {
        Err(Stop::Memory {
            limit: limits.memory,
            stack: stack(),
        })
    } else if observed.time > limits.time {
        Err(Stop::Time {
            limit: limits.time,
            stack: stack(),
        })
    } else {
        result
    };
    Run {
        result,
        time: observed.time,
        logs: shared.logs,
        host: shared.host,
    }
}

/// Calls `function`, the source of a JavaScript function from text to text, where only JavaScript's answer will do.
pub fn apply(function: &str, text: &str) -> Result<String, Stop> {
    let script = Script::internal(
        "apply",
        format!("((_values, _ask, text) => ({function})(text))"),
    );
    let value = run(&Program::new([script]), vec![text.into()], Limits::LOAD, ()).result?;
    Ok(value.text().unwrap_or_default().to_owned())
}
