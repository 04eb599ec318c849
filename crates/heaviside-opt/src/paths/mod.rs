//! What is known wherever an instruction runs, and so which operands of a select or a phi can reach it.
//!
//! ```text
//! v3 = select v1, v2, <stale>
//! if not v1
//!     return
//! end
//! ... v3 ...                      v1 holds on every path here, so v3 is v2
//! ```
//!
//! A [`Path`] is a chain of facts, and all paths share one tree. An arm adds its condition, and a join
//! that only one edge reaches keeps that edge's facts. A question follows a value back to its
//! [sources](Paths::for_each_source). Each step adds the facts under which that operand is taken, and
//! an operand whose facts contradict the others is left out.
//!
//! A fact is about the latest run of its value's instruction. So a question that goes back round a
//! loop keeps only the facts about values from before the loop.
//!
//! Every doubt counts as "possible". Questions share a budget, so the analysis is linear.

mod contradiction;
mod fact;
mod wanted;

use std::ops::{Index, IndexMut};

use heaviside_ir::{Function, Op, Value};

use crate::copy::Copier;
use fact::Fact;
use wanted::Wanted;

/// How many of the latest steps of a path are looked at.
const MAX_STEPS: usize = 64;
/// How many selects, phis and other operations a question follows in a row.
const MAX_HOPS: u8 = 32;
/// The steps that one question may look at, and that all may for each instruction of the function.
const FUEL_PER_QUESTION: usize = 1 << 15;
const FUEL_PER_INSTRUCTION: usize = 256;

/// The way to some place in the code, or on from there to an operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Path(u32);

#[derive(Clone, Copy, Debug)]
enum Step {
    Start,
    Fact(Fact),
    /// Into a header phi, and so to any earlier round of its loop.
    Round(Value),
    /// Into the operand of an operation that passes it on.
    Onward,
    /// Into that of one that changes it.
    Detour,
    /// Into another lane of the warp.
    Lane,
}

/// The last step of a path.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    parent: Path,
    step: Step,
    hops: u8,
    /// Values before this one are the same here as where the question began.
    horizon: Value,
}

/// What is kept for each instruction.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// The path to it. For a marker, that is the path to its construct.
    path: Path,
    /// For a phi, the marker that it follows.
    join: Value,
    /// For such a marker, how many edges reach it, and the latest one's path.
    edges: u32,
    latest_edge: Path,
}

/// The paths through a function, and those that the current question has added.
#[derive(Debug, Default)]
pub struct Paths {
    nodes: Vec<Node>,
    /// The nodes that belong to places. The others belong to the current question.
    lasting_nodes: usize,
    places: Vec<Place>,
    /// The join, the number and the path of each edge, sorted.
    edges: Vec<(Value, usize, Path)>,
    wanted: Wanted,
    /// What is left for the current question, and for those after it.
    fuel: usize,
    reserve: usize,
}

impl Paths {
    /// Finds the path to each live instruction of the copier's source.
    pub fn analyze(&mut self, copier: &Copier) {
        let function = copier.source;
        self.refuel(function);
        let Self { nodes, lasting_nodes: _, places, edges, wanted, fuel: _, reserve: _ } = self;
        let horizon = function.next_value();
        nodes.clear();
        nodes.push(Node { parent: Path::default(), step: Step::Start, hops: 0, horizon });
        places.clear();
        places.resize(function.insts().len(), Place::default());
        edges.clear();
        wanted.clear();

        let (mut path, mut join) = (Path::default(), Value::NONE);
        for (value, inst) in copier.live() {
            if let Some((join, edge)) = copier.edge(value) {
                let path = match inst.op {
                    Op::If => self.assume(function, path, Fact::truth(inst.args[0], false)),
                    _ => path,
                };
                self.edges.push((join, edge, path));
                self.places[join.index()].edges += 1;
                self.places[join.index()].latest_edge = path;
            }
            let opener = copier.opener(value);
            if opener != Value::NONE {
                path = self.places[opener.index()].path;
            }
            if matches!(inst.op, Op::Loop | Op::Continuing | Op::End) {
                join = value;
            }
            let place = &mut self.places[value.index()];
            (place.path, place.join) = (path, join);
            let tested = function[opener].args[0];
            path = match inst.op {
                Op::Continuing | Op::End if place.edges == 1 => place.latest_edge,
                Op::If => self.assume(function, path, Fact::truth(inst.args[0], true)),
                Op::Else => self.assume(function, path, Fact::truth(tested, false)),
                Op::Case => match function.list(inst) {
                    [only] => {
                        self.assume(function, path, Fact::equals(tested, only.index() as u32))
                    }
                    _ => path,
                },
                Op::Routine => Path::default(),
                _ => path,
            };
        }
        self.edges.sort_unstable_by_key(|&(join, edge, _)| (join, edge));
        self.lasting_nodes = self.nodes.len();
    }

