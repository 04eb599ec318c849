//! Warm-ups, and builds in the background.

use std::ffi::{CString, c_void};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::ptr::null;
use std::sync::Arc;
use std::time::Duration;

use heaviside::TranslatedPipeline;
use heaviside_cache::{BuildError, Pool, Progress, Recording, Ticket};

use crate::cache::read_key;
use crate::pipeline::lend_pipeline;
use crate::status::{Failure, guarded, valid};
use crate::translator::create;
use crate::{
    HeavisideCache, HeavisideKey, HeavisidePipeline, HeavisideStage, HeavisideStatus,
    HeavisideTranslator, sized,
};

/// A timeout that never ends.
pub const HEAVISIDE_FOREVER: u32 = 0xffff_ffff;

/// Threads that translate pipelines through a cache, and call you to build each. Any thread may use it.
pub struct HeavisidePool {
    pub(crate) pool: Pool<'static>,
    /// That of its cache.
    pub(crate) folder: PathBuf,
}

/// Stands for a pipeline that was submitted.
#[derive(Debug)]
pub struct HeavisideTicket(Ticket);

/// Builds your pipeline from a recording's key and its modules, and says whether it could.
///
/// `key` is null if the recording has none, and is valid during the call. You own `pipeline`, and free
/// it with `heaviside_pipeline_free`. Several threads call this at once. It must not wait for the pool.
pub type HeavisideBuild = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        key: *const HeavisideKey,
        pipeline: *mut HeavisidePipeline,
    ) -> bool,
>;

/// The caller's pointer, on its way to a callback.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is never followed here, and the caller knows that other threads run the callbacks.
unsafe impl Send for User {}
// SAFETY: likewise.
unsafe impl Sync for User {}

/// # Safety
///
/// `build` does what its type's comment says.
unsafe fn call(
    build: HeavisideBuild,
    user: User,
    recording: &Recording,
    modules: TranslatedPipeline,
) -> Result<(), BuildError> {
    let Some(build) = build else { return Ok(()) };
    let tagged = recording.key().map(|key| CString::new(&*key.tag).map(|tag| (tag, &key.bytes)));
    let tagged = tagged.transpose()?;
    let key = tagged.as_ref().map(|(tag, bytes)| HeavisideKey {
        tag: tag.as_ptr(),
        bytes: bytes.as_ptr(),
        length: bytes.len(),
        ..HeavisideKey::default()
    });
    let pipeline = Box::into_raw(Box::new(HeavisidePipeline(modules)));
    // SAFETY: the caller's promise, and the key outlives the call.
    let is_built =
        unsafe { build(user.0, key.as_ref().map_or(null(), std::ptr::from_ref), pipeline) };
    if is_built { Ok(()) } else { Err("the frontend could not build the pipeline".into()) }
}

/// Starts `threads` threads, or with 0 one for each core, that have the settings of `translator`.
/// `build` may be null. You free the pool with `heaviside_pool_free`. A failure gives null.
///
/// # Safety
///
/// `build` may be called with `user` until the pool is freed, and `pool` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pool_new(
    cache: Option<&HeavisideCache>,
    translator: Option<&HeavisideTranslator>,
    threads: usize,
    build: HeavisideBuild,
    user: *mut c_void,
    pool: *mut *mut HeavisidePool,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(pool, "pool", || {
            let (cache, translator) = (valid(cache, "cache")?, &valid(translator, "translator")?.0);
            let (user, threads) = (User(user), NonZeroUsize::new(threads));
            let build = move |recording: &Recording, modules| call(build, user, recording, modules);
            let pool = Pool::new(Arc::clone(&cache.cache), translator, threads, build);
            let pool =
                pool.map_err(|error| Failure::Other(HeavisideStatus::Io, error.to_string()))?;
            Ok(HeavisidePool { pool, folder: cache.folder.clone() })
        })
    }
}

/// Gives up the builds that have not started, waits for the others, writes all that was recorded, and
/// frees a pool. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_pool_free(pool: Option<Box<HeavisidePool>>) {
    drop(pool);
}

