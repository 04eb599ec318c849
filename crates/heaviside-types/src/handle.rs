//! Texture handles, and recipes that compute them from constant buffers.

use std::fmt;

/// A 32-bit word of a constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CbufSlot {
    /// The buffer's hardware index, below [`CbufSlot::BUFFERS`].
    pub buffer: u8,
    /// The offset in bytes.
    pub offset: u16,
}

impl CbufSlot {
    /// How many constant buffers a stage can address.
    pub const BUFFERS: u8 = 18;
    /// The most bytes that one can hold.
    pub const BUFFER_BYTES: u32 = 0x1_0000;

    /// The word `c[buffer][offset]`.
    pub const fn new(buffer: u8, offset: u16) -> Self {
        Self { buffer, offset }
    }

    /// The word `bytes` further on.
    #[must_use]
    pub const fn plus(self, bytes: u16) -> Self {
        Self::new(self.buffer, self.offset.wrapping_add(bytes))
    }
}

impl fmt::Display for CbufSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c[{:#x}][{:#x}]", self.buffer, self.offset)
    }
}

/// The word by which guest code names a texture and a sampler.
///
/// With [`LinkedSamplers`](crate::Switch::LinkedSamplers) the whole word indexes both pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub u32);

impl Handle {
    /// How many low bits index the texture pool. The rest index the sampler pool.
    pub const TEXTURE_BITS: u32 = 20;

    /// The place in the texture pool.
    pub const fn texture(self) -> u32 {
        self.0 & ((1 << Self::TEXTURE_BITS) - 1)
    }

    /// The place in the sampler pool.
    pub const fn sampler(self) -> u32 {
        self.0 >> Self::TEXTURE_BITS
    }
}

/// A constant buffer word that contributes `(word << shift) & mask` to a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HandlePart {
    /// The word for element 0.
    pub slot: CbufSlot,
    /// The bytes from one element's word to the next one's; 0 if all elements share the word.
    pub stride: u16,
    /// A left shift, below 32.
    pub shift: u8,
    /// The bits kept after the shift.
    pub mask: u32,
}

impl HandlePart {
    /// The whole word at `slot`.
    pub const fn word(slot: CbufSlot) -> Self {
        Self { slot, stride: 0, shift: 0, mask: u32::MAX }
    }
}

/// How to compute a handle, or an array of handles: the OR of up to two words and a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HandleRecipe {
    /// The words. If there is only one, it comes first.
    pub parts: [Option<HandlePart>; 2],
    /// Bits that are always set.
    pub constant: u32,
}

impl HandleRecipe {
    /// The recipe with these parts.
    pub const fn new(parts: [Option<HandlePart>; 2], constant: u32) -> Self {
        Self { parts, constant }
    }

    /// The handle that is stored whole at `slot`.
    pub const fn word(slot: CbufSlot) -> Self {
        Self::new([Some(HandlePart::word(slot)), None], 0)
    }

    /// The recipe for one element of the array.
    #[must_use]
    pub fn element(&self, index: u32) -> Self {
        let step = |part: HandlePart| HandlePart {
            slot: part.slot.plus(part.stride.wrapping_mul(index as u16)),
            stride: 0,
            ..part
        };
        Self::new(self.parts.map(|part| part.map(step)), self.constant)
    }

    /// The handle of element 0, given a way to read constant buffers.
    ///
    /// ```
    /// # use heaviside_types::{CbufSlot, HandleRecipe};
    /// let recipe = HandleRecipe::word(CbufSlot::new(2, 0x20));
    /// let handle = recipe.evaluate(|_slot| 0x0030_0007);
    /// assert_eq!((handle.texture(), handle.sampler()), (7, 3));
    /// ```
    pub fn evaluate(&self, mut read: impl FnMut(CbufSlot) -> u32) -> Handle {
        Handle(self.parts.iter().flatten().fold(self.constant, |handle, part| {
            handle | read(part.slot).wrapping_shl(part.shift.into()) & part.mask
        }))
    }
}

/// The textures that an instruction may reach, as a question to the environment names them.
///
/// A question names the recipe and not the handle, so its answer outlives the draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureSource {
    /// Elements 0 to `count - 1` of a recipe. Most often `count` is 1.
    Recipe {
        /// How to compute the handles.
        recipe: HandleRecipe,
        /// How many there are.
        count: u32,
    },
    /// Any texture of the pool: the handle is only known at run time.
    Pool,
}

impl TextureSource {
    /// The handles, given a way to read constant buffers, or `None` for the pool.
    pub fn handles(
        &self,
        mut read: impl FnMut(CbufSlot) -> u32,
    ) -> Option<impl Iterator<Item = Handle>> {
        let Self::Recipe { recipe, count } = *self else { return None };
        Some((0..count).map(move |index| recipe.element(index).evaluate(&mut read)))
    }
}
