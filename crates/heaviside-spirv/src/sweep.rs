//! The pass over the instructions, which hands each to the code that writes it.

use std::ops::ControlFlow;

use heaviside_ir::{
    Demand, Function, Inst, Interface, Module, Op, Properties, Usage, Value, match_op,
};
use heaviside_types::{BindingLayout, Error, Features, HostProfile, Reflection, Stage};
use spirv::Op as Spv;

use crate::assembler::{Assembler, Id};
use crate::bindings::Bindings;
use crate::capabilities::Need;
use crate::cbuf::ConstantBuffers;
use crate::coherence::Coherence;
use crate::direct::{Decorated, Numbers, Row, is_direct};
use crate::flow::Flow;
use crate::limits::Occupancy;
use crate::memory::Memory;
use crate::ports::Ports;
use crate::routines::Routines;
use crate::runtime::Runtime;
use crate::textures::Textures;
use crate::types::{MAIN, MAIN_TYPE, VOID};
use crate::values::Ids;
use crate::{Writer, malformed};

/// The writing of one module. Its methods are spread over the crate by subject.
pub struct Sweep<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub interface: &'a Interface,
    pub stage: Stage,
    pub demands: &'a [Demand],
    pub profile: &'a HostProfile,
    pub layout: &'a BindingLayout,
    pub runtime: Runtime,
    pub numbers: Numbers,
    /// Whether it matters which threads run together.
    pub convergent: bool,
    pub occupancy: Occupancy,
    pub reflection: Reflection,
    pub asm: &'a mut Assembler,
    /// By value. Entries are stale until the sweep has passed their definition.
    pub ids: &'a mut [Ids],
    /// By value likewise, the vectors of those that are made as halves.
    pub halves: &'a mut Vec<Id>,
    pub flow: &'a mut Flow,
    pub ports: &'a mut Ports,
    pub cbufs: &'a mut ConstantBuffers,
    pub memory: &'a mut Memory,
    pub coherence: &'a Coherence,
    pub textures: &'a mut Textures,
    pub routines: &'a mut Routines,
}

impl<'a> Sweep<'a> {
    pub fn new(
        writer: &'a mut Writer,
        module: &'a Module,
        usage: &'a Usage,
        profile: &'a HostProfile,
        layout: &'a BindingLayout,
    ) -> Self {
        let Writer { asm, ids, halves, flow, ports, cbufs, memory, coherence, textures, routines } =
            writer;
        let Module { function, interface, .. } = module;
        asm.reset(profile.spirv);
        if ids.len() < function.insts().len() {
            ids.resize(function.insts().len(), Ids::default());
        }
        if profile.has(Features::FUSED_FMA) && (usage.has(Op::FFma) || usage.has(Op::DFma)) {
            asm.need(Need::FMAKHR);
        }
        flow.reset();
        ports.reset();
        cbufs.reset();
        memory.reset(module);
        coherence.analyze(module, usage);
        textures.reset(module.textures.len());
        routines.reset();
        let mut reflection = Reflection::new(interface.stage);
        reflection.traits = interface.traits;
        reflection.differences = interface.differences;
        Self {
            module,
            function,
            interface,
            stage: interface.stage,
            demands: &usage.demands,
            profile,
            layout,
            runtime: Runtime::default(),
            numbers: Numbers::of(usage),
            convergent: false,
            occupancy: Occupancy::default(),
            reflection,
            asm,
            ids,
            halves,
            flow,
            ports,
            cbufs,
            memory,
            coherence,
            textures,
            routines,
        }
    }

    pub fn run(mut self) -> Result<(Vec<u32>, Reflection), Error> {
        if self.demands.len() < self.function.insts().len() {
            return Err(malformed("the usage is not that of the module"));
        }
        if self.numbers.directed_rounding {
            return Err(malformed("a directed rounding was not lowered"));
        }
        if self.numbers.longs {
            self.asm.need(Need::Int64);
        }
        if self.numbers.halves {
            self.asm.need(Need::Float16);
        }
        if self.numbers.doubles {
            self.asm.need(Need::Float64);
        }
        self.specialize();
        self.prepare_feedback()?;
        self.prepare_passthrough()?;

        self.asm.code.put(Spv::Function, [VOID, MAIN, 0, MAIN_TYPE]);
        self.begin_function();
        let end = self.body(0)?;
        if !self.asm.origins.is_empty() {
            self.asm.come_from(None);
        }
        self.end_function()?;
        self.write_routines(end)?;
        self.patch_back_edges();

        self.declare_promised_outputs()?;
        self.declare_builtins();
        self.declare_runtime_values();
        self.place_feedback_copies()?;
        let mut bindings = Bindings::new(self.layout, self.stage);
        self.declare_cbufs(&mut bindings);
        self.declare_buffers(&mut bindings);
        self.declare_textures(&mut bindings);
        self.reflection.free_bindings = bindings.finish()?;
        self.write_entry_point()?;
        self.check_limits()?;
        Ok((self.asm.link(self.profile.spirv)?, self.reflection))
    }

    /// Writes the instructions from `first` to the end of their function, and says where that is.
    pub fn body(&mut self, mut first: usize) -> Result<usize, Error> {
        let Function { origins, .. } = self.function;
        let last = self.function.insts().len();
        while first < last {
            let mut end = last;
            if !origins.is_empty() {
                self.asm.come_from(origins.of(Value::new(first)));
                end = first + 1;
            }
            match self.stretch(first, end)? {
                ControlFlow::Continue(next) => first = next,
                ControlFlow::Break(end) => return Ok(end),
            }
        }
        Ok(last)
    }

