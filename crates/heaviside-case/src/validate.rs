//! The rules that the parts of a case must keep, so that a runner can trust its sizes.
//!
//! Machine code is not looked at: judging that is the translator's job.

use std::collections::HashSet;
use std::hash::Hash;

use heaviside::{CbufSlot, Handle, ImageFormat, Stage, TextureType};

use crate::{
    Case, Draw, DrawTopology, MemoryRange, Place, Program, Texture, TextureFormat, VertexAttribute,
};

/// The most that a runner allocates or reports for a size that the case only states.
const MAX_STATED_BYTES: u64 = 256 << 20;
/// Of each list whose entries are searched for those of another.
const MAX_ENTRIES: usize = 16_384;
const ATTRIBUTE_SPACE: u16 = 0x400;

/// Why some text or value is not a case.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidCase(pub(crate) String);

impl From<serde_json::Error> for InvalidCase {
    fn from(error: serde_json::Error) -> Self {
        // A case is one line, and the reader knows which.
        Self(error.to_string().replace(" at line 1 column ", " at column "))
    }
}

type Verdict = Result<(), InvalidCase>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(InvalidCase(format!($($message)+)));
        }
    };
}

fn distinct<T: Eq + Hash>(mut items: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.all(|item| seen.insert(item))
}

impl Case {
    /// Checks that counts, sizes and indices are in range and agree with each other.
    pub fn validate(&self) -> Verdict {
        for (list, entries) in [
            ("memory ranges", self.memory.len()),
            ("textures", self.textures.len()),
            ("samplers", self.samplers.len()),
            ("reads", self.reads().count()),
        ] {
            require!(entries <= MAX_ENTRIES, "there are more than {MAX_ENTRIES} {list}");
        }
        self.validate_stages()?;
        self.validate_memory()?;
        self.validate_pools()?;
        self.validate_reads()
    }

    fn validate_stages(&self) -> Verdict {
        self.stages.iter().try_for_each(Program::validate)?;
        let stages: Vec<_> = self.stages.iter().map(|program| program.stage).collect();
        if stages.contains(&Stage::Compute) {
            require!(stages.len() == 1, "a compute stage must be the only stage");
            require!(self.dispatch.is_some(), "a compute case needs `dispatch`");
            require!(self.draw.is_none(), "a compute case cannot have `draw`");
            return Ok(());
        }
        require!(!stages.is_empty(), "`stages` is empty");
        require!(stages.is_sorted_by(|a, b| a < b), "the stages are not in pipeline order");
        if self.holds_only_programs() {
            return Ok(());
        }
        let Some(draw) = &self.draw else {
            return Err(InvalidCase("a graphics case needs `draw`".into()));
        };
        draw.validate()
    }

    fn validate_memory(&self) -> Verdict {
        let mut ranges: Vec<_> = self.memory.iter().collect();
        ranges.sort_by_key(|range| range.address);
        for range in &ranges {
            let (address, alignment) = (range.address, MemoryRange::ALIGNMENT);
            require!(address % alignment == 0, "memory at {address:#x} is not {alignment}-aligned");
            require!(range.end() < 1 << 63, "memory at {address:#x} is out of range");
        }
        for (low, high) in ranges.iter().zip(ranges.iter().skip(1)) {
            let apart = low.address < high.address && low.end() <= high.address;
            require!(apart, "memory at {:#x} overlaps {:#x}", low.address, high.address);
        }
        Ok(())
    }

    fn validate_pools(&self) -> Verdict {
        let textures = self.textures.iter().map(|texture| texture.index);
        let samplers = self.samplers.iter().map(|sampler| sampler.index);
        require!(distinct(textures.clone()), "two textures share an index");
        require!(distinct(samplers.clone()), "two samplers share an index");
        let fits = textures.chain(samplers).all(|index| index >> Handle::TEXTURE_BITS == 0);
        require!(fits, "an index into a pool has more than {} bits", Handle::TEXTURE_BITS);
        require!(self.texture_scale > 0, "`texture_scale` is 0");
        self.textures.iter().try_for_each(|texture| {
            let blame = |InvalidCase(why)| InvalidCase(format!("texture {}: {why}", texture.index));
            texture.validate().map_err(blame)
        })
    }

