//! What drivers get wrong. A row has a fault's bit, its name, and the drivers that have it on all
//! of their GPUs.

use crate::Features;

// `VkDriverId`
const AMD: u32 = 1;
const AMDVLK: u32 = 2;
const RADV: u32 = 3;
const NVIDIA: u32 = 4;
const INTEL_WINDOWS: u32 = 5;
const ANV: u32 = 6;
pub(crate) const QUALCOMM: u32 = 8;
pub(crate) const ARM: u32 = 9;
const SWIFTSHADER: u32 = 10;
const LAVAPIPE: u32 = 13;
pub(crate) const MOLTENVK: u32 = 14;
const SAMSUNG: u32 = 21;

macro_rules! quirks {
    ($($(#[doc = $doc:literal])* $bit:literal $name:ident on $drivers:expr;)*) => {
        bitflags::bitflags! {
            /// Faults of a driver that the translator steers around.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
            pub struct Quirks: u64 {
                $($(#[doc = $doc])* const $name = 1 << $bit;)*
            }
        }

        const DRIVERS: &[(Quirks, &[u32])] = &[$((Quirks::$name, &$drivers)),*];
    };
}

quirks! {
    /// A sum of two field extracts, one shifted up, is miscompiled: OR them.
    0 SUM_OF_HALVES on [NVIDIA];
    /// An indexed uniform read out of range does not give zero: test the bound in the shader.
    /// Only NVIDIA's GPUs before Turing have it.
    1 UNBOUNDED_UNIFORM_READS on [];
    /// Data is misread after a demote: demote at the end of the program.
    2 LATE_DEMOTE on [AMD, AMDVLK, SAMSUNG];
    /// A gather on a texel border picks the other texel: add 1/512 of a texel.
    3 GATHER_ROUNDING on [AMD, AMDVLK, RADV, ANV, INTEL_WINDOWS];
    /// Float clamps are wrong: use a minimum and a maximum.
    4 BROKEN_CLAMP on [INTEL_WINDOWS];
    /// `FrontFacing` can invert when used as a condition: pass it through a float.
    5 FRONT_FACING_AS_FLOAT on [INTEL_WINDOWS];
    /// Two typed views of one buffer binding fail: use one 32-bit view.
    6 NO_DESCRIPTOR_ALIASING on [QUALCOMM];
    /// Vector components cannot be indexed at run time: use selects.
    7 NO_DYNAMIC_COMPONENTS on [QUALCOMM];
    /// A gather cannot take four offsets: gather four times.
    8 NO_FOUR_OFFSET_GATHER on [MOLTENVK];
    /// Gather offsets and bit field operands must have exactly the signedness that Metal expects.
    9 STRICT_SIGNEDNESS on [MOLTENVK];
    /// Deep nesting overflows the driver's stack: keep control flow shallow.
    10 SHALLOW_NESTING on [MOLTENVK];
    /// Requests for denormal modes break other code: make none.
    11 BROKEN_FLOAT_CONTROLS on [QUALCOMM];
    /// On 64-bit floats `RoundEven` gets ties wrong, and `Trunc` large numbers: use neither.
    12 BROKEN_ROUND_EVEN_64 on [LAVAPIPE];
    /// A lane that has left a loop loses what it loaded there, unless a phi that cannot be removed
    /// passes it on: give each loop a second exit, behind a vote that always holds.
    13 PHIS_AFTER_LOOPS on [SWIFTSHADER];
    /// `Component` is ignored by `InterpolateAt` functions, or refused in tessellation stages: make
    /// each location one vector.
    14 VECTOR_VARYINGS on [SWIFTSHADER, MOLTENVK];
    /// Each operation that may not be contracted becomes a call that is not optimized: at fast
    /// precision let every stage contract, and leave it to `Invariant` that positions repeat.
    15 SLOW_NO_CONTRACTION on [MOLTENVK];
    /// The tessellator makes no lines: refuse a stage that wants them.
    16 NO_ISOLINES on [MOLTENVK];
    /// An extended product becomes a call that is not optimized: multiply 64-bit integers, if the
    /// host has them.
    17 SLOW_EXTENDED_PRODUCT on [MOLTENVK];
}

impl Quirks {
    /// The faults that the driver with this `VkDriverId` is known for, on all of its GPUs.
    pub fn of_driver(id: u32) -> Self {
        DRIVERS.iter().filter(|(_, drivers)| drivers.contains(&id)).map(|row| row.0).collect()
    }
}

impl Features {
    /// The features that the driver with this `VkDriverId` may offer, but is known to get wrong.
    pub fn broken_on(id: u32) -> Self {
        match id {
            QUALCOMM => {
                Self::INT64
                    | Self::INT64_ATOMICS
                    | Self::SCALED_VERTEX_FORMATS
                    | Self::PRESERVE_SPECIALS_16
                    | Self::PRESERVE_SPECIALS_32
                    | Self::PRESERVE_SPECIALS_64
                    | Self::FLOAT_CONTROLS2
            }
            // Float controls break NVIDIA's code for halves, and halves crash Intel's compiler.
            NVIDIA | INTEL_WINDOWS => Self::FLOAT16,
            // It crashes when asked for the residency of an ordinary image.
            LAVAPIPE => Self::SPARSE_RESIDENCY,
            _ => Self::empty(),
        }
    }
}
