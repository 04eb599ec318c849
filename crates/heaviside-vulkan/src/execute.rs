//! Runs a pipeline on a case's data.

use std::collections::BTreeSet;
use std::time::Duration;

use ash::vk;
use heaviside::StorageSource;
use heaviside_case::{Case, Place};

use crate::Pipeline;
use crate::commands::Commands;
use crate::descriptors::Resources;
use crate::draw::Frame;
use crate::error::{Error, Result, need};
use crate::layout::{Descriptor, PUSHED_BYTES, Sets};
use crate::plan::{self, PlannedDraw};
use crate::timer::Timer;

impl Pipeline<'_> {
    /// Runs a case, and returns the bytes of each of its [`reads`](Case::reads).
    ///
    /// A graphics pipeline takes any case with the draw that it was built for, and a compute
    /// pipeline any dispatch.
    pub fn execute(&self, case: &Case) -> Result<Vec<Vec<u8>>> {
        self.execute_timed(case, None)
    }

    /// Runs a case likewise, and returns the device's time for the dispatch, or for the render pass
    /// with its clears. Uploads and downloads do not count.
    pub fn time(&self, case: &Case) -> Result<Duration> {
        let timer = Timer::new(self.handle.device())?;
        self.execute_timed(case, Some(&timer))?;
        timer.elapsed()
    }

    fn execute_timed(&self, case: &Case, timer: Option<&Timer<'_>>) -> Result<Vec<Vec<u8>>> {
        case.validate()?;
        if self.pass.as_ref().map(|(_, draw)| draw) != case.draw.as_ref() {
            return Err(Error::Misfit("the pipeline was built for another draw"));
        }
        self.handle.device().validated(|| self.execute_valid(case, timer))
    }

    fn execute_valid(&self, case: &Case, timer: Option<&Timer<'_>>) -> Result<Vec<Vec<u8>>> {
        let device = self.handle.device();
        let groups = case.dispatch.unwrap_or_default();
        let most = device.capabilities.limits().max_compute_work_group_count;
        let fits = groups.iter().zip(most).all(|(&count, most)| count <= most);
        need(fits, format_args!("dispatches of {groups:?}"))?;

        let plan = plan::of(&self.modules).zip(case.draw.as_ref());
        let planned = plan.map(|(plan, draw)| PlannedDraw::new(device, plan, draw)).transpose()?;
        let frame =
            self.pass.as_ref().map(|(pass, draw)| Frame::new(pass, draw, planned.is_some()));
        let (frame, planned) = (frame.transpose()?, planned.as_ref());
        let mut resources = Resources::new(device, &self.profile, case)?;
        let mut prepare =
            |pipeline| Bound::new(pipeline, &mut resources, planned.zip(frame.as_ref()));
        let mut dispatches = Vec::new();
        for dispatch in planned.iter().flat_map(|it| &it.schedule.dispatches) {
            let step = self.steps.iter().find(|it| it.modules[0].step == Some(dispatch.step));
            dispatches.push((
                prepare(step.ok_or(Error::Misfit("a step of the plan is missing"))?)?,
                dispatch.groups,
            ));
        }
        let main = prepare(self)?;
        let places: BTreeSet<_> = case.reads().map(|read| read.from).collect();
        device.submit(|commands| {
            if let Some(frame) = &frame {
                frame.initialize(commands);
                Timer::around(timer, commands, || {
                    dispatches.iter().for_each(|(step, groups)| step.dispatch(commands, *groups));
                    main.bind(commands, vk::PipelineBindPoint::GRAPHICS);
                    frame.draw(commands, planned);
                });
                frame.download(commands);
            } else {
                Timer::around(timer, commands, || main.dispatch(commands, groups));
            }
            for place in places {
                if let Place::Texture(index) = place {
                    resources.pools.download(commands, index);
                }
            }
        })?;

        let results = case.reads().map(|read| {
            let whole = match read.from {
                Place::Memory(address) => resources.memory.range(address),
                Place::Texture(index) => resources.pools.texels(case, index),
                place => frame.as_ref()?.contents(place)?,
            };
            Some(read.slice(whole)?.to_vec())
        });
        results.collect::<Option<_>>().ok_or(Error::Misfit("a read lies outside its place"))
    }
}

/// A pipeline with all that it reads.
struct Bound<'a> {
    pipeline: &'a Pipeline<'a>,
    sets: Sets<'a>,
    pushed: [u8; PUSHED_BYTES],
}

impl<'a> Bound<'a> {
    fn new(
        pipeline: &'a Pipeline<'a>,
        resources: &mut Resources<'_>,
        planned: Option<(&PlannedDraw<'_>, &Frame<'_>)>,
    ) -> Result<Self> {
        resources.start_pipeline();
        pipeline.modules.iter().try_for_each(|module| resources.add(module))?;
        for buffer in pipeline.modules.iter().flat_map(|module| &module.storage_buffers) {
            if let (StorageSource::Plan(wanted), Some((planned, frame))) = (buffer.source, planned)
            {
                let descriptor = Descriptor::Buffer(planned.buffer(frame, wanted));
                resources.descriptors.push((buffer.binding, vec![descriptor]));
            }
        }
        let pushed = resources.add_runtime_values(&pipeline.modules)?;
        Ok(Self { pipeline, sets: pipeline.layout.fill(&resources.descriptors)?, pushed })
    }

    fn bind(&self, commands: &Commands<'_>, point: vk::PipelineBindPoint) {
        self.pipeline.layout.bind(
            commands,
            (point, *self.pipeline.handle),
            &self.sets,
            &self.pushed,
        );
    }

    fn dispatch(&self, commands: &Commands<'_>, [x, y, z]: [u32; 3]) {
        self.bind(commands, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: all is bound, and the counts are within the limits.
        unsafe { commands.device.cmd_dispatch(commands.buffer, x, y, z) };
        commands.barrier(&[]);
    }
}
