//! Lanes that run in step, and what each instruction does to them.

use heaviside_ir::{Access, Function, Inst, Op, Port, Properties, Size, Value};

use crate::flow::Frame;
use crate::links::Links;
use crate::workgroup::Workgroup;
use crate::{Error, JUNK, arithmetic};

/// A bit for each lane.
pub type Lanes = u128;

pub const WARP_LANES: usize = 32;
const QUAD_LANES: usize = 4;
/// The instructions of one turn, after which a subgroup that spins lets the others run.
const TURN: usize = 4096;

pub fn members(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

pub struct Subgroup<'a> {
    pub function: &'a Function,
    pub links: &'a Links,
    id: u32,
    /// The local index of each lane's thread. The last subgroup may be short.
    threads: Vec<u32>,
    /// For each value, its bits in each lane.
    values: Vec<u64>,
    /// The edge by which each lane came to its latest join.
    pub edges: Vec<usize>,
    pub frames: Vec<Frame>,
    pub active: Lanes,
    pub next: Value,
    /// The barrier at which it waits.
    pub barrier: Option<Value>,
}

impl<'a> Subgroup<'a> {
    pub fn new(function: &'a Function, links: &'a Links, id: u32, threads: Vec<u32>) -> Self {
        let first = function.insts().iter().map(|inst| inst.constant_bits().unwrap_or(0));
        Self {
            function,
            links,
            id,
            values: first.flat_map(|bits| std::iter::repeat_n(bits, threads.len())).collect(),
            edges: vec![0; threads.len()],
            frames: Vec::new(),
            active: Lanes::MAX >> (Lanes::BITS as usize - threads.len()),
            threads,
            next: Value::NONE,
            barrier: None,
        }
    }

    pub fn get(&self, value: Value, lane: usize) -> u64 {
        self.values[value.index() * self.threads.len() + lane]
    }

    pub fn word(&self, value: Value, lane: usize) -> u32 {
        self.get(value, lane) as u32
    }

    pub fn set(&mut self, value: Value, lane: usize, bits: u64) {
        self.values[value.index() * self.threads.len() + lane] = bits;
    }

    /// The active lanes that are `wanted`.
    pub fn those(&self, wanted: impl Fn(usize) -> bool) -> Lanes {
        members(self.active).filter(|&lane| wanted(lane)).map(|lane| 1 << lane).sum()
    }

    pub fn has_ended(&self) -> bool {
        self.next == self.function.next_value()
    }

    pub fn is_ready(&self) -> bool {
        !self.has_ended() && self.barrier.is_none()
    }

    pub fn take_turn(&mut self, group: &mut Workgroup) -> Result<(), Error> {
        for _ in 0..TURN {
            if !self.is_ready() {
                break;
            }
            group.spend_step()?;
            let (at, inst) = (self.next, &self.function[self.next]);
            self.next = at.result(0);
            match inst.op {
                Op::Nop | Op::Const | Op::Result | Op::Phi | Op::Param | Op::Fence => {}
                Op::Barrier | Op::BarrierCount => self.barrier = Some(at),
                Op::Call | Op::Perform => self.control(at, inst),
                op if op.is(Properties::CONTROL) => self.control(at, inst),
                op if op.is(Properties::CONVERGENT) => self.exchange(at, inst)?,
                _ => members(self.active).try_for_each(|lane| self.compute(at, lane, group))?,
            }
        }
        Ok(())
    }

    fn set_words(&mut self, parent: Value, lane: usize, words: [u32; 4]) {
        let count = self.function.result_count(&self.function[parent]);
        for (number, word) in words.into_iter().enumerate().take(count) {
            self.set(parent.result(number), lane, word.into());
        }
    }

    /// Runs an instruction that concerns one lane alone.
    fn compute(&mut self, at: Value, lane: usize, group: &mut Workgroup) -> Result<(), Error> {
        let (inst, thread) = (&self.function[at], self.threads[lane]);
        let unsupported = Error::Unsupported(inst.op);
        let word = match inst.op {
            Op::Load | Op::Store | Op::Atomic => {
                let list = self.function.list(inst).iter();
                let operands: Vec<u32> = list.map(|&value| self.word(value, lane)).collect();
                let old = group.access(inst.op, Access::of(inst), thread, &operands);
                self.set_words(at, lane, old.ok_or(Error::OutOfRange(at))?);
                return Ok(());
            }
            Op::CbufRow => {
                self.set_words(at, lane, group.memory.constant_row(inst.mods, inst.imm.into()));
                return Ok(());
            }
            Op::CbufWord => {
                let row = group.memory.constant_row(inst.mods, self.word(inst.args[0], lane));
                row.get(self.word(inst.args[1], lane) as usize).copied().unwrap_or(JUNK)
            }
            Op::Input => {
                group.input(Port::of(inst), thread, self.id, lane as u32).ok_or(unsupported)?
            }
            Op::LaneId => (lane % WARP_LANES) as u32,
            op if op.is(Properties::PURE) => {
                let operands = inst.args.map(|value| self.get(value, lane));
                if let Some(pair) = arithmetic::pair(op, operands) {
                    (0..2).for_each(|number| self.set(at.result(number), lane, pair[number]));
                } else {
                    let bits = arithmetic::single(&group.as_run(inst), operands);
                    self.set(at, lane, bits.ok_or(unsupported)?);
                }
                return Ok(());
            }
            _ => return Err(unsupported),
        };
        self.set(at, lane, word.into());
        Ok(())
    }

    /// Runs an instruction by which lanes learn of each other.
    fn exchange(&mut self, at: Value, inst: &Inst) -> Result<(), Error> {
        let [operand, source, _] = inst.args;
        let is_vote = self.function[operand].size() == Some(Size::Bool);
        let yes = self.those(|lane| is_vote && self.get(operand, lane) != 0);
        let width = match inst.op {
            Op::QuadSwap | Op::QuadBroadcast => QUAD_LANES,
            op if op.is(Properties::GUEST) => WARP_LANES,
            _ => Lanes::BITS as usize,
        };
        for lane in members(self.active) {
            let first = lane - lane % width;
            let peers =
                |lanes: Lanes| lanes >> first & Lanes::MAX >> (Lanes::BITS as usize - width);
            let read = |other: usize| match other < width && peers(self.active) >> other & 1 != 0 {
                true => self.get(operand, first + other),
                false => JUNK.into(),
            };
            let bits = match inst.op {
                Op::SubgroupBallot => {
                    self.set_words(at, lane, [0, 32, 64, 96].map(|shift| (yes >> shift) as u32));
                    continue;
                }
                Op::Ballot => peers(yes) as u64,
                Op::VoteAll | Op::SubgroupAll => (peers(yes) == peers(self.active)).into(),
                Op::VoteAny | Op::SubgroupAny => (peers(yes) != 0).into(),
                Op::Shuffle | Op::SubgroupShuffle => read(self.word(source, lane) as usize),
                Op::QuadSwap => read((lane - first) ^ usize::from(inst.imm)),
                Op::QuadBroadcast => read(inst.imm.into()),
                op => return Err(Error::Unsupported(op)),
            };
            self.set(at, lane, bits);
        }
        Ok(())
    }
}
