//! The pipeline caches of yuzu and Eden: `vulkan.bin` and `opengl.bin`.
//!
//! ```text
//! "yuzucach", version
//! for each pipeline   a count, that many environments, the key with the fixed-function state
//! ```
//!
//! Nothing records the size of a key, and the two files' version numbers overlap, so the first
//! records are read with each size that the version allows.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use heaviside::{
    AttributeMask, CbufSlot, CompareFunction, GuestDriver, GuestState, ProgramHeader, Stage,
    Switch, TextureType, VertexInput,
};

use crate::error::bounded;
use crate::guest::{Program, add_feedback, link, set_primitives};
use crate::read::{Fields, MOST_CODE_BYTES, ReadNumbers};
use crate::{Assumed, Error, Item, Items, Pipeline, Supplement, formats, stem};

const MAGIC: &[u8] = b"yuzucach";
const FIRST_RECORD: u64 = 12;
const COMPUTE_KEY_BYTES: usize = 24;
/// Every word of every constant buffer.
const MOST_ENTRIES: u64 = CbufSlot::BUFFERS as u64 * CbufSlot::BUFFER_BYTES as u64 / 4;
const VERTEX_A: u32 = 6;
/// How many records are tried to find the size of a key.
const TRIAL_RECORDS: usize = 64;
/// The last is a rectangle.
const TEXTURE_TYPES: [TextureType; 9] = {
    use TextureType::*;
    [D1, D1Array, D2, D2Array, D3, Cube, CubeArray, Buffer, D2]
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Api {
    Vulkan,
    OpenGl,
}

#[derive(Clone, Copy)]
struct Layout {
    api: Api,
    version: u32,
}

impl Layout {
    fn key_bytes(self) -> Option<usize> {
        match (self.api, self.version) {
            (Api::OpenGl, 9..=15) => Some(624),
            (Api::Vulkan, 10 | 11) => Some(1032),
            (Api::Vulkan, 12..=17) => Some(1048),
            (Api::Vulkan, 18) => Some(1056),
            _ => None,
        }
    }

    /// Earlier versions only tell some normalized formats apart.
    fn has_formats(self) -> bool {
        self.version >= if self.api == Api::Vulkan { 11 } else { 10 }
    }
}

pub(crate) fn recognizes(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

pub(crate) fn open(path: &Path, file: File, supplement: &Supplement) -> Result<Items, Error> {
    let mut file = BufReader::with_capacity(1 << 16, file);
    file.seek(SeekFrom::Start(MAGIC.len() as u64))?;
    let version = file.u32().map_err(|_| Error::Damaged("the file ends within its header"))?;
    let (name, supplement) = (stem(path), supplement.clone());
    let named = if name.contains("opengl") { Api::OpenGl } else { Api::Vulkan };
    let layouts = [Api::Vulkan, Api::OpenGl].map(|api| Layout { api, version });
    let layout = (layouts.into_iter().filter(|layout| layout.key_bytes().is_some()))
        .max_by_key(|&layout| (fit(&mut file, layout), layout.api == named))
        .ok_or(Error::Unknown("version of yuzu's cache", version))?;
    file.seek(SeekFrom::Start(FIRST_RECORD))?;

    let assumed = supplement.assumptions(match layout.api {
        Api::Vulkan => &[Assumed::TextureKinds],
        Api::OpenGl => &[Assumed::TextureKinds, Assumed::DrawState],
    });
    // Records have no length, so nothing after a bad one can be found.
    let records = (0..).scan(false, move |has_failed, index: u64| {
        let read = (!*has_failed)
            .then(|| pipeline(&mut file, layout, format!("{name}/{index}"), &supplement))?;
        *has_failed = read.is_err();
        Some(match read.transpose()? {
            Err(error) if error.is_cut() => Ok(Item::Cut),
            read => read.map(Item::Pipeline).map_err(|it| it.within(format!("pipeline {index}"))),
        })
    });
    Ok(Box::new(assumed.into_iter().map(Ok).chain(records)))
}

/// How well the first records read with this layout: whole before cut, and cut before damaged.
fn fit(file: &mut BufReader<File>, layout: Layout) -> usize {
    let _ = file.seek(SeekFrom::Start(FIRST_RECORD));
    for whole in 0..TRIAL_RECORDS {
        match pipeline(file, layout, String::new(), &Supplement::default()) {
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(error) if error.is_cut() => return TRIAL_RECORDS,
            Err(_) => return whole,
        }
    }
    TRIAL_RECORDS + 1
}

/// `None` at the end of the file.
fn pipeline(
    file: &mut impl BufRead,
    layout: Layout,
    name: String,
    supplement: &Supplement,
) -> Result<Option<Pipeline>, Error> {
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let (mut programs, mut vertex_a) = (Vec::new(), None);
    for _ in 0..bounded("count of stages", file.u32()?.into(), 6)? {
        match environment(file, layout, supplement)? {
            (program, true) => vertex_a = Some(program),
            (program, false) => programs.push(program),
        }
    }
    let is_ordered = programs.is_sorted_by(|a, b| a.stage < b.stage && b.stage != Stage::Compute);
    let draw = match (&mut programs[..], vertex_a) {
        ([only], None) if only.stage == Stage::Compute => {
            file.array::<COMPUTE_KEY_BYTES>()?;
            GuestState::default()
        }
        ([first, ..], vertex_a) if first.stage == Stage::Vertex && is_ordered => {
            vertex_a.into_iter().for_each(|it| first.adopt_vertex_a(it));
            let key = Fields(file.block(layout.key_bytes().unwrap_or_default())?);
            match layout.api {
                Api::Vulkan => vulkan_state(&key, layout.version)?,
                Api::OpenGl => opengl_state(&key, supplement)?,
            }
        }
        _ => return Err(Error::Damaged("its stages make no pipeline")),
    };
    Ok(Some(link(name, programs, &draw)))
}

/// A program, and whether it is vertex A.
fn environment(
    file: &mut impl BufRead,
    layout: Layout,
    supplement: &Supplement,
) -> Result<(Program, bool), Error> {
    let code_bytes = bounded("code size", file.u64()?, MOST_CODE_BYTES)?;
    let mut count = |what| bounded(what, file.u64()?, MOST_ENTRIES);
    let (types, formats) = (count("count of texture types")?, count("count of pixel formats")?);
    let (words, replacements) = (count("count of constants")?, count("count of replacements")?);
    let [local_bytes, handle_buffer, address, _, _, viewport_transform, number] =
        Fields(file.block(28)?).words(0);
    let stage = if number == VERTEX_A { Some(Stage::Vertex) } else { Stage::from_code(number) };
    let stage = stage.ok_or(Error::Unknown("stage", number))?;

    let mut program = Program::new(stage, file.block(code_bytes)?, supplement);
    (program.state.code_address[0], program.state.local_memory_bytes) = (address, local_bytes);
    let handle_buffer = bounded("handle buffer", handle_buffer.into(), 31)? as u8;
    program.state.handle_buffer = Some(handle_buffer);
    // The handle buffer gives the driver away.
    program.state.driver =
        supplement.driver.unwrap_or(GuestDriver::with_handle_buffer(handle_buffer));
    for _ in 0..types {
        let texture = program.textures_by_handle.entry(file.u32()?).or_default();
        let number = file.u32()?;
        let known =
            TEXTURE_TYPES.get(number as usize).ok_or(Error::Unknown("texture type", number))?;
        texture.texture_type = Some(*known);
        texture.is_rectangle = number as usize == TEXTURE_TYPES.len() - 1;
    }
    for _ in 0..formats {
        let texture = program.textures_by_handle.entry(file.u32()?).or_default();
        texture.texels = Some(formats::of_yuzu(file.u32()?)).filter(|_| layout.has_formats());
    }
    for _ in 0..words {
        let (offset, buffer, word) = (file.u32()?, file.u32()?, file.u32()?);
        if let (Ok(buffer), Ok(offset)) = (buffer.try_into(), offset.try_into()) {
            program.state.constants.insert(CbufSlot::new(buffer, offset), word);
        }
    }
    file.block(12 * replacements)?;
    program.state.set(Switch::HostDrawParameters, replacements > 0);
    if stage == Stage::Compute {
        program.state.workgroup_size = [file.u32()?, file.u32()?, file.u32()?];
        program.state.shared_memory_bytes = file.u32()?;
    } else {
        file.array::<{ ProgramHeader::BYTES }>()?;
        program.state.set(Switch::ViewportTransformOff, viewport_transform == 0);
    }
    if stage == Stage::Geometry {
        program.state.passthrough_exclusions =
            AttributeMask::from_words(Fields(file.block(32)?).words(0));
    }
    Ok((program, number == VERTEX_A))
}

fn vulkan_state(key: &Fields, version: u32) -> Result<GuestState, Error> {
    // From version 18, two words at 64 name the host's driver.
    let moved = if version >= 18 { 8 } else { 0 };
    let (first, second) =
        (|at, count| key.bits(48, at, count), |at, count| key.bits(52, at, count));
    let dynamic_input = |location: usize| {
        let kinds =
            [VertexInput::Disabled, VertexInput::Float, VertexInput::Sint, VertexInput::Uint];
        kinds[usize::from(key.byte(104 + moved + location / 4) >> (location % 4 * 2) & 3)]
    };
    let fixed_input = |location: usize| {
        let offset = 152 + moved + 4 * location;
        match (key.bits(offset, 0, 1), key.bits(offset, 20, 3)) {
            (0, _) | (_, 0) => VertexInput::Disabled,
            (_, 3) => VertexInput::Sint,
            (_, 4) => VertexInput::Uint,
            (_, 5) => VertexInput::Uscaled,
            (_, 6) => VertexInput::Sscaled,
            _ => VertexInput::Float,
        }
    };
    let input = |at| if first(5, 1) == 1 { dynamic_input(at) } else { fixed_input(at) };
    let mut draw = GuestState {
        vertex_input: std::array::from_fn(input),
        target_kind: std::array::from_fn(|target| formats::of_target(key.byte(56 + target))),
        alpha_test: CompareFunction::ALL[second(1, 3) as usize],
        alpha_reference: f32::from_bits(key.word(64 + moved)),
        point_size: f32::from_bits(key.word(68 + moved)),
        ..GuestState::default()
    };
    if first(6, 1) == 1 {
        feedback(&mut draw, key, 472 + moved);
    }
    set_primitives(&mut draw, first(24, 4), first(10, 2), first(12, 2))?;
    draw.set(Switch::DepthMinusOneToOne, first(7, 1) == 1);
    draw.set(Switch::TessClockwise, first(14, 1) == 0);
    draw.set(Switch::EarlyDepthTest, second(4, 1) == 1);
    draw.set(Switch::YNegated, second(11, 1) == 1);
    Ok(draw)
}

fn opengl_state(key: &Fields, supplement: &Supplement) -> Result<GuestState, Error> {
    let bits = |at, count| key.bits(48, at, count);
    let mut draw = supplement.draw();
    if bits(0, 1) == 1 {
        feedback(&mut draw, key, 64);
    }
    set_primitives(&mut draw, bits(2, 4), bits(6, 2), bits(8, 2))?;
    draw.set(Switch::EarlyDepthTest, bits(1, 1) == 1);
    draw.set(Switch::TessClockwise, bits(10, 1) == 0);
    Ok(draw)
}

fn feedback(draw: &mut GuestState, key: &Fields, offset: usize) {
    for buffer in 0..4 {
        let [stream, count, stride] = key.words(offset + 12 * buffer);
        let attribute = |word| key.byte(offset + 48 + 128 * buffer + word);
        add_feedback(draw, buffer, [stream, stride, count], attribute);
    }
}
