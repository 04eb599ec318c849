//! The translator: any code, header, answers, host and options give a valid module or an error.
//!
//! Random bytes would be refused at their first word. So an input is mostly a list of seeds, from
//! each of which a likely choice is drawn, and a change to one leaves the others as they are:
//!
//! ```text
//! 4 bytes     the stage, and whether the code is literal
//! 5 x 4       seeds for the host, the options, the answers, the header and the program's frame
//! the rest    a seed for each statement; or the header and code as they are
//! ```
//!
//! A seed of zero stands for the defaults.

mod answers;
mod code;
mod instruction;
mod settings;

use std::fmt::Write;
use std::sync::LazyLock;

use answers::Answers;
use fastrand::Rng;
use heaviside::{
    CodeLocation, CodePart, ErrorKind, HostProfile, Options, ProgramHeader, Shader, Stage,
    Topology, Traits, Translator,
};
use heaviside_isa::{Address, Listing};

use super::mutate::noise;
use super::{FIXTURE_CASES, Grain, Property, split_prefix};

pub(super) const TRANSLATE: Property = Property {
    name: "translate",
    seeds: || SEEDS.clone(),
    check,
    describe,
    grain: Grain::Records(4),
};

const PRELUDE_BYTES: usize = 24;
const LITERAL: u8 = 0x5a;
/// How many refused instructions are taken out of a program, so that the rest gets further.
const MAX_REFUSALS: usize = 12;

/// All that a translation depends on.
#[derive(Clone)]
pub(super) struct Scenario {
    pub(super) stage: Stage,
    profile: HostProfile,
    options: Options,
    /// By [`CodePart`], with their headers.
    code: [Vec<u8>; 2],
    /// The size of the pieces in which code is served.
    page: usize,
    /// The words of `c[0x1]`.
    jump_tables: Vec<u32>,
    answers: Answers,
    other_state: heaviside::GuestState,
    is_translated_twice: bool,
}

/// A source of choices. Seed zero gives none.
fn seeded(seed: u32) -> Option<Rng> {
    (seed != 0).then(|| Rng::with_seed(seed.into()))
}

fn one_in(count: u32, random: &mut Rng) -> bool {
    random.u32(..count) == 0
}

fn pick<T: Copy>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())]
}

/// A number that is as likely to be tiny as huge, and often next to a power of two.
fn any_number(random: &mut Rng) -> u32 {
    let power = 1u32.unbounded_shl(random.u32(..=32));
    pick(&[power.wrapping_sub(1), power, power + 1, random.u32(..) & power.wrapping_sub(1)], random)
}

impl Scenario {
    pub(super) fn new(input: &[u8]) -> Self {
        let (prelude, rest) = split_prefix::<PRELUDE_BYTES>(input);
        let [stage, mode, page, vertex_a] = prelude.as_chunks().0[0];
        let [_, profile, options, answers, header, frame] =
            std::array::from_fn(|index| u32::from_le_bytes(prelude.as_chunks().0[index]));
        let stage = Stage::ALL[usize::from(stage) % Stage::ALL.len()];
        let has_vertex_a = stage == Stage::Vertex && vertex_a % 4 == 3;
        let answers = Answers::new(answers, has_vertex_a);

        let (mut code, mut jump_tables) = ([rest.to_vec(), rest.to_vec()], Vec::new());
        if mode != LITERAL {
            let statements = rest.as_chunks().0;
            let (first, main) =
                statements.split_at(if has_vertex_a { statements.len() / 2 } else { 0 });
            for (part, statements) in [(CodePart::Main, main), (CodePart::VertexA, first)] {
                let (part_code, seed) = (part.code(), |seed: u32| seed.wrapping_add(part.code()));
                let header = settings::header(stage, part, seed(header));
                let origin = answers.code_address(part) + header.len() as u32;
                let words = code::program(stage, seed(frame), statements, origin, &mut jump_tables);
                let bytes = words.into_iter().flat_map(u64::to_le_bytes);
                code[part_code as usize] = header.into_iter().chain(bytes).collect();
            }
        }
        Self {
            other_state: answers.other_state(),
            stage,
            profile: settings::profile(profile),
            options: settings::options(options),
            code,
            page: if page < 0xc0 { usize::MAX } else { usize::from(page - 0xbf) },
            jump_tables,
            answers,
            is_translated_twice: page % 4 == 0,
        }
    }

    fn header_bytes(&self) -> usize {
        ProgramHeader::bytes_in(self.stage)
    }

    fn words_of(&self, part: CodePart) -> Vec<u64> {
        let code = self.code[part as usize].get(self.header_bytes()..).unwrap_or_default();
        code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }

    /// The main program.
    pub(super) fn words(&self) -> Vec<u64> {
        self.words_of(CodePart::Main)
    }

