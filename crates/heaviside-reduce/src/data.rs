//! Shrinks buffers and textures.

use heaviside_case::{Bytes, Case, Texture};

use crate::{Reducer, shrink};

const WORD_BYTES: usize = 4;
/// Into how many runs a round splits a buffer's words at most, in case they are all needed.
const MAX_RUNS: usize = 32;

/// All the data that a program can read.
fn buffers(case: &mut Case) -> Vec<&mut Bytes> {
    let mut all = Vec::from_iter(case.stages.iter_mut().flat_map(|it| it.cbufs.values_mut()));
    all.extend(case.memory.iter_mut().map(|it| &mut it.data));
    all.extend(case.textures.iter_mut().map(|it| &mut it.data));
    if let Some(draw) = &mut case.draw {
        all.extend(draw.attributes.iter_mut().map(|it| &mut it.data));
        all.extend(draw.indices.iter_mut().map(|it| &mut it.data));
    }
    all
}

/// The words that are not zero, with their offsets.
fn filled(data: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let words = (0..).step_by(WORD_BYTES).zip(data.chunks(WORD_BYTES));
    words.filter(|(_, word)| word.iter().any(|&byte| byte != 0))
}

pub(crate) fn count(case: &Case) -> usize {
    buffers(&mut case.clone()).into_iter().map(|data| filled(data).count()).sum()
}

/// Leaves one level of one texel a layer, all like the first.
fn make_plain(texture: &mut Texture) {
    let texel = texture.data[..texture.format.bytes() as usize].to_vec();
    (texture.size, texture.levels) = ([1, 1, texture.layers()], 1);
    texture.data = texel.repeat((texture.layers() * texture.samples) as usize).into();
}

impl<E> Reducer<'_, '_, E> {
    pub(crate) fn drop_data(&mut self) -> Result<(), E> {
        for place in 0..self.case.textures.len() {
            self.attempt(|case| make_plain(&mut case.textures[place]))?;
        }
        for place in 0..buffers(&mut self.case).len() {
            let set =
                |case: &mut Case, data: Vec<u8>| *buffers(case).swap_remove(place) = data.into();
            let data = buffers(&mut self.case)[place].clone();
            self.bisect(0, data.len().div_ceil(WORD_BYTES), |case, words| {
                set(case, data[..WORD_BYTES * words].to_vec());
            })?;

            let data = buffers(&mut self.case)[place].clone();
            let mut words = Vec::from_iter(filled(&data));
            let shortest_run = words.len() / MAX_RUNS;
            shrink(&mut words, shortest_run, |kept| {
                let mut rest = vec![0; data.len()];
                kept.iter().for_each(|&(at, word)| rest[at..][..word.len()].copy_from_slice(word));
                self.attempt(|case| set(case, rest))
            })?;
        }
        Ok(())
    }
}
