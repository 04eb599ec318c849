//! The array of instructions, with its side pools.

use std::ops::{Index, Range};

use crate::{Access, ImageAccess, Inst, Op, Operands, Origins, Size, Value};

/// A shader's code: the main body, then its routines.
///
/// This is plain storage, which checks nothing. Code is normally made with a builder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    insts: Vec<Inst>,
    lists: Vec<Value>,
    images: Vec<ImageAccess>,
    /// Where its instructions come from.
    pub origins: Origins,
}

/// The instructions behind the values that have names.
const PRELUDE: [Inst; 4] = [
    Inst::new(Op::Nop, []),
    Inst::constant(Size::Bool, 0),
    Inst::constant(Size::Bool, 1),
    Inst::constant(Size::B32, 0),
];

impl Default for Function {
    fn default() -> Self {
        Self {
            insts: PRELUDE.to_vec(),
            lists: Vec::new(),
            images: Vec::new(),
            origins: Origins::default(),
        }
    }
}

impl Function {
    /// Empties the function, and keeps its memory.
    pub fn clear(&mut self) {
        let Self { insts, lists, images, origins } = self;
        insts.truncate(PRELUDE.len());
        lists.clear();
        images.clear();
        origins.clear();
    }

    /// The instructions, each at the index of its value.
    #[inline]
    pub fn insts(&self) -> &[Inst] {
        &self.insts
    }

    /// The instructions with their values.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Value, &Inst)> + ExactSizeIterator + Clone {
        self.insts.iter().enumerate().map(|(index, inst)| (Value::new(index), inst))
    }

    /// The value that the next instruction will have.
    #[inline]
    pub fn next_value(&self) -> Value {
        Value::new(self.insts.len())
    }

    /// The instructions and listed operands together, which bounds the function's memory.
    #[inline]
    pub fn weight(&self) -> usize {
        self.insts.len() + self.lists.len()
    }

    /// Whether the next [`push`](Self::push) is sure not to allocate.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.insts.len() != self.insts.capacity()
    }

    /// Appends an instruction.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> Value {
        let value = self.next_value();
        self.insts.push(inst);
        value
    }

    /// Appends an instruction and the [`Op::Result`]s that follow it, of these sizes.
    #[inline]
    pub fn push_with_results(&mut self, inst: Inst, sizes: &[Size]) -> Value {
        let parent = self.push(inst);
        self.insts.extend(sizes.iter().enumerate().map(|(number, &size)| {
            Inst::new(Op::Result, [parent]).with_mods(size as u8).with_imm(number as u16)
        }));
        parent
    }

    /// Turns an instruction that nothing uses into a [`Op::Nop`].
    pub fn erase(&mut self, value: Value) {
        self.insts[value.index()] = Inst::new(Op::Nop, []);
    }

    /// Gives `inst` a list of operands, or a case its numbers.
    #[inline]
    #[must_use]
    pub fn with_list(&mut self, inst: Inst, list: impl IntoIterator<Item = Value>) -> Inst {
        let start = self.lists.len();
        self.lists.extend(list);
        Inst { args: [Value::new(start), Value::new(self.lists.len()), Value::NONE], ..inst }
    }

    /// Gives `inst` an image access.
    #[must_use]
    pub fn with_image(&mut self, inst: Inst, access: ImageAccess) -> Inst {
        self.images.push(access);
        Inst { args: [Value::new(self.images.len() - 1), Value::NONE, Value::NONE], ..inst }
    }

    /// The operands of an instruction with [`Operands::List`].
    #[inline]
    pub fn list(&self, inst: &Inst) -> &[Value] {
        &self.lists[list_range(inst)]
    }

    /// The numbers of an [`Op::Case`].
    pub fn case_numbers(&self, inst: &Inst) -> impl ExactSizeIterator<Item = u32> {
        self.list(inst).iter().map(|number| number.index() as u32)
    }

    /// The access of an instruction with [`Operands::Image`].
    #[inline]
    pub fn image(&self, inst: &Inst) -> &ImageAccess {
        &self.images[inst.args[0].index()]
    }

    /// Whether the list or the image access that `inst` refers to exists.
    pub(crate) fn has_pooled_operands(&self, inst: &Inst) -> bool {
        match inst.op.operands() {
            Operands::Image => inst.args[0].index() < self.images.len(),
            operands if operands == Operands::List || inst.op == Op::Case => {
                self.lists.get(list_range(inst)).is_some()
            }
            _ => true,
        }
    }

    /// Sets the operand by which a header phi's loop comes back to it.
    pub fn set_back_edge(&mut self, phi: Value, operand: Value) {
        let list = list_range(&self[phi]);
        self.lists[list][1] = operand;
    }

    /// The bits of a value, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        self[value].constant_bits()
    }

    /// How many [`Op::Result`]s follow `inst`.
    pub fn result_count(&self, inst: &Inst) -> usize {
        match inst.op {
            Op::CbufRow | Op::SubgroupBallot => 4,
            Op::Unpack | Op::UnpackHalves | Op::LUDivRem => 2,
            Op::Load | Op::Atomic => Access::of(inst).width.words(),
            Op::Call | Op::Perform | Op::Image | Op::ImageUpdate => inst.mods.into(),
            _ => 0,
        }
    }

    /// The size of one of those.
    pub(crate) fn result_size(&self, inst: &Inst, number: usize) -> Size {
        let last = number + 1 == self.result_count(inst);
        match inst.op {
            Op::LUDivRem => Size::B64,
            Op::Image | Op::ImageUpdate if last && self.image(inst).sparse => Size::Bool,
            _ => Size::B32,
        }
    }

    /// Calls `visit` with each operand of `inst`.
    pub fn for_each_operand(&self, inst: &Inst, mut visit: impl FnMut(Value)) {
        match inst.op.operands() {
            Operands::Typed(_) | Operands::Special(_) => {
                inst.args.into_iter().filter_map(Value::present).for_each(visit);
            }
            Operands::List => self.list(inst).iter().copied().for_each(visit),
            Operands::Image => self.image(inst).for_each_operand(|value, _| visit(value)),
            Operands::Literal => {}
        }
    }
}

fn list_range(inst: &Inst) -> Range<usize> {
    inst.args[0].index()..inst.args[1].index()
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}
