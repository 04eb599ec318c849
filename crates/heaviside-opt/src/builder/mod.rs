//! The builder, which simplifies code as it is made.

mod causes;
mod control;
mod guarded;
mod loops;
mod numbering;
mod ops;
mod parts;
mod recent;
mod regions;
mod variables;

use heaviside_ir::{
    Function, GuestAddress, ImageAccess, ImageTarget, Inst, Module, Op, Properties, Size, Value,
};
use heaviside_types::{Concern, Differences, Stage};

use crate::Rewrite;
pub use causes::Cause;
use control::Frame;
use guarded::GuardedWrites;
use loops::LoopEdges;
use numbering::Numbering;
pub use ops::Operand;
pub(crate) use parts::Head;
use recent::Recent;
use regions::{Region, Regions};
pub use variables::Variable;
use variables::Variables;

/// Makes a [`Module`], one instruction at a time.
///
/// Each operation is folded, simplified and numbered before it is appended, so the value that comes
/// back may be an old one. Phis are never written by hand: assign [`Variable`]s, and the builder
/// makes a phi wherever paths that disagree meet.
///
/// Code that cannot run, after a jump or under a constant condition, may be built and is dropped.
///
/// ```
/// # use heaviside_ir::{PortKind, Value};
/// # use heaviside_opt::Builder;
/// let mut b = Builder::default();
/// let thread = b.input(PortKind::LocalIndex);
/// let sum = b.variable(Value::ZERO);
/// let is_first = b.ieq(thread, 0);
/// b.begin_if(is_first);
/// b.set(sum, thread);
/// b.end_if();
/// let same = b.iadd(b.get(sum), 0);
/// assert_eq!(same, b.get(sum));
/// ```
#[derive(Debug)]
pub struct Builder {
    pub(crate) module: Module,
    regions: Regions,
    numbering: Numbering,
    recent: Recent,
    variables: Variables,
    guarded_writes: GuardedWrites,
    frames: Vec<Frame>,
    loop_edges: LoopEdges,
    /// Where the code that cannot run began, while the builder is in such code.
    unreachable_from: Option<Value>,
    /// Whether to do more than fold constants.
    pub(crate) optimize: bool,
    /// Whether to fill in [`Function::origins`]. A reset leaves this as it is.
    pub keeps_origins: bool,
    causes: Vec<(Concern, Cause)>,
    /// Whether a minimum or a maximum is one instruction, in which a NaN is sure to lose to a number.
    /// A reset leaves this as it is.
    pub has_exact_extremes: bool,
    /// How many rewrites are under way, each inside the last.
    pub(crate) rewrite_depth: u8,
    /// How many `if`s have a shape that the control flow pass improves.
    pub(crate) control_hints: usize,
    /// The condition of the latest `if` to end, and the first value after its join.
    latest_if: (Value, Value),
    /// The latest condition of which the ifs around a region said nothing.
    latest_unknown: (Value, Region),
    has_unbound_images: bool,
    fired: [u32; Rewrite::ALL.len()],
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Self {
            module: Module::default(),
            regions: Regions::default(),
            numbering: Numbering::default(),
            recent: Recent::EMPTY,
            variables: Variables::default(),
            guarded_writes: GuardedWrites::EMPTY,
            frames: Vec::new(),
            loop_edges: LoopEdges::default(),
            unreachable_from: None,
            optimize: true,
            keeps_origins: false,
            causes: Vec::new(),
            has_exact_extremes: false,
            rewrite_depth: 0,
            control_hints: 0,
            latest_if: (Value::NONE, Value::NONE),
            latest_unknown: Default::default(),
            has_unbound_images: false,
            fired: [0; Rewrite::ALL.len()],
        };
        builder.start_function(0);
        builder
    }
}

impl Builder {
    /// Starts a new module of about `expected_size` instructions, and keeps the builder's memory.
    pub fn reset(&mut self, stage: Stage, expected_size: usize, optimize: bool) {
        self.module.reset(stage);
        self.optimize = optimize;
        self.fired.fill(0);
        self.causes.clear();
        self.start_function(expected_size);
    }

    /// Starts the module's code afresh.
    pub(crate) fn start_function(&mut self, expected_size: usize) {
        let Self {
            module,
            regions,
            numbering,
            recent,
            variables,
            guarded_writes,
            frames,
            loop_edges,
            unreachable_from,
            optimize: _,
            keeps_origins: _,
            causes: _,
            has_exact_extremes: _,
            rewrite_depth,
            control_hints,
            latest_if,
            latest_unknown,
            has_unbound_images,
            fired: _,
        } = self;
        module.function.clear();
        regions.reset();
        numbering.reset(expected_size);
        *recent = Recent::EMPTY;
        variables.clear();
        *guarded_writes = GuardedWrites::EMPTY;
        frames.clear();
        loop_edges.clear();
        *unreachable_from = None;
        *rewrite_depth = 0;
        *control_hints = 0;
        *latest_if = (Value::NONE, Value::NONE);
        *latest_unknown = Default::default();
        *has_unbound_images = false;
    }

