//! The instruction set of NVIDIA's Maxwell GPUs, as the Tegra X1 has it.
//!
//! One table states every encoding. A row names the bit patterns of an operation's [`Form`]s and
//! the type and place of each field, in the order in which they are written. From that row come
//! the decoder's entries, a typed [view](views) of the word, the registers it [writes](Writes),
//! and its text in both directions. No other code in Heaviside knows a bit position.
//!
//! ```
//! use heaviside_isa::{Instruction, Reg, Source, View};
//!
//! let instruction = Instruction::decode(0x5c58_1000_0097_080a).unwrap();
//! let View::Fadd(add) = instruction.view() else { panic!("not an FADD") };
//! assert_eq!((add.d(), add.b(), add.ftz()), (Reg(10), Source::Reg(Reg(9)), true));
//! ```
//!
//! Code comes in groups of four 64-bit words, of which the first holds scheduling hints and is no
//! instruction. Addresses count bytes from the first such word.

#[macro_use]
mod row;

mod address;
mod decode;
mod effect;
mod extent;
pub mod field;
pub mod header;
mod modifier_facts;
pub mod modifiers;
mod operands;
mod system_register;
mod table;
mod text;
mod writes;

pub use address::{Address, instruction_words};
pub use decode::{ByForm, Classifier, Encoding, Form, Instruction, Pattern};
pub use effect::Effect;
pub use extent::Extent;
pub use field::Reserved;
pub use operands::{Cbuf, Guard, Pred, Reg, Source, Target};
pub use system_register::SystemRegister;
pub use table::{Opcode, View, views};
pub use text::{
    AssembleError, Assembly, LabelledListing, Listing, Script, Snippet, assemble, assemble_one,
    disassemble,
};
pub use writes::Writes;

/// The shared memory of a program that uses it, and is launched with none: the most that one can have.
pub const ASSUMED_SHARED_BYTES: u32 = 48 << 10;
/// The local memory of a thread that uses it, and is launched with none.
pub const ASSUMED_LOCAL_BYTES: u32 = 4 << 10;

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
