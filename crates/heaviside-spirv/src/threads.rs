//! What involves other threads: barriers, derivatives, subgroups, and a fragment's standing.

use heaviside_ir::{Inst, Op, Size, Value};
use heaviside_types::{Attribute, Error, Features, SpirvVersion, Stage, Traits};
use spirv::{BuiltIn, Decoration, MemorySemantics, Op as Spv, Scope, StorageClass};

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{BOOL, FLOAT, UINT, vector};
use crate::unsupported;
use crate::values::Form;

const ORDER_RESOURCES: MemorySemantics = MemorySemantics::ACQUIRE_RELEASE
    .union(MemorySemantics::UNIFORM_MEMORY)
    .union(MemorySemantics::IMAGE_MEMORY);
const ORDER_ALL: MemorySemantics = ORDER_RESOURCES.union(MemorySemantics::WORKGROUP_MEMORY);

impl Sweep<'_> {
    pub fn barrier(&mut self) {
        self.convergent = true;
        // A barrier orders a patch's outputs by itself, and a patch is not a scope for memory.
        let (scope, semantics) = match self.stage {
            Stage::Compute => (Scope::Workgroup, ORDER_ALL),
            _ if self.interface.coherent => (Scope::Device, ORDER_RESOURCES),
            _ => (Scope::Invocation, MemorySemantics::empty()),
        };
        let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()];
        let operands = operands.map(|operand| self.asm.uint(operand));
        self.asm.code.put(Spv::ControlBarrier, operands);
    }

    pub fn fence(&mut self, inst: &Inst) {
        let (scope, semantics) = match self.stage {
            Stage::Compute if inst.imm == 0 => (Scope::Workgroup, ORDER_ALL),
            Stage::Compute => (Scope::Device, ORDER_ALL),
            _ => (Scope::Device, ORDER_RESOURCES),
        };
        let operands = [scope as u32, semantics.bits()].map(|operand| self.asm.uint(operand));
        self.asm.code.put(Spv::MemoryBarrier, operands);
    }

    pub fn derivative(&mut self, value: Value, inst: &Inst, op: Spv) {
        self.asm.need(Need::DerivativeControl);
        let id = self.asm.op(op, FLOAT, [self.float(inst.args[0])]);
        self.define(value, Form::Float, id);
    }

    /// Notes a subgroup operation, and gives its scope.
    fn subgroup_scope(&mut self, need: Need) -> Id {
        self.asm.need(Need::GroupNonUniform);
        self.asm.need(need);
        self.convergent = true;
        self.asm.uint(Scope::Subgroup as u32)
    }

    pub fn quad(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        if !self.profile.subgroups.has_quads(self.stage) {
            return Err(unsupported("the host has no quad operations in this stage"));
        }
        let scope = self.subgroup_scope(Need::GroupNonUniformQuad);
        let (op, selector) = match inst.op {
            Op::QuadSwap => (Spv::GroupNonUniformQuadSwap, inst.imm.saturating_sub(1)),
            _ => (Spv::GroupNonUniformQuadBroadcast, inst.imm),
        };
        let operands = [scope, self.int(inst.args[0]), self.asm.uint(selector.into())];
        let id = self.asm.op(op, UINT, operands);
        self.define(value, Form::Int, id);
        Ok(())
    }

    pub fn subgroup(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        if self.profile.subgroups.lanes(self.stage).is_none() {
            return Err(unsupported("the host has no subgroup operations in this stage"));
        }
        self.reflection.traits |= Traits::SUBGROUPS;
        let operand = self.int(inst.args[0]);
        match inst.op {
            Op::SubgroupBallot => {
                let scope = self.subgroup_scope(Need::GroupNonUniformBallot);
                let id = self.asm.op(Spv::GroupNonUniformBallot, vector(UINT, 4), [scope, operand]);
                self.split(value, UINT, 4, id);
            }
            Op::SubgroupShuffle => {
                let scope = self.subgroup_scope(Need::GroupNonUniformShuffle);
                let operands = [scope, operand, self.int(inst.args[1])];
                let id = self.asm.op(Spv::GroupNonUniformShuffle, UINT, operands);
                self.define(value, Form::Int, id);
            }
            vote => {
                let scope = self.subgroup_scope(Need::GroupNonUniformVote);
                let all = vote == Op::SubgroupAll;
                let op = if all { Spv::GroupNonUniformAll } else { Spv::GroupNonUniformAny };
                let id = self.asm.op(op, BOOL, [scope, operand]);
                self.set(value, Form::Int, id);
            }
        }
        Ok(())
    }

    /// A condition that holds, which no driver finds out while compiling.
    pub fn unfoldable_truth(&mut self) -> Id {
        let scope = self.subgroup_scope(Need::GroupNonUniformVote);
        let yes = self.constant(Size::Bool, Form::Int, 1);
        self.asm.op(Spv::GroupNonUniformAny, BOOL, [scope, yes])
    }

    pub fn demote(&mut self) {
        self.asm.need(Need::DemoteToHelperInvocation);
        self.reflection.traits |= Traits::DISCARDS;
        self.asm.code.put(Spv::DemoteToHelperInvocation, []);
    }

    pub fn interlock(&mut self, op: Spv) {
        self.asm.need(Need::FragmentShaderPixelInterlockEXT);
        self.asm.code.put(op, []);
    }

    pub fn is_helper(&mut self, value: Value) {
        // From SPIR-V 1.6 on, a volatile built-in follows demotion. Before, it takes an instruction.
        let volatile = self.profile.spirv >= SpirvVersion::V1_6;
        let id = if !volatile && self.profile.has(Features::DEMOTE) {
            self.asm.need(Need::DemoteToHelperInvocation);
            self.asm.op(Spv::IsHelperInvocationEXT, BOOL, [])
        } else {
            if self.ports.helper == 0 {
                self.ports.helper = self.bool_input(BuiltIn::HelperInvocation);
                if volatile {
                    self.asm.decorate(self.ports.helper, Decoration::Volatile, []);
                }
            }
            self.asm.op(Spv::Load, BOOL, [self.ports.helper])
        };
        self.set(value, Form::Int, id);
    }

    pub fn front_facing(&mut self, value: Value) {
        if self.ports.front_facing == 0 {
            self.ports.front_facing = self.bool_input(BuiltIn::FrontFacing);
            self.reflection.inputs.insert(Attribute::FRONT_FACING);
        }
        let id = self.asm.op(Spv::Load, BOOL, [self.ports.front_facing]);
        self.set(value, Form::Int, id);
    }

    fn bool_input(&mut self, builtin: BuiltIn) -> Id {
        let variable = self.asm.id();
        self.asm.variable(variable, StorageClass::Input, BOOL);
        self.asm.decorate(variable, Decoration::BuiltIn, [builtin as u32]);
        variable
    }
}
