//! What must hold for any bytes at all, for each reader of untrusted input.
//!
//! A [`Property`] is a function of bytes, with seeds that are made from the fixtures. A [`Search`]
//! tries inputs on one. `tests/properties.rs` feeds it a fixed series of mutated seeds, and the
//! targets in `fuzz/` whatever libFuzzer comes up with.

mod cache;
mod diff;
mod import;
mod mutate;
mod search;
mod text;
mod translate;

use std::sync::LazyLock;

use heaviside::Shader;
use heaviside_case::Case;
use mutate::Grain;
pub use search::{Finding, Search};

static FIXTURE_CASES: LazyLock<Vec<Case>> = LazyLock::new(crate::fixture_cases);

/// Something that holds for any input.
#[derive(Debug)]
pub struct Property {
    /// The name of its fuzz target.
    pub name: &'static str,
    /// Inputs that get far.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if the property fails. The modules that it returns must be valid.
    check: fn(&[u8]) -> Vec<Shader>,
    /// An input, for people.
    describe: fn(&[u8]) -> String,
    grain: Grain,
}

/// Every property.
pub const ALL: [&Property; 10] = [
    &translate::TRANSLATE,
    &text::ASSEMBLE,
    &text::PARSE_IR,
    &import::YUZU,
    &import::RYUJINX,
    &import::DUMP,
    &import::DKSH,
    &import::ARCHIVE,
    &cache::CACHE,
    &diff::DIFF,
];

impl Property {
    /// The property of the fuzz target with this name.
    pub fn named(name: &str) -> &'static Self {
        ALL.into_iter().find(|property| property.name == name).expect("each target has one")
    }

    /// Changes an input a little, perhaps with a piece of one of the `seeds`.
    pub fn mutate(&self, input: &mut Vec<u8>, seeds: &[Vec<u8>], random: &mut fastrand::Rng) {
        self.grain.mutate(input, random.choice(seeds).expect("there are seeds"), random);
    }
}

fn escaped(input: &[u8]) -> String {
    input.escape_ascii().to_string()
}

/// Where `part` first lies in `whole`.
fn find(whole: &[u8], part: &[u8]) -> Option<usize> {
    whole.windows(part.len()).position(|window| window == part)
}

/// The first `N` bytes of `input`, which are zero where it is too short, and the rest.
fn split_prefix<const N: usize>(input: &[u8]) -> ([u8; N], &[u8]) {
    let prefix = std::array::from_fn(|index| input.get(index).copied().unwrap_or(0));
    (prefix, input.get(N..).unwrap_or_default())
}
