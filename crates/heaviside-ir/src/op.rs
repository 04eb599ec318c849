//! Every operation, with its signature and properties.

use crate::{Size, Ty};

/// Where an instruction keeps its operands, and how it reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    /// In `args`, with these types. One that the operation calls optional may be `NONE`.
    Typed(&'static [Ty]),
    /// In `args`: this many, whose types the operation's documentation gives.
    Special(u8),
    /// In the function's [list pool](crate::Function::list). They are 32-bit integers, except in
    /// a phi.
    List,
    /// In the function's [image table](crate::Function::image).
    Image,
    /// It has none, and `args` hold raw numbers or a list of them.
    Literal,
}

/// What an instruction defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// No value.
    Nothing,
    /// A value that is made as this type.
    Typed(Ty),
    /// Bits that are only moved, so that the back end may give them either type.
    Untyped(Size),
    /// The same, with the size in `mods`.
    SizedByMods,
    /// The [`Op::Result`]s that follow it.
    Several,
}

bitflags::bitflags! {
    /// What passes may assume of an operation. One that is neither pure nor an effect, such as a
    /// load, may be dropped when unused but never merged or moved.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Its result depends on its operands alone, and it is harmless to run.
        const PURE = 1 << 0;
        /// Its first two operands can swap.
        const COMMUTES = 1 << 1;
        /// It must run even if nothing uses its result.
        const EFFECT = 1 << 2;
        /// It opens, divides, closes or leaves a region.
        const CONTROL = 1 << 3;
        /// It depends on which other threads run it at the same time.
        const CONVERGENT = 1 << 4;
        /// No host has it: it must be lowered.
        const GUEST = 1 << 5;
        /// `mods` is a [`FloatMode`](crate::FloatMode).
        const FLOAT = 1 << 6;
        /// [`evaluate`](crate::evaluate) computes it, and the result is the same on every host.
        const FOLDS = 1 << 7;
        /// Its result depends on the direction of rounding, which no host can choose for it.
        const ROUNDS = 1 << 8;
        /// It can make a denormal single from normal operands.
        const UNDERFLOWS = 1 << 9;
        /// It becomes an extended instruction, for which `SignedZeroInfNanPreserve` does not hold.
        const EXTENDED = 1 << 10;
        /// It reads or makes halves.
        const HALVES = 1 << 11;
        /// It rounds to an integer, in any direction that its mode names.
        const INTEGRAL = 1 << 12;
        /// It only sets the sign bit.
        const SIGN = 1 << 13;
        /// It is a quotient or a remainder of integers.
        const DIVIDES = 1 << 14;
    }
}

macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $name:ident $text:literal $operands:tt -> $output:tt $($property:ident)* $(=> $single:ident)?;
    )*) => {
        /// An operation.
        ///
        /// Where a row calls a result *unspecified*, any value may come out, and nothing else goes
        /// wrong. Which NaN a float operation makes is unspecified too.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum Op {
            $(
                $(#[$doc])*
                #[doc = concat!("\n\n`", $text, stringify!($operands), " -> ", stringify!($output), "`")]
                $name,
            )*
        }

        impl Op {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its name in the text form.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            /// Its operands.
            #[inline]
            pub const fn operands(self) -> Operands {
                const TABLE: &[Operands] = &[$(ops!(@operands $operands)),*];
                TABLE[self as usize]
            }

            /// What it defines.
            #[inline]
            pub const fn output(self) -> Output {
                const TABLE: &[Output] = &[$(ops!(@output $output)),*];
                TABLE[self as usize]
            }

            /// The operation on singles that stands in for it on a host without doubles, if one does.
            pub const fn narrowed(self) -> Option<Self> {
                match self {
                    $($(Self::$name => Some(Self::$single),)?)*
                    _ => None,
                }
            }

            /// Its properties.
            #[inline]
            pub const fn properties(self) -> Properties {
                const TABLE: &[Properties] =
                    &[$(Properties::empty()$(.union(Properties::$property))*),*];
                TABLE[self as usize]
            }
        }
    };
    (@operands (list)) => { Operands::List };
    (@operands (image)) => { Operands::Image };
    (@operands (literal)) => { Operands::Literal };
    (@operands ($count:literal)) => { Operands::Special($count) };
    (@operands ($($ty:ident),*)) => { Operands::Typed(&[$(Ty::$ty),*]) };
    (@output ()) => { Output::Nothing };
    (@output several) => { Output::Several };
    (@output sized) => { Output::SizedByMods };
    (@output B32) => { Output::Untyped(Size::B32) };
    (@output B64) => { Output::Untyped(Size::B64) };
    (@output $ty:ident) => { Output::Typed(Ty::$ty) };
}

