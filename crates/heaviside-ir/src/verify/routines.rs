//! The rules for routines and their calls. The regions are known to nest by now.

use std::collections::BTreeMap;

use super::Fault;
use crate::fit::rule;
use crate::{Function, Op, Properties, Value};

#[derive(Default)]
struct Routine {
    start: Value,
    parameters: usize,
    has_effects: bool,
    /// The routines that it calls, once for each call.
    callees: Vec<u16>,
    /// How many calls of it lie in routines that are not yet known to be outside any cycle.
    callers: usize,
}

pub(super) fn check(function: &Function) -> Result<(), Fault> {
    let mut routines = survey(function)?;
    for (value, inst) in function.iter().filter(|(_, i)| matches!(i.op, Op::Call | Op::Perform)) {
        let callee = routines.get(&inst.imm).ok_or((value, "there is no such routine"))?;
        let counts = (function.list(inst).len(), inst.mods);
        rule(counts == (callee.parameters, function[callee.start].mods), "the call does not fit")
            .and(rule(inst.op == Op::Perform || !callee.has_effects, "a `call` has effects"))
            .map_err(|rule| (value, rule))?;
    }

    // Routines that nothing left calls are taken away, until only cycles remain.
    let calls: Vec<u16> = routines.values().flat_map(|routine| routine.callees.clone()).collect();
    for number in calls {
        routines.entry(number).and_modify(|callee| callee.callers += 1);
    }
    let uncalled = routines.iter().filter(|(_, routine)| routine.callers == 0);
    let mut uncalled: Vec<u16> = uncalled.map(|(&number, _)| number).collect();
    while let Some(routine) = uncalled.pop().and_then(|number| routines.remove(&number)) {
        for number in routine.callees {
            routines.entry(number).and_modify(|callee| {
                callee.callers -= 1;
                uncalled.extend((callee.callers == 0).then_some(number));
            });
        }
    }
    routines.values().next().map_or(Ok(()), |routine| Err((routine.start, "calls form a cycle")))
}

fn survey(function: &Function) -> Result<BTreeMap<u16, Routine>, Fault> {
    let mut routines = BTreeMap::<u16, Routine>::new();
    let (mut current, mut previous) = (None, Op::Nop);
    for (value, inst) in function.iter().filter(|(_, i)| !matches!(i.op, Op::Nop | Op::Const)) {
        let checked = match (inst.op, current.and_then(|number| routines.get_mut(&number))) {
            (Op::Routine, _) => {
                current = Some(inst.imm);
                let routine = Routine { start: value, ..Routine::default() };
                rule(routines.insert(inst.imm, routine).is_none(), "two routines share a number")
            }
            (Op::Param, Some(routine)) if matches!(previous, Op::Routine | Op::Param) => {
                routine.parameters += 1;
                Ok(())
            }
            (Op::Param, _) => Err("a parameter is not at the start of a routine"),
            (Op::Yield, Some(routine)) => rule(
                function.list(inst).len() == usize::from(function[routine.start].mods),
                "a routine yields the wrong number of results",
            ),
            (op, Some(routine)) => {
                routine.has_effects |= op.is(Properties::EFFECT) && !op.is(Properties::CONTROL);
                routine.callees.extend(matches!(op, Op::Call | Op::Perform).then_some(inst.imm));
                Ok(())
            }
            (_, None) => Ok(()),
        };
        checked.map_err(|rule| (value, rule))?;
        previous = inst.op;
    }
    Ok(routines)
}
