//! Follows a plan: a draw whose stages before the rasterizer run as compute.

use std::borrow::Cow;

use ash::vk;
use heaviside::plan::{AttributeFetch, DrawCall, FeedbackRange, Indices, Schedule};
use heaviside::{Plan, PlanBuffer, Reflection};
use heaviside_case::Draw;

use crate::Device;
use crate::buffer::Buffer;
use crate::draw::Frame;
use crate::error::{Result, need};

/// The plan that the modules of a graphics pipeline are part of.
pub(crate) fn of(modules: &[Reflection]) -> Option<Plan> {
    modules.first()?.plan
}

/// The draw for which the graphics pipeline is built. In a plan it is a plain list, with no inputs.
pub(crate) fn hosts_draw<'a>(modules: &[Reflection], guests: &'a Draw) -> Cow<'a, Draw> {
    of(modules).map_or(Cow::Borrowed(guests), |plan| {
        let (topology, attributes, feedback) = (plan.topology().into(), Vec::new(), Vec::new());
        Cow::Owned(Draw { topology, indices: None, attributes, feedback, ..guests.clone() })
    })
}

/// The schedule of one draw, and the buffers that only a plan needs.
pub(crate) struct PlannedDraw<'a> {
    pub schedule: Schedule,
    pub scratch: Buffer<'a>,
    parameters: Buffer<'a>,
    counters: Buffer<'a>,
}

impl<'a> PlannedDraw<'a> {
    pub fn new(device: &'a Device, plan: Plan, draw: &Draw) -> Result<Self> {
        let schedule = plan.schedule(&call(draw))?;
        let (bytes, limits) = (schedule.scratch_bytes, device.capabilities.limits());
        need(
            bytes <= limits.max_storage_buffer_range,
            format_args!("storage buffers of {bytes} bytes"),
        )?;
        let parameters = Vec::from_iter(schedule.parameters.iter().flat_map(|it| it.to_ne_bytes()));
        // A frontend would reuse its scratch buffer, so nothing may count on zeros there.
        let scratch = Buffer::holding(device, &vec![0xcd; bytes as usize])?;
        let (parameters, counters) =
            (Buffer::holding(device, &parameters)?, Buffer::zeroed(device, 16)?);
        Ok(Self { schedule, scratch, parameters, counters })
    }

    /// What to bind, given the guest's own buffers. One that the draw lacks is never read.
    pub fn buffer(&self, frame: &Frame<'_>, wanted: PlanBuffer) -> vk::DescriptorBufferInfo {
        let buffer = match wanted {
            PlanBuffer::Scratch => &self.scratch,
            PlanBuffer::FeedbackCounters => &self.counters,
            _ => frame.buffer(wanted).unwrap_or(&self.parameters),
        };
        buffer.whole()
    }
}

fn call(draw: &Draw) -> DrawCall {
    let mut call = DrawCall::default();
    (call.connection, call.last_vertex_provokes) =
        (draw.topology.connection(), draw.last_vertex_provokes);
    (call.vertices, call.instances) = (draw.vertices, draw.instances);
    (call.base_vertex, call.base_instance) = (draw.base_vertex, draw.base_instance);
    call.indices =
        draw.indices.as_ref().map(|it| Indices { bytes: it.bytes, offset: 0, restart: it.restart });
    for attribute in &draw.attributes {
        let fetch = &mut call.attributes[usize::from(attribute.location)];
        *fetch = attribute.element().map(AttributeFetch::from).unwrap_or_default();
        fetch.divisor = attribute.per_instance.into();
    }
    for feedback in &draw.feedback {
        call.feedback[usize::from(feedback.buffer)] =
            FeedbackRange { offset: 0, bytes: feedback.bytes };
    }
    call
}
