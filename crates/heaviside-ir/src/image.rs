//! Accesses to textures and images.

use arrayvec::ArrayVec;
use heaviside_types::{NumberKind, TextureType};

use crate::{AtomicOp, Size, Ty, Value, Width};

/// A texture, by its place in [`Module::textures`](crate::Module::textures).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub u16);

/// What an access does, and the results that it has once its target is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// Filters: four components, or one with a depth reference.
    Sample,
    /// This component of four texels, or their comparisons.
    Gather(u8),
    /// The four components of a texel of a sampled texture.
    Fetch,
    /// The extents of a level, then the layers of an array. The level is explicit exactly if the
    /// texture is sampled and its type has levels.
    Size,
    /// The number of levels.
    Levels,
    /// The number of samples.
    Samples,
    /// Two floats: the level that a sample would use, and that level before clamping. The
    /// coordinates have no layer.
    Lod,
    /// The four components of a texel of a storage image.
    Read,
    /// Writes four components.
    Write,
    /// Updates a word, and gives the old one. A compare-exchange's second datum is the expected word.
    Atomic(AtomicOp),
}

impl ImageOp {
    /// Whether it needs a sampler, and takes its coordinates as floats.
    pub const fn is_filtered(self) -> bool {
        matches!(self, Self::Sample | Self::Gather(_) | Self::Lod)
    }

    /// Whether it changes the image.
    pub const fn is_update(self) -> bool {
        matches!(self, Self::Write | Self::Atomic(_))
    }
}

/// The texture that an access reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageTarget {
    /// The one that a guest handle names. Whatever its operation, such an access has four results,
    /// as the guest's registers receive them.
    Guest {
        /// The handle.
        handle: Value,
        /// The type that the coordinates are for. A query names none.
        expected: Option<TextureType>,
        /// Set if a storage image is seen as bytes, whatever its format.
        raw: Option<RawTexel>,
        /// Whether integer coordinates out of range go to the nearest texel.
        clamp: bool,
    },
    /// A descriptor.
    Bound {
        /// The binding.
        texture: TextureId,
        /// The kind of number that it holds.
        kind: NumberKind,
        /// The element, if the binding is an array. It may differ between threads.
        index: Option<Value>,
        /// The element of the sampler pool, if the binding is the texture pool and the access filters.
        sampler: Option<Value>,
    },
}

/// A view of an image as bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawTexel {
    /// How much is moved.
    pub width: Width,
    /// Whether x counts bytes, and not units of that width.
    pub in_bytes: bool,
}

/// How an access finds its mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// It has none, or a fragment's sample takes it from the derivatives of its coordinates.
    Implicit,
    /// The same, plus a float.
    Bias(Value),
    /// A float for a sample, otherwise an integer.
    Explicit(Value),
    /// From these derivatives along x and y, one for each coordinate and then `NONE`.
    Gradients([Value; 3], [Value; 3]),
}

/// One access, with all its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageAccess {
    /// What it does.
    pub op: ImageOp,
    /// What it reaches.
    pub target: ImageTarget,
    /// The coordinates, then the layer. A filtered access takes them all as floats.
    pub coords: ArrayVec<Value, 4>,
    /// The level.
    pub level: Level,
    /// A float below which an implicit level or one from gradients does not go.
    pub min_level: Option<Value>,
    /// A float to compare with.
    pub reference: Option<Value>,
    /// The sample of a multisample texel.
    pub sample: Option<Value>,
    /// Texel offsets: none, one for each coordinate, or for a gather four pairs. Once the target is
    /// bound they are constants, except for a gather's single pair.
    pub offsets: ArrayVec<Value, 8>,
    /// What an update writes.
    pub data: ArrayVec<Value, 4>,
    /// Whether a further, last result says that all the texels read were resident.
    pub sparse: bool,
}

impl ImageAccess {
    /// An access with no operands yet.
    pub const fn new(op: ImageOp, target: ImageTarget) -> Self {
        Self {
            op,
            target,
            coords: ArrayVec::new_const(),
            level: Level::Implicit,
            min_level: None,
            reference: None,
            sample: None,
            offsets: ArrayVec::new_const(),
            data: ArrayVec::new_const(),
            sparse: false,
        }
    }

    /// Whether it takes derivatives, and so depends on the other lanes of its quad.
    pub const fn is_convergent(&self) -> bool {
        matches!(
            (self.op, self.level),
            (ImageOp::Lod, _) | (ImageOp::Sample, Level::Implicit | Level::Bias(_))
        )
    }

    /// The sizes of its results, if `words` of them are words.
    pub fn result_sizes(&self, words: usize) -> ArrayVec<Size, 5> {
        std::iter::repeat_n(Size::B32, words).chain(self.sparse.then_some(Size::Bool)).collect()
    }

    /// Calls `visit` with each operand and the type in which it is read.
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value, Ty)) {
        let place = if self.op.is_filtered() { Ty::F32 } else { Ty::I32 };
        let mut texel = Ty::I32;
        match self.target {
            ImageTarget::Guest { handle, .. } => visit(handle, Ty::I32),
            ImageTarget::Bound { kind, index, sampler, .. } => {
                index.into_iter().chain(sampler).for_each(|index| visit(index, Ty::I32));
                if kind == NumberKind::Float {
                    texel = Ty::F32;
                }
            }
        }
        self.coords.iter().for_each(|&coord| visit(coord, place));
        match self.level {
            Level::Implicit => {}
            Level::Bias(level) | Level::Explicit(level) => visit(level, place),
            Level::Gradients(x, y) => {
                x.into_iter().chain(y).filter_map(Value::present).for_each(|d| visit(d, Ty::F32));
            }
        }
        self.min_level.into_iter().chain(self.reference).for_each(|float| visit(float, Ty::F32));
        self.sample.iter().chain(&self.offsets).for_each(|&integer| visit(integer, Ty::I32));
        self.data.iter().for_each(|&datum| visit(datum, texel));
    }

    /// Replaces each operand.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut apply = |value: &mut Value| *value = value.present().map_or(Value::NONE, &mut map);
        match &mut self.target {
            ImageTarget::Guest { handle, .. } => apply(handle),
            ImageTarget::Bound { index, sampler, .. } => {
                index.iter_mut().chain(sampler).for_each(&mut apply);
            }
        }
        match &mut self.level {
            Level::Implicit => {}
            Level::Bias(level) | Level::Explicit(level) => apply(level),
            Level::Gradients(x, y) => x.iter_mut().chain(y).for_each(&mut apply),
        }
        let optional = [&mut self.min_level, &mut self.reference, &mut self.sample];
        optional.into_iter().flatten().for_each(&mut apply);
        self.coords.iter_mut().chain(&mut self.offsets).chain(&mut self.data).for_each(apply);
    }
}
