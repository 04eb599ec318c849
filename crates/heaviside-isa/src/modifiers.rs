//! The fields that choose among named variants of an operation.

use crate::Form;
use crate::field::{Field, Reserved, Syntax};

/// Declares enums that are fields. One that leaves codes `reserved` decodes to a `Result`.
macro_rules! choices {
    ($(
        $(#[$doc:meta])*
        $name:ident: $width:literal $syntax:ident $($reserved:ident)?
        { $($variant:ident = $code:literal $text:literal),* $(,)? }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("Code ", $code, ", written `\"", $text, "\"`.")] $variant = $code,)*
        }

        impl $name {
            /// Each code with its name.
            pub const NAMES: &[(u32, &str)] = &[$(($code, $text)),*];

            /// The variant with this code.
            #[inline]
            pub const fn from_code(code: u32) -> Result<Self, Reserved> {
                // A match would become a jump that processors often mispredict.
                const BY_CODE: [Option<$name>; 1 << $width] = {
                    let mut variants = [None; _];
                    $(variants[$code] = Some($name::$variant);)*
                    variants
                };
                match if code < 1 << $width { BY_CODE[code as usize] } else { None } {
                    Some(variant) => Ok(variant),
                    None => Err(Reserved { field: stringify!($name), code }),
                }
            }
        }

        choices!(@field $name $width $syntax $($reserved)? { $($code $variant)* });
    )*};
    (@field $name:ident $width:literal $syntax:ident reserved $variants:tt) => {
        impl Field for $name {
            type Value = Result<Self, Reserved>;
            const WIDTH: u8 = $width;
            const SYNTAX: Syntax = Syntax::$syntax(Self::NAMES);

            fn decode(code: u32, _: u64, _: Form) -> Self::Value {
                Self::from_code(code)
            }
        }
    };
    (@field $name:ident $width:literal $syntax:ident { $($code:literal $variant:ident)* }) => {
        impl Field for $name {
            type Value = Self;
            const WIDTH: u8 = {
                assert!(Self::NAMES.len() == 1 << $width);
                $width
            };
            const SYNTAX: Syntax = Syntax::$syntax(Self::NAMES);

            fn decode(code: u32, _: u64, _: Form) -> Self {
                // This match costs nothing: it compiles to the code itself.
                match code {
                    $($code => Self::$variant,)*
                    _ => unreachable!("every code has a variant"),
                }
            }
        }
    };
}

/// Declares one-bit fields that decode to `bool` and have a name for each value.
macro_rules! named_bits {
    ($($(#[$doc:meta])* $name:ident: $syntax:ident $clear:literal $set:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Field for $name {
            type Value = bool;
            const WIDTH: u8 = 1;
            const SYNTAX: Syntax = Syntax::$syntax(&[(0, $clear), (1, $set)]);

            fn decode(code: u32, _: u64, _: Form) -> bool {
                code != 0
            }
        }
    )*};
}

named_bits! {
    /// Whether the operands are signed, which goes without saying.
    Signed: Named "U32" "|S32";
    /// Whether a 32-bit factor is signed.
    Signed32: Named "U32" "S32";
    /// Whether a 16-bit factor is signed.
    Signed16: Named "U16" "S16";
    /// Whether four packed bytes are signed.
    Signed8: Named "U8" "S8";
    /// Whether the result of a video instruction is signed.
    SignedResult: Named "UD" "SD";
    /// Whether the high half of an operand is taken.
    HighHalf: Named "|H0" "H1";
    /// Whether `VMNMX` takes the maximum.
    Maximum: Named "MN" "MX";
    /// Whether `RRO` prepares an exponential, and not a sine or cosine.
    ForExponential: Named "SINCOS" "EX2";
    /// Whether `P2R` or `R2P` moves the flags, and not the predicates.
    MovesFlags: NamedOperand "PR" "CC";
    /// Whether an atomic's operands are 64 bits wide.
    Wide: Named "|32" "64|U64";
    /// Whether a texture instruction returns 32-bit values, and not packed halves.
    FullPrecision: Named "F16" "";
    /// Whether a fetch names a level.
    HasLevel: Named "LZ" "LL";
    /// Whether a surface is accessed as raw bytes, and not through its format.
    Raw: Named "P" "D";
    /// Whether a call counts towards the depth limit.
    Counted: Named "NOINC" "";
    /// Whether interrupts are turned off.
    Disable: Named "EN" "DI";
    /// Whether a dot product takes two 16-bit factors, and not four bytes.
    Pairs: Named "4A" "2A";
}

