//! macOS, where the Mach kernel tells a thread's times.

use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::time::Duration;

pub(crate) const CLOCK_TICK: Duration = Duration::ZERO;

pub(crate) fn cpu_time_of(thread: &JoinHandle<()>) -> Option<Duration> {
    // SAFETY: the structure holds only integers.
    let mut info: libc::thread_basic_info = unsafe { std::mem::zeroed() };
    let mut count = libc::THREAD_BASIC_INFO_COUNT;
    // SAFETY: the thread is neither joined nor detached, so its id is valid. The port is only lent,
    // and `count` is the size of `info`.
    let status = unsafe {
        let port = libc::pthread_mach_thread_np(thread.as_pthread_t() as _);
        let flavour = libc::THREAD_BASIC_INFO as _;
        libc::thread_info(port, flavour, (&raw mut info).cast(), &mut count)
    };
    if status != libc::KERN_SUCCESS {
        return None;
    }
    Some(duration_of(info.user_time) + duration_of(info.system_time))
}

fn duration_of(time: libc::time_value_t) -> Duration {
    Duration::from_secs(time.seconds as u64) + Duration::from_micros(time.microseconds as u64)
}

pub(crate) fn lower_priority(thread: &JoinHandle<()>) {
    // SAFETY: the thread is neither joined nor detached, so its id is valid. All zeroes is a valid
    // `sched_param`.
    unsafe {
        let mut parameters: libc::sched_param = std::mem::zeroed();
        parameters.sched_priority = libc::sched_get_priority_min(libc::SCHED_OTHER);
        libc::pthread_setschedparam(thread.as_pthread_t() as _, libc::SCHED_OTHER, &parameters);
    }
}
