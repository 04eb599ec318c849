//! Passing an instruction in registers.
//!
//! Rust passes an [`Inst`] through memory. The caller writes it field by field, and a callee that
//! reads it in wider pieces stalls until those stores retire. So the builder's hot calls take its
//! [`Head`] and its three operands.

use heaviside_ir::{Inst, Op, Value};

/// An instruction without its operands.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Head {
    op: Op,
    mods: u8,
    imm: u16,
}

impl Head {
    pub(crate) const fn split(inst: Inst) -> (Self, [Value; 3]) {
        let Inst { op, mods, imm, args } = inst;
        (Self { op, mods, imm }, args)
    }

    pub(crate) const fn with(self, args: [Value; 3]) -> Inst {
        let Self { op, mods, imm } = self;
        Inst { op, mods, imm, args }
    }
}
