//! Programs with nothing around them, as emulators dump them and drivers upload them.
//!
//! They have no signature. A graphics program may start with its header, or with 48 bytes of NVN's
//! and then its header. Otherwise only names tell the stage: yuzu's `PIPELINE_FS_SHADER.ash`, Eden's
//! `TITLE_SHADER_fs.ash`, and Ryujinx's `Code/ShaderNNNN.bin`, whose header is in `Full/ShaderNNNN.bin`.
//! In a heap, more programs with headers follow the first one's end marker.

use std::io::{self, Read};
use std::iter;
use std::ops::Range;
use std::path::Path;

use heaviside::{ProgramHeader, Stage};
use heaviside_isa::{Address, Instruction, Opcode};

use crate::files::{Files, SIGNATURE_BYTES};
use crate::guest::{Program, link};
use crate::{Assumed, Error, Item, Items, Missing, Supplement, Warning, stem};

type Header = [u8; ProgramHeader::BYTES];

/// One program, with as much as is known of it.
struct Dumped<'a> {
    stage: Option<Stage>,
    header: Option<Header>,
    code: &'a [u8],
}

const NVN_PREFIX_BYTES: usize = 0x30;
const HEADER_VERSION: u32 = 3;
/// How far into a file its first `EXIT` is looked for.
const MAX_EXIT_DISTANCE: u64 = 4 << 20;
/// Code has at most one word that does not decode in this many, and one more.
const WORDS_PER_FAULT: usize = 32;
/// macOS puts such a file, with nearly the same name, beside each that it packs or copies.
const APPLE_DOUBLE_MAGIC: &[u8] = b"\x00\x05\x16\x07";

/// Most words decode as something. So unless an emulator has named a file, it must read as code all the
/// way to an instruction that ends a program. What this reads for that is appended to `start`.
pub(crate) fn recognizes(
    path: &Path,
    rest: &mut dyn Read,
    start: &mut Vec<u8>,
) -> io::Result<bool> {
    let code = header_offset(start).map_or(0, |offset| offset + ProgramHeader::BYTES);
    if !starts_as_code(&start[code..]) || start.starts_with(APPLE_DOUBLE_MAGIC) {
        return Ok(false);
    }
    if is_named(path) {
        return Ok(true);
    }
    if reaches_its_end(&start[code..]).is_none() {
        rest.take(MAX_EXIT_DISTANCE).read_to_end(start)?;
    }
    Ok(reaches_its_end(&start[code..]) == Some(true))
}

fn is_named(path: &Path) -> bool {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    named_stage(path).is_some() || stem(path).strip_prefix("Shader").is_some_and(is_number)
}

fn words(code: &[u8]) -> impl Iterator<Item = (Address, u64)> {
    let words = code.as_chunks().0.iter().enumerate();
    words.map(|(index, &word)| (Address::of_word(index), u64::from_le_bytes(word)))
}

fn fits_its_place((address, word): (Address, u64)) -> bool {
    if address.is_scheduling() { word >> 63 == 0 } else { Instruction::decode(word).is_some() }
}

fn is_end_marker((address, word): (Address, u64)) -> bool {
    !address.is_scheduling()
        && Instruction::decode(word).is_some_and(|it| it.is_end_marker(address))
}

fn starts_as_code(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SIGNATURE_BYTES as usize)];
    // Every byte of a text has its top bit clear, and such words often decode.
    !sample.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        && words(sample).take(2).filter(|&word| fits_its_place(word)).count() == 2
}

/// `None` if the bytes run out first.
fn reaches_its_end(code: &[u8]) -> Option<bool> {
    /// What an `EXIT` has clear: all but its opcode, guard and flags.
    const UNUSED_BY_EXIT: u64 = 0x000f_ffff_fff0_ffc0;
    let mut faults = 0;
    words(code).find_map(|place @ (address, word)| {
        faults += usize::from(!fits_its_place(place));
        let is_exit = !address.is_scheduling()
            && word & UNUSED_BY_EXIT == 0
            && Instruction::decode(word).is_some_and(|it| it.opcode() == Opcode::Exit);
        let is_code = faults <= 1 + address.word() / WORDS_PER_FAULT;
        (!is_code || is_exit || is_end_marker(place)).then_some(is_code)
    })
}

fn starts_with_header(bytes: &[u8]) -> bool {
    let parts = bytes.split_first_chunk();
    parts.is_some_and(|(header, code)| stage_of(header).is_some() && starts_as_code(code))
}

fn header_offset(bytes: &[u8]) -> Option<usize> {
    [0, NVN_PREFIX_BYTES].into_iter().find(|&at| bytes.get(at..).is_some_and(starts_with_header))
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
    stem(path).to_ascii_uppercase().split(['_', ' ']).find_map(|part| match part {
        "VA" | "VB" | "VS" => Some(Stage::Vertex),
        "TC" => Some(Stage::TessControl),
        "TE" => Some(Stage::TessEval),
        "GS" => Some(Stage::Geometry),
        "FS" => Some(Stage::Fragment),
        "CS" => Some(Stage::Compute),
        _ => None,
    })
}

