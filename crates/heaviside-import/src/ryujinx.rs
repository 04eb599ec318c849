//! Ryujinx's cache folder.
//!
//! ```text
//! shared.toc    the offset of each pipeline in shared.data
//! shared.data   packed: the number of each stage's shader, then the state
//! guest.toc     for each shader, its offset in guest.data and its sizes
//! guest.data    the start of c[1], then the packed code
//! ```
//!
//! Each record is found by its offset, so a damaged one costs no other.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use heaviside::{
    CbufSlot, CompareFunction, Environment, GuestState, NumberKind, Stage, Switch, TextureType,
    VertexInput,
};
use heaviside_cache::Key;

use crate::error::bounded;
use crate::files::{Files, Stream};
use crate::guest::{Program, Texture, add_feedback, link, set_primitives};
use crate::read::{Fields, MAX_CODE_BYTES, ReadNumbers};
use crate::{Assumed, Error, Item, Items, Pipeline, Supplement};

pub(crate) const FILES: [&str; 4] = ["shared.toc", "guest.toc", "shared.data", "guest.data"];
pub(crate) const MAIN_FILE: &str = FILES[0];
pub(crate) const KEY_TAG: &str = "ryujinx/PGPS";
const SHARED_MAGIC: &[u8] = b"TOCS";
const GUEST_MAGIC: &[u8] = b"TOCG";
const TOC_HEADER_BYTES: usize = 32;
const MAX_STRUCT_BYTES: u64 = 1 << 16;
/// Unpacked. It holds as many textures as their count can say.
const MAX_STATE_BYTES: u64 = 4 << 20;
const HAS_FEEDBACK: u32 = 8;
const HAS_ARRAY_LENGTHS: u32 = 16;
const HAS_POOL_LENGTHS: u32 = 32;
/// The kind of handle that is a place in the pool, and lies in no buffer.
const POOL_HANDLE: u32 = 4;
/// The length of an array is that of its buffer, in elements of this size.
const HANDLE_BYTES: u32 = 8;
const TEXTURE_TYPES: [TextureType; 9] = {
    use TextureType::*;
    [D1, D2, D3, Cube, D1Array, D2Array, Buffer, D2, CubeArray]
};

pub(crate) fn recognizes(path: &Path, start: &[u8]) -> bool {
    [SHARED_MAGIC, GUEST_MAGIC].iter().any(|magic| start.starts_with(magic))
        || FILES.iter().any(|name| path.ends_with(name))
}

type File = Box<dyn Stream>;

struct Cache {
    pipelines: BufReader<File>,
    states: File,
    shaders: File,
    code: File,
    supplement: Supplement,
    /// The numbers of the pipelines that are still to be read.
    numbers: Range<u64>,
    is_cut: bool,
    /// How many were damaged, and the first one's error.
    damage: Option<(u64, Error)>,
}

pub(crate) fn open(files: &Files, folder: &Path, supplement: &Supplement) -> Result<Items, Error> {
    let [shared_toc, guest_toc, shared_data, guest_data] = FILES;
    let file = |name| files.open(&folder.join(name)).map_err(|it| Error::from(it).within(name));
    let toc = |name, magic, version| {
        let mut toc = file(name)?;
        check_toc(&mut toc, magic, version).map(|()| toc).map_err(|error| error.within(name))
    };
    let mut pipelines = toc(shared_toc, SHARED_MAGIC, 0x1_0002)?;
    let end = pipelines.seek(SeekFrom::End(0))?;
    let table_bytes = end.saturating_sub(pipelines.seek(SeekFrom::Start(TOC_HEADER_BYTES as u64))?);
    let cache = Cache {
        pipelines: BufReader::new(pipelines),
        shaders: toc(guest_toc, GUEST_MAGIC, 0x1_0001)?,
        states: file(shared_data)?,
        code: file(guest_data)?,
        supplement: supplement.clone(),
        numbers: 0..table_bytes.div_ceil(8),
        is_cut: false,
        damage: None,
    };
    Ok(Box::new(supplement.assumptions(&[Assumed::Driver]).into_iter().map(Ok).chain(cache)))
}

