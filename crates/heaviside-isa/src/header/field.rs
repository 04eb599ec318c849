//! The numbers in a header by name, for listings.

use super::*;

/// One number in a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeaderField {
    /// Its name in a listing.
    pub name: &'static str,
    place: Place,
}

const fn field(name: &'static str, place: Place) -> HeaderField {
    HeaderField { name, place }
}

const COMMON: &[HeaderField] = &[
    field("layout", LAYOUT),
    field("version", VERSION),
    field("shader_type", SHADER_TYPE),
    field("multiple_targets", MULTIPLE_TARGETS),
    field("kills_pixels", (15, 1)),
    field("does_global_store", (16, 1)),
    field("sass_version", (17, 4)),
    field("passthrough", PASSTHROUGH),
    field("does_load_or_store", (26, 1)),
    field("does_fp64", (27, 1)),
    field("stream_mask", STREAM_MASK),
    field("local_memory_bytes", LOCAL_LOW_BYTES),
    field("patch_attributes", PATCH_ATTRIBUTES),
    field("local_memory_high_bytes", LOCAL_HIGH_BYTES),
    field("threads_per_primitive", THREADS_PER_PRIMITIVE),
    field("call_stack_bytes", CALL_STACK_BYTES),
    field("output_topology", OUTPUT_TOPOLOGY),
    field("max_output_vertices", MAX_OUTPUT_VERTICES),
    field("store_request_start", (140, 8)),
    field("store_request_end", (152, 8)),
];

/// Other programs have their map of outputs there.
const FRAGMENT: &[HeaderField] = &[
    field("color_mask", COLOR_MASK),
    field("writes_sample_mask", WRITES_SAMPLE_MASK),
    field("writes_depth", WRITES_DEPTH),
];

impl HeaderField {
    /// Those of this kind of program.
    pub fn all(shader_type: ShaderType) -> impl Iterator<Item = Self> {
        let own = if shader_type == ShaderType::Fragment { FRAGMENT } else { &[] };
        COMMON.iter().chain(own).copied()
    }

    /// Its value in `header`.
    pub fn of(self, header: &Header) -> u32 {
        header.bits(self.place)
    }

    /// The header with this value, if that fits.
    pub fn set(self, header: Header, value: u32) -> Option<Header> {
        let header = HeaderBuilder::from(header).set(self.place, value).build();
        (self.of(&header) == value).then_some(header)
    }
}
