//! Checks the table of `docs/mnemonics.md` against what the translator does with random instances of
//! each operation.

use std::collections::{BTreeMap, BTreeSet};

use heaviside::{
    CodePart, Environment, ErrorKind, HostProfile, ImageFormat, Options, Precision, Shader, Stage,
    TextureSource, Translator,
};
use heaviside_isa::header::{Header, OutputTopology, PixelInput, ShaderType};
use heaviside_isa::{Opcode, Pattern, assemble};

const TABLE: &str = include_str!("../docs/mnemonics.md");
const INSTANCES: usize = 40;
/// An approximation may take several modifiers at once, which few instances have.
const INSTANCES_TO_FIND_A_DIFFERENCE: usize = 1500;
/// Every guard reads `PT`, and the destination is `R0`.
const GUARD: u64 = 0x7_0000;
const FIXED_FIELDS: u64 = 0xf_00ff;
/// The address after the instruction under test.
const NEXT_ADDRESS: u64 = 0x88;

struct Guest(Vec<u8>);

impl Environment for Guest {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        self.0.get(offset as usize..).unwrap_or_default()
    }

    fn shared_memory_bytes(&self) -> u32 {
        64
    }

    fn local_memory_bytes(&self) -> u32 {
        64
    }

    fn texture_format(&self, _: &TextureSource) -> Option<ImageFormat> {
        Some(ImageFormat::R32ui)
    }
}

/// For each operation that steers, a program in which it changes what runs after it.
const STEERING: [(&str, &str); 20] = [
    ("BRA", "BRA on"),
    ("JMP", "JMP on"),
    ("BRX", "MOV32I R9, 0x10; BRX R9, 0x0"),
    ("JMX", "MOV R9, RZ; JMX R9, on"),
    ("CAL", "CAL on"),
    ("JCAL", "JCAL on"),
    ("EXIT", "@P0 EXIT"),
    ("KIL", "KIL"),
    ("RAM", "SAM; RAM; SHFL.BFLY PT, R0, R0, 0x4, 0x1f"),
    ("SSY", "SSY on; SYNC"),
    ("SYNC", "SSY on; SYNC"),
    ("PBK", "PBK on; BRK"),
    ("BRK", "PBK on; BRK"),
    ("PCNT", "PCNT on; CONT"),
    ("CONT", "PCNT on; CONT"),
    ("PRET", "PRET on; RET"),
    ("RET", "PRET on; RET"),
    ("PLONGJMP", "PLONGJMP on; LONGJMP"),
    ("LONGJMP", "PLONGJMP on; LONGJMP"),
    ("PEXIT", "PEXIT on; EXIT"),
];

/// A program in which `tested` reads run-time values, and all that it could change is stored.
fn guest(stage: Stage, tested: &str, has_viewport_mask: bool) -> Guest {
    let header = match stage {
        Stage::Fragment => Some(
            Header::builder(ShaderType::Fragment).pixel_inputs(0x80..0x90, PixelInput::Perspective),
        ),
        Stage::Geometry => Some(
            Header::builder(ShaderType::Geometry)
                .outputs(0x70..0x90)
                .outputs(0x3a0..0x3a0 + 4 * u16::from(has_viewport_mask))
                .emits(OutputTopology::LineStrip, 2),
        ),
        _ => None,
    };
    let inputs: String =
        (0..9).map(|n| format!("MOV R{}, c[0x3][{:#x}]\n", (1 << n) >> 1, 4 * n)).collect();
    let state = "R2P PR, R1, 0x7f; IADD RZ.CC, R2, R4";
    let results = match stage {
        Stage::Compute => "LDS R6, [R8]",
        Stage::Geometry => "OUT.EMIT RZ, RZ, RZ",
        _ => "",
    };
    let words = assemble(&format!(
        "{inputs}{state}\n{tested}\n{results}
         P2R R4, PR, RZ, 0x7f; P2R R5, CC, RZ, 0xf; LDL R7, [R8]
         MOV R100, c[0x0][0x310]; MOV R101, c[0x0][0x314]
         STG.E.128 [R100], R0; STG.E.128 [R100+0x10], R4; EXIT"
    ))
    .unwrap_or_else(|error| panic!("{tested}: {error}"));
    let header = header.into_iter().flat_map(|header| header.build().to_bytes());
    Guest(header.chain(words.into_iter().flat_map(u64::to_le_bytes)).collect())
}

