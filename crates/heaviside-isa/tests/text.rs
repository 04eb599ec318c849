//! The disassembler and the assembler, against each other and against known words.

use heaviside_isa::{
    Address, Assembly, Extent, LabelledListing, Listing, Opcode, Script, assemble, assemble_one,
    disassemble,
};
use proptest::prelude::*;

/// Words of every form. Masking makes defaults and all-ones fields likely.
fn instruction_words() -> impl Strategy<Value = u64> {
    let patterns: Vec<_> = Opcode::ALL.iter().flat_map(|op| op.encoding().patterns).collect();
    let fields = any::<[u64; 3]>()
        .prop_flat_map(|[a, b, c]| prop::sample::select(vec![a, a & b & c, a | b | c]));
    (prop::sample::select(patterns), fields).prop_map(|(pattern, fields)| {
        fields & !(u64::from(pattern.mask) << 48) | u64::from(pattern.bits) << 48
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30_000, failure_persistence: None, ..<_>::default() })]

    #[test]
    fn a_disassembly_assembles_to_its_word(
        word in prop_oneof![9 => instruction_words(), 1 => any::<u64>()],
        index in 0..1usize << 20,
    ) {
        let address = Address::of_word(index).instruction();
        let text = disassemble(word, address);
        let recased = if index % 2 == 0 { text.to_uppercase() } else { text.to_lowercase() };
        for text in [text, recased] {
            prop_assert_eq!(assemble_one(&text, address), Ok(word), "{}", text);
        }
    }

    #[test]
    fn damaged_text_never_panics(word in instruction_words(), at: usize, junk in "[-|~.,\\[\\]{}=é 0]{0,2}") {
        let mut text = disassemble(word, Address::ENTRY);
        let at = at % text.len();
        text.replace_range(at..=at, &junk);
        if let Err(error) = assemble(&text) {
            prop_assert_eq!(error.line, 1);
        }
    }
}

