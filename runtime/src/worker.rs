//! The threads that isolates run on.
//!
//! Some built-in calls cannot be interrupted, and Rust cannot end a thread. So each calling thread
//! has a worker that it supervises, and gives up when a run does not return. The worker's CPU clock
//! is also what keeps a detector's time apart from the time of the test that called it.

use std::cell::Cell;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::engine::{self, Job, Limits, Observed, Scripts, Stop};
use crate::os;

/// How much CPU time a worker may use past the limit before it is abandoned.
const CPU_GRACE: Duration = Duration::from_millis(400);
/// The same by the wall clock, if the system refuses to tell the worker's CPU time.
const WALL_GRACE: Duration = Duration::from_millis(2_500);
/// How often the supervisor looks at a busy worker's clock.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// QuickJS follows some chains of objects by recursion without a look at the stack. A chain has to
/// fit the memory limit, and this holds the longest one: see `tests/runtime/recursion.rs`. Only the
/// pages that are touched cost memory.
const WORKER_STACK_BYTES: usize = 2 * Limits::TESTS.memory;
/// A program with this many workers still stuck is not started again.
const MAX_STUCK: usize = 3;

/// The workers that belong to no thread. Starting an engine costs as much as dozens of runs, so a
/// healthy worker is never thrown away.
static SPARE_WORKERS: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

thread_local! {
    static OWN_WORKER: WorkerSlot = const { WorkerSlot(Cell::new(None)) };
}

/// Starts a worker ahead of its first run, which will probably have this prelude. The worker that
/// was started last is handed out first.
pub fn warm_up(prelude: Option<Scripts>) {
    // A failure can wait: the first run tries again, and reports it.
    if let Ok(worker) = Worker::spawn(prelude) {
        locked(&SPARE_WORKERS).push(worker);
    }
}

/// Runs `job` on this thread's worker, and returns even if the worker never does.
pub(crate) fn supervise(stuck: &Stuck, job: Job) -> Observed {
    let limit = job.limits.time;
    if stuck.is_full() {
        return Observed::unmeasured(Stop::NotStarted);
    }
    let worker = match take_worker() {
        Ok(worker) => worker,
        Err(error) => {
            let why = format!("no thread could be started: {error}");
            return Observed::unmeasured(Stop::Engine(why));
        }
    };
    let timer = WorkerTimer::start(&worker);
    // A worker that has died shows as a disconnect below.
    let _ = worker.jobs.send(job);
    loop {
        match worker.results.recv_timeout(POLL_INTERVAL) {
            Ok(observed) => {
                OWN_WORKER.with(|slot| slot.0.set(Some(worker)));
                return observed;
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Observed::unmeasured(Stop::Engine("the engine failed".into()));
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Some(used) = timer.overdue(&worker, limit) {
                    stuck.abandon(worker);
                    return out_of_time(limit, used);
                }
            }
        }
    }
}

/// This thread's own worker, or else a spare one, or else a new one.
fn take_worker() -> io::Result<Worker> {
    if let Some(own) = OWN_WORKER.with(|slot| slot.0.take()) {
        return Ok(own);
    }
    if let Some(spare) = locked(&SPARE_WORKERS).pop() {
        return Ok(spare);
    }
    Worker::spawn(None)
}

/// A run that the engine did not stop, so that nobody knows where it was.
fn out_of_time(limit: Duration, used: Duration) -> Observed {
    let stack = String::new();
    Observed {
        result: Err(Stop::Time { limit, stack }),
        time: used,
        work: Duration::ZERO,
        out_of_memory: false,
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Worker {
    jobs: Sender<Job>,
    results: Receiver<Observed>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn spawn(likely_prelude: Option<Scripts>) -> io::Result<Self> {
        let (job_sender, job_receiver) = mpsc::channel();
        let (result_sender, result_receiver) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("isolate".into())
            .stack_size(WORKER_STACK_BYTES)
            .spawn(move || {
                engine::warm_up(likely_prelude.as_ref());
                serve(&job_receiver, &result_sender);
            })?;
        Ok(Self {
            jobs: job_sender,
            results: result_receiver,
            thread,
        })
    }
}

/// A worker's loop. It ends only when the worker has been abandoned.
fn serve(jobs: &Receiver<Job>, results: &Sender<Observed>) {
    for job in jobs {
        if results.send(engine::run(&job)).is_err() {
            break;
        }
    }
    // A worker has a worker of its own when its host runs another isolate. That one may have
    // inherited this thread's low priority, so it must not become a spare.
    drop(OWN_WORKER.with(|slot| slot.0.take()));
}

/// Holds a thread's worker between runs, and makes it a spare when the thread ends.
struct WorkerSlot(Cell<Option<Worker>>);

impl Drop for WorkerSlot {
    fn drop(&mut self) {
        if let Some(worker) = self.0.take() {
            locked(&SPARE_WORKERS).push(worker);
        }
    }
}

/// Measures one job from outside its worker.
struct WorkerTimer {
    started: Instant,
    cpu_time_before: Option<Duration>,
}

impl WorkerTimer {
    fn start(worker: &Worker) -> Self {
        Self {
            started: Instant::now(),
            cpu_time_before: os::cpu_time_of(&worker.thread),
        }
    }

    /// The time that the job has used, if that is so far past `limit` that the worker is stuck.
    fn overdue(&self, worker: &Worker, limit: Duration) -> Option<Duration> {
        let (used, grace) = match (self.cpu_time_before, os::cpu_time_of(&worker.thread)) {
            (Some(before), Some(now)) => (now.saturating_sub(before), CPU_GRACE),
            _ => (self.started.elapsed(), WALL_GRACE),
        };
        if used > limit + grace {
            return Some(used);
        }
        None
    }
}

/// The threads of the workers that were abandoned on one program.
#[derive(Default)]
pub(crate) struct Stuck(Mutex<Vec<JoinHandle<()>>>);

impl Stuck {
    fn is_full(&self) -> bool {
        let mut threads = locked(&self.0);
        threads.retain(|thread| !thread.is_finished());
        threads.len() >= MAX_STUCK
    }

    /// Closes the worker's channels, so that its thread ends if the run ever does.
    fn abandon(&self, worker: Worker) {
        os::lower_priority(&worker.thread);
        locked(&self.0).push(worker.thread);
    }
}
