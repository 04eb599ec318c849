//! Copies a function through the builder, which is how every pass changes code.
//!
//! Each phi of the source becomes a variable, which is assigned on each edge and read at the join.
//! So the builder makes the new phis, and a pass may drop, add or reorder control flow without
//! counting edges. Dead instructions are not copied.

use std::cell::Cell;
use std::ops::Range;

use arrayvec::ArrayVec;
use heaviside_ir::{Function, Inst, Op, Operands, Output, Size, Usage, Value};

use crate::{Builder, Variable};

/// How one marker or jump relates to the others.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    /// For a marker that opens a region: the marker that closes it, and the construct's `end`.
    closer: Value,
    end: Value,
    /// For a marker that closes one: the construct's opener.
    opener: Value,
    /// The join that its edge leads to, if it has one, and that edge's number. The edge of an `if` is
    /// the one that skips it, and that of a closing marker is the fall from the region before it.
    join: Value,
    edge: u32,
}

#[derive(Clone, Copy, Debug)]
struct Open {
    opener: Value,
    /// The edges so far to the construct's `end`, and to a loop's `continuing`.
    edges: u32,
    continues: u32,
    /// The place among the open constructs of the innermost loop.
    innermost_loop: usize,
}

/// The function that a pass reads, and the buffers for copying it.
#[derive(Debug, Default)]
pub struct CopyBuffers {
    source: Function,
    links: Vec<Link>,
    open: Vec<Open>,
    map: Vec<Value>,
    scratch: Vec<Value>,
    overflowed: Cell<bool>,
}

/// A copy under way.
pub struct Copier<'a> {
    /// The function that is copied.
    pub source: &'a Function,
    /// What is live in it.
    pub usage: &'a Usage,
    links: &'a [Link],
    map: &'a mut [Value],
    scratch: &'a mut Vec<Value>,
    /// The variable of the phi that is value 0.
    phis: Variable,
    /// Once the copy outgrows this, no more instructions are handed out.
    max_weight: usize,
    overflowed: &'a Cell<bool>,
}

impl CopyBuffers {
    /// Takes the builder's function as the source, and starts the builder on an empty one.
    pub fn start<'a>(
        &'a mut self,
        b: &mut Builder,
        usage: &'a Usage,
        max_weight: u32,
    ) -> Copier<'a> {
        std::mem::swap(&mut self.source, &mut b.module.function);
        let length = self.source.insts().len();
        b.start_function(2 * length);
        self.link();
        self.map.clear();
        self.map.resize(length, Value::NONE);
        let Self { source, links, map, scratch, overflowed, .. } = self;
        overflowed.set(false);
        let phis = b.variables(Value::NONE, length);
        Copier {
            source,
            usage,
            links,
            map,
            scratch,
            phis,
            max_weight: max_weight as usize,
            overflowed,
        }
    }

    fn link(&mut self) {
        let Self { source, links, open, .. } = self;
        links.clear();
        links.resize(source.insts().len(), Link::default());
        let mut closers = std::mem::take(&mut self.scratch);
        closers.clear();
        for (value, inst) in source.iter().rev() {
            match inst.op {
                Op::End => closers.extend([value, value]),
                Op::If
                | Op::Else
                | Op::Switch
                | Op::Case
                | Op::Loop
                | Op::Continuing
                | Op::Routine => {
                    let [.., end, closer] = closers.as_mut_slice() else { continue };
                    (links[value.index()].closer, links[value.index()].end) = (*closer, *end);
                    *closer = value;
                    if !matches!(inst.op, Op::Else | Op::Case | Op::Continuing) {
                        closers.truncate(closers.len() - 2);
                    }
                }
                _ => {}
            }
        }
        self.scratch = closers;
        number_edges(source, links, open);
    }
}

fn number_edges(source: &Function, links: &mut [Link], open: &mut Vec<Open>) {
    open.clear();
    let mut reachable = true;
    let add_edge = |links: &mut [Link], from: Value, join: Value, count: &mut u32| {
        (links[from.index()].join, links[from.index()].edge) = (join, *count);
        *count += 1;
    };
    for (value, inst) in source.iter() {
        match inst.op {
            Op::If | Op::Switch | Op::Loop | Op::Routine => {
                let outer_loop = open.last().map_or(0, |outer| outer.innermost_loop);
                let innermost_loop = if inst.op == Op::Loop { open.len() } else { outer_loop };
                open.push(Open { opener: value, edges: 0, continues: 0, innermost_loop });
                reachable = inst.op != Op::Switch;
            }
            Op::Break | Op::Continue => {
                let Some(place) = open.last().map(|inner| inner.innermost_loop) else { continue };
                let target = &mut open[place];
                let Link { closer, end, .. } = links[target.opener.index()];
                match inst.op {
                    Op::Break => add_edge(links, value, end, &mut target.edges),
                    _ => add_edge(links, value, closer, &mut target.continues),
                }
                reachable = false;
            }
            Op::Return | Op::Kill | Op::Yield => reachable = false,
            Op::Else | Op::Case | Op::Continuing | Op::End => {
                let Some(construct) = open.last_mut() else { continue };
                let (opener, kind) = (construct.opener, source[construct.opener].op);
                let Link { closer, end, .. } = links[opener.index()];
                links[value.index()].opener = opener;
                if reachable && inst.op == Op::Continuing {
                    add_edge(links, value, value, &mut construct.continues);
                } else if reachable && kind != Op::Loop {
                    add_edge(links, value, end, &mut construct.edges);
                }
                reachable = true;
                if inst.op == Op::End {
                    if kind == Op::If && closer == end {
                        add_edge(links, opener, end, &mut construct.edges);
                    }
                    reachable = construct.edges > 0;
                    open.pop();
                }
            }
            _ => {}
        }
    }
}

