//! Finds the live instructions, and whether each value is wanted as a float or as an integer.
//!
//! This is the dead code pass: nothing is removed, and every later reader skips what is dead. An
//! effect, a jump and a loop are live; an operand of a live instruction is; and so is an `if` or
//! switch that holds one, or has a live phi.
//!
//! One backward sweep meets every use before its definition, except along the back edges of loops.
//! Those feed a worklist afterwards. A demand only grows, by three bits at most, so the pass is linear.

use std::ops::Range;

use heaviside_ir::{Demand, Function, Inst, Op, Operands, Port, Properties, Usage, Value};

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub struct Liveness {
    /// The constructs in the order of their ends, last first.
    constructs: Vec<Construct>,
    /// The construct of each marker, with that marker, last first.
    markers: Vec<(Value, usize)>,
    /// Demands on values that the sweep has already passed.
    late: Vec<(Value, Demand)>,
    loops: Vec<Range<Value>>,
}

#[derive(Clone, Copy, Debug)]
struct Construct {
    opener: Value,
    parent: usize,
    is_live: bool,
}

/// The pseudo-construct around everything.
const BODY: usize = 0;

/// How the sweep treats an operation.
#[derive(Clone, Copy, Debug)]
struct Rule {
    /// The demand that it has with no use.
    own: Demand,
    /// The demands on `args`, if they are that simple.
    operands: Option<[Demand; 3]>,
    is_marker: bool,
}

const RULES: [Rule; 256] = {
    let mut rules = [Rule { own: Demand::empty(), operands: None, is_marker: false }; 256];
    let mut index = 0;
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        let rule = &mut rules[op as usize];
        rule.is_marker = op.is(Properties::CONTROL) && !op.is_jump();
        if op.is(Properties::EFFECT) || rule.is_marker {
            rule.own = Demand::LIVE;
        }
        if let (Operands::Typed(types), false) = (op.operands(), rule.is_marker) {
            let mut demands = [Demand::empty(); 3];
            let mut operand = 0;
            while operand < types.len() {
                demands[operand] = Demand::of(types[operand]);
                operand += 1;
            }
            rule.operands = Some(demands);
        }
        index += 1;
    }
    rules
};

impl Liveness {
    /// Fills `usage` for `function`.
    pub fn analyze(&mut self, function: &Function, usage: &mut Usage) {
        usage.demands.clear();
        usage.demands.resize(function.insts().len(), Demand::empty());
        usage.seen.fill(0);
        self.constructs.clear();
        self.constructs.push(Construct { opener: Value::NONE, parent: BODY, is_live: true });
        self.markers.clear();
        self.loops.clear();

        self.sweep(function, usage);
        self.loops.reverse();
        while let Some((value, demand)) = self.late.pop() {
            self.demand_late(function, usage, value, demand);
        }
        for &(marker, construct) in &self.markers {
            if self.constructs[construct].is_live {
                usage.demands[marker.index()] = Demand::LIVE;
                note_seen(&mut usage.seen, &function[marker]);
            }
        }
        usage.demands[Value::NONE.index()] = Demand::empty();
    }

    /// The loops of the function that was analyzed, in order, each from its opener to its `end`.
    pub(crate) fn loops(&self) -> &[Range<Value>] {
        &self.loops
    }

