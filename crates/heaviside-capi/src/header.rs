//! What a frontend can learn from a graphics program without translating it.

use heaviside::ProgramHeader;

use crate::status::{guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisideStatus, sized};

/// The header before the code of a graphics program. Its masks link the stages of a pipeline.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideProgramHeader {
    /// The size of this struct.
    pub size: usize,
    /// The `HEAVISIDE_STAGE_` that it names, or `HEAVISIDE_UNKNOWN`.
    pub stage: u32,
    /// The `HEAVISIDE_PART_` of that stage, or `HEAVISIDE_UNKNOWN`.
    pub part: u32,
    /// The mask of attributes that the program reads.
    pub inputs: [u32; 8],
    /// The mask of those that it writes. For vertex A with B, take the union of both.
    pub outputs: [u32; 8],
    /// Whether a geometry program emits points.
    pub emits_points: bool,
    /// Whether it is a passthrough geometry program, which also passes its inputs on.
    pub is_passthrough: bool,
    /// The words of patch data that a control program writes.
    pub patch_words: u32,
}

/// Reads the header from a program's first bytes: at least `HEAVISIDE_HEADER_BYTES` of them.
///
/// # Safety
///
/// `program` is null or has `length` bytes, and `header` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_program_header(
    program: *const u8,
    length: usize,
    header: *mut HeavisideProgramHeader,
) -> HeavisideStatus {
    guarded(|| {
        // SAFETY: the caller's promise.
        let bytes = unsafe { sized::bytes(program, length, "program") }?;
        let parsed = valid(ProgramHeader::parse(bytes), "length")?;
        let ours = HeavisideProgramHeader {
            size: size_of::<HeavisideProgramHeader>(),
            stage: parsed.role().map_or(HEAVISIDE_UNKNOWN, |(stage, _)| stage.code()),
            part: parsed.role().map_or(HEAVISIDE_UNKNOWN, |(_, part)| part.code()),
            inputs: parsed.inputs().words(),
            outputs: parsed.outputs().words(),
            emits_points: parsed.emits_points(),
            is_passthrough: parsed.is_passthrough(),
            patch_words: parsed.patch_words(),
        };
        // SAFETY: the caller's promise.
        unsafe { sized::write(header, ours, "header") }
    })
}
