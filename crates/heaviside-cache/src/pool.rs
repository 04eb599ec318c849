//! Threads that warm a cache up, and build a frontend's pipelines in the background.
//!
//! There are three kinds of work. A warm-up is a lazy stream, which threads draw on when they have
//! nothing else to do. A submitted pipeline goes ahead of that. One that a draw waits for is built by
//! the thread that waits, unless it has been started.

mod ticket;
mod worker;

use std::any::Any;
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle, Scope};
use std::time::Duration;
use std::{io, panic};

use ahash::AHashMap;
use heaviside::{Environment, Stage, TranslatedPipeline, Translator};

pub use self::ticket::{BuildError, Failure, Ticket};
pub use self::worker::{Warmed, Worker};
use crate::error::{Error, Result};
use crate::log::hold;
use crate::records::Id;
use crate::{Batch, Cache, Key, PackedRecording, Recording};

type Build<'a> = dyn Fn(&Recording, TranslatedPipeline) -> std::result::Result<(), BuildError>
    + Send
    + Sync
    + 'a;
type Task<'a> = Box<dyn FnOnce(&mut Worker) + Send + 'a>;
type Stream<'a> = Arc<Mutex<dyn Iterator<Item = Task<'a>> + Send + 'a>>;

/// How far the warm-ups of a [`Pool`] have come. Submitted pipelines are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The recordings that [`Pool::warm_up`] has queued. Other warm-ups do not know their length.
    pub expected: usize,
    /// The pipelines that were built, after a translation or a new recording.
    pub translated: usize,
    /// Those that were built from what the cache had.
    pub cached: usize,
    /// Those that did not translate, or that the frontend could not build.
    pub failed: usize,
}

impl Progress {
    /// The pipelines that have been dealt with.
    pub const fn done(&self) -> usize {
        self.translated + self.cached + self.failed
    }
}

/// Threads that translate pipelines through a cache, and call the frontend to build each.
///
/// ```no_run
/// # use std::{sync::Arc, time::Duration};
/// # use heaviside::{GuestPipeline, Translator};
/// # use heaviside_cache::{Cache, Key, Pool};
/// # fn create_vulkan_pipeline(_: Option<&Key>, _: heaviside::TranslatedPipeline) {}
/// # let (translator, guest) = (Translator::default(), GuestPipeline::link([]));
/// let cache = Arc::new(Cache::open("shaders")?);
/// let pool = Pool::new(cache, &translator, None, |recording, modules| {
///     create_vulkan_pipeline(recording.key(), modules);
///     Ok(())
/// })?;
/// pool.warm_up()?;
/// while !pool.wait(Some(Duration::from_millis(50)))? {
///     println!("{} of {}", pool.progress().done(), pool.progress().expected);
/// }
///
/// // A draw with a new pipeline. One that can be skipped asks `ticket.is_done()` instead.
/// let ticket = pool.submit(guest.stages(), Some(Key::new("example/1", [0; 8])))?;
/// pool.wait_for(&ticket)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Dropping it gives up the builds that have not started, and writes all that was recorded.
pub struct Pool<'a> {
    shared: Arc<Shared<'a>>,
    /// A scope joins its own.
    threads: Vec<JoinHandle<()>>,
    /// For [`Pool::submit`].
    translator: Mutex<Translator>,
}

struct Shared<'a> {
    cache: Arc<Cache>,
    build: Box<Build<'a>>,
    state: Mutex<State<'a>>,
    has_work: Condvar,
    has_news: Condvar,
}

#[derive(Default)]
struct State<'a> {
    submitted: VecDeque<Task<'a>>,
    warm_ups: VecDeque<Stream<'a>>,
    /// The builds that are under way, and every one that was submitted.
    builds: AHashMap<Id, Ticket>,
    /// The threads that have a task, or records still to write.
    busy: usize,
    progress: Progress,
    error: Option<Error>,
    panic: Option<Box<dyn Any + Send>>,
    is_closing: bool,
}

impl State<'_> {
    fn has_work(&self) -> bool {
        !self.submitted.is_empty() || !self.warm_ups.is_empty()
    }

    fn is_idle(&self) -> bool {
        self.busy == 0 && !self.has_work()
    }
}

impl Pool<'static> {
    /// Starts threads, by default one for each core, with the profile and options of `translator`.
    ///
    /// `build` makes the frontend's pipeline from a recording's [key](Recording::key) and its modules.
    /// Several threads call it at once. It must not wait for the pool.
    ///
    /// # Errors
    ///
    /// If the system gives no thread at all.
    pub fn new(
        cache: Arc<Cache>,
        translator: &Translator,
        threads: Option<NonZeroUsize>,
        build: impl Fn(&Recording, TranslatedPipeline) -> std::result::Result<(), BuildError>
        + Send
        + Sync
        + 'static,
    ) -> io::Result<Self> {
        let mut pool = Self::without_threads(cache, translator, Box::new(build));
        pool.threads = pool.spawn(threads, |builder, work| builder.spawn(work))?;
        Ok(pool)
    }
}

impl<'a> Pool<'a> {
    /// The same as [`new`](Pool::new), for work that borrows. Drop the pool within the scope.
    pub fn scoped(
        scope: &'a Scope<'a, '_>,
        cache: Arc<Cache>,
        translator: &Translator,
        threads: Option<NonZeroUsize>,
        build: impl Fn(&Recording, TranslatedPipeline) -> std::result::Result<(), BuildError>
        + Send
        + Sync
        + 'a,
    ) -> io::Result<Self> {
        let pool = Self::without_threads(cache, translator, Box::new(build));
        pool.spawn(threads, |builder, work| builder.spawn_scoped(scope, work))?;
        Ok(pool)
    }

