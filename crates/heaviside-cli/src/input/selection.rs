//! `--only`

use std::str::FromStr;

use heaviside_case::Case;
use heaviside_import::{yuzu_key_hashes, yuzu_program_hashes};
use regex_lite::Regex;

use super::{Pending, Pipeline, Program};

/// Fewer digits are too often a word of a name.
const MIN_HASH_DIGITS: usize = 8;

/// Chooses pipelines or cases by name or by hash.
#[derive(clap::Args)]
pub struct Selection {
    /// Take only what has a name that matches this regular expression, or a program with this hash:
    /// Heaviside's, or that of yuzu's family
    #[arg(long, value_name = "REGEX|HASH")]
    only: Option<Pattern>,
}

#[derive(Clone)]
struct Pattern {
    regex: Regex,
    /// The digits of each alternative that may be a hash, in lower case.
    hashes: Vec<String>,
}

impl FromStr for Pattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.to_ascii_lowercase();
        let hashes = lower.split('|').map(|it| it.trim().trim_start_matches("0x")).filter(|it| {
            (MIN_HASH_DIGITS..=16).contains(&it.len())
                && it.bytes().all(|it| it.is_ascii_hexdigit())
        });
        Ok(Self { regex: text.parse()?, hashes: hashes.map(str::to_owned).collect() })
    }
}

impl Pattern {
    /// A hash may be cut short, and logs drop its leading zeros.
    fn names(&self, hash: u64) -> bool {
        self.hashes.iter().any(|digits| {
            format!("{hash:016x}").starts_with(digits)
                || u64::from_str_radix(digits, 16) == Ok(hash)
        })
    }

    fn names_program(&self, program: &Program) -> bool {
        program.guest_programs().iter().any(|it| {
            self.names(it.hash().0) || yuzu_program_hashes(it).into_iter().any(|it| self.names(it))
        })
    }

    /// The name of a dump holds the emulator's hash, which its bytes do not give without the header.
    fn names_whole(&self, name: &str) -> bool {
        self.regex.is_match(name)
            || (name.split(|it: char| !it.is_ascii_hexdigit()).filter(|it| it.len() == 16))
                .any(|digits| u64::from_str_radix(digits, 16).is_ok_and(|it| self.names(it)))
    }

    fn names_part_of(&self, pipeline: &Pipeline) -> bool {
        pipeline.key.iter().flat_map(yuzu_key_hashes).any(|it| self.names(it))
            || pipeline.programs.iter().any(|it| self.names_program(it))
    }
}

impl Selection {
    pub fn includes_name(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|pattern| pattern.names_whole(name))
    }

    fn by_hash(&self) -> Option<&Pattern> {
        self.only.as_ref().filter(|pattern| !pattern.hashes.is_empty())
    }

    pub fn includes(&self, case: &Case) -> bool {
        self.includes_name(&case.name)
            || self.by_hash().is_some_and(|it| it.names_part_of(&case.clone().into()))
    }

    /// What cannot be read is included, so that it is reported.
    pub(super) fn includes_pending(&self, pending: &Pending) -> bool {
        self.only.is_none()
            || pending.name().is_none_or(|name| self.includes_name(&name))
            || self.by_hash().is_some_and(|it| pending.test(|pipeline| it.names_part_of(pipeline)))
    }

    /// Leaves only the stages that a hash names, if it names any.
    pub(super) fn narrow(&self, mut pipeline: Pipeline) -> Pipeline {
        if let Some(pattern) = self.by_hash()
            && !pattern.names_whole(&pipeline.name)
            && pipeline.programs.iter().any(|it| pattern.names_program(it))
        {
            pipeline.programs.retain(|it| pattern.names_program(it));
        }
        pipeline
    }

    /// The error for having found nothing to work on.
    pub fn nothing_found(&self) -> anyhow::Error {
        let Some(Pattern { regex, hashes }) = &self.only else {
            return anyhow::anyhow!("the input holds no shaders");
        };
        let what = if hashes.is_empty() { "name" } else { "name or hash" };
        anyhow::anyhow!("no {what} in the input matches `{regex}`")
    }
}
