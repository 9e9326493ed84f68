//! Ends a run when its thread has used the time limit.
//!
//! V8 interrupts a busy script only when another thread asks. So an alarm thread sleeps for the
//! time that is left, and then asks. The isolate's thread reads its own CPU clock, and either ends
//! the run or sets the alarm again.

use std::cell::{OnceCell, RefCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use deno_core::v8;

use super::errors;
use crate::engine::Stop;
use crate::engine::stopwatch::Stopwatch;

thread_local! {
    /// The clock of the run that is under way. One is enough, as runs never nest on a thread.
    static RUNNING: RefCell<Option<Rc<ClockState>>> = const { RefCell::new(None) };
}

struct ClockState {
    stopwatch: Stopwatch,
    limit: Duration,
    /// Sets the alarm again, for the time that is left.
    alarm: Sender<Duration>,
    context: v8::Global<v8::Context>,
    /// Where the script was when its time ran out.
    stack: OnceCell<String>,
}

/// Times one run. It must be dropped before its isolate.
pub(super) struct RunClock(Rc<ClockState>);

impl RunClock {
    pub(super) fn start(scope: &v8::PinScope<'_, '_>, limit: Duration) -> Result<Self, Stop> {
        let (alarm, settings) = mpsc::channel();
        let isolate = scope.thread_safe_handle();
        thread::Builder::new()
            .name("isolate alarm".into())
            .spawn(move || run_alarm(&isolate, limit, &settings))
            .map_err(|error| Stop::Engine(format!("no thread could be started: {error}")))?;
        let context = v8::Global::new(scope, scope.get_current_context());
        let state = Rc::new(ClockState {
            stopwatch: Stopwatch::start(),
            limit,
            alarm,
            context,
            stack: OnceCell::new(),
        });
        RUNNING.set(Some(state.clone()));
        Ok(Self(state))
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.0.stopwatch.elapsed(self.0.limit)
    }

    /// Where the script was, if the clock ended it.
    pub(super) fn stack(&self) -> Option<String> {
        self.0.stack.get().cloned()
    }
}

impl Drop for RunClock {
    fn drop(&mut self) {
        RUNNING.take();
    }
}

/// The alarm's thread. It ends when the clock is dropped.
fn run_alarm(isolate: &v8::IsolateHandle, mut left: Duration, settings: &Receiver<Duration>) {
    while settings.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
        isolate.request_interrupt(check_time, null_mut());
        let Ok(next) = settings.recv() else { return };
        left = next;
    }
}

/// Runs on the isolate's thread when the alarm has interrupted it.
unsafe extern "C" fn check_time(isolate: v8::UnsafeRawIsolatePtr, _: *mut c_void) {
    let Some(state) = RUNNING.with_borrow(Option::clone) else {
        return;
    };
    let used = state.stopwatch.elapsed(state.limit);
    if let Some(left) = state.limit.checked_sub(used) {
        // The alarm's thread listens for as long as there is a sender.
        let _ = state.alarm.send(left);
        return;
    }
    // SAFETY: the engine calls this on the isolate's own thread, with the running isolate.
    let mut isolate = unsafe { v8::Isolate::from_raw_isolate_ptr(isolate) };
    // The memory limit has ended the run already.
    if isolate.is_execution_terminating() {
        return;
    }
    v8::scope_with_context!(let scope, &mut isolate, &state.context);
    let _ = state.stack.set(errors::current_stack(scope));
    scope.terminate_execution();
}
