//! Shrinks a case for as long as it passes a test, such as "it still shows the fault".
//!
//! Each [`Pass`] proposes smaller cases, and keeps those that pass. The passes repeat until none finds
//! one. The test only ever sees valid cases, but their code may be nonsense, and may never end.
//!
//! ```
//! use std::convert::Infallible;
//!
//! use heaviside::listing::ListedPipeline;
//! use heaviside_case::Case;
//! use heaviside_reduce::{Size, reduce};
//!
//! let case = Case::from(&ListedPipeline::parse("MOV R0, R1; MOV R2, R3; EXIT")?[0]);
//! let reduced = reduce(case, &mut |_, _| Ok::<_, Infallible>(true))?;
//! assert_eq!(Size::of(&reduced).instructions, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod code;
mod data;
mod list;
mod state;
mod terse;

use std::fmt;

use heaviside_case::Case;

pub use crate::list::shrink;
pub use crate::terse::terse_json;

/// One kind of change. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Drops whole stages, buffers, textures and expectations.
    Parts,
    /// Runs fewer threads and vertices, on smaller targets.
    Counts,
    /// Turns instructions into `NOP`s, and then drops those, and guards.
    Code,
    /// Resets the state of the draw. Headers stay, since one that lies about its code is a fault of its own.
    State,
    /// Cuts data short, and clears its words.
    Data,
}

impl Pass {
    /// All of them, in their order.
    pub const ALL: [Self; 5] = [Self::Parts, Self::Counts, Self::Code, Self::State, Self::Data];
}

/// How far a reduction has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// How often the passes have started, from 1.
    pub round: u32,
    /// The one at work.
    pub pass: Pass,
}

/// Says whether a case is still of interest. An error ends the reduction.
pub type Test<'a, E> = dyn FnMut(&Case, Progress) -> Result<bool, E> + 'a;

/// The smallest case that the passes find. `case` itself is taken to pass the test.
///
/// # Errors
///
/// The first that the test gives.
pub fn reduce<E>(case: Case, test: &mut Test<E>) -> Result<Case, E> {
    let mut reducer = Reducer { case, test, progress: Progress { round: 0, pass: Pass::Parts } };
    loop {
        let before = reducer.case.clone();
        reducer.progress.round += 1;
        for pass in Pass::ALL {
            reducer.progress.pass = pass;
            match pass {
                Pass::Parts => reducer.drop_parts(),
                Pass::Counts => reducer.lower_counts(),
                Pass::Code => reducer.drop_code(),
                Pass::State => reducer.reset_state(),
                Pass::Data => reducer.drop_data(),
            }?;
        }
        if reducer.case == before {
            return Ok(before);
        }
    }
}

struct Reducer<'a, 'b, E> {
    /// The smallest so far.
    case: Case,
    test: &'a mut Test<'b, E>,
    progress: Progress,
}

impl<E> Reducer<'_, '_, E> {
    /// Keeps an edit if it changes something, and leaves a valid case that passes the test.
    fn attempt(&mut self, edit: impl FnOnce(&mut Case)) -> Result<bool, E> {
        let mut case = self.case.clone();
        edit(&mut case);
        let is_kept =
            case != self.case && case.validate().is_ok() && (self.test)(&case, self.progress)?;
        if is_kept {
            self.case = case;
        }
        Ok(is_kept)
    }

    /// Finds few of `items` with which `keep` still makes a case that passes.
    fn shrink<T: Clone>(
        &mut self,
        mut items: Vec<T>,
        keep: impl Fn(&mut Case, &[T]),
    ) -> Result<(), E> {
        shrink(&mut items, 1, |rest| self.attempt(|case| keep(case, rest)))
    }
}

/// How much of a case a reader must understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Those other than `NOP`s and end markers.
    pub instructions: usize,
    /// The words of its buffers and textures that are not zero.
    pub data_words: usize,
}

impl Size {
    /// Measures a case.
    pub fn of(case: &Case) -> Self {
        Self { instructions: code::count(case), data_words: data::count(case) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = |count| if count == 1 { "" } else { "s" };
        let Self { instructions, data_words: words } = *self;
        write!(
            f,
            "{instructions} instruction{} and {words} word{} of data",
            ending(instructions),
            ending(words)
        )
    }
}