    fn without_threads(cache: Arc<Cache>, translator: &Translator, build: Box<Build<'a>>) -> Self {
        let (state, has_work, has_news) = Default::default();
        let shared = Arc::new(Shared { cache, build, state, has_work, has_news });
        Self { shared, threads: Vec::new(), translator: translator.sibling().into() }
    }

    /// If the system has no more threads to give, fewer do the work.
    fn spawn<T>(
        &self,
        count: Option<NonZeroUsize>,
        spawn: impl Fn(thread::Builder, Box<dyn FnOnce() + Send + 'a>) -> io::Result<T>,
    ) -> io::Result<Vec<T>> {
        let count = count.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let one = || {
            let (shared, translator) = (Arc::clone(&self.shared), hold(&self.translator).sibling());
            let builder = thread::Builder::new().name("heaviside-pool".into());
            spawn(builder, Box::new(move || worker::work(&shared, translator)))
        };
        let first = one()?;
        Ok([first].into_iter().chain((1..count).map_while(|_| one().ok())).collect())
    }

    /// Queues every recording that the cache has now, and returns at once. Those that cannot be read
    /// are left out, and show in [`Cache::damage`].
    pub fn warm_up(&self) -> Result<()> {
        let cache = &self.shared.cache;
        cache.refresh()?;
        let recordings = cache.recordings()?.packed();
        hold(&self.shared.state).progress.expected += cache.recording_count();
        self.warm_up_with(recordings.map(|read: Result<PackedRecording>| {
            move |worker: &mut Worker| match read.and_then(|packed| packed.unpack()) {
                Ok(recording) => drop(worker.rebuild(&recording)),
                Err(Error::Damaged(damage)) => worker.cache().report(damage),
                Err(error) => worker.report(error),
            }
        }));
        Ok(())
    }

    /// Queues other work as a warm-up, such as the pipelines of an imported file.
    ///
    /// One thread at a time advances `tasks`, so leave what is slow to the tasks themselves.
    pub fn warm_up_with<T: FnOnce(&mut Worker) + Send + 'a>(
        &self,
        tasks: impl Iterator<Item = T> + Send + 'a,
    ) {
        let tasks = tasks.map(|task| Box::new(task) as Task<'a>).fuse();
        hold(&self.shared.state).warm_ups.push_back(Arc::new(Mutex::new(tasks)));
        self.shared.has_work.notify_all();
    }

    /// Gives up the rest of every warm-up. What has been started or submitted is still finished.
    pub fn cancel(&self) {
        let given_up = std::mem::take(&mut hold(&self.shared.state).warm_ups);
        drop(given_up);
        self.shared.has_news.notify_all();
    }

    /// How far the warm-ups have come.
    pub fn progress(&self) -> Progress {
        hold(&self.shared.state).progress
    }

    /// Waits until all work is done and written, or for at most `timeout`. It says whether it is.
    ///
    /// # Errors
    ///
    /// As soon as the cache could not be read or written, since the last call. The pool goes on building.
    ///
    /// # Panics
    ///
    /// If a task of [`warm_up_with`](Self::warm_up_with) has.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<bool> {
        let (state, timeout) = (hold(&self.shared.state), timeout.unwrap_or(Duration::MAX));
        let is_quiet = |it: &mut State| !it.is_idle() && it.error.is_none() && it.panic.is_none();
        let woken = self.shared.has_news.wait_timeout_while(state, timeout, is_quiet);
        let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
        if let Some(payload) = state.panic.take() {
            drop(state);
            panic::resume_unwind(payload);
        }
        state.error.take().map_or(Ok(state.is_idle()), Err)
    }

    /// Finds or translates the [linked](heaviside::GuestPipeline::stages) stages of a draw or a
    /// dispatch, and queues its build and its recording ahead of any warm-up.
    ///
    /// The guest is not read once this returns. If the same pipeline is on its way already, that ticket
    /// is given, and a warm-up does not build again what was submitted.
    ///
    /// # Errors
    ///
    /// That of the first stage that fails. The pipeline is still recorded.
    pub fn submit<'g>(
        &self,
        stages: impl IntoIterator<Item = (Stage, &'g dyn Environment)>,
        key: Option<Key>,
    ) -> std::result::Result<Ticket, heaviside::Error> {
        let mut batch = Batch::default();
        let (recording, prepared) =
            self.shared.cache.capture(&mut hold(&self.translator), stages, key, &mut batch);
        let (recording, mut state) = (Arc::new(recording), hold(&self.shared.state));
        let recorded = Arc::clone(&recording);
        // This comes first, in case the driver ends the process.
        state.submitted.push_back(Box::new(move |worker| worker.store(&recorded, batch)));
        self.shared.has_work.notify_all();
        let pipeline = prepared.into_pipeline()?;
        if let Some(ticket) = state.builds.get(&recording.id()).filter(|it| !it.is_done()) {
            return Ok(ticket.clone());
        }
        let (id, ticket) = (recording.id(), Ticket::queued(recording, pipeline));
        state.builds.insert(id, ticket.clone());
        let queued = ticket.clone();
        state.submitted.push_back(Box::new(move |worker| worker.start(&queued)));
        Ok(ticket)
    }

    /// Waits until a submitted pipeline is built. If no thread has started on it, this one does.
    pub fn wait_for(&self, ticket: &Ticket) -> std::result::Result<(), Failure> {
        ticket.start(&*self.shared.build);
        ticket.wait()
    }
}

impl Drop for Pool<'_> {
    fn drop(&mut self) {
        hold(&self.shared.state).is_closing = true;
        self.cancel();
        self.shared.has_work.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
