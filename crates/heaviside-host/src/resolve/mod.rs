//! Settles what lifting could not: the addresses, handles and interpolated inputs that come through a
//! phi, a select or promoted local memory.
//!
//! ```text
//! v3 = select v1, <low word of buffer 0>, <stale>
//! if v1
//!     v4 = load.global v3, ...            =>     v4 = load.storage buf0, ...
//! ```
//!
//! NVIDIA's compiler sets them under a guard, above the branch that uses them. So each is looked at on
//! just the [paths](heaviside_opt::paths) that reach its use. The pass first plans every such use, and then
//! copies the function.

mod exports;
mod lineage;
mod perspective;
mod pointers;
mod tags;

use heaviside_ir::{Access, ImageTarget, Inst, Op, Space, Usage, Value};
use heaviside_opt::paths::Paths;
use heaviside_opt::{Builder, Copier};
use heaviside_types::{Pointers, StorageSource};

use crate::Context;
use crate::resources::{Origin, trace_through_joins};
use crate::routine::Routine;
use exports::{Export, Exports};
use lineage::{Bases, Lineages};
use perspective::Product;
use pointers::PointerSearch;
use tags::Tags;

/// What becomes of an instruction.
#[derive(Debug)]
enum Plan {
    /// An access to global memory, in one of these buffers or else at a raw pointer.
    Access(Option<Bases>),
    Image(Origin),
    Product(Product),
}

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub(crate) struct Resolution {
    paths: Paths,
    lineages: Lineages,
    pointers: PointerSearch,
    tags: Tags,
    exports: Exports,
    /// In the order of the code.
    plans: Vec<(Value, Plan)>,
}

pub(crate) fn has_work(b: &Builder, usage: &Usage) -> bool {
    b.has_unbound_images() || has_global_access(usage) || perspective::may_have_products(b, usage)
}

fn has_global_access(usage: &Usage) -> bool {
    [Op::Load, Op::Store, Op::Atomic].into_iter().any(|op| usage.has_with(op, Space::Global as u8))
}

fn is_global_access(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load | Op::Store | Op::Atomic) && Access::of(inst).space == Space::Global
}

impl Resolution {
    pub(crate) fn run(&mut self, cx: &mut Context, copier: &mut Copier) {
        self.plan(cx, copier);
        let Self { lineages, tags, exports, plans, .. } = self;
        let chooses = |plan: &Plan| matches!(plan, Plan::Access(Some(it)) if it.only().is_none());
        tags.start(cx.b, copier, plans.iter().any(|(_, plan)| chooses(plan)));
        exports.start(cx.b);
        let mut plans = plans.drain(..).peekable();
        for (value, inst) in copier.live() {
            copier.attribute_to(cx.b, value);
            exports.catch_up(cx.b, copier, value);
            tags.before(cx.b, copier, lineages, value);
            match plans.next_if(|&(planned, _)| planned == value).map(|(_, plan)| plan) {
                _ if !cx.b.is_reachable() => copier.keep(cx.b, value),
                Some(Plan::Image(origin)) => bind_image(cx, copier, exports, value, origin),
                Some(Plan::Access(bases)) => {
                    let tag =
                        bases.map(|it| (it, tags.of(cx.b, lineages, copier.source.list(inst)[0])));
                    access(cx, copier, lineages, value, tag);
                }
                Some(Plan::Product(product)) => product.build(cx, copier, exports, value),
                None if inst.op == Op::Loop => {
                    let carried = exports.within(value..copier.end(value));
                    copier.begin_loop(
                        cx.b,
                        value,
                        carried.chain(tags.of_loop(copier, lineages, value)),
                    );
                }
                None => copier.keep(cx.b, value),
            }
            tags.after(cx.b, copier, lineages, value);
        }
    }

