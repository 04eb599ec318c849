//! Records commands, submits them, and waits.

use std::sync::PoisonError;

use ash::vk;

use crate::Device;
use crate::error::Result;
use crate::owned::Owned;

/// A command buffer that is being recorded.
pub(crate) struct Commands<'a> {
    pub device: &'a ash::Device,
    pub buffer: vk::CommandBuffer,
}

impl Commands<'_> {
    /// Orders all that came before ahead of all that follows, the host's reads included.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier<'_>]) {
        type Access = vk::AccessFlags;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let (later, flags) = (all | vk::PipelineStageFlags::HOST, vk::DependencyFlags::empty());
        // SAFETY: the buffer is recording, and no caller is within a render pass.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.buffer,
                all,
                later,
                flags,
                &[memory],
                &[],
                images,
            );
        }
    }
}

impl Device {
    /// Runs what `record` records, and returns when the host can read its results.
    pub(crate) fn submit(&self, record: impl FnOnce(&Commands<'_>)) -> Result<()> {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
        // SAFETY: the pool is this call's own, and frees the buffer after the wait. The queue is
        // locked while it is used.
        unsafe {
            let pool: Owned<'_, vk::CommandPool> = self.create(&pool)?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            let buffers = self.raw.allocate_command_buffers(&one)?;
            let commands = Commands { device: &self.raw, buffer: buffers[0] };
            self.raw.begin_command_buffer(commands.buffer, &Default::default())?;
            record(&commands);
            commands.barrier(&[]);
            self.raw.end_command_buffer(commands.buffer)?;
            // Commands that the layer objects to could crash the driver.
            self.instance.check_messages()?;
            let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            let submit = vk::SubmitInfo::default().command_buffers(&buffers);
            self.raw.queue_submit(*queue, &[submit], vk::Fence::null())?;
            Ok(self.raw.queue_wait_idle(*queue)?)
        }
    }
}
