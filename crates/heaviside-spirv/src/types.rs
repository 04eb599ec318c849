//! Types and constants. The basic types have the same ids in every module.

use arrayvec::ArrayVec;
use spirv::{Decoration, Op as Spv, StorageClass};

use crate::assembler::{Assembler, Id};
use crate::capabilities::{Need, Needs};
use crate::section::head;

pub const VOID: Id = 1;
pub const BOOL: Id = 2;
/// This and the next two are each followed by their three vectors.
pub const UINT: Id = 3;
pub const FLOAT: Id = 7;
pub const SINT: Id = 11;
pub const ULONG: Id = 15;
pub const DOUBLE: Id = 16;
pub const UBYTE: Id = 17;
pub const USHORT: Id = 18;
const BASIC_TYPES: usize = 19;
/// The extended instruction set.
pub const GLSL: Id = 19;
pub const MAIN: Id = 20;
pub const MAIN_TYPE: Id = 21;
/// Nothing points to these two.
pub const HALF: Id = 22;
pub const HALVES: Id = 23;
pub const FIRST_FREE_ID: Id = 24;

pub const PAIR: Id = vector(UINT, 2);

/// The vector of 1 to 4 components of a 32-bit type. That of one is the type itself.
pub const fn vector(scalar: Id, components: usize) -> Id {
    scalar + components as Id - 1
}

macro_rules! declarations {
    ($($op:ident $($operand:expr),*;)*) => {
        &[$(head(Spv::$op, 1 + [$($operand),*].len()), $($operand,)*)*]
    };
}

/// The types that every module declares.
pub const COMMON: &[u32] = declarations! {
    TypeVoid VOID;
    TypeBool BOOL;
    TypeFunction MAIN_TYPE, VOID;
    TypeInt UINT, 32, 0;
    TypeVector vector(UINT, 2), UINT, 2;
    TypeVector vector(UINT, 3), UINT, 3;
    TypeVector vector(UINT, 4), UINT, 4;
    TypeFloat FLOAT, 32;
    TypeVector vector(FLOAT, 2), FLOAT, 2;
    TypeVector vector(FLOAT, 3), FLOAT, 3;
    TypeVector vector(FLOAT, 4), FLOAT, 4;
    TypeInt SINT, 32, 1;
    TypeVector vector(SINT, 2), SINT, 2;
    TypeVector vector(SINT, 3), SINT, 3;
    TypeVector vector(SINT, 4), SINT, 4;
};

/// The basic types that come with a capability.
pub fn optional(needs: Needs) -> ArrayVec<u32, 22> {
    const TYPES: [(Need, &[u32]); 5] = [
        (Need::Int64, declarations! { TypeInt ULONG, 64, 0; }),
        (Need::Float64, declarations! { TypeFloat DOUBLE, 64; }),
        (Need::Float16, declarations! { TypeFloat HALF, 16; TypeVector HALVES, HALF, 2; }),
        (Need::Int8, declarations! { TypeInt UBYTE, 8, 0; }),
        (Need::Int16, declarations! { TypeInt USHORT, 16, 0; }),
    ];
    let mut words = ArrayVec::new();
    for (_, declaration) in TYPES.iter().filter(|(need, _)| needs.has(*need)) {
        words.extend(declaration.iter().copied());
    }
    words
}

/// One more than the highest storage class below `PhysicalStorageBuffer`, which takes this place.
const DEVICE_CLASS: usize = StorageClass::StorageBuffer as usize + 1;
const RECENT_CONSTANTS: usize = 128;

/// What is declared already.
#[derive(Debug, Default)]
pub struct Declared {
    /// The pointers to basic types, by storage class.
    pointers: Vec<Id>,
    /// A direct-mapped cache of unsigned constants. A miss only costs a duplicate, which is legal.
    uints: Vec<(u32, Id)>,
    /// The offsets in the globals of the few declarations that [`Assembler::unique`] has made.
    unique: Vec<usize>,
    /// 0.0 and 1.0.
    unit_floats: [Id; 2],
}