#[test]
fn known_words_have_their_usual_text() {
    for (word, text) in [
        (0xf0c8_0000_0217_0000, "S2R R0, SR_TID.X"),
        (0x4c10_8000_0c47_0102, "IADD R2.CC, R1, c[0x0][0x310]"),
        (0xeed6_2000_0007_0204, "LDG.E.128 R4, [R2]"),
        (0x0100_0000_0017_f008, "MOV32I R8, 0x1"),
        (0x3858_103f_8007_0e0e, "FADD.FTZ R14, R14, 1"),
        (0x3958_2040_0007_0100, "FADD R0, R1, -2 .NEG"),
        (0xe003_ff87_cff7_ff14, "IPA.PASS R20, a[0x7c]"),
        (0xf0a8_1b80_0007_0000, "BAR.SYNC 0x0"),
        (0x50b0_0000_0007_0f00, "NOP"),
        (0xe300_0000_0008_000d, "@!P0 EXIT CC.NEU"),
        (0xe240_0fff_ff87_000f, "BRA 0x8"),
        (0x5080_0000_0097_0100, "MUFU.function=9 R0, R1"),
        (0x50b0_0000_0007_0f01, "NOP {0x1}"),
        (u64::MAX, ".raw 0xffffffffffffffff"),
    ] {
        assert_eq!(disassemble(word, Address::ENTRY), text);
        assert_eq!(assemble_one(text, Address::ENTRY), Ok(word));
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (other, usual) in [
        ("fadd.sat.rn.ftz r0, |r1|, 1.50;", "FADD.FTZ.SAT R0, |R1|, 1.5"),
        ("LOP.AND PT, R0, R1, 0XfF", "LOP.AND R0, R1, 0xff"),
        ("LDC.32 R0, c[1][RZ + 8]", "LDC R0, c[0x1][0x8]"),
        ("HADD2_32I R0, R1.H1_H0, 0.5, -INF", "HADD2_32I R0, R1, 0.5, -INF"),
        ("TEXS.DC.LZ RZ, R0, R2, R4, 8, 2D, R", "TEXS.LZ.DC RZ, R0, R2, R4, 0x8, 2D, R"),
        ("TLD4.B.R PT, R0, R2, R4, 0, 2D, 15", "TLD4.R.B R0, R2, R4, 0x0, 2D, 0xf"),
        ("XMAD.U16.U16 R0, R1.H0, R2.H1, RZ", "XMAD R0, R1, R2.H1, RZ"),
    ] {
        let word = assemble_one(other, Address::ENTRY).unwrap();
        assert_eq!(disassemble(word, Address::ENTRY), usual);
    }
}

#[test]
fn a_program_gets_scheduling_words_and_an_end_marker() {
    let text = "\u{feff}SSY join // a: b; c\r\n@P0 SYNC; SYNC\r\njoin: /* d */ EXIT\r\n";
    let Assembly { words, labels } = Assembly::parse(text).unwrap();
    assert_eq!(assemble(&text.replace("\r\n", "\r")).as_ref(), Ok(&words));
    assert_eq!(labels["join"], Address(0x20));
    assert_eq!(words[1], 0xe290_0000_0100_0000);
    assert_eq!(words[5..], [0xe300_0000_0007_000f, 0xe240_0fff_ff87_000f, 0x50b0_0000_0007_0f00]);
    assert_eq!(assemble(&Listing(&words).to_string()), Ok(words));
}

#[test]
fn errors_name_the_line_the_column_and_the_fault() {
    for (text, column, message) in [
        ("/* é */ NOP; @P0  MOV R0,  Q1 // b", 28, "expected a register, found `Q1`"),
        ("next: FADD R0, R1", 18, "the instruction lacks its `b`"),
        ("@P9 EXIT", 1, "expected a predicate, found `P9`"),
        (".RAW zero", 6, "`zero` is not a 64-bit number"),
        ("N\0O\0P\0", 1, "this is UTF-16, or no text: save it as UTF-8"),
        ("FROB R0", 1, "unknown instruction `FROB`"),
        ("BRA nowhere", 5, "unknown label `nowhere`"),
        ("top: NOP", 1, "`top` is defined twice"),
        ("FADD R0, R1, 0.1", 14, "the immediate cannot hold `0.1`"),
        ("FADD.X R0, R1, R2", 5, "unexpected modifier `.X`"),
        ("FMUL R0, |R1|, R2", 10, "`R1` cannot take `.ABS` here"),
        ("MOV R0, c[0][2]", 9, "the offset must be a multiple of 4"),
        ("IADD R0, -R1, -R2", 1, "only one operand can be negated"),
        ("@P0 SSY top", 1, "this takes no guard"),
    ] {
        let error = assemble(&format!("top:\n\n{text}")).unwrap_err();
        assert_eq!((error.line, error.column, error.message.as_str()), (3, column, message));
    }
}

#[test]
fn labels_keep_each_form_of_a_target() {
    let text = "BRA 0x20; BRA 0x28; JMP 0x1030; BRA 0x0; BRX R0, 0x0; BRA 0x4000";
    let code = assemble(text).unwrap();
    let listing = LabelledListing::new(&code, 0x1000).to_string();
    for part in ["BRA L_0028;", "BRA L_0028.PAST;", "JMP L_0030;", "BRX R0, 0x0;", "BRA 0x4000;"] {
        assert!(listing.contains(part), "{part} in {listing}");
    }
    let script = Script::new(&listing.replace("L_0028:", "l_0028:"));
    let statements: Result<Vec<_>, _> = script.statements().collect();
    assert_eq!(Assembly::of(&statements.unwrap(), 0x1000).unwrap().words, code);
}

#[test]
fn a_program_reaches_as_far_as_its_paths() {
    for (text, last) in [
        ("@P0 EXIT; NOP; EXIT; NOP", 0x18),
        ("CAL routine; EXIT; NOP; routine: RET; NOP", 0x28),
        ("@!PT BRA dead; EXIT; dead: EXIT", 0x10),
        ("BRX R0, 0x0; EXIT; EXIT; NOP", 0x18),
        ("BRA 0x4000; EXIT", 0x8),
    ] {
        let code = assemble(text).unwrap();
        let words = Address(last).word() + 1;
        // Neither the place at which a copy is cut counts, nor what follows its end marker.
        for copy in [code[..words].to_vec(), code.repeat(2)] {
            assert_eq!(Extent::of(|index| copy.get(index).copied()).reachable, words, "{text}");
        }
    }
}
