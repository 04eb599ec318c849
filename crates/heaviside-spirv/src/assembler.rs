//! The sections of a SPIR-V module, and its ids.

use heaviside_ir::GuestAddress;
use heaviside_types::{Error, Limit, SpirvVersion};
use spirv::{Decoration, GlslStd450Op as Glsl, MAGIC_NUMBER, Op as Spv, StorageClass};

use crate::capabilities::Needs;
use crate::section::Section;
use crate::types::{self, Declared};

/// A SPIR-V id. Zero is none.
pub type Id = u32;

/// The most words in one instruction.
pub const MAX_WORDS: usize = 0xffff;
pub const MAX_BOUND: u32 = 0x3f_ffff;
pub const HEADER_WORDS: usize = 5;

/// Fails if `count` is over one of SPIR-V's limits.
pub fn within_limit(count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::over_limit(Limit::Spirv, limit as u32)) }
}

/// A module under construction.
#[derive(Debug, Default)]
pub struct Assembler {
    /// From the capabilities to the entry point.
    pub preamble: Section,
    pub modes: Section,
    pub decorations: Section,
    /// Types, constants and variables.
    pub globals: Section,
    pub code: Section,
    /// If the IR has origins: the offset in the code at which each run of one origin starts.
    pub origins: Vec<(usize, Option<GuestAddress>)>,
    /// The variables that the entry point lists.
    pub interface: Vec<Id>,
    pub declared: Declared,
    pub needs: Needs,
    /// From SPIR-V 1.4 on, the entry point lists every variable and not just inputs and outputs.
    lists_all_variables: bool,
    bound: Id,
}

impl Assembler {
    pub fn reset(&mut self, version: SpirvVersion) {
        let Self {
            preamble,
            modes,
            decorations,
            globals,
            code,
            origins,
            interface,
            declared,
            needs,
            lists_all_variables,
            bound,
        } = self;
        for section in [preamble, modes, decorations, globals, code] {
            section.truncate(0);
        }
        origins.clear();
        interface.clear();
        declared.reset();
        *needs = Needs::default();
        *lists_all_variables = version > SpirvVersion::V1_3;
        *bound = types::FIRST_FREE_ID;
    }

    /// Names the guest instruction that the next code comes from. Code that was taken back has none.
    pub fn come_from(&mut self, origin: Option<GuestAddress>) {
        let end = self.code.end();
        self.origins.truncate(self.origins.partition_point(|run| run.0 < end));
        self.origins.push((end, origin));
    }

    /// A new id.
    pub fn id(&mut self) -> Id {
        self.ids(1)
    }

    /// The first of `count` new ids.
    pub fn ids(&mut self, count: u32) -> Id {
        let first = self.bound;
        self.bound += count;
        first
    }

    /// Appends an instruction with a result to the code.
    pub fn op<const N: usize>(&mut self, op: Spv, ty: Id, operands: [u32; N]) -> Id {
        let id = self.id();
        self.code.put_parts(op, [ty, id], operands);
        id
    }

    /// The same, with a list of operands.
    pub fn op_list(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.put_list(op, [ty, id], operands);
        id
    }

    /// The same, for an extended instruction.
    pub fn glsl<const N: usize>(&mut self, op: Glsl, ty: Id, operands: [Id; N]) -> Id {
        let id = self.id();
        self.code.put_parts(Spv::ExtInst, [ty, id, types::GLSL, op as u32], operands);
        id
    }

    pub fn bitcast(&mut self, ty: Id, id: Id) -> Id {
        self.op(Spv::Bitcast, ty, [id])
    }

    pub fn extract(&mut self, ty: Id, composite: Id, index: usize) -> Id {
        self.op(Spv::CompositeExtract, ty, [composite, index as u32])
    }

    /// A pointer to an element of the basic type `ty`. The path starts with a variable.
    #[inline]
    pub fn element<const N: usize>(&mut self, class: StorageClass, ty: Id, path: [Id; N]) -> Id {
        let pointer = self.pointer(class, ty);
        self.op(Spv::AccessChain, pointer, path)
    }

    pub fn decorate<const N: usize>(&mut self, id: Id, what: Decoration, values: [u32; N]) {
        self.decorations.put_parts(Spv::Decorate, [id, what as u32], values);
    }

    pub fn decorate_member<const N: usize>(
        &mut self,
        (id, member): (Id, u32),
        what: Decoration,
        values: [u32; N],
    ) {
        self.decorations.put_parts(Spv::MemberDecorate, [id, member, what as u32], values);
    }

    /// Declares `id` as a variable that holds a `ty`.
    pub fn variable(&mut self, id: Id, class: StorageClass, ty: Id) {
        let pointer = self.pointer(class, ty);
        self.globals.put(Spv::Variable, [pointer, id, class as u32]);
        if self.lists_all_variables || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(id);
        }
    }

    /// Joins the sections.
    pub fn link(&self, version: SpirvVersion) -> Result<Vec<u32>, Error> {
        within_limit(self.bound as usize, MAX_BOUND as usize)?;
        let header = [MAGIC_NUMBER, 1 << 16 | version.code() << 8, 0, self.bound, 0];
        let parts: [&[u32]; _] = [
            &header,
            &self.preamble,
            &self.modes,
            &self.decorations,
            types::COMMON,
            &types::optional(self.needs),
            &self.globals,
            &self.code,
        ];
        Ok(parts.concat())
    }
}

#[cfg(test)]
mod tests {
    use heaviside_types::ErrorKind;

    use super::*;

    #[test]
    fn ids_are_limited() {
        let (mut asm, version) = (Assembler::default(), SpirvVersion::V1_3);
        asm.reset(version);
        asm.ids(4_194_303 - types::FIRST_FREE_ID);
        assert_eq!(asm.link(version).unwrap()[3], 4_194_303);
        asm.id();
        assert_eq!(asm.link(version).unwrap_err().kind(), ErrorKind::OverLimit(Limit::Spirv));
    }
}
