//! Windows.

use std::os::windows::io::AsRawHandle;
use std::thread::JoinHandle;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::{
    GetThreadTimes, SetThreadPriority, THREAD_PRIORITY_IDLE,
};

/// Windows looks 64 times a second, and charges the whole tick to the thread that it finds running.
pub(crate) const CLOCK_TICK: Duration = Duration::from_micros(15_625);

pub(crate) fn cpu_time_of(thread: &JoinHandle<()>) -> Option<Duration> {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    let handle = thread.as_raw_handle();
    // SAFETY: `thread` keeps the handle open, and the pointers are to locals.
    if unsafe { GetThreadTimes(handle, &mut start, &mut end, &mut kernel, &mut user) } == 0 {
        return None;
    }
    Some(duration_of(kernel) + duration_of(user))
}

fn duration_of(time: FILETIME) -> Duration {
    const NANOSECONDS_PER_UNIT: u64 = 100;
    let units = (u64::from(time.dwHighDateTime) << 32) | u64::from(time.dwLowDateTime);
    Duration::from_nanos(units * NANOSECONDS_PER_UNIT)
}

pub(crate) fn lower_priority(thread: &JoinHandle<()>) {
    // SAFETY: `thread` keeps the handle open.
    unsafe { SetThreadPriority(thread.as_raw_handle(), THREAD_PRIORITY_IDLE) };
}
