//! The read-only registers of `S2R` and `CS2R`.

use std::fmt;

/// A system register, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemRegister(pub u8);

macro_rules! system_registers {
    ($($number:literal $name:ident $text:literal,)*) => {
        impl SystemRegister {
            $(#[doc = concat!("`SR_", $text, "`.")] pub const $name: Self = Self($number);)*

            /// Each register that has a name, with that name less its `SR_`.
            pub const NAMES: &[(Self, &str)] = &[$((Self::$name, $text)),*];
        }
    };
}

system_registers! {
    0x00 LANE_ID "LANEID", 0x01 CLOCK "CLOCK", 0x02 VIRT_CFG "VIRTCFG", 0x03 VIRT_ID "VIRTID",
    0x04 PM0 "PM0", 0x05 PM1 "PM1", 0x06 PM2 "PM2", 0x07 PM3 "PM3",
    0x08 PM4 "PM4", 0x09 PM5 "PM5", 0x0a PM6 "PM6", 0x0b PM7 "PM7",
    0x0f ORDERING_TICKET "ORDERING_TICKET", 0x10 PRIM_TYPE "PRIM_TYPE",
    0x11 INVOCATION_ID "INVOCATION_ID", 0x12 Y_DIRECTION "Y_DIRECTION",
    0x13 THREAD_KILL "THREAD_KILL", 0x14 SHADER_TYPE "SHADER_TYPE",
    0x15 DIRECT_BE_ADDRESS_LOW "DIRECTBEWRITEADDRESSLOW",
    0x16 DIRECT_BE_ADDRESS_HIGH "DIRECTBEWRITEADDRESSHIGH",
    0x17 DIRECT_BE_ENABLED "DIRECTBEWRITEENABLED",
    0x18 MACHINE_ID_0 "MACHINE_ID_0", 0x19 MACHINE_ID_1 "MACHINE_ID_1",
    0x1a MACHINE_ID_2 "MACHINE_ID_2", 0x1b MACHINE_ID_3 "MACHINE_ID_3",
    0x1c AFFINITY "AFFINITY", 0x1d INVOCATION_INFO "INVOCATION_INFO",
    0x1e W_SCALE_XY "WSCALEFACTOR_XY", 0x1f W_SCALE_Z "WSCALEFACTOR_Z",
    0x20 TID "TID", 0x21 TID_X "TID.X", 0x22 TID_Y "TID.Y", 0x23 TID_Z "TID.Z",
    0x24 CTA_PARAM "CTA_PARAM",
    0x25 CTA_ID_X "CTAID.X", 0x26 CTA_ID_Y "CTAID.Y", 0x27 CTA_ID_Z "CTAID.Z",
    0x28 NTID "NTID", 0x29 QUEUE_INCREMENT "CIRQUEUEINCRMINUSONE", 0x2a NLATC "NLATC",
    0x2c SPA_VERSION "SM_SPA_VERSION", 0x2d MULTIPASS_INFO "MULTIPASSSHADERINFO",
    0x2e LOCAL_WINDOW_HIGH "LWINHI", 0x2f SHARED_WINDOW_HIGH "SWINHI",
    0x30 SHARED_WINDOW_LOW "SWINLO", 0x31 SHARED_WINDOW_SIZE "SWINSZ",
    0x32 SHARED_SIZE "SMEMSZ", 0x33 SHARED_BANKS "SMEMBANKS",
    0x34 LOCAL_WINDOW_LOW "LWINLO", 0x35 LOCAL_WINDOW_SIZE "LWINSZ",
    0x36 LOCAL_LOW_SIZE "LMEMLOSZ", 0x37 LOCAL_HIGH_OFFSET "LMEMHIOFF",
    0x38 EQ_MASK "EQMASK", 0x39 LT_MASK "LTMASK", 0x3a LE_MASK "LEMASK",
    0x3b GT_MASK "GTMASK", 0x3c GE_MASK "GEMASK",
    0x3d REG_ALLOC "REGALLOC", 0x3e BARRIER_ALLOC "BARRIERALLOC",
    0x40 GLOBAL_ERROR "GLOBALERRORSTATUS", 0x42 WARP_ERROR "WARPERRORSTATUS",
    0x43 WARP_ERROR_CLEAR "WARPERRORSTATUSCLEAR",
    0x48 PM_HIGH0 "PM_HI0", 0x49 PM_HIGH1 "PM_HI1", 0x4a PM_HIGH2 "PM_HI2", 0x4b PM_HIGH3 "PM_HI3",
    0x4c PM_HIGH4 "PM_HI4", 0x4d PM_HIGH5 "PM_HI5", 0x4e PM_HIGH6 "PM_HI6", 0x4f PM_HIGH7 "PM_HI7",
    0x50 CLOCK_LOW "CLOCKLO", 0x51 CLOCK_HIGH "CLOCKHI",
    0x52 TIMER_LOW "GLOBALTIMERLO", 0x53 TIMER_HIGH "GLOBALTIMERHI",
    0x60 TASK_ID "HWTASKID", 0x61 QUEUE_ENTRY_INDEX "CIRCULARQUEUEENTRYINDEX",
    0x62 QUEUE_ENTRY_LOW "CIRCULARQUEUEENTRYADDRESSLOW",
    0x63 QUEUE_ENTRY_HIGH "CIRCULARQUEUEENTRYADDRESSHIGH",
    0xff ZERO "ZERO",
}

impl fmt::Display for SystemRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMES.iter().find(|(register, _)| register == self) {
            Some((_, name)) => write!(f, "SR_{name}"),
            None => write!(f, "SR{}", self.0),
        }
    }
}
