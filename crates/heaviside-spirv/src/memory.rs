//! Loads, stores and atomics.
//!
//! A storage buffer has a variable for each type of element through which it is reached, all on one
//! binding. Shared, local and scratch memory are arrays of words, and a thread's other arrays have
//! rows of one to four.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, AtomicOp, Inst, Interface, Module, Space, Value, Width};
use heaviside_types::{
    Differences, Error, Features, Quirks, ResourceKind, Stage, StorageBuffer, Traits,
};
use spirv::{Decoration, MemoryAccess, Op as Spv, Scope, StorageClass};

use crate::assembler::Id;
use crate::bindings::Bindings;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{BOOL, FLOAT, PAIR, UBYTE, UINT, ULONG, USHORT, vector};
use crate::values::Form;
use crate::{malformed, unsupported};

/// The types of element that a buffer can be seen as, with their sizes.
const VIEWS: [(Id, u32); 9] = [
    (UINT, 4),
    (FLOAT, 4),
    (vector(UINT, 2), 8),
    (vector(FLOAT, 2), 8),
    (vector(UINT, 4), 16),
    (vector(FLOAT, 4), 16),
    (UBYTE, 1),
    (USHORT, 2),
    (ULONG, 8),
];

#[derive(Debug, Default)]
pub struct Memory {
    buffers: Vec<Buffer>,
    /// The variables of shared, local and scratch memory.
    arrays: [Id; 3],
    /// Those of the module's arrays, or 0.
    local_arrays: Vec<Id>,
    /// Where in the code the latest access to one of those, or to local memory, lies.
    pub latest_private_access: usize,
    /// The specialization constants for the lengths of the first two, or 0.
    pub lengths: [Id; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Buffer {
    /// The variable for each of the [`VIEWS`].
    views: [Id; VIEWS.len()],
    used: bool,
    written: bool,
    volatile: bool,
}

impl Memory {
    /// The debug name of a variable that is no resource and no port.
    pub fn name(&self, variable: Id) -> &'static str {
        let place = self.arrays.iter().position(|&id| id == variable);
        place.map_or("local_array", |place| ["shared_memory", "local_memory", "scratch"][place])
    }

    pub fn reset(&mut self, module: &Module) {
        let Self { buffers, arrays, local_arrays, latest_private_access, lengths } = self;
        *latest_private_access = 0;
        local_arrays.clear();
        local_arrays.resize(module.arrays.len(), 0);
        buffers.clear();
        buffers.resize(module.buffers.len(), Buffer::default());
        *arrays = [0; 3];
        *lengths = [0; 2];
    }
}

#[cold]
fn not_lowered(access: Access) -> Error {
    let (width, space) = (access.width.name(), access.space.name());
    malformed(format!("a {width} access to {space} memory was not lowered"))
}

impl Sweep<'_> {
    /// The lengths of shared and local memory, given the specialization constants that state them.
    /// The interface has the lengths that stand in for 0.
    pub fn specialize_lengths(&mut self, [shared, local]: [Id; 2]) {
        let Interface { shared_words, local_words, scratch_words, .. } = *self.interface;
        let [shared, local] =
            [(shared, shared_words), (local, local_words)].map(|(stated, assumed)| {
                let (zero, assumed) = (self.asm.uint(0), self.asm.uint(assumed.max(1)));
                let is_unstated = self.specialized(Spv::IEqual, BOOL, [stated, zero]);
                self.specialized(Spv::Select, UINT, [is_unstated, assumed, stated])
            });
        let room = (self.profile.shared_memory_bytes / 4).saturating_sub(scratch_words);
        if shared_words > room {
            self.reflection.differences |= Differences::SHARED_MEMORY;
        }
        let room = self.asm.uint(room.max(1));
        let fits = self.specialized(Spv::ULessThan, BOOL, [shared, room]);
        self.memory.lengths = [self.specialized(Spv::Select, UINT, [fits, shared, room]), local];
    }

    /// A constant that follows from specialization constants.
    fn specialized<const N: usize>(&mut self, op: Spv, ty: Id, operands: [Id; N]) -> Id {
        let words: ArrayVec<u32, 4> = [op as u32].into_iter().chain(operands).collect();
        self.asm.constant_of(Spv::SpecConstantOp, ty, &words)
    }

