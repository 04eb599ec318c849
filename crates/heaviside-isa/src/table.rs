//! Every encoding. The `row` module explains the notation.

use crate::field::*;
use crate::modifiers::*;
use crate::{Effect, Encoding, Form, Instruction, Pattern, Writes};

/// The second operand of a video instruction: a register, or 16 immediate bits that overlap the
/// selector of its part and keep only that part's sign.
type VideoB = RegOrImm<50, false, 20, 20, 16>;

encodings! {
    // 32-bit floats.

    /// Adds.
    Fadd "FADD" Pure [
        Reg 0x5c58/0xfff8, Cbuf 0x4c58/0xfff8, Imm 0x3858/0xfef8, Long 0x0800/0xfc00
    ] {
        ftz: Flag = 44 | Long 55, rounding: Rounding = 39 | Long _, sat: Flag = 50 | Long _,
        d: Dst = 0, cc: SetsFlags = 47 | Long 52, neg_a: Neg = 48 | Long 56,
        abs_a: Abs = 46 | Long 54, a: Src = 8, neg_b: Neg = 45 | Long 53,
        abs_b: Abs = 49 | Long 57, b: FloatB,
    }
    /// Multiplies.
    Fmul "FMUL" Pure [
        Reg 0x5c68/0xfff8, Cbuf 0x4c68/0xfff8, Imm 0x3868/0xfef8, Long 0x1e00/0xff00
    ] {
        denormals: Denormals = 44 | Long 53, scale: Scale = 41 | Long _,
        rounding: Rounding = 39 | Long _, sat: Flag = 50 | Long 55, d: Dst = 0,
        cc: SetsFlags = 47 | Long 52, a: Src = 8, neg_b: Neg = 48 | Long _, b: FloatB,
    }
    /// Multiplies and adds, rounding once.
    Ffma "FFMA" Pure [
        Reg 0x5980/0xff80, Cbuf 0x4980/0xff80, Imm 0x3280/0xfe80, RegCbuf 0x5180/0xff80,
        Long 0x0c00/0xfc00
    ] {
        denormals: Denormals = 53, rounding: Rounding = 51 | Long _, sat: Flag = 50 | Long 55,
        d: Dst = 0, cc: SetsFlags = 47 | Long 52, neg_a: Neg = _ | Long 56, a: Src = 8,
        neg_b: Neg = 48 | Long _, b: FloatB, neg_c: Neg = 49 | Long 57, c: SourceC,
    }
    /// The minimum if the predicate holds, else the maximum. A NaN loses to a number.
    Fmnmx "FMNMX" Pure [Reg 0x5c60/0xfff8, Cbuf 0x4c60/0xfff8, Imm 0x3860/0xfef8] {
        ftz: Flag = 44, d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 48, abs_a: Abs = 46,
        a: Src = 8, neg_b: Neg = 45, abs_b: Abs = 49, b: FloatB, min: SrcPred = 39,
    }
    /// Compares into a register: all ones, or 1.0 with `bf`.
    Fset "FSET" Pure [Reg 0x5800/0xff00, Cbuf 0x4800/0xff00, Imm 0x3000/0xfe00] {
        bf: Flag = 52, compare: FloatCompare = 48, ftz: Flag = 55, combine: BoolOp = 45,
        d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 43, abs_a: Abs = 54, a: Src = 8,
        neg_b: Neg = 53, abs_b: Abs = 44, b: FloatB, with: SrcPred = 39,
    }
    /// Compares into `p`, and puts the opposite comparison into `q`.
    Fsetp "FSETP" Pure [Reg 0x5bb0/0xfff0, Cbuf 0x4bb0/0xfff0, Imm 0x36b0/0xfef0] {
        compare: FloatCompare = 48, ftz: Flag = 47, combine: BoolOp = 45, p: DstPred = 3,
        q: DstPred = 0, neg_a: Neg = 43, abs_a: Abs = 7, a: Src = 8, neg_b: Neg = 6,
        abs_b: Abs = 44, b: FloatB, with: SrcPred = 39,
    }
    /// Picks `a` if `c` compares with zero, else `b`.
    Fcmp "FCMP" Pure [
        Reg 0x5ba0/0xfff0, Cbuf 0x4ba0/0xfff0, Imm 0x36a0/0xfef0, RegCbuf 0x53a0/0xfff0
    ] {
        compare: FloatCompare = 48, ftz: Flag = 47, d: Dst = 0, a: Src = 8, b: FloatB, c: SourceC,
    }
    /// Tests whether a division needs the slow path.
    Fchk "FCHK" Pure [Reg 0x5c88/0xfff8, Cbuf 0x4c88/0xfff8, Imm 0x3888/0xfef8] {
        check: Check = 39, p: DstPred = 3, neg_a: Neg = 48, abs_a: Abs = 46, a: Src = 8,
        neg_b: Neg = 45, abs_b: Abs = 49, b: FloatB,
    }
    /// Adds with signs that depend on the lane's place in its quad.
    Fswzadd "FSWZADD" ReadsLanes [Only 0x50f8/0xfff8] {
        ftz: Flag = 44, rounding: Rounding = 39, ndv: Flag = 38, d: Dst = 0, cc: SetsFlags = 47,
        a: Src = 8, b: Src = 20, signs: Uint<8> = 28,
    }
    /// Reduces an argument for `MUFU`.
    Rro "RRO" Pure [Reg 0x5c90/0xfff8, Cbuf 0x4c90/0xfff8, Imm 0x3890/0xfef8] {
        exponential: ForExponential = 39, d: Dst = 0, neg_b: Neg = 45, abs_b: Abs = 49, b: FloatB,
    }
    /// Approximates a function.
    Mufu "MUFU" Pure [Only 0x5080/0xfff8] {
        function: Function = 20, sat: Flag = 50, d: Dst = 0, neg_a: Neg = 48, abs_a: Abs = 46,
        a: Src = 8,
    }

    // 64-bit floats.

    /// Adds.
    Dadd "DADD" Pure [Reg 0x5c70/0xfff8, Cbuf 0x4c70/0xfff8, Imm 0x3870/0xfef8] {
        rounding: Rounding = 39, d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 48, abs_a: Abs = 46,
        a: Src = 8, neg_b: Neg = 45, abs_b: Abs = 49, b: DoubleB,
    }
    /// Multiplies.
    Dmul "DMUL" Pure [Reg 0x5c80/0xfff8, Cbuf 0x4c80/0xfff8, Imm 0x3880/0xfef8] {
        rounding: Rounding = 39, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, neg_b: Neg = 48,
        b: DoubleB,
    }
    /// Multiplies and adds, rounding once.
    Dfma "DFMA" Pure [
        Reg 0x5b70/0xfff0, Cbuf 0x4b70/0xfff0, Imm 0x3670/0xfef0, RegCbuf 0x5370/0xfff0
    ] {
        rounding: Rounding = 50, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, neg_b: Neg = 48,
        b: DoubleB, neg_c: Neg = 49, c: SourceC,
    }
    /// The minimum if the predicate holds, else the maximum.
    Dmnmx "DMNMX" Pure [Reg 0x5c50/0xfff8, Cbuf 0x4c50/0xfff8, Imm 0x3850/0xfef8] {
        d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 48, abs_a: Abs = 46, a: Src = 8,
        neg_b: Neg = 45, abs_b: Abs = 49, b: DoubleB, min: SrcPred = 39,
    }
    /// Compares into a register.
    Dset "DSET" Pure [Reg 0x5900/0xff80, Cbuf 0x4900/0xff80, Imm 0x3200/0xfe80] {
        bf: Flag = 52, compare: FloatCompare = 48, combine: BoolOp = 45, d: Dst = 0,
        cc: SetsFlags = 47, neg_a: Neg = 43, abs_a: Abs = 54, a: Src = 8, neg_b: Neg = 53,
        abs_b: Abs = 44, b: DoubleB, with: SrcPred = 39,
    }
    /// Compares into predicates.
    Dsetp "DSETP" Pure [Reg 0x5b80/0xfff0, Cbuf 0x4b80/0xfff0, Imm 0x3680/0xfef0] {
        compare: FloatCompare = 48, combine: BoolOp = 45, p: DstPred = 3, q: DstPred = 0,
        neg_a: Neg = 43, abs_a: Abs = 7, a: Src = 8, neg_b: Neg = 6, abs_b: Abs = 44, b: DoubleB,
        with: SrcPred = 39,
    }

    // Packed halves.

    /// Adds two pairs.
    Hadd2 "HADD2" Pure [
        Reg 0x5d10/0xfff8, Cbuf 0x7a80/0xfe80, Imm 0x7a00/0xfe80, Long 0x2c00/0xfe00
    ] {
        output: HalfOutput = 49 | Long _, ftz: Flag = 39 | Long 55, sat: Flag = 52 | Reg 32,
        d: Dst = 0, neg_a: Neg = 43 | Long 56, abs_a: Abs = 44 | Long _, a: Src = 8,
        swizzle_a: HalfSwizzle = 47 | Long 53, neg_b: Neg = _ | Reg 31 | Cbuf 56,
        abs_b: Abs = _ | Reg 30 | Cbuf 54, b: HalfB, swizzle_b: HalfSwizzle = _ | Reg 28,
    }
    /// Multiplies two pairs.
    Hmul2 "HMUL2" Pure [
        Reg 0x5d08/0xfff8, Cbuf 0x7880/0xfe80, Imm 0x7800/0xfe80, Long 0x2a00/0xfe00
    ] {
        output: HalfOutput = 49 | Long _, denormals: Denormals = 39 | Long 55,
        sat: Flag = 52 | Reg 32, d: Dst = 0, neg_a: Neg = 43 | Reg _ | Long _,
        abs_a: Abs = 44 | Long _, a: Src = 8, swizzle_a: HalfSwizzle = 47 | Long 53,
        neg_b: Neg = _ | Reg 31, abs_b: Abs = _ | Reg 30 | Cbuf 54, b: HalfB,
        swizzle_b: HalfSwizzle = _ | Reg 28,
    }
    /// Multiplies and adds pairs, rounding once.
    Hfma2 "HFMA2" Pure [
        Reg 0x5d00/0xfff8, Cbuf 0x7080/0xf880, Imm 0x7000/0xf880, RegCbuf 0x6080/0xf880,
        Long 0x2800/0xfe00
    ] {
        output: HalfOutput = 49 | Long _, denormals: Denormals = 57 | Reg 37 | Long 55,
        sat: Flag = 52 | Reg 32 | Long _, d: Dst = 0, a: Src = 8,
        swizzle_a: HalfSwizzle = 47 | Long 53, neg_b: Neg = _ | Reg 31 | Cbuf 56 | RegCbuf 56,
        b: HalfB, swizzle_b: HalfSwizzle = _ | Reg 28 | RegCbuf 53,
        neg_c: Neg = 51 | Reg 30 | Long 52, c: SourceC,
        swizzle_c: HalfSwizzle = 53 | Reg 35 | RegCbuf _ | Long _,
    }
    /// Compares two pairs into the halves of a register.
    Hset2 "HSET2" Pure [Reg 0x5d18/0xfff8, Cbuf 0x7c80/0xfe80, Imm 0x7c00/0xfe80] {
        bf: Flag = 53 | Reg 49, compare: FloatCompare = 49 | Reg 35, ftz: Flag = 54 | Reg 50,
        combine: BoolOp = 45, d: Dst = 0, neg_a: Neg = 43, abs_a: Abs = 44, a: Src = 8,
        swizzle_a: HalfSwizzle = 47, neg_b: Neg = _ | Reg 31 | Cbuf 56, abs_b: Abs = _ | Reg 30,
        b: HalfB, swizzle_b: HalfSwizzle = _ | Reg 28, with: SrcPred = 39,
    }
    /// Compares two pairs into two predicates, or with `h_and` into their conjunction and its opposite.
    Hsetp2 "HSETP2" Pure [Reg 0x5d20/0xfff8, Cbuf 0x7e80/0xfe80, Imm 0x7e00/0xfe80] {
        compare: FloatCompare = 49 | Reg 35, h_and: Flag = 53 | Reg 49, ftz: Flag = 6,
        combine: BoolOp = 45, p: DstPred = 3, q: DstPred = 0, neg_a: Neg = 43, abs_a: Abs = 44,
        a: Src = 8, swizzle_a: HalfSwizzle = 47, neg_b: Neg = _ | Reg 31 | Cbuf 56,
        abs_b: Abs = _ | Reg 30 | Cbuf 54, b: HalfB, swizzle_b: HalfSwizzle = _ | Reg 28,
        with: SrcPred = 39,
    }

    // Conversions.

    /// Converts or rounds a float.
    F2f "F2F" Pure [Reg 0x5ca8/0xfff8, Cbuf 0x4ca8/0xfff8, Imm 0x38a8/0xfef8] {
        ftz: Flag = 44, to: FloatType = 8, from: FloatType = 10,
        rounding: ConvertRounding = (39, 2, 42), sat: Flag = 50, d: Dst = 0, cc: SetsFlags = 47,
        neg_b: Neg = 45, abs_b: Abs = 49, b: FloatB, high: HighHalf = 41,
    }
    /// Converts a float to an integer, saturating.
    F2i "F2I" Pure [Reg 0x5cb0/0xfff8, Cbuf 0x4cb0/0xfff8, Imm 0x38b0/0xfef8] {
        ftz: Flag = 44, to: IntType = (8, 2, 12), from: FloatType = 10, rounding: IntRounding = 39,
        d: Dst = 0, cc: SetsFlags = 47, neg_b: Neg = 45, abs_b: Abs = 49, b: FloatB,
        high: HighHalf = 41,
    }
    /// Converts an integer to a float.
    I2f "I2F" Pure [Reg 0x5cb8/0xfff8, Cbuf 0x4cb8/0xfff8, Imm 0x38b8/0xfef8] {
        to: FloatType = 8, from: IntType = (10, 2, 13), rounding: Rounding = 39, d: Dst = 0,
        cc: SetsFlags = 47, neg_b: Neg = 45, abs_b: Abs = 49, b: IntB, byte: Byte = 41,
    }
    /// Converts between integers.
    I2i "I2I" Pure [Reg 0x5ce0/0xfff8, Cbuf 0x4ce0/0xfff8, Imm 0x38e0/0xfef8] {
        to: IntType = (8, 2, 12), from: IntType = (10, 2, 13), sat: Flag = 50, d: Dst = 0,
        cc: SetsFlags = 47, neg_b: Neg = 45, abs_b: Abs = 49, b: IntB, byte: Byte = 41,
    }

    // Integer arithmetic.

    /// Adds, with the carry flag if `x`.
    Iadd "IADD" Pure [
        Reg 0x5c10/0xfff8, Cbuf 0x4c10/0xfff8, Imm 0x3810/0xfef8, Long 0x1c00/0xfe00
    ] {
        po: PlusOne = 48 | Long 55, sat: Flag = 50 | Long 54, x: Flag = 43 | Long 53, d: Dst = 0,
        cc: SetsFlags = 47 | Long 52, neg_a: Neg = 49 | Long 56, a: Src = 8,
        neg_b: Neg = 48 | Long 55, b: IntB,
    }
    /// Adds three operands.
    Iadd3 "IADD3" Pure [Reg 0x5cc0/0xfff0, Cbuf 0x4cc0/0xfff0, Imm 0x38c0/0xfef0] {
        shift: SumShift = _ | Reg 37, x: Flag = 48, d: Dst = 0, cc: SetsFlags = 47,
        neg_a: Neg = 51, a: Src = 8, part_a: Part = _ | Reg 35, neg_b: Neg = 50, b: IntB,
        part_b: Part = _ | Reg 33, neg_c: Neg = 49, c: Src = 39, part_c: Part = _ | Reg 31,
    }
    /// Shifts `a` left and adds.
    Iscadd "ISCADD" Pure [
        Reg 0x5c18/0xfff8, Cbuf 0x4c18/0xfff8, Imm 0x3818/0xfef8, Long 0x1400/0xfc00
    ] {
        po: PlusOne = 48 | Long _, d: Dst = 0, cc: SetsFlags = 47 | Long 52,
        neg_a: Neg = 49 | Long _, a: Src = 8, neg_b: Neg = 48 | Long _, b: IntB,
        shift: Uint<5> = 39 | Long 53,
    }
    /// The low word of an address: `a` shifted left, plus `b`.
    Lea "LEA" Pure [Reg 0x5bd0/0xfff8, Cbuf 0x4bd0/0xfff8, Imm 0x36d0/0xfef8] {
        lo: SaysLow, x: Flag = 46, p: DstPred = 48 => "PT", d: Dst = 0, cc: SetsFlags = 47,
        neg_a: Neg = 45, a: Src = 8, b: IntB, shift: Uint<5> = 39,
    }
    /// The high word of an address: that of `c:a` shifted left, plus `b`.
    LeaHi "LEA.HI" Pure [Reg 0x5bd8/0xfff8, Cbuf 0x1800/0xfc00] {
        x: Flag = 38 | Cbuf 57, p: DstPred = 48 => "PT", d: Dst = 0, cc: SetsFlags = 47,
        neg_a: Neg = 37 | Cbuf 56, a: Src = 8, b: IntB, c: Src = 39, shift: Uint<5> = 28 | Cbuf 51,
    }
    /// Multiplies.
    Imul "IMUL" Pure [
        Reg 0x5c38/0xfff8, Cbuf 0x4c38/0xfff8, Imm 0x3838/0xfef8, Long 0x1f00/0xff00
    ] {
        signed_a: Signed32 = 40 | Long 54 => "S32", signed_b: Signed32 = 41 | Long 55 => "S32",
        hi: Flag = 39 | Long 53, d: Dst = 0, cc: SetsFlags = 47 | Long 52, a: Src = 8, b: IntB,
    }
    /// Multiplies and adds.
    Imad "IMAD" Pure [
        Reg 0x5a00/0xff80, Cbuf 0x4a00/0xff80, Imm 0x3400/0xfe80, RegCbuf 0x5200/0xff80,
        Long 0x1000/0xfc00
    ] {
        signed_a: Signed32 = 48 | Long 54 => "S32", signed_b: Signed32 = 53 | Long 57 => "S32",
        hi: Flag = 54 | Long 53, po: PlusOne = 51 | Long 55, sat: Flag = 50 | Long _,
        x: Flag = 49 | Long _, d: Dst = 0, cc: SetsFlags = 47 | Long 52, neg_a: Neg = 52 | Long 56,
        a: Src = 8, b: IntB, neg_c: Neg = 51 | Long 55, c: SourceC,
    }
    /// Multiplies and adds parts of its operands.
    Imadsp "IMADSP" Pure [
        Reg 0x5a80/0xff80, Cbuf 0x4a80/0xff80, Imm 0x3480/0xfe80, RegCbuf 0x5280/0xff80
    ] {
        part_a: SpecialPart = 48, part_b: SpecialFactor = 53, part_c: SpecialPart = (48, 1, 51),
        d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB, c: SourceC,
    }
    /// Multiplies 16-bit halves and adds.
    Xmad "XMAD" Pure [
        Reg 0x5b00/0xffc0, Cbuf 0x4e00/0xfe00, Imm 0x3600/0xfec0, RegCbuf 0x5100/0xff80
    ] {
        signed_a: Signed16 = 48 => "U16", signed_b: Signed16 = 49 => "U16",
        psl: Flag = 36 | Cbuf 55 | RegCbuf _,
        addend: XmadAddend = 50 | Cbuf (50, 2) | RegCbuf (50, 2),
        mrg: Flag = 37 | Cbuf 56 | RegCbuf _, x: Flag = 38 | Cbuf 54 | RegCbuf 54, d: Dst = 0,
        cc: SetsFlags = 47, a: Src = 8, high_a: HighHalf = 53, b: ShortB<16>,
        high_b: HighHalf = 52 | Reg 35 | Imm _, c: SourceC,
    }
    /// The dot product of packed integers, plus `c`.
    Idp "IDP" Pure [Reg 0x53f8/0xfff8, Cbuf 0x53d8/0xfff8] {
        pairs: Pairs = 48, hi: Flag = 50, signed_a: Signed8 = 49, signed_b: Signed8 = 47,
        d: Dst = 0, a: Src = 8, b: IntB, c: Src = 39,
    }
    /// The minimum if the predicate holds, else the maximum.
    Imnmx "IMNMX" Pure [Reg 0x5c20/0xfff8, Cbuf 0x4c20/0xfff8, Imm 0x3820/0xfef8] {
        signed: Signed = 48, part: WidePart = 43, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8,
        b: IntB, min: SrcPred = 39,
    }
    /// Compares into a register. With `x`, the flags hold the comparison of the lower words.
    Iset "ISET" Pure [Reg 0x5b50/0xfff0, Cbuf 0x4b50/0xfff0, Imm 0x3650/0xfef0] {
        bf: Flag = 44, compare: IntCompare = 49, signed: Signed = 48, x: Flag = 43,
        combine: BoolOp = 45, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB,
        with: SrcPred = 39,
    }
    /// Compares into predicates.
    Isetp "ISETP" Pure [Reg 0x5b60/0xfff0, Cbuf 0x4b60/0xfff0, Imm 0x3660/0xfef0] {
        compare: IntCompare = 49, signed: Signed = 48, x: Flag = 43, combine: BoolOp = 45,
        p: DstPred = 3, q: DstPred = 0, a: Src = 8, b: IntB, with: SrcPred = 39,
    }
    /// Picks `a` if `c` compares with zero, else `b`.
    Icmp "ICMP" Pure [
        Reg 0x5b40/0xfff0, Cbuf 0x4b40/0xfff0, Imm 0x3640/0xfef0, RegCbuf 0x5340/0xfff0
    ] {
        compare: IntCompare = 49, signed: Signed = 48, d: Dst = 0, a: Src = 8, b: IntB, c: SourceC,
    }

    // Bits.

    /// A logical operation.
    Lop "LOP" Pure [Reg 0x5c40/0xfff8, Cbuf 0x4c40/0xfff8, Imm 0x3840/0xfef8, Long 0x0400/0xfc00] {
        op: LogicOp = 41 | Long 53, x: Flag = 43 | Long 57, test: ResultTest = 44 | Long _,
        p: DstPred = 48 | Long _ => "PT", d: Dst = 0, cc: SetsFlags = 47 | Long 52,
        not_a: Not = 39 | Long 55, a: Src = 8, not_b: Not = 40 | Long 56, b: IntB,
    }
    /// Any logical function of three operands, as a truth table.
    Lop3 "LOP3.LUT" Pure [Reg 0x5be0/0xfff8, Cbuf 0x0200/0xfe00, Imm 0x3c00/0xfc00] {
        x: Flag = 38 | Cbuf 56 | Imm 57, test: ResultTest = _ | Reg 36,
        p: DstPred = _ | Reg 48 => "PT", d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB,
        c: Src = 39, table: Uint<8> = 48 | Reg 28,
    }
    /// Shifts left. With `w` the count wraps at 32; otherwise it saturates.
    Shl "SHL" Pure [Reg 0x5c48/0xfff8, Cbuf 0x4c48/0xfff8, Imm 0x3848/0xfef8] {
        w: Flag = 39, x: Flag = 43, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB,
    }
    /// Shifts right, after reversing the bits if `brev`.
    Shr "SHR" Pure [Reg 0x5c28/0xfff8, Cbuf 0x4c28/0xfff8, Imm 0x3828/0xfef8] {
        signed: Signed = 48, w: Flag = 39, chain: ShiftChain = 43, brev: Flag = 40, d: Dst = 0,
        cc: SetsFlags = 47, a: Src = 8, b: IntB,
    }
    /// The high word of `c:a` shifted left.
    ShfL "SHF.L" Pure [Reg 0x5bf8/0xfff8, Imm 0x36f8/0xfef8] {
        w: Flag = 50, kind: FunnelType = 37, chain: ShiftChain = 48, d: Dst = 0,
        cc: SetsFlags = 47, a: Src = 8, b: ShortB<6>, c: Src = 39,
    }
    /// The low word of `c:a` shifted right.
    ShfR "SHF.R" Pure [Reg 0x5cf8/0xfff8, Imm 0x38f8/0xfef8] {
        w: Flag = 50, kind: FunnelType = 37, chain: ShiftChain = 48, d: Dst = 0,
        cc: SetsFlags = 47, a: Src = 8, b: ShortB<6>, c: Src = 39,
    }
    /// Extracts the field whose start and length are the low two bytes of `b`.
    Bfe "BFE" Pure [Reg 0x5c00/0xfff8, Cbuf 0x4c00/0xfff8, Imm 0x3800/0xfef8] {
        signed: Signed = 48, brev: Flag = 40, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB,
    }
    /// Inserts `a` into `c`, as such a field.
    Bfi "BFI" Pure [
        Reg 0x5bf0/0xfff8, Cbuf 0x4bf0/0xfff8, Imm 0x36f0/0xfef8, RegCbuf 0x53f0/0xfff8
    ] {
        d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: IntB, c: SourceC,
    }
    /// Finds the highest bit that is set, or that differs from the sign.
    Flo "FLO" Pure [Reg 0x5c30/0xfff8, Cbuf 0x4c30/0xfff8, Imm 0x3830/0xfef8] {
        signed: Signed = 48, sh: Flag = 41, d: Dst = 0, cc: SetsFlags = 47, not_b: Not = 40,
        b: IntB,
    }
    /// Counts set bits.
    Popc "POPC" Pure [Reg 0x5c08/0xfff8, Cbuf 0x4c08/0xfff8, Imm 0x3808/0xfef8] {
        d: Dst = 0, not_b: Not = 40, b: IntB,
    }
    /// Picks four of the eight bytes of `c:a`.
    Prmt "PRMT" Pure [
        Reg 0x5bc0/0xfff0, Cbuf 0x4bc0/0xfff0, Imm 0x36c0/0xfef0, RegCbuf 0x53c0/0xfff0
    ] {
        mode: PermuteMode = 48, d: Dst = 0, a: Src = 8, b: IntB, c: SourceC,
    }

    // Video.

    /// Adds parts of its operands.
    Vadd "VADD" Pure [Only 0x2000/0xfc00] {
        signed: SignedResult = 54, part_a: VideoPart = (36, 3, 48),
        part_b: VideoPart = (28, 3, 49), po: PlusOne = 56, sat: Flag = 55,
        combine: VideoCombine = 51, d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 57, a: Src = 8,
        neg_b: Neg = 56, b: VideoB, c: Src = 39,
    }
    /// The distance between parts of its operands.
    Vabsdiff "VABSDIFF" Pure [Only 0x5400/0xff00] {
        signed: SignedResult = 54, part_a: VideoPart = (36, 3, 48),
        part_b: VideoPart = (28, 3, 49), sat: Flag = 55, combine: VideoCombine = 51, d: Dst = 0,
        cc: SetsFlags = 47, a: Src = 8, b: VideoB, c: Src = 39,
    }
    /// The distances between four pairs of bytes.
    Vabsdiff4 "VABSDIFF4" Pure [Only 0x5000/0xff80] {
        signed: SignedResult = 38, signed_a: Signed8 = 48, signed_b: Signed8 = 49, sat: Flag = 50,
        combine: QuadCombine = 53, lanes: QuadLanes = (51, 2, 36), d: Dst = 0, cc: SetsFlags = 47,
        a: Src = 8, select_a: QuadSelectA = 32, b: Src = 20, select_b: QuadSelectB = 28,
        c: Src = 39,
    }
    /// The minimum or maximum of parts of its operands.
    Vmnmx "VMNMX" Pure [Only 0x3a00/0xfe00] {
        signed: SignedResult = 54, part_a: VideoPart = (36, 3, 48),
        part_b: VideoPart = (28, 3, 49), max: Maximum = 56, sat: Flag = 55,
        combine: VideoCombine = 51, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: VideoB,
        c: Src = 39,
    }
    /// Multiplies parts of its operands, and adds.
    Vmad "VMAD" Pure [Only 0x5f00/0xff00] {
        part_a: VideoPart = (36, 3, 48), part_b: VideoPart = (28, 3, 49), po: PlusOne = 53,
        scale: VideoScale = 51, sat: Flag = 55, d: Dst = 0, cc: SetsFlags = 47, neg_a: Neg = 54,
        a: Src = 8, b: VideoB, neg_c: Neg = 53, c: Src = 39,
    }
    /// Shifts a part of `a` left.
    Vshl "VSHL" Pure [Only 0x5700/0xff00] {
        signed: SignedResult = 54, part_a: VideoPart = (36, 3, 48), part_b: VideoPart = (28, 3),
        w: Flag = 49, sat: Flag = 55, combine: VideoCombine = 51, d: Dst = 0, cc: SetsFlags = 47,
        a: Src = 8, b: VideoB, c: Src = 39,
    }
    /// Shifts a part of `a` right.
    Vshr "VSHR" Pure [Only 0x5600/0xff00] {
        signed: SignedResult = 54, part_a: VideoPart = (36, 3, 48), part_b: VideoPart = (28, 3),
        w: Flag = 49, sat: Flag = 55, combine: VideoCombine = 51, d: Dst = 0, cc: SetsFlags = 47,
        a: Src = 8, b: VideoB, c: Src = 39,
    }
    /// Compares parts of its operands, giving 1 or 0.
    Vset "VSET" Pure [Only 0x4000/0xfe00] {
        compare: IntCompare = 54, part_a: VideoPart = (36, 3, 48), part_b: VideoPart = (28, 3, 49),
        combine: VideoCombine = 51, d: Dst = 0, cc: SetsFlags = 47, a: Src = 8, b: VideoB,
        c: Src = 39,
    }
    /// Compares parts of its operands into predicates.
    Vsetp "VSETP" Pure [Only 0x50f0/0xfff8] {
        compare: IntCompare = (43, 2, 47), part_a: VideoPart = (36, 3, 48),
        part_b: VideoPart = (28, 3, 49), combine: BoolOp = 45, p: DstPred = 3, q: DstPred = 0,
        a: Src = 8, b: VideoB, with: SrcPred = 39,
    }

    // Moves and predicates.

    /// Copies, in those lanes of each quad that `lanes` names.
    Mov "MOV" Pure [Reg 0x5c98/0xfff8, Cbuf 0x4c98/0xfff8, Imm 0x3898/0xfef8, Long 0x0100/0xfff0] {
        d: Dst = 0, b: IntB, lanes: Uint<4> = 39 | Long 12 => "0xf",
    }
    /// Picks `a` if the predicate holds, else `b`.
    Sel "SEL" Pure [Reg 0x5ca0/0xfff8, Cbuf 0x4ca0/0xfff8, Imm 0x38a0/0xfef8] {
        d: Dst = 0, a: Src = 8, b: IntB, first: SrcPred = 39,
    }
    /// Reads a system register.
    S2r "S2R" Pure [Only 0xf0c8/0xfff8] { d: Dst = 0, register: Special = 20 }
    /// Reads a system register with a fixed latency.
    Cs2r "CS2R" Pure [Only 0x50c8/0xfff8] { d: Dst = 0, register: Special = 20 }
    /// Reads its own address.
    Lepc "LEPC" Pure [Only 0x50d0/0xfff8] { d: Dst = 0 }
    /// Puts the predicates or flags that `mask` names into a byte of `a`.
    P2r "P2R" Pure [Reg 0x5ce8/0xfff8, Cbuf 0x4ce8/0xfff8, Imm 0x38e8/0xfef8] {
        byte: Byte = 41, d: Dst = 0, flags: MovesFlags = 40, a: Src = 8, mask: IntB,
    }
    /// Sets the predicates or flags that `mask` names from a byte of `a`.
    R2p "R2P" Pure [Reg 0x5cf0/0xfff8, Cbuf 0x4cf0/0xfff8, Imm 0x38f0/0xfef8] {
        flags: MovesFlags = 40, a: Src = 8, byte: Byte = 41, mask: IntB,
    }
    /// Combines three predicates into a register.
    Pset "PSET" Pure [Only 0x5088/0xfff8] {
        bf: Flag = 44, op: BoolOp = 24, combine: BoolOp = 45, d: Dst = 0, cc: SetsFlags = 47,
        a: SrcPred = 12, b: SrcPred = 29, with: SrcPred = 39,
    }
    /// Combines three predicates into `p`, and into `q` with `a` negated.
    Psetp "PSETP" Pure [Only 0x5090/0xfff8] {
        op: BoolOp = 24, combine: BoolOp = 45, p: DstPred = 3, q: DstPred = 0, a: SrcPred = 12,
        b: SrcPred = 29, with: SrcPred = 39,
    }
    /// Tests the flags into a register.
    Cset "CSET" Pure [Only 0x5098/0xfff8] {
        bf: Flag = 44, test: FlagTest = 8, combine: BoolOp = 45, d: Dst = 0, cc: SetsFlags = 47,
        flags: FlagsOperand, with: SrcPred = 39,
    }
    /// Tests the flags into predicates.
    Csetp "CSETP" Pure [Only 0x50a0/0xfff8] {
        test: FlagTest = 8, combine: BoolOp = 45, p: DstPred = 3, q: DstPred = 0,
        flags: FlagsOperand, with: SrcPred = 39,
    }

    // Memory.

    /// Loads from a constant buffer.
    Ldc "LDC" Pure [Only 0xef90/0xfff8] {
        size: AccessSize = 48, mode: ConstantMode = 44, d: Dst = 0, buffer: Bank = 36,
        base: Base = 8, offset: Offset<16, 0> = 20,
    }
    /// Loads from global memory. With `e` the address is a pair of registers.
    Ldg "LDG" LoadsGlobal [Only 0xeed0/0xfff8] {
        e: Flag = 45, cache: LoadCache = 46, size: AccessSize = 48, d: Dst = 0, base: Base = 8,
        offset: Offset<24, 0> = 20,
    }
    /// The same, and sets `p` if the address lies in a page that is not resident.
    LdgSparse "LDG" LoadsGlobal [Only 0xeec8/0xfff8] {
        e: Flag = 45, cache: LoadCache = 46, size: AccessSize = 48, p: InvertedDstPred = 41,
        d: Dst = 0, base: Base = 8, offset: Offset<20, 0> = 20,
    }
    /// Stores to global memory.
    Stg "STG" Stores [Only 0xeed8/0xfff8] {
        e: Flag = 45, cache: StoreCache = 46, size: AccessSize = 48, base: Base = 8,
        offset: Offset<24, 0> = 20, data: Src = 0,
    }
    /// Loads from local memory.
    Ldl "LDL" Pure [Only 0xef40/0xfff8] {
        cache: LocalCache = 44, size: AccessSize = 48, d: Dst = 0, base: Base = 8,
        offset: Offset<24, 0> = 20,
    }
    /// Stores to local memory.
    Stl "STL" Private [Only 0xef50/0xfff8] {
        cache: StoreCache = 44, size: AccessSize = 48, base: Base = 8, offset: Offset<24, 0> = 20,
        data: Src = 0,
    }
    /// Loads from shared memory.
    Lds "LDS" Loads [Only 0xef48/0xfff8] {
        u: Flag = 44, size: AccessSize = 48, d: Dst = 0, base: Base = 8,
        offset: Offset<24, 0> = 20,
    }
    /// Stores to shared memory.
    Sts "STS" Stores [Only 0xef58/0xfff8] {
        size: AccessSize = 48, base: Base = 8, offset: Offset<24, 0> = 20, data: Src = 0,
    }
    /// Loads from a generic address: global, or within the shared or local window.
    Ld "LD" LoadsGlobal [Only 0x8000/0xe000] {
        e: Flag = 52, cache: LoadCache = 56, size: AccessSize = 53, d: Dst = 0, base: Base = 8,
        offset: Offset<32, 0> = 20, not_shared: BarePred = 58 => "PT",
    }
    /// Stores to a generic address.
    St "ST" Stores [Only 0xa000/0xe000] {
        e: Flag = 52, cache: StoreCache = 56, size: AccessSize = 53, base: Base = 8,
        offset: Offset<32, 0> = 20, data: Src = 0, not_shared: BarePred = 58 => "PT",
    }
    /// An atomic operation on global memory.
    Atom "ATOM" Swaps [Only 0xed00/0xff00] {
        e: Flag = 48, op: AtomicOp = 52, kind: AtomicType = 49, d: Dst = 0, base: Base = 8,
        offset: Offset<20, 0> = 28, data: Src = 20,
    }
    /// Compares global memory with `data`, and if equal stores the registers after it.
    AtomCas "ATOM.CAS" Swaps [Only 0xeef0/0xfff0] {
        e: Flag = 48, wide: Wide = 49, zero: SwapZero = 50, d: Dst = 0, base: Base = 8,
        offset: Offset<20, 0> = 28, data: Src = 20,
    }
    /// An atomic operation on global memory, with no result.
    Red "RED" Stores [Only 0xebf8/0xfff8] {
        e: Flag = 48, op: AtomicOp = (23, 3), kind: AtomicType = 20, base: Base = 8,
        offset: Offset<20, 0> = 28, data: Src = 0,
    }
    /// An atomic operation on shared memory.
    Atoms "ATOMS" Swaps [Only 0xec00/0xff00] {
        op: AtomicOp = 52, kind: SharedAtomicType = 28, d: Dst = 0, base: Base = 8,
        offset: Offset<22, 2> = 30, data: Src = 20,
    }
    /// Compares shared memory with `data`, and if equal stores the registers after it.
    AtomsCas "ATOMS" Swaps [Only 0xee00/0xff80] {
        mode: SwapMode = 53, wide: Wide = 52, zero: SwapZero = 28, d: Dst = 0, base: Base = 8,
        offset: Offset<22, 2> = 30, data: Src = 20,
    }
    /// Orders memory accesses.
    Membar "MEMBAR" Orders [Only 0xef98/0xfff8] { scope: MemoryScope = 8, invalidate: Invalidate = 0 }
    /// Controls a cache of global memory.
    Cctl "CCTL" Pure [Only 0xef60/0xffe0] {
        e: Flag = 52, cache: Cache = 4, op: CacheOp = 0, base: Base = 8,
        offset: Offset<30, 2> = 22,
    }
    /// Controls the cache of local memory.
    Cctll "CCTLL" Pure [Only 0xef80/0xfff8] {
        op: CacheOp = 0, base: Base = 8, offset: Offset<22, 2> = 22,
    }
    /// Invalidates the texture cache.
    Cctlt "CCTLT" Pure [Bound 0xebf0/0xfff8, Bindless 0xebe8/0xfff8] {
        op: TextureCacheOp = 0, slot: Uint<13> = 36 | Bindless _, handle: Src = _ | Bindless 39,
    }

    // Attributes.

    /// Loads attributes: outputs with `o`, and those of the patch with `p`.
    Ald "ALD" Pure [Only 0xefd8/0xfff8] {
        o: Flag = 32, p: Flag = 31, physical: SaysPhysical, size: AttributeSize = 47, d: Dst = 0,
        base: AttributeBase = 8, offset: AttributeOffset = 20, vertex: Src = 39 => "RZ",
    }
    /// Stores attributes.
    Ast "AST" Outputs [Only 0xeff0/0xfff8] {
        p: Flag = 31, physical: SaysPhysical, size: AttributeSize = 47, base: AttributeBase = 8,
        offset: AttributeOffset = 20, data: Src = 0, vertex: Src = 39 => "RZ",
    }
    /// Makes the address for an indexed attribute access.
    Al2p "AL2P" Pure [Only 0xefa0/0xfff8] {
        o: Flag = 32, size: AttributeSize = 47, p: DstPred = 44 => "PT", d: Dst = 0, a: Src = 8,
        offset: Sint<11> = 20,
    }
    /// Interpolates a fragment input.
    Ipa "IPA" Pure [Only 0xe000/0xff00] {
        idx: Flag = 38, mode: InterpolationMode = 54, place: InterpolationPlace = 52,
        sat: Flag = 51, d: Dst = 0, base: AttributeBase = 8, offset: AttributeOffset = 28,
        factor: Src = 20 => "RZ", position: Src = 39 => "RZ", multiply: SrcPred = 47 => "PT",
    }
    /// Reads the buffer between stages; in practice, the handle of an input vertex.
    Isberd "ISBERD" Pure [Only 0xefd0/0xfff8] {
        o: Flag = 32, region: BufferRegion = 33, skew: Flag = 31, size: BufferReadSize = 47,
        d: Dst = 0, base: Base = 8,
    }
    /// Emits a vertex or ends a primitive.
    Out "OUT" Private [Reg 0xfbe0/0xfff8, Cbuf 0xebe0/0xfff8, Imm 0xf6e0/0xfef8] {
        mode: OutMode = 39, d: Dst = 0, a: Src = 8, stream: IntB,
    }
    /// Reads a fact about the pixel's samples.
    Pixld "PIXLD" Pure [Only 0xefe8/0xfff8] {
        query: PixelQuery = 31, d: Dst = 0, p: DstPred = 45 => "PT", base: Base = 8,
        offset: Offset<8, 0> = 20,
    }

    // Textures.

    /// Samples a texture.
    Tex "TEX" Samples [Bound 0xc000/0xf800, Bindless 0xde80/0xffc0] {
        bindless: IsBindless, level: LevelMode = 55 | Bindless 37, lc: Flag = 58 | Bindless 40,
        aoffi: Flag = 54 | Bindless 36, dc: Flag = 50, ndv: Flag = 35, nodep: Flag = 49,
        sparse: DstPred = 51 => "PT", d: Dst = 0, a: Src = 8, b: Src = 20,
        slot: Slot = 36 | Bindless _, shape: TextureShape = 28, mask: Uint<4> = 31,
    }
    /// Samples a texture, with its operands in two pairs of registers.
    Texs "TEXS" Samples [Only 0xd000/0xf600] {
        full: FullPrecision = 59, mode: ScalarSample = 53, nodep: Flag = 49, second: Dst = 28,
        d: Dst = 0, a: Src = 8, b: Src = 20, slot: Slot = 36, mask: ScalarMask = 50,
    }
    /// Fetches a texel. `cl` clamps its coordinates.
    Tld "TLD" Fetches [Bound 0xdc00/0xff00, Bindless 0xdd00/0xff00] {
        bindless: IsBindless, has_level: HasLevel = 55, aoffi: Flag = 35, ms: Flag = 50,
        cl: Flag = 54, nodep: Flag = 49, sparse: DstPred = 51 => "PT", d: Dst = 0, a: Src = 8,
        b: Src = 20, slot: Slot = 36 | Bindless _, shape: TextureShape = 28, mask: Uint<4> = 31,
    }
    /// Fetches a texel, with its operands in two pairs of registers.
    Tlds "TLDS" Fetches [Only 0xd200/0xf600] {
        full: FullPrecision = 59, mode: ScalarFetch = 53, nodep: Flag = 49, second: Dst = 28,
        d: Dst = 0, a: Src = 8, b: Src = 20, slot: Slot = 36, mask: ScalarMask = 50,
    }
    /// Gathers one component of four texels.
    Tld4 "TLD4" Fetches [Bound 0xc800/0xfc00, Bindless 0xdec0/0xffc0] {
        component: Component = 56 | Bindless 38, bindless: IsBindless,
        offsets: GatherOffsets = 54 | Bindless 36, dc: Flag = 50, ndv: Flag = 35, nodep: Flag = 49,
        sparse: DstPred = 51 => "PT", d: Dst = 0, a: Src = 8, b: Src = 20,
        slot: Slot = 36 | Bindless _, shape: TextureShape = 28, mask: Uint<4> = 31,
    }
    /// Gathers from a plane, with its operands in two pairs of registers.
    Tld4s "TLD4S" Fetches [Only 0xdf00/0xff40] {
        f16: Flag = 55, component: Component = 52, aoffi: Flag = 51, dc: Flag = 50,
        nodep: Flag = 49, second: Dst = 28, d: Dst = 0, a: Src = 8, b: Src = 20,
        slot: Slot = 36,
    }
    /// Samples with given derivatives.
    Txd "TXD" Fetches [Bound 0xde00/0xffc0, Bindless 0xde40/0xffc0] {
        bindless: IsBindless, lc: Flag = 50, aoffi: Flag = 35, nodep: Flag = 49,
        sparse: DstPred = 51 => "PT", d: Dst = 0, a: Src = 8, b: Src = 20,
        slot: Slot = 36 | Bindless _, shape: TextureShape = 28, mask: Uint<4> = 31,
    }
    /// Finds the level that a sample would use.
    Tmml "TMML.LOD" Samples [Bound 0xdf58/0xfff8, Bindless 0xdf60/0xfff8] {
        bindless: IsBindless, ndv: Flag = 35, nodep: Flag = 49, d: Dst = 0, a: Src = 8,
        b: Src = 20, slot: Slot = 36 | Bindless _, shape: TextureShape = 28,
        mask: Uint<4> = 31,
    }
    /// Reads a texture's or a sampler's descriptor.
    Txq "TXQ" Pure [Bound 0xdf48/0xfff8, Bindless 0xdf50/0xfff8] {
        bindless: IsBindless, nodep: Flag = 49, d: Dst = 0, a: Src = 8, query: TextureQuery = 22,
        slot: Slot = 36 | Bindless _, mask: Uint<4> = 31,
    }
    /// Samples a plane for virtual coverage antialiasing.
    Txa "TXA" ReadsLanes [Only 0xdf40/0xfff8] {
        ndv: Flag = 35, nodep: Flag = 49, d: Dst = 0, a: Src = 8, slot: Slot = 36,
        mask: Uint<4> = 31,
    }
    /// Sets the phase of the texture unit's scheduling.
    Stp "STP" Pure [Only 0xeea0/0xfff8] { wait: Flag = 31, phase: Uint<8> = 20 }

    // Surfaces.

    /// Loads a texel through the surface's format.
    SuldP "SULD.P" Loads [Bound 0xeb08/0xfff8, Bindless 0xeb00/0xfff8] {
        shape: SurfaceShape = 33, cache: LoadCache = 24, mask: SurfaceMask = 20,
        clamp: SurfaceClamp = 49, d: Dst = 0, base: Base = 8, slot: Uint<13> = 36 | Bindless _,
        handle: Src = _ | Bindless 39,
    }
    /// Loads raw bytes. With `ba`, x counts bytes.
    SuldD "SULD.D" Loads [Bound 0xeb18/0xfff8, Bindless 0xeb10/0xfff8] {
        ba: Flag = 23, shape: SurfaceShape = 33, cache: LoadCache = 24, size: AccessSize = 20,
        clamp: SurfaceClamp = 49, d: Dst = 0, base: Base = 8, slot: Uint<13> = 36 | Bindless _,
        handle: Src = _ | Bindless 39,
    }
    /// Stores a texel through the surface's format.
    SustP "SUST.P" Stores [Bound 0xeb28/0xfff8, Bindless 0xeb20/0xfff8] {
        shape: SurfaceShape = 33, cache: StoreCache = 24, mask: SurfaceMask = 20,
        clamp: SurfaceClamp = 49, base: Base = 8, data: Src = 0, slot: Uint<13> = 36 | Bindless _,
        handle: Src = _ | Bindless 39,
    }
    /// Stores raw bytes.
    SustD "SUST.D" Stores [Bound 0xeb38/0xfff8, Bindless 0xeb30/0xfff8] {
        ba: Flag = 23, shape: SurfaceShape = 33, cache: StoreCache = 24, size: AccessSize = 20,
        clamp: SurfaceClamp = 49, base: Base = 8, data: Src = 0, slot: Uint<13> = 36 | Bindless _,
        handle: Src = _ | Bindless 39,
    }
    /// An atomic operation on a texel, with no result.
    Sured "SURED" Stores [Bound 0xeb48/0xffe8, Bindless 0xeb40/0xffe8] {
        raw: Raw = 52, ba: Flag = 23, shape: SurfaceShape = 33, op: AtomicOp = (24, 3),
        kind: AtomicType = 20, clamp: SurfaceClamp = 49, base: Base = 8, data: Src = 0,
        slot: Uint<13> = 36 | Bindless _, handle: Src = _ | Bindless 39,
    }
    /// An atomic operation on a texel, which sets `p` if that lies in a page that is not resident.
    SuatomSparse "SUATOM" Swaps [Bindless 0xeb80/0xffc0] {
        raw: Raw = 63, ba: Flag = 28, shape: SurfaceShape = 33, op: AtomicOp = 29,
        kind: AtomicType = 36, clamp: SurfaceClamp = 49, p: DstPred = 51, d: Dst = 0,
        base: Base = 8, data: Src = 20, handle: Src = 39,
    }
    /// An atomic operation on a texel. The bound form is always raw: its top bit is set.
    Suatom "SUATOM" Swaps [Bound 0xea00/0xffc0, Bindless 0xea60/0xffe0] {
        raw: Raw = 63 | Bindless 52, invalid: Flag = _ | Bindless 51, ba: Flag = 28,
        shape: SurfaceShape = 33, op: AtomicOp = 29, kind: AtomicType = 51 | Bindless 36,
        clamp: SurfaceClamp = 49, d: Dst = 0, base: Base = 8, data: Src = 20,
        slot: Uint<13> = 36 | Bindless _, handle: Src = _ | Bindless 39,
    }
    /// Compares a texel with `data`, and if equal stores the registers after it.
    SuatomCas "SUATOM.CAS" Swaps [Bound 0xea80/0xffc0, Bindless 0xeac0/0xffe0] {
        raw: Raw = 63 | Bindless 52, invalid: Flag = _ | Bindless 51, ba: Flag = 28,
        shape: SurfaceShape = 33, kind: AtomicType = 51 | Bindless 36, clamp: SurfaceClamp = 49,
        d: Dst = 0, base: Base = 8, data: Src = 20, slot: Uint<13> = 36 | Bindless _,
        handle: Src = _ | Bindless 39,
    }

    // Warps and workgroups.

    /// Reads `a` of another lane. `p` says whether that lane was in range.
    Shfl "SHFL" ReadsLanes [Only 0xef10/0xfff8] {
        mode: ShuffleMode = 30, p: DstPred = 48, d: Dst = 0, a: Src = 8,
        lane: RegOrImm<28, true, 20, 20, 5>, bounds: RegOrImm<29, true, 39, 34, 13>,
    }
    /// Polls the active lanes: `d` has a bit for each that voted yes.
    Vote "VOTE" Votes [Only 0x50d8/0xfff8] {
        mode: VoteMode = 48, d: Dst = 0, p: DstPred = 45, vote: SrcPred = 39,
    }
    /// Votes on culling a primitive.
    VoteVtg "VOTE.VTG" Pure [Only 0x50e0/0xfff8] { mode: CullVote = 48, planes: Uint<28> = 20 }
    /// Waits at, or arrives at, one of 16 barriers.
    Bar "BAR" Waits [Only 0xf0a8/0xfff8] {
        mode: BarrierMode = 32, reduction: Reduction = 35, barrier: RegOrImm<44, true, 8, 8, 8>,
        threads: RegOrImm<43, true, 20, 20, 12> => "0x0", vote: SrcPred = 39 => "PT",
    }
    /// Reads barrier state, such as the result of `BAR.RED`.
    B2r "B2R" Pure [Only 0xf0b8/0xfff8] {
        state: BarrierState = 32, d: Dst = 0, barrier: Uint<8> = 8 => "0x0",
        p: DstPred = 45 => "PT",
    }
    /// Restores barrier state.
    R2b "R2B" Pure [Only 0xf0c0/0xfff8] {
        state: BarrierState = 32, barrier: Uint<4> = 28, data: Src = 20,
    }
    /// Waits for a scoreboard.
    Depbar "DEPBAR" Pure [Only 0xf0f0/0xfff8] {
        le: Flag = 29, scoreboard: Scoreboard = 26, count: Uint<6> = 20, mask: Uint<6> = 0 => "0x0",
    }
    /// Does nothing.
    Nop "NOP" Pure [Only 0x50b0/0xfff8] {
        trig: Flag = 13, condition: Condition = 8 => "CC.T", marker: Uint<16> = 20 => "0x0",
    }
    /// Turns every lane of each active quad on.
    Sam "SAM" Pure [Only 0xe370/0xfff0] unguarded {}
    /// Restores the lanes that were active before `SAM`.
    Ram "RAM" Pure [Only 0xe380/0xfff0] unguarded {}

    // Control flow.

    /// Branches. With `u`, only if every active lane does.
    Bra "BRA" Branches [Only 0xe240/0xfff0] {
        u: Flag = 7, lmt: Flag = 6, condition: Condition = 0 => "CC.T", target: Relative,
    }
    /// Branches by a register plus a displacement.
    Brx "BRX" Branches [Only 0xe250/0xfff0] {
        lmt: Flag = 6, condition: Condition = 0 => "CC.T", a: Src = 8, target: Relative,
    }
    /// Jumps to an address.
    Jmp "JMP" Branches [Only 0xe210/0xfff0] {
        u: Flag = 7, lmt: Flag = 6, condition: Condition = 0 => "CC.T", target: Absolute,
    }
    /// Jumps to a register plus an address.
    Jmx "JMX" Branches [Only 0xe200/0xfff0] {
        lmt: Flag = 6, condition: Condition = 0 => "CC.T", a: Src = 8, target: Absolute,
    }
    /// Pushes a return token, and branches.
    Cal "CAL" Branches [Only 0xe260/0xfff0] unguarded { counted: Counted = 6, target: Relative }
    /// Pushes a return token, and jumps to an address.
    Jcal "JCAL" Branches [Only 0xe220/0xfff0] unguarded { counted: Counted = 6, target: Absolute }
    /// Pushes a token for `RET`.
    Pret "PRET" Branches [Only 0xe270/0xfff0] unguarded { counted: Counted = 6, target: Relative }
    /// Pushes a token for `SYNC`.
    Ssy "SSY" Branches [Only 0xe290/0xfff0] unguarded { target: Relative }
    /// Pushes a token for `BRK`.
    Pbk "PBK" Branches [Only 0xe2a0/0xfff0] unguarded { target: Relative }
    /// Pushes a token for `CONT`.
    Pcnt "PCNT" Branches [Only 0xe2b0/0xfff0] unguarded { target: Relative }
    /// Pushes a token for `LONGJMP`.
    Plongjmp "PLONGJMP" Branches [Only 0xe280/0xfff0] unguarded { target: Relative }
    /// Pushes a token for `EXIT`.
    Pexit "PEXIT" Branches [Only 0xe230/0xfff0] unguarded { target: Relative }
    /// Waits at the nearest `SSY` token.
    Sync "SYNC" Branches [Only 0xf0f8/0xfff8] { condition: Condition = 0 => "CC.T" }
    /// Waits at the nearest `PBK` token.
    Brk "BRK" Branches [Only 0xe340/0xfff0] { condition: Condition = 0 => "CC.T" }
    /// Waits at the nearest `PCNT` token.
    Cont "CONT" Branches [Only 0xe350/0xfff0] { condition: Condition = 0 => "CC.T" }
    /// Waits at the nearest return token.
    Ret "RET" Branches [Only 0xe320/0xfff0] { condition: Condition = 0 => "CC.T" }
    /// Waits at the nearest `PLONGJMP` token.
    Longjmp "LONGJMP" Branches [Only 0xe310/0xfff0] { condition: Condition = 0 => "CC.T" }
    /// Ends the thread, or waits at the nearest `PEXIT` token.
    Exit "EXIT" Branches [Only 0xe300/0xfff0] { keeprefcount: Flag = 5, condition: Condition = 0 => "CC.T" }
    /// Discards the fragment, which goes on serving its quad.
    Kil "KIL" Discards [Only 0xe330/0xfff0] { condition: Condition = 0 => "CC.T" }

    // Traps and context switches.

    /// A breakpoint or trap.
    Bpt "BPT" Pure [Only 0xe3a0/0xfff0] unguarded { kind: Breakpoint = 6, code: Uint<20> = 20 }
    /// Turns interrupts on or off.
    Ide "IDE" Pure [Only 0xe390/0xfff0] unguarded { disable: Disable = 5, code: Uint<16> = 20 }
    /// Returns from a trap handler.
    Rtt "RTT" Pure [Only 0xe360/0xfff0] unguarded { mode: TrapReturn = 0 }
    /// Reads the control stack's pointer.
    Getcrsptr "GETCRSPTR" Pure [Only 0xe2c0/0xfff0] unguarded { d: Dst = 0 }
    /// Sets the control stack's pointer.
    Setcrsptr "SETCRSPTR" Pure [Only 0xe2e0/0xfff0] unguarded { a: Src = 8 }
    /// Reads the base of local memory.
    Getlmembase "GETLMEMBASE" Pure [Only 0xe2d0/0xfff0] unguarded { d: Dst = 0 }
    /// Sets the base of local memory.
    Setlmembase "SETLMEMBASE" Pure [Only 0xe2f0/0xfff0] unguarded { a: Src = 8 }
}