    /// Begins a question about the operands of the instruction `value`. The paths of earlier
    /// questions are then void.
    pub fn ask_at(&mut self, value: Value) -> Path {
        self.nodes.truncate(self.lasting_nodes);
        self.reserve += self.fuel;
        self.fuel = self.reserve.min(FUEL_PER_QUESTION);
        self.reserve -= self.fuel;
        self.places[value.index()].path
    }

    /// The same, for only the threads that go on to use its result.
    pub fn ask_for_result(&mut self, copier: &Copier, value: Value) -> Path {
        if self.wanted.is_empty() {
            let Self { nodes, places, wanted, .. } = self;
            wanted.analyze(copier, |value| {
                match nodes[places[value.index()].path.0 as usize].step {
                    Step::Fact(fact) => Some(fact),
                    _ => None,
                }
            });
        }
        let path = self.ask_at(value);
        self.wanted.under(value).map_or(path, |fact| self.assume(copier.source, path, fact))
    }

    /// Gives the later questions a whole budget, whatever the earlier ones took.
    pub fn refuel(&mut self, function: &Function) {
        self.fuel = 0;
        self.reserve = 4 * FUEL_PER_QUESTION + FUEL_PER_INSTRUCTION * function.insts().len();
    }

    /// Makes every later question give up at once.
    pub fn exhaust(&mut self) {
        (self.fuel, self.reserve) = (0, 0);
    }

    /// Visits each operand that the select or phi `value` can take on `path`, with the path on to it.
    /// A header phi that the question is already within has none, since it adds nothing to itself.
    ///
    /// Gives `None` if `visit` does, or if the question is too long.
    pub fn for_each_source(
        &mut self,
        function: &Function,
        mut path: Path,
        value: Value,
        mut visit: impl FnMut(&mut Self, Path, Value) -> Option<()>,
    ) -> Option<()> {
        let is_header = self.is_header_phi(function, value);
        if is_header && self.is_within(path, value) {
            return Some(());
        }
        if is_header {
            path = self.push(path, Step::Round(value));
            self[path].horizon = self[path].horizon.min(self.places[value.index()].join);
        }
        for (number, &operand) in operands(function, value).iter().enumerate() {
            self.fuel = self.fuel.checked_sub(1)?;
            let length = self.nodes.len();
            let onward = self.through(function, path, value, number);
            if self.is_possible(function, onward, self.nodes.len() - length) {
                let onward = self.hop(onward)?;
                visit(self, onward, operand)?;
            }
        }
        Some(())
    }

    /// The path on to operand `number` of a select or a phi, from wherever that is.
    pub fn through(
        &mut self,
        function: &Function,
        path: Path,
        value: Value,
        number: usize,
    ) -> Path {
        let inst = &function[value];
        if inst.op == Op::Select {
            return self.assume(function, path, Fact::truth(inst.args[0], number == 0));
        }
        let join = self.places[value.index()].join;
        let Ok(edge) = self.edges.binary_search_by_key(&(join, number), |&(a, b, _)| (a, b)) else {
            return path;
        };
        let path = self.extended(path, self.places[join.index()].path, self.edges[edge].2);
        self.push(path, Step::Fact(Fact::equals(join, number as u32)))
    }

