//! Values that a frontend supplies after translation.

use crate::Stage;

/// The push constants of a draw or dispatch, in one block that all its stages share.
///
/// A module reads the first [`push_constant_bytes`](crate::Reflection::push_constant_bytes) of
/// [`to_bytes`](Self::to_bytes). Later releases only add fields at the end, which a module reads
/// only if the frontend has asked for something as new.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PushConstants {
    /// The device address of the root of the [page table](page_table).
    pub page_table: u64,
    /// The alpha test's reference.
    pub alpha_reference: f32,
    /// The point size register.
    pub point_size: f32,
    /// The width and height of the render area, in guest pixels.
    pub render_area: [f32; 2],
    /// How many host pixels of the current targets make one guest pixel, along each axis.
    pub target_scale: f32,
    /// The same for each texture that is marked as scaled.
    pub texture_scale: f32,
    scaled: [[u32; 4]; 5],
}

impl PushConstants {
    /// The size of the whole block.
    pub const BYTES: usize = 112;
    /// The offset of [`page_table`](Self::page_table).
    pub const PAGE_TABLE: u16 = 0;
    /// The offset of [`alpha_reference`](Self::alpha_reference).
    pub const ALPHA_REFERENCE: u16 = 8;
    /// The offset of [`point_size`](Self::point_size).
    pub const POINT_SIZE: u16 = 12;
    /// The offset of [`render_area`](Self::render_area).
    pub const RENDER_AREA: u16 = 16;
    /// The offset of [`target_scale`](Self::target_scale).
    pub const TARGET_SCALE: u16 = 24;
    /// The offset of [`texture_scale`](Self::texture_scale).
    pub const TEXTURE_SCALE: u16 = 28;
    /// How many textures of one stage can be scaled.
    pub const SCALE_BITS: u32 = 128;

    /// The offset of the [`SCALE_BITS`](Self::SCALE_BITS) bits that mark a stage's scaled textures.
    pub const fn scaled_textures(stage: Stage) -> u16 {
        32 + 16 * Self::row(stage) as u16
    }

    /// Marks the texture with this [`scale_bit`](crate::Texture::scale_bit) as scaled.
    pub const fn mark_scaled(&mut self, stage: Stage, scale_bit: u8) {
        self.scaled[Self::row(stage)][scale_bit as usize / 32 % 4] |= 1 << (scale_bit % 32);
    }

    /// The block as the shaders read it.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let [width, height] = self.render_area;
        let floats = [
            self.alpha_reference,
            self.point_size,
            width,
            height,
            self.target_scale,
            self.texture_scale,
        ];
        let words = [self.page_table as u32, (self.page_table >> 32) as u32]
            .into_iter()
            .chain(floats.map(f32::to_bits))
            .chain(self.scaled.into_iter().flatten());
        let mut bytes = [0; Self::BYTES];
        for (place, word) in bytes.chunks_exact_mut(4).zip(words) {
            place.copy_from_slice(&word.to_le_bytes());
        }
        bytes
    }

    /// Compute never runs beside a vertex stage, so the two share a row.
    const fn row(stage: Stage) -> usize {
        stage as usize % 5
    }
}

impl Default for PushConstants {
    fn default() -> Self {
        Self {
            page_table: 0,
            alpha_reference: 0.0,
            point_size: 1.0,
            render_area: [1.0; 2],
            target_scale: 1.0,
            texture_scale: 1.0,
            scaled: [[0; 4]; 5],
        }
    }
}

/// The table through which a shader follows a raw guest pointer on a host with device addresses.
///
/// It has two levels, each an array of 64-bit device addresses in which 0 means unmapped. An entry
/// of the root points to a leaf, and an entry of a leaf to the host copy of one guest page. The root
/// and the pages must be aligned to 16 bytes. An unmapped address reads zero and drops writes.
pub mod page_table {
    /// The width of a guest address. Anything higher is unmapped.
    pub const ADDRESS_BITS: u32 = 40;
    /// The low bits of an address, which are the offset within a page.
    pub const PAGE_BITS: u32 = 12;
    /// The bits above those, which index a leaf. The rest index the root.
    pub const LEAF_BITS: u32 = 14;
    /// The size of a page.
    pub const PAGE_BYTES: u64 = 1 << PAGE_BITS;
    /// The entries of a leaf.
    pub const LEAF_ENTRIES: usize = 1 << LEAF_BITS;
    /// The entries of the root.
    pub const ROOT_ENTRIES: usize = 1 << (ADDRESS_BITS - LEAF_BITS - PAGE_BITS);

    /// The places in the root and in the leaf for a guest address.
    pub const fn indices(address: u64) -> Option<(usize, usize)> {
        if address >> ADDRESS_BITS != 0 {
            return None;
        }
        let page = (address >> PAGE_BITS) as usize;
        Some((page / LEAF_ENTRIES, page % LEAF_ENTRIES))
    }
}

/// The ids of the 32-bit specialization constants that
/// [`specialize_sizes`](crate::Options::specialize_sizes) makes. Each defaults to 1.
pub mod specialization {
    /// The workgroup's size along x, y and z.
    pub const WORKGROUP_SIZE: [u32; 3] = [0, 1, 2];
    /// The length of shared memory in 32-bit words, as the guest states it. The module sees to a
    /// length of 0, and to one that the host has no room for.
    pub const SHARED_WORDS: u32 = 3;
    /// The length of local memory, likewise.
    pub const LOCAL_WORDS: u32 = 4;
}
