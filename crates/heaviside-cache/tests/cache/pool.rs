//! Warm-ups, and builds in the background.

use std::num::NonZeroUsize;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use heaviside_cache::{Failure, Pool, Ticket, Worker};

use super::*;

/// A build that is held up until the test lets it go.
const SLOW: u8 = 0;
const FAILING: u8 = 200;
const PANICKING: u8 = 201;

fn key(number: u8) -> Option<Key> {
    Some(Key::new("test", [number]))
}

/// One thread on a cache of the pipelines from 0 up to a count.
struct Rig {
    release: Sender<()>,
    pool: Pool<'static>,
    /// The number of each build, as it starts.
    started: Receiver<u8>,
    folder: TempDir,
}

impl Rig {
    fn new(count: u8) -> Self {
        let (folder, mut translator) = (tempdir().unwrap(), Translator::default());
        let cache = Cache::open(&folder).unwrap();
        (0..count)
            .for_each(|it| drop(Guest::new(it.into()).warm_with(&cache, &mut translator, key(it))));
        let ((start, started), (release, released)) = (channel(), channel());
        let released = Mutex::new(released);
        let pool = Pool::new(
            Arc::new(cache),
            &translator,
            NonZeroUsize::new(1),
            move |recording, modules| {
                let number = recording.key().unwrap().bytes[0];
                let expected =
                    Translator::default().translate(Stage::Compute, &Guest::new(number.into()))?;
                assert!(
                    modules.shaders == [expected]
                        && start.send(number).is_ok()
                        && number != PANICKING
                );
                if number == SLOW {
                    _ = released.lock().unwrap().recv();
                }
                if number == FAILING { Err("no room".into()) } else { Ok(()) }
            },
        );
        Self { pool: pool.unwrap(), started, release, folder }
    }

    /// With a warm-up that is stuck in its first build.
    fn busy(count: u8) -> Self {
        let rig = Self::new(count);
        rig.pool.warm_up().unwrap();
        assert_eq!(rig.started.recv(), Ok(SLOW));
        rig
    }

    fn submit(&self, number: u8) -> Ticket {
        self.pool.submit(Guest::new(number.into()).stages(), key(number)).unwrap()
    }

    /// The builds that have started since it was last asked.
    fn finish(&self) -> Vec<u8> {
        self.release.send(()).unwrap();
        assert!(self.pool.wait(None).unwrap());
        self.started.try_iter().collect()
    }
}

#[test]
fn a_warm_up_builds_each_recording_and_tells_its_progress() {
    let rig = Rig::busy(4);
    assert!(!rig.pool.wait(Some(Duration::from_millis(1))).unwrap());
    assert_eq!((rig.pool.progress().done(), rig.pool.progress().expected), (0, 4));
    assert_eq!((rig.finish(), rig.pool.progress().cached), (vec![1, 2, 3], 4));
}

#[test]
fn a_draw_that_waits_goes_first_then_what_was_submitted_and_nothing_is_built_twice() {
    let rig = Rig::busy(4);
    let tickets = [10, 3, 11, 10, SLOW].map(|number| rig.submit(number));
    rig.pool.wait_for(&tickets[2]).unwrap();
    assert_eq!(tickets.each_ref().map(Ticket::is_done), [false, false, true, false, false]);
    assert_eq!(rig.finish(), [11, 10, 3, 1, 2]);
    assert!(tickets.iter().all(Ticket::is_done));
    assert_eq!((whole(&rig.folder).len(), rig.pool.progress().done()), (6, 4));
}

#[test]
fn a_cancelled_warm_up_stops_and_the_pool_goes_on() {
    let rig = Rig::busy(4);
    rig.submit(10);
    rig.pool.cancel();
    assert_eq!((rig.finish(), rig.pool.progress().done()), (vec![10], 1));
    rig.pool.wait_for(&rig.submit(11)).unwrap();
}

#[test]
fn failures_reach_those_who_wait_and_are_still_recorded() {
    let rig = Rig::new(0);
    for (number, cause) in [(FAILING, "no room"), (PANICKING, "the build panicked")] {
        let failure = rig.pool.wait_for(&rig.submit(number)).unwrap_err();
        assert!(matches!(failure, Failure::Build(_)) && failure.to_string() == cause);
    }
    assert!(rig.pool.submit(Guest::assemble(".raw 0xffffffffffffffff").stages(), None).is_err());
    rig.finish();
    rig.pool.warm_up().unwrap();
    assert_eq!((rig.finish(), rig.pool.progress().failed), (vec![], 3));
}

#[test]
fn dropping_a_pool_writes_what_was_submitted() {
    let rig = Rig::busy(1);
    (10..20).for_each(|number| drop(rig.submit(number)));
    let Rig { release, pool, folder, started: _started } = rig;
    drop((release, pool));
    let survey = Survey::of(&folder).unwrap();
    assert_eq!((survey.recordings, survey.results), (11, 11));
}

#[test]
#[should_panic = "in a task"]
fn a_panic_in_a_task_reaches_the_thread_that_waits() {
    let rig = Rig::new(0);
    rig.pool.warm_up_with([|_: &mut Worker| panic!("in a task")].into_iter());
    drop(rig.pool.wait(None));
}
