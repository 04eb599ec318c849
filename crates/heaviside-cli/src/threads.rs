//! Spreads work over the cores.

use std::num::NonZeroUsize;
use std::{panic, thread};

/// Runs `work` on `jobs` threads at once, by default one for each core.
pub fn on_threads<T: Send>(jobs: Option<NonZeroUsize>, work: impl Fn() -> T + Sync) -> Vec<T> {
    let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    thread::scope(|scope| {
        // If the system has no more threads to give, fewer do the work.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let helpers: Vec<_> = (1..jobs).map_while(spawn).collect();
        let mut results = vec![work()];
        let joined = helpers.into_iter().map(|helper| helper.join());
        results.extend(joined.map(|result| result.unwrap_or_else(|it| panic::resume_unwind(it))));
        results
    })
}
