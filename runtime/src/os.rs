//! The only calls that are particular to one system: watching and demoting another thread.
//! Elsewhere the wall clock stands in, and a stuck thread keeps its priority.

use std::thread::JoinHandle;
use std::time::Duration;

/// The CPU time that `thread` has used, where the system tells.
#[cfg(target_os = "linux")]
pub fn cpu_time_of(thread: &JoinHandle<()>) -> Option<Duration> {
    use std::os::unix::thread::JoinHandleExt;
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the handle is neither joined nor detached, so its thread id is valid, and both pointers are to locals.
    let known = unsafe {
        libc::pthread_getcpuclockid(thread.as_pthread_t() as _, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Lets `thread` run only when nothing else wants the core. Rust cannot end it.
#[cfg(target_os = "linux")]
pub fn demote(thread: &JoinHandle<()>) {
    use std::os::unix::thread::JoinHandleExt;
    // SAFETY: the thread id is valid as above, and all zeroes is a valid `sched_param`: the one that SCHED_IDLE needs.
    unsafe {
        libc::pthread_setschedparam(
            thread.as_pthread_t() as _,
            libc::SCHED_IDLE,
            &std::mem::zeroed(),
        )
    };
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_time_of(_: &JoinHandle<()>) -> Option<Duration> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn demote(_: &JoinHandle<()>) {}
