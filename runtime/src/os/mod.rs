//! The calls that each system spells in its own way. Each of the files here has all three:
//!
//! - `cpu_time_of` gives the CPU time that another thread has used, or None once it has ended.
//! - `lower_priority` gives a thread the lowest priority, since Rust cannot end it.
//! - `CLOCK_TICK` is by how much a reading of a thread's CPU time can be off.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "posix.rs")]
mod system;

pub(crate) use system::{CLOCK_TICK, cpu_time_of, lower_priority};

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    use cpu_time::ThreadTime;

    use super::*;

    #[test]
    fn another_threads_clock_counts_its_work_and_not_its_waiting() {
        const WORK: Duration = Duration::from_millis(60);
        let (tell_done, done) = mpsc::channel();
        let (_keep_waiting, waiting) = mpsc::channel::<()>();
        let thread = thread::spawn(move || {
            let started = ThreadTime::now();
            while started.elapsed() < WORK {}
            tell_done.send(()).unwrap();
            let _ = waiting.recv();
        });
        done.recv().unwrap();
        lower_priority(&thread);
        let after_work = cpu_time_of(&thread).unwrap();
        thread::sleep(WORK * 2);
        let after_waiting = cpu_time_of(&thread).unwrap();
        assert!(after_work + CLOCK_TICK >= WORK, "{after_work:?}");
        assert!(after_waiting < after_work + WORK, "{after_waiting:?}");
    }
}