/// The stage and header of a file in Ryujinx's `Full`, or of one in `Code` that has a twin there.
fn from_full_dump(files: &Files, path: &Path, code: &[u8]) -> Option<(Stage, Option<Header>)> {
    let path = if let Files::Disk = files { path.canonicalize().ok()? } else { path.to_owned() };
    let twin = path.parent()?.with_file_name("Full").join(path.file_name()?);
    let mut start = Vec::new();
    files.open(&twin).ok()?.take(SIGNATURE_BYTES).read_to_end(&mut start).ok()?;
    let (stage, header, rest) = match start.split_first_chunk() {
        Some((header, rest)) if header_offset(&start) == Some(0) => {
            (stage_of(header)?, Some(*header), rest)
        }
        _ => (Stage::Compute, None, &start[..]),
    };
    code.starts_with(rest).then_some((stage, header))
}

/// Where the program after the one whose code is at `code` starts, if one does. It also counts the
/// bytes on the way there that are more than padding.
fn next_program(bytes: &[u8], code: usize) -> (Option<usize>, usize) {
    let mut words = words(&bytes[code..]);
    words.find(|&word| is_end_marker(word));
    let (mut next, mut strays) = (None, None::<Range<usize>>);
    for place @ (address, word) in words {
        let offset = code + 8 * address.word();
        if starts_with_header(&bytes[offset..]) {
            next = Some(offset);
            break;
        }
        let is_padding = word == 0
            || address.is_scheduling()
            || is_end_marker(place)
            || Instruction::decode(word).is_some_and(|it| it.opcode() == Opcode::Nop);
        if !is_padding {
            strays.get_or_insert(offset..offset).end = offset + 8;
        }
    }
    let end = next.map_or(bytes.len(), |header| header.saturating_sub(NVN_PREFIX_BYTES));
    (next, strays.map_or(0, |strays| (strays.start..strays.end.min(end)).len()))
}

pub(crate) fn items(
    files: &Files,
    path: &Path,
    bytes: Vec<u8>,
    supplement: &Supplement,
) -> Result<Items, Error> {
    let own = header_offset(&bytes).filter(|_| named_stage(path).is_none());
    // An emulator dumps one program, and whatever lay after it.
    let (mut next, mut left_over) = match is_named(path) {
        true => (None, 0),
        false => next_program(&bytes, own.map_or(0, |offset| offset + ProgramHeader::BYTES)),
    };
    let (stem, supplement) = (stem(path), supplement.clone());
    let name = if next.is_some() { format!("{stem}/0") } else { stem.clone() };
    let first = &bytes[..next.unwrap_or(bytes.len())];
    let first = program(name, identify(files, path, first, own, &supplement)?, &supplement);

    let mut numbers = 1u32..;
    let others = iter::from_fn(move || {
        let Some(start) = next else {
            let bytes = std::mem::take(&mut left_over);
            return (bytes > 0).then(|| vec![Item::Warning(Warning::LeftOver(bytes))]);
        };
        let strays;
        (next, strays) = next_program(&bytes, start + ProgramHeader::BYTES);
        left_over += strays;
        let (header, code) = bytes[start..next.unwrap_or(bytes.len())].split_first_chunk()?;
        let name = format!("{stem}/{}", numbers.next()?);
        Some(program(
            name,
            Dumped { stage: stage_of(header), header: Some(*header), code },
            &supplement,
        ))
    });
    Ok(Box::new(first.into_iter().chain(others.flatten()).map(Ok)))
}

/// A file's first program, whose header may be at `own`.
fn identify<'a>(
    files: &Files,
    path: &Path,
    bytes: &'a [u8],
    own: Option<usize>,
    supplement: &Supplement,
) -> Result<Dumped<'a>, Error> {
    let named = named_stage(path);
    let (stage, header, code) = match own.and_then(|offset| bytes[offset..].split_first_chunk()) {
        Some((header, code)) => (stage_of(header), Some(*header), code),
        None => match from_full_dump(files, path, bytes) {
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
    Ok(Dumped { stage, header, code })
}

/// A program as a pipeline of its own, after what is assumed for it.
fn program(name: String, dumped: Dumped, supplement: &Supplement) -> Vec<Item> {
    let Dumped { stage, header, code } = dumped;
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
    let mut pipeline = link(name, vec![program], &supplement.draw());
    pipeline.missing = missing;

    let mut items = supplement.assumptions(if missing.is_some() { &[] } else { &lacking });
    items.push(Item::Pipeline(pipeline));
    items
}