    /// A pointer to the `ty` at the address that starts `operands`.
    fn address(
        &mut self,
        access: Access,
        ty: Id,
        operands: &[Value],
        writes: bool,
    ) -> Result<Id, Error> {
        let index = self.int(operands[0]);
        if matches!(access.space, Space::Local | Space::Array) {
            self.memory.latest_private_access = self.asm.code.end();
        }
        match access.space {
            Space::Storage => {
                let Some(buffer) = self.memory.buffers.get_mut(usize::from(access.buffer.0)) else {
                    return Err(malformed("there is no such storage buffer"));
                };
                if ty != UINT && self.profile.quirks.contains(Quirks::NO_DESCRIPTOR_ALIASING) {
                    return Err(not_lowered(access));
                }
                buffer.used = true;
                buffer.written |= writes;
                buffer.volatile |= access.volatile;
                let place = VIEWS.iter().take_while(|view| view.0 != ty).count();
                if buffer.views[place] == 0 {
                    buffer.views[place] = self.asm.id();
                }
                let path = [buffer.views[place], self.asm.uint(0), index];
                Ok(self.asm.element(StorageClass::StorageBuffer, ty, path))
            }
            Space::Device => {
                self.asm.need(Need::PhysicalStorageBufferAddresses);
                self.reflection.traits |= Traits::PAGE_TABLE;
                if writes {
                    self.reflection.traits |= Traits::WRITES_POINTERS;
                }
                let address = self.compose(UINT, &operands[..2]);
                let pointer = self.asm.pointer(StorageClass::PhysicalStorageBuffer, ty);
                Ok(self.asm.bitcast(pointer, address))
            }
            Space::Shared | Space::Local | Space::Scratch if ty == UINT => {
                let (class, variable) = self.word_array(access.space)?;
                Ok(self.asm.element(class, UINT, [variable, index]))
            }
            Space::Array => {
                let place = usize::from(access.buffer.0);
                let array = self.module.arrays.get(place).ok_or_else(|| not_lowered(access))?;
                if self.memory.local_arrays[place] == 0 {
                    let (variable, rows) = (self.asm.id(), self.asm.array(ty, array.rows));
                    self.asm.variable(variable, StorageClass::Private, rows);
                    self.memory.local_arrays[place] = variable;
                }
                Ok(self.asm.element(
                    StorageClass::Private,
                    ty,
                    [self.memory.local_arrays[place], index],
                ))
            }
            _ => Err(not_lowered(access)),
        }
    }

    fn word_array(&mut self, space: Space) -> Result<(StorageClass, Id), Error> {
        let (place, class, words) = match space {
            Space::Shared => (0, StorageClass::Workgroup, self.interface.shared_words),
            Space::Local => (1, StorageClass::Private, self.interface.local_words),
            _ => (2, StorageClass::Workgroup, self.interface.scratch_words),
        };
        if self.memory.arrays[place] == 0 {
            if class == StorageClass::Workgroup && self.stage != Stage::Compute {
                return Err(malformed("only a compute stage has workgroup memory"));
            }
            let array = match self.memory.lengths.get(place) {
                Some(&length) if length != 0 => self.asm.declare(Spv::TypeArray, &[UINT, length]),
                _ => self.asm.array(UINT, words.max(1)),
            };
            self.memory.arrays[place] = self.asm.id();
            self.check_workgroup_memory()?;
            self.asm.variable(self.memory.arrays[place], class, array);
        }
        Ok((class, self.memory.arrays[place]))
    }

    /// A guest's shared memory has been cut to fit. That of a frontend's own module has not.
    fn check_workgroup_memory(&self) -> Result<(), Error> {
        let ([shared, _, scratch], interface) = (self.memory.arrays, self.interface);
        let words =
            |variable: Id, words: u32| if variable == 0 { 0 } else { u64::from(words.max(1)) };
        let shared_words = if interface.specialized { 1 } else { interface.shared_words };
        let bytes = 4 * (words(shared, shared_words) + words(scratch, interface.scratch_words));
        if bytes > self.profile.shared_memory_bytes.into() {
            return Err(unsupported("the host has too little shared memory"));
        }
        Ok(())
    }

    /// The memory operands of a load or store: none, a mask, or a mask and an alignment.
    fn memory_operands(&self, access: Access) -> ([u32; 2], usize) {
        let device = access.space == Space::Device;
        let mut mask = MemoryAccess::empty();
        // A raw pointer has no variable to mark as coherent.
        mask.set(MemoryAccess::VOLATILE, access.volatile || device && self.interface.coherent);
        mask.set(MemoryAccess::ALIGNED, device);
        ([mask.bits(), access.width.bytes()], usize::from(!mask.is_empty()) + usize::from(device))
    }

    pub fn load(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let access = Access::of(inst);
        if access.width < Width::B32 {
            return Err(not_lowered(access));
        }
        let any_type = match access.space {
            Space::Storage => !self.profile.quirks.contains(Quirks::NO_DESCRIPTOR_ALIASING),
            space => space == Space::Device,
        };
        let scalar = if any_type { Form::moved(self.demand(value)).word() } else { UINT };
        let (words, ty) = (access.width.words(), vector(scalar, access.width.words()));
        // Page table entries are such pairs. lavapipe gathers each component apart, and takes
        // about twice as long to compile that.
        let is_long =
            (access.space, ty) == (Space::Device, PAIR) && self.profile.has(Features::INT64);
        let loaded = if is_long { ULONG } else { ty };
        let pointer = self.address(access, loaded, self.function.list(inst), false)?;
        let ((operands, count), mut id) = (self.memory_operands(access), self.asm.id());
        self.asm.code.put_list(Spv::Load, [loaded, id, pointer], &operands[..count]);
        if is_long {
            self.asm.need(Need::Int64);
            id = self.asm.bitcast(ty, id);
        }
        self.extract_results(value, scalar, words, id);
        Ok(())
    }

