//! Random arithmetic instructions, drawn from the encoding table.

use fastrand::Rng;
use heaviside_interp::{GlobalMemory, Kernel};
use heaviside_isa::field::{Bits, Syntax, places};
use heaviside_isa::modifiers::{FloatType, HalfOutput};
use heaviside_isa::{Address, Form, Instruction, Opcode, View, assemble, disassemble};

/// Instructions name the registers below this one, and a pair may reach it.
pub const DATA_REGISTERS: u32 = 8;
/// The constant buffer of their operands, and how many words it has.
pub const OPERAND_BUFFER: u8 = 3;
pub const OPERAND_WORDS: u32 = 16;

/// An input that is likelier than most to show a fault.
pub fn interesting_word(rng: &mut Rng) -> u32 {
    let sign = u32::from(rng.bool()) << 31;
    match rng.u8(..6) {
        0 => rng.u32(..40),
        1 => (1u32 << rng.u8(..32)).wrapping_sub(rng.u32(..2)) ^ sign,
        2 => (rng.f32() * 300.0).to_bits() | sign,
        3 => {
            let exponents = [0, 1, 2, 103, 113, 126, 127, 142, 150, 158, 254, 255];
            let fraction = [0, 1, 0x40_0000, 0x7f_ffff][rng.usize(..4)];
            sign | exponents[rng.usize(..exponents.len())] << 23 | fraction
        }
        _ => rng.u32(..),
    }
}

/// One instruction with an exact result, perhaps guarded, and what makes its NaNs all ones.
pub fn arithmetic(rng: &mut Rng) -> String {
    loop {
        let opcode = Opcode::ALL[rng.usize(..=Opcode::Csetp as usize)];
        if matches!(opcode, Opcode::Mufu | Opcode::S2r | Opcode::Cs2r) {
            continue;
        }
        let mut word = unguarded_word(rng, opcode);
        if is_defined(word) {
            if rng.u8(..4) == 0 {
                word = word & !places::GUARD.mask() | places::GUARD.deposit(rng.u32(..));
            }
            return disassemble(word, Address::ENTRY) + &unify_nans(word);
        }
    }
}

fn unguarded_word(rng: &mut Rng, opcode: Opcode) -> u64 {
    let encoding = opcode.encoding();
    let pattern = encoding.patterns[rng.usize(..encoding.patterns.len())];
    let form = pattern.form;
    let mut word = u64::from(pattern.bits) << 48;
    let mut put = |bits: Bits, code: u32| word = word & !bits.mask() | bits.deposit(code);
    put(places::GUARD, 7);
    // Most modifiers are off in half of the instructions, which reaches the simple paths too.
    let is_plain = rng.bool();
    for field in encoding.fields.iter().filter(|field| field.is_in(form)) {
        let register = if rng.u8(..12) == 0 { 0xff } else { rng.u32(..DATA_REGISTERS) };
        match (field.syntax, form) {
            (Syntax::Reg, _) => put((field.bits)(form), register),
            (Syntax::SourceB(_), Form::Cbuf) | (Syntax::SourceC, Form::RegCbuf) => {
                put(places::CBUF_INDEX, OPERAND_BUFFER.into());
                put(places::CBUF_WORD, rng.u32(..OPERAND_WORDS - 1));
            }
            (Syntax::SourceB(kind), Form::Imm) => {
                let wanted = kind.narrow(interesting_word(rng));
                put(kind.bits(), wanted.unwrap_or(rng.u32(..)));
            }
            (Syntax::SourceB(_), Form::Long) => put(places::LONG_IMMEDIATE, interesting_word(rng)),
            (Syntax::SourceB(_), _) => put(places::register_b(form), register),
            (Syntax::SourceC, Form::Long) => {}
            (Syntax::SourceC, _) => put(places::register_c(form), register),
            (Syntax::RegOrImm { selector, reg, .. }, _) => {
                put(Bits { low: (selector, 1), ..Bits::NONE }, rng.u32(..));
                put(reg, register);
            }
            (Syntax::Pred | Syntax::Guard | Syntax::Unsigned, _) => {
                put((field.bits)(form), rng.u32(..));
            }
            _ if is_plain && rng.u8(..4) != 0 => {}
            _ => put((field.bits)(form), rng.u32(..)),
        }
    }
    word
}

/// Whether the word has no reserved code, and the interpreter accepts it.
fn is_defined(word: u64) -> bool {
    let code = assemble(&format!(".raw {word}; EXIT")).expect("any word can be written raw");
    !disassemble(word, Address::ENTRY).contains('=')
        && Kernel::new(&code).dispatch([1; 3], &mut GlobalMemory::default()).is_ok()
}

/// Which NaN comes out is up to the host, and must not reach an integer instruction.
fn unify_nans(word: u64) -> String {
    let instruction = Instruction::decode(word).expect("it came from the table");
    let of_halves = |output| if output == HalfOutput::F32 { "FSET" } else { "HSET2" };
    let test = match instruction.view() {
        View::Fadd(_) | View::Fmul(_) | View::Ffma(_) | View::Fmnmx(_) => "FSET",
        View::Fswzadd(_) | View::Rro(_) => "FSET",
        View::Dadd(_) | View::Dmul(_) | View::Dfma(_) | View::Dmnmx(_) => "DSET",
        View::Hadd2(i) => of_halves(i.output()),
        View::Hmul2(i) => of_halves(i.output()),
        View::Hfma2(i) => of_halves(i.output()),
        View::F2f(i) if i.to() == Ok(FloatType::F64) => "DSET",
        View::F2f(i) if i.to() == Ok(FloatType::F32) => "FSET",
        View::F2f(_) => "HSET2",
        _ => return String::new(),
    };
    let mut written = instruction.writes().registers().peekable();
    let Some(&first) = written.peek() else { return String::new() };
    let unify = written.map(|register| format!("; LOP.OR {register}, {register}, R25"));
    format!("; {test}.NAN.AND R25, {first}, {first}, PT{}", unify.collect::<String>())
}