impl Declared {
    pub fn reset(&mut self) {
        let Self { pointers, uints, unique, unit_floats } = self;
        pointers.clear();
        pointers.resize((DEVICE_CLASS + 1) * BASIC_TYPES, 0);
        uints.clear();
        uints.resize(RECENT_CONSTANTS, (0, 0));
        unique.clear();
        *unit_floats = [0; 2];
    }
}

impl Assembler {
    /// Declares a type.
    pub fn declare(&mut self, op: Spv, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.put_list(op, [id], operands);
        id
    }

    /// Declares a type, unless an earlier call has. SPIR-V allows only aggregates and pointers twice.
    pub fn unique(&mut self, op: Spv, operands: &[u32]) -> Id {
        let first = head(op, 2 + operands.len());
        let mut known = self.declared.unique.iter().map(|&offset| &self.globals[offset..]);
        if let Some(words) = known.find(|w| w[0] == first && w[2..].starts_with(operands)) {
            return words[1];
        }
        self.declared.unique.push(self.globals.end());
        self.declare(op, operands)
    }

    #[inline(always)]
    pub fn pointer(&mut self, class: StorageClass, ty: Id) -> Id {
        if ty as usize >= BASIC_TYPES {
            return self.new_pointer(class, ty);
        }
        let place = (class as usize).min(DEVICE_CLASS) * BASIC_TYPES + ty as usize;
        if self.declared.pointers[place] == 0 {
            self.declared.pointers[place] = self.new_pointer(class, ty);
        }
        self.declared.pointers[place]
    }

    fn new_pointer(&mut self, class: StorageClass, ty: Id) -> Id {
        let id = self.id();
        self.globals.put(Spv::TypePointer, [id, class as u32, ty]);
        id
    }

    /// A new array type.
    pub fn array(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length);
        self.declare(Spv::TypeArray, &[element, length])
    }

    /// The interface block whose one member is `array`.
    pub fn block(&mut self, array: Id, stride: u32) -> Id {
        let block = self.declare(Spv::TypeStruct, &[array]);
        self.decorate(array, Decoration::ArrayStride, [stride]);
        self.decorate(block, Decoration::Block, []);
        self.decorate_member((block, 0), Decoration::Offset, [0]);
        block
    }

    /// A new 32-bit constant.
    pub fn constant(&mut self, ty: Id, bits: u32) -> Id {
        let id = self.id();
        self.globals.put(Spv::Constant, [ty, id, bits]);
        id
    }

    /// A new constant of any other form.
    pub fn constant_of(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.put_list(op, [ty, id], operands);
        id
    }

    /// A new 64-bit constant, or a pair of words.
    pub fn wide_constant(&mut self, ty: Id, bits: u64) -> Id {
        let words = [bits as u32, (bits >> 32) as u32];
        if ty == PAIR {
            let words = words.map(|word| self.uint(word));
            return self.constant_of(Spv::ConstantComposite, PAIR, &words);
        }
        self.constant_of(Spv::Constant, ty, &words)
    }

    #[inline]
    pub fn uint(&mut self, value: u32) -> Id {
        let place = value as usize % RECENT_CONSTANTS;
        match self.declared.uints[place] {
            (known, id) if known == value && id != 0 => id,
            _ => self.new_uint(value, place),
        }
    }

    fn new_uint(&mut self, value: u32, place: usize) -> Id {
        let id = self.constant(UINT, value);
        self.declared.uints[place] = (value, id);
        id
    }

    /// The floats 0 and 1.
    pub fn unit_floats(&mut self) -> [Id; 2] {
        if self.declared.unit_floats[0] == 0 {
            self.declared.unit_floats =
                [0f32, 1.0].map(|unit| self.constant(FLOAT, unit.to_bits()));
        }
        self.declared.unit_floats
    }
}
