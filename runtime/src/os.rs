//! The only calls that are particular to one system: reading another thread's CPU time, and
//! lowering its priority. Outside Linux the wall clock stands in, and a stuck thread keeps its
//! priority.

use std::thread::JoinHandle;
use std::time::Duration;

/// The CPU time that `thread` has used, where the system tells.
#[cfg(target_os = "linux")]
pub(crate) fn cpu_time_of(thread: &JoinHandle<()>) -> Option<Duration> {
    use std::os::unix::thread::JoinHandleExt;

    let mut clock = 0;
    // SAFETY: the thread is neither joined nor detached, so its id is valid. The pointer is to a
    // local.
    if unsafe { libc::pthread_getcpuclockid(thread.as_pthread_t() as _, &mut clock) } != 0 {
        return None;
    }
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a local.
    if unsafe { libc::clock_gettime(clock, &mut time) } != 0 {
        return None;
    }
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Lets `thread` run only when nothing else wants the core, since Rust cannot end it.
#[cfg(target_os = "linux")]
pub(crate) fn demote(thread: &JoinHandle<()>) {
    use std::os::unix::thread::JoinHandleExt;

    // SAFETY: the thread is neither joined nor detached, so its id is valid. All zeroes is a valid
    // `sched_param`, and the one that `SCHED_IDLE` needs.
    unsafe {
        let parameters: libc::sched_param = std::mem::zeroed();
        libc::pthread_setschedparam(thread.as_pthread_t() as _, libc::SCHED_IDLE, &parameters);
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn cpu_time_of(_: &JoinHandle<()>) -> Option<Duration> {
    None
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn demote(_: &JoinHandle<()>) {}
