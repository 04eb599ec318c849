//! The blending, formats and patch size in the keys of emulators, in Vulkan's numbers.

use heaviside::CompareFunction;
use heaviside::fixed_state::{Blend, Equation, FixedState, Target, VertexAttribute};
use heaviside_cache::Key;

use crate::read::Fields;
use crate::{ryujinx, yuzu};

/// The state in a key, if that is one of a Vulkan pipeline of yuzu's family, or of Ryujinx's.
pub fn fixed_state(key: &Key) -> Option<FixedState> {
    let fields = Fields(key.bytes.clone());
    let mut state = match key.tag.strip_prefix(yuzu::VULKAN_TAG) {
        Some(version) => of_yuzu(&fields, version.parse().ok()?),
        None => (key.tag == ryujinx::KEY_TAG).then(|| of_ryujinx(&fields))?,
    };
    let last = state.targets.iter().rposition(|target| target.format != UNDEFINED);
    state.targets.truncate(last.map_or(0, |last| last + 1));
    Some(state)
}

// A run of Vulkan's formats has one layout, and these kinds of number in this order.
const UNORM: u32 = 0;
const SNORM: u32 = 1;
const USCALED: u32 = 2;
const SSCALED: u32 = 3;
const UINT: u32 = 4;
const SINT: u32 = 5;
const FLOAT: u32 = 6;
const SRGB: u32 = 6;

const UNDEFINED: u32 = 0;
const R5G6B5: u32 = 4;
const R5G5B5A1: u32 = 6;
const A1R5G5B5: u32 = 8;
const B8G8R8A8: u32 = 44;
const A2R10G10B10: u32 = 58;
const A2B10G10R10: u32 = 64;
const B10G11R11: u32 = 122;
const D16: u32 = 124;
const X8_D24: u32 = 125;
const D32: u32 = 126;
const S8: u32 = 127;
const D24_S8: u32 = 129;
const D32_S8: u32 = 130;

/// The format with one to four channels of this many bits, red first.
fn channels(bits: u32, count: u32, kind: u32) -> u32 {
    match (bits, kind) {
        (8, _) => [9, 16, 23, 37][count as usize - 1] + kind,
        (16, _) => 70 + 7 * (count - 1) + kind,
        (_, UINT..) => 98 + 3 * (count - 1) + kind - UINT,
        _ => UNDEFINED,
    }
}

/// Loops, quads and polygons become what emulators draw in their place.
fn topology(guest: u32) -> u32 {
    let topologies = [0, 1, 2, 2, 3, 4, 5, 3, 3, 5, 6, 7, 8, 9, 10];
    topologies.get(guest as usize).copied().unwrap_or(3)
}

/// By yuzu's numbers. The hardware's are one higher, as far as the eleventh.
const FACTORS: [u32; 19] = [0, 1, 2, 3, 6, 7, 8, 9, 4, 5, 14, 15, 16, 17, 18, 10, 11, 12, 13];

fn equation(operation: u32, factors: [u32; 2]) -> Equation {
    let [source, destination] = factors.map(|it| FACTORS.get(it as usize).copied().unwrap_or(0));
    Equation { operation: if operation <= 4 { operation } else { 0 }, source, destination }
}

