//! The cache on disk.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use heaviside_cache::{Batch, Cache, Key, Survey};

use crate::pipeline::lend_pipeline;
use crate::status::{Fallible, guarded, valid};
use crate::translator::create;
use crate::{HeavisidePipeline, HeavisideStage, HeavisideStatus, HeavisideTranslator, sized};

/// A folder of recordings and compiled results. Threads can share one, and processes its folder.
#[derive(Debug)]
pub struct HeavisideCache {
    pub(crate) cache: Arc<Cache>,
    pub(crate) folder: PathBuf,
    /// A thread takes one while it prepares a pipeline.
    batches: Mutex<Vec<Batch>>,
}

impl HeavisideCache {
    fn batches(&self) -> MutexGuard<'_, Vec<Batch>> {
        self.batches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn commit(&self) -> Fallible {
        let mut batches = std::mem::take(&mut *self.batches());
        let committed = batches.iter_mut().try_for_each(|batch| self.cache.commit(batch));
        self.batches().append(&mut batches);
        Ok(committed?)
    }
}

/// What you need, besides the modules, to build your own pipeline: blending, formats, and so on. The
/// cache keeps it with a recording, and never looks inside.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideKey {
    /// The size of this struct.
    pub size: usize,
    /// UTF-8 text that says whose bytes these are, and in which layout, such as "my-emulator/3".
    pub tag: *const c_char,
    /// The state. It may be null if `length` is 0, and is not aligned.
    pub bytes: *const u8,
    /// Its length.
    pub length: usize,
}

impl Default for HeavisideKey {
    fn default() -> Self {
        Self { size: size_of::<Self>(), tag: null(), bytes: null(), length: 0 }
    }
}

/// # Safety
///
/// `key` is null, which is no key, or valid with its pointers.
pub(crate) unsafe fn read_key(key: *const HeavisideKey) -> Fallible<Option<Key>> {
    if key.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller's promise.
    unsafe {
        let HeavisideKey { tag, bytes, length, .. } = sized::read(key, "key")?;
        let bytes = sized::array(bytes, length, "key.bytes")?;
        Ok(Some(Key::new(text(tag, "key.tag")?, bytes)))
    }
}

/// # Safety
///
/// `start` is null, or a C string for as long as the result is used.
unsafe fn c_string<'a>(start: *const c_char, name: &'static str) -> Fallible<&'a CStr> {
    // SAFETY: the caller's promise.
    valid((!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }), name)
}

/// # Safety
///
/// As for [`c_string`].
unsafe fn text<'a>(start: *const c_char, name: &'static str) -> Fallible<&'a str> {
    // SAFETY: the caller's promise.
    valid(unsafe { c_string(start, name) }?.to_str().ok(), name)
}

/// # Safety
///
/// As for [`c_string`].
pub(crate) unsafe fn path<'a>(start: *const c_char, name: &'static str) -> Fallible<&'a Path> {
    // SAFETY: the caller's promise.
    let string = unsafe { c_string(start, name) }?;
    #[cfg(unix)]
    let path =
        Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(string.to_bytes()));
    #[cfg(not(unix))]
    let path = string.to_str().ok();
    valid(path.filter(|it| !it.is_empty()).map(Path::new), name)
}

/// Opens the cache in a folder, or starts one. That of an earlier release is converted. You free it with
/// `heaviside_cache_free`. A failure gives null.
///
/// # Safety
///
/// `folder` is null or a C string, and `cache` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_open(
    folder: *const c_char,
    cache: *mut *mut HeavisideCache,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(cache, "cache", || {
            let folder = path(folder, "folder")?.to_owned();
            Ok(HeavisideCache {
                cache: Arc::new(Cache::open(&folder)?),
                folder,
                batches: Mutex::default(),
            })
        })
    }
}

/// Commits what it can, and frees a cache. Its pools may outlive it. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_free(cache: Option<Box<HeavisideCache>>) {
    guarded(|| cache.map_or(Ok(()), |cache| cache.commit()));
}

/// Like `heaviside_translate_pipeline`, but takes the modules from the cache if it has them. It records
/// the pipeline, even one that fails, for the next `heaviside_cache_commit`. `key` may be null.
///
/// # Safety
///
/// Each pointer is null or valid, and `stages` has `count` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_prepare(
    cache: Option<&HeavisideCache>,
    translator: Option<&mut HeavisideTranslator>,
    stages: *const HeavisideStage,
    count: usize,
    key: *const HeavisideKey,
    pipeline: *mut *mut HeavisidePipeline,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(pipeline, "pipeline", || {
            let (cache, translator) = (valid(cache, "cache")?, valid(translator, "translator")?);
            let key = read_key(key)?;
            let prepared = lend_pipeline(stages, count, |guest| {
                let mut batch = cache.batches().pop().unwrap_or_default();
                let prepared = cache.cache.prepare_with_key(
                    &mut translator.0,
                    guest.stages(),
                    key,
                    &mut batch,
                );
                cache.batches().push(batch);
                prepared
            })?;
            Ok(HeavisidePipeline(prepared.into_pipeline()?))
        })
    }
}

