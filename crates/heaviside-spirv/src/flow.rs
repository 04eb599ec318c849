//! Regions become blocks.
//!
//! Each construct is first written in its general form, and shortened when it closes, while its
//! words are still the last ones:
//!
//! | IR | SPIR-V |
//! | --- | --- |
//! | an arm that is empty, or only breaks or continues | no block: the header branches onward |
//! | two such arms, of which one jumps | a conditional branch with no merge |
//! | two empty arms | no branch, and the phis are selects |
//! | a jump right after a conditional branch with no merge | that branch's other target |
//!
//! A phi tells its edges apart by their blocks, so no block gets two edges to one target.

use heaviside_ir::{Inst, Op, Value};
use heaviside_types::{Error, Quirks, Traits};
use spirv::{LoopControl, Op as Spv};

use crate::assembler::{Id, within_limit};
use crate::malformed;
use crate::phi::{BackEdge, Join};
use crate::section::head;
use crate::sweep::Sweep;

const MAX_DEPTH: usize = 1023;
const MAX_CASES: usize = 16_383;
/// The guest's compiler chose to keep each loop that is left. A driver may still unroll one of about a
/// hundred instructions; in a longer one the counter costs little, and each copy is much to compile.
const MAX_UNROLLED_WORDS: usize = 500;

const LABEL_WORDS: usize = 2;
const BRANCH_WORDS: usize = 2;
const SELECTION_MERGE_WORDS: usize = 3;

/// The state of the function that is being written.
#[derive(Debug, Default)]
pub struct Flow {
    /// The open block, or 0 where nothing is reached.
    pub block: Id,
    /// The instruction after the phis of the latest join.
    pub joined: usize,
    constructs: Vec<Construct>,
    loops: Vec<Loop>,
    /// For each kind of [`Join`], the blocks that branch to the open ones, innermost last.
    pub edges: [Vec<Id>; 3],
    pub back_edges: Vec<BackEdge>,
    fork: Fork,
}

#[derive(Clone, Copy, Debug)]
enum Construct {
    If(If),
    Switch(Switch),
    Loop,
}

/// What the two kinds of selection share.
#[derive(Clone, Copy, Debug)]
struct Selection {
    header: Id,
    merge: Id,
    /// The offset of the branch that follows `OpSelectionMerge`.
    branch: usize,
    first_edge: usize,
    /// The open arm's block, and the offset after its label.
    arm: Id,
    arm_start: usize,
}

#[derive(Clone, Copy, Debug)]
struct If {
    selection: Selection,
    condition: Id,
    /// Where the header goes if the condition holds, once that arm is closed.
    taken: Option<Target>,
}

#[derive(Clone, Copy, Debug)]
struct Switch {
    selection: Selection,
    next_case: Id,
}

#[derive(Clone, Copy, Debug)]
struct Loop {
    header: Id,
    continuing: Id,
    merge: Id,
    /// The offset of its loop control.
    control: usize,
    first_break: usize,
    first_continue: usize,
    in_body: bool,
}

/// Where a header branches for one of its arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Block(Id),
    Merge,
    /// Straight to the innermost loop's merge or continue block.
    Jump(Id),
}

/// The latest conditional branch with no merge.
#[derive(Clone, Copy, Debug, Default)]
struct Fork {
    from: Id,
    jump: Id,
    /// Its other target, the word that names it, and the offset after its label.
    next: Id,
    word: usize,
    end: usize,
}

impl Flow {
    pub fn reset(&mut self) {
        let Self { block, joined, constructs, loops, edges, back_edges, fork } = self;
        *block = 0;
        *joined = 0;
        constructs.clear();
        loops.clear();
        edges.iter_mut().for_each(Vec::clear);
        back_edges.clear();
        *fork = Fork::default();
    }

    fn edges(&mut self, join: Join) -> &mut Vec<Id> {
        &mut self.edges[join as usize]
    }

    fn open(&mut self, construct: Construct) -> Result<(), Error> {
        self.constructs.push(construct);
        within_limit(self.constructs.len(), MAX_DEPTH)
    }
}

#[cold]
fn unbalanced() -> Error {
    malformed("the regions are not nested properly")
}

