//! Where the results of two runs of a case differ.

use std::fmt;

use heaviside::NumberKind;
use heaviside_case::{Case, Draw, Place};

/// Half a step of a target with eight bits.
const USUAL_PIXEL_TOLERANCE: f32 = 0.002;
const WORD_BYTES: usize = 4;

/// How far two floats may lie apart.
#[derive(Clone, Copy, clap::Args)]
pub struct Tolerance {
    /// Take floats for equal within this share of the larger. In a target that is at least of 1; in memory
    /// it counts for words that are normal floats [default: 0.002 in targets, otherwise 0]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    tolerance: Option<f32>,
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (0.0..1.0).contains(it))
        .ok_or("expected a number from 0 to below 1")
}

/// A place with different contents.
pub struct Change<'a> {
    pub place: Place,
    /// The results of the two runs.
    pub sides: [&'a [u8]; 2],
    /// For each pixel of a target, or each word of anything else, whether it differs.
    pub marks: Vec<bool>,
    /// For a colour or a depth target, its draw and the numbers that it holds.
    pub target: Option<(&'a Draw, NumberKind)>,
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks(WORD_BYTES).map(|word| word.iter().rfold(0, |high, &it| high << 8 | u32::from(it)))
}

fn unit_bytes(place: Place) -> usize {
    if let Place::Target(_) = place { Draw::TARGET_PIXEL_BYTES as usize } else { WORD_BYTES }
}

impl Tolerance {
    /// `kind` is that of a target. What other words stand for is not known.
    fn agree(self, kind: Option<NumberKind>, (a, b): (u32, u32)) -> bool {
        let [x, y] = [a, b].map(f32::from_bits);
        let is_within = |share: f32, least: f32| {
            (x - y).is_finite() && (x - y).abs() <= share * x.abs().max(y.abs()).max(least)
        };
        a == b
            || match kind {
                Some(NumberKind::Float) => {
                    x.is_nan() && y.is_nan()
                        || is_within(self.tolerance.unwrap_or(USUAL_PIXEL_TOLERANCE), 1.0)
                }
                Some(_) => false,
                None => {
                    x.is_normal() && y.is_normal() && is_within(self.tolerance.unwrap_or(0.0), 0.0)
                }
            }
    }

    /// Compares two runs of a case that is [`reading_all`](super::reading_all).
    pub fn changes<'a>(
        self,
        case: &'a Case,
        runs: [&'a [Vec<u8>]; 2],
    ) -> impl Iterator<Item = Change<'a>> {
        let changes = case.read.iter().zip(case.expect.len()..).map(move |(read, index)| {
            let (place, sides) = (read.from, runs.map(|results| &*results[index]));
            let target = case.draw.as_ref().and_then(|draw| match place {
                Place::Target(index) => Some((draw, draw.targets[index as usize].kind)),
                _ => (place == Place::Depth).then_some((draw, NumberKind::Float)),
            });
            let [first, second] = sides.map(|it| it.chunks(unit_bytes(place)));
            let differs =
                |(a, b)| !words(a).zip(words(b)).all(|it| self.agree(target.map(|it| it.1), it));
            Change { place, sides, marks: first.zip(second).map(differs).collect(), target }
        });
        changes.filter(|change| change.marks.contains(&true))
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, sides, marks, target } = self;
        let (count, all) = (marks.iter().filter(|&&it| it).count(), marks.len());
        let (first, bytes) = (marks.iter().take_while(|&&it| !it).count(), unit_bytes(*place));
        let [from, to] = sides.map(|side| {
            let show = |word: u32| match target {
                Some((_, NumberKind::Float)) => format!("{:.4}", f32::from_bits(word)),
                _ => format!("{word:#x}"),
            };
            Vec::from_iter(words(&side[first * bytes..]).take(bytes / WORD_BYTES).map(show))
                .join(" ")
        });
        match target.map(|(draw, _)| draw.host_size()[0] as usize) {
            Some(width) => write!(
                f,
                "{count} of {all} pixels of {place}; at ({}, {})",
                first % width,
                first / width
            ),
            None => write!(f, "{count} of {all} words of {place}; at {:#x}", first * bytes),
        }?;
        write!(f, ", {from} becomes {to}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_floats_get_a_tolerance() {
        let agree = |tolerance, kind, a: f32, b: f32| {
            Tolerance { tolerance }.agree(kind, (a.to_bits(), b.to_bits()))
        };
        let float = Some(NumberKind::Float);
        assert!(agree(None, float, 0.0, 0.001) && agree(None, float, f32::NAN, -f32::NAN));
        assert!(!agree(None, float, 0.0, 0.01) && !agree(None, float, f32::INFINITY, 1.0));
        assert!(!agree(None, None, 1.0, 1.0001) && agree(Some(0.001), None, 1.0, 1.0001));
        assert!(!agree(Some(0.5), None, f32::from_bits(100), f32::from_bits(101)));
        assert!(!agree(Some(0.5), Some(NumberKind::Uint), 1.0, 1.0001));
    }
}
