//! Plans: draws whose vertex and geometry programs run as compute shaders.

use heaviside::plan::{
    AttributeFetch, Component, Connection, DrawCall, Encoding, FeedbackRange, Indices,
};

use crate::status::{Failure, Fallible, guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisidePipeline, HeavisideStatus, sized};

/// Where the elements of a vertex attribute lie in the buffer that you bind for it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideAttributeFetch {
    /// The attribute, from 0 to 31.
    pub location: u32,
    /// The bytes from the start of the binding to the first element. Nothing need be aligned.
    pub offset: u32,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// How many instances share an element, or 0 if each vertex has one.
    pub divisor: u32,
    /// A `HEAVISIDE_ENCODING_`. It matters only where the program reads floats that are not scaled.
    pub encoding: u32,
    /// The lowest bit of each component.
    pub first_bits: [u8; 4],
    /// The size of each, up to 32. With none it reads 0, or 1 if it is the fourth.
    pub bits: [u8; 4],
}

/// The arguments of a guest's draw. Start from zeros.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideDrawCall {
    /// The size of this struct.
    pub size: usize,
    /// The attributes that are enabled.
    pub attributes: *const HeavisideAttributeFetch,
    /// How many there are.
    pub attribute_count: u32,
    /// A `HEAVISIDE_CONNECTION_`.
    pub connection: u32,
    /// The vertices or indices of an instance.
    pub vertices: u32,
    /// The instances.
    pub instances: u32,
    /// The number of the first vertex, or what is added to each index.
    pub base_vertex: u32,
    /// The number of the first instance.
    pub base_instance: u32,
    /// The draw's number among several.
    pub draw_index: u32,
    /// The size of an index: 1, 2 or 4, or 0 if there are none.
    pub index_bytes: u32,
    /// The bytes from the start of their binding to the first: a multiple of their size.
    pub index_offset: u32,
    /// The index that ends a run of vertices, if `restarts` is set.
    pub restart_index: u32,
    /// For each feedback buffer, the bytes from the start of its binding: a multiple of four.
    pub feedback_offsets: [u32; 4],
    /// How many bytes from there may be filled.
    pub feedback_bytes: [u32; 4],
    /// Whether an index restarts.
    pub restarts: bool,
    /// Whether the graphics pipeline takes flat inputs from a primitive's last vertex.
    pub last_vertex_provokes: bool,
}

/// The commands for one draw: these dispatches, each followed by a barrier, and then one
/// `vkCmdDrawIndirect` from the start of the scratch buffer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideSchedule {
    /// The size of this struct.
    pub size: usize,
    /// The least size of `HEAVISIDE_PLAN_SCRATCH`.
    pub scratch_bytes: u32,
    /// How many bytes of `parameters` count.
    pub parameter_bytes: u32,
    /// What `HEAVISIDE_PLAN_PARAMETERS` must hold.
    pub parameters: [u32; 512],
    /// How many dispatches there are.
    pub dispatch_count: u32,
    /// For each, the index of its module in the pipeline.
    pub modules: [u32; 8],
    /// Its workgroups along x.
    pub groups_x: [u32; 8],
    /// Those along y. There is one along z.
    pub groups_y: [u32; 8],
}

impl HeavisideDrawCall {
    /// # Safety
    ///
    /// `attributes` is null or has `attribute_count` elements.
    pub(crate) unsafe fn checked(&self) -> Fallible<DrawCall> {
        let mut call = DrawCall::default();
        call.connection = valid(Connection::from_code(self.connection), "call.connection")?;
        call.last_vertex_provokes = self.last_vertex_provokes;
        (call.vertices, call.instances) = (self.vertices, self.instances);
        (call.base_vertex, call.base_instance) = (self.base_vertex, self.base_instance);
        call.draw_index = self.draw_index;
        let (bytes, offset) = (self.index_bytes, self.index_offset);
        let restart = self.restarts.then_some(self.restart_index);
        call.indices = (bytes != 0).then_some(Indices { bytes, offset, restart });
        call.feedback = std::array::from_fn(|buffer| FeedbackRange {
            offset: self.feedback_offsets[buffer],
            bytes: self.feedback_bytes[buffer],
        });
        // SAFETY: the caller's promise.
        for given in unsafe {
            sized::array(self.attributes, self.attribute_count as usize, "call.attributes")
        }? {
            let fetch = call.attributes.get_mut(given.location as usize);
            *valid(fetch, "call.attributes.location")? = given.checked()?;
        }
        Ok(call)
    }
}

