//! Literals. Where a float is expected, a decimal is its value and a hexadecimal its bits.

use super::statement::strip_prefix;

/// Whether `text` starts with a literal.
pub fn starts(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']);
    unsigned.unwrap_or(text).starts_with(|first: char| first.is_ascii_digit())
        || unsigned.is_some_and(|rest| strip_prefix(rest, "INF").is_some())
}

fn unsigned(text: &str) -> Option<u64> {
    let (digits, radix) = strip_prefix(text, "0x").map_or((text, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// A whole instruction word.
pub fn word(text: &str) -> Result<u64, String> {
    unsigned(text).ok_or_else(|| format!("`{text}` is not a 64-bit number"))
}

pub fn integer(text: &str) -> Option<i64> {
    let magnitude = |text: &str| i64::try_from(unsigned(text.trim())?).ok();
    match text.trim().strip_prefix('-') {
        Some(rest) => Some(-magnitude(rest)?),
        None => magnitude(text),
    }
}

/// A 32-bit word, written with a sign or without.
pub fn integer32(text: &str) -> Option<u32> {
    let value = integer(text)?;
    (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value).then_some(value as u32)
}

pub fn signed_hex(value: i64) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// The format of a float literal. A double's literal is only its high word.
#[derive(Clone, Copy)]
pub enum Float {
    Half,
    Single,
    Double,
}

impl Float {
    pub fn text(self, bits: u32) -> String {
        let text = match self {
            Self::Half => half_value(bits).to_string(),
            Self::Single => shortest(f32::from_bits(bits)),
            Self::Double => shortest(f64::from_bits(u64::from(bits) << 32)),
        };
        match text.as_str() {
            "NaN" => format!("{bits:#x}"),
            "inf" => "+INF".to_owned(),
            "-inf" => "-INF".to_owned(),
            _ => text,
        }
    }

    /// The bits of a literal. A half or a double must be exact.
    pub fn bits(self, text: &str) -> Option<u32> {
        if strip_prefix(text, "0x").is_some() {
            let limit = if matches!(self, Self::Half) { u16::MAX.into() } else { u32::MAX };
            return integer32(text).filter(|&bits| bits <= limit);
        }
        let text = Some(text).filter(|text| starts(text))?;
        match self {
            Self::Half => {
                let value = text.parse::<f32>().ok()?;
                let sign = value.to_bits() >> 31 << 15;
                let magnitude = value.abs();
                let code = half_below(magnitude);
                (half_value(code) == magnitude).then_some(sign | code)
            }
            Self::Single => Some(text.parse::<f32>().ok()?.to_bits()),
            Self::Double => {
                let bits = text.parse::<f64>().ok()?.to_bits();
                (bits as u32 == 0).then_some((bits >> 32) as u32)
            }
        }
    }
}

/// `Debug` uses an exponent for extreme values, which `Display` never does.
fn shortest(value: impl std::fmt::Debug) -> String {
    let text = format!("{value:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

/// The last positive half that is not above `magnitude`. Halves are ordered as their bits are.
fn half_below(magnitude: f32) -> u32 {
    (0..15).rev().fold(0, |code, bit| {
        if half_value(code | 1 << bit) <= magnitude { code | 1 << bit } else { code }
    })
}

fn half_value(bits: u32) -> f32 {
    let magnitude = match bits & 0x7fff {
        0x7c00 => f32::INFINITY,
        0x7c01.. => f32::NAN,
        // The two formats' exponent biases differ by 112.
        finite => f32::from_bits(finite << 13) * 2f32.powi(112),
    };
    if bits & 0x8000 != 0 { -magnitude } else { magnitude }
}
