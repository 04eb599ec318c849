//! Recipes for texture handles.

use std::ffi::c_void;

use heaviside::{CbufSlot, HandlePart, HandleRecipe, TextureSource};

use crate::status::{guarded, valid};
use crate::{HeavisideStatus, sized};

/// A constant buffer word that contributes `(word << shift) & mask` to a handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideHandlePart {
    /// The buffer's hardware index.
    pub buffer: u8,
    /// A left shift, below 32.
    pub shift: u8,
    /// The word's offset in bytes.
    pub offset: u16,
    /// The bits kept after the shift.
    pub mask: u32,
}

/// How to compute one handle: the OR of up to two words and a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideRecipe {
    /// The size of this struct.
    pub size: usize,
    /// How many of `parts` are in use.
    pub part_count: u32,
    /// Bits that are always set.
    pub constant: u32,
    /// The words.
    pub parts: [HeavisideHandlePart; 2],
    /// In an array, the bytes from each part's word to that of the next element, or 0 if all share it.
    pub strides: [u32; 2],
}

impl HeavisideRecipe {
    pub(crate) fn element(array: &HandleRecipe, index: u32) -> Self {
        let strides = array.parts.map(|it| it.map_or(0, |part| part.stride.into()));
        let recipe = array.element(index);
        let part = |HandlePart { slot, shift, mask, .. }| HeavisideHandlePart {
            buffer: slot.buffer,
            shift,
            offset: slot.offset,
            mask,
        };
        Self {
            size: size_of::<Self>(),
            part_count: recipe.parts.iter().flatten().count() as u32,
            constant: recipe.constant,
            parts: recipe.parts.map(|it| it.map(part).unwrap_or_default()),
            strides,
        }
    }

    fn checked(&self) -> Option<HandleRecipe> {
        let used = self.parts.get(..self.part_count as usize)?;
        let part = |&HeavisideHandlePart { buffer, shift, offset, mask }| HandlePart {
            slot: CbufSlot::new(buffer, offset),
            stride: 0,
            shift,
            mask,
        };
        Some(HandleRecipe::new([0, 1].map(|index| used.get(index).map(part)), self.constant))
    }
}

/// The textures that an instruction may reach.
#[derive(Debug)]
pub struct HeavisideTextureSource(pub(crate) TextureSource);

/// How many handles a source has. With 0, any texture of the pool may be reached.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_source_count(source: Option<&HeavisideTextureSource>) -> u32 {
    match source {
        Some(HeavisideTextureSource(TextureSource::Recipe { count, .. })) => *count,
        _ => 0,
    }
}

/// Fills in the recipe for one of a source's handles.
///
/// # Safety
///
/// `recipe` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_source_recipe(
    source: Option<&HeavisideTextureSource>,
    element: u32,
    recipe: *mut HeavisideRecipe,
) -> HeavisideStatus {
    guarded(|| {
        let found = match valid(source, "source")?.0 {
            TextureSource::Recipe { recipe, count } if element < count => {
                Some(HeavisideRecipe::element(&recipe, element))
            }
            _ => None,
        };
        // SAFETY: the caller's promise.
        unsafe { sized::write(recipe, valid(found, "element")?, "recipe") }
    })
}

/// Computes a handle. `read` gives the word at a byte offset of a constant buffer.
///
/// # Safety
///
/// `recipe` is null or as large as it says, and `read` can be called with `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_recipe_evaluate(
    recipe: *const HeavisideRecipe,
    read: Option<unsafe extern "C" fn(user: *mut c_void, buffer: u32, offset: u32) -> u32>,
    user: *mut c_void,
    handle: *mut u32,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let recipe = valid(sized::read(recipe, "recipe")?.checked(), "recipe.part_count")?;
        let read = valid(read, "read")?;
        let value = recipe.evaluate(|slot| read(user, slot.buffer.into(), slot.offset.into()));
        sized::put(handle, value.0, "handle")
    })
}
