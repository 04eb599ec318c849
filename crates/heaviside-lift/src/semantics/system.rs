//! System registers, and the program counter.

use heaviside_ir::{Op, PortKind, Value};
use heaviside_isa::{Reg, SystemRegister as Sr, views};
use heaviside_types::{Differences, Stage, Switch};

use super::memory::{LOCAL_WINDOW, SHARED_WINDOW, WINDOW_BYTES};
use crate::lifter::Lifter;
use crate::variables;

const SHARED_BANKS: u32 = 32;

impl Lifter<'_, '_> {
    pub(super) fn read_system_register(&mut self, d: Reg, register: Sr) {
        let of_stage = match self.stage {
            Stage::Compute => self.compute_register(register),
            _ => self.graphics_register(register),
        };
        let value = of_stage.or_else(|| self.lane_register(register)).unwrap_or_else(|| {
            let bits = match register {
                Sr::SHARED_WINDOW_LOW => SHARED_WINDOW,
                Sr::LOCAL_WINDOW_LOW => LOCAL_WINDOW,
                Sr::SHARED_WINDOW_SIZE | Sr::LOCAL_WINDOW_SIZE => WINDOW_BYTES,
                Sr::SHARED_BANKS => SHARED_BANKS,
                // The host culls for itself, and scales nothing.
                Sr::W_SCALE_XY | Sr::W_SCALE_Z => 1f32.to_bits(),
                Sr::ZERO | Sr::THREAD_KILL | Sr::SHARED_WINDOW_HIGH | Sr::LOCAL_WINDOW_HIGH => 0,
                _ => {
                    self.b.report(Differences::MACHINE_STATE);
                    0
                }
            };
            self.b.word(bits)
        });
        self.set_reg(d, value);
    }

    fn compute_register(&mut self, register: Sr) -> Option<Value> {
        Some(match register {
            Sr::TID_X | Sr::TID_Y | Sr::TID_Z => self.thread_id(register.0 - Sr::TID_X.0),
            Sr::CTA_ID_X | Sr::CTA_ID_Y | Sr::CTA_ID_Z => {
                self.b.input(PortKind::WorkgroupId.at(register.0 - Sr::CTA_ID_X.0))
            }
            Sr::TID => {
                let [x, y, z] = [0, 1, 2].map(|axis| self.thread_id(axis));
                let xy = self.b.insert(x, y, 16, 10);
                self.b.insert(xy, z, 26, 6)
            }
            Sr::NTID => {
                let [x, y, z] = [0, 1, 2].map(|axis| self.workgroup_extent(axis));
                let plane = self.b.imul(x, y);
                self.b.imul(plane, z)
            }
            Sr::SHARED_SIZE if self.options.specialize_sizes => {
                self.bytes_of(PortKind::SharedWords)
            }
            Sr::LOCAL_LOW_SIZE if self.options.specialize_sizes => {
                self.bytes_of(PortKind::LocalWords)
            }
            Sr::SHARED_SIZE => self.b.word(self.env.shared_memory_bytes()),
            Sr::LOCAL_LOW_SIZE => self.b.word(self.env.local_memory_bytes()),
            _ => return None,
        })
    }

    fn bytes_of(&mut self, words: PortKind) -> Value {
        let words = self.b.input(words);
        self.b.shl(words, 2)
    }

    fn workgroup_extent(&mut self, axis: u8) -> Value {
        let interface = &self.b.module().interface;
        if interface.specialized {
            self.b.input(PortKind::WorkgroupSize.at(axis))
        } else {
            self.b.word(interface.workgroup_size[usize::from(axis)])
        }
    }

    fn thread_id(&mut self, axis: u8) -> Value {
        let extent = self.workgroup_extent(axis);
        let is_flat = self.b.optimizes() && self.b.as_word(extent) == Some(1);
        if is_flat { Value::ZERO } else { self.b.input(PortKind::LocalId.at(axis)) }
    }

    fn graphics_register(&mut self, register: Sr) -> Option<Value> {
        Some(match (register, self.stage) {
            (Sr::Y_DIRECTION, _) => {
                self.b.float(if self.env.switch(Switch::YNegated) { -1.0 } else { 1.0 })
            }
            (Sr::LOCAL_LOW_SIZE, _) => self.b.word(self.program.code.header.local_memory_bytes()),
            (Sr::INVOCATION_ID, Stage::TessControl | Stage::Geometry) => {
                self.context().invocation_id()
            }
            // Byte 0 is the primitive's place in the warp, and byte 2 its vertices. Each patch or
            // primitive is the first of a warp of its own.
            (Sr::INVOCATION_INFO, Stage::TessControl | Stage::TessEval) => {
                let vertices = self.b.input(PortKind::PatchVertices);
                self.b.shl(vertices, 16)
            }
            (Sr::INVOCATION_INFO, Stage::Geometry) => {
                self.b.word(self.b.module().interface.geometry.input.vertices() << 16)
            }
            (Sr::THREAD_KILL, Stage::Fragment) => {
                let is_helper = self.b.op(Op::IsHelper, []);
                let is_killed = self.b.or(is_helper, self.b.get(variables::discarded()));
                self.b.select(is_killed, u32::MAX, 0)
            }
            _ => return None,
        })
    }

    fn lane_register(&mut self, register: Sr) -> Option<Value> {
        let (lowest, complement) = match register {
            Sr::LANE_ID => return Some(self.lane()),
            Sr::EQ_MASK => (1, false),
            Sr::GE_MASK | Sr::LT_MASK => (u32::MAX, register == Sr::LT_MASK),
            Sr::GT_MASK | Sr::LE_MASK => (u32::MAX << 1, register == Sr::LE_MASK),
            _ => return None,
        };
        let lane = self.b.op(Op::LaneId, []);
        let mask = self.b.shl(lowest, lane);
        Some(if complement { self.b.inot(mask) } else { mask })
    }

    pub(super) fn lepc(&mut self, i: views::Lepc) {
        let code = &self.program.code;
        let address = self.env.code_address(code.part).wrapping_add(code.offset(self.address));
        let address = self.b.word(address);
        self.set_regs(i.d(), &[address, Value::ZERO]);
    }
}