/// Random fields, some so sparse that they hold no reserved code, or only the address that follows.
fn instance(pattern: &Pattern, random: &mut fastrand::Rng) -> u64 {
    let (half, other) = (random.u64(..), random.u64(..));
    let choices = [0, NEXT_ADDRESS << 20, half & other & random.u64(..), half & other, half];
    let fields =
        choices[random.usize(..choices.len())] & !FIXED_FIELDS & !(u64::from(pattern.mask) << 48);
    u64::from(pattern.bits) << 48 | fields | GUARD
}

fn documented() -> BTreeMap<&'static str, &'static str> {
    let mut statuses = BTreeMap::new();
    for row in TABLE.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        for mnemonic in cells[1].split(' ').map(|name| name.trim_matches('`')) {
            assert!(statuses.insert(mnemonic, cells[2]).is_none(), "{mnemonic} has two rows");
        }
    }
    statuses
}

fn observed(mnemonic: &str, instances: usize, translator: &mut Translator) -> &'static str {
    let mut random = fastrand::Rng::with_seed(1);
    let encodings =
        Opcode::ALL.iter().map(|opcode| opcode.encoding()).filter(|it| it.mnemonic == mnemonic);
    let (mut translates, mut acts, mut differs) = (false, false, false);
    for pattern in encodings.flat_map(|encoding| encoding.patterns) {
        let mut has_stage = false;
        for stage in [Stage::Compute, Stage::Fragment, Stage::Geometry] {
            if has_stage {
                break;
            }
            // A header lists an output only if the program stores to it.
            let mut translate = |tested: &str| {
                let stores = mnemonic == "AST" && tested != "NOP";
                translator.translate(stage, &guest(stage, tested, stores))
            };
            let without: Shader = translate("NOP").unwrap();
            for tried in 0..instances {
                if differs && tried >= INSTANCES {
                    break;
                }
                match translate(&format!(".raw {:#x}", instance(pattern, &mut random))) {
                    Ok(shader) => {
                        (translates, has_stage) = (true, true);
                        acts |= shader.spirv() != without.spirv();
                        differs |= !without
                            .reflection()
                            .differences
                            .contains(shader.reflection().differences);
                    }
                    Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
                }
            }
        }
    }
    if let Some((_, code)) = STEERING.iter().find(|(name, _)| *name == mnemonic) {
        let stage = if mnemonic == "KIL" { Stage::Fragment } else { Stage::Compute };
        let is_tested = |line: &str| line.split(' ').any(|word| word == mnemonic);
        let others: Vec<_> =
            code.split("; ").map(|it| if is_tested(it) { "NOP" } else { it }).collect();
        let [with, without] = [code, others.join("; ").as_str()].map(|code| {
            let guest = guest(stage, &format!("{code}; POPC R0, R0; on: NOP"), false);
            translator
                .translate(stage, &guest)
                .map(|it| (it.spirv().to_vec(), it.reflection().differences))
        });
        acts = Some(with.unwrap_or_else(|error| panic!("{code}: {error}"))) != without.ok();
    }
    match (translates, acts, differs) {
        (false, ..) => "refused",
        (_, _, true) => "approximated",
        (_, true, _) => "exact",
        _ => "no effect",
    }
}

#[test]
fn every_operation_has_a_row() {
    let operations: BTreeSet<_> =
        Opcode::ALL.iter().map(|opcode| opcode.encoding().mnemonic).collect();
    assert_eq!(operations, documented().into_keys().collect());
}

#[test]
fn every_row_is_what_the_translator_does() {
    let mut options = Options::default();
    options.precision = Precision::Exact;
    options.limits.token_depth = 4;
    let mut translator = Translator::new(HostProfile::desktop(), options);
    let rows = documented().into_iter().map(|(mnemonic, status)| {
        let instances =
            if status == "approximated" { INSTANCES_TO_FIND_A_DIFFERENCE } else { INSTANCES };
        (mnemonic, status, observed(mnemonic, instances, &mut translator))
    });
    let wrong: Vec<_> = rows.filter(|&(_, documented, observed)| documented != observed).collect();
    assert!(wrong.is_empty(), "(mnemonic, documented, observed): {wrong:?}");
}