impl HeavisideAttributeFetch {
    fn checked(&self) -> Fallible<AttributeFetch> {
        let mut fetch = AttributeFetch::default();
        (fetch.offset, fetch.stride, fetch.divisor) = (self.offset, self.stride, self.divisor);
        fetch.encoding = valid(Encoding::from_code(self.encoding), "call.attributes.encoding")?;
        fetch.components = std::array::from_fn(|it| Component {
            first_bit: self.first_bits[it],
            bits: self.bits[it],
        });
        Ok(fetch)
    }
}

fn padded<const N: usize>(words: impl IntoIterator<Item = u32>) -> Fallible<[u32; N]> {
    let mut words = words.into_iter();
    let array = std::array::from_fn(|_| words.next().unwrap_or(0));
    words.next().map_or(Ok(array), |_| Err(Failure::Internal("a schedule is too long for C")))
}

/// Gives the `HEAVISIDE_TOPOLOGY_` whose list a pipeline draws if it is a plan, and otherwise
/// `HEAVISIDE_UNKNOWN`.
///
/// With `plans` in the options, a pipeline is one where the host lacks a geometry stage, transform
/// feedback, or stores before the rasterizer. Each module whose `host_stage` is compute is then a
/// pipeline by itself, and the others make a graphics pipeline with no vertex attributes.
///
/// # Safety
///
/// `topology` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pipeline_plan(
    pipeline: Option<&HeavisidePipeline>,
    topology: *mut u32,
) -> HeavisideStatus {
    guarded(|| {
        let plan = valid(pipeline, "pipeline")?.0.plan();
        // SAFETY: the caller's promise.
        unsafe {
            sized::put(
                topology,
                plan.map_or(HEAVISIDE_UNKNOWN, |it| it.topology().code()),
                "topology",
            )
        }
    })
}

/// Fills in the commands for a draw with a plan. One that needs over 4 GiB of scratch is refused.
///
/// # Safety
///
/// `call` and `schedule` are null or as large as they say, and `call` has as many attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pipeline_schedule(
    pipeline: Option<&HeavisidePipeline>,
    call: *const HeavisideDrawCall,
    schedule: *mut HeavisideSchedule,
) -> HeavisideStatus {
    guarded(|| {
        let pipeline = &valid(pipeline, "pipeline")?.0;
        // SAFETY: the caller's promise.
        let call = unsafe { sized::read(call, "call")?.checked() }?;
        let (made, modules) =
            (valid(pipeline.plan(), "pipeline")?.schedule(&call)?, pipeline.modules());
        let module = |step| {
            modules.iter().take_while(|it| it.reflection().step != Some(step)).count() as u32
        };
        let ours = HeavisideSchedule {
            size: size_of::<HeavisideSchedule>(),
            scratch_bytes: made.scratch_bytes,
            parameter_bytes: size_of_val(&made.parameters[..]) as u32,
            parameters: padded(made.parameters.iter().copied())?,
            dispatch_count: made.dispatches.len() as u32,
            modules: padded(made.dispatches.iter().map(|it| module(it.step)))?,
            groups_x: padded(made.dispatches.iter().map(|it| it.groups[0]))?,
            groups_y: padded(made.dispatches.iter().map(|it| it.groups[1]))?,
        };
        // SAFETY: the caller's promise.
        unsafe { sized::write(schedule, ours, "schedule") }
    })
}
