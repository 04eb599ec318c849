//! What a frontend says about textures.

use arrayvec::ArrayVec;
use heaviside::{TextureFacts, TextureSource};

use crate::status::{guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisideStatus, sized};

/// How many answers are kept without allocating.
const MAX_INLINE_ANSWERS: usize = 64;

/// What the textures of a source have in common. It arrives filled with defaults.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideTextureFacts {
    /// The size of this struct, which the library sets. Write nothing beyond it.
    pub size: usize,
    /// Their `HEAVISIDE_TEXTURE_` type, or `HEAVISIDE_UNKNOWN` if they differ.
    pub texture_type: u32,
    /// Their `HEAVISIDE_FORMAT_`, or `HEAVISIDE_UNKNOWN` if they differ or have another.
    pub format: u32,
    /// Bit n says that some of them hold the `HEAVISIDE_KIND_` n.
    pub kinds: u32,
    /// Whether they are sampled by texel, and not from 0 to 1.
    pub is_rectangle: bool,
}

impl HeavisideTextureFacts {
    pub(crate) fn new(facts: TextureFacts) -> Self {
        Self {
            size: size_of::<Self>(),
            texture_type: facts.texture_type.map_or(HEAVISIDE_UNKNOWN, |it| it.code()),
            format: facts.format.map_or(HEAVISIDE_UNKNOWN, |it| it.code()),
            kinds: facts.kinds.bits(),
            is_rectangle: facts.is_rectangle,
        }
    }
}

/// Fills in what `count` entries of the guest's texture pool have in common. Each has eight words, and
/// an empty one has no say.
///
/// # Safety
///
/// `descriptors` is null or has `8 * count` words, and `facts` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_texture_facts_decode(
    descriptors: *const u32,
    count: usize,
    facts: *mut HeavisideTextureFacts,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        valid((!descriptors.is_null()).then_some(()), "descriptors")?;
        let each =
            (0..count).map(|place| descriptors.cast::<[u32; 8]>().add(place).read_unaligned());
        let common = each.filter_map(TextureFacts::of_descriptor).collect();
        sized::write(facts, HeavisideTextureFacts::new(common), "facts")
    })
}

/// The answers so far, so that each source is asked about once.
#[derive(Default)]
pub(crate) struct Described {
    first: ArrayVec<(TextureSource, TextureFacts), MAX_INLINE_ANSWERS>,
    rest: Vec<(TextureSource, TextureFacts)>,
}

impl Described {
    pub(crate) fn get_or(
        &mut self,
        source: &TextureSource,
        ask: impl FnOnce() -> TextureFacts,
    ) -> TextureFacts {
        if let Some(&(_, facts)) = self.first.iter().chain(&self.rest).find(|it| it.0 == *source) {
            return facts;
        }
        let facts = ask();
        self.rest.extend(self.first.try_push((*source, facts)).err().map(|it| it.element()));
        facts
    }
}