    /// `path` with the latest of the steps that lead from `start` to `end`.
    fn extended(&mut self, mut path: Path, start: Path, mut end: Path) -> Path {
        for _ in 0..MAX_STEPS / 4 {
            let Node { parent, step, .. } = self[end];
            if end == start {
                break;
            }
            (path, end) = (self.push(path, step), parent);
        }
        path
    }

    /// The path on to an operand that an operation passes on, as far as the question goes.
    pub fn onward(&mut self, path: Path) -> Option<Path> {
        let path = self.push(path, Step::Onward);
        self.hop(path)
    }

    /// The path on to an operand that it changes.
    pub fn detour(&mut self, path: Path) -> Option<Path> {
        let path = self.push(path, Step::Detour);
        self.hop(path)
    }

    /// The path on to the operand of `exchange`, as some other lane of the warp has it.
    pub fn in_other_lane(&mut self, path: Path, exchange: Value) -> Option<Path> {
        let path = self.push(path, Step::Lane);
        self[path].horizon = Value::NONE;
        let path = self.extended(path, Path::default(), self.places[exchange.index()].path);
        self.hop(path)
    }

    /// Whether `value`, met on `path`, is still the same where the question began.
    pub fn is_current(&self, path: Path, value: Value) -> bool {
        value < self[path].horizon
    }

    /// The one value that `value` is on `path`, as far as selects and phis leave no choice.
    pub fn only_source(
        &mut self,
        function: &Function,
        mut path: Path,
        mut value: Value,
    ) -> (Path, Value) {
        while is_choice(function, value) && !self.is_header_phi(function, value) {
            let mut only = None;
            let is_alone = self.for_each_source(function, path, value, |_, path, operand| {
                only.replace((path, operand)).is_none().then_some(())
            });
            let Some(source) = is_alone.and(only) else { break };
            (path, value) = source;
        }
        (path, value)
    }

    /// Whether `value` is a phi at the top of a loop.
    pub fn is_header_phi(&self, function: &Function, value: Value) -> bool {
        function[value].op == Op::Phi && function[self.places[value.index()].join].op == Op::Loop
    }

    fn is_within(&self, path: Path, phi: Value) -> bool {
        let mut steps =
            self.steps(path).take_while(|step| !matches!(step, Step::Detour | Step::Lane));
        steps.any(|step| matches!(step, Step::Round(other) if other == phi))
    }

    fn push(&mut self, parent: Path, step: Step) -> Path {
        self.nodes.push(Node { parent, step, ..self[parent] });
        Path(self.nodes.len() as u32 - 1)
    }

    /// Counts a hop on a path that the current question has just made.
    fn hop(&mut self, path: Path) -> Option<Path> {
        self.fuel = self.fuel.checked_sub(1)?;
        self[path].hops += 1;
        (self[path].hops <= MAX_HOPS).then_some(path)
    }

    /// The steps of a path, latest first.
    fn steps(&self, path: Path) -> impl Iterator<Item = Step> {
        let nodes = std::iter::successors(Some(&self[path]), |it| Some(&self[it.parent]));
        nodes.map(|it| it.step).take_while(|step| !matches!(step, Step::Start)).take(MAX_STEPS)
    }
}

impl Index<Path> for Paths {
    type Output = Node;

    fn index(&self, path: Path) -> &Node {
        &self.nodes[path.0 as usize]
    }
}

impl IndexMut<Path> for Paths {
    fn index_mut(&mut self, path: Path) -> &mut Node {
        &mut self.nodes[path.0 as usize]
    }
}

/// Whether `value` is a select or a phi.
pub fn is_choice(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Select | Op::Phi)
}

/// The values among which a select or a phi chooses.
pub fn operands(function: &Function, choice: Value) -> &[Value] {
    let inst = &function[choice];
    if inst.op == Op::Select { &inst.args[1..] } else { function.list(inst) }
}
