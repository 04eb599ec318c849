//! Follows a program's plan, and builds the IR of each instruction on the way.

mod predication;
mod state;

use heaviside_host::{Context, Host};
use heaviside_ir::{GuestAddress, Value};
use heaviside_isa::header::Header;
use heaviside_isa::modifiers::FlagTest;
use heaviside_isa::{Address, Pred};
use heaviside_opt::Builder;
use heaviside_types::{CodePart, Differences, Error, Inquiry, Limit, Options, Stage};

use crate::Program;
use crate::fault::{Fault, Lifted};
use crate::flow::{BlockId, Labels, Rejoins, Step, Terminator};
use crate::semantics::{Classified, Flags, Quad, ReplacedNans};
use crate::stage::{self, Handover, Memories};
use crate::variables::{self, Layout, WriteSet};
use predication::Guarding;
pub(crate) use predication::Predication;

/// The state of lifting one stage.
pub(crate) struct Lifter<'a, 'e> {
    pub(crate) b: &'a mut Builder,
    pub(crate) env: &'a mut Inquiry<'e>,
    pub(crate) host: Host<'a>,
    pub(crate) options: &'a Options,
    /// The stage that the code was written for.
    pub(crate) stage: Stage,
    /// The main program's header.
    pub(crate) header: &'a Header,
    pub(crate) handover: Option<Handover>,
    pub(crate) memories: Memories,
    pub(crate) flags: Flags,
    pub(crate) quad: &'a mut Quad,
    pub(crate) replaced_nans: &'a mut ReplacedNans,
    /// The program that is being lifted, and the instruction.
    pub(crate) program: &'a Program,
    pub(crate) address: Address,
    /// Whether a vote, or a shuffle beyond a quad, has been lifted.
    pub(crate) has_exchanges: bool,
    guarding: Guarding,
}

/// Lifts the programs of a stage, vertex A first if there is one, into the context's builder.
pub fn lift(
    cx: &mut Context,
    stage: Stage,
    programs: &[Program],
    scratch: &mut Scratch,
) -> Result<(), Error> {
    let Scratch { write_sets, rejoins, memory } = scratch;
    // Most shaders read flags only right after setting them. The others are lifted a second time.
    for eager_flags in [false, true] {
        let (mut lifter, layout) = Lifter::start(cx, stage, programs, memory, eager_flags)?;
        lifter.context().begin_thread();
        for program in programs {
            WriteSet::of_loops(program, layout, write_sets);
            lifter.follow_plan(program, write_sets)?;
            let Program { code, graph, forest, .. } = program;
            if lifter.has_exchanges && rejoins.are_early(code, graph, forest) {
                lifter.b.come_from(None);
                lifter.b.report(Differences::EARLY_REJOIN);
            }
            if program.code.part == CodePart::VertexA {
                lifter.after_vertex_a();
            }
        }
        if !lifter.flags.escaped() {
            lifter.b.come_from(None);
            lifter.epilogue()?;
            lifter.b.end_body();
            break;
        }
    }
    Ok(())
}

/// Starts a module with only the modes and the variables of a stage, and none of its code.
pub fn declare(
    cx: &mut Context,
    stage: Stage,
    programs: &[Program],
    scratch: &mut Scratch,
) -> Result<(), Error> {
    Lifter::start(cx, stage, programs, &mut scratch.memory, false).map(drop)
}

/// The buffers that [`lift`] reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    write_sets: Vec<WriteSet>,
    rejoins: Rejoins,
    memory: (Quad, ReplacedNans),
}

impl<'a, 'e> Lifter<'a, 'e> {
    /// Starts the module, up to the first instruction.
    fn start(
        cx: &'a mut Context<'_, 'e>,
        stage: Stage,
        programs: &'a [Program],
        (quad, replaced_nans): &'a mut (Quad, ReplacedNans),
        eager_flags: bool,
    ) -> Result<(Self, Layout), Error> {
        let main = programs.last().expect("a stage has a main program");
        let instructions: u32 = programs.iter().map(Program::instructions).sum();
        cx.start(stage::describe(stage, programs), instructions as usize * 2);
        let (b, env, options, host) = cx.parts();
        quad.set_awake(false);
        replaced_nans.clear();
        let mut lifter = Lifter {
            b,
            env,
            host,
            options,
            stage,
            header: &main.code.header,
            handover: None,
            memories: Memories::new(programs),
            flags: Flags::new(eager_flags),
            quad,
            replaced_nans,
            program: main,
            address: Address::ENTRY,
            has_exchanges: false,
            guarding: Guarding::None,
        };
        let layout = Layout { eager_flags, outputs: lifter.held_outputs() };
        lifter.declare_variables(layout);
        lifter.prologue()?;
        Ok((lifter, layout))
    }

    /// The layer that knows the host, for whatever reaches beyond the thread.
    pub(crate) fn context(&mut self) -> Context<'_, 'e> {
        self.host.context(self.b, self.env, self.options)
    }

