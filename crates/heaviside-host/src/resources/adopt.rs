//! Lowers the accesses of a frontend's own module, which was written for no host in particular.
//!
//! ```text
//! v2, v3 = load.b64 buf0, v1     =>     v2 = load.b32 buf0, 2 * v1         (one view of a buffer)
//!                                       v3 = load.b32 buf0, 2 * v1 + 1
//! ```

use heaviside_ir::{Access, Op, Space, Value, Width};
use heaviside_opt::Copier;

use super::Place;
use super::atomic::Cell;
use crate::Context;

impl Context<'_, '_> {
    /// Copies an instruction. An access that the host lacks is made as the guest's would be.
    pub(crate) fn adopt(&mut self, copier: &mut Copier, value: Value) {
        let inst = &copier.source[value];
        let is_access = matches!(inst.op, Op::Load | Op::Store | Op::Atomic);
        if !is_access || !self.b.is_reachable() || self.has_access(inst.op, Access::of(inst)) {
            return copier.keep(self.b, value);
        }
        let access = Access::of(inst);
        let operands = copier.access_operands(self.b, inst);
        let (address, data) = operands.split_at(access.space.address_words());
        let address = match *address {
            [low, high] => [low, high],
            _ => [self.b.shl(address[0], access.width.log2_bytes()), Value::NONE],
        };
        let results = self.access_at(place(access, address), inst.op, access, data);
        copier.define_results(value, results);
    }

    fn has_access(&self, op: Op, access: Access) -> bool {
        let (place, width) = (place(access, [Value::NONE; 2]), access.width);
        match op {
            _ if matches!(access.space, Space::Global | Space::Array) => true,
            Op::Atomic if !access.atomic.is_native() => false,
            Op::Atomic => width == Width::B32 || self.has_wide_atomics(Cell::Memory(place)),
            Op::Load if width < Width::B32 => false,
            _ => self.unit(place, width) == width,
        }
    }
}

/// The place of an address in bytes, in a memory of the host's.
fn place(Access { space, buffer, .. }: Access, address: [Value; 2]) -> Place {
    match space {
        Space::Device => Place::Device(address),
        _ => Place::Indexed { space, buffer, base: address[0], addend: 0 },
    }
}
