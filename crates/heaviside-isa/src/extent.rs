//! Where a program ends, by its words alone.
//!
//! Nothing states a program's length, and each emulator cuts its copy at another place. A program's
//! hash covers what is found here, so these rules never change, whatever the translator learns.

use crate::modifiers::FlagTest;
use crate::{Address, Guard, Instruction, Opcode, Target, View};

/// How a control instruction names its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    /// By its distance from the next word.
    Relative(Target),
    /// By its address in the code segment.
    Absolute(Target),
    /// By a token.
    Popped,
}

/// The jump of a control instruction, and the test under which it leaves the straight line, if it does.
pub(crate) fn control(instruction: Instruction) -> Option<(Jump, Option<FlagTest>)> {
    use Jump::*;
    Some(match instruction.view() {
        View::Ssy(i) => (Relative(i.target()), None),
        View::Pbk(i) => (Relative(i.target()), None),
        View::Pcnt(i) => (Relative(i.target()), None),
        View::Pret(i) => (Relative(i.target()), None),
        View::Plongjmp(i) => (Relative(i.target()), None),
        View::Pexit(i) => (Relative(i.target()), None),
        View::Cal(i) => (Relative(i.target()), None),
        View::Jcal(i) => (Absolute(i.target()), None),
        View::Bra(i) => (Relative(i.target()), Some(i.condition())),
        View::Brx(i) => (Relative(i.target()), Some(i.condition())),
        View::Jmp(i) => (Absolute(i.target()), Some(i.condition())),
        View::Jmx(i) => (Absolute(i.target()), Some(i.condition())),
        View::Sync(i) => (Popped, Some(i.condition())),
        View::Brk(i) => (Popped, Some(i.condition())),
        View::Cont(i) => (Popped, Some(i.condition())),
        View::Ret(i) => (Popped, Some(i.condition())),
        View::Longjmp(i) => (Popped, Some(i.condition())),
        View::Exit(i) => (Popped, Some(i.condition())),
        _ => return None,
    })
}

fn never_falls_through(instruction: Instruction) -> bool {
    instruction.guard() == Guard::ALWAYS
        && control(instruction).is_some_and(|(_, test)| test == Some(FlagTest::T))
}

/// A host culls for itself, so the test for a trivially rejected primitive never holds.
fn is_never_taken(instruction: Instruction, test: Option<FlagTest>) -> bool {
    instruction.guard() == Guard::NEVER
        || matches!(test, Some(FlagTest::F | FlagTest::CsmTr | FlagTest::FcsmTr))
}

/// Two lengths of a program, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Through the last instruction that a path from the entry reaches. A jump whose target is not in
    /// the code may reach all that lies before the end marker.
    pub reachable: usize,
    /// Through the end marker from there on. Without one, as far as the code goes, or a zero.
    pub marked: usize,
}

impl Extent {
    /// `word` gives a word by its number, as far as there are any.
    ///
    /// ```
    /// use heaviside_isa::{Extent, assemble};
    ///
    /// let code = assemble("EXIT; MOV R0, R1")?;
    /// assert_eq!(Extent::of(|index| code.get(index).copied()), Extent { reachable: 2, marked: 4 });
    /// # Ok::<(), heaviside_isa::AssembleError>(())
    /// ```
    pub fn of(mut word: impl FnMut(usize) -> Option<u64>) -> Self {
        let mut word = |address: Address| word(address.word()).filter(|&word| word != 0);
        let (mut visited, mut pending) = (Vec::new(), vec![Address::ENTRY]);
        let mut may_jump_anywhere = false;
        while let Some(address) = pending.pop() {
            let Some(word) = word(address) else { continue };
            visited.resize(visited.len().max(address.word() + 1), false);
            if std::mem::replace(&mut visited[address.word()], true) {
                continue;
            }
            let instruction = Instruction::decode(word);
            if !instruction.is_some_and(never_falls_through) {
                pending.push(address.next());
            }
            let Some((it, (jump, test))) = instruction.and_then(|it| Some((it, control(it)?)))
            else {
                continue;
            };
            match jump {
                _ if is_never_taken(it, test) => {}
                Jump::Relative(Target::Imm(distance)) if it.opcode() != Opcode::Brx => {
                    pending.push(Address::of_word(address.relative(distance).word()).instruction());
                }
                Jump::Popped => {}
                _ => may_jump_anywhere = true,
            }
        }

        let mut extent = Self { reachable: visited.len(), marked: visited.len() };
        let mut address = Address::of_word(visited.len().saturating_sub(1)).instruction();
        while let Some(word) = word(address) {
            extent.marked = address.word() + 1;
            match Instruction::decode(word) {
                Some(it) if it.is_end_marker(address) => break,
                Some(it) if may_jump_anywhere && never_falls_through(it) => {
                    extent.reachable = extent.marked;
                }
                _ => {}
            }
            address = address.next();
        }
        extent
    }
}