    fn sweep(&mut self, function: &Function, usage: &mut Usage) {
        let insts = function.insts();
        let demands = &mut usage.demands[..insts.len()];
        let mut current = BODY;
        // The latest live instruction and the latest live phi that the sweep has met.
        let (mut latest_live, mut latest_phi) = (usize::MAX, usize::MAX);
        let mut late = std::mem::take(&mut self.late);

        for index in (1..insts.len()).rev() {
            let inst = &insts[index];
            let rule = &RULES[inst.op as usize];
            let demand = demands[index] | rule.own;
            if demand.is_empty() {
                continue;
            }
            if let Some(wanted) = rule.operands {
                for (operand, wanted) in inst.args.into_iter().zip(wanted) {
                    demands[operand.index()] |= wanted;
                }
                latest_live = index;
            } else if inst.op == Op::Result {
                demands[inst.args[0].index()] |= demand;
            } else if inst.op == Op::Const {
                // It has no position, and so keeps no construct alive.
            } else if rule.is_marker {
                let marker = Value::new(index);
                if inst.op == Op::End {
                    let has_live_phi =
                        latest_phi < self.markers.last().map_or(usize::MAX, |next| next.0.index());
                    self.constructs.push(Construct {
                        opener: marker,
                        parent: current,
                        is_live: has_live_phi,
                    });
                    current = self.constructs.len() - 1;
                }
                self.markers.push((marker, current));
                if matches!(inst.op, Op::If | Op::Switch | Op::Loop | Op::Routine) {
                    let construct = &mut self.constructs[current];
                    let end = std::mem::replace(&mut construct.opener, marker);
                    construct.is_live |= latest_live < end.index() || inst.op == Op::Loop;
                    if construct.is_live {
                        demands[inst.args[0].index()] |= Demand::INT;
                        latest_live = index;
                    }
                    if inst.op == Op::Loop {
                        self.loops.push(marker..end);
                    }
                    current = construct.parent;
                }
                continue;
            } else {
                for_each_demand(function, inst, demand, |operand, wanted| {
                    if operand.index() < index {
                        demands[operand.index()] |= wanted;
                    } else {
                        late.push((operand, wanted));
                    }
                });
                latest_live = index;
                if inst.op == Op::Phi {
                    latest_phi = index;
                }
            }
            demands[index] = demand;
            note_seen(&mut usage.seen, inst);
        }
        self.late = late;
    }

    fn demand_late(
        &mut self,
        function: &Function,
        usage: &mut Usage,
        value: Value,
        wanted: Demand,
    ) {
        let before = usage.demand(value);
        if before.contains(wanted) {
            return;
        }
        let inst = &function[value];
        usage.demands[value.index()] = before | wanted;
        for_each_demand(function, inst, before | wanted, |operand, wanted| {
            self.late.push((operand, wanted))
        });
        if before.is_empty() {
            note_seen(&mut usage.seen, inst);
            if inst.op != Op::Const {
                self.revive(function, self.holder(function, value));
            }
        }
    }

    /// The innermost construct that must be live if `value` is.
    fn holder(&self, function: &Function, value: Value) -> usize {
        let earlier = self.markers.partition_point(|&(marker, _)| marker > value);
        match self.markers.get(earlier) {
            Some(&(marker, construct))
                if function[marker].op == Op::End && function[value].op != Op::Phi =>
            {
                self.constructs[construct].parent
            }
            Some(&(_, construct)) => construct,
            None => BODY,
        }
    }

    fn revive(&mut self, function: &Function, mut construct: usize) {
        while !self.constructs[construct].is_live {
            let Construct { opener, parent, is_live } = &mut self.constructs[construct];
            *is_live = true;
            self.late.push((function[*opener].args[0], Demand::INT));
            construct = *parent;
        }
    }
}

#[inline(always)]
fn note_seen(seen: &mut [u16; 256], inst: &Inst) {
    seen[inst.op as usize] |= u16::from_le_bytes([inst.mods, !inst.mods]);
}

/// Calls `want` with each demand that `inst`, itself under `demand`, makes of an operand.
#[inline(always)]
fn for_each_demand(
    function: &Function,
    inst: &Inst,
    demand: Demand,
    mut want: impl FnMut(Value, Demand),
) {
    let [a, b, c] = inst.args;
    match inst.op {
        Op::Const => {}
        Op::Result => want(a, demand),
        Op::Select => {
            want(a, Demand::INT);
            want(b, demand.passed_on());
            want(c, demand.passed_on());
        }
        Op::Phi => {
            function.list(inst).iter().for_each(|&operand| want(operand, demand.passed_on()))
        }
        Op::Unpack => want(a, Demand::LIVE),
        Op::Output => {
            want(a, Demand::of(Port::of(inst).kind.ty()));
            want(b, Demand::INT);
        }
        Op::Image | Op::ImageUpdate => {
            function.image(inst).for_each_operand(|operand, ty| want(operand, Demand::of(ty)));
        }
        _ => match RULES[inst.op as usize].operands {
            Some(wanted) => inst
                .args
                .into_iter()
                .zip(wanted)
                .for_each(|(operand, wanted)| want(operand, wanted)),
            None => function.list(inst).iter().for_each(|&operand| want(operand, Demand::INT)),
        },
    }
}
