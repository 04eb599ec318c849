//! What building IR for a host and a guest state needs.

use heaviside_opt::Builder;
use heaviside_types::{
    Features, HostProfile, Inquiry, Options, PointerSource, Precision, Quirks, Stage, Step,
};

use crate::GuestStage;
use crate::plan::{Layout, Thread};
use crate::resources::{LatestView, SpareChoices};
use crate::routine::Routines;

/// How deeply ifs may nest before blocks line up under guards instead. Drivers recurse on nesting.
pub fn max_nesting(profile: &HostProfile) -> usize {
    if profile.quirks.contains(Quirks::SHALLOW_NESTING) { 8 } else { 32 }
}

/// What this layer keeps beside a module, in buffers that serve the next one too.
#[derive(Debug, Default)]
pub struct HostScratch {
    pub(crate) guest: GuestStage,
    pub(crate) routines: Routines,
    pub(crate) thread: Thread,
    /// Worked out when a module of a plan first needs it.
    pub(crate) layout: Option<Layout>,
    pub(crate) spare_choices: SpareChoices,
    pub(crate) pointer_sources: Vec<PointerSource>,
    pub(crate) latest_view: LatestView,
    /// The latest vector of inputs that a generic one carries, and the first index of that.
    pub(crate) latest_carrier: Option<(u8, u8)>,
}

/// The host, closed to all other layers.
pub struct Host<'a> {
    profile: &'a HostProfile,
    scratch: &'a mut HostScratch,
}

impl<'a> Host<'a> {
    /// The host that `profile` describes.
    pub fn new(profile: &'a HostProfile, scratch: &'a mut HostScratch) -> Self {
        Self { profile, scratch }
    }

    /// The stage that the module was [started](Context::start) for.
    pub fn guest(&self) -> &GuestStage {
        &self.scratch.guest
    }

    /// Joins the host with the rest of a translation.
    #[inline]
    pub fn context<'c, 'e>(
        &'c mut self,
        b: &'c mut Builder,
        env: &'c mut Inquiry<'e>,
        options: &'c Options,
    ) -> Context<'c, 'e> {
        Context { b, env, options, profile: self.profile, scratch: self.scratch }
    }
}

/// The builder, with everything that decides how resources and operations reach the host.
pub struct Context<'a, 'e> {
    /// The builder.
    pub b: &'a mut Builder,
    /// The guest's state.
    pub env: &'a mut Inquiry<'e>,
    /// The frontend's choices.
    pub options: &'a Options,
    pub(crate) profile: &'a HostProfile,
    pub(crate) scratch: &'a mut HostScratch,
}

impl<'e> Context<'_, 'e> {
    /// Starts the module that will run `guest`, of about `expected_size` instructions.
    pub fn start(&mut self, guest: GuestStage, expected_size: usize) {
        let HostScratch {
            guest: current,
            routines,
            thread,
            layout,
            spare_choices,
            pointer_sources,
            latest_view,
            latest_carrier,
        } = &mut *self.scratch;
        self.b.module_mut().textures.drain(..).for_each(|it| spare_choices.take_back(it.handles));
        routines.clear();
        pointer_sources.clear();
        (*latest_view, *latest_carrier) = (LatestView::default(), None);
        (*current, *thread, *layout) = (guest, Thread::default(), None);
        self.b.reset(
            self.options.step.map_or(guest.stage, Step::host_stage),
            expected_size,
            self.options.optimize,
        );
        self.b.has_exact_extremes = self.profile.protects_all_floats();
        self.b.module_mut().interface.relaxed =
            self.options.precision.relaxes(guest.stage, guest.writes_depth);
        self.b.module_mut().interface.contracts = self.options.precision == Precision::Fast
            && self.profile.quirks.contains(Quirks::SLOW_NO_CONTRACTION);
    }

    /// Where the raw pointers of the module may come from, once its resources are resolved.
    pub fn pointer_sources(&self) -> &[PointerSource] {
        &self.scratch.pointer_sources
    }

    /// Whether packed halves are computed as halves. No host promises how it rounds those.
    pub fn computes_in_halves(&self) -> bool {
        self.profile.has(Features::FLOAT16) && self.options.precision != Precision::Exact
    }

    /// Its parts, for a caller that borrows them one by one.
    pub fn parts(&mut self) -> (&mut Builder, &mut Inquiry<'e>, &Options, Host<'_>) {
        (self.b, self.env, self.options, Host::new(self.profile, self.scratch))
    }

    /// The stage that the guest's code was written for, which gives it its attributes and constants.
    pub(crate) fn guest_stage(&self) -> Stage {
        self.scratch.guest.stage
    }

    /// The stage that runs the module, which decides what that may do.
    pub(crate) fn host_stage(&self) -> Stage {
        self.b.module().interface.stage
    }
}
