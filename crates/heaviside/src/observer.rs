//! A way to watch a translation, for tools that time it or show its steps.

use std::fmt;

use heaviside_host::{Context, Optimizer, Phase};
use heaviside_ir::display_with;
use heaviside_opt::Builder;
use heaviside_types::Error;

/// Is told of each step of a translation.
#[allow(unused_variables)]
pub trait Observer {
    /// `phase` has ended, and the next one starts. If it changed the IR, `ir` prints that.
    ///
    /// The text is for people: its details may change from one release to the next.
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn fmt::Display>) {}

    /// Whether each line of the IR is to end in the address of the guest instruction that it comes from.
    fn wants_addresses(&self) -> bool {
        false
    }

    /// The optimization with this name applied `count` times. Called once the IR is final.
    fn rewrite_fired(&mut self, name: &'static str, count: u32) {}
}

/// Runs each phase within a span, and tells the observer if there is one.
pub(crate) struct Watch<'a>(pub(crate) Option<&'a mut dyn Observer>);

impl Watch<'_> {
    pub(crate) fn wants_addresses(&self) -> bool {
        self.0.as_ref().is_some_and(|observer| observer.wants_addresses())
    }

    #[inline]
    pub(crate) fn phase<T>(
        &mut self,
        phase: Phase,
        run: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = in_span(phase, run)?;
        self.tell(phase, None);
        Ok(result)
    }

    /// A phase that makes IR. Debug builds verify it.
    #[inline]
    pub(crate) fn ir_phase(
        &mut self,
        phase: Phase,
        cx: &mut Context,
        run: impl FnOnce(&mut Context) -> Result<(), Error>,
    ) -> Result<(), Error> {
        in_span(phase, || run(cx))?;
        self.tell(phase, Some(cx.b.module()));
        if cfg!(debug_assertions) {
            let internal = |error| {
                Error::new(heaviside_types::ErrorKind::Internal, format!("after {phase}: {error}"))
            };
            heaviside_ir::verify(cx.b.module()).map_err(internal)?;
        }
        Ok(())
    }

    pub(crate) fn analysis(&mut self, b: &Builder, optimizer: &mut Optimizer) {
        in_span(Phase::Liveness, || optimizer.analyze(b));
        let live = display_with(|f| write!(f, "{}", b.module().display_live(optimizer.usage())));
        self.tell(Phase::Liveness, Some(&live));
    }

    pub(crate) fn rewrites(&mut self, b: &Builder) {
        if let Some(observer) = &mut self.0 {
            b.fired()
                .filter(|&(_, count)| count > 0)
                .for_each(|(rewrite, count)| observer.rewrite_fired(rewrite.name(), count));
        }
    }

    fn tell(&mut self, phase: Phase, ir: Option<&dyn fmt::Display>) {
        if let Some(observer) = &mut self.0 {
            observer.phase_ended(phase, ir);
        }
    }
}

fn in_span<T>(phase: Phase, run: impl FnOnce() -> T) -> T {
    tracing::debug_span!("phase", name = phase.name()).in_scope(run)
}