impl Sweep<'_> {
    pub fn begin_function(&mut self) {
        let entry = self.asm.id();
        self.label(entry);
        self.flow.joined = 0;
    }

    pub fn end_function(&mut self) -> Result<(), Error> {
        if self.flow.block != 0 {
            self.terminate(Spv::Return);
        }
        self.asm.code.put(Spv::FunctionEnd, []);
        if self.flow.constructs.is_empty() { Ok(()) } else { Err(unbalanced()) }
    }

    fn label(&mut self, block: Id) {
        self.asm.code.put(Spv::Label, [block]);
        self.flow.block = block;
    }

    pub fn terminate(&mut self, op: Spv) {
        self.flush_position();
        self.asm.code.put(op, []);
        self.flow.block = 0;
    }

    pub fn kill(&mut self) {
        self.reflection.traits |= Traits::DISCARDS;
        self.terminate(Spv::Kill);
    }

    /// Ends the open block, if there is one, with an edge to a join.
    fn leave(&mut self, join: Join, target: Id) {
        self.flush_position();
        let (mut from, fork) = (std::mem::take(&mut self.flow.block), self.flow.fork);
        if from == 0 {
            return;
        }
        let code = &mut self.asm.code;
        if from == fork.next && code.end() == fork.end && target != fork.jump {
            code.truncate(fork.end - LABEL_WORDS);
            code[fork.word] = target;
            from = fork.from;
        } else {
            code.put(Spv::Branch, [target]);
        }
        self.flow.edges(join).push(from);
    }

    fn open_selection(&mut self) -> Selection {
        self.flush_position();
        let merge = self.asm.id();
        self.asm.code.put(Spv::SelectionMerge, [merge, 0]);
        Selection {
            header: self.flow.block,
            merge,
            branch: self.asm.code.end(),
            first_edge: self.flow.edges(Join::Selection).len(),
            arm: 0,
            arm_start: 0,
        }
    }

    fn open_arm(&mut self, selection: &mut Selection, arm: Id) {
        self.label(arm);
        (selection.arm, selection.arm_start) = (arm, self.asm.code.end());
    }

    /// Closes an arm, and takes its block away if the header can do its work. The header already
    /// branches to `sibling`.
    fn close_arm(&mut self, selection: &Selection, sibling: Option<Target>) -> Target {
        self.flush_position();
        let shortcut = match self.asm.code[selection.arm_start..] {
            [] => Some((Join::Selection, Target::Merge)),
            [first, target] if first == head(Spv::Branch, BRANCH_WORDS) => {
                let breaks = self.flow.loops.last().is_some_and(|inner| inner.merge == target);
                Some((if breaks { Join::Break } else { Join::Continue }, Target::Jump(target)))
            }
            _ => None,
        };
        match shortcut {
            Some((join, target)) if target == Target::Merge || Some(target) != sibling => {
                self.asm.code.truncate(selection.arm_start - LABEL_WORDS);
                self.flow.block = 0;
                let edges = self.flow.edges(join);
                if target != Target::Merge {
                    edges.pop();
                }
                edges.push(selection.header);
                target
            }
            _ => {
                self.leave(Join::Selection, selection.merge);
                Target::Block(selection.arm)
            }
        }
    }

    pub fn open_if(&mut self, inst: &Inst) -> Result<(), Error> {
        let mut selection = self.open_selection();
        let (condition, arm) = (self.int(inst.args[0]), self.asm.id());
        self.asm.code.put(Spv::BranchConditional, [condition, 0, 0]);
        self.open_arm(&mut selection, arm);
        self.flow.open(Construct::If(If { selection, condition, taken: None }))
    }

    pub fn open_else(&mut self) -> Result<(), Error> {
        let Some(Construct::If(mut open)) = self.flow.constructs.pop() else {
            return Err(unbalanced());
        };
        open.taken = Some(self.close_arm(&open.selection, None));
        let arm = self.asm.id();
        self.open_arm(&mut open.selection, arm);
        self.flow.open(Construct::If(open))
    }

    fn close_if(&mut self, end: Value, open: If) -> Result<(), Error> {
        let If { selection, condition, taken } = open;
        let last = self.close_arm(&selection, taken);
        let targets = match taken {
            Some(taken) => [taken, last],
            None => {
                self.flow.edges(Join::Selection).push(selection.header);
                [last, Target::Merge]
            }
        };
        let [on_true, on_false] = targets.map(|target| match target {
            Target::Block(block) | Target::Jump(block) => block,
            Target::Merge => selection.merge,
        });
        if targets.iter().any(|target| matches!(target, Target::Block(_))) {
            self.asm.code[selection.branch + 2..][..2].copy_from_slice(&[on_true, on_false]);
            return self.merge(end, Join::Selection, selection.merge, selection.first_edge);
        }

        let start = selection.branch - SELECTION_MERGE_WORDS;
        self.asm.code.truncate(start);
        if targets == [Target::Merge; 2] {
            self.flow.block = selection.header;
            self.flow.edges(Join::Selection).truncate(selection.first_edge);
            return self.phis_as_selects(end, condition);
        }
        self.asm.code.put(Spv::BranchConditional, [condition, on_true, on_false]);
        if let Some(place) = targets.iter().position(|&target| target == Target::Merge) {
            self.label(selection.merge);
            self.flow.fork = Fork {
                from: selection.header,
                jump: [on_false, on_true][place],
                next: selection.merge,
                word: start + 2 + place,
                end: self.asm.code.end(),
            };
        }
        self.phis(end, Join::Selection, selection.first_edge)
    }

    /// `OpSwitch` lists its cases first, so this looks ahead for them. Their labels are consecutive.
    pub fn open_switch(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let selection = self.open_selection();
        self.asm.code.put(Spv::Switch, [self.int(inst.args[0]), 0]);
        self.flow.block = 0;
        let (next_case, mut depth) = (self.asm.ids(0), 0);
        for inst in &self.function.insts()[value.index() + 1..] {
            match inst.op {
                Op::If | Op::Switch | Op::Loop => depth += 1,
                Op::End if depth == 0 => break,
                Op::End => depth -= 1,
                Op::Case if depth == 0 => {
                    let label = self.asm.id();
                    for number in self.function.case_numbers(inst) {
                        self.asm.code.extend(&[number, label]);
                    }
                }
                _ => {}
            }
        }
        let words = self.asm.code.end() - selection.branch;
        within_limit((words - 3) / 2, MAX_CASES)?;
        self.asm.code[selection.branch] = head(Spv::Switch, words);
        self.flow.open(Construct::Switch(Switch { selection, next_case }))
    }

    pub fn open_case(&mut self) -> Result<(), Error> {
        let Some(Construct::Switch(mut open)) = self.flow.constructs.pop() else {
            return Err(unbalanced());
        };
        self.leave(Join::Selection, open.selection.merge);
        self.open_arm(&mut open.selection, open.next_case);
        open.next_case += 1;
        self.flow.open(Construct::Switch(open))
    }

    fn close_switch(&mut self, end: Value, selection: Selection) -> Result<(), Error> {
        if selection.arm == 0 {
            return Err(unbalanced());
        }
        self.flush_position();
        // A switch cannot name a loop's blocks as targets, so only an empty default is cut short.
        let default = if self.asm.code.end() == selection.arm_start {
            self.close_arm(&selection, None);
            selection.merge
        } else {
            self.leave(Join::Selection, selection.merge);
            selection.arm
        };
        self.asm.code[selection.branch + 2] = default;
        self.merge(end, Join::Selection, selection.merge, selection.first_edge)
    }

    pub fn open_loop(&mut self, value: Value) -> Result<(), Error> {
        self.flush_position();
        let [header, body, continuing, merge] = [(); 4].map(|()| self.asm.id());
        let entry = self.flow.block;
        self.asm.code.put(Spv::Branch, [header]);
        self.label(header);
        // The continuing section is one block, so the back edge is known to come from its label.
        self.header_phis(value, entry, continuing)?;
        let enters = self.has_spare_exits().then(|| self.unfoldable_truth());
        self.asm.code.put(Spv::LoopMerge, [merge, continuing, 0]);
        let control = self.asm.code.end() - 1;
        match enters {
            Some(enters) => self.asm.code.put(Spv::BranchConditional, [enters, body, merge]),
            None => self.asm.code.put(Spv::Branch, [body]),
        }
        self.label(body);
        let first_break = self.flow.edges(Join::Break).len();
        let first_continue = self.flow.edges(Join::Continue).len();
        let open =
            Loop { header, continuing, merge, control, first_break, first_continue, in_body: true };
        self.flow.loops.push(open);
        self.flow.open(Construct::Loop)
    }

    pub fn jump(&mut self, op: Op) -> Result<(), Error> {
        let inner = *self.flow.loops.last().ok_or_else(unbalanced)?;
        match op {
            Op::Break => self.leave(Join::Break, inner.merge),
            _ => self.leave(Join::Continue, inner.continuing),
        }
        Ok(())
    }

    pub fn open_continuing(&mut self, value: Value) -> Result<(), Error> {
        let inner = self.flow.loops.last_mut().ok_or_else(unbalanced)?;
        inner.in_body = false;
        let Loop { continuing, first_continue, .. } = *inner;
        self.leave(Join::Continue, continuing);
        self.label(continuing);
        self.phis(value, Join::Continue, first_continue)
    }

    fn close_loop(&mut self, end: Value) -> Result<(), Error> {
        let inner = self.flow.loops.pop().filter(|inner| !inner.in_body).ok_or_else(unbalanced)?;
        self.flush_position();
        self.asm.code.put(Spv::Branch, [inner.header]);
        // Unrolling can turn the indices of a thread's array into constants, and the array into registers.
        let is_long = self.asm.code.end() - inner.control > MAX_UNROLLED_WORDS;
        if is_long && self.memory.latest_private_access < inner.control {
            self.asm.code[inner.control] = LoopControl::DONT_UNROLL.bits();
        }
        if self.has_spare_exits() && self.flow.edges(Join::Break).len() > inner.first_break {
            self.label(inner.merge);
            return self.phis_with_spare_exit(end, inner.first_break, inner.header);
        }
        self.merge(end, Join::Break, inner.merge, inner.first_break)
    }

    /// Whether each loop's header has an exit that no thread takes.
    fn has_spare_exits(&self) -> bool {
        self.profile.quirks.contains(Quirks::PHIS_AFTER_LOOPS)
            && self.profile.subgroups.lanes(self.stage).is_some()
    }

    pub fn close(&mut self, end: Value) -> Result<(), Error> {
        match self.flow.constructs.pop().ok_or_else(unbalanced)? {
            Construct::If(open) => self.close_if(end, open),
            Construct::Switch(open) => self.close_switch(end, open.selection),
            Construct::Loop => self.close_loop(end),
        }
    }

    /// Opens the block after a construct.
    fn merge(&mut self, end: Value, join: Join, block: Id, first_edge: usize) -> Result<(), Error> {
        self.label(block);
        if self.flow.edges(join).len() == first_edge {
            self.terminate(Spv::Unreachable);
        }
        self.phis(end, join, first_edge)
    }
}
