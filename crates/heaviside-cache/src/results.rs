//! Compiled modules, found without translating.
//!
//! A result's key hashes the revision, the profile, the options, the code and the answers. But only a
//! translation shows how long the code is and which questions it asks. So a label leads up to the key,
//! and the sorted labels tell a lookup what to try next:
//!
//! ```text
//! probe       hash of the settings and the start of the code    gives the lengths to try
//! length      of the main program
//! code        hash of that much code                            gives the lists of questions
//! questions   hash of one list                                  any of its records has the list
//! key         128 bits
//! ```

use heaviside::{CodePart, Environment, Query, Reflection, Shader, Stage, Stored, Translator};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::frame::Frame;
use crate::log::{Log, View};
use crate::recorder::code;
use crate::recording::load_block;

/// That of the translator, and of the way in which this crate stores its results.
pub(crate) const REVISION: u128 =
    heaviside::REVISION ^ include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

pub(crate) const LABEL_WORDS: usize = 6;
/// A program is probed by the longest of these that it has.
const PROBE_BYTES: [u32; 4] = [1024, 256, 96, 0];

pub(crate) type Results = Log<LABEL_WORDS>;
type Label = [u64; LABEL_WORDS];

/// One stage to be translated with one set of settings.
pub(crate) struct Request<'a> {
    env: &'a dyn Environment,
    settings: u128,
}

impl<'a> Request<'a> {
    pub fn new(translator: &Translator, stage: Stage, env: &'a dyn Environment) -> Self {
        let mut bytes = Vec::with_capacity(192);
        bytes.extend(REVISION.to_le_bytes());
        stage.code().store(&mut bytes);
        translator.profile().write_key(&mut bytes);
        translator.options().write_key(&mut bytes);
        Self { env, settings: xxh3_128(&bytes) }
    }

    fn probe(&self, bytes: u32) -> u64 {
        xxh3_64_with_seed(&code(self.env, CodePart::Main, bytes), self.settings as u64)
    }

    fn code_hash(&self, part: CodePart, bytes: u32) -> u128 {
        xxh3_128(&code(self.env, part, bytes))
    }

    /// `questions` is the length of vertex A, then the queries.
    fn key(&self, main: u128, mut questions: &[u8], answers: &[(Query, u32)]) -> Option<[u64; 2]> {
        let vertex_a = self.code_hash(CodePart::VertexA, u32::load(&mut questions)?);
        let mut bytes = Vec::with_capacity(48 + questions.len() + 4 * answers.len());
        bytes.extend([self.settings, main, vertex_a].map(u128::to_le_bytes).as_flattened());
        bytes.extend_from_slice(questions);
        answers.iter().for_each(|(_, answer)| answer.store(&mut bytes));
        let key = xxh3_128(&bytes);
        Some([key as u64, (key >> 64) as u64])
    }

    /// The payload is the label, the questions, the reflection and the module.
    pub fn to_frame(&self, shader: &Shader) -> Option<Frame> {
        let (range, answers) =
            (shader.reflection().code, Vec::from_iter(shader.dependencies().iter()));
        let mut questions = range.vertex_a_bytes.to_le_bytes().to_vec();
        answers.iter().for_each(|(query, _)| query.store(&mut questions));
        let probe = self.probe(PROBE_BYTES.into_iter().find(|&bytes| bytes <= range.main_bytes)?);
        let main = self.code_hash(CodePart::Main, range.main_bytes);
        let [low, high] = self.key(main, &questions, &answers)?;
        let label: Label =
            [probe, range.main_bytes.into(), main as u64, xxh3_64(&questions), low, high];
        let reflection = postcard::to_allocvec(shader.reflection()).ok()?;
        Some(Frame::new(|bytes| {
            bytes.reserve(64 + questions.len() + reflection.len() + 4 * shader.spirv().len());
            label.iter().for_each(|word| word.store(bytes));
            for block in [&questions, &reflection] {
                (block.len() as u32).store(bytes);
                bytes.extend_from_slice(block);
            }
            bytes.extend(shader.spirv().iter().flat_map(|word| word.to_le_bytes()));
        }))
    }

    pub fn find(&self, results: &Results) -> Option<Shader> {
        let view = results.view();
        PROBE_BYTES.into_iter().find_map(|bytes| {
            let probe = self.probe(bytes);
            distinct(&view, &[probe]).find_map(|[_, length, ..]| {
                let main = self.code_hash(CodePart::Main, length as u32);
                distinct(&view, &[probe, length, main as u64])
                    .find_map(|label| self.find_like(results, &view, label, main))
            })
        })
    }

    /// Asks the questions of the record with this label. Most often it is itself the result.
    fn find_like(
        &self,
        results: &Results,
        view: &View<LABEL_WORDS>,
        label: Label,
        main: u128,
    ) -> Option<Shader> {
        let alike =
            view.places.range(label..).map(|(it, _)| *it).take_while(|it| it[..4] == label[..4]);
        let mut frame = alike.into_iter().find_map(|label| results.get(view, label))?;
        let questions = load_block(&mut frame.payload().get(size_of::<Label>()..)?)?;
        let (mut queries, mut answers) =
            (questions.get(4..)?, Vec::with_capacity(questions.len() / 2));
        while !queries.is_empty() {
            let query = Query::load(&mut queries)?;
            answers.push((query, query.ask(self.env)));
        }
        let mut wanted = label;
        wanted[4..].copy_from_slice(&self.key(main, questions, &answers)?);
        if frame.label() != wanted {
            frame = results.get(view, wanted)?;
        }
        let mut rest = frame.payload().get(size_of::<Label>()..)?;
        load_block(&mut rest)?;
        let reflection: Reflection = postcard::from_bytes(load_block(&mut rest)?).ok()?;
        let spirv = rest.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Some(Shader::from_parts(spirv, reflection, answers.into_iter().collect()))
    }
}

/// Of the labels that start with `prefix`, the first with each value of the next word.
fn distinct<'a>(
    view: &'a View<LABEL_WORDS>,
    prefix: &'a [u64],
) -> impl Iterator<Item = Label> + 'a {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let mut from = Label::default();
        from[..prefix.len()].copy_from_slice(prefix);
        from[prefix.len()] = next?;
        let (label, _) =
            view.places.range(from..).next().filter(|(it, _)| it.starts_with(prefix))?;
        next = label[prefix.len()].checked_add(1);
        Some(*label)
    })
}
