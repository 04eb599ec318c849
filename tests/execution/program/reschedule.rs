//! Rewrites a program as NVIDIA's compiler would schedule it, with the same results.
//!
//! ```text
//! ISETP P6, ...                    ISETP P6, ...
//! @P6 SYNC                         @!P6 IADD R26.CC, R26, R22       hoisted under the guard
//! IADD R26.CC, R26, R22      =>    @!P6 IADD.X R27, RZ, R23
//! IADD.X R27, RZ, R23              PSETP.AND.AND P6, PT, !P6, P2    narrowed
//! @P2 LDG.E R0, [R26]              @P6 LDG.E R0, [R26]
//!                                  ISETP P6, ...                    recomputed
//!                                  @P6 SYNC
//! ```
//!
//! An arm that is hoisted whole loses its branch and its token.

use std::collections::VecDeque;

use fastrand::Rng;
use heaviside_isa::{Effect, Guard, Instruction, Opcode, assemble};

use super::{Line, Program};

const BRANCHES: [&str; 6] = ["BRA", "SYNC", "BRK", "CONT", "RET", "EXIT"];
const MAX_HOISTED: usize = 12;

/// A label or an instruction.
#[derive(Clone, Debug)]
struct Statement(String);

impl Statement {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    }

    fn unguarded(&self) -> &str {
        self.0.strip_prefix('@').and_then(|rest| rest.split_once(' ')).map_or(&self.0, |it| it.1)
    }

    /// The instruction, if it works on its own thread and goes on to the next.
    fn as_movable(&self) -> Option<Instruction> {
        let instruction = Instruction::decode(*assemble(&self.0).ok()?.get(1)?)?;
        let is_shared = matches!(instruction.opcode(), Opcode::Shfl | Opcode::B2r)
            || matches!(
                instruction.opcode().effect(),
                Effect::Branches | Effect::Votes | Effect::Waits
            );
        (!self.0.ends_with(':') && !is_shared).then_some(instruction)
    }

    /// The threads that go on past a branch which tests only its guard.
    fn as_branch(&self) -> Option<Guard> {
        let (guard, rest) = self.0.strip_prefix('@')?.split_once(' ')?;
        let is_branch = BRANCHES.contains(&rest.split(' ').next()?) && !rest.contains("CC.");
        let taken = Self(format!("@{guard} NOP")).as_movable()?.guard();
        is_branch.then_some(Guard { negated: !taken.negated, ..taken })
    }
}

impl Program {
    pub fn rescheduled(&self, seed: u64) -> Self {
        let text = self.text().replace(':', ":;");
        let statements = text.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty());
        let mut rest: VecDeque<_> = statements.map(|it| Statement(it.into())).collect();
        let (mut done, mut rng) = (Vec::new(), Rng::with_seed(seed));
        while let Some(next) = rest.pop_front() {
            match next.as_branch() {
                Some(stays) => hoist(&mut done, next, stays, &mut rest, &mut rng),
                None => done.push(next),
            }
        }
        let lines = done.into_iter().map(|it| Line { text: it.0, is_optional: false }).collect();
        Self { lines, ..self.clone() }
    }
}

/// Moves some of what follows a branch above it.
fn hoist(
    done: &mut Vec<Statement>,
    branch: Statement,
    stays: Guard,
    rest: &mut VecDeque<Statement>,
    rng: &mut Rng,
) {
    let (name, bit) = (stays.pred.to_string(), 1 << stays.pred.0);
    // The instruction that set the guard, as long as it would do so again.
    let mut test = done.last().cloned().filter(|last| {
        last.as_movable().is_some_and(|it| {
            let writes = it.writes();
            let is_test = matches!(it.opcode(), Opcode::Isetp | Opcode::Fsetp | Opcode::Lop)
                && !last.0.contains(".X");
            let predicates = last.words().filter(|word| word.starts_with('P') && *word != "PT");
            is_test
                && predicates.eq([&name])
                && writes.predicates == bit
                && writes.registers().count() == 0
                && !writes.flags
        })
    });
    let push = done.iter().rposition(|it| it.as_movable().is_none());
    for _ in 0..rng.usize(..=MAX_HOISTED) {
        let Some((next, instruction)) = rest.front().and_then(|it| Some((it, it.as_movable()?)))
        else {
            break;
        };
        let (writes, own, text) = (instruction.writes(), instruction.guard(), next.unguarded());
        if writes.predicates & bit != 0 {
            break;
        }
        let again = test.clone().filter(|test| {
            !writes.registers().any(|written| test.words().any(|word| word == written.to_string()))
        });
        let reads_guard = next.words().any(|word| word == name || word == "PR");
        match &again {
            _ if own == Guard::ALWAYS => done.push(Statement(format!("@{stays} {text}"))),
            Some(again) if !reads_guard => done.extend([
                Statement(format!("PSETP.AND.AND {name}, PT, {stays}, {own}, PT")),
                Statement(format!("@{name} {text}")),
                again.clone(),
            ]),
            _ => break,
        }
        test = again;
        rest.pop_front();
    }

    let text_at = |place| rest.get(place).map_or("", |it: &Statement| &it.0);
    let own_token =
        push.filter(|&push| done[push].0.strip_prefix("SSY ") == text_at(1).strip_suffix(':'));
    match own_token.filter(|_| {
        branch.unguarded() == "SYNC" && text_at(0) == "SYNC" && text_at(1).ends_with(':')
    }) {
        Some(push) => {
            done.remove(push);
            rest.pop_front();
        }
        None => done.extend(test.filter(|_| rng.bool()).into_iter().chain([branch])),
    }
}
