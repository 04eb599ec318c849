//! Heaviside's intermediate representation: structured SSA in one flat array.
//!
//! # Instructions and values
//!
//! A [`Function`] is a list of 16-byte [`Inst`]s in program order, and a [`Value`] is the index of
//! the instruction that defines it. There are no use lists, and nothing is ever inserted or
//! replaced: a pass copies the function. So no value forwards to another.
//!
//! A value has a [`Size`] and no type. The *operation* says whether it reads a float or an integer,
//! and there are no casts: the back end picks types from the [`Usage`] of each value.
//!
//! An operation with several results defines no value itself. It is followed directly by one
//! [`Op::Result`] for each, so result `n` of `v` is the value `v + 1 + n`.
//!
//! A constant has no position. It lies somewhere before its first use, is visible everywhere, and is
//! ignored by every rule about what follows what.
//!
//! # Control flow
//!
//! Markers between the other instructions open and close *regions*:
//!
//! ```text
//! if c              switch s            loop
//!     ...           case 1, 2               <header phis>
//! else                  ...                 ...  break  ...  continue  ...
//!     ...           default             continuing
//! end                   ...                 <phis>
//! <phis>            end                     ...
//!                   <phis>              end
//!                                       <phis>
//! ```
//!
//! `else` is optional. The last case of a switch is its default, and no case falls into the next.
//! `break` and `continue` refer to the innermost loop, even from within a switch. The end of a loop's
//! body continues, and the end of its `continuing` section, which is straight-line code, goes back
//! to the header. After `break`, `continue`, `return` or `kill`, or an `end` that nothing reaches,
//! only the marker that closes the region may follow.
//!
//! A value is visible from its definition to the end of its region, and leaves only through a phi.
//! A loop's header phis are also visible in its `continuing` section, but the rest of its body is
//! not. A phi has an operand for each edge that reaches its join, in program order: the edge that
//! skips an `if` without `else` comes second. A header phi has two, entry and back edge, and the
//! latter is the only operand that can point forward.
//!
//! # Routines
//!
//! Long expansions are written once, as routines after the main body: `routine`, its `param`s, a
//! body that ends in `yield`, and `end`. Their parameters and results are 32-bit words. A routine
//! does not see the main body's values, and calls form no cycle.
//!
//! # Guest and host operations
//!
//! The lifter says what the guest does; lowering rewrites whatever the host lacks. The back end
//! accepts no operation that is marked [`Properties::GUEST`], no [`Space::Global`], no
//! [`ImageTarget::Guest`], and no rounding but to nearest.

#[macro_use]
mod class;
#[macro_use]
mod named;

mod eval;
mod fit;
mod function;
mod image;
mod inst;
mod memory;
mod module;
mod op;
mod origin;
mod port;
mod text;
mod usage;
mod verify;

pub use eval::{evaluate, widen_half};
pub use function::Function;
pub use image::{ImageAccess, ImageOp, ImageTarget, Level, RawTexel, TextureId};
pub use inst::{Comparison, FloatMode, HalfLanes, Inst, Rounding, Size, Ty, Value};
pub use memory::{Access, AtomicOp, BufferId, LocalArray, Space, Width};
pub use module::{DenormalMode, Geometry, Interface, Module, OutputPrimitive, Tessellation};
pub use op::{Op, Operands, Output, Properties};
pub use origin::{GuestAddress, Origins};
pub use port::{Port, PortKind};
pub use text::{ParseError, display_with};
pub use usage::{Demand, Seen, Usage};
pub use verify::{VerifyError, verify};

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
