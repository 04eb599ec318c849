//! The records of `recordings.log`: programs, and the pipelines that share them.
//!
//! Each says what it is, so that no reader relies on the file's header. docs/cache-format.md gives the format.

use std::cell::RefCell;
use std::collections::BTreeSet;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use heaviside::Stored;
use twox_hash::XxHash3_128;

use crate::Recording;
use crate::frame::{Frame, Label, load_list, store_list};

const PROGRAM: &[u8; 4] = b"PROG";
const PIPELINE: &[u8; 4] = b"PIPE";
/// The most that the code and state of one pipeline unpack to.
pub(crate) const MAX_RECORDING_BYTES: usize = 128 << 20;
/// The first level with Huffman codes of its own. Higher ones gain little on machine code.
const LEVEL: Compression = Compression::new(2);

/// A hash of a record's content. Its lowest bit is set for a pipeline, so an index can count them.
pub(crate) type Id = Label<2>;

fn id(content: &[u8], is_pipeline: bool) -> Id {
    let hash = XxHash3_128::oneshot(content);
    [hash as u64 & !1 | u64::from(is_pipeline), (hash >> 64) as u64]
}

pub(crate) fn is_pipeline(id: &Id) -> bool {
    id[0] & 1 == 1
}

pub(crate) fn program_id(code: &[u8]) -> Id {
    id(code, false)
}

pub(crate) fn pipeline_id(programs: &[Id], state: &[u8]) -> Id {
    let mut content = Vec::with_capacity(4 + size_of_val(programs) + state.len());
    store_list(&mut content, programs.iter(), store_id);
    content.extend_from_slice(state);
    id(&content, true)
}

fn store_id(id: &Id, bytes: &mut Vec<u8>) {
    id.iter().for_each(|word| word.store(bytes));
}

pub(crate) fn program(id: Id, code: &[u8]) -> Frame {
    Frame::new(|bytes| {
        store_id(&id, bytes);
        bytes.extend(PROGRAM);
        deflate(code, bytes);
    })
}

pub(crate) fn pipeline(id: Id, programs: &[Id], state: &[u8]) -> Frame {
    Frame::new(|bytes| {
        store_id(&id, bytes);
        bytes.extend(PIPELINE);
        store_list(bytes, programs.iter(), store_id);
        deflate(state, bytes);
    })
}

/// What a record holds, still deflated.
pub(crate) enum Record<'a> {
    Program(&'a [u8]),
    Pipeline {
        programs: Vec<Id>,
        state: &'a [u8],
    },
    /// A whole pipeline, which is not deflated. It starts with its count of stages.
    Version1(&'a [u8]),
}

impl<'a> Record<'a> {
    pub fn of(frame: &'a Frame) -> Option<Self> {
        let content = frame.payload().get(size_of::<Id>()..)?;
        Some(match content.split_first_chunk()? {
            (PROGRAM, code) => Self::Program(code),
            (PIPELINE, mut rest) => {
                let programs = load_list(&mut rest, |it| Some([u64::load(it)?, u64::load(it)?]))?;
                Self::Pipeline { programs, state: rest }
            }
            _ => Self::Version1(content),
        })
    }
}

/// What takes the place of a record when a log with these `whole` ones is written anew.
pub(crate) fn revise(whole: &BTreeSet<Id>, frame: Frame) -> Vec<Frame> {
    let replacement = match Record::of(&frame) {
        Some(Record::Version1(content)) => {
            Recording::load_version_1(content).map(|recording| recording.records(|_| true))
        }
        Some(Record::Pipeline { programs, .. }) => {
            programs.iter().any(|id| !whole.contains(id)).then(Vec::new)
        }
        _ => None,
    };
    replacement.unwrap_or_else(|| vec![frame])
}

// Making either takes longer than using it on a shader.
thread_local! {
    static DEFLATER: RefCell<Compress> = RefCell::new(Compress::new(LEVEL, false));
    static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(false));
}

/// Appends the length of `content`, and its raw Deflate stream.
fn deflate(content: &[u8], bytes: &mut Vec<u8>) {
    (content.len() as u32).store(bytes);
    DEFLATER.with_borrow_mut(|deflater| {
        deflater.reset();
        loop {
            let rest = &content[deflater.total_in() as usize..];
            bytes.reserve(rest.len() + 64);
            let status = deflater.compress_vec(rest, bytes, FlushCompress::Finish);
            if status.expect("any bytes deflate") == Status::StreamEnd {
                break;
            }
        }
    });
}

/// The inverse of [`deflate`], within a `budget` of bytes from which it takes its share.
pub(crate) fn inflate(mut packed: &[u8], budget: &mut usize) -> Option<Vec<u8>> {
    let length = u32::load(&mut packed)? as usize;
    *budget = budget.checked_sub(length)?;
    let mut content = vec![0; length];
    INFLATER.with_borrow_mut(|inflater| {
        inflater.reset(false);
        let status = inflater.decompress(packed, &mut content, FlushDecompress::Finish).ok()?;
        (status == Status::StreamEnd && inflater.total_out() == length as u64).then_some(content)
    })
}
