//! Linux, and the other systems that follow POSIX.

use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::time::Duration;

pub(crate) const CLOCK_TICK: Duration = Duration::ZERO;

pub(crate) fn cpu_time_of(thread: &JoinHandle<()>) -> Option<Duration> {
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

#[cfg(target_os = "linux")]
pub(crate) fn lower_priority(thread: &JoinHandle<()>) {
    // SAFETY: the thread is neither joined nor detached, so its id is valid. All zeroes is a valid
    // `sched_param`, and the one that `SCHED_IDLE` needs.
    unsafe {
        let parameters: libc::sched_param = std::mem::zeroed();
        libc::pthread_setschedparam(thread.as_pthread_t() as _, libc::SCHED_IDLE, &parameters);
    }
}

/// POSIX has no priority below the ordinary one.
#[cfg(not(target_os = "linux"))]
pub(crate) fn lower_priority(_: &JoinHandle<()>) {}
