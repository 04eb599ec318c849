//! Writes a header, for programs that are assembled and not compiled.

use std::ops::Range;

use super::*;

/// A header in the making. Attributes are given as ranges of byte addresses.
///
/// ```
/// use heaviside_isa::header::{Header, PixelInput, ShaderType};
///
/// let header = Header::builder(ShaderType::Fragment)
///     .inputs(0x7c..0x80)
///     .pixel_inputs(0x80..0x88, PixelInput::Constant)
///     .color_mask(0xf)
///     .build();
/// assert_eq!(header.inputs()[..2], [1 << 31, 0b11]);
/// assert_eq!(header.pixel_input(0x21), PixelInput::Constant);
/// assert_eq!(Header::parse(&header.to_bytes()), Some(header));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct HeaderBuilder(Header);

impl Header {
    /// Starts the header of a program that reads and writes nothing.
    pub fn builder(shader_type: ShaderType) -> HeaderBuilder {
        let is_fragment = shader_type == ShaderType::Fragment;
        HeaderBuilder(Self::default())
            .set(LAYOUT, if is_fragment { 2 } else { 1 })
            .set(VERSION, 3)
            .set(SHADER_TYPE, shader_type as u32)
            .set(MULTIPLE_TARGETS, is_fragment.into())
    }
}

impl From<Header> for HeaderBuilder {
    fn from(header: Header) -> Self {
        Self(header)
    }
}

/// The numbers of the components at `addresses`, as far as the maps reach.
fn components(addresses: Range<u16>) -> impl Iterator<Item = u8> {
    (0..0xf0).filter(move |&index| addresses.contains(&(u16::from(index) * 4)))
}

impl HeaderBuilder {
    pub(super) fn set(mut self, (first, count): Place, value: u32) -> Self {
        for bit in 0..count {
            let (word, shift) = (&mut self.0.0[(first + bit) as usize / 32], (first + bit) % 32);
            *word = *word & !(1 << shift) | (value >> bit & 1) << shift;
        }
        self
    }

    fn mark(self, map: u32, index: u8) -> Self {
        self.set((map + u32::from(index), 1), 1)
    }

    /// Adds attributes that the program reads. Varyings get perspective correction.
    pub fn inputs(self, addresses: Range<u16>) -> Self {
        if self.0.shader_type() == Some(ShaderType::Fragment) {
            return self.pixel_inputs(addresses, PixelInput::Perspective);
        }
        components(addresses).fold(self, |header, index| header.mark(INPUT_MAP, index))
    }

    /// Adds attributes that a fragment program reads, and says how its varyings arrive.
    pub fn pixel_inputs(self, addresses: Range<u16>, how: PixelInput) -> Self {
        components(addresses).fold(self, |header, index| match pixel_input_place(index) {
            Some(place) => header.set(place, how as u32),
            None if index < 32 => header.mark(INPUT_MAP, index),
            None if PIXEL_SYSTEM_INDICES.contains(&index) => {
                header.mark(PIXEL_SYSTEM_VALUES, index - PIXEL_SYSTEM_INDICES.start)
            }
            None => header,
        })
    }

    /// Adds attributes that a program other than a fragment program writes.
    pub fn outputs(self, addresses: Range<u16>) -> Self {
        components(addresses).fold(self, |header, index| header.mark(OUTPUT_MAP, index))
    }

    /// Sets [`Header::color_mask`].
    pub fn color_mask(self, mask: u32) -> Self {
        self.set(COLOR_MASK, mask)
    }

    /// Clears [`Header::multiple_targets`].
    pub fn single_target(self) -> Self {
        self.set(MULTIPLE_TARGETS, 0)
    }

    /// Sets [`Header::writes_sample_mask`].
    pub fn writes_sample_mask(self) -> Self {
        self.set(WRITES_SAMPLE_MASK, 1)
    }

    /// Sets [`Header::writes_depth`].
    pub fn writes_depth(self) -> Self {
        self.set(WRITES_DEPTH, 1)
    }

    /// Sets [`Header::local_memory_bytes`].
    pub fn local_memory_bytes(self, bytes: u32) -> Self {
        self.set(LOCAL_LOW_BYTES, bytes)
    }

    /// Sets [`Header::call_stack_bytes`].
    pub fn call_stack_bytes(self, bytes: u32) -> Self {
        self.set(CALL_STACK_BYTES, bytes)
    }

    /// Sets [`Header::patch_attributes`].
    pub fn patch_attributes(self, count: u32) -> Self {
        self.set(PATCH_ATTRIBUTES, count)
    }

    /// Sets [`Header::threads_per_primitive`].
    pub fn threads_per_primitive(self, count: u32) -> Self {
        self.set(THREADS_PER_PRIMITIVE, count)
    }

    /// Says what a geometry program emits.
    pub fn emits(self, topology: OutputTopology, max_vertices: u32) -> Self {
        self.set(OUTPUT_TOPOLOGY, topology as u32).set(MAX_OUTPUT_VERTICES, max_vertices)
    }

    /// Sets [`Header::stream_mask`].
    pub fn stream_mask(self, mask: u32) -> Self {
        self.set(STREAM_MASK, mask)
    }

    /// Sets [`Header::is_passthrough`].
    pub fn passthrough(self) -> Self {
        self.set(PASSTHROUGH, 1)
    }

    /// The header.
    pub fn build(self) -> Header {
        self.0
    }
}
