//! Spreads work over the cores, and hands the results back in order.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

/// The stack is roomy, so that the bundler rarely has to switch to one of its own. Only the pages
/// that are touched cost memory.
pub const STACK_BYTES: usize = 48 << 20;

/// How far the work may run ahead of `take`. Beyond that it waits, so memory stays flat even behind
/// one slow item.
const MAX_AHEAD: usize = 256;

/// In a long run, `take` gets the results of this much time in one go. Waking its thread for each
/// result would cost a tenth of a small detector's time.
const GATHERING_TIME: Duration = Duration::from_millis(1);

/// Runs `work` on every item, and gives each result to `take` on this thread, in the items' order.
/// Items are drawn only as they are needed. Once `take` breaks, no more results are taken.
pub fn for_each<Items, R: Send>(
    items: Items,
    work: impl Fn(Items::Item) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<()>,
) where
    Items: IntoIterator<IntoIter: Send>,
{
    let items = items.into_iter();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = match items.size_hint() {
        (_, Some(count)) => cores.min(count),
        // A stream is read while its items are drawn, so one thread often waits for its turn.
        (_, None) => cores + 1,
    };
    let items = Mutex::new(items);
    let lock_items = || items.lock().unwrap_or_else(PoisonError::into_inner);

    // Each item gets a channel of its own for its result. Those channels queue up in the items'
    // order, and a full queue holds the threads back.
    let serve = |queue: SyncSender<Receiver<R>>| {
        loop {
            let mut items = lock_items();
            let Some(item) = items.next() else { return };
            let (answer, result) = mpsc::sync_channel(1);
            if queue.send(result).is_err() {
                return;
            }
            drop(items);
            // Nobody waits for the result once `take` has broken.
            let _ = answer.send(work(item));
        }
    };
    thread::scope(|scope| {
        let (queue, results) = mpsc::sync_channel(MAX_AHEAD);
        for _ in 0..threads {
            let queue = queue.clone();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            // If the system gives no thread, the last loop below does the work.
            let _ = builder.spawn_scoped(scope, || serve(queue));
        }
        drop(queue);
        for (index, answer) in results.into_iter().enumerate() {
            let result = answer.try_recv().or_else(|_| {
                if index >= MAX_AHEAD {
                    thread::sleep(GATHERING_TIME);
                }
                answer.recv()
            });
            // A result is missing only after a panic, which the scope passes on.
            let Ok(result) = result else { return };
            if take(result).is_break() {
                return;
            }
        }
        for item in &mut *lock_items() {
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn results_keep_the_items_order() {
        let numbers: Vec<usize> = (0..2_000).collect();
        assert_eq!(map(&numbers, |number| *number), numbers);
    }

    #[test]
    fn endless_items_are_drawn_only_a_little_ahead() {
        let drawn = AtomicUsize::new(0);
        let endless = (0..).inspect(|_| {
            drawn.fetch_add(1, Ordering::Relaxed);
        });
        let work = |number: usize| {
            if number == 0 {
                thread::sleep(Duration::from_millis(50));
            }
        };
        for_each(endless, work, |()| ControlFlow::Break(()));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        assert!((1..=MAX_AHEAD + 3 + cores).contains(&drawn.into_inner()));
    }
}
