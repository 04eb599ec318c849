//! Runs a pipeline on a case's data.

use std::collections::BTreeSet;
use std::time::Duration;

use ash::vk;
use heaviside_case::{Case, Place};

use crate::Pipeline;
use crate::descriptors::Resources;
use crate::draw::Frame;
use crate::error::{Error, Result, need};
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
        let groups @ [x, y, z] = case.dispatch.unwrap_or_default();
        let most = device.capabilities.limits().max_compute_work_group_count;
        let fits = groups.iter().zip(most).all(|(&count, most)| count <= most);
        need(fits, format_args!("dispatches of {groups:?}"))?;

        let mut resources = Resources::new(device, &self.profile, case)?;
        self.modules.iter().try_for_each(|module| resources.add(module))?;
        let pushed = resources.add_runtime_values(&self.modules)?;
        let sets = self.layout.fill(&resources.descriptors)?;
        let frame = self.pass.as_ref().map(|(pass, draw)| Frame::new(pass, draw)).transpose()?;
        let places: BTreeSet<_> = case.reads().map(|read| read.from).collect();
        device.submit(|commands| {
            let bind = |point| {
                self.layout.bind(commands, (point, *self.handle), &sets, &pushed);
            };
            if let Some(frame) = &frame {
                bind(vk::PipelineBindPoint::GRAPHICS);
                frame.initialize(commands);
                Timer::around(timer, commands, || frame.draw(commands));
                frame.download(commands);
            } else {
                bind(vk::PipelineBindPoint::COMPUTE);
                Timer::around(timer, commands, || {
                    // SAFETY: all is bound, and the counts are within the limits.
                    unsafe { commands.device.cmd_dispatch(commands.buffer, x, y, z) }
                });
                commands.barrier(&[]);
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
