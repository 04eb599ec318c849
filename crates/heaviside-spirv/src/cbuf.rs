//! Constant buffers. Each is an array of 16-byte rows, seen as floats, as integers, or as both.

use heaviside_ir::{Demand, Inst, Value};
use heaviside_types::{CbufSlot, ConstantBuffer, Error, Quirks};
use spirv::Op as Spv;
use spirv::StorageClass::Uniform;

use crate::assembler::Id;
use crate::bindings::Bindings;
use crate::sweep::Sweep;
use crate::types::{BOOL, vector};
use crate::values::{Form, Ids};
use crate::{malformed, unsupported};

const ROW_BYTES: u32 = 16;

#[derive(Debug, Default)]
pub struct ConstantBuffers([Buffer; CbufSlot::BUFFERS as usize]);

#[derive(Clone, Copy, Debug, Default)]
struct Buffer {
    views: Ids,
    /// How many rows may be read.
    rows: u32,
    indexed: bool,
    /// The latest rows that were loaded at a run-time index.
    recent: [LoadedRow; 2],
}

/// The ids of a row's index, of the block that loads it and of the view, and that of the vector.
#[derive(Clone, Copy, Debug, Default)]
struct LoadedRow {
    key: [Id; 3],
    words: Id,
}

impl ConstantBuffers {
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}