    pub(super) fn translator(&self) -> Translator {
        Translator::new(self.profile.clone(), self.options.clone())
    }

    /// Replaces the instruction that an error blames.
    fn take_out(&mut self, blamed: &CodeLocation) {
        let start = self.header_bytes() + blamed.address as usize;
        let word = &mut self.code[blamed.part as usize][start..][..Address::WORD_BYTES as usize];
        assert_eq!(word, blamed.word.to_le_bytes(), "an error names another word");
        word.copy_from_slice(&instruction::word("NOP").to_le_bytes());
    }

    /// Translates, taking out what is refused. Errors must leave the translator as it was.
    fn settle(&mut self) -> Option<Shader> {
        let mut translator = self.translator();
        for _ in 0..MAX_REFUSALS {
            match translator.translate(self.stage, self) {
                Ok(shader) => return Some(shader),
                Err(error) if error.kind() == ErrorKind::Internal => panic!("{error}"),
                Err(error) => self.take_out(error.location()?),
            }
        }
        None
    }
}

/// Some small programs of the fixtures, and more random ones.
static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    const MAX_CODE_BYTES: usize = 1000;
    let mut random = Rng::with_seed(1);
    let mut programs: Vec<_> = FIXTURE_CASES.iter().flat_map(|case| &case.stages).collect();
    programs.retain(|program| program.code.len() < MAX_CODE_BYTES);
    random.shuffle(&mut programs);
    let literal = programs.iter().take(150).map(|program| {
        let (prelude, _) = split_prefix::<PRELUDE_BYTES>(&[program.stage.code() as u8, LITERAL]);
        [&prelude, &program.code[..]].concat()
    });
    let drawn = (0..450).map(|index| noise(PRELUDE_BYTES + 4 * (2 + index % 40), &mut random));
    literal.chain(drawn).collect()
});

/// The seeds with short programs, from which other properties make theirs.
pub(super) fn short_scenarios() -> impl Iterator<Item = Scenario> {
    const MAX_WORDS: usize = 44;
    let scenarios = SEEDS.iter().map(|seed| Scenario::new(seed));
    scenarios.filter(|scenario| scenario.words().len() <= MAX_WORDS)
}

/// A translator for a random host, with random options.
pub(super) fn random_translator(seed: u32) -> Translator {
    Translator::new(settings::profile(seed), settings::options(seed))
}

/// A module also asks for nothing that its host lacks, and depends only on what it says it does.
fn check(input: &[u8]) -> Vec<Shader> {
    let mut scenario = Scenario::new(input);
    let Some(shader) = scenario.settle() else { return Vec::new() };
    let reflection = shader.reflection();
    let lacking = reflection.features - scenario.profile.features;
    assert!(lacking.is_empty(), "the host lacks {lacking:?}");
    assert!(shader.holds_for(&scenario), "a module does not hold for its own state");

    if scenario.is_translated_twice {
        scenario.code[CodePart::Main as usize].truncate(reflection.code.main_bytes as usize);
        scenario.code[CodePart::VertexA as usize].truncate(reflection.code.vertex_a_bytes as usize);
        scenario.page = usize::MAX;
        let again = scenario.translator().translate(scenario.stage, &scenario);
        assert!(again.as_ref() == Ok(&shader), "a new translator differs: {:?}", again.err());
    }
    let layer_stage = reflection.traits.contains(Traits::NEEDS_LAYER_STAGE).then(|| {
        let topology = Topology::ALL[input.len() / 4 % Topology::ALL.len()];
        scenario.translator().layer_stage(reflection, topology).inspect_err(|error| {
            assert_ne!(error.kind(), ErrorKind::Internal, "in the layer stage: {error}");
        })
    });
    layer_stage.into_iter().flatten().chain([shader]).collect()
}

fn describe(input: &[u8]) -> String {
    let mut scenario = Scenario::new(input);
    // What is described may well panic.
    let shader = super::search::catch(|| scenario.settle()).ok().flatten();
    let Scenario { stage, profile, options, answers, jump_tables, .. } = &scenario;
    let mut text = format!("{stage}\n{profile:?}\n{options:?}\n{answers:?}\n{jump_tables:x?}\n");
    for &part in &CodePart::ALL[..1 + usize::from(answers.has_vertex_a)] {
        let header =
            scenario.code[part as usize].get(..scenario.header_bytes()).unwrap_or_default();
        let header: Vec<_> = header.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        write!(text, "{part}: {header:x?}\n{}", Listing(&scenario.words_of(part))).unwrap();
    }
    let asked = shader.iter().flat_map(|shader| shader.dependencies().iter());
    asked.for_each(|(query, answer)| write!(text, "{query:?}: {answer:#x}, ").unwrap());
    text
}
