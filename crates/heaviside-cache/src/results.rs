//! Compiled modules, found without translating.
//!
//! A result's key hashes the revision, the profile, the options, the code and the answers. But only a
//! translation shows how long the code is and which questions it asks. So a label leads up to the key,
//! and each step tells a lookup what to try next:
//!
//! ```text
//! probe       hash of the settings and the start of the code    gives the ends to try
//! end         length of the main program, and its last word     gives the length
//! code        hash of the settings and that much code           gives the lists of questions
//! questions   hash of one list                                  any of its records has the list
//! key         128 bits
//! ```
//!
//! However many programs start alike, a lookup passes over the code once: a wrong end costs it the
//! comparison of a word.
//!
//! The payload is the label, the questions, and an LZ4 block of the reflection and the
//! [packed](crate::packing) module. None of it outlives a revision, so it can change freely.

use std::ops::Range;

use heaviside::linking::code;
use heaviside::{
    CodePart, Environment, HostProfile, Options, Query, Reflection, Shader, Stage, Stored,
};
use twox_hash::{XxHash3_64, XxHash3_128};

use crate::frame::{self, Frames, load_block, store_block};
use crate::index::{Index, LABEL_WORDS, Label};
use crate::log::{Log, View};
use crate::packing::{pack, unpack};

/// That of the translator, and of the way in which this crate stores its results.
pub(crate) const REVISION: u128 =
    heaviside::REVISION ^ include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A program is probed by the longest of these that it has.
const PROBE_BYTES: [u32; 4] = [1024, 256, 96, 0];
/// No LZ4 block unpacks to more than this many times its size.
const MAX_LZ4_RATIO: usize = 255;

pub(crate) type Results = Log<LABEL_WORDS, Index>;

/// Names a profile with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SettingsId(pub u64);

/// Hashes every field, but for where the numbering starts: in a packed layout each stage has its own.
fn hash_settings(profile: &HostProfile, options: &Options) -> u128 {
    let mut options = options.clone();
    (options.bindings.first, options.bindings.runtime.earlier_textures) = Default::default();
    let bytes = postcard::to_extend(&(profile, options), Vec::with_capacity(384));
    XxHash3_128::oneshot(&bytes.expect("settings are plain data"))
}

impl SettingsId {
    pub fn of(profile: &HostProfile, options: &Options) -> Self {
        Self(hash_settings(profile, options) as u64)
    }
}

/// One stage to be translated with one set of settings.
pub(crate) struct Request<'a> {
    env: &'a dyn Environment,
    pub id: SettingsId,
    /// With the revision, the stage and its bindings.
    settings: u128,
}

