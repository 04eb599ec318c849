//! Each IR instruction names the guest instruction that it comes from, whichever passes copy it.

use std::fmt::Display;

use heaviside::{Observer, Phase, Translator};
use heaviside_tests::build;

/// The phases that ran, and the IR after the last.
#[derive(Default)]
struct Last {
    wants_addresses: bool,
    phases: Vec<Phase>,
    ir: String,
}

impl Observer for Last {
    fn wants_addresses(&self) -> bool {
        self.wants_addresses
    }

    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        self.phases.push(phase);
        ir.inspect(|ir| self.ir = ir.to_string());
    }
}

#[test]
fn addresses_outlive_the_passes_and_change_nothing() {
    let case = build::compute(
        "MOV R4, c[0x0][0x310]; STL [0x0], R4; MOV R0, c[0x3][0x0]
         POPC R0, R0; I2F.F32.U32.RZ R1, c[0x3][0x4]; SHFL.BFLY PT, R1, R1, R0, 0x1f
         LDL R2, [0x0]; MOV R3, c[0x0][0x314]; STG.E [R2], R1
         EXIT",
        &[0],
    );
    let stage = case.environments().next().unwrap();
    let [(bare, without), (annotated, with)] = [false, true].map(|wants_addresses| {
        let mut last = Last { wants_addresses, ..Last::default() };
        (Translator::default().translate_observed(stage.stage(), &stage, &mut last).unwrap(), last)
    });
    assert_eq!(bare, annotated);
    assert!(!without.ir.contains(';'));
    let copies = [Phase::PromoteLocals, Phase::ResolveResources, Phase::Lower, Phase::Warps];
    assert!(copies.iter().all(|phase| with.phases.contains(phase)), "{:?}", with.phases);
    for (op, address) in
        [("count_ones", 0x28), ("ufind_msb", 0x30), ("subgroup_shuffle", 0x38), ("store.b32", 0x58)]
    {
        let line = with.ir.lines().find(|line| line.contains(op)).expect(op);
        assert!(line.ends_with(&format!("; {address:#06x}")), "{line}");
    }
}
