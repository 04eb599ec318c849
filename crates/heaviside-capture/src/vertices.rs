//! Indices, and the attributes that they reach, decoded to their widest formats.

use std::ops::Range;

use half::f16;
use heaviside::VertexInput;
use heaviside::plan::{AttributeFetch, Component, DrawCall, Encoding};
use heaviside_case::{Bytes, Draw, Indices, VertexAttribute};

use crate::reader::Reader;
use crate::{Buffer, Error, Result};

/// Gives `draw` its indices, and says which vertices it reads.
pub(crate) fn take_indices(
    reader: &mut Reader,
    call: &DrawCall,
    draw: &mut Draw,
) -> Result<Range<u64>> {
    let base = u64::from(call.base_vertex);
    let Some(given) = call.indices else { return Ok(base..base + u64::from(call.vertices)) };
    let length = u64::from(call.vertices) * u64::from(given.bytes);
    let data = reader.take_all(Buffer::Indices, given.offset.into(), length)?.into();
    let mut indices = Indices { bytes: given.bytes, restart: given.restart, data };
    let vertex = |index: u32| index.wrapping_add(call.base_vertex);
    let used = || indices.iter().flatten().map(vertex).map(u64::from);
    let range = used().min().unwrap_or(0)..used().max().map_or(0, |last| last + 1);
    if range.start < base {
        let data = Bytes::from_words(indices.iter().map(|index| index.map_or(u32::MAX, vertex)));
        indices = Indices { bytes: 4, restart: given.restart.and(Some(u32::MAX)), data };
        draw.base_vertex = 0;
        reader.note("the negative base vertex is added to the indices".into());
    }
    draw.indices = Some(indices);
    Ok(range)
}

/// An attribute with the elements that a draw reads, after zeros for those before them.
pub(crate) fn take_attribute(
    reader: &mut Reader,
    call: &DrawCall,
    vertices: Range<u64>,
    location: u8,
    input: VertexInput,
) -> Result<VertexAttribute> {
    let (buffer, fetch) = (Buffer::Attribute(location), &call.attributes[usize::from(location)]);
    let mut attribute = VertexAttribute::new(location, input, Bytes::default());
    let width = attribute.stride() as usize / 4;
    if fetch.components.iter().any(|it| usize::from(it.bits) > 8 * width) {
        return Err(Error::Invalid(format!(
            "{buffer} is {input}, and has over {} bits",
            8 * width
        )));
    }
    attribute.per_instance = fetch.divisor != 0;
    let first_instance = u64::from(call.base_instance);
    let instances = first_instance..first_instance + u64::from(call.instances);
    let used = if attribute.per_instance { instances } else { vertices };
    reader.spend(buffer, used.end * 4 * width as u64)?;

    let mut data = vec![0; used.start as usize * 4 * width];
    let end_bit =
        fetch.components.iter().map(|it| usize::from(it.first_bit) + usize::from(it.bits));
    let mut element = vec![0; end_bit.max().unwrap_or(0).div_ceil(8)];
    for number in used {
        let place = match u64::from(fetch.divisor) {
            0 => number,
            divisor => first_instance + (number - first_instance) / divisor,
        };
        element.fill(0);
        let offset = u64::from(fetch.offset) + place * u64::from(fetch.stride);
        reader.source.read(buffer, offset, &mut element);
        data.extend(
            decode(&element, fetch, input)
                .iter()
                .flat_map(|it| it.to_le_bytes().into_iter().take(width)),
        );
    }
    Ok(VertexAttribute { data: data.into(), ..attribute })
}

/// The four words that a program reads. Those of a scaled attribute are still integers.
fn decode(element: &[u8], fetch: &AttributeFetch, input: VertexInput) -> [u32; 4] {
    std::array::from_fn(|index| {
        let Component { first_bit, bits } = fetch.components[index];
        if bits == 0 {
            let one = if input == VertexInput::Float { 1f32.to_bits() } else { 1 };
            return if index == 3 { one } else { 0 };
        }
        let bytes = element[usize::from(first_bit / 8)..].iter().take(8);
        let window = bytes.rfold(0, |high, &byte| high << 8 | u64::from(byte));
        let spare = 32 - u32::from(bits);
        let top = ((window >> (first_bit % 8)) as u32) << spare;
        let (unsigned, signed) = (top >> spare, top.cast_signed() >> spare);
        let fraction =
            |value: f64, most: u32| ((value / f64::from(most)).max(-1.0) as f32).to_bits();
        match (input, fetch.encoding) {
            (VertexInput::Sint | VertexInput::Sscaled, _) => signed.cast_unsigned(),
            (VertexInput::Float, Encoding::Unorm) => fraction(unsigned.into(), u32::MAX >> spare),
            (VertexInput::Float, Encoding::Snorm) => {
                fraction(signed.into(), u32::MAX >> spare >> 1)
            }
            // Floats of 10 and 11 bits are the top of a half without its sign.
            (VertexInput::Float, _) if bits <= 16 => {
                f16::from_bits((unsigned << 15u8.saturating_sub(bits)) as u16).to_f32().to_bits()
            }
            _ => unsigned,
        }
    })
}

#[cfg(test)]
mod tests {
    use heaviside::ImageFormat::{self, *};

    use super::*;

    fn floats(format: ImageFormat, element: u32) -> [f32; 4] {
        decode(&element.to_le_bytes(), &format.into(), VertexInput::Float).map(f32::from_bits)
    }

    #[test]
    fn each_encoding_decodes() {
        assert_eq!(floats(R32f, 2.5f32.to_bits()), [2.5, 0.0, 0.0, 1.0]);
        assert_eq!(floats(Rg16f, 0xc000_3800), [0.5, -2.0, 0.0, 1.0]);
        assert_eq!(floats(R11fG11fB10f, 0x3c0 | 0x400 << 11 | 0x1c0 << 22), [1.0, 2.0, 0.5, 1.0]);
        assert_eq!(floats(Rgba8Snorm, 0x007f_8180), [-1.0, -1.0, 1.0, 0.0]);
        assert_eq!(floats(Rgb10A2, 0x3ff << 10 | 1 << 30), [0.0, 1.0, 0.0, 1.0 / 3.0]);
        assert_eq!(decode(&[0xfe, 3], &Rg8i.into(), VertexInput::Sint), [-2i32 as u32, 3, 0, 1]);
    }
}
