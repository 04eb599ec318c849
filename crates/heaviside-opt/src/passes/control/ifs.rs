//! Merges neighbouring ifs on one condition, and moves an arm out of an `if` whose other arm jumps.
//!
//! ```text
//! if c { a } else { b }                        if c { a } else { b; break }       if !c { b; break }
//! if c { d } else { e }                        d                             =>   a; d
//!     =>  if c { a; d } else { b; e }
//! ```

use heaviside_ir::{Op, Space, Usage, Value};

use super::{Task, after, arm, copy_arm};
use crate::copy::Copier;
use crate::{Builder, Rewrite};

/// Plans the merge of the `if` at `opener` with those after it, before `limit`. Gives the value from
/// which copying goes on.
pub(super) fn merge(
    b: &mut Builder,
    copier: &Copier,
    opener: Value,
    limit: Value,
    tasks: &mut Vec<Task>,
) -> Option<Value> {
    let condition = copier.source[opener].args[0];
    let next_if = |opener: &Value| {
        let mut later = copier.live_in(after(copier.end(*opener))..limit);
        let (next, inst) = later.find(|(_, inst)| {
            inst.op != Op::Phi && (inst.op, inst.args[0]) != (Op::Select, condition)
        })?;
        ((inst.op, inst.args[0]) == (Op::If, condition)).then_some(next)
    };
    next_if(&opener).filter(|_| !lanes_communicate(copier.usage))?;
    let chain = || std::iter::successors(Some(opener), next_if);
    let joins = || {
        chain()
            .zip(chain().skip(1))
            .map(|(first, second)| Task::Copy(after(copier.end(first))..second))
    };

    tasks.push(Task::BeginIf(condition, true));
    for (holds, closer) in [(true, Task::Else), (false, Task::EndIf)] {
        let mut joins = joins();
        for member in chain() {
            tasks.extend(copy_arm(copier, member, holds).into_iter().chain(joins.next()));
        }
        tasks.push(closer);
    }
    for join in joins() {
        b.note(Rewrite::MergeIfs);
        tasks.push(join);
    }
    chain().last().map(|last| after(copier.end(last)))
}

/// Lanes meet between two ifs, and the guest may count on that to order one arm's stores before the
/// other arm's loads.
fn lanes_communicate(usage: &Usage) -> bool {
    usage.has_with(Op::Store, Space::Shared as u8)
        || [Op::Barrier, Op::Fence, Op::Shuffle, Op::Ballot].into_iter().any(|op| usage.has(op))
}

/// Plans moving out the arm of the `if` at `opener` that alone falls through.
pub(super) fn hoist(
    b: &mut Builder,
    copier: &Copier,
    opener: Value,
    tasks: &mut Vec<Task>,
) -> Option<Value> {
    let falls_through = |holds| copier.edge(arm(copier, opener, holds).1).is_some();
    let (has_else, hoisted) = (copier.closer(opener) != copier.end(opener), falls_through(true));
    if !has_else || hoisted == falls_through(false) {
        return None;
    }
    b.note(Rewrite::HoistArm);
    let condition = copier.source[opener].args[0];
    tasks.extend([
        Task::BeginIf(condition, !hoisted),
        Task::Copy(arm(copier, opener, !hoisted).0),
        Task::EndIf,
    ]);
    tasks.extend(copy_arm(copier, opener, hoisted));
    Some(after(copier.end(opener)))
}