    fn plan(&mut self, cx: &mut Context, copier: &Copier) {
        let Self { paths, lineages, pointers, exports, plans, .. } = self;
        let source = copier.source;
        paths.analyze(copier);
        let has_globals = has_global_access(copier.usage);
        let mut descriptors = has_globals.then(|| cx.buffer_descriptors()).flatten();
        if let (Some(descriptors), Pointers::Descriptors) = (&mut descriptors, cx.options.pointers)
        {
            let accesses = copier.live().filter(|(_, inst)| is_global_access(inst));
            let sources = &mut cx.scratch.pointer_sources;
            pointers.find(copier, accesses.map(|(value, _)| value), sources);
            sources
                .drain(..)
                .filter(|it| !it.indexed)
                .for_each(|it| descriptors.add_pointer(it.slot));
        }
        lineages.analyze(copier, paths, descriptors);
        exports.clear();
        let has_products = perspective::applies(cx.b, copier.usage);
        for (value, inst) in copier.live() {
            let plan = match inst.op {
                _ if is_global_access(inst) => Plan::Access(lineages.bases(source, paths, value)),
                Op::Image | Op::ImageUpdate => {
                    let ImageTarget::Guest { handle, .. } = source.image(inst).target else {
                        continue;
                    };
                    let path = match inst.op {
                        Op::Image => paths.ask_for_result(copier, value),
                        _ => paths.ask_at(value),
                    };
                    let origin = trace_through_joins(source, cx, paths, path, handle);
                    if let Origin::Array { value: index, .. } = origin {
                        exports.add(Export::Value(index));
                    }
                    Plan::Image(origin)
                }
                Op::FMul if has_products => {
                    let Some(product) = Product::find(copier, paths, value) else { continue };
                    exports.add(product.export());
                    Plan::Product(product)
                }
                _ => continue,
            };
            plans.push((value, plan));
        }
        if has_globals {
            let raw = plans.iter().filter(|(_, plan)| matches!(plan, Plan::Access(None)));
            pointers.find(copier, raw.map(|&(value, _)| value), &mut cx.scratch.pointer_sources);
        }
    }
}

fn bind_image(
    cx: &mut Context,
    copier: &mut Copier,
    exports: &Exports,
    value: Value,
    mut origin: Origin,
) {
    if let Origin::Array { value: index, .. } = &mut origin {
        *index = exports.get(cx.b, copier, Export::Value(*index));
    }
    let mut access = copier.source.image(&copier.source[value]).clone();
    access.map_operands(|operand| copier.value(cx.b, operand));
    let texel = cx.bind(access, origin);
    copier.define_results(value, texel.words.into_iter().chain([texel.resident]));
}

/// Makes an access in whichever of its buffers the tag names. With none, it reads zero.
fn access(
    cx: &mut Context,
    copier: &mut Copier,
    lineages: &Lineages,
    value: Value,
    bases: Option<(Bases, Value)>,
) {
    let inst: &Inst = &copier.source[value];
    let (access, operands) = (Access::of(inst), copier.access_operands(cx.b, inst));
    let in_buffer = |cx: &mut Context, descriptor| {
        let place = cx.storage_place(descriptor, operands[0], 0);
        cx.access_at(place, inst.op, access, &operands[2..])
    };
    let results = match bases {
        None => match cx.plain_descriptor([operands[0], operands[1]]) {
            Some(descriptor) => in_buffer(cx, StorageSource::Descriptor(descriptor)),
            None => cx.call(Routine::Global(inst.op, access), &operands),
        },
        Some((bases, tag)) => match bases.only() {
            Some(only) => in_buffer(cx, lineages.source(only)),
            None => {
                let count = copier.source.result_count(inst);
                let results = cx.b.variables(Value::ZERO, count);
                for descriptor in bases.descriptors() {
                    let is_named = cx.b.ieq(tag, tags::tag(descriptor));
                    cx.b.begin_if(is_named);
                    let words = in_buffer(cx, lineages.source(descriptor));
                    (0..)
                        .zip(words)
                        .for_each(|(number, word)| cx.b.set(results.plus(number), word));
                    cx.b.end_if();
                }
                (0..count).map(|number| cx.b.get(results.plus(number))).collect()
            }
        },
    };
    copier.define_results(value, results);
}
