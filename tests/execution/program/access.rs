//! Memory, and what else threads share.

use super::{Generator, MAILBOX_BYTES, PRIVATE_BYTES, SAMPLE_STAND_IN, Scope};

impl Generator {
    /// A load, store or atomic on the thread's own memory, or past the end of local or shared memory.
    pub(super) fn access(&mut self) {
        let (guard, index) = (self.maybe_guard(), self.data());
        let register = format!("R{}", 4 * self.rng.u8(..2));
        let index = if self.rng.bool() { index } else { "RZ".into() };
        let mut text = format!("LOP.AND R26, {index}, 0x1c; ");
        let (space, offset) = (self.pick(&["L", "S", "G.E"]), self.rng.u32(..PRIVATE_BYTES / 2));
        let is_atomic = space != "L" && self.rng.u8(..3) == 0;
        let offset = if is_atomic { offset & !3 } else { offset };
        if space != "G.E" && self.rng.u8(..4) == 0 {
            let distances = if space == "L" { "0x40" } else { "0x4000" };
            let distances = self.pick(&[distances, "0x1c000", "0x80000000"]);
            text += &format!("LOP32I.AND R27, {index}, {distances}; IADD R26, R26, R27; ");
        }
        let address = match space {
            "L" => format!("[R26+{offset}]"),
            "S" => {
                text += "IADD R26, R26, R24; ";
                format!("[R26+{offset}]")
            }
            _ => {
                text += "IADD R26.CC, R26, R22; IADD.X R27, RZ, R23; ";
                format!("[R26+{}]", PRIVATE_BYTES + offset)
            }
        };
        let size = self.pick(&["", "", ".U8", ".S8", ".U16", ".S16", ".64", ".128"]);
        text += &guard;
        text += &if is_atomic {
            let mnemonic = if space == "S" { "ATOMS" } else { "ATOM.E" };
            let op = self.pick(&[
                "ADD", "ADD.U64", "MIN", "MIN.S32", "MAX.U64", "MAX.S32", "INC", "DEC", "AND",
                "OR.U64", "XOR", "EXCH", "EXCH.U64", "CAS",
            ]);
            format!("{mnemonic}.{op} R{}, {address}, {register}", 2 * self.rng.u8(..4))
        } else if self.rng.bool() {
            format!("LD{space}{size} {register}, {address}")
        } else {
            format!("ST{space}{size} {address}, {register}")
        };
        self.put_optional(text);
    }

    /// An address that is set under a guard, some way above the branch that leads to its use.
    pub(super) fn hoisted_access(&mut self, scope: Scope) {
        let (test, [low, high], join) = (self.lasting_test(), self.pair(), self.label());
        let (stale, register, guard) = (self.data(), self.data(), self.maybe_guard());
        self.put(format!(
            "MOV {low}, {stale}; {test}; @P6 ISCADD {low}.CC, R20, c[0x0][0x310], 7
@P6 IADD.X {high}, RZ, c[0x0][0x314]"
        ));
        if self.rng.bool() {
            self.block(scope);
            self.put(test);
        }
        let address = format!("[{low}+{}]", PRIVATE_BYTES + 4 * self.rng.u32(..PRIVATE_BYTES / 4));
        self.put(format!("SSY {join}; @!P6 SYNC"));
        let access = if self.rng.bool() {
            format!("{guard}LDG.E {register}, {address}")
        } else {
            format!("{guard}STG.E {address}, {register}")
        };
        self.put_optional(access);
        self.arm(scope);
        self.put(format!("{join}:"));
    }

    /// A texture and a sampler from two words.
    pub(super) fn sample(&mut self) {
        let ([texture, sampler], guard) =
            ([(); 2].map(|()| 4 * self.rng.u8(..8)), self.maybe_guard());
        self.put_optional(format!(
            "MOV R28, c[0x2][{texture}]; LOP.OR R28, R28, c[0x2][{sampler}]; {guard}{SAMPLE_STAND_IN}"
        ));
    }

    pub(super) fn warp_operation(&mut self) {
        let (guard, result, value, index) =
            (self.maybe_guard(), self.data(), self.data(), self.data());
        let (verdict, distance) = (self.rng.u8(..7), self.rng.u8(..32));
        let bounds = self.pick(&["0x1f", "0x1f", "0x0", "0xb", "0x181f", "0x1c03", "0x1000"]);
        let shuffle = |mode: &str, lane: &dyn std::fmt::Display, bounds: &str| {
            format!("{guard}SHFL.{mode} P{verdict}, {result}, {value}, {lane}, {bounds}")
        };
        let (source, exchange) = match self.rng.u8(..9) {
            0 => (format!("MOV R26, {index}"), shuffle("IDX", &index, "0x1f")),
            1 => (format!("LOP.XOR R26, R20, {distance}"), shuffle("BFLY", &distance, bounds)),
            2 => (format!("IADD R26, R20, {distance}"), shuffle("DOWN", &distance, bounds)),
            3 => (format!("IADD R26, R20, -{distance}"), shuffle("UP", &distance, bounds)),
            // The lanes of a warp need no barrier between a store and a load.
            4 => (
                format!("LOP.XOR R26, R20, {distance}"),
                format!(
                    "STS [R24+{PRIVATE_BYTES}], {value}; XMAD R25, R26, {}, RZ; \
                     LDS {result}, [R25+{PRIVATE_BYTES}]",
                    PRIVATE_BYTES + MAILBOX_BYTES
                ),
            ),
            5 => {
                let register = self.pick(&["LANEID", "EQMASK", "LTMASK", "GEMASK"]);
                return self.put_optional(format!("{guard}S2R {result}, SR_{register}"));
            }
            _ => {
                let (mode, vote) = (self.pick(&["ALL", "ANY", "EQ"]), self.predicate());
                return self
                    .put_optional(format!("{guard}VOTE.{mode} {result}, P{verdict}, {vote}"));
            }
        };
        // What comes from a lane that is not active is undefined, and becomes zero.
        self.put_optional(format!(
            "VOTE.ANY R27, PT, PT; {source}; {exchange}; SHR.U32.W R27, R27, R26; \
             BFE R27, R27, 0x100; LOP.AND {result}, {result}, R27"
        ));
    }

    pub(super) fn barrier(&mut self) {
        let (result, value, vote) = (self.data(), self.data(), self.predicate());
        let text = if self.rng.bool() {
            let reduction = self.pick(&["POPC", "AND", "OR"]);
            format!("BAR.RED.{reduction} 0x0, 0x0, {vote}; B2R.RESULT {result}")
        } else {
            let last = self.program.workgroup.iter().product::<u32>() - 1;
            let (stride, mailbox) = (PRIVATE_BYTES + MAILBOX_BYTES, PRIVATE_BYTES + 4);
            format!(
                "STS [R24+{mailbox}], {value}; IADD R25, -R20, {last}; XMAD R25, R25, {stride}, RZ; \
                 BAR.SYNC 0x0; LDS {result}, [R25+{mailbox}]; BAR.SYNC 0x0"
            )
        };
        self.put_optional(text);
    }
}
