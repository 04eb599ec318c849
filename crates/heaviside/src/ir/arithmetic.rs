//! The builder's operations that have no effects. Floats round to nearest.

use heaviside_ir::Op;

use super::{Bool, Builder, Long, Word};

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident: $type:ident),+) -> $result:ident = $op:ident;)*) => {
        impl Builder {
            $(
                $(#[$doc])*
                pub fn $name(&mut self, $($operand: $type),+) -> $result {
                    $result(self.inner.op(Op::$op, [$($operand.0),+]))
                }
            )*
        }

        #[test]
        fn each_method_has_the_name_and_the_types_of_its_operation() {
            use heaviside_ir::{Operands, Size};
            let size = |name| match name {
                "Bool" => Size::Bool,
                "Word" => Size::B32,
                _ => Size::B64,
            };
            $(
                assert_eq!(Op::$op.name(), stringify!($name));
                let Operands::Typed(types) = Op::$op.operands() else { panic!("it has no types") };
                assert!(types.iter().map(|ty| ty.size()).eq([$(size(stringify!($type))),+]));
                let result = heaviside_ir::Inst::new(Op::$op, []).size();
                assert_eq!(result, Some(size(stringify!($result))));
            )*
        }
    };
}

operations! {
    /// Not.
    not(a: Bool) -> Bool = Not;
    /// And.
    and(a: Bool, b: Bool) -> Bool = And;
    /// Or.
    or(a: Bool, b: Bool) -> Bool = Or;
    /// Exclusive or.
    xor(a: Bool, b: Bool) -> Bool = Xor;

    /// A wrapping sum.
    iadd(a: Word, b: Word) -> Word = IAdd;
    /// A wrapping difference.
    isub(a: Word, b: Word) -> Word = ISub;
    /// The low word of a product.
    imul(a: Word, b: Word) -> Word = IMul;
    /// The unsigned minimum.
    umin(a: Word, b: Word) -> Word = UMin;
    /// The unsigned maximum.
    umax(a: Word, b: Word) -> Word = UMax;
    /// The signed minimum.
    smin(a: Word, b: Word) -> Word = SMin;
    /// The signed maximum.
    smax(a: Word, b: Word) -> Word = SMax;
    /// Bitwise not.
    inot(a: Word) -> Word = INot;
    /// Bitwise and.
    iand(a: Word, b: Word) -> Word = IAnd;
    /// Bitwise or.
    ior(a: Word, b: Word) -> Word = IOr;
    /// Bitwise exclusive or.
    ixor(a: Word, b: Word) -> Word = IXor;
    /// A left shift, by less than 32.
    shl(a: Word, count: Word) -> Word = Shl;
    /// A right shift, by less than 32, that fills with zeros.
    ushr(a: Word, count: Word) -> Word = UShr;
    /// A right shift, by less than 32, that fills with the sign.
    sshr(a: Word, count: Word) -> Word = SShr;
    /// `==`
    ieq(a: Word, b: Word) -> Bool = IEq;
    /// Unsigned `<`.
    ult(a: Word, b: Word) -> Bool = ULt;
    /// Signed `<`.
    slt(a: Word, b: Word) -> Bool = SLt;

    /// A sum of floats.
    fadd(a: Word, b: Word) -> Word = FAdd;
    /// A difference of floats.
    fsub(a: Word, b: Word) -> Word = FSub;
    /// A product of floats.
    fmul(a: Word, b: Word) -> Word = FMul;
    /// A quotient of floats, as accurate as the host's.
    fdiv(a: Word, b: Word) -> Word = FDiv;
    /// The minimum of floats. A NaN loses to a number.
    fmin(a: Word, b: Word) -> Word = FMin;
    /// The maximum of floats. A NaN loses to a number.
    fmax(a: Word, b: Word) -> Word = FMax;

    /// Joins two words.
    pack(low: Word, high: Word) -> Long = Pack;
    /// A wrapping sum.
    ladd(a: Long, b: Long) -> Long = LAdd;
    /// A wrapping difference.
    lsub(a: Long, b: Long) -> Long = LSub;
    /// A wrapping product.
    lmul(a: Long, b: Long) -> Long = LMul;
    /// -1, 0 or 1.
    lsign(a: Long) -> Long = LSign;
    /// The unsigned quotient. Division by zero gives all ones.
    ludiv(a: Long, b: Long) -> Long = LUDiv;
    /// The unsigned remainder. Division by zero leaves `a`.
    lurem(a: Long, b: Long) -> Long = LURem;
    /// The signed quotient, toward zero. Division by zero gives -1, and `MIN / -1` gives `MIN`.
    lsdiv(a: Long, b: Long) -> Long = LSDiv;
    /// The signed remainder, with the sign of `a`. Division by zero leaves `a`.
    lsrem(a: Long, b: Long) -> Long = LSRem;
    /// The signed modulo, with the sign of `b`. Division by zero leaves `a`.
    lsmod(a: Long, b: Long) -> Long = LSMod;
    /// A left shift, by less than 64.
    lshl(a: Long, count: Word) -> Long = LShl;
    /// A right shift, by less than 64, that fills with zeros.
    lushr(a: Long, count: Word) -> Long = LUShr;
    /// A right shift, by less than 64, that fills with the sign.
    lsshr(a: Long, count: Word) -> Long = LSShr;
    /// `==`
    leq(a: Long, b: Long) -> Bool = LEq;
    /// Unsigned `<`.
    lult(a: Long, b: Long) -> Bool = LULt;
    /// Signed `<`.
    lslt(a: Long, b: Long) -> Bool = LSLt;

    /// The float nearest to a signed word.
    s_to_f(a: Word) -> Word = SToF;
    /// The float nearest to an unsigned word.
    u_to_f(a: Word) -> Word = UToF;
    /// The float nearest to a signed 64-bit integer.
    ls_to_f(a: Long) -> Word = LSToF;
    /// The float nearest to an unsigned 64-bit integer.
    lu_to_f(a: Long) -> Word = LUToF;
    /// Truncates a float to a signed word, which must be able to hold it.
    f_to_s(a: Word) -> Word = FToS;
    /// Truncates a float to an unsigned word, which must be able to hold it.
    f_to_u(a: Word) -> Word = FToU;
    /// Truncates a float to a signed 64-bit integer, which must be able to hold it.
    f_to_ls(a: Word) -> Long = FToLS;
    /// Truncates a float to an unsigned 64-bit integer, which must be able to hold it.
    f_to_lu(a: Word) -> Long = FToLU;
}