impl Iterator for Cache {
    type Item = Result<Item, Error>;

    /// One fault often spoils many records, so all of them share one error, which comes last.
    fn next(&mut self) -> Option<Self::Item> {
        while let Some(number) = self.numbers.next() {
            match (self.pipeline(format!("ryujinx/{number}")), &mut self.damage) {
                (Ok(pipeline), _) => return Some(Ok(Item::Pipeline(pipeline))),
                (Err(error), _) if error.is_cut() => self.is_cut = true,
                (Err(_), Some((count, _))) => *count += 1,
                (Err(error), damage) => {
                    *damage = Some((1, error.within(format!("pipeline {number}"))));
                }
            }
        }
        match self.damage.take() {
            Some((1, error)) => Some(Err(error)),
            Some((count, error)) => {
                Some(Err(error.within(format!("{count} pipelines cannot be read; the first"))))
            }
            None => std::mem::take(&mut self.is_cut).then_some(Ok(Item::Cut)),
        }
    }
}

fn check_toc(toc: &mut File, magic: &[u8], version: u32) -> Result<(), Error> {
    let header = toc.block(TOC_HEADER_BYTES).map(Fields);
    let header = header.map_err(|_| Error::Damaged("the file ends within its header"))?;
    match header.word(4) {
        _ if !header.0.starts_with(magic) => Err(Error::Damaged("not a table of Ryujinx's")),
        found if found != version => Err(Error::Unknown("version of Ryujinx's cache", found)),
        _ => Ok(()),
    }
}

/// Reads a packed block, which has no length.
fn unpack<T>(
    file: &mut File,
    read: impl FnOnce(&mut dyn Read) -> Result<T, Error>,
) -> Result<T, Error> {
    /// Asks for a window of up to a gigabyte, and is not standard Brotli.
    const LARGE_WINDOW: u8 = 0x11;
    let [method, first] = file.array()?;
    let (first, mut rest) = ([first], Watched { file, has_ended: false });
    let stream = first.chain(&mut rest);
    let result = match method {
        0 => read(&mut BufReader::new(stream)),
        1 => read(&mut BufReader::new(flate2::read::DeflateDecoder::new(stream))),
        2 if first[0] & 0x7f == LARGE_WINDOW => Err(Error::Damaged("not a Brotli stream")),
        2 => read(&mut brotli_decompressor::Decompressor::new(stream, 4096)),
        _ => Err(Error::Unknown("compression", method.into())),
    };
    result.map_err(|error| match error {
        Error::Io(_) if rest.has_ended => io::Error::from(io::ErrorKind::UnexpectedEof).into(),
        Error::Io(_) => Error::Damaged("a compressed block does not unpack"),
        error => error,
    })
}

/// Tells a file that is cut from one that is damaged, which decompressors report alike.
struct Watched<'a> {
    file: &'a mut File,
    has_ended: bool,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.has_ended |= count == 0 && !buffer.is_empty();
        Ok(count)
    }
}

fn tagged(stream: &mut dyn Read, tag: &[u8; 4]) -> Result<Fields, Error> {
    if stream.array()? != *tag {
        return Err(Error::Damaged("a structure has the wrong tag"));
    }
    let size = bounded("structure size", stream.u32()?.into(), MAX_STRUCT_BYTES)?;
    Ok(Fields(stream.block(size)?))
}

impl Cache {
    fn pipeline(&mut self, name: String) -> Result<Pipeline, Error> {
        let offset = bounded("offset", self.pipelines.u64()?, u32::MAX.into())?;
        self.states.seek(SeekFrom::Start(offset as u64))?;
        let Self { states, shaders, code, supplement, .. } = self;
        // An error in a shader must not pass for one in the stream that names it.
        let (programs, (draw, key)) = unpack(states, |stream| {
            let mask = stream.u32()?;
            let stages = stages(mask)?;
            let numbers = stages.iter().map(|_| stream.u32()).collect::<io::Result<Vec<_>>>()?;
            let read = |(stage, number)| program(shaders, code, stage, number, supplement);
            let mut programs: Vec<_> = match stages.into_iter().zip(numbers).map(read).collect() {
                Ok(programs) => programs,
                Err(error) => return Ok(Err(error)),
            };
            if mask & 1 != 0 {
                let vertex_a = programs.remove(0);
                programs[0].adopt_vertex_a(vertex_a);
            }
            let mut stream = stream.take(MAX_STATE_BYTES + 1);
            let draw = state(&mut stream, &mut programs);
            bounded("size of the state", MAX_STATE_BYTES + 1 - stream.limit(), MAX_STATE_BYTES)?;
            Ok(Ok((programs, draw?)))
        })??;
        Ok(Pipeline { key, ..link(name, programs, &draw) })
    }
}

