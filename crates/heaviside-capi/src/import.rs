//! The files of other emulators and of guest toolchains.

use std::ffi::{CString, c_char, c_void};
use std::fmt::Display;
use std::ptr::null;

use heaviside::{
    GuestDriver, NumberKind, NumberKinds, ProgramHeader, Stage, Topology, VertexInput,
};
use heaviside_cache::Worker;
use heaviside_import::{Found, Item, Search, Supplement, Text};

use crate::cache;
use crate::pool::User;
use crate::status::{Fallible, guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisidePool, HeavisideStatus, sized};

/// Answers for files that lack them. What a file does hold is never overridden. Start from
/// `heaviside_supplement_init`, where each number is `HEAVISIDE_UNKNOWN`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideSupplement {
    /// The size of this struct.
    pub size: usize,
    /// The header of a graphics dump that has none, or null: `HEAVISIDE_HEADER_BYTES` of it.
    pub header: *const u8,
    /// A `HEAVISIDE_DRIVER_`. By default NVN, which retail games use.
    pub driver: u32,
    /// Bit n says that textures of unknown format may hold `HEAVISIDE_KIND_` n. By default floats.
    pub texture_kinds: u32,
    /// The `HEAVISIDE_VERTEX_INPUT_` of attributes. By default floats.
    pub attribute_kind: u32,
    /// The `HEAVISIDE_KIND_` of colour targets. By default floats.
    pub target_kind: u32,
    /// The `HEAVISIDE_TOPOLOGY_` that reaches a lone program. By default triangles.
    pub topology: u32,
    /// The `HEAVISIDE_STAGE_` of a dump that has no header.
    pub stage: u32,
    /// The workgroup of a compute dump.
    pub workgroup: [u32; 3],
    /// Its shared memory. By default 48 KiB.
    pub shared_bytes: u32,
    /// Its local memory. By default 4 KiB.
    pub local_bytes: u32,
}

impl Default for HeavisideSupplement {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            header: null(),
            driver: HEAVISIDE_UNKNOWN,
            texture_kinds: HEAVISIDE_UNKNOWN,
            attribute_kind: HEAVISIDE_UNKNOWN,
            target_kind: HEAVISIDE_UNKNOWN,
            topology: HEAVISIDE_UNKNOWN,
            stage: HEAVISIDE_UNKNOWN,
            workgroup: [HEAVISIDE_UNKNOWN; 3],
            shared_bytes: HEAVISIDE_UNKNOWN,
            local_bytes: HEAVISIDE_UNKNOWN,
        }
    }
}

fn given<T>(code: u32, decode: fn(u32) -> Option<T>, name: &'static str) -> Fallible<Option<T>> {
    (code != HEAVISIDE_UNKNOWN).then(|| valid(decode(code), name)).transpose()
}

impl HeavisideSupplement {
    /// # Safety
    ///
    /// `header` is null or has a header's bytes.
    unsafe fn checked(&self) -> Fallible<Supplement> {
        let kinds = |bits| NumberKinds::from_bits(bits).filter(|it| !it.is_empty());
        let mut it = Supplement::default();
        // SAFETY: the caller's promise.
        it.header = unsafe { self.header.cast::<[u8; ProgramHeader::BYTES]>().as_ref() }.copied();
        it.driver = given(self.driver, GuestDriver::from_code, "supplement.driver")?;
        it.texture_kinds = given(self.texture_kinds, kinds, "supplement.texture_kinds")?;
        it.attribute_kind =
            given(self.attribute_kind, VertexInput::from_code, "supplement.attribute_kind")?;
        it.target_kind = given(self.target_kind, NumberKind::from_code, "supplement.target_kind")?;
        it.topology = given(self.topology, Topology::from_code, "supplement.topology")?;
        it.stage = given(self.stage, Stage::from_code, "supplement.stage")?;
        it.workgroup = Some(self.workgroup).filter(|sides| !sides.contains(&HEAVISIDE_UNKNOWN));
        [it.shared_bytes, it.local_bytes] = [self.shared_bytes, self.local_bytes]
            .map(|bytes| (bytes != HEAVISIDE_UNKNOWN).then_some(bytes));
        Ok(it)
    }
}

