//! The pipeline caches of yuzu and its forks Eden, Citron and ruzu: `vulkan.bin` and `opengl.bin`.
//!
//! ```text
//! "yuzucach", version
//! for each pipeline   a count, that many environments, the key with the fixed-function state
//! ```
//!
//! Nothing records the size of a key, and the forks' and the two files' version numbers overlap. So
//! each layout that the version allows is a candidate, until a record fails to start after its key.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::iter;
use std::path::Path;

use heaviside::{
    AttributeMask, CbufSlot, CompareFunction, Environment, GuestDriver, GuestState, ProgramHeader,
    Stage, Switch, TextureType, VertexInput,
};
use heaviside_cache::Key;

use crate::error::bounded;
use crate::guest::{Program, add_feedback, link, set_primitives};
use crate::read::{Fields, MAX_CODE_BYTES, ReadNumbers};
use crate::{Assumed, Error, Item, Pipeline, Supplement, fixed_state, formats, stem};

const MAGIC: &[u8] = b"yuzucach";
pub(crate) const VULKAN_TAG: &str = "yuzu/vulkan/";
pub(crate) const OPENGL_TAG: &str = "yuzu/opengl/";
pub(crate) const COMPUTE_TAG: &str = "yuzu/compute";
const COMPUTE_KEY_BYTES: usize = 24;
/// Every word of every constant buffer.
const MAX_ENTRIES: u64 = CbufSlot::BUFFERS as u64 * CbufSlot::BUFFER_BYTES as u64 / 4;
const VERTEX_A: u32 = 6;
const MAX_STAGES: u64 = 6;
/// The count of stages, and the sizes with which the first starts.
const RECORD_HEAD_BYTES: usize = 44;
const MAX_KEY_BYTES: usize = 1056;
/// The last is a rectangle.
const TEXTURE_TYPES: [TextureType; 9] = {
    use TextureType::*;
    [D1, D1Array, D2, D2Array, D3, Cube, CubeArray, Buffer, D2]
};

/// How a file's graphics keys are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// Vulkan's keys, all of this size.
    Whole(usize),
    /// Vulkan's keys, which ruzu ends where the host's dynamic state takes over.
    Shortened,
    OpenGl,
}

impl Layout {
    /// The likeliest comes first.
    fn candidates(version: u32, name: &str) -> Vec<Self> {
        let mut layouts = match version {
            10 | 11 => vec![Self::Whole(1032)],
            12 => vec![Self::Whole(1048), Self::Whole(1032)],
            13..=17 => vec![Self::Whole(1048)],
            18 => vec![Self::Whole(MAX_KEY_BYTES), Self::Shortened],
            _ => Vec::new(),
        };
        if (9..=15).contains(&version) {
            layouts.insert(if name.contains("opengl") { 0 } else { layouts.len() }, Self::OpenGl);
        }
        layouts
    }

    fn key_bytes(self, key: &Fields) -> usize {
        match self {
            Self::Whole(bytes) => bytes,
            Self::OpenGl => 624,
            Self::Shortened => used_key_bytes(key, 18).unwrap_or(MAX_KEY_BYTES),
        }
    }

    /// `ahead` starts with a key.
    fn fit(self, ahead: &Fields) -> Fit {
        let Some(rest) = ahead.0.get(self.key_bytes(ahead)..) else { return Fit::None };
        let head = Fields(rest[..rest.len().min(RECORD_HEAD_BYTES)].to_vec());
        let size = |index: usize| {
            u64::from(head.word(4 + 8 * index)) | u64::from(head.word(8 + 8 * index)) << 32
        };
        let is_head = (1..=MAX_STAGES).contains(&head.word(0).into())
            && size(0) <= MAX_CODE_BYTES
            && (1..5).all(|index| size(index) <= MAX_ENTRIES);
        match head.0.len() {
            0 => Fit::Whole,
            RECORD_HEAD_BYTES if is_head && size(0) > 0 => Fit::Whole,
            ..RECORD_HEAD_BYTES if is_head => Fit::BeforeCut,
            _ => Fit::None,
        }
    }

    /// Earlier versions only tell some normalized formats apart.
    fn has_formats(self, version: u32) -> bool {
        version >= if self == Self::OpenGl { 10 } else { 11 }
    }
}

/// How well what follows a key bears out a layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    BeforeCut,
    Whole,
}

pub(crate) fn recognizes(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

pub(crate) fn items<R: Read>(
    path: &Path,
    mut file: R,
    supplement: &Supplement,
) -> Result<impl Iterator<Item = Result<Item, Error>> + use<R>, Error> {
    let header = file.block(MAGIC.len() + 4).map(Fields);
    let version = header.map_err(|_| Error::Damaged("the file ends within its header"))?.word(8);
    let (name, supplement) = (stem(path), supplement.clone());
    let layouts = Layout::candidates(version, &name);
    if layouts.is_empty() {
        return Err(Error::Unknown("version of yuzu's cache", version));
    }
    let assumed = supplement.assumptions(&[Assumed::TextureKinds]);
    let mut draw_state = supplement.assumptions(&[Assumed::DrawState]).pop();
    let mut reader = Reader { file, ahead: VecDeque::new(), version, layouts, supplement };
    // Records have no length, so nothing after a bad one can be found.
    let records = (0..).scan(false, move |has_failed, index: u64| {
        let read = (!*has_failed).then(|| reader.pipeline(format!("{name}/{index}")))?;
        *has_failed = read.is_err();
        let item = match read.transpose()? {
            Err(error) if error.is_cut() => Ok(Item::Cut),
            read => read.map(Item::Pipeline).map_err(|it| it.within(format!("pipeline {index}"))),
        };
        let assumed = draw_state.take_if(|_| reader.layouts == [Layout::OpenGl]);
        Some(assumed.map(Ok).into_iter().chain(iter::once(item)))
    });
    Ok(assumed.into_iter().map(Ok).chain(records.flatten()))
}

struct Reader<R> {
    file: R,
    /// Bytes that have been looked at, and come before the rest of the file.
    ahead: VecDeque<u8>,
    version: u32,
    /// Those that are still possible. There is at least one.
    layouts: Vec<Layout>,
    supplement: Supplement,
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ahead.is_empty() { self.file.read(buffer) } else { self.ahead.read(buffer) }
    }
}