/// The stage of each shader in a mask. Vertex A has the lowest bit.
fn stages(mask: u32) -> Result<Vec<Stage>, Error> {
    match mask {
        0 => Ok(vec![Stage::Compute]),
        ..0x40 if mask & 2 != 0 => {
            let bits = (0..6usize).filter(|bit| mask >> bit & 1 != 0);
            Ok(bits.map(|bit| Stage::ALL[bit.saturating_sub(1)]).collect())
        }
        _ => Err(Error::Unknown("mask of stages", mask)),
    }
}

fn program(
    toc: &mut File,
    data: &mut File,
    stage: Stage,
    number: u32,
    supplement: &Supplement,
) -> Result<Program, Error> {
    toc.seek(SeekFrom::Start(TOC_HEADER_BYTES as u64 + 16 * u64::from(number)))?;
    let [offset, code_bytes, constant_bytes] = Fields(toc.block(16)?).words(0);
    let code_bytes = bounded("code size", code_bytes.into(), MAX_CODE_BYTES)?;
    let constant_bytes =
        bounded("size of c[1]", constant_bytes.into(), CbufSlot::BUFFER_BYTES.into())?;
    data.seek(SeekFrom::Start(offset.into()))?;
    let constants = data.block(constant_bytes)?;
    let mut program =
        Program::new(stage, unpack(data, |it| Ok(it.block(code_bytes)?))?, supplement);
    for (offset, &word) in (0..=u16::MAX).step_by(4).zip(constants.as_chunks().0) {
        program.state.constants.insert(CbufSlot::new(1, offset), u32::from_le_bytes(word));
    }
    Ok(program)
}

/// The program with a stage number of Ryujinx's, where compute is 0.
fn numbered(programs: &mut [Program], number: u32) -> Option<&mut Program> {
    programs.iter_mut().find(|it| it.stage.code() % Stage::Compute.code() == number)
}

/// The buffer in a texture's key.
fn buffer(key: &Fields, program: &Program) -> u8 {
    if key.word(8).cast_signed() < 0 { program.handle_buffer() } else { key.byte(8) }
}

