//! A live draw or dispatch as a case.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};

use heaviside::{CompareFunction, ImageFormat, TextureType, Topology};
use heaviside_capture::{Buffer, DepthTest, Draw, Error, Request, Source, TextureShape, Work};

use crate::pipeline::lend_pipeline;
use crate::status::{Failure, Fallible, valid};
use crate::translator::create;
use crate::{
    HEAVISIDE_UNKNOWN, HeavisideDrawCall, HeavisideStage, HeavisideStatus, HeavisideText, sized,
};

/// A stage's constant buffer, by its hardware index.
pub const HEAVISIDE_CAPTURE_CONSTANTS: u32 = 0;
/// Guest memory. The offset is an address.
pub const HEAVISIDE_CAPTURE_MEMORY: u32 = 1;
/// What is bound for the vertex attribute whose location is the index.
pub const HEAVISIDE_CAPTURE_ATTRIBUTE: u32 = 2;
/// What is bound for the indices.
pub const HEAVISIDE_CAPTURE_INDICES: u32 = 3;
/// The texels of an entry of the texture pool, in the format of its shape and tightly packed: by level,
/// then layer or slice, row, column and sample.
pub const HEAVISIDE_CAPTURE_TEXTURE: u32 = 4;

/// A texture as its shaders see it: at the guest's size, and with compression, sRGB and swizzles decoded.
/// It comes to you as one plane of one texel.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideTextureShape {
    /// A `HEAVISIDE_TEXTURE_`.
    pub texture_type: u32,
    /// A `HEAVISIDE_FORMAT_`, or `HEAVISIDE_UNKNOWN` for depths as 32-bit floats.
    pub format: u32,
    /// Width, height, and depth or layers. A cube counts six layers.
    pub extent: [u32; 3],
    /// Its mip levels.
    pub levels: u32,
    /// The samples of a texel.
    pub samples: u32,
    /// Whether it is sampled by texel, and not from 0 to 1.
    pub is_rectangle: bool,
}

/// Guest addresses.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideMemoryRange {
    /// The first.
    pub address: u64,
    /// How many there are.
    pub bytes: u64,
}

/// A draw or a dispatch, and its data. Start from zeros. Targets start as zeros, and nothing is blended
/// or culled.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideCapture {
    /// The size of this struct.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Copies up to `count` bytes from `offset` of a `HEAVISIDE_CAPTURE_`. Returns how many there are:
    /// fewer where the buffer ends, or memory is not mapped. `stage` is only for constants. Required.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            buffer: u32,
            stage: u32,
            index: u32,
            offset: u64,
            bytes: *mut u8,
            count: usize,
        ) -> usize,
    >,
    /// Describes an entry of the texture pool, or returns false to have it read zero.
    pub texture: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            index: u32,
            shape: *mut HeavisideTextureShape,
        ) -> bool,
    >,
    /// Gives the eight words of an entry of the guest's sampler pool (TSC), or returns false.
    pub sampler:
        Option<unsafe extern "C" fn(user: *mut c_void, index: u32, words: *mut u32) -> bool>,
    /// Memory to take besides, for pointers that no constant buffer holds.
    pub ranges: *const HeavisideMemoryRange,
    /// How many there are.
    pub range_count: usize,
    /// The arguments of a draw, or null for a dispatch.
    pub call: *const HeavisideDrawCall,
    /// Each viewport's x, y, width and height. Without any, one covers the targets.
    pub viewports: *const f32,
    /// How many viewports there are.
    pub viewport_count: usize,
    /// The workgroups of a dispatch.
    pub groups: [u32; 3],
    /// The `HEAVISIDE_TOPOLOGY_` that a draw's vertices make, unless they make patches.
    pub topology: u32,
    /// The vertices of a patch.
    pub patch_vertices: u32,
    /// The width, height and layers of the targets, in guest pixels.
    pub extent: [u32; 3],
    /// The `HEAVISIDE_COMPARE_` of the depth test.
    pub depth_test: u32,
    /// What the depth target holds at first.
    pub depth_clear: f32,
    /// Whether there is one.
    pub has_depth: bool,
}

impl HeavisideCapture {
    /// # Safety
    ///
    /// Its pointers are null, or lead to as much as it says.
    unsafe fn request(&self, name: &str) -> Fallible<Request> {
        // SAFETY: the caller's promise.
        unsafe {
            let work = match self.call.is_null() {
                true => Work::Dispatch(self.groups),
                false => Work::Draw(self.draw()?.into()),
            };
            let mut request = Request::new(name, work);
            let ranges = sized::array(self.ranges, self.range_count, "capture.ranges")?;
            request
                .memory
                .extend(ranges.iter().map(|it| it.address..it.address.saturating_add(it.bytes)));
            Ok(request)
        }
    }

