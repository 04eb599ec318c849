//! Settles the accesses that lifting could not: those whose address or handle comes through a phi,
//! a select or promoted local memory.
//!
//! ```text
//! loop
//!     v2 = phi <low word of buffer 0>, v4
//!     v3 = load.global v2, ...            =>     v3 = load.storage buf0, ...
//!     v4 = iadd v2, 16
//! ```
//!
//! A word belongs to a descriptor when it is that descriptor's word plus terms that belong to none. A
//! phi or select of two buffers belongs to neither, and its accesses stay raw pointers. Header phis
//! are first taken to stay what they enter as, and the sweep is repeated while a back edge disagrees.
//! After a few rounds they are all given up, so the pass is linear.

use heaviside_ir::{Access, Function, ImageTarget, Inst, Op, Space, Usage, Value};
use heaviside_types::CbufSlot;

use crate::copy::Copier;
use crate::resources::{Origin, descriptor_word, trace_through_joins};
use crate::routine::Routine;
use crate::{Builder, Context};

const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lineage {
    /// No descriptor goes into it.
    Plain,
    /// This word of a descriptor, plus plain terms.
    Based(CbufSlot),
    Mixed,
}

pub(crate) fn has_work(b: &Builder, usage: &Usage) -> bool {
    b.has_unbound_images
        || [Op::Load, Op::Store, Op::Atomic]
            .into_iter()
            .any(|op| usage.has_with(op, Space::Global as u8))
}

pub(crate) fn run(cx: &mut Context, copier: &mut Copier, lineages: &mut Vec<Lineage>) {
    let source = copier.source;
    lineages.clear();
    for (value, inst) in copier.live() {
        match inst.op {
            _ if !cx.b.is_reachable() => copier.keep(cx.b, value),
            Op::Load | Op::Store | Op::Atomic if Access::of(inst).space == Space::Global => {
                if lineages.is_empty() {
                    find_lineages(source, cx.storage_descriptors(), lineages);
                }
                resolve_access(cx, copier, lineages, value, inst);
            }
            Op::Image | Op::ImageUpdate => match source.image(inst).target {
                ImageTarget::Guest { handle, .. } => {
                    let mut origin = trace_through_joins(source, cx, handle);
                    if let Origin::Array { value, .. } = &mut origin {
                        *value = copier.value(cx.b, *value);
                    }
                    let mut access = source.image(inst).clone();
                    access.map_operands(|operand| copier.value(cx.b, operand));
                    let texel = cx.bind(access, origin);
                    copier.define_results(value, texel.words.into_iter().chain([texel.resident]));
                }
                ImageTarget::Bound { .. } => copier.keep(cx.b, value),
            },
            _ => copier.keep(cx.b, value),
        }
    }
    cx.b.has_unbound_images = false;
}

fn resolve_access(
    cx: &mut Context,
    copier: &mut Copier,
    lineages: &[Lineage],
    value: Value,
    inst: &Inst,
) {
    let (access, original) = (Access::of(inst), copier.source.list(inst));
    let operands = copier.access_operands(cx.b, inst);
    let descriptor = match (lineages[original[0].index()], lineages[original[1].index()]) {
        (Lineage::Based(low), Lineage::Based(high)) if high == low.plus(4) => Some(low),
        _ => cx.plain_descriptor([operands[0], operands[1]]),
    };
    let results = match descriptor {
        Some(descriptor) => {
            let place = cx.storage_place(descriptor, operands[0], 0);
            cx.access_at(place, inst.op, access, &operands[2..])
        }
        None => cx.call(Routine::Global(inst.op, access), &operands),
    };
    copier.define_results(value, results);
}

fn find_lineages(function: &Function, descriptors: Option<CbufSlot>, lineages: &mut Vec<Lineage>) {
    lineages.resize(function.insts().len(), Lineage::Plain);
    let Some(first) = descriptors else { return };
    for round in 1.. {
        let mut settled = true;
        for (value, inst) in function.iter() {
            if lineages[value.index()] != Lineage::Mixed {
                lineages[value.index()] = lineage(function, first, lineages, value, inst);
            }
        }
        for (phi, _) in
            function.iter().filter(|&(value, inst)| back_edge(function, value, inst).is_some())
        {
            let back = lineages[function.list(&function[phi])[1].index()];
            let assumed = &mut lineages[phi.index()];
            if *assumed != Lineage::Mixed && (*assumed != back || round >= ROUNDS) {
                (*assumed, settled) = (Lineage::Mixed, false);
            }
        }
        if settled {
            break;
        }
    }
}

/// The operand of a header phi that the sweep has not reached when it meets the phi.
fn back_edge(function: &Function, value: Value, inst: &Inst) -> Option<Value> {
    let operands = if inst.op == Op::Phi { function.list(inst) } else { &[] };
    operands.get(1).copied().filter(|&back| back >= value)
}

fn lineage(
    function: &Function,
    first: CbufSlot,
    lineages: &[Lineage],
    value: Value,
    inst: &Inst,
) -> Lineage {
    let of = |operand: Value| lineages[operand.index()];
    // A register that one path leaves unwritten is zero there, and is not used as an address.
    let either = |operands: &[Value]| {
        let mut lineages =
            operands.iter().filter(|&&operand| operand != Value::ZERO).map(|&operand| of(operand));
        let first = lineages.next().unwrap_or(Lineage::Plain);
        if lineages.all(|other| other == first) { first } else { Lineage::Mixed }
    };
    let [a, b, _] = inst.args;
    match inst.op {
        Op::Result => {
            descriptor_word(function, first, value).map_or(Lineage::Plain, Lineage::Based)
        }
        Op::IAdd | Op::ISub if of(b) == Lineage::Plain => of(a),
        Op::IAdd if of(a) == Lineage::Plain => of(b),
        Op::IAdd | Op::ISub => Lineage::Mixed,
        Op::INeg if of(a) != Lineage::Plain => Lineage::Mixed,
        Op::Select => either(&inst.args[1..]),
        Op::Phi if back_edge(function, value, inst).is_some() => of(function.list(inst)[0]),
        Op::Phi => either(function.list(inst)),
        _ => Lineage::Plain,
    }
}
