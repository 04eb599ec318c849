//! A warp, and the instructions that concern more than one of its lanes.

use heaviside_isa::modifiers::{BarrierMode, BarrierState, FlagTest, ShuffleMode, VoteMode};
use heaviside_isa::{Address, Instruction, Reg, Target, View, views};

use crate::barrier::{Arrival, Barriers};
use crate::flow::{Flow, Kind, Lanes};
use crate::thread::Thread;
use crate::workgroup::Workgroup;
use crate::{Error, Fault, Kernel, semantics};

pub struct Warp<'a> {
    kernel: &'a Kernel<'a>,
    /// Fewer than 32 in the last warp of some workgroups.
    threads: Vec<Thread<'a>>,
    flow: Flow,
    waiting: bool,
    /// What the last `BAR.RED` found.
    reduced: u32,
}

fn members(lanes: Lanes) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| lanes >> lane & 1 != 0)
}

impl<'a> Warp<'a> {
    pub fn new(kernel: &'a Kernel<'a>, first: u32) -> Self {
        let count = (kernel.threads() - first).min(32);
        let threads = (first..first + count).map(|index| Thread::new(kernel, index)).collect();
        Self { kernel, threads, flow: Flow::new(!0 >> (32 - count)), waiting: false, reduced: 0 }
    }

    pub fn has_ended(&self) -> bool {
        self.flow.active == 0
    }

    pub fn is_ready(&self) -> bool {
        !self.has_ended() && !self.waiting
    }

    pub fn wake(&mut self, result: Option<u32>) {
        self.waiting = false;
        self.reduced = result.unwrap_or(self.reduced);
    }

    /// Runs one instruction, and says if that was an arrival at a barrier.
    pub fn step(&mut self, group: &mut Workgroup) -> Result<Option<Arrival>, Error> {
        let address = self.flow.pc.instruction();
        let word = self.kernel.code.get(address.word());
        let word = word.filter(|_| address.0.is_multiple_of(Address::WORD_BYTES));
        let word = *word.ok_or(Error::OutsideCode(address))?;
        self.flow.pc = address.next();
        let instruction = Instruction::decode(word).ok_or(Fault::Unknown);
        instruction
            .and_then(|instruction| self.execute(instruction, address, group))
            .map_err(|fault| Error::Instruction { address, word, fault })
    }

    fn execute(
        &mut self,
        instruction: Instruction,
        at: Address,
        group: &mut Workgroup,
    ) -> Result<Option<Arrival>, Fault> {
        let lanes = self.those(self.flow.active, |thread| thread.holds(instruction.guard()));
        if lanes == 0 {
            return Ok(None);
        }
        let absolute = Address(self.kernel.code_address.wrapping_neg());
        let relative = at.relative(0);
        match instruction.view() {
            View::Bra(_) if instruction.is_end_marker(at) => return Err(Fault::EndMarker),
            View::Bra(i) => self.jump(
                self.taking(lanes, i.condition(), i.u()),
                relative,
                Reg::ZERO,
                i.target(),
            )?,
            View::Jmp(i) => self.jump(
                self.taking(lanes, i.condition(), i.u()),
                absolute,
                Reg::ZERO,
                i.target(),
            )?,
            View::Brx(i) => {
                self.jump(self.passing(lanes, i.condition()), relative, i.a(), i.target())?
            }
            View::Jmx(i) => {
                self.jump(self.passing(lanes, i.condition()), absolute, i.a(), i.target())?
            }
            View::Cal(i) => self.call(relative, i.target())?,
            View::Jcal(i) => self.call(absolute, i.target())?,
            View::Ssy(i) => self.push(Kind::Sync, relative, i.target())?,
            View::Pbk(i) => self.push(Kind::Break, relative, i.target())?,
            View::Pcnt(i) => self.push(Kind::Continue, relative, i.target())?,
            View::Pret(i) => self.push(Kind::Return, relative, i.target())?,
            View::Plongjmp(i) => self.push(Kind::LongJump, relative, i.target())?,
            View::Pexit(i) => self.push(Kind::Exit, relative, i.target())?,
            View::Sync(i) => self.pop(Kind::Sync, lanes, i.condition())?,
            View::Brk(i) => self.pop(Kind::Break, lanes, i.condition())?,
            View::Cont(i) => self.pop(Kind::Continue, lanes, i.condition())?,
            View::Ret(i) => self.pop(Kind::Return, lanes, i.condition())?,
            View::Longjmp(i) => self.pop(Kind::LongJump, lanes, i.condition())?,
            View::Exit(i) => self.pop(Kind::Exit, lanes, i.condition())?,
            View::Shfl(i) => self.shuffle(i, lanes),
            View::Vote(i) => self.vote(i, lanes)?,
            View::Bar(i) => return self.arrive(i, lanes).map(Some),
            View::B2r(i) if i.state()? == BarrierState::Result => {
                for lane in members(lanes) {
                    self.threads[lane].set(i.d(), self.reduced);
                    self.threads[lane].set_pred(i.p(), self.reduced != 0);
                }
            }
            view => {
                for lane in members(lanes) {
                    semantics::execute(&mut self.threads[lane], view, at, group)?;
                }
            }
        }
        Ok(None)
    }