/// Fills in a supplement that gives nothing.
///
/// # Safety
///
/// `supplement` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_supplement_init(
    supplement: *mut HeavisideSupplement,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(supplement, HeavisideSupplement::default(), "supplement") })
}

/// What a message of an import is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum HeavisideMessage {
    /// A default stands for what a file lacks. Each is told once.
    Assumed = 0,
    /// Part of the input is passed over, and the rest is read.
    Warning = 1,
    /// A pipeline lacks state, did not translate, or was not built.
    Failed = 2,
    /// A file, or the rest of one, cannot be read.
    Unreadable = 3,
}

/// Takes one line of UTF-8, with no control characters, that is valid during the call. Several threads
/// call this at once.
pub type HeavisideReport =
    Option<unsafe extern "C" fn(user: *mut c_void, kind: HeavisideMessage, text: *const c_char)>;

#[derive(Clone, Copy)]
struct Reporter(HeavisideReport, User);

impl Reporter {
    fn tell(self, kind: HeavisideMessage, subject: impl Display, reason: impl Display) {
        let text = CString::new(Text(format_args!("{subject}: {reason}")).to_string());
        if let (Self(Some(report), user), Ok(text)) = (self, text) {
            // SAFETY: whoever started the import vouched for the callback.
            unsafe { report(user.0, kind, text.as_ptr()) }
        }
    }

    fn import(self, worker: &mut Worker, Found { path, item, .. }: Found) {
        use HeavisideMessage::*;
        let file = path.display();
        match item {
            Ok(Item::Pipeline(pipeline)) => match pipeline.missing {
                Some(missing) => self.tell(Failed, pipeline.name, missing),
                None => {
                    let stages = pipeline.stages.iter().map(|(stage, it)| (*stage, &**it as _));
                    let warmed = worker.warm(stages, pipeline.key);
                    warmed.err().into_iter().for_each(|it| self.tell(Failed, &pipeline.name, it));
                }
            },
            Ok(Item::Recording(index, packed)) => match packed
                .unpack()
                .map(|it| worker.rebuild(&it))
            {
                Ok(Ok(_)) => {}
                Ok(Err(failure)) => self.tell(Failed, format_args!("recording/{index}"), failure),
                Err(error) => self.tell(Warning, format_args!("recording/{index}"), error),
            },
            Ok(Item::Assumed(assumed)) => self.tell(Assumed, file, assumed),
            Ok(Item::Warning(warning)) => self.tell(Warning, file, warning),
            Ok(_) => self.tell(Warning, file, "cut short; using its whole records"),
            Err(error) => self.tell(Unreadable, file, error),
        }
    }
}

/// Queues, as a warm-up, the pipelines of a file, a folder, or a zip or tar archive: the caches of yuzu's
/// family, of Ryujinx and of Heaviside, dumps, and .dksh modules. Each is recorded with its emulator's
/// key, translated and built. This returns at once, and only `report` learns of faults in the input.
///
/// `supplement` and `report` may be null.
///
/// # Safety
///
/// `path` is null or a C string, `supplement` is null or valid, and `report` may be called with `user`
/// until the pool is idle or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pool_import(
    pool: Option<&HeavisidePool>,
    path: *const c_char,
    supplement: *const HeavisideSupplement,
    report: HeavisideReport,
    user: *mut c_void,
) -> HeavisideStatus {
    guarded(|| {
        // SAFETY: the caller's promise.
        let search = unsafe {
            let given = (!supplement.is_null()).then(|| sized::read(supplement, "supplement"));
            Search::new(
                cache::path(path, "path")?,
                &given.transpose()?.unwrap_or_default().checked()?,
            )
        };
        let (pool, reporter) = (valid(pool, "pool")?, Reporter(report, User(user)));
        let finds = search.without(&pool.folder);
        pool.pool.warm_up_with(
            finds.map(move |it| move |worker: &mut Worker| reporter.import(worker, it)),
        );
        Ok(())
    })
}
