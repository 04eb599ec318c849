//! System registers.

use heaviside_isa::SystemRegister as Sr;

use crate::memory::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::thread::Thread;

impl Thread<'_> {
    /// Clocks, counters and the ids of the machine's parts read zero.
    pub(super) fn system_register(&self, register: Sr, workgroup: [u32; 3]) -> u32 {
        let [width, height, _] = self.kernel.workgroup;
        let [x, y, z] =
            [self.index % width, self.index / width % height, self.index / width / height];
        let own = 1 << self.lane();
        match register {
            Sr::LANE_ID => self.lane(),
            Sr::TID => x | y << 16 | z << 26,
            Sr::TID_X => x,
            Sr::TID_Y => y,
            Sr::TID_Z => z,
            Sr::CTA_ID_X => workgroup[0],
            Sr::CTA_ID_Y => workgroup[1],
            Sr::CTA_ID_Z => workgroup[2],
            Sr::NTID => self.kernel.threads(),
            Sr::SHARED_WINDOW_LOW => SHARED_WINDOW.start as u32,
            Sr::SHARED_WINDOW_SIZE => (SHARED_WINDOW.end - SHARED_WINDOW.start) as u32,
            Sr::SHARED_SIZE => self.kernel.shared_bytes,
            Sr::SHARED_BANKS => 32,
            Sr::LOCAL_WINDOW_LOW => LOCAL_WINDOW.start as u32,
            Sr::LOCAL_WINDOW_SIZE => (LOCAL_WINDOW.end - LOCAL_WINDOW.start) as u32,
            Sr::LOCAL_LOW_SIZE => self.kernel.local_bytes,
            Sr::EQ_MASK => own,
            Sr::LT_MASK => own - 1,
            Sr::LE_MASK => own | (own - 1),
            Sr::GT_MASK => !(own | (own - 1)),
            Sr::GE_MASK => !(own - 1),
            _ => 0,
        }
    }
}
