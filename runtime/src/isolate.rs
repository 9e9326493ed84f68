//! Runs a program in a fresh isolate, and always comes back.
//!
//! Some built-in calls cannot be interrupted, and Rust cannot end a thread. So each calling thread has a worker
//! that it supervises, and replaces when it does not return. The worker's CPU clock is also what keeps a
//! detector's time apart from the time of the test that called it.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::engine::{self, Job, Limits, Observed, Script, Stop, Value};
use crate::{os, text};

/// CPU time past the limit after which a worker is given up.
const CPU_GRACE: Duration = Duration::from_millis(400);
/// The same by the wall clock, where the system does not tell another thread's CPU time.
const WALL_GRACE: Duration = Duration::from_millis(2_500);
const POLL: Duration = Duration::from_millis(50);
const WORKER_STACK: usize = 16 << 20;
/// A program with this many workers still stuck is not started again.
const MOST_STUCK: usize = 3;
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
    scripts: Arc<[Arc<Script>]>,
    counters: Option<Arc<[AtomicU32]>>,
    /// The workers that were given up on this program.
    stuck: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Program {
    pub fn new(scripts: impl IntoIterator<Item = Arc<Script>>) -> Self {
        Self { scripts: scripts.into_iter().collect(), counters: None, stuck: Arc::default() }
    }

    /// The same program, with a global `__waHits` whose entries are added to `counters` after every run.
    pub fn counting(&self, counters: Arc<[AtomicU32]>) -> Self {
        let wrapper = Script::new("wa:counting", COUNTING.replace("SIZE", &counters.len().to_string()));
        Self { counters: Some(counters), ..Self::new([wrapper].into_iter().chain(self.scripts.iter().cloned())) }
    }

    pub fn scripts(&self) -> &[Arc<Script>] {
        &self.scripts
    }

    fn is_stuck(&self) -> bool {
        let mut stuck = self.stuck.lock().unwrap_or_else(PoisonError::into_inner);
        stuck.retain(|worker| !worker.is_finished());
        stuck.len() >= MOST_STUCK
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
        self.lines.extend(later.lines.iter().take(MOST_LOGS - self.lines.len()).cloned());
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
                self.thrown =
                    Some(Stop::Threw { message: text::shorten(values.text(0), LONGEST_THROWN), stack: values.stack(1) })
            }
            "hits" => {
                for (counter, hits) in self.counters.iter().flat_map(|it| it.iter()).zip(values.text(0).split(',')) {
                    let hits: u32 = hits.parse().unwrap_or(0);
                    counter.update(Ordering::Relaxed, Ordering::Relaxed, |count| count.saturating_add(hits));
                }
            }
            _ => return self.host.answer(request, values),
        }
        Value::Undefined
    }
}

pub fn run<H: Host>(program: &Program, input: Vec<Value>, mut limits: Limits, host: H) -> Run<H> {
    if program.counters.is_some() {
        limits = Limits { time: limits.time * COUNTING_ALLOWANCE, memory: limits.memory * 2, calls: limits.calls * 2 };
    }
    let shared = Shared { host, logs: Logs::default(), thrown: None, counters: program.counters.clone() };
    // Taken out at the end, so a worker that was given up finds nobody to answer it.
    let slot = Arc::new(Mutex::new(Some(shared)));
    let guest_side = slot.clone();
    let ask = Arc::new(move |arguments: &[Value]| {
        match (guest_side.lock().unwrap_or_else(PoisonError::into_inner).as_mut(), arguments) {
            (Some(shared), [Value::Text(request), values @ ..]) => shared.answer(request, &Values(values)),
            _ => Value::Undefined,
        }
    });
    let observed = supervise(program, Job { scripts: program.scripts.clone(), input, ask, limits });
    let shared = slot.lock().unwrap_or_else(PoisonError::into_inner).take().expect("only this line empties the slot");

    let result = observed.result.and_then(|value| shared.thrown.map_or(Ok(value), Err));
    let stack = || result.as_ref().err().map(|it| it.stack().to_owned()).unwrap_or_default();
    let result = if observed.out_of_memory {
        Err(Stop::Memory { limit: limits.memory, stack: stack() })
    } else if observed.time > limits.time {
        Err(Stop::Time { limit: limits.time, stack: stack() })
    } else {
        result
    };
    Run { result, time: observed.time, logs: shared.logs, host: shared.host }
}

/// Calls `function`, the source of a JavaScript function from text to text, where only JavaScript's answer will do.
pub fn apply(function: &str, text: &str) -> Result<String, Stop> {
    let script = Script::new("wa:apply", format!("((_values, _ask, text) => ({function})(text))"));
    let value = run(&Program::new([script]), vec![text.into()], Limits::LOAD, ()).result?;
    Ok(value.text().unwrap_or_default().to_owned())
}

struct Worker {
    jobs: Sender<Job>,
    results: Receiver<Observed>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn spawn() -> std::io::Result<Self> {
        let ((jobs, queue), (answers, results)) = (mpsc::channel::<Job>(), mpsc::channel());
        let serve = move || drop(queue.iter().try_for_each(|job| answers.send(engine::run(&job))));
        let thread = thread::Builder::new().name("isolate".into()).stack_size(WORKER_STACK).spawn(serve)?;
        Ok(Self { jobs, results, thread })
    }
}

thread_local! {
    static WORKER: Cell<Option<Worker>> = const { Cell::new(None) };
}

fn supervise(program: &Program, job: Job) -> Observed {
    let limit = job.limits.time;
    let failed = |stop: Stop, time: Duration| Observed { result: Err(stop), time, out_of_memory: false };
    let too_long = Stop::Time { limit, stack: String::new() };
    if program.is_stuck() {
        return failed(too_long, Duration::ZERO);
    }
    let worker = match WORKER.take().map_or_else(Worker::spawn, Ok) {
        Ok(worker) => worker,
        Err(error) => return failed(Stop::Engine(format!("no thread could be started: {error}")), Duration::ZERO),
    };
    let (started, cpu_before) = (Instant::now(), os::cpu_time_of(&worker.thread));
    // A worker that has died shows as a disconnect below.
    let _ = worker.jobs.send(job);
    loop {
        match worker.results.recv_timeout(POLL) {
            Ok(observed) => {
                WORKER.set(Some(worker));
                return observed;
            }
            Err(RecvTimeoutError::Disconnected) => {
                return failed(Stop::Engine("the engine failed".into()), Duration::ZERO);
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let (used, grace) = match os::cpu_time_of(&worker.thread).zip(cpu_before) {
            Some((now, before)) => (now.saturating_sub(before), CPU_GRACE),
            None => (started.elapsed(), WALL_GRACE),
        };
        if used > limit + grace {
            os::demote(&worker.thread);
            program.stuck.lock().unwrap_or_else(PoisonError::into_inner).push(worker.thread);
            return failed(too_long, used);
        }
    }
}