// A row is `Name "text" (operands) -> output PROPERTIES => narrowed`. All classes follow from these.
ops! {
    /// The placeholder behind [`Value::NONE`](crate::Value::NONE).
    Nop "nop" () -> ();
    /// A constant, whose low and high words are in `args`.
    Const "const" (literal) -> sized;
    /// Result number `imm` of the instruction that is its operand.
    Result "result" (1) -> sized;
    /// The operand that belongs to the edge by which its join was reached.
    Phi "phi" (list) -> sized;
    /// The second operand if the first is true, else the third.
    Select "select" (3) -> sized PURE FOLDS;

    /// Opens a region that runs if the operand is true.
    If "if" (Bool) -> () CONTROL;
    /// Opens the region that runs otherwise.
    Else "else" () -> () CONTROL;
    /// Runs the case that lists the operand.
    Switch "switch" (I32) -> () CONTROL;
    /// Opens the region for a list of numbers. The default has an empty list.
    Case "case" (literal) -> () CONTROL;
    /// Opens a loop's body.
    Loop "loop" () -> () CONTROL;
    /// Opens the section that runs between two rounds of a loop.
    Continuing "continuing" () -> () CONTROL;
    /// Closes an `if`, a switch, a loop or a routine.
    End "end" () -> () CONTROL;
    /// Leaves the innermost loop.
    Break "break" () -> () CONTROL EFFECT;
    /// Goes to its `continuing` section.
    Continue "continue" () -> () CONTROL EFFECT;
    /// Ends the thread.
    Return "return" () -> () CONTROL EFFECT;
    /// Ends the thread and discards its fragment.
    Kill "kill" () -> () CONTROL EFFECT;

    /// Opens routine number `imm`, which has `mods` results.
    Routine "routine" () -> () CONTROL EFFECT;
    /// The routine's next parameter.
    Param "param" () -> I32 EFFECT;
    /// Returns from the routine. It comes once, last, outside any other region.
    Yield "yield" (list) -> () CONTROL EFFECT;
    /// Calls routine number `imm`, which has `mods` results and no effects.
    Call "call" (list) -> several;
    /// The same, for a routine with effects.
    Perform "perform" (list) -> several EFFECT;

    /// Not.
    Not "not" (Bool) -> Bool PURE FOLDS;
    /// And.
    And "and" (Bool, Bool) -> Bool PURE FOLDS COMMUTES;
    /// Or.
    Or "or" (Bool, Bool) -> Bool PURE FOLDS COMMUTES;
    /// Exclusive or.
    Xor "xor" (Bool, Bool) -> Bool PURE FOLDS COMMUTES;

    /// A wrapping sum.
    IAdd "iadd" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// A wrapping difference.
    ISub "isub" (I32, I32) -> I32 PURE FOLDS;
    /// A wrapping negation.
    INeg "ineg" (I32) -> I32 PURE FOLDS;
    /// A wrapping magnitude.
    IAbs "iabs" (I32) -> I32 PURE FOLDS;
    /// The low word of a product.
    IMul "imul" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The high word of an unsigned product.
    UMulHi "umulhi" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The high word of a signed product.
    SMulHi "smulhi" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The unsigned minimum.
    UMin "umin" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The unsigned maximum.
    UMax "umax" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The signed minimum.
    SMin "smin" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// The signed maximum.
    SMax "smax" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// Bitwise not.
    INot "inot" (I32) -> I32 PURE FOLDS;
    /// Bitwise and.
    IAnd "iand" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// Bitwise or.
    IOr "ior" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// Bitwise exclusive or.
    IXor "ixor" (I32, I32) -> I32 PURE FOLDS COMMUTES;
    /// A left shift. Unspecified for a count above 31, as are the next two.
    Shl "shl" (I32, I32) -> I32 PURE FOLDS;
    /// A right shift that fills with zeros.
    UShr "ushr" (I32, I32) -> I32 PURE FOLDS;
    /// A right shift that fills with the sign.
    SShr "sshr" (I32, I32) -> I32 PURE FOLDS;
    /// The field of a word with a start and a length. Unspecified if it ends past bit 32.
    UExtract "uextract" (I32, I32, I32) -> I32 PURE FOLDS;
    /// The same, sign-extended.
    SExtract "sextract" (I32, I32, I32) -> I32 PURE FOLDS;
    /// The first operand, with a field replaced by the low bits of the second. The field's start
    /// is in `mods` and its length in `imm`.
    Insert "insert" (I32, I32) -> I32 PURE FOLDS;
    /// The bits in reverse order.
    Reverse "reverse" (I32) -> I32 PURE FOLDS;
    /// The number of set bits.
    CountOnes "count_ones" (I32) -> I32 PURE FOLDS;
    /// The place of the highest set bit, or -1.
    UFindMsb "ufind_msb" (I32) -> I32 PURE FOLDS;
    /// The place of the highest bit that differs from the sign, or -1.
    SFindMsb "sfind_msb" (I32) -> I32 PURE FOLDS;
    /// `==`
    IEq "ieq" (I32, I32) -> Bool PURE FOLDS COMMUTES;
    /// `!=`
    INe "ine" (I32, I32) -> Bool PURE FOLDS COMMUTES;
    /// Unsigned `<`.
    ULt "ult" (I32, I32) -> Bool PURE FOLDS;
    /// Unsigned `<=`.
    ULe "ule" (I32, I32) -> Bool PURE FOLDS;
    /// Signed `<`.
    SLt "slt" (I32, I32) -> Bool PURE FOLDS;
    /// Signed `<=`.
    SLe "sle" (I32, I32) -> Bool PURE FOLDS;

    /// A sum.
    FAdd "fadd" (F32, F32) -> F32 PURE FOLDS FLOAT COMMUTES ROUNDS UNDERFLOWS;
    /// A difference.
    FSub "fsub" (F32, F32) -> F32 PURE FOLDS FLOAT ROUNDS UNDERFLOWS;
    /// A product.
    FMul "fmul" (F32, F32) -> F32 PURE FOLDS FLOAT COMMUTES ROUNDS UNDERFLOWS;
    /// A product plus an addend, rounded once.
    FFma "ffma" (F32, F32, F32) -> F32 PURE FOLDS FLOAT COMMUTES ROUNDS UNDERFLOWS EXTENDED;
    /// Flips the sign bit.
    FNeg "fneg" (F32) -> F32 PURE FOLDS SIGN;
    /// Clears the sign bit.
    FAbs "fabs" (F32) -> F32 PURE FOLDS EXTENDED SIGN;
    /// The minimum. A NaN loses to a number, and -0 is below +0.
    FMin "fmin" (F32, F32) -> F32 PURE FOLDS FLOAT COMMUTES EXTENDED;
    /// The maximum, likewise.
    FMax "fmax" (F32, F32) -> F32 PURE FOLDS FLOAT COMMUTES EXTENDED;
    /// Clamps to the range from +0 to 1, and makes +0 of a NaN.
    FSat "fsat" (F32) -> F32 PURE FOLDS FLOAT EXTENDED;
    /// Rounds to an integer in the mode's direction. The back end accepts all four.
    FRound "fround" (F32) -> F32 PURE FOLDS FLOAT EXTENDED INTEGRAL;
    /// The [`Comparison`](crate::Comparison) in `imm`, which is neither empty nor full.
    FCmp "fcmp" (F32, F32) -> Bool PURE FOLDS FLOAT;
    /// A quotient, as accurate as the host's, like the seven below.
    FDiv "fdiv" (F32, F32) -> F32 PURE FLOAT UNDERFLOWS;
    /// The reciprocal.
    FRcp "frcp" (F32) -> F32 PURE FLOAT UNDERFLOWS;
    /// The reciprocal of the square root.
    FRsq "frsq" (F32) -> F32 PURE FLOAT EXTENDED;
    /// The square root.
    FSqrt "fsqrt" (F32) -> F32 PURE FLOAT EXTENDED;
    /// Two to the power.
    FExp2 "fexp2" (F32) -> F32 PURE FLOAT UNDERFLOWS EXTENDED;
    /// The logarithm to base two.
    FLog2 "flog2" (F32) -> F32 PURE FLOAT EXTENDED;
    /// The sine.
    FSin "fsin" (F32) -> F32 PURE FLOAT UNDERFLOWS EXTENDED;
    /// The cosine.
    FCos "fcos" (F32) -> F32 PURE FLOAT EXTENDED;

    /// A sum.
    DAdd "dadd" (F64, F64) -> F64 PURE FOLDS FLOAT COMMUTES ROUNDS => FAdd;
    /// A product.
    DMul "dmul" (F64, F64) -> F64 PURE FOLDS FLOAT COMMUTES ROUNDS => FMul;
    /// A product plus an addend, rounded once.
    DFma "dfma" (F64, F64, F64) -> F64 PURE FOLDS FLOAT COMMUTES ROUNDS EXTENDED => FFma;
    /// Flips the sign bit.
    DNeg "dneg" (F64) -> F64 PURE FOLDS SIGN;
    /// Clears the sign bit.
    DAbs "dabs" (F64) -> F64 PURE FOLDS EXTENDED SIGN;
    /// The minimum, as [`FMin`](Op::FMin).
    DMin "dmin" (F64, F64) -> F64 PURE FOLDS FLOAT COMMUTES EXTENDED;
    /// The maximum.
    DMax "dmax" (F64, F64) -> F64 PURE FOLDS FLOAT COMMUTES EXTENDED;
    /// Rounds to an integer, as [`FRound`](Op::FRound).
    DRound "dround" (F64) -> F64 PURE FOLDS FLOAT EXTENDED INTEGRAL => FRound;
    /// Compares, as [`FCmp`](Op::FCmp).
    DCmp "dcmp" (F64, F64) -> Bool PURE FOLDS FLOAT;
    /// The reciprocal, as accurate as the host's.
    DRcp "drcp" (F64) -> F64 PURE FLOAT => FRcp;
    /// The reciprocal of the square root, likewise.
    DRsq "drsq" (F64) -> F64 PURE FLOAT EXTENDED => FRsq;

    /// The sums of the low and of the high halves. It needs a host with halves, as do the next ten.
    HAdd "hadd" (F16x2, F16x2) -> F16x2 PURE FOLDS COMMUTES ROUNDS HALVES;
    /// The products.
    HMul "hmul" (F16x2, F16x2) -> F16x2 PURE FOLDS COMMUTES ROUNDS HALVES;
    /// The products plus addends, rounded once.
    HFma "hfma" (F16x2, F16x2, F16x2) -> F16x2 PURE FOLDS COMMUTES ROUNDS EXTENDED HALVES;
    /// Flips both signs.
    HNeg "hneg" (F16x2) -> F16x2 PURE FOLDS HALVES;
    /// Clears them.
    HAbs "habs" (F16x2) -> F16x2 PURE FOLDS EXTENDED HALVES;
    /// Clamps each half, as [`FSat`](Op::FSat).
    HSat "hsat" (F16x2) -> F16x2 PURE FOLDS EXTENDED HALVES;
    /// The first operand, with +0 for each half in which one of the other two is a zero.
    HVanish "hvanish" (F16x2, F16x2, F16x2) -> F16x2 PURE FOLDS HALVES;
    /// A [`Select`](Op::Select) that need not keep the bits of a NaN.
    HSelect "hselect" (Bool, F16x2, F16x2) -> F16x2 PURE FOLDS HALVES;
    /// The two [`HalfLanes`](crate::HalfLanes) in `mods` and `imm`, likewise.
    HShuffle "hshuffle" (F16x2, F16x2) -> F16x2 PURE FOLDS HALVES;
    /// Compares the low halves, as [`FCmp`](Op::FCmp).
    HCmp "hcmp" (F16x2, F16x2) -> Bool PURE FOLDS HALVES;
    /// Rounds two floats to the nearest halves.
    HPack "hpack" (F32, F32) -> F16x2 PURE FOLDS ROUNDS HALVES;

    /// A wrapping sum.
    LAdd "ladd" (I64, I64) -> I64 PURE FOLDS COMMUTES;
    /// A wrapping difference.
    LSub "lsub" (I64, I64) -> I64 PURE FOLDS;
    /// A wrapping product.
    LMul "lmul" (I64, I64) -> I64 PURE FOLDS COMMUTES;
    /// -1, 0 or 1.
    LSign "lsign" (I64) -> I64 PURE FOLDS;
    /// The unsigned quotient. Division by zero gives all ones.
    LUDiv "ludiv" (I64, I64) -> I64 PURE FOLDS DIVIDES;
    /// The unsigned remainder. Division by zero leaves the dividend.
    LURem "lurem" (I64, I64) -> I64 PURE FOLDS DIVIDES;
    /// Both of those, as two 64-bit results.
    LUDivRem "ludivrem" (I64, I64) -> several PURE;
    /// The signed quotient, toward zero. Division by zero gives -1, and `MIN / -1` gives `MIN`.
    LSDiv "lsdiv" (I64, I64) -> I64 PURE FOLDS DIVIDES;
    /// Its remainder, which has the dividend's sign. Division by zero leaves the dividend.
    LSRem "lsrem" (I64, I64) -> I64 PURE FOLDS DIVIDES;
    /// The modulo, which has the divisor's sign. Division by zero leaves the dividend.
    LSMod "lsmod" (I64, I64) -> I64 PURE FOLDS DIVIDES;
    /// A left shift. Unspecified for a count above 63, as are the next two.
    LShl "lshl" (I64, I32) -> I64 PURE FOLDS;
    /// A right shift that fills with zeros.
    LUShr "lushr" (I64, I32) -> I64 PURE FOLDS;
    /// A right shift that fills with the sign.
    LSShr "lsshr" (I64, I32) -> I64 PURE FOLDS;
    /// `==`
    LEq "leq" (I64, I64) -> Bool PURE FOLDS COMMUTES;
    /// Unsigned `<`.
    LULt "lult" (I64, I64) -> Bool PURE FOLDS;
    /// Signed `<`.
    LSLt "lslt" (I64, I64) -> Bool PURE FOLDS;

    /// Joins a low and a high word.
    Pack "pack" (I32, I32) -> B64 PURE FOLDS;
    /// The low and the high word of a 64-bit value of either type.
    Unpack "unpack" (1) -> several PURE;
    /// Rounds two floats to halves, and puts the first into the low bits. Denormal halves are made.
    PackHalves "pack_halves" (F32, F32) -> I32 PURE FOLDS FLOAT ROUNDS EXTENDED HALVES;
    /// The low and the high half of a word, as floats.
    UnpackHalves "unpack_halves" (F16x2) -> several PURE EXTENDED HALVES;
    /// Widens.
    FToD "f_to_d" (F32) -> F64 PURE FOLDS FLOAT;
    /// Narrows.
    DToF "d_to_f" (F64) -> F32 PURE FOLDS FLOAT ROUNDS UNDERFLOWS;
    /// Truncates to a signed word. Unspecified for a NaN or out of range, as are the next seven.
    FToS "f_to_s" (F32) -> I32 PURE FOLDS;
    /// Truncates to an unsigned word.
    FToU "f_to_u" (F32) -> I32 PURE FOLDS;
    /// Truncates to a signed word.
    DToS "d_to_s" (F64) -> I32 PURE FOLDS;
    /// Truncates to an unsigned word.
    DToU "d_to_u" (F64) -> I32 PURE FOLDS;
    /// Truncates to a signed 64-bit integer.
    FToLS "f_to_ls" (F32) -> I64 PURE FOLDS;
    /// Truncates to an unsigned 64-bit integer.
    FToLU "f_to_lu" (F32) -> I64 PURE FOLDS;
    /// Truncates to a signed 64-bit integer.
    DToLS "d_to_ls" (F64) -> I64 PURE FOLDS;
    /// Truncates to an unsigned 64-bit integer.
    DToLU "d_to_lu" (F64) -> I64 PURE FOLDS;
    /// Rounds a signed word.
    SToF "s_to_f" (I32) -> F32 PURE FOLDS FLOAT ROUNDS;
    /// Rounds an unsigned word.
    UToF "u_to_f" (I32) -> F32 PURE FOLDS FLOAT ROUNDS;
    /// Converts a signed word.
    SToD "s_to_d" (I32) -> F64 PURE FOLDS;
    /// Converts an unsigned word.
    UToD "u_to_d" (I32) -> F64 PURE FOLDS;
    /// Rounds a signed 64-bit integer.
    LSToF "ls_to_f" (I64) -> F32 PURE FOLDS FLOAT ROUNDS;
    /// Rounds an unsigned 64-bit integer.
    LUToF "lu_to_f" (I64) -> F32 PURE FOLDS FLOAT ROUNDS;
    /// Rounds a signed 64-bit integer.
    LSToD "ls_to_d" (I64) -> F64 PURE FOLDS FLOAT ROUNDS;
    /// Rounds an unsigned 64-bit integer.
    LUToD "lu_to_d" (I64) -> F64 PURE FOLDS FLOAT ROUNDS;

    /// The four words of 16-byte row `imm` of constant buffer `mods`.
    CbufRow "cbuf" () -> several PURE;
    /// A word of constant buffer `mods`, by row and component. A component above 3 gives any word.
    /// The optional third operand says where the guest has it: `imm` words, signed, past that offset.
    CbufWord "cbuf_word" (I32, I32, I32) -> B32 PURE;
    /// Reads memory as an [`Access`](crate::Access) says. The operands are the address, and there
    /// is a result for each word.
    Load "load" (list) -> several;
    /// Writes memory. The operands are the address, then the words.
    Store "store" (list) -> () EFFECT;
    /// Updates memory atomically, and gives the old words. The operands are the address, the words,
    /// and for a compare-exchange the words that are expected.
    Atomic "atomic" (list) -> several EFFECT;
    /// Reads or queries a texture, with `mods` results.
    Image "image" (image) -> several;
    /// Writes a texture, or updates it atomically.
    ImageUpdate "image_update" (image) -> several EFFECT;

    /// Reads an input [`Port`](crate::Port), of a vertex if the optional operand names one.
    Input "input" (I32) -> B32 PURE;
    /// Interpolates a varying at an offset from the pixel's centre, or with no operands at the centroid.
    Interpolate "interpolate" (F32, F32) -> F32 PURE;
    /// Reads an output of a tessellation control stage, of a vertex if the operand names one.
    LoadOutput "load_output" (I32) -> B32;
    /// Writes its first operand to an output, in the port's type. The optional second is a vertex.
    Output "output" (2) -> () EFFECT;
    /// Whether the fragment belongs to a front face.
    FrontFacing "front_facing" () -> Bool PURE;
    /// Whether the thread only runs to serve its quad.
    IsHelper "is_helper" () -> Bool;
    /// Discards the fragment. The thread goes on as a helper, whose stores have no effect.
    Demote "demote" () -> () EFFECT;
    /// Emits a vertex to stream `imm`. The outputs are then undefined.
    EmitVertex "emit_vertex" () -> () EFFECT;
    /// Ends the strip of stream `imm`.
    EndPrimitive "end_primitive" () -> () EFFECT;
    /// Waits for earlier fragments of the pixel. It runs once, outside any region.
    BeginInterlock "begin_interlock" () -> () EFFECT CONVERGENT;
    /// Lets later ones go on, likewise.
    EndInterlock "end_interlock" () -> () EFFECT CONVERGENT;

    /// Waits for the workgroup or patch, and orders its accesses to memory and outputs. For the
    /// guest, a thread that has ended counts as arrived; for the back end, all must reach it together.
    Barrier "barrier" () -> () EFFECT CONVERGENT;
    /// A barrier that counts the threads whose operand is true.
    BarrierCount "barrier_count" (Bool) -> I32 EFFECT CONVERGENT GUEST;
    /// Orders this thread's accesses for the workgroup, or if `imm` is 1 for the device.
    Fence "fence" () -> () EFFECT;
    /// The fine derivative along x.
    Ddx "ddx" (F32) -> F32 CONVERGENT;
    /// The fine derivative along y.
    Ddy "ddy" (F32) -> F32 CONVERGENT;
    /// The thread's place in its 32-lane warp.
    LaneId "lane_id" () -> I32 PURE GUEST;
    /// A bit for each active lane of the warp whose operand is true.
    Ballot "ballot" (Bool) -> I32 CONVERGENT GUEST;
    /// Whether the operand is true in every active lane of the warp.
    VoteAll "vote_all" (Bool) -> Bool CONVERGENT GUEST;
    /// Whether it is in any.
    VoteAny "vote_any" (Bool) -> Bool CONVERGENT GUEST;
    /// The first operand of the lane, below 32, that the second names. Unspecified if that lane is
    /// not active.
    Shuffle "shuffle" (I32, I32) -> I32 CONVERGENT GUEST;
    /// The operand of the lane whose place in the quad is this one's XOR `imm`, from 1 to 3.
    QuadSwap "quad_swap" (I32) -> I32 CONVERGENT;
    /// The operand of lane `imm` of the quad.
    QuadBroadcast "quad_broadcast" (I32) -> I32 CONVERGENT;
    /// The host subgroup's ballot, as four words.
    SubgroupBallot "subgroup_ballot" (Bool) -> several CONVERGENT;
    /// [`VoteAll`](Op::VoteAll) over the host subgroup.
    SubgroupAll "subgroup_all" (Bool) -> Bool CONVERGENT;
    /// [`VoteAny`](Op::VoteAny) over the host subgroup.
    SubgroupAny "subgroup_any" (Bool) -> Bool CONVERGENT;
    /// [`Shuffle`](Op::Shuffle) over the host subgroup.
    SubgroupShuffle "subgroup_shuffle" (I32, I32) -> I32 CONVERGENT;
}

