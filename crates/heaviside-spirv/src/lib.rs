//! Heaviside's back end: lowered IR in, Vulkan SPIR-V and its reflection out.
//!
//! # One sweep
//!
//! The IR is structured and in program order, so the [`Writer`] passes over it once and appends
//! words. It skips what the [`Usage`] calls dead. Each value has two slots, for its id as an integer
//! and as a float: its definition fills one, and an `OpBitcast` right after it fills the other if
//! that is wanted. So a use only reads a slot.
//!
//! Integers are unsigned throughout, since SPIR-V's operations carry the sign. A 64-bit integer is
//! a pair of words unless the module does arithmetic on one.
//!
//! # Declarations come last
//!
//! Types, variables and decorations go into sections of their own, which are joined at the end. The
//! sweep only reserves an id for a resource. Its size, its binding and whether it is written are
//! settled afterwards, so a module declares exactly what its live code uses. Capabilities are
//! gathered likewise. They and the host's limits are each checked in one place.

mod arithmetic;
mod assembler;
mod bindings;
mod builtins;
mod capabilities;
mod cbuf;
mod coherence;
mod debug;
mod direct;
mod entry;
mod feedback;
mod flow;
mod halves;
mod image;
mod limits;
mod memory;
mod phi;
mod ports;
mod routines;
mod runtime;
mod section;
mod sweep;
mod textures;
mod threads;
mod types;
mod values;

use heaviside_ir::{Module, Usage};
use heaviside_types::{BindingLayout, Error, ErrorKind, HostProfile, Reflection};

pub use bindings::rebind;
pub use debug::DebugInfo;

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// Writes SPIR-V modules. It keeps its buffers, so that a reused one allocates only its results.
#[derive(Default, Debug)]
pub struct Writer {
    asm: assembler::Assembler,
    ids: Vec<values::Ids>,
    halves: Vec<assembler::Id>,
    flow: flow::Flow,
    ports: ports::Ports,
    cbufs: cbuf::ConstantBuffers,
    memory: memory::Memory,
    coherence: coherence::Coherence,
    textures: textures::Textures,
    routines: routines::Routines,
}

impl Writer {
    /// Writes a well-formed `module`, of which `usage` is the liveness. The reflection's `code` is
    /// left empty.
    ///
    /// # Errors
    ///
    /// If the module needs what the host lacks, holds something that should have been lowered, or
    /// goes over a limit of SPIR-V.
    pub fn write(
        &mut self,
        module: &Module,
        usage: &Usage,
        profile: &HostProfile,
        layout: &BindingLayout,
    ) -> Result<(Vec<u32>, Reflection), Error> {
        sweep::Sweep::new(self, module, usage, profile, layout).run()
    }
}

/// The error for IR that breaks its rules, or that was not lowered.
#[cold]
fn malformed(reason: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::new(ErrorKind::Internal, reason)
}

/// The error for what this host cannot do.
#[cold]
fn unsupported(reason: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::new(ErrorKind::Unsupported, reason)
}
