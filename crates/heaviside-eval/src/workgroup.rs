//! A workgroup: its memory, its inputs, and the barriers at which its subgroups meet.

use heaviside_ir::{
    Access, DenormalMode, FloatMode, Inst, Module, Op, Port, PortKind, Properties, Space,
};

use crate::links::Links;
use crate::memory::{self, Memory};
use crate::subgroup::{Subgroup, members};
use crate::{Error, JUNK, Machine, Rules};

const MAX_THREADS: u32 = 1024;
/// The most words that the memories of one workgroup may have between them.
const MAX_WORDS: u64 = 1 << 26;

pub struct Workgroup<'a> {
    machine: Machine,
    module: &'a Module,
    links: &'a Links,
    id: [u32; 3],
    threads: u32,
    pub memory: &'a mut Memory,
    shared: Vec<u8>,
    scratch: Vec<u8>,
    locals: Vec<Vec<u8>>,
    /// By thread, and then by id.
    arrays: Vec<Vec<Vec<u8>>>,
    steps: &'a mut u64,
}

impl<'a> Workgroup<'a> {
    pub fn new(
        machine: Machine,
        module: &'a Module,
        links: &'a Links,
        id: [u32; 3],
        memory: &'a mut Memory,
        steps: &'a mut u64,
    ) -> Result<Self, Error> {
        let interface = &module.interface;
        let threads = interface.workgroup_size.into_iter().fold(1, u32::saturating_mul);
        let array_words =
            module.arrays.iter().map(|it| it.rows.saturating_mul(it.row.words() as u32));
        let private_words = array_words.clone().fold(interface.local_words, u32::saturating_add);
        let words = u64::from(private_words) * u64::from(threads)
            + u64::from(interface.shared_words.max(interface.scratch_words));
        let has_lanes = machine.lanes.is_power_of_two() && (4..=128).contains(&machine.lanes);
        if !has_lanes || !(1..=MAX_THREADS).contains(&threads) || words > MAX_WORDS {
            return Err(Error::Size);
        }
        let fresh = |words: u32| JUNK.to_le_bytes().repeat(words as usize);
        Ok(Self {
            machine,
            module,
            links,
            id,
            threads,
            memory,
            shared: fresh(interface.shared_words),
            scratch: fresh(interface.scratch_words),
            locals: vec![fresh(interface.local_words); threads as usize],
            arrays: vec![array_words.map(fresh).collect(); threads as usize],
            steps,
        })
    }

    pub fn run(mut self) -> Result<(), Error> {
        let (lanes, count) = (self.machine.lanes, self.threads.div_ceil(self.machine.lanes));
        let threads_of = |id: u32| match self.machine.scatters_threads {
            true => (id..self.threads).step_by(count as usize).collect(),
            false => (id * lanes..self.threads.min((id + 1) * lanes)).collect(),
        };
        let mut subgroups: Vec<_> = (0..count)
            .map(|id| Subgroup::new(&self.module.function, self.links, id, threads_of(id)))
            .collect();
        while !subgroups.iter().all(Subgroup::has_ended) {
            for subgroup in &mut subgroups {
                subgroup.take_turn(&mut self)?;
            }
            if !subgroups.iter().any(Subgroup::is_ready) {
                self.release(&mut subgroups)?;
            }
        }
        Ok(())
    }

    /// Lets the subgroups go on, once each has ended or waits at a barrier.
    fn release(&self, subgroups: &mut [Subgroup]) -> Result<(), Error> {
        let Some(first) = subgroups.iter().find_map(|subgroup| subgroup.barrier) else {
            return Ok(());
        };
        let together = subgroups.iter().filter(|subgroup| subgroup.barrier == Some(first));
        let arrived: u32 = together.map(|subgroup| subgroup.active.count_ones()).sum();
        if self.machine.rules == Rules::Host && arrived != self.threads {
            return Err(Error::DivergentBarrier(first));
        }
        let votes = subgroups.iter().filter_map(|subgroup| {
            let vote = self.module.function[subgroup.barrier?].args[0];
            Some(subgroup.those(|lane| subgroup.get(vote, lane) != 0).count_ones())
        });
        let count: u32 = votes.sum();
        for subgroup in subgroups {
            if let Some(barrier) = subgroup.barrier.take() {
                members(subgroup.active).for_each(|lane| subgroup.set(barrier, lane, count.into()));
            }
        }
        Ok(())
    }

    pub fn spend_step(&mut self) -> Result<(), Error> {
        *self.steps = self.steps.checked_sub(1).ok_or(Error::OutOfSteps)?;
        Ok(())
    }

    /// A pure instruction, with the denormal mode that it gets on this machine.
    pub fn as_run(&self, inst: &Inst) -> Inst {
        if self.machine.rules == Rules::Guest || !inst.op.is(Properties::FLOAT) {
            return *inst;
        }
        let flushes = self.module.interface.denormals_32 == DenormalMode::Flush;
        inst.with_mods(inst.mods & !FloatMode::FLUSH | if flushes { FloatMode::FLUSH } else { 0 })
    }

    /// An input of a compute stage.
    pub fn input(&self, port: Port, thread: u32, subgroup: u32, lane: u32) -> Option<u32> {
        let interface = &self.module.interface;
        let (size, axis) = (interface.workgroup_size, usize::from(port.index));
        Some(match port.kind {
            PortKind::LocalId => thread / size[..axis].iter().product::<u32>() % size[axis],
            PortKind::LocalIndex => thread,
            PortKind::WorkgroupId => self.id[axis],
            PortKind::WorkgroupSize => size[axis],
            PortKind::SharedWords => interface.shared_words,
            PortKind::LocalWords => interface.local_words,
            PortKind::SubgroupLane => lane,
            PortKind::SubgroupId => subgroup,
            PortKind::SubgroupSize => self.machine.lanes,
            PortKind::PushConstant => self.memory.push_constants.get(axis).copied().unwrap_or(JUNK),
            _ => return None,
        })
    }

    /// Makes an access and gives the old words, unless it leaves memory that no host guards.
    pub fn access(
        &mut self,
        op: Op,
        access: Access,
        thread: u32,
        operands: &[u32],
    ) -> Option<[u32; 4]> {
        let (address, data) = operands.split_at(access.space.address_words());
        let (address, bytes) = (memory::joined(address), access.width.bytes() as usize);
        let word = || address as usize * 4..address as usize * 4 + bytes;
        let cell = match access.space {
            Space::Storage => self.memory.in_buffer(access, address as u32),
            Space::Global => self.memory.at(address & !(bytes as u64 - 1), bytes),
            Space::Device => Some(self.memory.at(address, bytes)?),
            Space::Shared => Some(self.shared.get_mut(word())?),
            Space::Scratch => Some(self.scratch.get_mut(word())?),
            Space::Local => Some(self.locals[thread as usize].get_mut(word())?),
            Space::Array => {
                let array = self.arrays[thread as usize].get_mut(usize::from(access.buffer.0))?;
                Some(array.chunks_mut(bytes).nth(address as usize)?)
            }
        };
        Some(cell.map_or([0; 4], |cell| memory::perform(op, access, cell, data)))
    }
}