    fn validate_reads(&self) -> Verdict {
        for expectation in &self.expect {
            let whole = expectation.data.len() % expectation.comparison.unit() == 0;
            require!(whole, "the data expected of {} ends within a float", expectation.from);
        }
        let mut total = 0;
        for read in self.reads() {
            let from = read.from;
            let Some(bytes) = self.bytes_at(from) else {
                return Err(InvalidCase(format!("the case has no {from} to read")));
            };
            let end = read.offset.saturating_add(read.length) as u64;
            require!(end <= bytes, "{from} has {bytes} bytes, and is read up to {end}");
            total += read.length as u64;
            require!(total <= MAX_STATED_BYTES, "more than {MAX_STATED_BYTES} bytes are read");
            if let Place::Texture(index) = from {
                let plain = self.texture(index).is_some_and(|texture| texture.samples == 1);
                require!(plain, "{from} has several samples, and cannot be read");
            }
        }
        Ok(())
    }
}

impl Program {
    fn validate(&self) -> Verdict {
        let stage = self.stage;
        for &index in self.cbufs.keys().chain([&self.texture_cbuf]) {
            require!(
                index < CbufSlot::BUFFERS,
                "{stage} stage: there is no constant buffer {index}"
            );
        }
        for (index, data) in &self.cbufs {
            let fits = data.len() <= CbufSlot::BUFFER_BYTES as usize;
            require!(fits, "{stage} stage: constant buffer {index} is over 64 KiB");
        }
        require!(self.vertex_a.is_none() || stage == Stage::Vertex, "{stage} stage has `vertex_a`");
        let sized = self.workgroup.is_some() || stage != Stage::Compute;
        require!(sized, "a compute stage needs `workgroup`");
        self.stated().transpose().map(drop)
    }
}

impl Texture {
    fn validate(&self) -> Verdict {
        let (shape, [width, height, depth]) = (self.texture_type, self.size);
        let depth_fits = match shape {
            TextureType::Cube => depth == 6,
            TextureType::CubeArray => depth % 6 == 0,
            _ => depth == 1 || shape.is_array() || shape == TextureType::D3,
        };
        let height_fits =
            if shape.is_cube() { height == width } else { height == 1 || shape.extents() > 1 };
        let fits = !self.size.contains(&0) && depth_fits && height_fits;
        require!(fits, "a {shape} texture cannot have the size {:?}", self.size);

        let longest = self.extent().into_iter().fold(1, u32::max);
        let most_levels = if shape.has_levels() { longest.ilog2() + 1 } else { 1 };
        require!((1..=most_levels).contains(&self.levels), "it cannot have {} levels", self.levels);
        let counts: &[u32] = if shape.is_multisample() { &[2, 4, 8, 16] } else { &[1] };
        require!(counts.contains(&self.samples), "`samples` must be one of {counts:?}");
        require!(!self.rectangle || shape == TextureType::D2, "a rectangle texture must be 2d");
        let flat = !matches!(shape, TextureType::Buffer | TextureType::D3);
        require!(
            flat || self.format != TextureFormat::Depth,
            "a {shape} texture cannot hold depth"
        );

        let bytes = self.mip_chain().map(|level| level.bytes).fold(0, u64::saturating_add);
        require!(bytes == self.data.len() as u64, "{} bytes, expected {bytes}", self.data.len());
        Ok(())
    }
}

