//! Single programs with nothing around them, as both emulators dump them.
//!
//! They have no signature. A graphics program may start with its header, or with 48 bytes of NVN's
//! and then its header. Otherwise only names tell the stage: yuzu's `PIPELINE_FS_SHADER.ash`, and
//! Ryujinx's `Code/ShaderNNNN.bin`, whose header is in `Full/ShaderNNNN.bin`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use heaviside::{ProgramHeader, Stage};
use heaviside_isa::{Address, Instruction};

use crate::guest::{Program, link};
use crate::{Assumed, Error, Item, Missing, SIGNATURE_BYTES, Supplement, stem};

type Header = [u8; ProgramHeader::BYTES];

const NVN_PREFIX_BYTES: usize = 0x30;
const HEADER_VERSION: u32 = 3;
/// How many instructions must decode for a file with no other clue to be code.
const SAMPLED_INSTRUCTIONS: usize = 12;

pub(crate) fn recognizes(path: &Path, start: &[u8]) -> bool {
    header_offset(start).is_some()
        || is_code(start, if is_named(path) { 1 } else { SAMPLED_INSTRUCTIONS })
}

fn is_named(path: &Path) -> bool {
    named_stage(path).is_some() || stem(path).starts_with("Shader")
}

/// Whether the first `count` instructions decode, or all that there are before the padding.
fn is_code(bytes: &[u8], count: usize) -> bool {
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let is_hint = |index| Address::of_word(index).is_scheduling();
    let mut sample = words.take_while(|&word| word != 0).enumerate().take(1 + count * 4 / 3);
    // Every byte of a text has its top bit clear, and such words often decode.
    !bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        && sample.clone().count() > 1
        && sample.all(|(index, word)| match is_hint(index) {
            true => word >> 63 == 0,
            false => Instruction::decode(word).is_some(),
        })
}

fn header_offset(bytes: &[u8]) -> Option<usize> {
    [0, NVN_PREFIX_BYTES].into_iter().find(|&offset| {
        let Some((header, code)) = bytes.get(offset..).and_then(<[u8]>::split_first_chunk) else {
            return false;
        };
        stage_of(header).is_some() && is_code(code, 1)
    })
}

/// The start of the header of any program of this stage: its kind, version and type.
fn signature(stage: Stage) -> u16 {
    let kind = if stage == Stage::Fragment { 2 } else { 1 };
    (kind | HEADER_VERSION << 5 | (stage.code() + 1) << 10) as u16
}

fn stage_of(header: &Header) -> Option<Stage> {
    let (stage, _) = ProgramHeader::parse(header)?.role()?;
    ((u16::from_le_bytes([header[0], header[1]]) ^ signature(stage)) & 0x3ff == 0).then_some(stage)
}

fn named_stage(path: &Path) -> Option<Stage> {
    path.extension().filter(|&extension| extension == "ash")?;
    stem(path).split('_').find_map(|part| match part {
        "VA" | "VB" => Some(Stage::Vertex),
        "TC" => Some(Stage::TessControl),
        "TE" => Some(Stage::TessEval),
        "GS" => Some(Stage::Geometry),
        "FS" => Some(Stage::Fragment),
        "CS" => Some(Stage::Compute),
        _ => None,
    })
}

/// The stage and header of a file in Ryujinx's `Full`, or of one in `Code` that has a twin there.
fn from_full_dump(path: &Path, code: &[u8]) -> Option<(Stage, Option<Header>)> {
    let path = path.canonicalize().ok()?;
    let twin = path.parent()?.with_file_name("Full").join(path.file_name()?);
    let mut start = Vec::new();
    File::open(twin).ok()?.take(SIGNATURE_BYTES).read_to_end(&mut start).ok()?;
    let (stage, header, rest) = match start.split_first_chunk() {
        Some((header, rest)) if header_offset(&start) == Some(0) => {
            (stage_of(header)?, Some(*header), rest)
        }
        _ => (Stage::Compute, None, &start[..]),
    };
    code.starts_with(rest).then_some((stage, header))
}

pub(crate) fn items(
    path: &Path,
    bytes: &[u8],
    supplement: &Supplement,
) -> Result<Vec<Item>, Error> {
    let named = named_stage(path);
    let own = header_offset(bytes).filter(|_| named.is_none());
    let own = own.and_then(|offset| bytes[offset..].split_first_chunk());
    let (stage, header, code) = match own {
        Some((header, code)) => (stage_of(header), Some(*header), code),
        None => match from_full_dump(path, bytes) {
            Some((stage, header)) => (Some(stage), header, bytes),
            None => {
                let stage =
                    named.or(supplement.stage).or(supplement.header.as_ref().and_then(stage_of));
                (stage, supplement.header.filter(|_| stage != Some(Stage::Compute)), bytes)
            }
        },
    };
    if header.is_some_and(|header| stage.is_none() || stage_of(&header) != stage) {
        return Err(Error::Damaged("the header that was given is not one of this dump's stage"));
    }
    let missing = match stage {
        None if supplement.workgroup.is_none() => Some(Missing::HeaderOrWorkgroup),
        Some(Stage::Compute) if supplement.workgroup.is_none() => Some(Missing::Workgroup),
        None | Some(Stage::Compute) => None,
        Some(_) => header.is_none().then_some(Missing::Header),
    };
    let stage = stage.unwrap_or(Stage::Compute);

    let mut lacking = vec![Assumed::Driver, Assumed::TextureKinds];
    let mut program = Program::new(stage, code.to_vec(), supplement);
    if stage == Stage::Compute {
        program.state.workgroup_size = supplement.workgroup.unwrap_or([1; 3]);
        program.state.shared_memory_bytes =
            supplement.shared_bytes.unwrap_or(Supplement::SHARED_BYTES);
        program.state.local_memory_bytes =
            supplement.local_bytes.unwrap_or(Supplement::LOCAL_BYTES);
        lacking.push(Assumed::MemorySizes);
    } else {
        // A blank header keeps the code at the offset where readers look for it.
        let mut blank = [0; ProgramHeader::BYTES];
        blank[..2].copy_from_slice(&signature(stage).to_le_bytes());
        program.state.code[0].splice(..0, header.unwrap_or(blank));
        lacking.extend(Assumed::for_lone(stage));
    }
    let mut pipeline = link(stem(path), vec![program], &supplement.draw());
    pipeline.missing = missing;

    let mut items = supplement.assumptions(if missing.is_some() { &[] } else { &lacking });
    items.push(Item::Pipeline(pipeline));
    Ok(items)
}