    /// The module so far.
    #[inline]
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module, to fill in its interface and resources.
    #[inline]
    pub fn module_mut(&mut self) -> &mut Module {
        &mut self.module
    }

    /// The code so far.
    #[inline]
    pub fn function(&self) -> &Function {
        &self.module.function
    }

    /// The instruction that defines `value`.
    #[inline]
    pub fn inst(&self, value: Value) -> Inst {
        self.module.function[value]
    }

    /// The operands of `value`, if `op` defines it.
    #[inline]
    pub fn matches(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        let inst = &self.module.function[value];
        (inst.op == op).then_some(inst.args)
    }

    /// The low word of `value`, if it is a constant.
    #[inline]
    pub fn as_word(&self, value: Value) -> Option<u32> {
        self.module.function.constant(value).map(|bits| bits as u32)
    }

    /// Whether the builder does more than fold constants.
    #[inline]
    pub fn optimizes(&self) -> bool {
        self.optimize
    }

    /// Does only what correctness needs from the next pass on, until a reset.
    pub fn stop_optimizing(&mut self) {
        self.optimize = false;
    }

    /// Whether some image access has a guest handle as its target.
    pub fn has_unbound_images(&self) -> bool {
        self.has_unbound_images
    }

    /// Names the guest instruction that the next instructions come from.
    #[inline]
    pub fn come_from(&mut self, origin: Option<GuestAddress>) {
        if self.keeps_origins {
            let function = &mut self.module.function;
            function.origins.start(function.next_value(), origin);
        }
    }

    /// Counts an optimization.
    #[inline]
    pub fn note(&mut self, rewrite: Rewrite) {
        self.fired[rewrite as usize] += 1;
    }

    /// How often each optimization has applied to this module.
    pub fn fired(&self) -> impl Iterator<Item = (Rewrite, u32)> {
        Rewrite::ALL.iter().copied().zip(self.fired)
    }

    /// Records a way in which the module may differ from the guest.
    #[inline]
    pub fn report(&mut self, differences: Differences) {
        self.module.interface.differences |= differences;
        self.blame(Concern::Differs(differences));
    }

    /// A 32-bit float constant.
    #[inline]
    pub fn float(&mut self, value: f32) -> Value {
        self.word(value.to_bits())
    }

    /// A constant of any size.
    pub fn constant(&mut self, size: Size, bits: u64) -> Value {
        match size {
            Size::Bool => Value::of_bool(bits != 0),
            Size::B32 => self.word(bits as u32),
            Size::B64 => self.long(bits),
        }
    }

    /// Appends an instruction that has its operands in `args`, and at most one result.
    pub fn emit(&mut self, inst: Inst) -> Value {
        if inst.op.is(Properties::PURE) { self.pure(inst) } else { self.module.function.push(inst) }
    }

    /// Appends an instruction that has its operands in `args`, and `N` results of one size.
    #[inline]
    pub fn emit_several<const N: usize>(&mut self, inst: Inst, size: Size) -> [Value; N] {
        let parent = if inst.op.is(Properties::PURE) {
            self.number_with_results(inst, &[size; N])
        } else {
            self.module.function.push_with_results(inst, &[size; N])
        };
        std::array::from_fn(|number| parent.result(number))
    }

    /// Appends a load, store, atomic or call. Its results are the [`Value::result`]s of the value.
    pub fn emit_list(&mut self, inst: Inst, operands: impl IntoIterator<Item = Value>) -> Value {
        let function = &mut self.module.function;
        let inst = function.with_list(inst, operands);
        let results = function.result_count(&inst).min(MAX_RESULTS);
        function.push_with_results(inst, &[Size::B32; MAX_RESULTS][..results])
    }

    /// Appends an image access with this many words as results, and its residency if it is sparse.
    pub fn emit_image(&mut self, access: ImageAccess, words: usize) -> Value {
        self.has_unbound_images |= matches!(access.target, ImageTarget::Guest { .. });
        let function = &mut self.module.function;
        let sizes = access.result_sizes(words);
        let op = if access.op.is_update() { Op::ImageUpdate } else { Op::Image };
        let inst = function.with_image(Inst::new(op, []).with_mods(sizes.len() as u8), access);
        function.push_with_results(inst, &sizes)
    }
}

/// No routine or access has more results.
const MAX_RESULTS: usize = u8::MAX as usize;