impl Sweep<'_> {
    /// Notes a read of a row, or of one that is not known yet.
    #[inline]
    fn note_row(&mut self, index: u8, row: Option<u32>) -> Result<(), Error> {
        let host_rows = self.profile.uniform_bytes.min(CbufSlot::BUFFER_BYTES) / ROW_BYTES;
        let Some(buffer) = self.cbufs.0.get_mut(usize::from(index)) else {
            return Err(malformed("there is no such constant buffer"));
        };
        let last = row.unwrap_or(host_rows.wrapping_sub(1));
        if last >= host_rows {
            return Err(unsupported("a constant lies beyond the host's uniform buffer range"));
        }
        buffer.indexed |= row.is_none();
        buffer.rows = buffer.rows.max(last + 1);
        Ok(())
    }

    /// The variable through which to read what has this demand, and the form that it gives.
    #[inline]
    fn view(&mut self, index: u8, demand: Demand) -> (Id, Form) {
        let aliases = !self.profile.quirks.contains(Quirks::NO_DESCRIPTOR_ALIASING);
        let form = if aliases { Form::moved(demand) } else { Form::Int };
        let views = &mut self.cbufs.0[usize::from(index)].views;
        if views.get(form) == 0 {
            views.put(form, self.asm.id());
        }
        (views.get(form), form)
    }

    fn load_word(&mut self, demand: Demand, index: u8, row: Id, component: Id) -> (Id, Form) {
        let ((view, form), member) = (self.view(index, demand), self.asm.uint(0));
        let pointer = self.asm.element(Uniform, form.word(), [view, member, row, component]);
        (self.asm.op(Spv::Load, form.word(), [pointer]), form)
    }

    fn load_row(&mut self, demand: Demand, index: u8, row: Id) -> (Id, Form) {
        let ((view, form), member) = (self.view(index, demand), self.asm.uint(0));
        let ty = vector(form.word(), 4);
        let pointer = self.asm.element(Uniform, ty, [view, member, row]);
        (self.asm.op(Spv::Load, ty, [pointer]), form)
    }

    /// A row at a run-time index. Its words are mostly wanted together, and a driver has less to do
    /// with one load, from which it drops what is not used, than with four that it must merge.
    fn shared_row(&mut self, demand: Demand, index: u8, row: Id) -> (Id, Form) {
        let (view, form) = self.view(index, demand);
        let (key, recent) = ([row, self.flow.block, view], self.cbufs.0[usize::from(index)].recent);
        if let Some(loaded) = recent.iter().find(|loaded| loaded.key == key) {
            return (loaded.words, form);
        }
        let (words, _) = self.load_row(demand, index, row);
        self.cbufs.0[usize::from(index)].recent = [LoadedRow { key, words }, recent[0]];
        (words, form)
    }

    pub fn cbuf_row(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let demands = &self.demands[value.index() + 1..][..4];
        let live = demands.iter().filter(|demand| !demand.is_empty()).count();
        let all = demands.iter().fold(Demand::empty(), |all, &demand| all | demand);
        if live == 0 {
            return Ok(());
        }
        self.note_row(inst.mods, Some(inst.imm.into()))?;
        let row = self.asm.uint(inst.imm.into());
        // Two words cost the same either way, but on their own each can have its own type.
        if live == 1 || live == 2 && all.contains(Demand::INT | Demand::FLOAT) {
            for (number, &demand) in demands.iter().enumerate().filter(|it| !it.1.is_empty()) {
                let component = self.asm.uint(number as u32);
                let (id, form) = self.load_word(demand, inst.mods, row, component);
                self.define(value.result(number), form, id);
            }
        } else {
            let (words, form) = self.load_row(all, inst.mods, row);
            if form == Form::moved(all) {
                self.extract_results(value, form.word(), 4, words);
            } else {
                self.split(value, form.word(), 4, words);
            }
        }
        Ok(())
    }

    pub fn cbuf_word(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let [row, component, _] = inst.args;
        self.note_row(inst.mods, self.function.constant(row).map(|row| row as u32))?;
        let known = self.function.constant(component);
        let row = self.int(row);
        let demand = self.demand(value);
        let (mut id, form) = if let Some(component) = known {
            let (words, form) = self.shared_row(demand, inst.mods, row);
            (self.asm.extract(form.word(), words, component as usize % 4), form)
        } else if self.profile.quirks.contains(Quirks::NO_DYNAMIC_COMPONENTS) {
            let component = self.int(component);
            self.chosen_word(demand, inst.mods, row, component)
        } else {
            let component = self.int(component);
            self.load_word(demand, inst.mods, row, component)
        };
        if self.profile.quirks.contains(Quirks::UNBOUNDED_UNIFORM_READS) {
            let rows = self.asm.uint(self.profile.uniform_bytes / ROW_BYTES);
            let is_within = self.asm.op(Spv::ULessThan, BOOL, [row, rows]);
            let zero = self.asm.constant_of(Spv::ConstantNull, form.word(), &[]);
            id = self.asm.op(Spv::Select, form.word(), [is_within, id, zero]);
        }
        self.define(value, form, id);
        Ok(())
    }

    /// Loads a whole row, and picks a word of it by comparing.
    fn chosen_word(&mut self, demand: Demand, index: u8, row: Id, component: Id) -> (Id, Form) {
        let (words, form) = self.load_row(demand, index, row);
        let mut id = self.asm.extract(form.word(), words, 0);
        for number in 1..4 {
            let word = self.asm.extract(form.word(), words, number);
            let number = self.asm.uint(number as u32);
            let chosen = self.asm.op(Spv::IEqual, BOOL, [component, number]);
            id = self.asm.op(Spv::Select, form.word(), [chosen, word, id]);
        }
        (id, form)
    }

    pub fn declare_cbufs(&mut self, bindings: &mut Bindings) {
        let used = (0..).zip(&self.cbufs.0).filter(|(_, buffer)| buffer.rows != 0);
        self.reflection.constant_buffers.reserve_exact(used.clone().count());
        for (index, &Buffer { views, rows, indexed, .. }) in used {
            let binding = bindings.take_constant_buffer(index);
            for form in [Form::Int, Form::Float].into_iter().filter(|&form| views.get(form) != 0) {
                let array = self.asm.array(vector(form.word(), 4), rows);
                let block = self.asm.block(array, ROW_BYTES);
                self.asm.variable(views.get(form), Uniform, block);
                self.asm.bind(views.get(form), binding);
            }
            let reflected = ConstantBuffer::new(binding, index, rows * ROW_BYTES, indexed);
            self.reflection.constant_buffers.push(reflected);
        }
    }
}