    /// Unwritten registers are zero, and unwritten predicates false.
    fn declare_variables(&mut self, layout: Layout) {
        let count =
            if layout.outputs.is_some() { variables::ALL } else { variables::WITHOUT_OUTPUTS };
        self.b.variables(Value::ZERO, count);
        let predicates = (0..Pred::TRUE.0).map(|index| variables::predicate(Pred(index)));
        let others = [variables::discarded(), variables::barrier_vote()];
        for variable in predicates.chain((0..4).map(variables::flag)).chain(others) {
            self.b.set(variable, Value::FALSE);
        }
        self.b.set(variables::predicate(Pred::TRUE), Value::TRUE);
    }

    fn follow_plan(&mut self, program: &'a Program, write_sets: &[WriteSet]) -> Result<(), Error> {
        self.program = program;
        for &step in &program.plan.steps {
            match step {
                Step::SetSelector(label) if program.plan.has_guards => {
                    let label = self.b.word(label);
                    self.b.set(variables::selector(), label);
                }
                Step::SetSelector(_) => {}
                _ => {
                    let done = self.step(step, write_sets).and_then(|()| self.check_size());
                    done.map_err(|fault| program.code.blame(self.address, fault))?;
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, step: Step, write_sets: &[WriteSet]) -> Lifted {
        let graph = &self.program.graph;
        if self.quad.is_awake && !matches!(step, Step::Block(_)) {
            self.abandon_quad();
        }
        match step {
            Step::Block(block) => self.block(block)?,
            Step::SetSelector(_) => {}
            Step::IfBranch { block, taken } => {
                let mut condition = self.branch_condition(block);
                if !taken {
                    condition = self.b.not(condition);
                }
                self.b.begin_branch(condition);
            }
            Step::IfSelector { labels, inside } => {
                let condition = self.selects(labels, inside);
                self.b.begin_if(condition);
            }
            Step::Else => self.b.begin_else(),
            Step::EndIf => self.b.end_if(),
            Step::Switch(block) => {
                if let Terminator::Table(register) = graph.block(block).terminator {
                    self.move_to(graph.block(block).end);
                    self.b.begin_switch(self.reg(register));
                }
            }
            Step::Case { block, successor } => {
                self.b.begin_case(graph.cases(block, successor).iter().copied())
            }
            Step::EndSwitch => self.b.end_switch(),
            Step::Loop(id) => self.b.begin_loop(write_sets[id.index()].iter()),
            Step::EndLoop => self.b.end_loop(),
            Step::Break => self.b.break_loop(),
            Step::Continue => self.b.continue_loop(),
            Step::Return if self.b.depth() == 0 => {}
            Step::Return => self.b.exit(),
        }
        Ok(())
    }

    pub(crate) fn check_size(&self) -> Lifted {
        let limit = self.options.limits.ir_size;
        if self.b.weight() > limit as usize {
            return Err(Fault(Error::over_limit(Limit::IrSize, limit)));
        }
        Ok(())
    }

    fn block(&mut self, id: BlockId) -> Lifted {
        self.flags.forget();
        if !self.b.is_reachable() {
            return Ok(());
        }
        let (words, start) = self.program.words_of(id);
        if self.b.keeps_origins {
            for (address, _) in self.program.instructions_of(id) {
                self.move_to(address);
                self.run(&words[..=address.word()], address)?;
            }
        } else {
            self.run(words, start)?;
        }
        self.leave_guard();
        Ok(())
    }

    fn move_to(&mut self, address: Address) {
        self.address = address;
        self.b.come_from(Some(GuestAddress { part: self.program.code.part, address: address.0 }));
    }

    /// Lifts the instructions from `address` to the end of `words`.
    #[inline(never)]
    fn run(&mut self, words: &[u64], mut address: Address) -> Lifted {
        // Each word is classified a round early, which shortens a mispredicted jump to its method.
        let classify = |address: Address| words.get(address.word()).copied().map(Classified::new);
        let mut next = classify(address);
        while let Some(current) = next {
            (self.address, address) = (address, address.next());
            next = classify(address);
            if let Some(lifted) = self.try_usual(current) {
                lifted?;
            } else {
                self.guarded(current.word)?;
            }
            // Checked once in a group of instructions, which cannot grow the IR by much.
            if address.0 % (8 * Address::GROUP_BYTES) == Address::WORD_BYTES {
                self.check_size()?;
            }
        }
        Ok(())
    }

    fn branch_condition(&mut self, id: BlockId) -> Value {
        let block = self.program.graph.block(id);
        let (Terminator::Branch(condition), true) = (block.terminator, self.b.is_reachable())
        else {
            return Value::FALSE;
        };
        self.move_to(block.end);
        let guard = self.pred(condition.guard);
        if condition.test == FlagTest::T {
            return guard;
        }
        let test = self.test_flags(condition.test);
        self.b.and(guard, test)
    }

    fn selects(&mut self, labels: Labels, inside: bool) -> Value {
        let selector = self.b.get(variables::selector());
        let holds = if labels.count == 1 {
            self.b.ieq(selector, labels.first)
        } else {
            let place = self.b.isub(selector, labels.first);
            self.b.ult(place, labels.count)
        };
        if inside { holds } else { self.b.not(holds) }
    }
}