/// Writes what has been prepared, which then survives a kill of the process. After a failure, as on a
/// full disk, it is kept for another try.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_commit(cache: Option<&HeavisideCache>) -> HeavisideStatus {
    guarded(|| valid(cache, "cache")?.commit())
}

/// Takes notice of what other processes have written.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_refresh(cache: Option<&HeavisideCache>) -> HeavisideStatus {
    guarded(|| Ok(valid(cache, "cache")?.cache.refresh()?))
}

/// Keeps a translator's profile and options, so that `heaviside warm --host saved` can make exactly
/// what you will ask for.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_save_settings(
    cache: Option<&HeavisideCache>,
    translator: Option<&HeavisideTranslator>,
) -> HeavisideStatus {
    guarded(|| {
        Ok(valid(cache, "cache")?.cache.save_settings(&valid(translator, "translator")?.0)?)
    })
}

/// Makes a translator with the settings that were saved last, or gives null if there are none. You free
/// it with `heaviside_translator_free`.
///
/// # Safety
///
/// `translator` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_saved_settings(
    cache: Option<&HeavisideCache>,
    translator: *mut *mut HeavisideTranslator,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(translator, null_mut(), "translator")?;
        let Some(saved) = valid(cache, "cache")?.cache.saved_settings()? else { return Ok(()) };
        sized::put(translator, Box::into_raw(Box::new(HeavisideTranslator(saved))), "translator")
    })
}

/// Sets the size, at first 1 GiB, above which later writes remove the results that no program has open
/// and that are not for the saved settings. Recordings are never removed.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_set_size_limit(
    cache: Option<&HeavisideCache>,
    bytes: u64,
) -> HeavisideStatus {
    guarded(|| valid(cache, "cache").map(|it| it.cache.set_size_limit(bytes)))
}

/// Keeps the data of a `VkPipelineCache`, with a checksum, under a UTF-8 name for the device.
///
/// # Safety
///
/// `device` is null or a C string, and `bytes` is null or has `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_set_driver_data(
    cache: Option<&HeavisideCache>,
    device: *const c_char,
    bytes: *const u8,
    length: usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let (device, data) = (text(device, "device")?, sized::bytes(bytes, length, "bytes")?);
        Ok(valid(cache, "cache")?.cache.set_driver_data(device, data)?)
    })
}

/// Writes what was kept for a device as `length` bytes, which is 0 if that is absent or damaged. Ask for
/// the length with a `capacity` of 0 first: then `bytes` may be null.
///
/// # Safety
///
/// `device` is null or a C string, `bytes` is null or has room for `capacity`, and `length` is null or
/// writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_driver_data(
    cache: Option<&HeavisideCache>,
    device: *const c_char,
    bytes: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let data = valid(cache, "cache")?.cache.driver_data(text(device, "device")?);
        sized::give(&data, bytes, capacity, length)
    })
}

/// Adds what the cache in another folder holds, and gives the number of recordings that were new.
///
/// # Safety
///
/// `folder` is null or a C string, and `added` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_merge(
    cache: Option<&HeavisideCache>,
    folder: *const c_char,
    added: *mut usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(added, 0, "added")?;
        let merged = valid(cache, "cache")?.cache.merge(path(folder, "folder")?)?;
        sized::put(added, merged.added, "added")
    })
}

/// Removes old results, and then drops damaged bytes and repeated records.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_cache_compact(cache: Option<&HeavisideCache>) -> HeavisideStatus {
    guarded(|| Ok(valid(cache, "cache")?.cache.compact()?))
}

/// What a cache holds, once every record has been checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideSurvey {
    /// The size of this struct.
    pub size: usize,
    /// The recorded pipelines.
    pub recordings: usize,
    /// Their stages, counted at each use.
    pub stages: usize,
    /// The modules of this translator, for any host and options.
    pub results: usize,
    /// The size of the folder's files.
    pub bytes: u64,
    /// The stretches that hold no whole record.
    pub damaged: usize,
}

/// Reads the whole cache in a folder, and changes nothing.
///
/// # Safety
///
/// `folder` is null or a C string, and `survey` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_cache_survey(
    folder: *const c_char,
    survey: *mut HeavisideSurvey,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let Survey { recordings, stages, results, bytes, damage, .. } =
            Survey::of(path(folder, "folder")?)?;
        let found =
            HeavisideSurvey { size: 0, recordings, stages, results, bytes, damaged: damage.len() };
        sized::write(survey, found, "survey")
    })
}
