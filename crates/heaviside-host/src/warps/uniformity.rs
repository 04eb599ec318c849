//! Finds the places that all threads of a workgroup are sure to reach together.
//!
//! Each instruction is a node, which is *divergent* if any node that it depends on is. For a value
//! that means that threads may disagree on it. For a marker it means that they may not all run what
//! follows: a region depends on its condition and on the region around it, the code after a
//! construct on every earlier `return`, a loop on every jump that leaves or restarts it, and a phi on
//! its construct. A node turns divergent once and each edge is followed once, so time is linear.

use heaviside_ir::{Function, Inst, Op, Port, PortKind, Properties, Usage, Value};

#[derive(Debug, Default)]
pub(super) struct Uniformity {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    worklist: Vec<Value>,
    open: Vec<Open>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    is_divergent: bool,
    /// The marker that decides which threads run this instruction.
    control: Value,
    /// The latest edge to a node that depends on this one.
    dependents: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    dependent: Value,
    next: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Open {
    opener: Value,
    innermost_loop: Value,
}

/// Whether `inst` gives all threads one result when they agree on its operands.
fn keeps_uniformity(inst: &Inst) -> bool {
    match inst.op {
        Op::Input => matches!(
            Port::of(inst).kind,
            PortKind::WorkgroupId
                | PortKind::WorkgroupSize
                | PortKind::SharedWords
                | PortKind::LocalWords
                | PortKind::PushConstant
                | PortKind::PrimitiveId
                | PortKind::PatchVertices
        ),
        Op::LaneId => false,
        Op::Const | Op::Result | Op::Phi => true,
        op => op.is(Properties::PURE | Properties::CONTROL),
    }
}

impl Uniformity {
    /// Analyzes the main body as far as `last`, and to the end of any loop around that.
    pub(super) fn analyze(&mut self, function: &Function, usage: &Usage, last: Value) {
        self.nodes.clear();
        self.nodes.resize(function.insts().len(), Node::default());
        self.edges.clear();
        self.open.clear();
        let (mut control, mut latest_return, mut latest_join) =
            (Value::NONE, Value::NONE, Value::NONE);
        for (value, inst) in super::plan::main_body(function, usage) {
            let Open { opener, innermost_loop } = self.open.last().copied().unwrap_or_default();
            if value > last && innermost_loop == Value::NONE {
                break;
            }
            self.nodes[value.index()].control = control;
            if keeps_uniformity(inst) {
                function.for_each_operand(inst, |operand| self.depend(value, operand));
            } else if inst.op != Op::BarrierCount {
                self.diverge(value);
            }
            match inst.op {
                Op::If | Op::Switch | Op::Loop => {
                    self.depend(value, control);
                    let innermost_loop = if inst.op == Op::Loop { value } else { innermost_loop };
                    self.open.push(Open { opener: value, innermost_loop });
                    (control, latest_join) = (value, value);
                }
                Op::Else | Op::Case | Op::Continuing => (control, latest_join) = (opener, opener),
                Op::End => {
                    self.open.pop();
                    if function[opener].op == Op::Loop {
                        self.depend(opener, latest_return);
                    }
                    self.depend(value, self.nodes[opener.index()].control);
                    self.depend(value, latest_return);
                    (control, latest_join) = (value, opener);
                }
                Op::Break | Op::Continue => self.depend(innermost_loop, control),
                Op::Return => {
                    self.depend(value, control);
                    self.depend(value, latest_return);
                    latest_return = value;
                }
                Op::Phi => self.depend(value, latest_join),
                _ => {}
            }
        }
    }

    /// Whether threads may part ways in the construct that `opener` opens, or have done so before.
    pub(super) fn is_divergent(&self, opener: Value) -> bool {
        self.nodes[opener.index()].is_divergent
    }

    /// Whether only some threads may reach an instruction.
    pub(super) fn is_reached_unevenly(&self, value: Value) -> bool {
        self.is_divergent(self.nodes[value.index()].control)
    }

    fn depend(&mut self, dependent: Value, on: Value) {
        let node = &mut self.nodes[on.index()];
        if node.is_divergent {
            self.diverge(dependent);
        } else {
            let next = node.dependents.replace(self.edges.len() as u32);
            self.edges.push(Edge { dependent, next });
        }
    }

    fn diverge(&mut self, first: Value) {
        self.worklist.push(first);
        while let Some(value) = self.worklist.pop() {
            let node = &mut self.nodes[value.index()];
            node.is_divergent = true;
            let mut edge = node.dependents.take();
            while let Some(Edge { dependent, next }) = edge.map(|edge| self.edges[edge as usize]) {
                self.worklist.push(dependent);
                edge = next;
            }
        }
    }
}
