//! Routines become functions. Only those that live code calls are written, in order of first call.

use heaviside_ir::{Inst, Op, Value};
use heaviside_types::Error;
use spirv::Op as Spv;

use crate::assembler::{Id, within_limit};
use crate::malformed;
use crate::sweep::Sweep;
use crate::types::{MAIN_TYPE, UINT, VOID, vector};
use crate::values::Form;

const MAX_PARAMETERS: usize = 255;

#[derive(Debug, Default)]
pub struct Routines {
    /// By number.
    entries: Vec<Entry>,
    /// The numbers of those that are called.
    called: Vec<u16>,
    /// Whether the main body is written and the rest is surveyed.
    surveyed: bool,
    /// The operands of the instruction that is being put together.
    operands: Vec<Id>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// The function, if it is called.
    id: Id,
    /// Its `routine` marker.
    start: Value,
}

impl Routines {
    pub fn reset(&mut self) {
        let Self { entries, called, surveyed, operands } = self;
        entries.clear();
        called.clear();
        *surveyed = false;
        operands.clear();
    }

    /// A constant is visible everywhere, so those within routines are all declared beforehand.
    pub fn has_all_constants(&self) -> bool {
        self.surveyed
    }

    fn entry(&mut self, number: u16) -> &mut Entry {
        let number = usize::from(number);
        if self.entries.len() <= number {
            self.entries.resize(number + 1, Entry::default());
        }
        &mut self.entries[number]
    }
}

impl Sweep<'_> {
    fn result_type(&mut self, words: usize) -> Id {
        match words {
            0 => VOID,
            1..=4 => vector(UINT, words),
            _ => self.asm.unique(Spv::TypeStruct, &[UINT; u8::MAX as usize][..words]),
        }
    }

    /// Gathers the ids of the operands of `inst`, after `first`.
    fn gather(&mut self, first: Option<Id>, inst: &Inst) {
        let ids = self.function.list(inst).iter().map(|word| self.ids[word.index()].get(Form::Int));
        self.routines.operands.clear();
        self.routines.operands.extend(first.into_iter().chain(ids));
    }

    pub fn call(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        within_limit(self.function.list(inst).len(), MAX_PARAMETERS)?;
        self.flush_position();
        if self.routines.entry(inst.imm).id == 0 {
            self.routines.entry(inst.imm).id = self.asm.id();
            self.routines.called.push(inst.imm);
        }
        let (callee, words) = (self.routines.entry(inst.imm).id, inst.mods.into());
        let ty = self.result_type(words);
        self.gather(Some(callee), inst);
        let results = self.asm.op_list(Spv::FunctionCall, ty, &self.routines.operands);
        self.extract_results(value, UINT, words, results);
        Ok(())
    }

    pub fn yield_results(&mut self, inst: &Inst) {
        self.flush_position();
        self.gather(None, inst);
        let id = match self.routines.operands[..] {
            [] => return self.terminate(Spv::Return),
            [only] => only,
            _ => {
                let ty = self.result_type(self.routines.operands.len().min(u8::MAX.into()));
                self.asm.op_list(Spv::CompositeConstruct, ty, &self.routines.operands)
            }
        };
        self.asm.code.put(Spv::ReturnValue, [id]);
        self.flow.block = 0;
    }

    /// Writes the routines, which lie from `first` on.
    pub fn write_routines(&mut self, first: usize) -> Result<(), Error> {
        for (index, inst) in self.function.insts().iter().enumerate().skip(first) {
            let (value, demand) = (Value::new(index), self.demands[index]);
            match inst.op {
                Op::Routine => self.routines.entry(inst.imm).start = value,
                Op::Const if !demand.is_empty() => self.declare_constant(value, inst, demand),
                _ => {}
            }
        }
        self.routines.surveyed = true;
        let mut written = 0;
        while let Some(&number) = self.routines.called.get(written) {
            let Entry { id, start } = *self.routines.entry(number);
            let start = start.present().ok_or_else(|| malformed("a routine is missing"))?;
            self.write_routine(id, start)?;
            written += 1;
        }
        Ok(())
    }

    fn write_routine(&mut self, id: Id, start: Value) -> Result<(), Error> {
        let function = self.function;
        let parameters = (start.index() + 1..function.insts().len())
            .map(Value::new)
            .filter(|&value| !matches!(function[value].op, Op::Const | Op::Nop))
            .take_while(|&value| function[value].op == Op::Param);
        let count = parameters.clone().count();
        within_limit(count, MAX_PARAMETERS)?;

        let result = self.result_type(function[start].mods.into());
        let mut signature = [UINT; 1 + MAX_PARAMETERS];
        signature[0] = result;
        let ty = match signature[..=count] {
            [VOID] => MAIN_TYPE,
            ref signature => self.asm.unique(Spv::TypeFunction, signature),
        };
        self.asm.code.put(Spv::Function, [result, id, 0, ty]);
        let first_parameter = self.asm.ids(0);
        for _ in 0..count {
            self.asm.op(Spv::FunctionParameter, UINT, []);
        }
        self.begin_function();
        for (parameter, id) in parameters.zip(first_parameter..) {
            self.define(parameter, Form::Int, id);
        }
        self.body(start.index() + 1)?;
        self.end_function()
    }
}
