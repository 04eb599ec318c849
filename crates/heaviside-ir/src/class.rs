//! Classes of operations, which the compiler works out from their rows.

/// The operations for which a constant expression holds, as a constant slice.
///
/// ```
/// # use heaviside_ir::{Op, Properties, ops_where};
/// assert_eq!(ops_where!(|op| op.is(Properties::INTEGRAL)), [Op::FRound, Op::DRound]);
/// ```
#[macro_export]
macro_rules! ops_where {
    (|$op:ident| $belongs:expr) => {{
        const FOUND: ([$crate::Op; 256], usize) = {
            let (mut found, mut count, mut rest) = ([$crate::Op::Nop; 256], 0, $crate::Op::ALL);
            while let &[$op, ref later @ ..] = rest {
                if $belongs {
                    (found[count], count) = ($op, count + 1);
                }
                rest = later;
            }
            (found, count)
        };
        const { FOUND.0.split_at(FOUND.1).0 }
    }};
}

/// A `match` on an operation, which does not compile unless each one of a class has an arm. The
/// error is the name of the one that has none.
///
/// ```compile_fail
/// # use heaviside_ir::{Op, Properties, match_op};
/// match_op!(Op::FRound, for |op| op.is(Properties::INTEGRAL), { Op::FRound => 32, } else 0);
/// ```
#[macro_export]
macro_rules! match_op {
    (
        $subject:expr, for |$op:ident| $belongs:expr,
        { $($pattern:pat $(if $guard:expr)? => $arm:expr,)* } else $otherwise:expr
    ) => {{
        #[allow(unreachable_patterns)]
        const _: () = {
            let mut rest = $crate::Op::ALL;
            while let &[$op, ref later @ ..] = rest {
                assert!(!$belongs || matches!($op, $($pattern)|*), "{}", $op.name());
                rest = later;
            }
        };
        match $subject {
            $($pattern $(if $guard)? => $arm,)*
            _ => $otherwise,
        }
    }};
}
