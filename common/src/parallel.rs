//! Spreads work over the cores, and hands the results back in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// The stack is roomy, so that the bundler rarely has to switch to one of its own. Only the pages
/// that are touched cost memory.
pub const STACK_BYTES: usize = 48 << 20;

/// Runs `work` on every item, and gives each result to `take` on this thread, in the items' order.
/// Once `take` breaks, no more items are started.
pub fn for_each<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<()>,
) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let next_to_start = AtomicUsize::new(0);
    let (sender, results) = mpsc::channel();
    let serve = |sender: mpsc::Sender<(usize, R)>| {
        loop {
            let index = next_to_start.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            if sender.send((index, work(item))).is_err() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        let mut has_thread = false;
        for _ in 0..cores.min(items.len()) {
            let sender = sender.clone();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            has_thread |= builder.spawn_scoped(scope, || serve(sender)).is_ok();
        }
        if has_thread {
            drop(sender);
        } else {
            serve(sender);
        }

        let mut waiting = BTreeMap::new();
        let mut next_to_take = 0;
        for (index, result) in results {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&next_to_take) {
                next_to_take += 1;
                if take(result).is_break() {
                    next_to_start.store(items.len(), Ordering::Relaxed);
                    return;
                }
            }
        }
    });
}

/// The result of `work` for every item, in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    for_each(items, work, |result| {
        results.push(result);
        ControlFlow::Continue(())
    });
    results
}
