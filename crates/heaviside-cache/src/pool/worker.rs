//! One thread of a pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use heaviside::{Environment, Stage, TranslatedPipeline, Translator};

use super::{Failure, Shared, Stream, Ticket};
use crate::log::hold;
use crate::{Batch, Cache, Error, Key, Prepared, Recording};

/// A thread writes its batch at this size or this age, and so a kill loses little.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_AGE: Duration = Duration::from_millis(250);
/// How much of its recordings a thread keeps for another try while the disk is full.
const MAX_UNWRITTEN_BYTES: usize = 16 << 20;

/// How a pipeline came to be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warmed {
    /// The cache lacked its recording or a module.
    Translated,
    /// The cache had everything.
    Cached,
}

/// What a task of [`Pool::warm_up_with`](crate::Pool::warm_up_with) works with.
pub struct Worker<'w, 'a> {
    shared: &'w Shared<'a>,
    translator: Translator,
    batch: Batch,
    written: Instant,
    /// The bytes that the last write left in the batch.
    unwritten: usize,
}

/// The life of a thread.
pub(super) fn work(shared: &Shared, translator: Translator) {
    let (batch, written) = (Batch::default(), Instant::now());
    let mut worker = Worker { shared, translator, batch, written, unwritten: 0 };
    let mut state = hold(&shared.state);
    loop {
        let woken = shared.has_work.wait_while(state, |it| !it.has_work() && !it.is_closing);
        state = woken.unwrap_or_else(PoisonError::into_inner);
        if !state.has_work() {
            return;
        }
        state.busy += 1;
        drop(state);
        let worked = catch_unwind(AssertUnwindSafe(|| {
            while worker.run_next() {}
            worker.commit();
        }));
        state = hold(&shared.state);
        state.busy -= 1;
        if let Err(payload) = worked {
            state.panic.get_or_insert(payload);
            state.warm_ups.clear();
        }
        shared.has_news.notify_all();
    }
}

impl<'a> Worker<'_, 'a> {
    /// Says whether there was work.
    fn run_next(&mut self) -> bool {
        let mut state = hold(&self.shared.state);
        let (submitted, stream) = (state.submitted.pop_front(), state.warm_ups.front().cloned());
        drop(state);
        match (submitted, stream) {
            (Some(task), _) => task(self),
            (None, Some(stream)) => self.run_from(&stream),
            (None, None) => return false,
        }
        true
    }

    fn run_from(&mut self, stream: &Stream<'a>) {
        let task = hold(stream).next();
        match task {
            Some(task) => task(self),
            None => hold(&self.shared.state).warm_ups.retain(|it| !Arc::ptr_eq(it, stream)),
        }
        if self.batch.bytes() >= self.unwritten + BATCH_BYTES || self.written.elapsed() >= BATCH_AGE
        {
            self.commit();
        }
    }

    fn commit(&mut self) {
        if let Err(error) = self.shared.cache.commit(&mut self.batch) {
            self.report(error);
            self.batch.results.clear();
            if self.batch.bytes() > MAX_UNWRITTEN_BYTES {
                self.batch.clear_recordings();
            }
        }
        (self.written, self.unwritten) = (Instant::now(), self.batch.bytes());
    }

    pub(super) fn cache(&self) -> &Cache {
        &self.shared.cache
    }

    pub(super) fn report(&self, error: Error) {
        hold(&self.shared.state).error.get_or_insert(error);
        self.shared.has_news.notify_all();
    }

    /// Writes a submitted pipeline, whose new results are in `results`.
    pub(super) fn store(&mut self, recording: &Recording, mut results: Batch) {
        self.batch.results.retain(|(_, frames)| !frames.bytes().is_empty());
        self.batch.results.append(&mut results.results);
        self.shared.cache.record(recording, &mut self.batch);
        self.commit();
    }

    pub(super) fn start(&self, ticket: &Ticket) {
        if !hold(&self.shared.state).is_closing {
            ticket.start(&*self.shared.build);
        }
    }

    /// Records the [linked](heaviside::GuestPipeline::stages) stages of a pipeline, finds or translates
    /// them, and has the frontend build it.
    pub fn warm<'g>(
        &mut self,
        stages: impl IntoIterator<Item = (Stage, &'g dyn Environment)>,
        key: Option<Key>,
    ) -> Result<Warmed, Failure> {
        let Self { shared, translator, batch, .. } = self;
        let (recording, prepared) = shared.cache.capture(translator, stages, key, batch);
        let prepared = shared.cache.conclude(&recording, prepared, batch);
        self.finish(&recording, prepared)
    }

    /// The same for a pipeline that is recorded already, here or in another cache.
    pub fn rebuild(&mut self, recording: &Recording) -> Result<Warmed, Failure> {
        let prepared = self.shared.cache.rebuild(&mut self.translator, recording, &mut self.batch);
        self.finish(recording, prepared)
    }

    fn finish(&self, recording: &Recording, prepared: Prepared) -> Result<Warmed, Failure> {
        let warmed = if prepared.was_cached { Warmed::Cached } else { Warmed::Translated };
        let pipeline = prepared.into_pipeline().map_err(Failure::from);
        let outcome = pipeline.and_then(|it| self.build(recording, it)).map(|()| warmed);
        let progress = &mut hold(&self.shared.state).progress;
        *match outcome {
            Ok(Warmed::Translated) => &mut progress.translated,
            Ok(Warmed::Cached) => &mut progress.cached,
            Err(_) => &mut progress.failed,
        } += 1;
        outcome
    }

    /// A pipeline that was submitted, or that another thread is building, is not built again.
    fn build(&self, recording: &Recording, pipeline: TranslatedPipeline) -> Result<(), Failure> {
        let (own, id) = (Ticket::started(), recording.id());
        let ticket = hold(&self.shared.state).builds.entry(id).or_insert(own.clone()).clone();
        if ticket.is(&own) {
            own.run(&*self.shared.build, recording, pipeline);
            let builds = &mut hold(&self.shared.state).builds;
            // Once it was done, it may have been submitted anew.
            if builds.get(&id).is_some_and(|it| it.is(&own)) {
                builds.remove(&id);
            }
        } else {
            ticket.start(&*self.shared.build);
        }
        ticket.wait()
    }
}
