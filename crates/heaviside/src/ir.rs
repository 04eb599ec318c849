//! A frontend's own helper shaders, written in Heaviside's IR.
//!
//! [`Translator::compile_ir`](crate::Translator::compile_ir) lowers such a shader for the host just as
//! it does the guest's, so one source serves hosts with and without 64-bit integers. A [`Builder`]
//! makes compute shaders over buffers. The text form, which a [`Module`] parses, has the whole IR.
//!
//! ```
//! use heaviside::ir::Builder;
//! use heaviside::{CbufSlot, StorageSource, Translator};
//!
//! // Divides each 64-bit number of a buffer by 1000.
//! let mut b = Builder::compute([64, 1, 1]);
//! let numbers = b.buffer(StorageSource::Descriptor(CbufSlot::new(0, 0x310)));
//! let [thread, ..] = b.global_id();
//! let count = b.constant_buffer_word(CbufSlot::new(1, 0));
//! let is_needed = b.ult(thread, count);
//! b.when(is_needed, |b| {
//!     let (dividend, divisor) = (b.load_long(numbers, thread), b.long(1000));
//!     let quotient = b.ludiv(dividend, divisor);
//!     b.store_long(numbers, thread, quotient);
//! });
//!
//! let shader = Translator::default().compile_ir(&b.finish())?;
//! assert!(shader.reflection().storage_buffers[0].written);
//! # Ok::<(), heaviside::Error>(())
//! ```

mod arithmetic;
mod builder;

pub use builder::{Bool, Buffer, Builder, Long, Scalar, Variable, Word};
pub use heaviside_ir::{Module, ParseError};
