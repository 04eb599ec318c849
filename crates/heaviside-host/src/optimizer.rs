//! The order of the passes.

use heaviside_ir::{Module, Usage};
use heaviside_opt::{Builder, ControlRewrites, Copier, CopyBuffers, Liveness, Promotion};
use heaviside_types::{Error, Limit};

use crate::lower::{self, Lowering};
use crate::resolve::{self, Resolution};
use crate::warps::Warps;
use crate::{Context, GuestStage};

/// A pass that copies the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Turns local memory with constant addresses into values.
    PromoteLocals,
    /// Rewrites ifs and loop phis.
    RewriteControl,
    /// Finds the buffers, textures and interpolated inputs that lifting could not.
    ResolveResources,
    /// Rewrites the arithmetic that the host lacks.
    Lower,
    /// Fits warps and barriers to the host.
    Warps,
}

impl Pass {
    /// Every pass, in the order in which they run. Each may rely on those before it.
    pub const ORDER: &[Self] = &[
        Self::PromoteLocals,
        Self::RewriteControl,
        Self::ResolveResources,
        Self::Lower,
        Self::Warps,
    ];
}

/// Runs the passes, and keeps their buffers from one shader to the next.
#[derive(Debug, Default)]
pub struct Optimizer {
    liveness: Liveness,
    usage: Usage,
    copy: CopyBuffers,
    promotion: Promotion,
    control: ControlRewrites,
    resolution: Resolution,
    lowering: Lowering,
    warps: Warps,
}

impl Optimizer {
    /// Copies a verified module into the builder, which simplifies it.
    pub fn adopt(&mut self, cx: &mut Context, module: &Module) -> Result<(), Error> {
        cx.start(GuestStage { stage: module.interface.stage, ..GuestStage::default() }, 0);
        cx.b.module_mut().clone_from(module);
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

    /// Whether `pass` has anything to do. If so, it must run next.
    pub fn has_work(&mut self, pass: Pass, cx: &mut Context) -> bool {
        let (b, usage) = (&*cx.b, &self.usage);
        match pass {
            Pass::PromoteLocals => b.optimizes() && self.promotion.plan(b.function(), usage),
            Pass::RewriteControl => self.control.has_work(b, usage, self.liveness.loops()),
            Pass::ResolveResources => resolve::has_work(b, usage),
            Pass::Lower => lower::has_work(cx, usage),
            Pass::Warps => self.warps.plan(cx, usage),
        }
    }

    /// Runs a pass that has work.
    pub fn run(&mut self, pass: Pass, cx: &mut Context) -> Result<(), Error> {
        let copier = &mut self.copy.start(cx.b, &self.usage, cx.options.limits.ir_size);
        match pass {
            Pass::PromoteLocals => self.promotion.run(cx.b, copier),
            Pass::RewriteControl => self.control.run(cx.b, copier),
            Pass::ResolveResources => self.resolution.run(cx, copier),
            Pass::Lower => self.lowering.run(cx, copier),
            Pass::Warps => self.warps.run(cx, copier)?,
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
