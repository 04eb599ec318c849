//! Raw pointers for a frontend with no page table, and the words that they come from.

use heaviside::{
    CbufSlot, Differences, HostProfile, Options, Reflection, StorageSource, Traits, Translator,
};
use heaviside_case::{Bytes, Case, MemoryRange, Place};
use heaviside_tests::{Outcome, build, check_case, check_case_with, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        an_address_in_any_constant_buffer_becomes_a_buffer,
        an_untraced_address_is_compared_with_the_descriptors,
        the_comparison_keeps_to_the_stages_buffers,
        the_reflection_names_the_sources_of_raw_pointers,
    ])
}

const FIRST: u64 = 0x2_0000_0000;
const SECOND: u64 = 0x3_0000_1000;
const SPILLED: &str = "S2R R9, SR_TID.X; STS.64 [R9], R2; MEMBAR.CTA; LDS.64 R2, [0x0];";

/// `c[3]` has the addresses of two ranges that hold 1 to 4 and 5 to 8, and then an offset of 4.
fn pointing(body: &str, expected: [f32; 4]) -> Case {
    let mut case = computing(body, &[], expected);
    let words = [FIRST + 4, SECOND, 4].map(|it| [it as u32, (it >> 32) as u32]);
    build::set_constants(&mut case.stages[0], 3, 0, words.as_flattened());
    case.stages[0].shared_memory = 8;
    for (address, first) in [(FIRST, 1.0), (SECOND, 5.0)] {
        let data = build::float_bytes(&[0.0, 1.0, 2.0, 3.0].map(|it| first + it));
        case.memory.push(MemoryRange { address, data });
    }
    case
}

fn module(case: &Case, options: Options) -> Outcome<Reflection> {
    let shaders = translate(&mut Translator::new(HostProfile::desktop(), options), case)?;
    Ok(shaders[0].reflection().clone())
}

fn an_address_in_any_constant_buffer_becomes_a_buffer() -> Outcome {
    let offset = "MOV R2, c[0x3][0x10]; IADD R2.CC, R2, c[0x3][0x0]; IADD.X R3, RZ, c[0x3][0x4]; LDG.E R4, [R2]";
    let chosen =
        "ISETP.NE.AND P0, PT, RZ, c[0x3][0x10], PT; MOV R2, c[0x3][0x0]; MOV R3, c[0x3][0x4];
        @P0 MOV R2, c[0x3][0x8]; @P0 MOV R3, c[0x3][0xc]; LDG.E R4, [R2+0x8]";
    let walked = "MOV R2, c[0x3][0x8]; MOV R3, c[0x3][0xc]; MOV R8, c[0x3][0x10];
        again: LDG.E R9, [R2]; FADD R4, R4, R9; IADD32I R2.CC, R2, 4; IADD.X R3, RZ, R3;
        IADD32I R8, R8, -1; ISETP.NE.AND P0, PT, R8, RZ, PT; @P0 BRA again";
    for (body, value, offsets) in
        [(offset, 3.0, &[0][..]), (chosen, 7.0, &[0, 8]), (walked, 26.0, &[8])]
    {
        let case = pointing(body, [value, 0.0, 0.0, 0.0]);
        let module = module(&case, Options::yuzu())?;
        let pointers = module.storage_buffers.iter().filter(|it| !it.written).map(|it| it.source);
        let expected = offsets.iter().map(|&it| StorageSource::Pointer(CbufSlot::new(3, it)));
        assert!(pointers.eq(expected), "{module:?}");
        assert!(!module.differences.contains(Differences::UNTRACED_POINTER));
        check_case(&case)?;
        for optimize in [true, false] {
            check_case_with(&case, |_, options| {
                (*options, options.optimize) = (Options::yuzu(), optimize)
            })?;
        }
    }
    Ok(())
}

/// Loads from and stores to an address in the second range, whose descriptor states 12 bytes.
fn untraced(offset: u32, expected: f32) -> Case {
    let body = format!(
        "MOV R2, c[0x0][0x400]; MOV R3, c[0x0][0x404]; {SPILLED} LDG.E R4, [R2+{offset}]; STG.E [R2+{offset}], RZ"
    );
    let mut case = pointing(&body, [expected, 0.0, 0.0, 0.0]);
    build::describe_storage(&mut case.stages[0], 15, SECOND, 12);
    case
}

fn an_untraced_address_is_compared_with_the_descriptors() -> Outcome {
    for (offset, value, after) in [(8, 7.0, [5.0, 6.0, 0.0, 8.0]), (12, 0.0, [5.0, 6.0, 7.0, 8.0])]
    {
        let mut case = untraced(offset, value);
        case.expect.push(build::floats(Place::Memory(SECOND), &after));
        let module = module(&case, Options::yuzu())?;
        assert!(module.differences.contains(Differences::UNTRACED_POINTER));
        assert!(!module.traits.contains(Traits::PAGE_TABLE));
        check_case_with(&case, |_, options| *options = Options::yuzu())?;
    }
    // No word that the shader reads leads to this descriptor.
    let mut case = pointing(
        "MOV R2, c[0x0][0x310]; MOV R3, c[0x0][0x314]; LDG.E.64 R2, [R2]; LDG.E R4, [R2]",
        [2.0, 0.0, 0.0, 0.0],
    );
    case.memory[0].data = Bytes::from_words([4, (FIRST >> 32) as u32, 0, 0]);
    build::describe_storage(&mut case.stages[0], 7, FIRST, 16);
    check_case_with(&case, |_, options| *options = Options::ryujinx())
}

fn the_comparison_keeps_to_the_stages_buffers() -> Outcome {
    let (case, mut profile) = (untraced(8, 7.0), HostProfile::desktop());
    assert_eq!(module(&case, Options::yuzu())?.storage_buffers.len(), 16);
    profile.descriptors.storage_buffers = 2;
    let shaders = translate(&mut Translator::new(profile, Options::yuzu()), &case)?;
    let slots = shaders[0].reflection().storage_buffers.iter().map(|it| it.source.slot());
    assert!(slots.eq([0x310, 0x400].map(|it| Some(CbufSlot::new(0, it)))));
    Ok(())
}

fn the_reflection_names_the_sources_of_raw_pointers() -> Outcome {
    let read = "MOV R2, c[0x3][0x10]; IADD R2.CC, R2, c[0x3][0x0]; IADD.X R3, RZ, c[0x3][0x4]; LDG.E R4, [R2];";
    let spilled =
        format!("{read} MOV R2, c[0x3][0x8]; MOV R3, c[0x3][0xc]; {SPILLED} STG.E [R2], RZ");
    let indexed = "MOV R9, c[0x3][0x10]; SHL R9, R9, 3; LDC.64 R2, c[0x4][R9+0x40]; LDG.E R4, [R2]";
    for (body, expected) in [
        ("NOP", &[][..]),
        (&spilled, &[(3, 0, false, false), (3, 8, false, true)]),
        (indexed, &[(4, 0x40, true, false)]),
    ] {
        let sources = module(&pointing(body, [0.0; 4]), Options::default())?.pointer_sources;
        let found =
            sources.iter().map(|it| (it.slot.buffer, it.slot.offset, it.indexed, it.written));
        assert_eq!(Vec::from_iter(found), expected);
    }
    Ok(())
}