choices! {
    /// How a float result is rounded.
    Rounding: 2 Named { Nearest = 0 "|RN", Down = 1 "RM", Up = 2 "RP", Zero = 3 "RZ" }
    /// How `F2I` rounds.
    IntRounding: 2 Named { Nearest = 0 "|ROUND", Floor = 1 "FLOOR", Ceil = 2 "CEIL", Trunc = 3 "TRUNC" }
    /// How `F2F` rounds: to the format, or to an integer. Between equal formats, the first four pass
    /// the value on.
    ConvertRounding: 3 Named {
        Nearest = 0 "|RN", Down = 1 "RM", Up = 2 "RP", Zero = 3 "RZ",
        Round = 4 "ROUND", Floor = 5 "FLOOR", Ceil = 6 "CEIL", Trunc = 7 "TRUNC",
    }
    /// What a multiply does with denormals. `FMZ` flushes too, and makes zero times anything zero.
    Denormals: 2 Named reserved { Keep = 0 "", Ftz = 1 "FTZ", Fmz = 2 "FMZ" }
    /// A power of two by which `FMUL` scales its first operand.
    Scale: 3 Named reserved {
        One = 0 "", D2 = 1 "D2", D4 = 2 "D4", D8 = 3 "D8", M8 = 4 "M8", M4 = 5 "M4", M2 = 6 "M2",
    }
    /// A float comparison. Bits 0 to 3 accept less, equal, greater and unordered.
    FloatCompare: 4 Named {
        F = 0 "F", Lt = 1 "LT", Eq = 2 "EQ", Le = 3 "LE", Gt = 4 "GT", Ne = 5 "NE", Ge = 6 "GE",
        Num = 7 "NUM", Nan = 8 "NAN", Ltu = 9 "LTU", Equ = 10 "EQU", Leu = 11 "LEU",
        Gtu = 12 "GTU", Neu = 13 "NEU", Geu = 14 "GEU", T = 15 "T",
    }
    /// An integer comparison. Bits 0 to 2 accept less, equal and greater.
    IntCompare: 3 Named {
        F = 0 "F", Lt = 1 "LT", Eq = 2 "EQ", Le = 3 "LE", Gt = 4 "GT", Ne = 5 "NE", Ge = 6 "GE",
        T = 7 "T",
    }
    /// A test of the flags.
    FlagTest: 5 Named {
        F = 0 "F", Lt = 1 "LT", Eq = 2 "EQ", Le = 3 "LE", Gt = 4 "GT", Ne = 5 "NE", Ge = 6 "GE",
        Num = 7 "NUM", Nan = 8 "NAN", Ltu = 9 "LTU", Equ = 10 "EQU", Leu = 11 "LEU",
        Gtu = 12 "GTU", Neu = 13 "NEU", Geu = 14 "GEU", T = 15 "T", Off = 16 "OFF", Lo = 17 "LO",
        Sff = 18 "SFF", Ls = 19 "LS", Hi = 20 "HI", Sft = 21 "SFT", Hs = 22 "HS", Oft = 23 "OFT",
        CsmTa = 24 "CSM_TA", CsmTr = 25 "CSM_TR", CsmMx = 26 "CSM_MX", FcsmTa = 27 "FCSM_TA",
        FcsmTr = 28 "FCSM_TR", FcsmMx = 29 "FCSM_MX", Rle = 30 "RLE", Rgt = 31 "RGT",
    }
    /// How two predicates combine.
    BoolOp: 2 Named reserved { And = 0 "AND", Or = 1 "OR", Xor = 2 "XOR" }
    /// The operation of `LOP`.
    LogicOp: 2 Named { And = 0 "AND", Or = 1 "OR", Xor = 2 "XOR", PassB = 3 "PASS_B" }
    /// The predicate that a logical operation derives from its result.
    ResultTest: 2 Named { False = 0 "", True = 1 "T", Zero = 2 "Z", NonZero = 3 "NZ" }
    /// The function of `MUFU`.
    Function: 4 Named reserved {
        Cos = 0 "COS", Sin = 1 "SIN", Ex2 = 2 "EX2", Lg2 = 3 "LG2", Rcp = 4 "RCP", Rsq = 5 "RSQ",
        Rcp64h = 6 "RCP64H", Rsq64h = 7 "RSQ64H", Sqrt = 8 "SQRT",
    }
    /// The check of `FCHK`.
    Check: 6 Named reserved { Divide = 0 "DIVIDE" }

    /// Where a packed half instruction puts its result.
    HalfOutput: 2 Named { Pair = 0 "", F32 = 1 "F32", MergeLow = 2 "MRG_H0", MergeHigh = 3 "MRG_H1" }
    /// The two values that it takes from an operand.
    HalfSwizzle: 2 Named { Pair = 0 "|H1_H0", F32 = 1 "F32", Low = 2 "H0_H0", High = 3 "H1_H1" }

    /// A float format of a conversion.
    FloatType: 2 Named reserved { F16 = 1 "F16", F32 = 2 "F32", F64 = 3 "F64" }
    /// An integer format of a conversion.
    IntType: 3 Named {
        U8 = 0 "U8", U16 = 1 "U16", U32 = 2 "U32", U64 = 3 "U64",
        S8 = 4 "S8", S16 = 5 "S16", S32 = 6 "S32", S64 = 7 "S64",
    }
    /// A byte of a word.
    Byte: 2 Named { B0 = 0 "|B0|H0", B1 = 1 "B1", B2 = 2 "B2|H1", B3 = 3 "B3" }

    /// The part of an operand that `IADD3` takes.
    Part: 2 Named reserved { Whole = 0 "", Low = 1 "H0", High = 2 "H1" }
    /// The 16-bit shift of its first sum.
    SumShift: 2 Named reserved { None = 0 "", Right = 1 "RS", Left = 2 "LS" }
    /// The word of a wider minimum or maximum that `IMNMX` computes.
    WidePart: 2 Named { None = 0 "", Low = 1 "XLO", Middle = 2 "XMED", High = 3 "XHI" }
    /// The place of a shift within a chain over a wider value.
    ShiftChain: 2 Named { None = 0 "", High = 1 "HI", X = 2 "X", XHigh = 3 "XHI" }
    /// The type of a funnel shift, which bounds its count.
    FunnelType: 2 Named reserved { U32 = 0 "|U32", U64 = 2 "U64", S64 = 3 "S64" }
    /// The way in which `PRMT` reads its selector.
    PermuteMode: 4 Named reserved {
        Index = 0 "|IDX", Forward4 = 1 "F4E", Backward4 = 2 "B4E", Replicate8 = 3 "RC8",
        ClampLeft = 4 "ECL", ClampRight = 5 "ECR", Replicate16 = 6 "RC16",
    }
    /// The addend that `XMAD` makes of its third operand.
    XmadAddend: 3 Named reserved {
        Whole = 0 "", Low = 1 "CLO", High = 2 "CHI", SignFix = 3 "CSFU", PlusB = 4 "CBCC",
    }
    /// The part of an operand that `IMADSP` takes.
    SpecialPart: 3 Named {
        U32 = 0 "U32", S32 = 1 "S32", U24 = 2 "U24", S24 = 3 "S24",
        U16Low = 4 "U16H0", S16Low = 5 "S16H0", U16High = 6 "U16H1", S16High = 7 "S16H1",
    }
    /// The same for its second factor.
    SpecialFactor: 2 Named { U24 = 0 "U24", S24 = 1 "S24", U16Low = 2 "U16H0", S16Low = 3 "S16H0" }

    /// The part of a register that a video instruction takes, and whether it is signed.
    VideoPart: 4 TypeAndSelector reserved {
        U8B0 = 0 "U8|U8.B0", U8B1 = 1 "U8.B1", U8B2 = 2 "U8.B2", U8B3 = 3 "U8.B3",
        U16H0 = 4 "U16|U16.H0", U16H1 = 5 "U16.H1", U32 = 6 "U32",
        S8B0 = 8 "S8|S8.B0", S8B1 = 9 "S8.B1", S8B2 = 10 "S8.B2", S8B3 = 11 "S8.B3",
        S16H0 = 12 "S16|S16.H0", S16H1 = 13 "S16.H1", S32 = 14 "S32",
    }
    /// How a video instruction combines its result with the third operand.
    VideoCombine: 3 Named {
        MergeHigh = 0 "MRG_16H", MergeLow = 1 "MRG_16L", MergeByte0 = 2 "MRG_8B0",
        MergeByte2 = 3 "MRG_8B2", Add = 4 "ACC", Min = 5 "MIN", Max = 6 "MAX", None = 7 "",
    }
    /// The right shift of `VMAD`.
    VideoScale: 2 Named reserved { None = 0 "", Shr7 = 1 "SHR_7", Shr15 = 2 "SHR_15" }
    /// Whether `VABSDIFF4` merges its bytes into the third operand, or sums them with it.
    QuadCombine: 2 Named reserved { Merge = 0 "", Add = 1 "ACC" }
    /// The bytes that it computes, from bit 0 for X.
    QuadLanes: 4 Named {
        None = 0 "NONE", X = 1 "X", Y = 2 "Y", Xy = 3 "XY", Z = 4 "Z", Xz = 5 "XZ", Yz = 6 "YZ",
        Xyz = 7 "XYZ", W = 8 "W", Xw = 9 "XW", Yw = 10 "YW", Xyw = 11 "XYW", Zw = 12 "ZW",
        Xzw = 13 "XZW", Yzw = 14 "YZW", Xyzw = 15 "",
    }
    /// The bytes of its first input, highest first, among the eight of both operands.
    QuadSelectA: 4 Named reserved {
        B0000 = 0 "0000", B1111 = 1 "1111", B2222 = 2 "2222", B3333 = 3 "3333", B3210 = 4 "",
        B4321 = 5 "4321", B5432 = 6 "5432", B6543 = 7 "6543", B3201 = 8 "3201", B3012 = 9 "3012",
        B0213 = 10 "0213", B3120 = 11 "3120", B1230 = 12 "1230", B2310 = 13 "2310",
    }
    /// The bytes of its second input.
    QuadSelectB: 4 Named reserved {
        B4444 = 0 "4444", B5555 = 1 "5555", B6666 = 2 "6666", B7777 = 3 "7777", B7654 = 4 "",
        B6543 = 5 "6543", B5432 = 6 "5432", B4321 = 7 "4321", B4567 = 8 "4567", B6745 = 9 "6745",
        B5476 = 10 "5476",
    }

    /// The size of a load or store.
    AccessSize: 3 Named {
        U8 = 0 "U8", S8 = 1 "S8", U16 = 2 "U16", S16 = 3 "S16", B32 = 4 "|32", B64 = 5 "64",
        B128 = 6 "128", Uniform128 = 7 "U128|U.128",
    }
    /// How `LDC` takes part of the buffer's index from the address.
    ConstantMode: 2 Named { Indexed = 0 "", Linear = 1 "IL", Segmented = 2 "IS", SegmentedLinear = 3 "ISL" }
    /// The caching of a load.
    LoadCache: 2 Named { All = 0 "", Global = 1 "CG", Incoherent = 2 "CI", Volatile = 3 "CV" }
    /// The caching of a local load.
    LocalCache: 2 Named { All = 0 "", LastUse = 1 "LU", Incoherent = 2 "CI", Volatile = 3 "CV" }
    /// The caching of a store.
    StoreCache: 2 Named { WriteBack = 0 "", Global = 1 "CG", Streaming = 2 "CS", WriteThrough = 3 "WT" }
    /// The operation of an atomic.
    AtomicOp: 4 Named reserved {
        Add = 0 "ADD", Min = 1 "MIN", Max = 2 "MAX", Inc = 3 "INC", Dec = 4 "DEC", And = 5 "AND",
        Or = 6 "OR", Xor = 7 "XOR", Exchange = 8 "EXCH", SafeAdd = 10 "SAFEADD",
    }
    /// The type of a global or surface atomic. The last two take their sign from a surface's format.
    AtomicType: 3 Named {
        U32 = 0 "|U32", S32 = 1 "S32", U64 = 2 "U64", F32 = 3 "F32.FTZ.RN", F16x2 = 4 "F16x2.RN|F16x2.FTZ.RN",
        S64 = 5 "S64", Surface32 = 6 "SD32", Surface64 = 7 "SD64",
    }
    /// The type of a shared atomic.
    SharedAtomicType: 2 Named { U32 = 0 "|U32", S32 = 1 "S32", U64 = 2 "U64", S64 = 3 "S64" }
    /// Whether a shared compare-and-swap returns the old value, or whether it stored.
    SwapMode: 2 Named reserved { Store = 0 "CAST", StoreSpin = 1 "CAST.SPIN", Swap = 2 "CAS" }
    /// The operand of a compare-and-swap that is `RZ`. The other then lies in the data register.
    SwapZero: 2 Named reserved { Neither = 0 "", Expected = 1 "BZ", New = 2 "CZ" }
    /// The threads for which a memory barrier orders accesses.
    MemoryScope: 2 Named { Workgroup = 0 "CTA", Device = 1 "GL", System = 2 "SYS", Virtual = 3 "VC" }
    /// The caches that it invalidates.
    Invalidate: 2 Named { None = 0 "", Data = 1 "IVALLD", Texture = 2 "IVALLT", Both = 3 "IVALLTD" }
    /// The cache that `CCTL` controls.
    Cache: 3 Named reserved { Data = 0 "", Uniform = 1 "U", Constant = 2 "C", Instruction = 3 "I", Stack = 4 "CRS" }
    /// What it does to it.
    CacheOp: 4 Named reserved {
        Query = 0 "QRY1", Prefetch1 = 1 "PF1", Prefetch15 = 2 "PF1_5", Prefetch2 = 3 "PF2",
        WriteBack = 4 "WB", Invalidate = 5 "IV", InvalidateAll = 6 "IVALL", Reset = 7 "RS",
        ResetLookback = 9 "RSLB",
    }
    /// What `CCTLT` invalidates.
    TextureCacheOp: 2 Named reserved { All = 0 "IVALL", Header = 1 "IVTH" }

    /// How many components an attribute access moves, less one.
    AttributeSize: 2 Named { B32 = 0 "|32", B64 = 1 "64", B96 = 2 "96", B128 = 3 "128" }
    /// What `IPA` does with the interpolated value.
    InterpolationMode: 2 Named { Pass = 0 "PASS", Multiply = 1 "", Constant = 2 "CONSTANT", Shade = 3 "SC" }
    /// Where in the pixel it interpolates.
    InterpolationPlace: 2 Named reserved { Center = 0 "", Centroid = 1 "CENTROID", Offset = 2 "OFFSET" }
    /// The region of the stage's buffer that `ISBERD` reads.
    BufferRegion: 2 Named { Map = 0 "", Patch = 1 "PATCH", Primitive = 2 "PRIM", Attribute = 3 "ATTR" }
    /// The size of that read.
    BufferReadSize: 2 Named reserved { U8 = 0 "", U16 = 1 "U16", B32 = 2 "32" }
    /// What `OUT` does.
    OutMode: 2 Named reserved { Emit = 1 "EMIT", Cut = 2 "CUT", EmitThenCut = 3 "EMIT_THEN_CUT" }
    /// What `PIXLD` reads.
    PixelQuery: 3 Named reserved {
        SampleCount = 0 "MSCOUNT", Coverage = 1 "COVMASK", Covered = 2 "COVERED", Offset = 3 "OFFSET",
        CentroidOffset = 4 "CENTROID_OFFSET", SampleIndex = 5 "MY_INDEX",
    }

    /// How `SHFL` finds its source lane.
    ShuffleMode: 2 Named { Index = 0 "IDX", Up = 1 "UP", Down = 2 "DOWN", Butterfly = 3 "BFLY" }
    /// What `VOTE` asks of the active lanes.
    VoteMode: 2 Named reserved { All = 0 "ALL", Any = 1 "ANY", Equal = 2 "EQ" }
    /// The culling vote of `VOTE.VTG`.
    CullVote: 2 Named reserved { Reject = 0 "R", Accept = 1 "A", Both = 2 "RA" }
    /// What `BAR` does.
    BarrierMode: 3 Named reserved { Sync = 0 "SYNC", Arrive = 1 "ARV", Reduce = 2 "RED", Scan = 3 "SCAN", SyncAll = 4 "SYNCALL" }
    /// How `BAR.RED` combines the predicates of the workgroup.
    Reduction: 2 Named reserved { Count = 0 "|POPC", And = 1 "AND", Or = 2 "OR" }
    /// The barrier state that `B2R` and `R2B` move.
    BarrierState: 2 Named reserved { Barrier = 0 "", Result = 1 "RESULT", Warp = 2 "WARP" }
    /// The kind of a breakpoint.
    Breakpoint: 3 Named reserved {
        DrainIllegal = 1 "DRAIN_ILLEGAL", Call = 2 "CAL", Pause = 3 "PAUSE", Trap = 4 "TRAP",
        Interrupt = 5 "INT", Drain = 6 "DRAIN",
    }
    /// How a trap handler returns.
    TrapReturn: 2 Named { Resume = 0 "", Terminate = 1 "TERMINATE", FallThrough = 2 "FALLTHROUGH", Preempted = 3 "PREEMPTED" }

    /// The type that a texture instruction expects.
    TextureShape: 3 NamedOperand reserved {
        D1 = 0 "1D", D1Array = 1 "ARRAY_1D", D2 = 2 "2D", D2Array = 3 "ARRAY_2D", D3 = 4 "3D",
        Cube = 6 "CUBE", CubeArray = 7 "ARRAY_CUBE",
    }
    /// How `TEX` finds its level. The last two average over the quad.
    LevelMode: 3 Named reserved {
        Implicit = 0 "", Zero = 1 "LZ", Bias = 2 "LB", Explicit = 3 "LL", BiasAverage = 6 "LBA",
        ExplicitAverage = 7 "LLA",
    }
    /// The modifiers and the type of a `TEXS`.
    ScalarSample: 4 ModeAndShape reserved {
        D1Zero = 0 "LZ 1D", D2 = 1 " 2D", D2Zero = 2 "LZ 2D", D2Level = 3 "LL 2D",
        D2Compare = 4 "DC 2D", D2LevelCompare = 5 "LL.DC 2D", D2ZeroCompare = 6 "LZ.DC 2D",
        Array = 7 " ARRAY_2D", ArrayZero = 8 "LZ ARRAY_2D", ArrayZeroCompare = 9 "LZ.DC ARRAY_2D",
        D3 = 10 " 3D", D3Zero = 11 "LZ 3D", Cube = 12 " CUBE", CubeLevel = 13 "LL CUBE",
    }
    /// The same for a `TLDS`.
    ScalarFetch: 4 ModeAndShape reserved {
        D1Zero = 0 "LZ 1D", D1Level = 1 "LL 1D", D2Zero = 2 "LZ 2D", D2ZeroOffset = 4 "LZ.AOFFI 2D",
        D2Level = 5 "LL 2D", D2Multisample = 6 "LZ.MS 2D", D3Zero = 7 "LZ 3D",
        ArrayZero = 8 "LZ ARRAY_2D", D2LevelOffset = 12 "LL.AOFFI 2D",
    }
    /// The component that a gather reads.
    Component: 2 Named { R = 0 "R", G = 1 "G", B = 2 "B", A = 3 "A" }
    /// The offsets of a gather: none, one for all four texels, or one for each.
    GatherOffsets: 2 Named reserved { None = 0 "", One = 1 "AOFFI", Four = 2 "PTP" }
    /// What `TXQ` asks.
    TextureQuery: 6 NamedOperand reserved {
        Dimension = 1 "TEX_HEADER_DIMENSION", Type = 2 "TEX_HEADER_TEXTURE_TYPE",
        SamplePosition = 5 "TEX_HEADER_SAMPLER_POS", Filter = 16 "TEX_SAMPLER_FILTER",
        Lod = 18 "TEX_SAMPLER_LOD", Wrap = 20 "TEX_SAMPLER_WRAP",
        BorderColor = 22 "TEX_SAMPLER_BORDER_COLOR",
    }
    /// The type that a surface instruction expects.
    SurfaceShape: 3 Named reserved {
        D1 = 0 "1D", Buffer = 1 "1D_BUFFER", D1Array = 2 "1D_ARRAY", D2 = 3 "2D",
        D2Array = 4 "2D_ARRAY", D3 = 5 "3D",
    }
    /// What it does with coordinates out of range.
    SurfaceClamp: 2 Named reserved { Ignore = 0 "IGN", Nearest = 1 "", Trap = 2 "TRAP" }
    /// The components of a formatted surface access, from bit 0 for red.
    SurfaceMask: 4 Named reserved {
        R = 1 "R", G = 2 "G", Rg = 3 "RG", B = 4 "B", Rb = 5 "RB", Gb = 6 "GB", Rgb = 7 "RGB",
        A = 8 "A", Ra = 9 "RA", Ga = 10 "GA", Rga = 11 "RGA", Ba = 12 "BA", Rba = 13 "RBA",
        Gba = 14 "GBA", Rgba = 15 "RGBA",
    }
}

/// A [`FlagTest`] as the operand of a branch.
#[derive(Clone, Copy, Debug)]
pub struct Condition;

impl Field for Condition {
    type Value = FlagTest;
    const WIDTH: u8 = FlagTest::WIDTH;
    const SYNTAX: Syntax = Syntax::Condition;

    fn decode(code: u32, word: u64, form: Form) -> FlagTest {
        FlagTest::decode(code, word, form)
    }
}
