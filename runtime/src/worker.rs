//! The threads that isolates run on.
//!
//! Some built-in calls cannot be interrupted, and Rust cannot end a thread. So each calling thread has a worker
//! that it supervises, and replaces when it does not return. The worker's CPU clock is also what keeps a
//! detector's time apart from the time of the test that called it.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::engine::{self, Job, Observed, Scripts, Stop};
use crate::os;

/// CPU time past the limit after which a worker is given up.
const CPU_GRACE: Duration = Duration::from_millis(400);
/// The same by the wall clock, where the system does not tell another thread's CPU time.
const WALL_GRACE: Duration = Duration::from_millis(2_500);
const POLL: Duration = Duration::from_millis(50);
const WORKER_STACK: usize = 16 << 20;
/// A program with this many workers still stuck is not started again.
const MOST_STUCK: usize = 3;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The workers that were given up on one program.
#[derive(Default)]
pub struct Stuck(Mutex<Vec<JoinHandle<()>>>);

impl Stuck {
    fn is_full(&self) -> bool {
        let mut stuck = locked(&self.0);
        stuck.retain(|worker| !worker.is_finished());
        stuck.len() >= MOST_STUCK
    }
}

struct Worker {
    jobs: Sender<Job>,
    results: Receiver<Observed>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn spawn(likely_base: Option<Scripts>) -> std::io::Result<Self> {
        let ((jobs, queue), (answers, results)) = (mpsc::channel::<Job>(), mpsc::channel());
        let serve = move || {
            engine::warm_up(likely_base.as_ref());
            drop(
                queue
                    .iter()
                    .try_for_each(|job| answers.send(engine::run(&job))),
            );
            // This worker was given up. One that it has started since has its low priority, and is no use as a spare.
            drop(HIRED.with(|it| it.0.take()));
        };
        let thread = thread::Builder::new()
            .name("isolate".into())
            .stack_size(WORKER_STACK)
            .spawn(serve)?;
        Ok(Self {
            jobs,
            results,
            thread,
        })
    }
}

/// Workers that no thread has. Starting an engine costs as much as dozens of runs, so none is thrown away.
static SPARE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// A thread's worker, between its runs.
struct Hired(Cell<Option<Worker>>);

impl Drop for Hired {
    fn drop(&mut self) {
        locked(&SPARE).extend(self.0.take());
    }
}

thread_local! {
    static HIRED: Hired = const { Hired(Cell::new(None)) };
}

/// Starts a worker ahead of its first run, which will probably be on `base`. The latest is handed out first.
pub fn warm_up(base: Option<Scripts>) {
    // Without it, a worker is started when it is needed.
    locked(&SPARE).extend(Worker::spawn(base));
}

pub fn supervise(stuck: &Stuck, job: Job) -> Observed {
    let limit = job.limits.time;
    let failed = |stop: Stop, time: Duration| Observed {
        result: Err(stop),
        time,
        out_of_memory: false,
    };
    let too_long = Stop::Time {
        limit,
        stack: String::new(),
    };
    if stuck.is_full() {
        return failed(too_long, Duration::ZERO);
    }
    let idle = HIRED
        .with(|it| it.0.take())
        .or_else(|| locked(&SPARE).pop());
    let worker = match idle.map_or_else(|| Worker::spawn(None), Ok) {
        Ok(worker) => worker,
        Err(error) => {
            return failed(
                Stop::Engine(format!("no thread could be started: {error}")),
                Duration::ZERO,
            );
        }
    };
    let (started, cpu_before) = (Instant::now(), os::cpu_time_of(&worker.thread));
    // A worker that has died shows as a disconnect below.
    let _ = worker.jobs.send(job);
    loop {
        match worker.results.recv_timeout(POLL) {
            Ok(observed) => {
                HIRED.with(|it| it.0.set(Some(worker)));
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
            locked(&stuck.0).push(worker.thread);
            return failed(too_long, used);
        }
    }
}
