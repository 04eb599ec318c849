//! Pipelines, which need modules and fixed-function state but none of a case's data.

use ash::vk;
use heaviside::fixed_state::FixedState;
use heaviside::{Features, HostProfile, Reflection, Shader, Stage, Traits, specialization};
use heaviside_case::{Case, Draw};

use crate::error::{Error, Result, need};
use crate::formats::stage_flag;
use crate::layout::{self, Layout};
use crate::owned::Owned;
use crate::{Device, fixed_state, graphics, plan};

/// The driver's cache of compiled pipelines.
pub struct PipelineCache<'d>(Owned<'d, vk::PipelineCache>);

impl<'d> PipelineCache<'d> {
    /// A cache that starts with nothing, or with an earlier one's [`data`](Self::data). The driver
    /// ignores another driver's data, but need not notice damage: keep a checksum with it.
    pub fn new(device: &'d Device, data: &[u8]) -> Result<Self> {
        // SAFETY: the data is empty, or a driver wrote it.
        Ok(Self(unsafe {
            device.create(&vk::PipelineCacheCreateInfo::default().initial_data(data))
        }?))
    }

    /// What it holds now.
    pub fn data(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache belongs to this device.
        Ok(unsafe { self.0.device().raw.get_pipeline_cache_data(*self.0) }?)
    }

    /// Adds a graphics pipeline. An emulator's `state` takes the place of what `draw` says of it.
    #[doc(hidden)]
    pub fn warm(
        &self,
        profile: &HostProfile,
        shaders: &[Shader],
        draw: &Draw,
        state: Option<&FixedState>,
    ) -> Result<()> {
        Pipeline::graphics_in(self.0.device(), profile, shaders, draw, state, Some(self)).map(drop)
    }

    pub(crate) fn handle(cache: Option<&Self>, device: &Device) -> vk::PipelineCache {
        cache.map_or(vk::PipelineCache::null(), |cache| {
            assert!(std::ptr::eq(cache.0.device(), device), "the cache is another device's");
            *cache.0
        })
    }
}

/// The launch state of a compute program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComputeSizes {
    /// The threads of a workgroup.
    pub workgroup: [u32; 3],
    /// The bytes of shared memory of a workgroup.
    pub shared_bytes: u32,
    /// The bytes of local memory of a thread.
    pub local_bytes: u32,
}

/// A compute or graphics pipeline, or all those of a [plan](heaviside::Plan).
pub struct Pipeline<'d> {
    pub(crate) handle: Owned<'d, vk::Pipeline>,
    pub(crate) layout: Layout<'d>,
    /// For graphics, with the state that it was built from.
    pub(crate) pass: Option<(Owned<'d, vk::RenderPass>, Draw)>,
    pub(crate) profile: HostProfile,
    pub(crate) modules: Vec<Reflection>,
    /// The compute pipelines of its plan, if it has one.
    pub(crate) steps: Vec<Self>,
}

impl<'d> Pipeline<'d> {
    /// The pipeline for a case, from modules that were translated for `profile`, in stage order.
    pub fn for_case(
        device: &'d Device,
        profile: &HostProfile,
        shaders: &[Shader],
        case: &Case,
        cache: Option<&PipelineCache<'_>>,
    ) -> Result<Self> {
        match (&case.draw, case.program(Stage::Compute), shaders) {
            (Some(draw), ..) => Self::graphics(device, profile, shaders, draw, cache),
            (None, Some(program), [shader]) => {
                let sizes = ComputeSizes {
                    workgroup: program.workgroup.unwrap_or([1; 3]),
                    shared_bytes: program.shared_memory,
                    local_bytes: program.local_memory,
                };
                Self::compute(device, profile, shader, sizes, cache)
            }
            _ => Err(Error::Misfit("a dispatch takes one module")),
        }
    }

