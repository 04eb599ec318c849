//! Reading deko3d's modules.

use heaviside::{CbufSlot, CodePart, Environment, Stage, Switch, TessDomain, TessSpacing};
use heaviside_import::dksh::{Error, parse};

use crate::words;

/// One program, which starts with `record`. The code section holds the bytes 0 to 255.
fn module(record: &[u32]) -> Vec<u8> {
    let header = [u32::from_le_bytes(*b"DKSH"), 24, 256, 256, 24, 1];
    let mut file = [words(&header), words(record)].concat();
    file.resize(256, 0);
    file.extend(0..=255);
    file
}

#[test]
fn a_compute_program_has_its_code_constants_and_sizes() {
    let program = &parse(&module(&[5, 0x40, 8, 0x80, 8, 0, 4, 2, 1, 1024, 16, 32])).unwrap()[0];
    assert_eq!(program.stage(), Stage::Compute);
    assert_eq!(program.code(CodePart::Main, 2)[..2], [0x42, 0x43]);
    assert_eq!(program.code(CodePart::Main, u32::MAX), []);
    assert_eq!(program.workgroup_size(), [4, 2, 1]);
    assert_eq!((program.shared_memory_bytes(), program.local_memory_bytes()), (1024, 48));
    let constants =
        [(1, 4), (1, 8), (2, 4)].map(|(it, at)| program.constant(CbufSlot::new(it, at)));
    assert_eq!(constants, [Some(0x8786_8584), None, None]);
}

#[test]
fn an_evaluation_program_has_the_tessellator_state() {
    let program = &parse(&module(&[4, 0x30, 8, 0, 0, 0, 0x312])).unwrap()[0];
    assert_eq!(program.tess_domain(), TessDomain::Quads);
    assert_eq!(program.tess_spacing(), TessSpacing::FractionalOdd);
    assert!(program.switch(Switch::TessClockwise));
}

#[test]
fn damage_is_named() {
    let whole = module(&[5]);
    assert!((0..whole.len()).all(|length| parse(&whole[..length]).is_err()));
    assert_eq!(parse(&module(&[6])).unwrap_err(), Error::Unknown("program type", 6));
    assert_eq!(parse(&module(&[5, 256])).unwrap_err(), Error::OutOfBounds("entry point"));
    let mut countless = whole;
    countless[20..24].fill(0xff);
    assert_eq!(parse(&countless).unwrap_err(), Error::OutOfBounds("table of programs"));
}

#[test]
fn the_count_of_programs_is_limited() {
    let parse_with = |count: u32| {
        let control_bytes = 24 + 64 * count;
        let mut file = words(&[u32::from_le_bytes(*b"DKSH"), 24, control_bytes, 8, 24, count]);
        file.resize(control_bytes as usize + 8, 0);
        parse(&file).map(|programs| programs.len())
    };
    assert_eq!([4096, 4097].map(parse_with), [Ok(4096), Err(Error::TooManyPrograms(4097))]);
}