    fn those(&self, lanes: Lanes, wanted: impl Fn(&Thread) -> bool) -> Lanes {
        members(lanes).filter(|&lane| wanted(&self.threads[lane])).map(|lane| 1 << lane).sum()
    }

    fn first(&self, lanes: Lanes) -> &Thread<'a> {
        &self.threads[lanes.trailing_zeros() as usize]
    }

    fn passing(&self, lanes: Lanes, test: FlagTest) -> Lanes {
        self.those(lanes, |thread| thread.flags.pass(test))
    }

    /// The lanes that take a branch. A uniform one is taken by all or by none.
    fn taking(&self, lanes: Lanes, test: FlagTest, uniform: bool) -> Lanes {
        let lanes = self.passing(lanes, test);
        if uniform && lanes != self.flow.active { 0 } else { lanes }
    }

    fn jump(
        &mut self,
        mut lanes: Lanes,
        origin: Address,
        index: Reg,
        target: Target,
    ) -> Result<(), Fault> {
        let fallthrough = self.flow.active & !lanes;
        let mut paths = Vec::new();
        while lanes != 0 {
            let address = destination(self.first(lanes), origin, index, target);
            let same =
                self.those(lanes, |thread| destination(thread, origin, index, target) == address);
            paths.push((same, address));
            lanes &= !same;
        }
        // Each path is split off the one before, which waits for it.
        let mut rest = self.flow.active & !fallthrough;
        for (lanes, address) in paths {
            self.flow.branch(rest, address)?;
            rest &= !lanes;
        }
        Ok(())
    }

    fn call(&mut self, origin: Address, target: Target) -> Result<(), Fault> {
        self.flow.push(Kind::Return, self.flow.pc)?;
        self.jump(self.flow.active, origin, Reg::ZERO, target)
    }

    fn push(&mut self, kind: Kind, origin: Address, target: Target) -> Result<(), Fault> {
        self.flow.push(kind, destination(self.first(self.flow.active), origin, Reg::ZERO, target))
    }

    fn pop(&mut self, kind: Kind, lanes: Lanes, test: FlagTest) -> Result<(), Fault> {
        self.flow.pop(kind, self.passing(lanes, test))
    }

    fn shuffle(&mut self, i: views::Shfl, lanes: Lanes) {
        let values: Vec<_> = self.threads.iter().map(|thread| thread.get(i.a())).collect();
        for lane in members(lanes) {
            let thread = &mut self.threads[lane];
            let (own, by) = (lane as i32, thread.source(i.lane()) as i32 & 31);
            let bounds = thread.source(i.bounds()) as i32;
            // The lanes of a segment agree in the bits of this mask.
            let segment = bounds >> 8 & 31;
            let limit = own & segment | bounds & 31 & !segment;
            let source = match i.mode() {
                ShuffleMode::Index => own & segment | by & !segment,
                ShuffleMode::Up => own - by,
                ShuffleMode::Down => own + by,
                ShuffleMode::Butterfly => own ^ by,
            };
            let in_range =
                if i.mode() == ShuffleMode::Up { source >= limit } else { source <= limit };
            let source = if in_range { source as usize } else { lane };
            thread.set(i.d(), values.get(source).copied().unwrap_or(0));
            thread.set_pred(i.p(), in_range);
        }
    }

    fn vote(&mut self, i: views::Vote, lanes: Lanes) -> Result<(), Fault> {
        let yes = self.those(lanes, |thread| thread.holds(i.vote()));
        let verdict = match i.mode()? {
            VoteMode::All => yes == lanes,
            VoteMode::Any => yes != 0,
            VoteMode::Equal => yes == lanes || yes == 0,
        };
        for lane in members(lanes) {
            self.threads[lane].set(i.d(), yes);
            self.threads[lane].set_pred(i.p(), verdict);
        }
        Ok(())
    }

    fn arrive(&mut self, i: views::Bar, lanes: Lanes) -> Result<Arrival, Fault> {
        let (waits, reduction) = match i.mode()? {
            BarrierMode::Sync | BarrierMode::SyncAll => (true, None),
            BarrierMode::Arrive => (false, None),
            BarrierMode::Reduce => (true, Some(i.reduction()?)),
            BarrierMode::Scan => return Err(Fault::Unsupported),
        };
        self.waiting = waits;
        let yes = self.those(lanes, |thread| thread.holds(i.vote()));
        Ok(Arrival {
            barrier: self.first(lanes).source(i.barrier()) as usize % Barriers::COUNT,
            threads: self.first(lanes).source(i.threads()) & 0xfff,
            waits,
            reduction,
            yes: yes.count_ones(),
            no: (lanes & !yes).count_ones(),
        })
    }
}

/// Where a thread goes. In a constant buffer, the register picks the entry; otherwise it is added.
fn destination(thread: &Thread, origin: Address, index: Reg, target: Target) -> Address {
    let index = thread.get(index);
    let distance = match target {
        Target::Imm(distance) => index.wrapping_add_signed(distance),
        Target::Cbuf(at) => {
            thread.constant(at.buffer.into(), index.wrapping_add(at.offset.into()), 4) as u32
        }
    };
    Address(origin.0.wrapping_add(distance))
}