impl<R: Read> Reader<R> {
    /// The next `count` bytes, or as many as there are.
    fn peek(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let lacking = count.saturating_sub(self.ahead.len());
        io::copy(&mut self.file.by_ref().take(lacking as u64), &mut self.ahead)?;
        Ok(self.ahead.iter().copied().take(count).collect())
    }

    fn graphics_key(&mut self) -> io::Result<Fields> {
        let ahead = Fields(self.peek(MAX_KEY_BYTES + RECORD_HEAD_BYTES)?);
        let best = self.layouts.iter().map(|layout| layout.fit(&ahead)).max();
        self.layouts.retain(|layout| Some(layout.fit(&ahead)) == best);
        self.block(self.layouts[0].key_bytes(&ahead)).map(Fields)
    }

    /// `None` at the end of the file.
    fn pipeline(&mut self, name: String) -> Result<Option<Pipeline>, Error> {
        if self.peek(1)?.is_empty() {
            return Ok(None);
        }
        let (mut programs, mut vertex_a) = (Vec::new(), None);
        let (version, supplement) = (self.version, self.supplement.clone());
        for _ in 0..bounded("count of stages", self.u32()?.into(), MAX_STAGES)? {
            match environment(self, &supplement)? {
                (program, true) => vertex_a = Some(program),
                (program, false) => programs.push(program),
            }
        }
        let is_ordered =
            programs.is_sorted_by(|a, b| a.stage < b.stage && b.stage != Stage::Compute);
        let (draw, key) = match (&mut programs[..], vertex_a) {
            ([only], None) if only.stage == Stage::Compute => {
                (GuestState::default(), Key::new(COMPUTE_TAG, self.block(COMPUTE_KEY_BYTES)?))
            }
            ([first, ..], vertex_a) if first.stage == Stage::Vertex && is_ordered => {
                vertex_a.into_iter().for_each(|it| first.adopt_vertex_a(it));
                // Only the vertex program records this, and it holds for whichever stage is last.
                let is_untransformed = first.state.switch(Switch::ViewportTransformOff);
                let key = self.graphics_key()?;
                let (mut draw, tag) = match self.layouts[0] {
                    Layout::OpenGl => (opengl_state(&key, &supplement)?, OPENGL_TAG),
                    _ => (vulkan_state(&key, version)?, VULKAN_TAG),
                };
                draw.set(Switch::ViewportTransformOff, is_untransformed);
                (draw, Key::new(format!("{tag}{version}"), key.0))
            }
            _ => return Err(Error::Damaged("its stages make no pipeline")),
        };
        if !self.layouts[0].has_formats(version) {
            let textures = programs.iter_mut().flat_map(|it| it.textures_by_handle.values_mut());
            textures.for_each(|texture| texture.texels = None);
        }
        Ok(Some(Pipeline { key: Some(key), ..link(name, programs, &draw) }))
    }
}

/// A program, and whether it is vertex A.
fn environment(file: &mut impl Read, supplement: &Supplement) -> Result<(Program, bool), Error> {
    let code_bytes = bounded("code size", file.u64()?, MAX_CODE_BYTES)?;
    let mut count = |what| bounded(what, file.u64()?, MAX_ENTRIES);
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
        texture.texels = Some(formats::of_yuzu(file.u32()?));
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

/// How far the fields of a Vulkan key from 64 on have moved: version 18 names the host's driver there.
pub(crate) fn displacement(version: u32) -> usize {
    if version >= 18 { 8 } else { 0 }
}

/// Where the host's dynamic state takes over in a Vulkan key, or `None` if all of it is used.
pub(crate) fn used_key_bytes(key: &Fields, version: u32) -> Option<usize> {
    let has = |bit| key.bits(48, bit, 1) == 1;
    let bytes = match () {
        _ if has(6) => return None,
        _ if has(5) && has(3) => 112,
        _ if has(5) => 152,
        _ if has(0) => 408,
        _ => 472,
    };
    Some(bytes + displacement(version))
}

fn vulkan_state(key: &Fields, version: u32) -> Result<GuestState, Error> {
    let moved = displacement(version);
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
    // Only Eden and ruzu have the bit, and only a host without dynamic blending has the factors.
    let blend = fixed_state::yuzu_target(key, version, 0).blend;
    draw.set(
        Switch::DualSourceBlend,
        first(21, 1) == 1 || blend.is_some_and(|it| it.is_dual_source()),
    );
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