impl<'a> Copier<'a> {
    /// The live instructions among these, without constants and results: those are copied on demand
    /// and with their parents.
    pub fn live_in(
        &self,
        range: Range<Value>,
    ) -> impl Iterator<Item = (Value, &'a Inst)> + Clone + use<'a> {
        let (source, usage, overflowed) = (self.source, self.usage, self.overflowed);
        (range.start.index()..range.end.index())
            .map(Value::new)
            .filter(move |&value| usage.is_live(value))
            .take_while(move |_| !overflowed.get())
            .map(move |value| (value, &source[value]))
            .filter(|(_, inst)| !matches!(inst.op, Op::Const | Op::Result))
    }

    /// All of them.
    pub fn live(&self) -> impl Iterator<Item = (Value, &'a Inst)> + use<'a> {
        self.live_in(Value::NONE..self.source.next_value())
    }

    /// Whether the copy grew too large, and was cut short.
    pub fn overflowed(&self) -> bool {
        self.overflowed.get()
    }

    /// The marker that closes the region which `marker` opens.
    pub fn closer(&self, marker: Value) -> Value {
        self.links[marker.index()].closer
    }

    /// The `end` of the construct in which `marker` opens a region.
    pub fn end(&self, marker: Value) -> Value {
        self.links[marker.index()].end
    }

    /// The opener of the construct in which `marker` closes a region.
    pub fn opener(&self, marker: Value) -> Value {
        self.links[marker.index()].opener
    }

    /// The join and the number of the edge that a jump takes, that skips an `if`, or that falls into
    /// a closing marker.
    pub fn edge(&self, from: Value) -> Option<(Value, usize)> {
        let link = &self.links[from.index()];
        link.join.present().map(|join| (join, link.edge as usize))
    }

    /// The live phis after a `loop`, `continuing` or `end`.
    pub fn phis(
        &self,
        join: Value,
    ) -> impl Iterator<Item = (Value, &'a [Value])> + Clone + use<'a> {
        let (source, usage) = (self.source, self.usage);
        let after = (join.index() + 1..source.insts().len()).map(Value::new);
        after
            .take_while(move |&value| matches!(source[value].op, Op::Phi | Op::Const | Op::Nop))
            .filter(move |&value| source[value].op == Op::Phi && usage.is_live(value))
            .map(move |phi| (phi, source.list(&source[phi])))
    }

    /// The variable that stands for a phi.
    pub fn variable(&self, phi: Value) -> Variable {
        self.phis.plus(phi.index())
    }

    /// The copy of a value.
    #[inline]
    pub fn value(&mut self, b: &mut Builder, value: Value) -> Value {
        if b.weight() > self.max_weight {
            self.overflowed.set(true);
        }
        let copy = &mut self.map[value.index()];
        if *copy == Value::NONE
            && let Some(bits) = self.source.constant(value)
        {
            *copy = b.constant(Size::from_mods(self.source[value].mods), bits);
        }
        *copy
    }

    /// An instruction that has its operands in `args`, with their copies in their place.
    #[inline]
    pub fn operands(&mut self, b: &mut Builder, inst: &Inst) -> Inst {
        Inst { args: inst.args.map(|operand| self.value(b, operand)), ..*inst }
    }

    /// The copies of the operands of a load, store or atomic: its address, then its data.
    pub fn access_operands(&mut self, b: &mut Builder, inst: &Inst) -> ArrayVec<Value, 6> {
        self.source.list(inst).iter().map(|&operand| self.value(b, operand)).collect()
    }

    /// Says what stands for a value in the copy.
    #[inline]
    pub fn define(&mut self, value: Value, copy: Value) {
        self.map[value.index()] = copy;
    }

    /// The same for the results of an instruction that has several. Any beyond its own are ignored.
    pub fn define_results(&mut self, parent: Value, copies: impl IntoIterator<Item = Value>) {
        let count = self.source.result_count(&self.source[parent]);
        for (number, copy) in (0..count).zip(copies) {
            self.define(parent.result(number), copy);
        }
    }

    /// Assigns the variables of the phis that the edge from `from` leads to.
    pub fn take_edge(&mut self, b: &mut Builder, from: Value) {
        if let (Some((join, edge)), true) = (self.edge(from), b.is_reachable()) {
            self.assign_phis(b, join, edge);
        }
    }

    /// Assigns the variables of a join's phis their operands number `edge`.
    pub fn assign_phis(&mut self, b: &mut Builder, join: Value, edge: usize) {
        for (phi, operands) in self.phis(join) {
            let value = self.value(b, operands[edge]);
            b.set(self.variable(phi), value);
        }
    }

    /// Opens the copy of a loop, which also assigns `others`.
    pub fn begin_loop(
        &mut self,
        b: &mut Builder,
        opener: Value,
        others: impl IntoIterator<Item = Variable>,
    ) {
        self.assign_phis(b, opener, 0);
        self.begin_loop_as_assigned(b, opener, others);
    }

    /// The same, once the variables of its header phis hold their entry values.
    pub fn begin_loop_as_assigned(
        &mut self,
        b: &mut Builder,
        opener: Value,
        others: impl IntoIterator<Item = Variable>,
    ) {
        let joins = self.phis(self.closer(opener)).chain(self.phis(self.end(opener)));
        joins.clone().for_each(|(phi, _)| b.set(self.variable(phi), Value::NONE));
        // A phi that the loop does not change keeps its entry value, which can then fold.
        let changing = self.phis(opener).filter(|&(phi, operands)| operands[1] != phi);
        b.begin_loop(changing.chain(joins).map(|(phi, _)| self.variable(phi)).chain(others));
    }

    /// Gives what is built next the origin of an instruction. [`keep`](Self::keep) does so itself.
    #[inline]
    pub fn attribute_to(&self, b: &mut Builder, value: Value) {
        if b.keeps_origins {
            b.come_from(self.source.origins.of(value));
        }
    }

    /// Copies an instruction as it is.
    #[inline]
    pub fn keep(&mut self, b: &mut Builder, value: Value) {
        self.attribute_to(b, value);
        let inst = &self.source[value];
        match inst.op {
            Op::If => {
                self.take_edge(b, value);
                let condition = self.value(b, inst.args[0]);
                b.begin_if(condition);
            }
            Op::Switch => {
                let selector = self.value(b, inst.args[0]);
                b.begin_switch(selector);
            }
            Op::Loop => self.begin_loop(b, value, []),
            Op::Routine => b.begin_routine(inst.imm, inst.mods),
            Op::Else | Op::Case | Op::Continuing | Op::Break | Op::Continue | Op::End => {
                self.take_edge(b, value);
                self.keep_marker(b, value);
            }
            _ if !b.is_reachable() => {}
            Op::Return => b.exit(),
            Op::Kill => b.kill(),
            Op::Phi => self.define(value, b.get(self.variable(value))),
            _ => self.keep_operation(b, value, inst),
        }
    }

    /// Copies a jump or a closing marker, without the assignments of its edge.
    pub fn keep_marker(&mut self, b: &mut Builder, value: Value) {
        let inst = &self.source[value];
        match (inst.op, self.source[self.opener(value)].op) {
            (Op::Else, _) => b.begin_else(),
            (Op::Case, _) => b.begin_case(self.source.case_numbers(inst)),
            (Op::Continuing, _) => b.begin_continuing(),
            (Op::Break, _) => b.break_loop(),
            (Op::Continue, _) => b.continue_loop(),
            (_, Op::If) => b.end_if(),
            (_, Op::Switch) => b.end_switch(),
            (_, Op::Loop) => {
                if b.is_reachable() {
                    self.assign_phis(b, self.opener(value), 1);
                }
                b.end_loop();
            }
            _ => {}
        }
    }

    fn keep_operation(&mut self, b: &mut Builder, value: Value, inst: &Inst) {
        let results = |parent: Value| (0..).map(move |number| parent.result(number));
        match (inst.op.operands(), inst.op.output()) {
            (Operands::List, _) => {
                let mut operands = std::mem::take(self.scratch);
                operands.clear();
                operands
                    .extend(self.source.list(inst).iter().map(|&operand| self.value(b, operand)));
                if inst.op == Op::Yield {
                    b.end_routine(operands.iter().copied());
                } else {
                    let parent = b.emit_list(*inst, operands.iter().copied());
                    self.define_results(value, results(parent));
                }
                *self.scratch = operands;
            }
            (Operands::Image, _) => {
                let mut access = self.source.image(inst).clone();
                access.map_operands(|operand| self.value(b, operand));
                let words = usize::from(inst.mods) - usize::from(access.sparse);
                self.define_results(value, results(b.emit_image(access, words)));
            }
            (_, Output::Several) => {
                let inst = self.operands(b, inst);
                match inst.op {
                    Op::Unpack => self.define_results(value, b.unpack(inst.args[0])),
                    Op::UnpackHalves => self.define_results(value, b.unpack_halves(inst.args[0])),
                    Op::LUDivRem => {
                        self.define_results(value, b.emit_several::<2>(inst, Size::B64))
                    }
                    _ => self.define_results(value, b.emit_several::<4>(inst, Size::B32)),
                }
            }
            _ => {
                let inst = self.operands(b, inst);
                self.define(value, b.emit(inst));
            }
        }
    }
}
