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

mod parse;
mod parse_header;
mod print;
mod print_header;
mod tokens;

use heaviside_types::TextureUse;
pub use parse::ParseError;
pub use print::display_with;

use crate::{FloatMode, ImageOp};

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

const fn image_op_name(op: ImageOp) -> &'static str {
    match op {
        ImageOp::Sample => "sample",
        ImageOp::Gather(_) => "gather",
        ImageOp::Fetch => "fetch",
        ImageOp::Size => "size",
        ImageOp::Levels => "levels",
        ImageOp::Samples => "samples",
        ImageOp::Lod => "lod",
        ImageOp::Read => "read",
        ImageOp::Write => "write",
        ImageOp::Atomic(_) => "atomic",
    }
}

fn usage_name(usage: TextureUse) -> &'static str {
    if usage == TextureUse::Storage { "storage" } else { "sampled" }
}