fn state(
    stream: &mut dyn Read,
    programs: &mut [Program],
) -> Result<(GuestState, Option<Key>), Error> {
    let flags = stream.u32()?;
    let mut draw = match (stream.u8()? != 0, &mut *programs) {
        (true, [program]) if program.stage == Stage::Compute => {
            let state = tagged(stream, b"COMS")?;
            (
                program.state.workgroup_size,
                [program.state.local_memory_bytes, program.state.shared_memory_bytes],
            ) = (state.words(0), state.words(12));
            GuestState::default()
        }
        (false, [first, ..]) if first.stage == Stage::Vertex => {
            graphics(&tagged(stream, b"GFXS")?)?
        }
        _ => return Err(Error::Damaged("its state does not fit its stages")),
    };
    let stage_mask = stream.u8()?;
    for stage in (0..8).filter(|stage| stage_mask >> stage & 1 != 0) {
        let bound = stream.u32()?;
        numbered(programs, stage)
            .into_iter()
            .for_each(|it| it.state.bound_constant_buffers = bound);
    }
    let host_state = (stream.u8()? != 0).then(|| tagged(stream, b"PGPS")).transpose()?;
    let count = |stream: &mut dyn Read, flag| if flags & flag == 0 { Ok(0) } else { stream.u16() };
    for buffer in 0..bounded("count of feedback buffers", count(stream, HAS_FEEDBACK)?.into(), 4)? {
        let layout = tagged(stream, b"TFBD")?;
        add_feedback(&mut draw, buffer, layout.words(0), |word| layout.byte(12 + word));
    }
    for _ in 0..stream.u16()? {
        let (key, state) = (tagged(stream, b"TEXK")?, tagged(stream, b"TEXS")?);
        let Some(program) = numbered(programs, key.word(0)) else { continue };
        if key.bits(4, 28, 4) != POOL_HANDLE {
            let slot = CbufSlot::new(buffer(&key, program), 4 * key.bits(4, 0, 14) as u16);
            program.textures_by_slot.insert(slot, texture(&state));
        }
    }
    for _ in 0..count(stream, HAS_ARRAY_LENGTHS)? {
        let (key, length) = (tagged(stream, b"TEXK")?, stream.u32()?);
        let Some(program) = numbered(programs, key.word(0)) else { continue };
        let buffer = usize::from(buffer(&key, program));
        if let Some(bytes) = program.state.constant_buffer_bytes.get_mut(buffer) {
            *bytes = length.saturating_mul(HANDLE_BYTES);
        }
    }
    for _ in 0..count(stream, HAS_POOL_LENGTHS)? {
        let is_sampler = tagged(stream, b"TEXK")?.flag(0);
        let size =
            if is_sampler { &mut draw.sampler_pool_size } else { &mut draw.texture_pool_size };
        *size = stream.u32()?;
    }
    Ok((draw, host_state.map(|state| Key::new(KEY_TAG, state.0))))
}

fn texture(state: &Fields) -> Texture {
    // A handle that named no texture leaves an empty descriptor.
    if state.word(4) == 0 {
        return Texture::default();
    }
    let texture_type = TEXTURE_TYPES.get(usize::from(state.byte(9))).copied();
    Texture {
        texture_type,
        texels: Some(heaviside::ImageFormat::of_descriptor(state.word(4), state.flag(8))),
        is_rectangle: texture_type == Some(TextureType::D2) && !state.flag(10),
    }
}

/// The hardware takes the numbers of both Direct3D and OpenGL.
pub(crate) fn compare_function(register: u32) -> Option<CompareFunction> {
    CompareFunction::from_code(register.wrapping_sub(if register >= 0x200 { 0x200 } else { 1 }))
}

fn graphics(state: &Fields) -> Result<GuestState, Error> {
    let code = |offset| u32::from(state.byte(offset) & 0x3f);
    let input = |at| VertexInput::from_code(code(36 + at)).unwrap_or(VertexInput::Float);
    let target = |at| NumberKind::from_code(code(70 + at)).unwrap_or(NumberKind::Float);
    let function = state.word(28);
    let alpha_test = match state.flag(24) {
        true => compare_function(function).ok_or(Error::Unknown("alpha test", function))?,
        false => CompareFunction::Always,
    };
    let mut draw = GuestState {
        vertex_input: std::array::from_fn(input),
        target_kind: std::array::from_fn(target),
        alpha_test,
        alpha_reference: f32::from_bits(state.word(32)),
        point_size: f32::from_bits(state.word(20)),
        ..GuestState::default()
    };
    set_primitives(&mut draw, state.word(4), state.bits(8, 0, 2), state.bits(8, 4, 2))?;
    draw.set(Switch::EarlyDepthTest, state.flag(0));
    draw.set(Switch::TessClockwise, state.bits(8, 8, 1) == 1);
    draw.set(Switch::DitheredAlphaToCoverage, state.flag(12) && state.flag(13));
    draw.set(Switch::ViewportTransformOff, state.flag(14));
    draw.set(Switch::DepthMinusOneToOne, state.flag(15));
    draw.set(Switch::FixedPointSize, !state.flag(16));
    draw.set(Switch::HostDrawParameters, state.flag(68));
    draw.set(Switch::DualSourceBlend, state.flag(78));
    draw.set(Switch::YNegated, state.flag(79));
    Ok(draw)
}
