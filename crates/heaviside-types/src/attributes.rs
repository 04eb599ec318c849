//! The address space through which stages pass values.

use std::fmt;

/// One 32-bit component in attribute space, the `a[...]` of the disassembly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute(u8);

impl Attribute {
    /// The primitive's number within the draw.
    pub const PRIMITIVE_ID: Self = Self::at(0x60);
    /// The render target layer.
    pub const LAYER: Self = Self::at(0x64);
    /// The viewport's index.
    pub const VIEWPORT: Self = Self::at(0x68);
    /// The size of a point.
    pub const POINT_SIZE: Self = Self::at(0x6c);
    /// The first of the position's four components.
    pub const POSITION: Self = Self::at(0x70);
    /// The first component of 32 generic vectors.
    pub const GENERIC: Self = Self::at(0x80);
    /// The first component of four legacy colours: diffuse and specular, front then back.
    pub const LEGACY_COLOR: Self = Self::at(0x280);
    /// The first of eight clip distances.
    pub const CLIP_DISTANCE: Self = Self::at(0x2c0);
    /// The first of a point sprite's two coordinates.
    pub const POINT_COORD: Self = Self::at(0x2e0);
    /// The legacy fog coordinate.
    pub const LEGACY_FOG: Self = Self::at(0x2e8);
    /// The first of two tessellation coordinates.
    pub const TESS_COORD: Self = Self::at(0x2f0);
    /// The instance's number, without the base instance.
    pub const INSTANCE_ID: Self = Self::at(0x2f8);
    /// The vertex's number, with the base vertex.
    pub const VERTEX_ID: Self = Self::at(0x2fc);
    /// The first component of ten legacy texture coordinates.
    pub const LEGACY_TEX_COORD: Self = Self::at(0x300);
    /// The set of viewports that a primitive goes to.
    pub const VIEWPORT_MASK: Self = Self::at(0x3a0);
    /// All ones in a fragment of a front face.
    pub const FRONT_FACING: Self = Self::at(0x3fc);

    /// The component that holds byte `address`. Addresses wrap at 0x400.
    pub const fn at(address: u16) -> Self {
        Self((address >> 2) as u8)
    }

    /// The component at four times `index`.
    pub const fn from_index(index: u8) -> Self {
        Self(index)
    }

    /// A component, 0 to 3, of a generic vector, 0 to 31.
    pub const fn generic(location: u8, component: u8) -> Self {
        Self::GENERIC.plus(location % 32 * 4 + component % 4)
    }

    /// The address divided by four.
    pub const fn index(self) -> u8 {
        self.0
    }

    /// What it reads as if nothing supplies it: 1.0 for the w of a vector, and otherwise zero.
    pub fn default_value(self) -> f32 {
        let is_vector = (Self::POSITION..Self::CLIP_DISTANCE).contains(&self)
            || (Self::LEGACY_TEX_COORD..Self::VIEWPORT_MASK).contains(&self);
        if is_vector && self.index() % 4 == 3 { 1.0 } else { 0.0 }
    }

    /// The address in bytes.
    pub const fn address(self) -> u16 {
        self.0 as u16 * 4
    }

    /// The attribute `count` components on.
    #[must_use]
    pub const fn plus(self, count: u8) -> Self {
        Self(self.0.wrapping_add(count))
    }

    /// The place of this attribute among the `count` that start at `first`.
    pub const fn within(self, first: Self, count: u8) -> Option<u8> {
        let place = self.0.wrapping_sub(first.0);
        if place < count { Some(place) } else { None }
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a[{:#x}]", self.address())
    }
}

/// A set of attributes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AttributeMask(pub(crate) [u32; 8]);

impl AttributeMask {
    /// No attribute.
    pub const NONE: Self = Self([0; 8]);
    /// Every attribute.
    pub const ALL: Self = Self([u32::MAX; 8]);

    /// The set in which bit `n` of word `w` stands for the attribute with index `32 * w + n`.
    pub const fn from_words(words: [u32; 8]) -> Self {
        Self(words)
    }

    /// The inverse of [`from_words`](Self::from_words).
    pub const fn words(&self) -> [u32; 8] {
        self.0
    }

    /// Whether the set holds `attribute`.
    pub const fn contains(&self, attribute: Attribute) -> bool {
        self.0[attribute.0 as usize / 32] >> (attribute.0 % 32) & 1 != 0
    }

    /// Adds `attribute`.
    pub const fn insert(&mut self, attribute: Attribute) {
        self.0[attribute.0 as usize / 32] |= 1 << (attribute.0 % 32);
    }

    /// A bit for each component of the four-component vector that holds `attribute`.
    pub const fn components(&self, attribute: Attribute) -> u8 {
        (self.0[attribute.0 as usize / 32] >> (attribute.0 % 32 / 4 * 4) & 0xf) as u8
    }

    /// The attributes in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// The members, by rising address.
    pub fn iter(&self) -> impl Iterator<Item = Attribute> + use<> {
        let (mut words, mut word) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(word)? == 0 {
                word += 1;
            }
            let bit = words[word].trailing_zeros();
            words[word] &= words[word] - 1;
            Some(Attribute(word as u8 * 32 + bit as u8))
        })
    }
}

impl FromIterator<Attribute> for AttributeMask {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut mask = Self::NONE;
        attributes.into_iter().for_each(|attribute| mask.insert(attribute));
        mask
    }
}

impl fmt::Debug for AttributeMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
