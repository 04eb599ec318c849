//! The text form of a module.
//!
//! ```text
//! .stage fragment
//! .texture tex0, sampled, 2d, float, one(c[0x2][0x20])
//!
//! v1 = input varying[0]
//! v2 = fmul.ftz v1, 0.5
//! v3, v4, v5, v6 = image.sample tex0, coords(v1, v2)
//! output color[0], v3
//! ```
//!
//! This file holds the spellings that the printer and the parser share.

mod print;
mod print_header;

use crate::FloatMode;

/// The suffix for each [`Rounding`](crate::Rounding). The first is never printed.
const ROUNDINGS: [&str; 4] = ["rn", "rm", "rp", "rz"];

/// The suffixes for the other bits of a [`FloatMode`].
const FLOAT_FLAGS: [(u8, &str); 3] =
    [(FloatMode::FLUSH, "ftz"), (FloatMode::HALVES, "halves"), (FloatMode::HOST, "host")];

/// The suffix for each [`Comparison`](crate::Comparison), by its bits.
const COMPARISONS: [&str; 16] = [
    "never", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu",
    "geu", "always",
];

/// The suffix for each [`Size`](crate::Size). A word's is never printed.
const SIZES: [&str; 3] = ["bool", "b32", "b64"];
