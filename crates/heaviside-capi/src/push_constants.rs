//! Values that a frontend supplies with each draw.

use heaviside::{PushConstants, Stage};

use crate::status::{guarded, valid};
use crate::{HeavisideStatus, sized};

/// The push constants that all stages of a draw share. Start from `heaviside_push_constants_init`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisidePushConstants {
    /// The size of this struct.
    pub size: usize,
    /// The device address of the root of the page table, for `HEAVISIDE_TRAIT_PAGE_TABLE`.
    pub page_table: u64,
    /// The alpha test's reference.
    pub alpha_reference: f32,
    /// The point size register.
    pub point_size: f32,
    /// The width and height of the render area, in guest pixels.
    pub render_area: [f32; 2],
    /// How many host pixels of the targets make one guest pixel, along each axis.
    pub target_scale: f32,
    /// The same for each texture that is marked as scaled.
    pub texture_scale: f32,
    /// For each `HEAVISIDE_STAGE_`, 128 bits that mark scaled textures by their `scale_bit`.
    pub scaled_textures: [[u32; 4]; 6],
}

impl Default for HeavisidePushConstants {
    fn default() -> Self {
        let constants = PushConstants::default();
        Self {
            size: size_of::<Self>(),
            page_table: constants.page_table,
            alpha_reference: constants.alpha_reference,
            point_size: constants.point_size,
            render_area: constants.render_area,
            target_scale: constants.target_scale,
            texture_scale: constants.texture_scale,
            scaled_textures: [[0; 4]; 6],
        }
    }
}

impl HeavisidePushConstants {
    fn to_rust(self) -> PushConstants {
        let mut constants = PushConstants::default();
        constants.page_table = self.page_table;
        constants.alpha_reference = self.alpha_reference;
        constants.point_size = self.point_size;
        constants.render_area = self.render_area;
        constants.target_scale = self.target_scale;
        constants.texture_scale = self.texture_scale;
        for (&stage, words) in Stage::ALL.iter().zip(self.scaled_textures) {
            let mut marks = words.iter().rev().fold(0, |all, &word| all << 32 | u128::from(word));
            while marks != 0 {
                constants.mark_scaled(stage, marks.trailing_zeros() as u8);
                marks &= marks - 1;
            }
        }
        constants
    }
}

/// Fills in push constants with every size and scale at 1.
///
/// # Safety
///
/// `constants` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_push_constants_init(
    constants: *mut HeavisidePushConstants,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(constants, Default::default(), "constants") })
}

/// Writes the first `length` bytes of the block that shaders read, for `vkCmdPushConstants`. The
/// block has `HEAVISIDE_PUSH_CONSTANT_BYTES`.
///
/// # Safety
///
/// `constants` is null or as large as it says, and `bytes` is null or has room for `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_push_constants_encode(
    constants: *const HeavisidePushConstants,
    bytes: *mut u8,
    length: usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let block = sized::read(constants, "constants")?.to_rust().to_bytes();
        let place = valid(std::ptr::NonNull::new(bytes), "bytes")?;
        place.as_ptr().copy_from(valid(block.get(..length), "length")?.as_ptr(), length);
        Ok(())
    })
}
