//! Compiled modules, found without translating.
//!
//! A result's key hashes the revision, the profile, the options, the code and the answers. But only a
//! translation shows how long the code is and which questions it asks. So a label leads up to the key,
//! and each step tells a lookup what to try next:
//!
//! ```text
//! probe       hash of the settings and the start of the code    gives the lengths to try
//! length      of the main program
//! code        hash of the settings and that much code           gives the lists of questions
//! questions   hash of one list                                  any of its records has the list
//! key         128 bits
//! ```
//!
//! The payload is the label, the questions, the reflection and the [packed](crate::packing) module.
//! None of it outlives a revision, so it can change freely.

use heaviside::linking::code;
use heaviside::{
    CodePart, Environment, HostProfile, Options, Query, Reflection, Shader, Stage, Stored,
};
use twox_hash::{XxHash3_64, XxHash3_128};

use crate::frame::{self, Frames};
use crate::index::{Index, LABEL_WORDS, Label};
use crate::log::{Log, View};
use crate::packing::{pack, unpack};
use crate::recording::{load_block, store_block};

/// That of the translator, and of the way in which this crate stores its results.
pub(crate) const REVISION: u128 =
    heaviside::REVISION ^ include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A program is probed by the longest of these that it has.
const PROBE_BYTES: [u32; 4] = [1024, 256, 96, 0];

pub(crate) type Results = Log<LABEL_WORDS, Index>;

/// One stage to be translated with one set of settings.
pub(crate) struct Request<'a> {
    env: &'a dyn Environment,
    settings: u128,
}

impl<'a> Request<'a> {
    pub fn new(
        profile: &HostProfile,
        options: &Options,
        stage: Stage,
        env: &'a dyn Environment,
    ) -> Self {
        let mut bytes = Vec::with_capacity(384);
        bytes.extend(REVISION.to_le_bytes());
        stage.code().store(&mut bytes);
        let bytes = postcard::to_extend(&(profile, options), bytes).expect("they are plain data");
        Self { env, settings: XxHash3_128::oneshot(&bytes) }
    }

    fn probe(&self, bytes: u32) -> u64 {
        XxHash3_64::oneshot(&code(self.env, CodePart::Main, bytes)) ^ self.settings as u64
    }

    fn code_hash(&self, part: CodePart, bytes: u32) -> u128 {
        XxHash3_128::oneshot(&code(self.env, part, bytes)) ^ self.settings
    }

    /// `questions` is the length of vertex A, then the queries.
    fn key(&self, main: u128, mut questions: &[u8], answers: &[(Query, u32)]) -> Option<[u64; 2]> {
        let vertex_a = self.code_hash(CodePart::VertexA, u32::load(&mut questions)?);
        let mut bytes = Vec::with_capacity(48 + questions.len() + 4 * answers.len());
        bytes.extend([self.settings, main, vertex_a].map(u128::to_le_bytes).as_flattened());
        bytes.extend_from_slice(questions);
        answers.iter().for_each(|(_, answer)| answer.store(&mut bytes));
        let key = XxHash3_128::oneshot(&bytes);
        Some([key as u64, (key >> 64) as u64])
    }

    pub fn store(&self, shader: &Shader, frames: &mut Frames) {
        let (range, answers) =
            (shader.reflection().code, Vec::from_iter(shader.dependencies().iter()));
        let mut questions = Vec::with_capacity(4 * answers.len());
        range.vertex_a_bytes.store(&mut questions);
        answers.iter().for_each(|(query, _)| query.store(&mut questions));
        let probed = PROBE_BYTES.into_iter().find(|&bytes| bytes <= range.main_bytes);
        let main = self.code_hash(CodePart::Main, range.main_bytes);
        let reflection = postcard::to_extend(shader.reflection(), Vec::with_capacity(256));
        // Neither can fail, and a result that is not stored is only translated again.
        let (Some([low, high]), Ok(reflection)) =
            (self.key(main, &questions, &answers), reflection)
        else {
            return;
        };
        let (probe, length) = (self.probe(probed.unwrap_or(0)), range.main_bytes.into());
        let label: Label = [probe, length, main as u64, XxHash3_64::oneshot(&questions), low, high];
        frames.add(|bytes| {
            label.iter().for_each(|word| word.store(bytes));
            store_block(bytes, &questions);
            store_block(bytes, &reflection);
            pack(shader.spirv(), bytes);
        });
    }

    pub fn find(&self, results: &Results) -> Option<Shader> {
        let view = results.view();
        let find = |length| self.find_with_length(results, &view, length);
        PROBE_BYTES.into_iter().find_map(|bytes| view.places.try_lengths(self.probe(bytes), find))
    }

    /// Tries each list of questions that code of this length was asked.
    fn find_with_length(
        &self,
        results: &Results,
        view: &View<Index>,
        length: u32,
    ) -> Option<Shader> {
        let (index, main) = (&view.places, self.code_hash(CodePart::Main, length));
        let first = index.first(main as u64)?;
        let (mut candidate, mut list) = (first, 0);
        loop {
            let found = results.read(view, candidate, |it| self.find_like(results, view, it, main));
            let is_whole = found.is_some();
            if let Some(Some(shader)) = found {
                return Some(shader);
            }
            // Another record with the same list is of use only if this one is damaged.
            let is_first = candidate == first;
            if is_whole && !is_first {
                list = candidate[3].checked_add(1)?;
            }
            candidate = index.others(first, list).find(|&it| is_first || it > candidate)?;
        }
    }

    /// Asks the questions of a record. Most often it is itself the result.
    fn find_like(
        &self,
        results: &Results,
        view: &View<Index>,
        payload: &[u8],
        main: u128,
    ) -> Option<Shader> {
        let questions = load_block(&mut payload.get(size_of::<Label>()..)?)?;
        let (mut queries, mut answers) =
            (questions.get(4..)?, Vec::with_capacity(questions.len() / 2));
        while !queries.is_empty() {
            let query = Query::load(&mut queries)?;
            answers.push((query, query.ask(self.env)));
        }
        let label: Label = frame::label(payload);
        let mut wanted = label;
        wanted[4..].copy_from_slice(&self.key(main, questions, &answers)?);
        if wanted == label {
            load_shader(payload, answers)
        } else {
            results.read(view, wanted, |payload| load_shader(payload, answers))?
        }
    }
}

fn load_shader(payload: &[u8], answers: Vec<(Query, u32)>) -> Option<Shader> {
    let mut rest = payload.get(size_of::<Label>()..)?;
    load_block(&mut rest)?;
    let reflection: Reflection = postcard::from_bytes(load_block(&mut rest)?).ok()?;
    Some(Shader::from_parts(unpack(rest)?, reflection, answers.into_iter().collect()))
}
