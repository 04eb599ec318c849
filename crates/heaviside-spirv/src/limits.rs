//! Refuses a module that exceeds a limit of its host, or that writes memory where the host cannot.

use heaviside_ir::{OutputPrimitive, PortKind};
use heaviside_types::{
    Differences, Error, Essentials, FeedbackSlot, Quirks, Stage, TessDomain, Traits,
};

use crate::capabilities::require;
use crate::ports::Side;
use crate::sweep::Sweep;
use crate::unsupported;

/// What the variables with a location take up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occupancy {
    /// For each side, one more than the highest location.
    locations: [u32; 2],
    /// For each side, the components of a vertex or a fragment.
    components: [u32; 2],
    patch_components: u32,
}

impl Occupancy {
    /// Counts a variable.
    #[inline]
    pub fn add(&mut self, kind: PortKind, side: Side, location: u32, components: u32) {
        let side = side as usize;
        self.locations[side] = self.locations[side].max(location + 1);
        *match kind {
            PortKind::Patch => &mut self.patch_components,
            _ => &mut self.components[side],
        } += components;
    }
}

fn within(used: u32, limit: u32, what: &str) -> Result<(), Error> {
    if used <= limit { Ok(()) } else { Err(exceeded(used, limit, what)) }
}

#[cold]
fn exceeded(used: u32, limit: u32, what: &str) -> Error {
    unsupported(format!("the module needs {used} {what}, and the host allows {limit}"))
}

impl Sweep<'_> {
    /// Runs once all is declared.
    pub fn check_limits(&mut self) -> Result<(), Error> {
        if self.stage == Stage::Compute {
            return self.check_workgroup();
        }
        self.check_essentials()?;
        if self.stage == Stage::TessEval
            && self.interface.tessellation.domain == TessDomain::Isolines
            && self.profile.quirks.contains(Quirks::NO_ISOLINES)
        {
            return Err(unsupported("the host cannot tessellate into lines"));
        }
        self.check_feedback()?;
        let (limits, stage) = (&self.profile.stage_limits, self.stage as usize);
        let Occupancy { locations, components, patch_components } = self.occupancy;
        let most = [limits.input_components[stage], limits.output_components[stage]];
        within(locations[0], most[0] / 4, "input locations")?;
        within(locations[1], most[1] / 4, "output locations")?;
        let (vertices, max_in_all) = match self.stage {
            Stage::TessControl => {
                let vertices = self.vertex_count(Side::Output);
                within(vertices, limits.patch_vertices, "vertices in a patch")?;
                within(patch_components, limits.patch_components, "patch components")?;
                (vertices, limits.patch_total_components)
            }
            Stage::Geometry => {
                let geometry = self.interface.geometry;
                within(geometry.max_vertices, limits.geometry_vertices, "output vertices")?;
                within(geometry.invocations, limits.geometry_invocations, "invocations")?;
                (geometry.max_vertices, limits.geometry_total_components)
            }
            _ => (0, u32::MAX),
        };
        let in_all = |each: u32| vertices.saturating_mul(each).saturating_add(patch_components);
        within(in_all(components[1]), max_in_all, "output components in all")?;

        // Vulkan counts the built-ins too, but has no rule of validity for that, and a guest may well
        // use every location besides them.
        let [inputs, outputs] = [Side::Input, Side::Output]
            .map(|side| components[side as usize] + self.ports.builtins.vertex_components(side));
        if inputs > most[0] || outputs > most[1] || in_all(outputs) > max_in_all {
            self.reflection.differences |= Differences::CROWDED_INTERFACE;
        }
        Ok(())
    }

    fn check_workgroup(&self) -> Result<(), Error> {
        // Then it is the frontend that chooses the sizes.
        if self.interface.specialized {
            return Ok(());
        }
        let (limits, size) = (&self.profile.stage_limits, self.interface.workgroup_size);
        for (extent, limit) in size.into_iter().zip(limits.workgroup_size) {
            within(extent, limit, "threads along an axis")?;
        }
        let threads = size.into_iter().fold(1, u32::saturating_mul);
        within(threads, limits.workgroup_threads, "threads in a workgroup")
    }

    fn check_essentials(&self) -> Result<(), Error> {
        let reflection = &self.reflection;
        let writes = reflection.traits.contains(Traits::WRITES_POINTERS)
            || reflection.storage_buffers.iter().any(|buffer| buffer.written)
            || reflection.textures.iter().any(|texture| texture.written);
        let is_fragment = self.stage == Stage::Fragment;
        let has_second_source = self.interface.dual_source && reflection.color_mask & 0xf0 != 0;
        let streams = self.ports.feedback.streams;
        let mut needed = Essentials::empty();
        needed.set(Essentials::VERTEX_STORES, writes && !is_fragment);
        needed.set(Essentials::FRAGMENT_STORES, writes && is_fragment);
        needed.set(Essentials::DUAL_SOURCE_BLEND, has_second_source);
        needed.set(
            Essentials::STREAMS_OF_STRIPS,
            streams.emitted.count_ones() > 1
                && self.interface.geometry.output != OutputPrimitive::Points,
        );
        require(self.profile, needed)
    }

    fn check_feedback(&self) -> Result<(), Error> {
        let (limits, captures) = (&self.profile.stage_limits, &self.module.feedback);
        within(self.ports.feedback.streams.count(), limits.feedback_streams.max(1), "streams")?;
        if captures.is_empty() {
            return Ok(());
        }
        // For each buffer, its stream and the end of its data.
        let mut buffers = [(0, 0); 1 << u8::BITS];
        for &(_, FeedbackSlot { buffer, stream, offset, stride }) in captures {
            let end = u32::from(offset) + 4;
            within(u32::from(buffer) + 1, limits.feedback_buffers, "feedback buffers")?;
            within(stride.into(), limits.feedback_stride, "bytes of feedback stride")?;
            within(end, limits.feedback_buffer_bytes, "bytes of a vertex in a feedback buffer")?;
            let entry = &mut buffers[usize::from(buffer)];
            *entry = (stream, end.max(entry.1));
        }
        (0..self.ports.feedback.streams.count()).try_for_each(|stream| {
            let ends = buffers.iter().filter(|entry| u32::from(entry.0) == stream);
            let bytes = ends.map(|entry| entry.1).sum();
            within(bytes, limits.feedback_stream_bytes, "bytes of a vertex in a stream")
        })
    }
}