    /// A compute pipeline, from a module that was translated for `profile`.
    pub fn compute(
        device: &'d Device,
        profile: &HostProfile,
        shader: &Shader,
        sizes: ComputeSizes,
        cache: Option<&PipelineCache<'_>>,
    ) -> Result<Self> {
        let module = shader.reflection();
        if module.host_stage() != Stage::Compute {
            return Err(Error::Misfit("a dispatch takes a compute module"));
        }
        check_workgroup(device.capabilities.limits(), sizes.workgroup)?;
        device.validated(|| {
            let mut stage = StageModule::new(device, profile, shader)?;
            let layout = Layout::new(device, layout::pipeline_slots(std::slice::from_ref(module)))?;
            let (entries, data) = specialize(sizes);
            let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
            let mut info = stage.info();
            if module.traits.contains(Traits::SPECIALIZED) {
                info = info.specialization_info(&constants);
            }
            let handle = compute_pipeline(&layout, info, cache)?;
            let (profile, modules) = (profile.clone(), vec![module.clone()]);
            Ok(Self { handle, layout, pass: None, profile, modules, steps: Vec::new() })
        })
    }

    /// A graphics pipeline, from modules that were translated for `profile`, in stage order.
    ///
    /// Of `draw`, the counts, sizes and data do not matter here.
    pub fn graphics(
        device: &'d Device,
        profile: &HostProfile,
        shaders: &[Shader],
        draw: &Draw,
        cache: Option<&PipelineCache<'_>>,
    ) -> Result<Self> {
        Self::graphics_in(device, profile, shaders, draw, None, cache)
    }

    fn graphics_in(
        device: &'d Device,
        profile: &HostProfile,
        shaders: &[Shader],
        draw: &Draw,
        state: Option<&FixedState>,
        cache: Option<&PipelineCache<'_>>,
    ) -> Result<Self> {
        let is_step = |shader: &Shader| {
            shader.reflection().step.is_some_and(|it| it.host_stage() == Stage::Compute)
        };
        let (steps, shaders) =
            shaders.split_at(shaders.iter().take_while(|it| is_step(it)).count());
        // A step has its own sizes, and no constants for others.
        let unused = ComputeSizes { workgroup: [1; 3], shared_bytes: 0, local_bytes: 0 };
        let steps = steps.iter().map(|step| Self::compute(device, profile, step, unused, cache));
        let steps = steps.collect::<Result<_>>()?;
        let modules: Vec<_> = shaders.iter().map(|shader| shader.reflection().clone()).collect();
        let (guests, draw) = (draw, &*plan::hosts_draw(&modules, draw));
        graphics::check(device, profile, &modules, draw)?;
        let state = match state {
            Some(state) => fixed_state::fit(device, profile, &modules, draw, state)?,
            None => fixed_state::of_draw(profile, &modules, draw),
        };
        device.validated(|| {
            let stages = shaders.iter().map(|shader| StageModule::new(device, profile, shader));
            let mut stages = stages.collect::<Result<Vec<_>>>()?;
            let stages: Vec<_> = stages.iter_mut().map(StageModule::info).collect();
            let layout = Layout::new(device, layout::pipeline_slots(&modules))?;
            let pass = graphics::render_pass(device, &state)?;
            let base = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .layout(*layout.handle)
                .render_pass(*pass);
            let handle = graphics::pipeline(device, profile, draw, &state, base, cache)?;
            let (pass, profile) = (Some((pass, guests.clone())), profile.clone());
            Ok(Self { handle, layout, pass, profile, modules, steps })
        })
    }
}

/// A module that the device can run, with the subgroup size that it counts on.
struct StageModule<'d> {
    stage: vk::ShaderStageFlags,
    module: Owned<'d, vk::ShaderModule>,
    lanes: Option<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'static>>,
}

