//! Runs a program in a fresh isolate, and always comes back.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use wa_common::text;

use crate::engine::{Ask, Job, Limits, Observed, Script, Stop, Value};
pub use crate::logs::Logs;
pub use crate::program::Program;
use crate::protocol::{Answer, Host, Request};
use crate::worker::supervise;
pub use crate::worker::warm_up;

/// A thrown message is told inside another message, so it is kept shorter than the others.
const MAX_THROWN_LENGTH: usize = 1_000;
const MAX_STACK_LENGTH: usize = 8_000;
/// The hook runs a detector twice when it also checks earlier findings, and then ends.
const RUNS_BEFORE_REPEAT: usize = 2;

pub struct Run<H> {
    pub result: Result<Value, Stop>,
    pub time: Duration,
    /// Zero unless [`Limits::work`] is set and the engine can count.
    pub work: Duration,
    pub logs: Logs,
    pub host: H,
}

pub fn run<H: Host>(program: &Program, input: Vec<Value>, mut limits: Limits, host: H) -> Run<H> {
    if program.counters.is_some() {
        limits = with_room_for_counting(limits);
    }
    let slot = Arc::new(Mutex::new(Some(Dispatcher {
        host,
        logs: Logs::default(),
        thrown: None,
        counters: program.counters.clone(),
    })));
    let job = Job {
        prelude: program.prelude.clone(),
        scripts: program.scripts.clone(),
        is_repeat: program.runs.fetch_add(1, Ordering::Relaxed) >= RUNS_BEFORE_REPEAT,
        can_start_early: program.can_start_early,
        input,
        ask: ask_function(slot.clone()),
        limits,
    };
    let observed = supervise(&program.stuck, job);

    // A worker that was abandoned may still be running. From here on, nobody answers it.
    let dispatcher = slot.lock().unwrap_or_else(PoisonError::into_inner).take();
    let dispatcher = dispatcher.expect("only this function empties the slot");
    Run {
        time: observed.time,
        work: observed.work,
        result: result_of(observed, dispatcher.thrown, limits),
        logs: dispatcher.logs,
        host: dispatcher.host,
    }
}

/// Calls `function`, the source of a JavaScript function from text to text. It is for questions to
/// which only JavaScript's own answer will do.
pub fn apply(function: &str, text: &str) -> Result<String, Stop> {
    let source = format!("((_values, _ask, text) => ({function})(text))");
    let program = Program::new([Script::internal("apply", source)]);
    let value = run(&program, vec![text.into()], Limits::LOAD, ()).result?;
    Ok(value.text().unwrap_or_default().to_owned())
}

/// A program that counts for coverage must not run out of anything where the plain one does not.
fn with_room_for_counting(limits: Limits) -> Limits {
    Limits {
        time: limits.time * 10,
        memory: limits.memory * 2,
        calls: limits.calls * 2,
        ..limits
    }
}

/// A passed limit outranks whatever the program returned or threw.
fn result_of(observed: Observed, thrown: Option<Stop>, limits: Limits) -> Result<Value, Stop> {
    let result = match (observed.result, thrown) {
        (Ok(_), Some(thrown)) => Err(thrown),
        (result, _) => result,
    };
    let stack = match &result {
        Ok(_) => "",
        Err(stop) => stop.stack(),
    };
    if observed.out_of_memory {
        return Err(Stop::Memory {
            limit: limits.memory,
            stack: stack.to_owned(),
        });
    }
    if observed.time > limits.time || limits.work.is_some_and(|most| observed.work > most) {
        return Err(Stop::Time {
            limit: limits.time,
            stack: stack.to_owned(),
        });
    }
    result
}

/// The `ask` that the isolate calls, on its worker's thread.
fn ask_function<H: Host>(slot: Arc<Mutex<Option<Dispatcher<H>>>>) -> Ask {
    Arc::new(move |arguments: &[Value]| {
        let Some(request) = Request::decode(arguments) else {
            return Value::Undefined;
        };
        match slot.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
            Some(dispatcher) => dispatcher.answer(request).encode(),
            None => Value::Undefined,
        }
    })
}

/// Takes the requests that mean the same in every isolate, and passes the rest to the run's host.
struct Dispatcher<H> {
    host: H,
    logs: Logs,
    thrown: Option<Stop>,
    counters: Option<Arc<[AtomicU32]>>,
}

impl<H: Host> Dispatcher<H> {
    fn answer(&mut self, request: Request<'_>) -> Answer {
        match request {
            Request::Log { message, stack } => {
                self.logs
                    .add(message, text::first_units(stack, MAX_STACK_LENGTH));
            }
            Request::Threw(thrown) => {
                self.thrown = Some(Stop::Threw {
                    message: text::shorten(&thrown.message, MAX_THROWN_LENGTH),
                    stack: text::first_units(thrown.stack, MAX_STACK_LENGTH).to_owned(),
                });
            }
            Request::Hits { counts } => self.add_hits(&counts),
            other => return self.host.answer(other),
        }
        Answer::Nothing
    }

    fn add_hits(&self, counts: &[usize]) {
        let Some(counters) = &self.counters else {
            return;
        };
        for (counter, &hits) in counters.iter().zip(counts) {
            let hits = u32::try_from(hits).unwrap_or(u32::MAX);
            counter.update(Ordering::Relaxed, Ordering::Relaxed, |count| {
                count.saturating_add(hits)
            });
        }
    }
}
