//! What a control instruction does, whatever the state of the token stack.

use heaviside_isa::modifiers::FlagTest;
use heaviside_isa::{Address, Cbuf, Effect, Guard, Instruction, Opcode, Reg, Target, View};
use heaviside_types::{CbufSlot, Error, ErrorKind, Inquiry};

use super::tokens::TokenKind;
use crate::code::Code;
use crate::fault::{Fault, Lifted};

/// A thread takes a branch if both parts hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    pub(crate) guard: Guard,
    pub(crate) test: FlagTest,
}

impl Condition {
    pub(super) fn is_always(self) -> bool {
        self.guard == Guard::ALWAYS && self.test == FlagTest::T
    }

    /// A host culls for itself, so the test for a trivially rejected primitive never holds.
    pub(super) fn is_never(self) -> bool {
        self.guard == Guard::NEVER
            || matches!(self.test, FlagTest::F | FlagTest::CsmTr | FlagTest::FcsmTr)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Transfer {
    /// Pushes a token, and goes on.
    Push(TokenKind, Address),
    /// Pushes a return token for the next instruction, and jumps.
    Call(Address),
    /// Leaves the straight line if the condition holds.
    Leave(Condition, Destination),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Destination {
    Fixed(Address),
    /// The target of the nearest token of this kind.
    Token(TokenKind),
    Computed(Computed),
    /// The end of the thread, by way of this `KIL`.
    Discard,
}

/// The target `origin + register`, or `origin + c[table + register]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Computed {
    pub(super) register: Reg,
    pub(super) table: Option<Cbuf>,
    pub(super) origin: u32,
}

/// Whether this operation is always one for [`transfer`]. A `KIL` is only where it ends its thread.
pub(super) const fn is_control(opcode: Opcode) -> bool {
    matches!(opcode.effect(), Effect::Branches)
}

/// The effect of the control instruction at `address`.
pub(super) fn transfer(
    code: &Code,
    env: &mut Inquiry,
    address: Address,
    instruction: Instruction,
) -> Lifted<Transfer> {
    let here = address.relative(0).0;
    let segment = |env: &mut Inquiry| {
        env.code_address(code.part).wrapping_add(code.offset(Address(0))).wrapping_neg()
    };
    let leave = |test, destination| {
        Transfer::Leave(Condition { guard: instruction.guard(), test }, destination)
    };
    let pop = |test, kind| leave(test, Destination::Token(kind));
    Ok(match instruction.view() {
        View::Ssy(i) => Transfer::Push(TokenKind::Sync, fixed(env, here, i.target())?),
        View::Pbk(i) => Transfer::Push(TokenKind::Break, fixed(env, here, i.target())?),
        View::Pcnt(i) => Transfer::Push(TokenKind::Continue, fixed(env, here, i.target())?),
        View::Pret(i) => Transfer::Push(TokenKind::Return, fixed(env, here, i.target())?),
        View::Plongjmp(i) => Transfer::Push(TokenKind::LongJump, fixed(env, here, i.target())?),
        View::Pexit(i) => Transfer::Push(TokenKind::Exit, fixed(env, here, i.target())?),
        View::Sync(i) => pop(i.condition(), TokenKind::Sync),
        View::Brk(i) => pop(i.condition(), TokenKind::Break),
        View::Cont(i) => pop(i.condition(), TokenKind::Continue),
        View::Ret(i) => pop(i.condition(), TokenKind::Return),
        View::Longjmp(i) => pop(i.condition(), TokenKind::LongJump),
        View::Exit(i) => pop(i.condition(), TokenKind::Exit),
        View::Kil(i) => leave(i.condition(), Destination::Discard),
        View::Cal(i) => Transfer::Call(fixed(env, here, i.target())?),
        View::Bra(i) => leave(i.condition(), Destination::Fixed(fixed(env, here, i.target())?)),
        View::Brx(i) => leave(i.condition(), computed(i.a(), here, i.target())),
        View::Jcal(i) => {
            let origin = segment(env);
            Transfer::Call(fixed(env, origin, i.target())?)
        }
        View::Jmp(i) => {
            let origin = segment(env);
            leave(i.condition(), Destination::Fixed(fixed(env, origin, i.target())?))
        }
        View::Jmx(i) => leave(i.condition(), computed(i.a(), segment(env), i.target())),
        _ => return Err(Error::new(ErrorKind::Internal, "not a control instruction").into()),
    })
}

fn fixed(env: &mut Inquiry, origin: u32, target: Target) -> Lifted<Address> {
    let distance = match target {
        Target::Imm(distance) => distance as u32,
        Target::Cbuf(word) => constant(env, word.buffer, word.offset.into())?,
    };
    landing(origin.wrapping_add(distance))
}

fn computed(register: Reg, origin: u32, target: Target) -> Destination {
    Destination::Computed(match target {
        Target::Imm(distance) => {
            Computed { register, table: None, origin: origin.wrapping_add_signed(distance) }
        }
        Target::Cbuf(table) => Computed { register, table: Some(table), origin },
    })
}

/// The instruction that a jump to `address` runs.
pub(super) fn landing(address: u32) -> Lifted<Address> {
    if address > i32::MAX as u32 {
        return Err(Fault::invalid("a target lies before the start of the code"));
    }
    if !address.is_multiple_of(Address::WORD_BYTES) {
        return Err(Fault::invalid("a target lies inside an instruction"));
    }
    Ok(Address(address).instruction())
}

/// The word that holds a byte of a constant buffer, if there can be one.
pub(super) fn slot_of(buffer: u8, offset: u32) -> Option<CbufSlot> {
    (buffer < CbufSlot::BUFFERS && offset < CbufSlot::BUFFER_BYTES)
        .then(|| CbufSlot::new(buffer, offset as u16 & !3))
}

/// A word that decides control flow, and so must be known now.
pub(super) fn constant(env: &mut Inquiry, buffer: u8, offset: u32) -> Lifted<u32> {
    let slot = slot_of(buffer, offset)
        .ok_or_else(|| Fault::invalid("a branch target lies outside the constant buffers"))?;
    env.constant(slot).ok_or_else(|| {
        Error::new(
            ErrorKind::InvalidState,
            format!("a branch target is in {slot}, which is not known"),
        )
        .into()
    })
}