impl Op {
    /// Whether it has any of `properties`.
    pub const fn is(self, properties: Properties) -> bool {
        self.properties().intersects(properties)
    }

    /// Whether nothing runs after it in its region.
    pub const fn is_jump(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return | Self::Kill | Self::Yield)
    }

    /// Whether one of its typed operands is a `ty`.
    pub const fn reads(self, ty: Ty) -> bool {
        let Operands::Typed(mut types) = self.operands() else { return false };
        while let [first, rest @ ..] = types {
            if *first as u8 == ty as u8 {
                return true;
            }
            types = rest;
        }
        false
    }

    /// Whether its result is one.
    pub const fn makes(self, ty: Ty) -> bool {
        matches!(self.output(), Output::Typed(result) if result as u8 == ty as u8)
    }

    /// Whether it reads or makes one.
    pub const fn involves(self, ty: Ty) -> bool {
        self.reads(ty) || self.makes(ty)
    }

    /// Whether only a host that computes in halves has it.
    pub const fn needs_halves(self) -> bool {
        self.involves(Ty::F16x2) && !matches!(self, Self::UnpackHalves)
    }

    /// Whether its result is as accurate as the host makes it.
    pub const fn is_approximate(self) -> bool {
        self.is(Properties::FLOAT) && !self.is(Properties::FOLDS)
    }

    /// Whether it converts an integer to a float, which is then no denormal.
    pub const fn converts_integer(self) -> bool {
        (self.reads(Ty::I32) || self.reads(Ty::I64)) && (self.makes(Ty::F32) || self.makes(Ty::F64))
    }
}
