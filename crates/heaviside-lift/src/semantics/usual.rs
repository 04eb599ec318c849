//! A quicker way to the methods of the few instructions that most of a shader is.
//!
//! Each form listed here gets its own inlined copy of its method, from which the compiler drops all
//! that the form and the usual modifiers rule out. One jump chooses both operation and form.

use heaviside_isa::modifiers::{Denormals, Rounding, Scale};
use heaviside_isa::{ByForm, Classifier, Form, Instruction, Opcode, View};

use crate::fault::Lifted;
use crate::lifter::Lifter;

macro_rules! usual_forms {
    ($($opcode:ident [$($form:ident),+])+) => {
        /// The usual forms count from 1, and all others are 0.
        const NUMBERS: ByForm<u8> = {
            let (mut numbers, mut count) = ([[0; _]; _], 0);
            $($(
                count += 1;
                numbers[Opcode::$opcode as usize][Form::$form as usize] = count;
            )+)+
            numbers
        };

        impl Lifter<'_, '_> {
            /// Lifts a word, unless it is not a usual one.
            #[inline(always)]
            pub(crate) fn try_usual(&mut self, Classified { word, number }: Classified) -> Option<Lifted> {
                $($(
                    if number == const { NUMBERS[Opcode::$opcode as usize][Form::$form as usize] } {
                        return self.usual(Instruction::classified(word, Opcode::$opcode, Form::$form));
                    }
                )+)+
                None
            }
        }
    };
}

usual_forms! {
    Fadd [Reg, Cbuf, Imm, Long]
    Fmul [Reg, Cbuf, Imm, Long]
    Ffma [Reg, Cbuf, Imm, RegCbuf, Long]
    Fmnmx [Reg, Imm]
    Mufu [Only]
    Mov [Reg, Cbuf, Long]
}

static USUAL: Classifier<u8> = Classifier::new(&NUMBERS, 0);

/// A word, with the number of its form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Classified {
    pub(crate) word: u64,
    number: u8,
}

impl Classified {
    pub(crate) fn new(word: u64) -> Self {
        Self { word, number: USUAL.class(word) }
    }
}

/// Whether an instruction rounds to nearest, and neither saturates nor sets flags.
macro_rules! is_unmodified {
    ($i:ident) => {
        !($i.sat() | $i.cc()) & ($i.rounding() == Rounding::Nearest)
    };
}

impl Lifter<'_, '_> {
    // Unoptimized copies share no stack slots, and together they would overflow a small stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn usual(&mut self, instruction: Instruction) -> Option<Lifted> {
        let is_ordinary = |it| matches!(it, Ok(Denormals::Keep | Denormals::Ftz));
        match instruction.view() {
            _ if !instruction.is_guarded_by_pt() || self.active_guard().is_some() => {
                return None;
            }
            View::Fadd(i) if is_unmodified!(i) => self.fadd(i),
            View::Fmul(i)
                if is_unmodified!(i)
                    & is_ordinary(i.denormals())
                    & matches!(i.scale(), Ok(Scale::One)) =>
            {
                return Some(self.fmul(i));
            }
            View::Ffma(i) if is_unmodified!(i) & is_ordinary(i.denormals()) => {
                return Some(self.ffma(i));
            }
            View::Fmnmx(i) => self.fmnmx(i),
            View::Mufu(i) => return Some(self.mufu(i)),
            View::Mov(i) => self.mov(i),
            _ => return None,
        }
        Some(Ok(()))
    }
}