/// Queues every recording that the cache has now, and returns at once.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_pool_warm_up(pool: Option<&HeavisidePool>) -> HeavisideStatus {
    guarded(|| Ok(valid(pool, "pool")?.pool.warm_up()?))
}

/// Gives up the rest of every warm-up and import. What was started or submitted is still finished.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_pool_cancel(pool: Option<&HeavisidePool>) -> HeavisideStatus {
    guarded(|| valid(pool, "pool").map(|it| it.pool.cancel()))
}

/// How far the warm-ups and imports of a pool have come. Submitted pipelines are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideProgress {
    /// The size of this struct.
    pub size: usize,
    /// The recordings that `heaviside_pool_warm_up` has queued. An import does not know its length.
    pub expected: usize,
    /// The pipelines that were built, after a translation or a new recording.
    pub translated: usize,
    /// Those that were built from what the cache had.
    pub cached: usize,
    /// Those that did not translate, or that you could not build.
    pub failed: usize,
}

/// Fills in a pool's progress.
///
/// # Safety
///
/// `progress` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pool_progress(
    pool: Option<&HeavisidePool>,
    progress: *mut HeavisideProgress,
) -> HeavisideStatus {
    guarded(|| {
        let Progress { expected, translated, cached, failed, .. } =
            valid(pool, "pool")?.pool.progress();
        let now = HeavisideProgress { size: 0, expected, translated, cached, failed };
        // SAFETY: the caller's promise.
        unsafe { sized::write(progress, now, "progress") }
    })
}

/// Waits until all work is done and written, or for at most this long, and says whether it is.
///
/// It fails as soon as the cache could not be written since the last call. The pool goes on building.
///
/// # Safety
///
/// `is_done` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pool_wait(
    pool: Option<&HeavisidePool>,
    milliseconds: u32,
    is_done: *mut bool,
) -> HeavisideStatus {
    let timeout =
        (milliseconds != HEAVISIDE_FOREVER).then(|| Duration::from_millis(milliseconds.into()));
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(is_done, false, "is_done")?;
        sized::put(is_done, valid(pool, "pool")?.pool.wait(timeout)?, "is_done")
    })
}

/// Finds or translates `count` stages, and queues their build and their recording ahead of any warm-up.
/// The guest is not read once this returns. `key` may be null.
///
/// You free the ticket with `heaviside_ticket_free`. A failure gives null, and is still recorded.
///
/// # Safety
///
/// Each pointer is null or valid, and `stages` has `count` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pool_submit(
    pool: Option<&HeavisidePool>,
    stages: *const HeavisideStage,
    count: usize,
    key: *const HeavisideKey,
    ticket: *mut *mut HeavisideTicket,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(ticket, "ticket", || {
            let (pool, key) = (&valid(pool, "pool")?.pool, read_key(key)?);
            Ok(HeavisideTicket(lend_pipeline(stages, count, |it| pool.submit(it.stages(), key))??))
        })
    }
}

/// Waits until a submitted pipeline is built. If no thread has started on it, this one calls `build`.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_pool_wait_for(
    pool: Option<&HeavisidePool>,
    ticket: Option<&HeavisideTicket>,
) -> HeavisideStatus {
    guarded(|| {
        let built = valid(pool, "pool")?.pool.wait_for(&valid(ticket, "ticket")?.0);
        built.map_err(|failure| Failure::Other(HeavisideStatus::BuildFailed, failure.to_string()))
    })
}

/// Says whether your build of a submitted pipeline has returned.
///
/// # Safety
///
/// `is_done` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_ticket_is_done(
    ticket: Option<&HeavisideTicket>,
    is_done: *mut bool,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::put(is_done, valid(ticket, "ticket")?.0.is_done(), "is_done") })
}

/// Frees a ticket. Its pipeline is still built. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_ticket_free(ticket: Option<Box<HeavisideTicket>>) {
    drop(ticket);
}
