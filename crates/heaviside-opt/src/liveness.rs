//! Finds the live instructions, and whether each value is wanted as a float or as an integer.
//!
//! This is the dead code pass: nothing is removed, and every later reader skips what is dead. An
//! effect, a jump and a loop are live; an operand of a live instruction is; and so is an `if` or
//! switch that holds one, or has a live phi.
//!
//! One backward sweep meets every use before its definition, except along the back edges of loops.
//! Those feed a worklist afterwards. A demand only grows, by three bits at most, so the pass is linear.

use std::ops::Range;

use heaviside_ir::{Demand, Function, Inst, Op, Operands, Port, Properties, Ty, Usage, Value};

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
    /// The construct that the sweep is in, and the latest live phi that it has met.
    current: usize,
    latest_phi: usize,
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
#[repr(align(8))]
struct Rule {
    /// The demand that it has with no use.
    own: Demand,
    /// Whether it always makes the same demands, on `args`; and those.
    is_simple: bool,
    operands: [Demand; 3],
    is_marker: bool,
    reads_halves: bool,
}

const RULES: [Rule; 256] = {
    const NONE: Demand = Demand::empty();
    let mut rules = [Rule {
        own: NONE,
        is_simple: false,
        operands: [NONE; 3],
        is_marker: false,
        reads_halves: false,
    }; 256];
    let mut index = 0;
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        let rule = &mut rules[op as usize];
        rule.is_marker = op.is(Properties::CONTROL) && !op.is_jump();
        if op.is(Properties::EFFECT) || rule.is_marker {
            rule.own = Demand::LIVE;
        }
        if let (Operands::Typed(types), false) = (op.operands(), rule.is_marker) {
            rule.reads_halves = op.reads(Ty::F16x2);
            rule.is_simple = !matches!(op, Op::Nop) && !rule.reads_halves;
            let mut operand = 0;
            while operand < types.len() {
                rule.operands[operand] = Demand::of(types[operand]);
                operand += 1;
            }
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
    pub fn loops(&self) -> &[Range<Value>] {
        &self.loops
    }

    #[inline(never)]
    fn sweep(&mut self, function: &Function, usage: &mut Usage) {
        let insts = function.insts();
        let (demands, seen) = (&mut usage.demands[..insts.len()], &mut usage.seen);
        let mut latest_live = usize::MAX;
        (self.current, self.latest_phi) = (BODY, usize::MAX);

        for index in (0..insts.len()).rev() {
            let inst = &insts[index];
            let rule = &RULES[inst.op as usize];
            let demand = demands[index] | rule.own;
            if demand.is_empty() {
                continue;
            }
            if rule.is_simple {
                for (operand, wanted) in inst.args.into_iter().zip(&rule.operands) {
                    demands[operand.index()] |= *wanted;
                }
                latest_live = index;
            } else if inst.op == Op::Result {
                demands[inst.args[0].index()] |= demand;
            } else if inst.op == Op::Const || inst.op == Op::Nop {
                // It has no position, and so keeps no construct alive.
                continue;
            } else if rule.is_marker {
                if self.pass_marker(Value::new(index), inst.op, latest_live) {
                    demands[inst.args[0].index()] |= Demand::INT;
                    latest_live = index;
                }
                continue;
            } else {
                self.pass_on(function, demands, index, demand);
                latest_live = index;
            }
            demands[index] = demand;
            note_seen(seen, inst);
        }
    }

    /// Follows the nesting, and says whether the marker opens a construct that is live.
    #[inline(never)]
    fn pass_marker(&mut self, marker: Value, op: Op, latest_live: usize) -> bool {
        if op == Op::End {
            let next_marker = self.markers.last().map_or(usize::MAX, |next| next.0.index());
            let has_live_phi = self.latest_phi < next_marker;
            let parent = std::mem::replace(&mut self.current, self.constructs.len());
            self.constructs.push(Construct { opener: marker, parent, is_live: has_live_phi });
        }
        self.markers.push((marker, self.current));
        if !matches!(op, Op::If | Op::Switch | Op::Loop | Op::Routine) {
            return false;
        }
        let construct = &mut self.constructs[self.current];
        let end = std::mem::replace(&mut construct.opener, marker);
        construct.is_live |= latest_live < end.index() || op == Op::Loop;
        if op == Op::Loop {
            self.loops.push(marker..end);
        }
        self.current = construct.parent;
        construct.is_live
    }

    /// Makes the demands of an instruction whose rule is not simple.
    #[inline]
    fn pass_on(&mut self, function: &Function, demands: &mut [Demand], index: usize, own: Demand) {
        let inst = &function.insts()[index];
        for_each_demand(function, inst, own, |operand, wanted| {
            match demands[..index].get_mut(operand.index()) {
                Some(demand) => *demand |= wanted,
                None => self.late.push((operand, wanted)),
            }
        });
        if inst.op == Op::Phi {
            self.latest_phi = index;
        }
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

fn note_seen(seen: &mut [u16; 256], inst: &Inst) {
    seen[inst.op as usize] |= (u16::from(inst.mods) * 0x0101) ^ 0xff00;
}

/// Calls `want` with each demand that `inst`, itself under `demand`, makes of an operand.
#[inline]
fn for_each_demand(
    function: &Function,
    inst: &Inst,
    demand: Demand,
    mut want: impl FnMut(Value, Demand),
) {
    let ([a, b, c], rule) = (inst.args, &RULES[inst.op as usize]);
    match inst.op {
        Op::Nop | Op::Const => {}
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
        _ if rule.is_simple => {
            inst.args.into_iter().zip(rule.operands).for_each(|(arg, wanted)| want(arg, wanted));
        }
        // Halves that were made as such need not become a word for this.
        _ if rule.reads_halves => inst.args.into_iter().for_each(|arg| {
            want(arg, if function[arg].op.makes(Ty::F16x2) { Demand::LIVE } else { Demand::INT })
        }),
        _ => function.list(inst).iter().for_each(|&operand| want(operand, Demand::INT)),
    }
}
