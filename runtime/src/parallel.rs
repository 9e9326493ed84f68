//! Spreads work over the cores, and hands the results back in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// Roomy, so that the bundler rarely has to switch to a stack of its own. Only touched pages cost memory.
pub const STACK_BYTES: usize = 48 << 20;

/// Runs `work` on every item, and gives each result to `take` on this thread, in the items' order.
/// Once `take` breaks, no more items are started.
pub fn for_each<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<()>,
) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::channel();
    let serve = |sender: mpsc::Sender<(usize, R)>| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if items
                .get(index)
                .is_none_or(|item| sender.send((index, work(item))).is_err())
            {
                break;
            }
        }
    };
    thread::scope(|scope| {
        let spawned = (0..cores.min(items.len())).filter(|_| {
            let sender = sender.clone();
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || serve(sender))
                .is_ok()
        });
        match spawned.count() {
            0 => serve(sender),
            _ => drop(sender),
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                due += 1;
                if take(result).is_break() {
                    return next.store(items.len(), Ordering::Relaxed);
                }
            }
        }
    });
}

pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    for_each(items, work, |result| {
        results.push(result);
        ControlFlow::Continue(())
    });
    results
}
