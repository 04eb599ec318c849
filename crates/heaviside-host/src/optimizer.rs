//! The passes that copy the function. Each may rely on those of earlier phases.

use heaviside_ir::{Interface, Module, Op, Port, PortKind, Usage};
use heaviside_opt::{
    Builder, ControlRewrites, Copier, CopyBuffers, Liveness, Narrowing, Promotion,
};
use heaviside_types::{Error, Limit};

use crate::lower::{self, Lowering};
use crate::resolve::{self, Resolution};
use crate::resources::blame_accesses;
use crate::warps::Warps;
use crate::{Context, GuestStage, Phase};

/// Runs the passes, and keeps their buffers from one shader to the next.
#[derive(Debug, Default)]
pub struct Optimizer {
    liveness: Liveness,
    usage: Usage,
    copy: CopyBuffers,
    promotion: Promotion,
    narrowing: Narrowing,
    control: ControlRewrites,
    resolution: Resolution,
    lowering: Lowering,
    warps: Warps,
}

impl Optimizer {
    /// Copies a verified module into the builder, which simplifies it.
    pub fn adopt(&mut self, cx: &mut Context, module: &Module) -> Result<(), Error> {
        let mut outputs = module.function.insts().iter().filter(|inst| inst.op == Op::Output);
        let writes_depth = outputs.any(|inst| Port::of(inst).kind == PortKind::Depth);
        cx.start(
            GuestStage { stage: module.interface.stage, writes_depth, ..GuestStage::default() },
            0,
        );
        let Interface { relaxed, contracts, .. } = cx.b.module().interface;
        cx.b.module_mut().clone_from(module);
        cx.b.module_mut().interface.relaxed |= relaxed;
        cx.b.module_mut().interface.contracts |= contracts;
        cx.scratch.routines.follow(&module.function)?;
        self.analyze(cx.b);
        let copier = &mut self.copy.start(cx.b, &self.usage, cx.options.limits.ir_size);
        copier.live().for_each(|(value, _)| cx.adopt(copier, value));
        finish(cx, copier)
    }

    /// Finds what is live. This must follow lifting and each pass.
    pub fn analyze(&mut self, b: &Builder) {
        self.liveness.analyze(b.function(), &mut self.usage);
    }

    /// The result of the latest analysis.
    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// Whether `phase` is a pass with anything to do. If so, it must run next.
    pub fn has_work(&mut self, phase: Phase, cx: &mut Context) -> bool {
        let (b, usage) = (&*cx.b, &self.usage);
        match phase {
            Phase::PromoteLocals => b.optimizes() && Promotion::has_work(usage),
            Phase::NarrowRanges => b.optimizes() && Narrowing::has_work(b.function(), usage),
            Phase::RewriteControl => self.control.has_work(b, usage, self.liveness.loops()),
            Phase::ResolveResources => resolve::has_work(b, usage),
            Phase::Lower => lower::has_work(cx, usage),
            Phase::Warps => self.warps.plan(cx, usage),
            Phase::Write if b.keeps_origins => {
                blame_accesses(cx, usage);
                false
            }
            _ => false,
        }
    }

    /// Runs a pass that has work.
    pub fn run(&mut self, phase: Phase, cx: &mut Context) -> Result<(), Error> {
        let copier = &mut self.copy.start(cx.b, &self.usage, cx.options.limits.ir_size);
        match phase {
            Phase::PromoteLocals => self.promotion.run(cx.b, copier),
            Phase::NarrowRanges => self.narrowing.run(cx.b, copier),
            Phase::RewriteControl => self.control.run(cx.b, copier),
            Phase::ResolveResources => self.resolution.run(cx, copier),
            Phase::Lower => self.lowering.run(cx, copier),
            Phase::Warps => self.warps.run(cx, copier)?,
            _ => unreachable!("{phase} is no pass"),
        }
        finish(cx, copier)
    }
}

fn finish(cx: &mut Context, copier: &Copier) -> Result<(), Error> {
    if copier.overflowed() {
        return Err(Error::over_limit(Limit::IrSize, cx.options.limits.ir_size));
    }
    cx.finish_pass();
    Ok(())
}
