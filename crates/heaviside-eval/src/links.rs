//! Where each marker and jump leads.

use std::collections::HashMap;

use heaviside_ir::{Function, Op, Value};

pub struct Links {
    /// For a marker that opens a region: the marker that closes it.
    closers: Vec<Value>,
    /// The number among its join's edges of the edge that a jump takes, that skips an `if`, or that
    /// falls into a closing marker.
    edges: Vec<usize>,
    pub routines: HashMap<u16, Value>,
}

struct Construct {
    opener: Value,
    latest_marker: Value,
    edges_to_end: usize,
    edges_to_continuing: usize,
}

impl Links {
    /// The links of a function that has been verified.
    pub fn new(function: &Function) -> Self {
        let length = function.insts().len();
        let (mut closers, mut edges) = (vec![Value::NONE; length], vec![0; length]);
        let mut routines = HashMap::new();
        let (mut open, mut loops) = (Vec::<Construct>::new(), Vec::new());
        let mut falls = true;
        let mut count = |from: Value, counter: &mut usize| {
            edges[from.index()] = *counter;
            *counter += 1;
        };
        for (value, inst) in function.iter() {
            match (inst.op, open.last_mut(), loops.last().copied()) {
                (Op::If | Op::Switch | Op::Loop | Op::Routine, ..) => {
                    match inst.op {
                        Op::Loop => loops.push(open.len()),
                        Op::Routine => _ = routines.insert(inst.imm, value),
                        _ => {}
                    }
                    open.push(Construct {
                        opener: value,
                        latest_marker: value,
                        edges_to_end: 0,
                        edges_to_continuing: 0,
                    });
                    falls = inst.op != Op::Switch;
                }
                (Op::Break, _, Some(target)) => count(value, &mut open[target].edges_to_end),
                (Op::Continue, _, Some(target)) => {
                    count(value, &mut open[target].edges_to_continuing);
                }
                (Op::Else | Op::Case | Op::Continuing | Op::End, Some(construct), _) => {
                    let previous = std::mem::replace(&mut construct.latest_marker, value);
                    closers[previous.index()] = value;
                    let is_loop = function[construct.opener].op == Op::Loop;
                    match inst.op {
                        Op::Continuing if falls => count(value, &mut construct.edges_to_continuing),
                        _ if falls && !is_loop => count(value, &mut construct.edges_to_end),
                        _ => {}
                    }
                    falls = true;
                    if inst.op == Op::End {
                        if function[previous].op == Op::If {
                            count(previous, &mut construct.edges_to_end);
                        }
                        falls = construct.edges_to_end > 0;
                        open.pop();
                        loops.truncate(loops.len() - usize::from(is_loop));
                    }
                }
                _ => {}
            }
            falls &= !inst.op.is_jump();
        }
        Self { closers, edges, routines }
    }

    pub fn closer(&self, marker: Value) -> Value {
        self.closers[marker.index()]
    }

    pub fn edge(&self, from: Value) -> usize {
        self.edges[from.index()]
    }
}
