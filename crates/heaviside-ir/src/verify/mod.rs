//! Checks that a module is well formed. It accepts guest operations as well as lowered code.
//!
//! Structure:
//! - Markers nest. An `if` has at most one `else`, and a loop exactly one `continuing`.
//! - A switch holds only cases. They list no number twice, and the last, and no other, is the default.
//! - `break` and `continue` are within a loop. A `continuing` section holds no marker and no jump,
//!   and writes only scratch memory, since another write may be lowered to a loop.
//! - After a jump, or an `end` that nothing reaches, comes the marker that closes the region.
//! - The interlock begins and ends at most once, in that order, outside any region and routine.
//!   Once begun, it ends before the main body does.
//!
//! Values:
//! - An operand is visible where it is used, and has the size that the operation reads.
//! - A phi follows a join, and has an operand of its own size for each edge, visible on that edge.
//! - An operation with several results is followed by exactly those, numbered and sized.
//! - Operands that an operation does not take are `NONE`.
//!
//! Modifiers and resources:
//! - Modifiers are in range, and zero if the operation has none. A constant fits its size.
//! - The stage can run each operation, and has each port. Exactly the per-vertex ports name a vertex.
//!   No two kinds of port share a component of a location.
//! - A memory access has the operands and a width that its space takes, and its buffer or array
//!   exists. An array has at least one row, of whole words.
//! - An image access [fits](crate::ImageAccess::fits) its texture, which exists. One to a guest
//!   handle has the operands for the type that it expects.
//! - Workgroup sizes are not zero. Captured and passed-through ports exist.
//! - Feedback slots are in range. Those of a buffer have one stream and stride, and distinct offsets.
//!
//! Routines:
//! - They follow the main body, have distinct numbers, start with their parameters and end in `yield`.
//!   They do not end the thread.
//! - A call names one, with its counts of parameters and results, and is `perform` if it has effects.
//!   Calls form no cycle.

mod instruction;
mod interface;
mod routines;
mod structure;

use crate::{Function, Module, Value};

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule}{}", .line.as_ref().map_or(String::new(), |line| format!(", in `{line}`")))]
pub struct VerifyError {
    rule: &'static str,
    value: Option<Value>,
    line: Option<String>,
}

impl VerifyError {
    /// What is wrong.
    pub fn rule(&self) -> &str {
        self.rule
    }

    /// The instruction at fault, if it is one instruction.
    pub fn value(&self) -> Option<Value> {
        self.value
    }
}

/// Nothing, or the rule that is broken.
type Check = Result<(), &'static str>;

/// A broken rule, and the instruction at fault or `NONE`.
type Fault = (Value, &'static str);

/// Checks every rule of the IR. The back end turns a module that passes into valid SPIR-V, unless
/// the module is not lowered for the host.
///
/// # Errors
///
/// The first rule that is broken.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    check(module).map_err(|(value, rule)| {
        let value = value.present();
        VerifyError { rule, value, line: value.map(|value| module.line_of(value)) }
    })
}

fn check(module: &Module) -> Result<(), Fault> {
    interface::check(module).map_err(|rule| (Value::NONE, rule))?;
    let function: &Function = &module.function;
    let mut instructions = instruction::Checker::new(module);
    let mut structure = structure::Checker::new(function);
    for (value, inst) in function.iter() {
        instructions.check(value, inst).map_err(|rule| (value, rule))?;
        structure.check(value, inst)?;
    }
    structure.finish().map_err(|rule| (Value::NONE, rule))?;
    routines::check(function)
}
