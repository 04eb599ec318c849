//! The two text forms: guest assembly, and the IR.

use std::fmt::Display;

use heaviside::listing::ListedPipeline;
use heaviside::{ErrorKind, GuestProgram, Observer, Phase, Shader};
use heaviside_ir::{Module, verify};
use heaviside_isa::{Address, Listing, assemble, assemble_one, disassemble};

use super::translate::{Scenario, random_translator, short_scenarios};
use super::{Grain, Property};

pub(super) const ASSEMBLE: Property = Property {
    name: "assemble",
    seeds: listings,
    check: check_assembly,
    describe: lossy,
    grain: Grain::Text,
};

pub(super) const PARSE_IR: Property = Property {
    name: "parse_ir",
    seeds: modules,
    check: check_ir,
    describe: lossy,
    grain: Grain::Text,
};

const MAX_SEED_BYTES: usize = 2500;

fn lossy(input: &[u8]) -> String {
    String::from_utf8_lossy(input).into_owned()
}

fn listings() -> Vec<Vec<u8>> {
    let listing = |scenario: Scenario| Listing(&scenario.words()).to_string().into();
    let with_labels = "top: SSY end // a\n@P0 bra top; .raw 0x1 /* b */\nNOP {0x1}\nend: EXIT";
    let in_full = ".pipeline a%20b\n.program vertex\n.header outputs a[0x70]..a[0x80]\n.vertex_input 1..3 uint
        .constant c[0x1][0x0] end\nLDC R0, c[0x1][0x0]; BRX R0, 0x0\nend: EXIT\n.program fragment
        .header color_mask 0xf\n.texture c[0x2][0x20] is 2d float\nTEX R0, R0, RZ, 0x8, 2D, 0xf; EXIT";
    short_scenarios().map(listing).chain([with_labels, in_full].map(Into::into)).collect()
}

/// Text gives words or names its bad line, however it was saved. Words give text that gives them back.
fn check_assembly(input: &[u8]) -> Vec<Shader> {
    let text = lossy(input).replace(['\r', '\u{feff}'], "");
    let assembled = assemble(&text);
    assert_eq!(assemble(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), assembled);
    let words = assembled.unwrap_or_else(|error| {
        assert!((1..=text.lines().count()).contains(&error.line), "no such line: {error}");
        assemble(&lossy(input)).unwrap_or_default()
    });
    let literal = input.as_chunks().0.iter().take(4).map(|&word| u64::from_le_bytes(word));
    for (index, word) in words.iter().copied().chain(literal).enumerate() {
        let address = Address::of_word(index).instruction();
        let text = disassemble(word, address);
        assert_eq!(assemble_one(&text, address), Ok(word), "{text}");
    }
    if !words.is_empty() {
        let listing = Listing(&words).to_string();
        let again = assemble(&listing).expect("a listing assembles");
        assert_eq!(Listing(&again).to_string(), listing);
    }
    ListedPipeline::parse(&text).iter().flatten().for_each(check_pipeline);
    Vec::new()
}

fn check_pipeline(pipeline: &ListedPipeline) {
    let hashes = |pipeline: &ListedPipeline| {
        let programs =
            pipeline.stages.iter().flat_map(|(stage, state)| GuestProgram::all(*stage, state));
        Vec::from_iter(programs.map(|it| it.hash()))
    };
    let again = ListedPipeline::parse(&pipeline.to_string()).expect("a full listing assembles");
    assert_eq!(hashes(&again[0]), hashes(pipeline));
}

/// The live IR before the passes, and after each.
struct Texts(Vec<Vec<u8>>);

impl Observer for Texts {
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        self.0.extend(ir.filter(|_| phase == Phase::Liveness).map(|ir| ir.to_string().into()));
    }
}

fn modules() -> Vec<Vec<u8>> {
    let mut texts = Texts(Vec::new());
    for scenario in short_scenarios() {
        drop(scenario.translator().translate_observed(scenario.stage, &scenario, &mut texts));
    }
    texts.0.retain(|text| text.len() < MAX_SEED_BYTES);
    texts.0
}

/// Text gives a module or names its bad line. A module that verifies prints as text that means the
/// same, and compiles or is refused.
fn check_ir(input: &[u8]) -> Vec<Shader> {
    let text = lossy(input);
    let module = match text.parse::<Module>() {
        Ok(module) if verify(&module).is_ok() => module,
        Ok(_) => return Vec::new(),
        Err(error) => {
            assert!(error.line() <= text.split(['\n', '\r']).count(), "no such line: {error}");
            return Vec::new();
        }
    };
    let printed = module.to_string();
    let again: Module = printed.parse().expect("a printed module parses");
    assert_eq!(again.to_string(), printed);

    match random_translator(input.len() as u32).compile_ir(&module) {
        Ok(shader) => vec![shader],
        Err(error) if error.kind() == ErrorKind::Internal => panic!("{error}"),
        Err(_) => Vec::new(),
    }
}
