//! The IR and its builder, for a frontend's own helper shaders.
//!
//! [`Translator::compile_ir`](crate::Translator::compile_ir) lowers such a shader for the host just as
//! it does the guest's, so one source serves hosts with and without 64-bit integers. A module can also
//! be parsed from its text form.
//!
//! ```
//! use heaviside::ir::{Access, Builder, Op, Space, Value, Width};
//! use heaviside::{CbufSlot, HostProfile, Options, StorageSource, Translator};
//!
//! // Divides the first 64-bit number of a buffer by 1000.
//! let mut b = Builder::default();
//! b.module_mut().buffers.push(StorageSource::Descriptor(CbufSlot::new(0, 0x310)));
//! let access = Access::new(Space::Storage, Width::B64);
//! let words = b.emit_list(access.inst(Op::Load), [Value::ZERO]);
//! let (dividend, divisor) = (b.pack(words.result(0), words.result(1)), b.long(1000));
//! let quotient = b.op(Op::LUDiv, [dividend, divisor]);
//! let [low, high] = b.unpack(quotient);
//! b.emit_list(access.inst(Op::Store), [Value::ZERO, low, high]);
//!
//! let mut translator = Translator::new(HostProfile::desktop(), Options::default());
//! let shader = translator.compile_ir(b.module())?;
//! assert!(shader.reflection().storage_buffers[0].written);
//! # Ok::<(), heaviside::Error>(())
//! ```

pub use heaviside_ir::{
    Access, AtomicOp, BufferId, Comparison, FloatMode, Function, Inst, Interface, Module, Op,
    ParseError, Port, PortKind, Rounding, Size, Space, Value, Width,
};
pub use heaviside_opt::{Builder, Operand, Variable};
