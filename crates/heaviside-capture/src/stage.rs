//! A stage's program and constants, and what else its reflection names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use heaviside::page_table::PAGE_BYTES;
use heaviside::{
    CbufSlot, Environment, Query, Reflection, Shader, Stage, StorageSource, Switch, Traits,
};
use heaviside_case::Program;

use crate::reader::Reader;
use crate::{Buffer, Result, Source};

/// How much is taken from an address that comes with no size.
const POINTER_BYTES: u64 = 1 << 20;

/// What the stages so far read of all that they share.
#[derive(Default)]
pub(crate) struct Needs {
    pub memory: Vec<Range<u64>>,
    pub textures: BTreeSet<u32>,
    pub samplers: BTreeSet<u32>,
}

/// A stage's constant buffers, with zeros wherever nothing has asked for a word.
struct Constants<'a> {
    source: &'a dyn Source,
    stage: Stage,
    buffers: BTreeMap<u8, Vec<u8>>,
}

impl Constants<'_> {
    fn word(&mut self, slot: CbufSlot) -> u32 {
        let (mut bytes, offset) = ([0; 4], usize::from(slot.offset & !3));
        let buffer = Buffer::Constants(self.stage, slot.buffer);
        if self.source.read(buffer, offset as u64, &mut bytes) > 0 {
            let data = self.buffers.entry(slot.buffer).or_default();
            data.resize(data.len().max(offset + 4), 0);
            data[offset..][..4].copy_from_slice(&bytes);
        }
        u32::from_le_bytes(bytes)
    }

    fn address(&mut self, slot: CbufSlot) -> u64 {
        u64::from(self.word(slot)) | u64::from(self.word(slot.plus(4))) << 32
    }
}

impl Needs {
    pub fn add_stage(
        &mut self,
        reader: &mut Reader,
        guest: &dyn Environment,
        shader: &Shader,
    ) -> Result<Program> {
        let (module, stage) = (shader.reflection(), shader.reflection().stage);
        let mut constants = Constants { source: reader.source, stage, buffers: BTreeMap::new() };
        for buffer in &module.constant_buffers {
            let data =
                reader.take(Buffer::Constants(stage, buffer.index), 0, buffer.bytes.into())?;
            constants.buffers.insert(buffer.index, data);
        }
        // These words were compiled into the module.
        for (query, _) in shader.dependencies().iter() {
            if let Query::Constant(slot) = query {
                constants.word(slot);
            }
        }
        self.add_memory(&mut constants, module);
        self.add_textures(&mut constants, module, guest.switch(Switch::LinkedSamplers));
        if module.traits.contains(Traits::PAGE_TABLE) {
            reader.note(format!(
                "the {stage} stage follows raw pointers, and may reach memory that is not captured"
            ));
        }
        let buffers = constants.buffers.into_iter().filter(|(_, data)| !data.is_empty());
        let cbufs = buffers.map(|(index, data)| (index, data.into())).collect();
        Ok(Program { cbufs, ..Program::of(stage, guest) })
    }

    fn add_memory(&mut self, constants: &mut Constants, module: &Reflection) {
        let descriptors = module.storage_buffers.iter().filter_map(|it| match it.source {
            StorageSource::Descriptor(slot) => Some((slot, true)),
            _ => None,
        });
        let pointers = module.pointer_sources.iter().map(|it| (it.slot, false));
        for (slot, is_sized) in descriptors.chain(pointers) {
            let start = constants.address(slot);
            let bytes =
                if is_sized { constants.word(slot.plus(8)).max(1).into() } else { POINTER_BYTES };
            // Games use more than they state, and a frontend binds the rest of the page.
            let end =
                start.checked_add(bytes).and_then(|it| it.checked_next_multiple_of(PAGE_BYTES));
            self.memory.extend(end.filter(|_| start != 0).map(|end| start..end));
        }
    }

    fn add_textures(&mut self, constants: &mut Constants, module: &Reflection, is_linked: bool) {
        self.samplers.extend(0..module.sampler_pool.map_or(0, |pool| pool.count));
        for texture in &module.textures {
            for element in 0..texture.handles.count() {
                let Some(recipe) = texture.handles.recipe(element) else {
                    self.textures.insert(element);
                    continue;
                };
                let handle = recipe.evaluate(|slot| constants.word(slot));
                let (index, sampler) = heaviside_case::split_handle(handle, is_linked);
                self.textures.insert(index);
                self.samplers.insert(sampler);
            }
        }
    }
}