impl Draw {
    fn validate(&self) -> Verdict {
        let bytes = self.host_pixels().saturating_mul(Self::TARGET_PIXEL_BYTES);
        require!(bytes > 0, "`size`, `layers` and `target_scale` cannot be 0");
        require!(bytes <= MAX_STATED_BYTES, "a target has more than {MAX_STATED_BYTES} bytes");
        require!(self.targets.len() <= 8, "there are more than 8 targets");
        let one_target = !self.dual_source_blend || self.targets.len() == 1;
        require!(one_target, "dual-source blending needs exactly one target");
        require!((0.0..=1.0).contains(&self.depth_clear), "`depth_clear` is not from 0 to 1");
        require!(self.viewports.len() <= 16, "there are more than 16 viewports");
        let visible = self.viewports.iter().all(|&[.., width, _]| width > 0.0);
        require!(visible, "a viewport has no width");
        let patches = self.topology != DrawTopology::Patches
            || (1..=32).contains(&self.patch_vertices) && self.tessellation.is_some();
        require!(patches, "patches need `tessellation`, and `patch_vertices` from 1 to 32");

        self.validate_vertices()?;
        self.validate_feedback()
    }

    fn validate_vertices(&self) -> Verdict {
        let mut vertices = u64::from(self.vertices);
        if let Some(indices) = &self.indices {
            require!([1, 2, 4].contains(&indices.bytes), "an index has 1, 2 or 4 bytes");
            let enough = indices.data.len() as u64 >= vertices * u64::from(indices.bytes);
            require!(enough, "there are fewer than {vertices} indices");
            let used = indices.iter().take(self.vertices as usize).flatten();
            vertices = used.max().map_or(0, |last| u64::from(last) + 1);
        }
        let locations = self.attributes.iter().map(|attribute| attribute.location);
        require!(distinct(locations), "two attributes share a location");
        for attribute in &self.attributes {
            let location = attribute.location;
            require!(location < 32, "there is no attribute {location}");
            let widest =
                VertexAttribute::new(location, attribute.input, Default::default()).element();
            let fits = |format: ImageFormat| {
                let within = |(own, most)| own <= most;
                widest.is_some_and(|it| {
                    it.kind() == format.kind()
                        && format.bits().into_iter().zip(it.bits()).all(within)
                })
            };
            let fits = attribute.format.is_none_or(fits);
            require!(fits, "attribute {location} has a format that does not fit its type");
            let (count, what) = match attribute.per_instance {
                true => (u64::from(self.base_instance) + u64::from(self.instances), "instances"),
                false => (u64::from(self.base_vertex) + vertices, "vertices"),
            };
            let enough = attribute.data.len() as u64 >= count * u64::from(attribute.stride());
            require!(enough, "attribute {location} has too little data for {count} {what}");
        }
        Ok(())
    }

    fn validate_feedback(&self) -> Verdict {
        let numbers = self.feedback.iter().map(|feedback| feedback.buffer);
        require!(distinct(numbers), "two feedback buffers share a number");
        for feedback in &self.feedback {
            let (buffer, words) = (feedback.buffer, feedback.attributes.len());
            require!(buffer < 4 && feedback.stream < 4, "feedback buffers and streams end at 3");
            let fits = words <= 128 && 4 * words <= feedback.stride.into();
            require!(fits, "feedback buffer {buffer}: {words} words do not fit a record");
            require!(feedback.stride % 4 == 0, "feedback buffer {buffer}: the stride is unaligned");
            let sized = (1..=MAX_STATED_BYTES).contains(&feedback.bytes.into());
            require!(
                sized,
                "feedback buffer {buffer}: `bytes` is not from 1 to {MAX_STATED_BYTES}"
            );
        }
        let captured = self.feedback.iter().flat_map(|feedback| &feedback.attributes).flatten();
        require!(distinct(captured.clone()), "an attribute is captured twice");
        for address in captured.chain(&self.passthrough_exclusions) {
            let exists = address % 4 == 0 && *address < ATTRIBUTE_SPACE;
            require!(exists, "{address} is not the address of an attribute");
        }
        Ok(())
    }
}