    /// Writes those that start before `end`. It says where the next one is, or where the function ended.
    fn stretch(&mut self, first: usize, end: usize) -> Result<ControlFlow<usize, usize>, Error> {
        let insts = &self.function.insts()[..end];
        let demands = &self.demands[..insts.len()];
        let rows = Row::table(
            self.profile.has(Features::FUSED_FMA),
            Decorated::of(self.profile, self.interface),
        );
        let mut index = first;
        while index < insts.len() {
            let (value, inst, demand) = (Value::new(index), &insts[index], demands[index]);
            index += 1;
            if demand.is_empty() {
                continue;
            }
            let row = &rows[inst.op as usize];
            if row.is_direct() {
                self.direct(value, inst, row, demand);
                continue;
            }
            match inst.op {
                Op::Select => self.select(value, inst),
                Op::FCmp | Op::DCmp => self.compare(value, inst),
                Op::CbufRow => {
                    self.cbuf_row(value, inst)?;
                    index += 4;
                }
                Op::Const if self.routines.has_all_constants() => {}
                Op::Const => self.declare_constant(value, inst, demand),
                // These are written together with their parent or their routine.
                Op::Nop | Op::Result | Op::Param => {}
                Op::Phi => return Err(malformed("a phi does not follow a join")),
                Op::Routine => return Ok(ControlFlow::Break(value.index())),
                Op::Yield => {
                    self.yield_results(inst);
                    return Ok(ControlFlow::Break(index));
                }
                _ => {
                    self.uncommon(value, inst)?;
                    index = index.max(self.flow.joined);
                }
            }
        }
        Ok(ControlFlow::Continue(index))
    }

    #[inline(never)]
    fn uncommon(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        if !inst.op.runs_in(self.stage) {
            return Err(malformed(format!("a {} stage has no `{}`", self.stage, inst.op.name())));
        }
        match_op!(inst.op, for |op| is_uncommon(op), {
            Op::If => self.open_if(inst)?,
            Op::Else => self.open_else()?,
            Op::Switch => self.open_switch(value, inst)?,
            Op::Case => self.open_case()?,
            Op::Loop => self.open_loop(value)?,
            Op::Continuing => self.open_continuing(value)?,
            Op::End => self.close(value)?,
            Op::Break | Op::Continue => self.jump(inst.op)?,
            Op::Return => self.terminate(Spv::Return),
            Op::Kill => self.kill(),
            Op::Call | Op::Perform => self.call(value, inst)?,

            Op::UMulHi => self.high_product(value, inst, Spv::UMulExtended),
            Op::SMulHi => self.high_product(value, inst, Spv::SMulExtended),
            Op::SExtract => self.signed_extract(value, inst),
            Op::Insert => self.insert(value, inst),
            Op::FSat => self.saturate(value, inst),
            Op::FRound | Op::DRound => self.round(value, inst),
            Op::FRcp | Op::DRcp => self.reciprocal(value, inst),
            Op::LUDiv | Op::LURem | Op::LUDivRem => self.divide(value, inst, Spv::UDiv),
            Op::LSDiv | Op::LSRem | Op::LSMod => self.divide(value, inst, Spv::SDiv),
            Op::Pack => self.pack(value, inst),
            Op::Unpack => self.unpack(value, inst),
            Op::PackHalves => self.pack_halves(value, inst),
            Op::UnpackHalves => self.unpack_halves(value, inst),
            Op::HCmp => self.compare_halves(value, inst),
            Op::HAdd | Op::HMul | Op::HFma | Op::HNeg | Op::HAbs | Op::HSat | Op::HVanish
            | Op::HSelect | Op::HShuffle | Op::HPack => self.make_halves(value, inst),

            Op::CbufWord => self.cbuf_word(value, inst)?,
            Op::Load => self.load(value, inst)?,
            Op::Store => self.store(inst)?,
            Op::Atomic => self.atomic(value, inst)?,
            Op::Image | Op::ImageUpdate => self.image(value, inst)?,

            Op::Input => self.input(value, inst)?,
            Op::Interpolate => self.interpolate(value, inst)?,
            Op::LoadOutput => self.load_output(value, inst)?,
            Op::Output => self.output(inst)?,
            Op::FrontFacing => self.front_facing(value),
            Op::IsHelper => self.is_helper(value),
            Op::Demote => self.demote(),
            Op::EmitVertex => self.emit(inst, Spv::EmitVertex, Spv::EmitStreamVertex),
            Op::EndPrimitive => self.emit(inst, Spv::EndPrimitive, Spv::EndStreamPrimitive),
            Op::BeginInterlock => self.interlock(Spv::BeginInvocationInterlockEXT),
            Op::EndInterlock => self.interlock(Spv::EndInvocationInterlockEXT),

            Op::Barrier => self.barrier(),
            Op::Fence => self.fence(inst),
            Op::Ddx => self.derivative(value, inst, Spv::DPdxFine),
            Op::Ddy => self.derivative(value, inst, Spv::DPdyFine),
            Op::QuadSwap | Op::QuadBroadcast => self.quad(value, inst)?,
            Op::SubgroupBallot | Op::SubgroupAll | Op::SubgroupAny | Op::SubgroupShuffle => {
                self.subgroup(value, inst)?
            },
        } else return Err(malformed(format!("`{}` was not lowered", inst.op.name()))));
        Ok(())
    }
}

/// Whether a host has it, and [`Sweep::body`] does not write it by itself.
const fn is_uncommon(op: Op) -> bool {
    use Op::*;
    let is_common = matches!(op, Select | FCmp | DCmp | CbufRow | Const) || is_direct(op);
    let has_owner = matches!(op, Nop | Result | Param | Phi | Routine | Yield);
    !(is_common || has_owner || op.is(Properties::GUEST))
}