    pub fn store(&mut self, inst: &Inst) -> Result<(), Error> {
        let (access, operands) = (Access::of(inst), self.function.list(inst));
        let mut data = self.compose(UINT, &operands[access.space.address_words()..]);
        let (ty, needs): (_, &[_]) = match access.width {
            Width::B8 => (UBYTE, &[Need::Int8, Need::StorageBuffer8BitAccess]),
            Width::B16 => (USHORT, &[Need::Int16, Need::StorageBuffer16BitAccess]),
            width => (vector(UINT, width.words()), &[]),
        };
        if access.width < Width::B32 {
            needs.iter().for_each(|&need| self.asm.need(need));
            data = self.asm.op(Spv::UConvert, ty, [data]);
        }
        let pointer = self.address(access, ty, operands, true)?;
        let (operands, count) = self.memory_operands(access);
        self.asm.code.put_list(Spv::Store, [pointer, data], &operands[..count]);
        Ok(())
    }

    pub fn atomic(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (access, operands) = (Access::of(inst), self.function.list(inst));
        let ty = match access.width {
            _ if matches!(access.space, Space::Local | Space::Array) => {
                return Err(not_lowered(access));
            }
            Width::B32 => UINT,
            Width::B64 => {
                self.asm.need(Need::Int64);
                self.asm.need(Need::Int64Atomics);
                ULONG
            }
            _ => return Err(not_lowered(access)),
        };
        let pointer = self.address(access, ty, operands, true)?;
        let mut data = [0; 2];
        let words = operands[access.space.address_words()..].chunks(access.width.words());
        for (datum, words) in data.iter_mut().zip(words) {
            *datum = self.compose(UINT, words);
            if ty == ULONG {
                *datum = self.asm.bitcast(ULONG, *datum);
            }
        }
        let shared = matches!(access.space, Space::Shared | Space::Scratch);
        let scope = if shared { Scope::Workgroup } else { Scope::Device };
        let mut old = self.update(access.atomic, ty, pointer, scope, data)?;
        if ty == ULONG && (0..2).any(|word| !self.demand(value.result(word)).is_empty()) {
            old = self.asm.bitcast(PAIR, old);
        }
        self.extract_results(value, UINT, access.width.words(), old);
        Ok(())
    }

    /// Writes a relaxed atomic, as the guest's are.
    pub fn update(
        &mut self,
        op: AtomicOp,
        ty: Id,
        pointer: Id,
        scope: Scope,
        [operand, expected]: [Id; 2],
    ) -> Result<Id, Error> {
        let (scope, relaxed) = (self.asm.uint(scope as u32), self.asm.uint(0));
        let op = match op {
            AtomicOp::Add => Spv::AtomicIAdd,
            AtomicOp::UMin => Spv::AtomicUMin,
            AtomicOp::UMax => Spv::AtomicUMax,
            AtomicOp::SMin => Spv::AtomicSMin,
            AtomicOp::SMax => Spv::AtomicSMax,
            AtomicOp::And => Spv::AtomicAnd,
            AtomicOp::Or => Spv::AtomicOr,
            AtomicOp::Xor => Spv::AtomicXor,
            AtomicOp::Exchange => Spv::AtomicExchange,
            AtomicOp::CompareExchange => {
                let operands = [pointer, scope, relaxed, relaxed, operand, expected];
                return Ok(self.asm.op(Spv::AtomicCompareExchange, ty, operands));
            }
            other => return Err(malformed(format!("atomic `{}` was not lowered", other.name()))),
        };
        Ok(self.asm.op(op, ty, [pointer, scope, relaxed, operand]))
    }

    pub fn declare_buffers(&mut self, bindings: &mut Bindings) {
        let buffers = self.memory.buffers.iter().zip(&self.module.buffers).enumerate();
        let used = buffers.filter(|(_, (buffer, _))| buffer.used);
        self.reflection.storage_buffers.reserve_exact(used.clone().count());
        let mut blocks = [0; VIEWS.len()];
        for (number, (buffer, &source)) in used {
            let binding = bindings.take(ResourceKind::StorageBuffer, 1);
            for (place, &view) in buffer.views.iter().enumerate().filter(|(_, view)| **view != 0) {
                if blocks[place] == 0 {
                    let (element, stride) = VIEWS[place];
                    let array = self.asm.declare(Spv::TypeRuntimeArray, &[element]);
                    blocks[place] = self.asm.block(array, stride);
                }
                self.asm.variable(view, StorageClass::StorageBuffer, blocks[place]);
                self.asm.bind(view, binding);
                // Views of one binding overlap, and so may any two of the guest's buffers.
                self.asm.decorate(view, Decoration::Aliased, []);
                if !buffer.written {
                    self.asm.decorate(view, Decoration::NonWritable, []);
                }
                if buffer.volatile || self.coherence.has_buffer(number) {
                    self.asm.decorate(view, Decoration::Coherent, []);
                }
            }
            let reflected = StorageBuffer::new(binding, source, buffer.written);
            self.reflection.storage_buffers.push(reflected);
        }
    }
}
