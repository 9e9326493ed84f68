//! Spreads work over the cores, and hands the results back in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

/// The stack is roomy, so that the bundler rarely has to switch to one of its own. Only the pages
/// that are touched cost memory.
pub const STACK_BYTES: usize = 48 << 20;

/// How many results may wait for `take`. Beyond that the work waits, so memory stays flat.
const MOST_WAITING: usize = 64;

/// Runs `work` on every item, and gives each result to `take` on this thread, in the items' order.
/// Items are drawn only as they are needed. Once `take` breaks, no more results are taken.
pub fn for_each<Items, R: Send>(
    items: Items,
    work: impl Fn(Items::Item) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<()>,
) where
    Items: IntoIterator<IntoIter: Send>,
{
    let items = items.into_iter().enumerate();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.size_hint().1.unwrap_or(cores));
    let items = Mutex::new(items);
    let next_item = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let serve = |sender: mpsc::SyncSender<(usize, R)>| {
        while let Some((index, item)) = next_item() {
            if sender.send((index, work(item))).is_err() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(MOST_WAITING);
        for _ in 0..threads {
            let sender = sender.clone();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            // If the system gives no thread, the last loop below does the work.
            let _ = builder.spawn_scoped(scope, || serve(sender));
        }
        drop(sender);

        let mut early = BTreeMap::new();
        let mut next_to_take = 0;
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&next_to_take) {
                next_to_take += 1;
                if take(result).is_break() {
                    return;
                }
            }
        }
        while let Some((_, item)) = next_item() {
            if take(work(item)).is_break() {
                return;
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