impl<'a> Request<'a> {
    pub fn new(
        profile: &HostProfile,
        options: &Options,
        stage: Stage,
        env: &'a dyn Environment,
    ) -> Self {
        let shared = hash_settings(profile, options);
        let mut bytes = Vec::with_capacity(192);
        bytes.extend([REVISION, shared].map(u128::to_le_bytes).as_flattened());
        let bytes =
            postcard::to_extend(&(stage, options.bindings), bytes).expect("they are plain data");
        Self { env, id: SettingsId(shared as u64), settings: XxHash3_128::oneshot(&bytes) }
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

    /// A result that cannot be stored is only translated again.
    pub fn store(&self, shader: &Shader, frames: &mut Frames) -> Option<()> {
        let (range, answers) =
            (shader.reflection().code, Vec::from_iter(shader.dependencies().iter()));
        let mut questions = Vec::with_capacity(4 * answers.len());
        range.vertex_a_bytes.store(&mut questions);
        answers.iter().for_each(|(query, _)| query.store(&mut questions));
        let probed = PROBE_BYTES.into_iter().find(|&bytes| bytes <= range.main_bytes)?;
        let (probe, end) = (self.probe(probed), Code::new(self.env).end_at(range.main_bytes)?);
        let main = self.code_hash(CodePart::Main, range.main_bytes);
        let [low, high] = self.key(main, &questions, &answers)?;
        let label: Label = [probe, end, main as u64, XxHash3_64::oneshot(&questions), low, high];

        let module = Vec::with_capacity(256 + 2 * shader.spirv().len());
        let mut module = postcard::to_extend(shader.reflection(), module).ok()?;
        pack(shader.spirv(), &mut module);
        frames.add(|bytes| {
            label.iter().for_each(|word| word.store(bytes));
            store_block(bytes, &questions);
            bytes.extend(lz4_flex::block::compress_prepend_size(&module));
        });
        Some(())
    }

    pub fn find(&self, results: &Results) -> Option<Shader> {
        let view = results.view();
        PROBE_BYTES
            .into_iter()
            .find_map(|bytes| self.find_by_probe(results, &view, self.probe(bytes)))
    }

    fn find_by_probe(&self, results: &Results, view: &View<Index>, probe: u64) -> Option<Shader> {
        let (first, mut code) = (view.places.first_end(probe)?, Code::new(self.env));
        let length = |end: u64| (end >> 32) as u32;
        if code.end_at(length(first)) == Some(first) {
            let main = self.code_hash(CodePart::Main, length(first));
            if let Some(shader) = self.find_by_code(results, view, main) {
                return Some(shader);
            }
        }
        let (mut hash, mut hashed) = (None, 0);
        for &end in view.places.other_ends(probe) {
            if code.end_at(length(end))? == end {
                let hash = hash.get_or_insert_with(XxHash3_128::new);
                code.read(hashed..length(end), |piece| hash.write(piece))?;
                hashed = length(end);
                let main = hash.finish_128() ^ self.settings;
                if let Some(shader) = self.find_by_code(results, view, main) {
                    return Some(shader);
                }
            }
        }
        None
    }

    /// Tries each list of questions that the code with this hash was asked.
    fn find_by_code(&self, results: &Results, view: &View<Index>, main: u128) -> Option<Shader> {
        let index = &view.places;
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

/// The main program, with the piece of it that the environment gave last.
struct Code<'a> {
    env: &'a dyn Environment,
    start: u32,
    piece: &'a [u8],
}

impl<'a> Code<'a> {
    fn new(env: &'a dyn Environment) -> Self {
        Self { env, start: 0, piece: &[] }
    }

    /// Gives `visit` a range in pieces, unless part of it is not mapped.
    fn read(
        &mut self,
        Range { mut start, end }: Range<u32>,
        mut visit: impl FnMut(&[u8]),
    ) -> Option<()> {
        while start < end {
            if start.wrapping_sub(self.start) as usize >= self.piece.len() {
                (self.start, self.piece) = (start, self.env.code(CodePart::Main, start));
            }
            let rest =
                Some(&self.piece[(start - self.start) as usize..]).filter(|it| !it.is_empty())?;
            let piece = &rest[..rest.len().min((end - start) as usize)];
            visit(piece);
            start += piece.len() as u32;
        }
        Some(())
    }

    /// The end that the program has if it is this long: the length, above its last word folded in two.
    fn end_at(&mut self, length: u32) -> Option<u64> {
        let start = length.checked_sub(8)?;
        let rest = self.piece.get(start.wrapping_sub(self.start) as usize..);
        let mut word = 0;
        match rest.and_then(<[u8]>::first_chunk) {
            Some(&bytes) => word = u64::from_le_bytes(bytes),
            None => self.read(start..length, |piece| {
                piece.iter().for_each(|&byte| word = word >> 8 | u64::from(byte) << 56);
            })?,
        }
        Some(u64::from(length) << 32 | u64::from((word ^ word >> 32) as u32))
    }
}

fn load_shader(payload: &[u8], answers: Vec<(Query, u32)>) -> Option<Shader> {
    let mut rest = payload.get(size_of::<Label>()..)?;
    load_block(&mut rest)?;
    let length =
        Some(u32::load(&mut rest)? as usize).filter(|it| it / MAX_LZ4_RATIO <= rest.len())?;
    let module = lz4_flex::block::decompress(rest, length).ok()?;
    let (reflection, words): (Reflection, _) = postcard::take_from_bytes(&module).ok()?;
    Some(Shader::from_parts(unpack(words)?, reflection, answers.into_iter().collect()))
}