impl<'d> StageModule<'d> {
    fn new(device: &'d Device, profile: &HostProfile, shader: &Shader) -> Result<Self> {
        let (own, module) = (device.profile(), shader.reflection());
        let stage = module.host_stage();
        need(profile.spirv <= own.spirv, format_args!("SPIR-V {}", profile.spirv))?;
        let missing = module.features - own.features;
        need(missing == Features::empty(), format_args!("{missing:?}"))?;
        let granule = profile.storage_granule();
        need(granule >= own.storage_alignment, format_args!("{granule}-aligned storage buffers"))?;

        let mut required = None;
        if module.traits.contains(Traits::SUBGROUPS) {
            let lanes = match stage {
                Stage::Compute => profile.subgroups.compute_lanes,
                _ => profile.subgroups.graphics_lanes,
            };
            let info = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
            let can_require = device.description.can_require_lanes(stage, lanes);
            let [counted_on, offered] = [profile, own].map(|it| it.subgroups.lanes(stage));
            let fits = counted_on.zip(offered).is_some_and(|(counted_on, offered)| {
                can_require
                    || counted_on.contains(offered.start()) && counted_on.contains(offered.end())
            });
            need(fits, format_args!("{lanes}-lane subgroups in the {stage} stage"))?;
            required = can_require.then(|| info.required_subgroup_size(lanes));
        }
        Ok(Self {
            stage: stage_flag(stage),
            module: shader_module(device, shader.spirv())?,
            lanes: required,
        })
    }

    fn info(&mut self) -> vk::PipelineShaderStageCreateInfo<'_> {
        let info = stage_info(self.stage, &self.module);
        match &mut self.lanes {
            Some(lanes) => info.push_next(lanes),
            None => info,
        }
    }
}

pub(crate) fn shader_module<'d>(
    device: &'d Device,
    words: &[u32],
) -> Result<Owned<'d, vk::ShaderModule>> {
    // SAFETY: the crate's users promise valid SPIR-V.
    let module = unsafe { device.create(&vk::ShaderModuleCreateInfo::default().code(words)) };
    // A module that the layer objects to could crash the driver's compiler.
    device.instance.check_messages().and(module)
}

pub(crate) fn stage_info(
    stage: vk::ShaderStageFlags,
    module: &vk::ShaderModule,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(c"main")
}

pub(crate) fn compute_pipeline<'d>(
    layout: &Layout<'d>,
    stage: vk::PipelineShaderStageCreateInfo<'_>,
    cache: Option<&PipelineCache<'_>>,
) -> Result<Owned<'d, vk::Pipeline>> {
    let device = layout.handle.device();
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout.handle);
    // SAFETY: the layout was made for the module, and the pipeline is new.
    unsafe {
        let cache = PipelineCache::handle(cache, device);
        let created = device.raw.create_compute_pipelines(cache, &[info], None);
        Ok(Owned::adopt(device, created.map_err(|(_, error)| error)?[0]))
    }
}

fn specialize(sizes: ComputeSizes) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let words = |bytes: u32| bytes.div_ceil(4);
    let values = specialization::WORKGROUP_SIZE.into_iter().zip(sizes.workgroup).chain([
        (specialization::SHARED_WORDS, words(sizes.shared_bytes)),
        (specialization::LOCAL_WORDS, words(sizes.local_bytes)),
    ]);
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    for (constant_id, value) in values {
        entries.push(vk::SpecializationMapEntry {
            constant_id,
            offset: data.len() as u32,
            size: 4,
        });
        data.extend(value.to_ne_bytes());
    }
    (entries, data)
}

fn check_workgroup(limits: &vk::PhysicalDeviceLimits, size: [u32; 3]) -> Result<()> {
    let mut sides = size.iter().zip(limits.max_compute_work_group_size);
    let threads = size.into_iter().fold(1, u32::saturating_mul);
    let fits = sides.all(|(side, most)| (1..=most).contains(side))
        && threads <= limits.max_compute_work_group_invocations;
    need(fits, format_args!("workgroups of {size:?}"))
}
