//! The device's own clock.

use std::time::Duration;

use ash::vk;

use crate::Device;
use crate::commands::Commands;
use crate::error::{Result, need};
use crate::owned::Owned;

/// A pair of timestamps.
pub(crate) struct Timer<'d> {
    pool: Owned<'d, vk::QueryPool>,
    valid_bits: u32,
}

impl<'d> Timer<'d> {
    pub fn new(device: &'d Device) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let families = unsafe {
            device.instance.raw.get_physical_device_queue_family_properties(device.physical)
        };
        let valid_bits = families[device.queue_family as usize].timestamp_valid_bits;
        need(valid_bits > 0, "timestamps")?;
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the queue has timestamps.
        Ok(Self { pool: unsafe { device.create(&info) }?, valid_bits })
    }

    /// Records `work` between the timestamps, if there is a timer. No render pass may be open.
    pub fn around(timer: Option<&Self>, commands: &Commands<'_>, work: impl FnOnce()) {
        let Some(timer) = timer else { return work() };
        let (device, buffer, pool) = (commands.device, commands.buffer, *timer.pool);
        // Each is written once all before it has ended.
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: the buffer is recording outside a render pass, and each query is reset first.
        unsafe {
            device.cmd_reset_query_pool(buffer, pool, 0, 2);
            device.cmd_write_timestamp(buffer, stage, pool, 0);
        }
        commands.barrier(&[]);
        work();
        // SAFETY: as above.
        unsafe { device.cmd_write_timestamp(buffer, stage, pool, 1) }
    }

    /// The time between them, once the commands have run.
    pub fn elapsed(&self) -> Result<Duration> {
        let (device, mut ticks) = (self.pool.device(), [0u64; 2]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been submitted.
        unsafe { device.raw.get_query_pool_results(*self.pool, 0, &mut ticks, flags) }?;
        let ticks = ticks[1].wrapping_sub(ticks[0]) & u64::MAX >> (u64::BITS - self.valid_bits);
        let nanoseconds = ticks as f64 * f64::from(device.capabilities.limits().timestamp_period);
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}