fn of_yuzu(key: &Fields, version: u32) -> FixedState {
    let (moved, is_dynamic) = (yuzu::displacement(version), |bit| key.bits(48, bit, 1) == 1);
    let attribute = |location: u32| {
        let bits = |at, count| key.bits(152 + moved + 4 * location as usize, at, count);
        let buffer = bits(1, 5);
        let stride = key.bits(408 + moved + 2 * buffer as usize, 0, 12);
        (bits(0, 1) == 1 && !is_dynamic(5)).then(|| VertexAttribute {
            location,
            format: vertex_format(bits(23, 6), bits(20, 3)),
            offset: bits(6, 14),
            buffer,
            stride: if is_dynamic(0) { 0 } else { stride },
            is_per_instance: key.bits(104 + moved, buffer, 1) == 1,
        })
    };
    let depth = |at, count| key.bits(116 + moved, at, count);
    FixedState {
        topology: topology(key.bits(48, 24, 4)),
        patch_vertices: key.bits(48, 15, 5) + 1,
        samples: match key.bits(48, 28, 4) {
            1 | 5 => 2,
            2 | 8 | 9 => 4,
            3 | 4 | 10 | 11 => 8,
            6 => 16,
            _ => 1,
        },
        attributes: (0..32).filter_map(attribute).collect(),
        targets: (0..8).map(|target| yuzu_target(key, version, target)).collect(),
        depth_format: match key.bits(52, 6, 5) {
            _ if key.bits(52, 5, 1) == 0 => UNDEFINED,
            0x0a => D32,
            0x13 => D16,
            0x15 => X8_D24,
            0x17 => S8,
            0x19 => D32_S8,
            _ => D24_S8,
        },
        depth_test: (depth(27, 1) == 1).then(|| CompareFunction::ALL[depth(29, 3) as usize]),
        writes_depth: depth(25, 1) == 1,
    }
}

pub(crate) fn yuzu_target(key: &Fields, version: u32, target: usize) -> Target {
    let format = target_format(key.byte(56 + target));
    if key.bits(48, 3, 1) == 1 {
        // The host sets blending with each draw, and the key holds leftovers.
        return Target { format, write_mask: 0xf, blend: None };
    }
    let bits = |at, count| key.bits(120 + yuzu::displacement(version) + 4 * target, at, count);
    let blend = Blend {
        color: equation(bits(4, 3), [bits(10, 5), bits(15, 5)]),
        alpha: equation(bits(7, 3), [bits(20, 5), bits(25, 5)]),
    };
    Target { format, write_mask: bits(0, 4), blend: (bits(30, 1) == 1).then_some(blend) }
}

/// From the hardware's size and type.
fn vertex_format(size: u32, kind: u32) -> u32 {
    let kind = [UNORM, SNORM, UNORM, SINT, UINT, USCALED, SSCALED, FLOAT][kind as usize];
    let (bits, count) = match size {
        0x01 => (32, 4),
        0x02 => (32, 3),
        0x04 => (32, 2),
        0x12 => (32, 1),
        0x03 => (16, 4),
        0x05 => (16, 3),
        0x0f => (16, 2),
        0x1b => (16, 1),
        0x31 => return B10G11R11,
        _ if kind == FLOAT => return UNDEFINED,
        0x0a | 0x33 => (8, 4),
        0x13 => (8, 3),
        0x18 | 0x32 => (8, 2),
        0x1d | 0x34 => (8, 1),
        0x30 => return A2B10G10R10 + kind,
        _ => return UNDEFINED,
    };
    channels(bits, count, kind)
}

/// From the hardware's register.
fn target_format(format: u8) -> u32 {
    let narrow = |first: u8| [UNORM, SNORM, SINT, UINT, FLOAT][usize::from(format - first)];
    let wide = |first: u8| [FLOAT, SINT, UINT][usize::from(format - first) % 3];
    match format {
        0xc0..=0xc5 => channels(32, 4, wide(0xc0)),
        0xc6..=0xca => channels(16, 4, narrow(0xc6)),
        0xcb..=0xcd => channels(32, 2, wide(0xcb)),
        0xce => channels(16, 4, FLOAT),
        0xcf | 0xe6 => B8G8R8A8,
        0xd0 | 0xe7 => B8G8R8A8 + SRGB,
        0xd1 => A2B10G10R10,
        0xd2 => A2B10G10R10 + UINT,
        0xd5 | 0xf9 => channels(8, 4, UNORM),
        0xd6 | 0xfa => channels(8, 4, SRGB),
        0xd7..=0xd9 => channels(8, 4, narrow(0xd6)),
        0xda..=0xde => channels(16, 2, narrow(0xda)),
        0xdf => A2R10G10B10,
        0xe0 => B10G11R11,
        0xe3..=0xe5 => channels(32, 1, wide(0xe2)),
        0xe8 => R5G6B5,
        0xe9 | 0xf8 => A1R5G5B5,
        0xea..=0xed => channels(8, 2, narrow(0xea)),
        0xee..=0xf2 => channels(16, 1, narrow(0xee)),
        0xf3..=0xf6 => channels(8, 1, narrow(0xf3)),
        _ => UNDEFINED,
    }
}