    /// # Safety
    ///
    /// As for [`request`](Self::request).
    unsafe fn draw(&self) -> Fallible<Draw> {
        // SAFETY: the caller's promise.
        let (call, viewports) = unsafe {
            let viewports =
                sized::array(self.viewports.cast(), self.viewport_count, "capture.viewports")?;
            (sized::read(self.call, "capture.call")?.checked()?, viewports)
        };
        let [width, height, layers] = self.extent;
        let mut draw = Draw::new(call, [width, height]);
        draw.topology = valid(Topology::from_code(self.topology), "capture.topology")?;
        (draw.patch_vertices, draw.layers, draw.viewports) =
            (self.patch_vertices, layers, viewports.to_vec());
        let compare = valid(CompareFunction::from_code(self.depth_test), "capture.depth_test")?;
        draw.depth = self.has_depth.then_some(DepthTest { clear: self.depth_clear, compare });
        Ok(draw)
    }
}

/// A capture whose callbacks are sound.
struct Callbacks {
    capture: HeavisideCapture,
    has_bad_shape: Cell<bool>,
}

impl Source for Callbacks {
    fn read(&self, buffer: Buffer, offset: u64, bytes: &mut [u8]) -> usize {
        let (buffer, stage, index) = match buffer {
            Buffer::Constants(stage, index) => {
                (HEAVISIDE_CAPTURE_CONSTANTS, stage.code(), index.into())
            }
            Buffer::Memory => (HEAVISIDE_CAPTURE_MEMORY, 0, 0),
            Buffer::Attribute(location) => (HEAVISIDE_CAPTURE_ATTRIBUTE, 0, location.into()),
            Buffer::Indices => (HEAVISIDE_CAPTURE_INDICES, 0, 0),
            Buffer::Texture(index) => (HEAVISIDE_CAPTURE_TEXTURE, 0, index),
            _ => return 0,
        };
        let HeavisideCapture { user, read: Some(read), .. } = self.capture else { return 0 };
        // SAFETY: the callback is sound, and `bytes` has that length.
        unsafe { read(user, buffer, stage, index, offset, bytes.as_mut_ptr(), bytes.len()) }
    }

    fn texture(&self, index: u32) -> Option<TextureShape> {
        let mut theirs = HeavisideTextureShape {
            texture_type: TextureType::D2.code(),
            format: ImageFormat::Rgba8.code(),
            extent: [1; 3],
            levels: 1,
            samples: 1,
            is_rectangle: false,
        };
        // SAFETY: the callback is sound.
        unsafe { self.capture.texture?(self.capture.user, index, &mut theirs) }.then_some(())?;
        let format = ImageFormat::from_code(theirs.format);
        let texture_type = TextureType::from_code(theirs.texture_type)
            .filter(|_| format.is_some() || theirs.format == HEAVISIDE_UNKNOWN);
        self.has_bad_shape.update(|it| it || texture_type.is_none());
        let mut shape = TextureShape::new(texture_type?, format, theirs.extent);
        (shape.levels, shape.samples, shape.is_rectangle) =
            (theirs.levels, theirs.samples, theirs.is_rectangle);
        Some(shape)
    }

    fn sampler(&self, index: u32) -> Option<[u32; 8]> {
        let mut words = [0; 8];
        // SAFETY: the callback is sound, and writes no more than eight words.
        unsafe { self.capture.sampler?(self.capture.user, index, words.as_mut_ptr()) }
            .then_some(words)
    }
}

/// Turns a live draw or dispatch into a case with this name: one line of JSON, for a `.jsonl` file that
/// the `heaviside` program runs. It asks only for the bytes that the shaders' reflection names, and its
/// `notes` list what it could not keep. Call it before the GPU runs the work. A failure gives null.
///
/// # Safety
///
/// `name` is null or a C string, `stages` is as for `heaviside_translate_pipeline`, and `capture` is null
/// or as large as it says, as are its arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_capture(
    name: *const c_char,
    stages: *const HeavisideStage,
    count: usize,
    capture: *const HeavisideCapture,
    text: *mut *mut HeavisideText,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(text, "text", || {
            let name = valid((!name.is_null()).then(|| CStr::from_ptr(name)), "name")?;
            let capture = sized::read(capture, "capture")?;
            valid(capture.read, "capture.read")?;
            let request = capture.request(&name.to_string_lossy())?;
            let source = Callbacks { capture, has_bad_shape: false.into() };
            let made = lend_pipeline(stages, count, |guest| request.capture(guest, &source))?;
            valid((!source.has_bad_shape.get()).then_some(()), "the shape of a texture")?;
            HeavisideText::new(made.map_err(failure)?.line)
        })
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Translation(error) => error.into(),
        Error::TooLarge(_) => Failure::Other(HeavisideStatus::OverLimit, error.to_string()),
        _ => Failure::Other(HeavisideStatus::InvalidState, error.to_string()),
    }
}