fn of_ryujinx(state: &Fields) -> FixedState {
    let attribute = |location: u32| {
        let start = 448 + 16 * location as usize;
        let [buffer, offset, _, format] = state.words(start);
        let buffer = Some(buffer).filter(|&buffer| buffer < 32 && !state.flag(start + 8))?;
        let [_, stride, divisor] = state.words(964 + 12 * buffer as usize);
        let (format, is_per_instance) = (ryujinx_format(format), divisor != 0);
        Some(VertexAttribute { location, format, offset, buffer, stride, is_per_instance })
    };
    let target = |index: usize| {
        let start = 60 + 44 * index;
        let [color, alpha] = [20, 32].map(|offset| register_equation(state.words(start + offset)));
        let format = state.flag(4 + index).then(|| ryujinx_format(state.word(12 + 4 * index)));
        Target {
            format: format.unwrap_or(UNDEFINED),
            write_mask: state.bits(412 + 4 * index, 0, 4),
            blend: state.flag(start).then_some(Blend { color, alpha }),
        }
    };
    FixedState {
        topology: topology(state.word(1440)),
        patch_vertices: state.word(1448),
        samples: state.word(0),
        attributes: (0..state.word(444).min(32)).filter_map(attribute).collect(),
        targets: (0..8).map(target).collect(),
        depth_format: if state.flag(44) { ryujinx_format(state.word(48)) } else { UNDEFINED },
        depth_test: ryujinx::compare_function(state.word(1352)).filter(|_| state.flag(1348)),
        writes_depth: state.flag(1349),
    }
}

/// From the hardware's registers, which take the numbers of both Direct3D and OpenGL.
fn register_equation([operation, source, destination]: [u32; 3]) -> Equation {
    let operation = match operation {
        1..=5 => operation - 1,
        0x8007 | 0x8008 => operation - 0x8004,
        0x800a | 0x800b => operation - 0x8009,
        _ => 0,
    };
    let factor = |register: u32| match register {
        1..=11 => register - 1,
        0x10..=0x13 => register - 5,
        0x4001 => 1,
        0x4300..=0x4308 => register - 0x4300 + 2,
        0xc001..=0xc004 => register - 0xc001 + 15,
        0xc900..=0xc903 => register - 0xc900 + 11,
        _ => 0,
    };
    equation(operation, [source, destination].map(factor))
}

/// From Ryujinx's own list, without the formats that only textures have.
fn ryujinx_format(number: u32) -> u32 {
    match number {
        0..48 => {
            let (bits, kind) = match number as usize % 12 {
                place @ 0..4 => (8, [UNORM, SNORM, UINT, SINT][place]),
                place @ 4..9 => (16, [FLOAT, UNORM, SNORM, UINT, SINT][place - 4]),
                place => (32, [FLOAT, UINT, SINT][place - 9]),
            };
            channels(bits, number / 12 + 1, kind)
        }
        48..54 => [S8, D16, D24_S8, D32, D24_S8, D32_S8][number as usize - 48],
        54 => channels(8, 4, SRGB),
        57 | 58 | 141 => A1R5G5B5,
        59 | 140 => R5G6B5,
        60 => A2B10G10R10,
        61 => A2B10G10R10 + UINT,
        62 => B10G11R11,
        84..108 => {
            let place = number - 84;
            channels(8 << (place % 6 / 2), place / 6 + 1, USCALED + place % 2)
        }
        108..112 => A2B10G10R10 + [SNORM, SINT, USCALED, SSCALED][number as usize - 108],
        142 => R5G5B5A1,
        143 => B8G8R8A8,
        144 => B8G8R8A8 + SRGB,
        145 => A2R10G10B10,
        146 => X8_D24,
        _ => UNDEFINED,
    }
}
