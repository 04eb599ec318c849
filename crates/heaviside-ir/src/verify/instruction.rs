//! The rules for one instruction: its operands' sizes, its results and its modifiers.

use std::collections::HashMap;

use heaviside_types::{CbufSlot, Stage};

use super::Check;
use super::interface::exists;
use crate::fit::rule;
use crate::{
    Access, FloatMode, Function, ImageOp, ImageTarget, Inst, Module, Op, Operands, Output, Port,
    PortKind, Properties, Size, Space, Value, Width,
};

const OUT_OF_RANGE: &str = "a modifier is out of range";

pub(super) struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    stage: Stage,
    /// The kind of port at each component of the inputs (false) and outputs (true).
    places: HashMap<(bool, u8), PortKind>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let (function, stage) = (&module.function, module.interface.stage);
        Self { module, function, stage, places: HashMap::new() }
    }

    pub(super) fn check(&mut self, value: Value, inst: &Inst) -> Check {
        rule(self.function.has_pooled_operands(inst), "the operands are not in their pool")?;
        rule(inst.op.runs_in(self.stage), "the stage cannot run the operation")?;
        self.operands(inst)?;
        self.modifiers(inst)?;
        match inst.op {
            Op::Input | Op::Interpolate | Op::LoadOutput | Op::Output => self.port(inst)?,
            Op::Load | Op::Store | Op::Atomic => self.memory(inst)?,
            Op::Image | Op::ImageUpdate => self.image(inst)?,
            _ => {}
        }
        self.results(value, inst)
    }

    fn sized(&self, operand: Value, size: Size) -> Check {
        rule(operand != Value::NONE, "an operand is missing")?;
        let actual = self.function.insts().get(operand.index()).and_then(Inst::size);
        rule(actual.ok_or("an operand is not a value")? == size, "an operand has the wrong size")
    }

    fn operands(&self, inst: &Inst) -> Check {
        let own = inst.size().unwrap_or(Size::B32);
        let given = |place: usize| usize::from(inst.args[place] != Value::NONE);
        let sizes = match (inst.op, inst.op.operands()) {
            (Op::Result, _) | (_, Operands::Literal) => return Ok(()),
            (op, Operands::List) => {
                let size = if op == Op::Phi { own } else { Size::B32 };
                return self.function.list(inst).iter().try_for_each(|&v| self.sized(v, size));
            }
            (_, Operands::Image) => {
                let mut result = Ok(());
                self.function.for_each_operand(inst, |operand| {
                    result = result.and_then(|()| self.sized(operand, Size::B32));
                });
                return result;
            }
            (Op::Input | Op::LoadOutput, _) => vec![Size::B32; given(0)],
            (Op::Interpolate, _) => vec![Size::B32; 2 * given(0)],
            (Op::Output, _) => vec![Size::B32; 1 + given(1)],
            (Op::CbufWord, _) => vec![Size::B32; 2 + given(2)],
            (Op::Select, _) => vec![Size::Bool, own, own],
            (_, Operands::Special(_)) => vec![Size::B64],
            (_, Operands::Typed(types)) => types.iter().map(|ty| ty.size()).collect(),
        };
        inst.args.iter().zip(&sizes).try_for_each(|(&operand, &size)| self.sized(operand, size))?;
        let spare = &inst.args[sizes.len()..];
        rule(spare.iter().all(|&operand| operand == Value::NONE), "there are too many operands")
    }

    fn modifiers(&self, inst: &Inst) -> Check {
        let (mods, imm) = (inst.mods, inst.imm);
        let float_mode = mods < FloatMode::HOST << 1;
        let valid = match inst.op {
            Op::Const => {
                let bits = inst.constant_bits().unwrap_or(0);
                let largest = [1, u32::MAX.into(), u64::MAX];
                largest.get(usize::from(mods)).is_some_and(|&largest| bits <= largest)
            }
            Op::Result => mods <= Size::B64 as u8,
            Op::Phi | Op::Select => mods <= Size::B64 as u8 && imm == 0,
            Op::Routine | Op::Call | Op::Perform => true,
            Op::Image | Op::ImageUpdate => imm == 0,
            Op::Insert => u32::from(mods) + u32::from(imm) <= 32,
            Op::FCmp | Op::DCmp => float_mode && (1..15).contains(&imm),
            Op::HCmp => mods == 0 && (1..15).contains(&imm),
            Op::HShuffle => mods < 4 && imm < 4,
            Op::CbufRow => mods < CbufSlot::BUFFERS && u32::from(imm) < CbufSlot::BUFFER_BYTES / 16,
            Op::CbufWord => mods < CbufSlot::BUFFERS && (imm == 0 || inst.args[2] != Value::NONE),
            Op::Load | Op::Store | Op::Atomic => {
                let canonical = Access::of(inst).inst(inst.op);
                (canonical.mods, canonical.imm) == (mods, imm)
            }
            Op::Input | Op::Interpolate | Op::LoadOutput | Op::Output => {
                PortKind::from_code(mods).is_some_and(|kind| imm < kind.count())
            }
            Op::EmitVertex | Op::EndPrimitive | Op::QuadBroadcast => mods == 0 && imm < 4,
            Op::QuadSwap => mods == 0 && (1..4).contains(&imm),
            Op::Fence => mods == 0 && imm < 2,
            op if op.is(Properties::FLOAT) => float_mode && imm == 0,
            _ => mods == 0 && imm == 0,
        };
        rule(valid, OUT_OF_RANGE)
    }

    fn port(&mut self, inst: &Inst) -> Check {
        use PortKind::*;
        let port @ Port { kind, index } = Port::of(inst);
        let output = matches!(inst.op, Op::Output | Op::LoadOutput);
        let allowed =
            if output { kind.is_output_of(self.stage) } else { kind.is_input_of(self.stage) };
        rule(allowed && exists(port), "the stage has no such port")?;
        let vertex = match inst.op {
            Op::Interpolate => {
                let varies = matches!(kind, Varying | FlatVarying | LinearVarying);
                rule(varies, "only a varying can be interpolated")?;
                Value::NONE
            }
            Op::Output => inst.args[1],
            _ => inst.args[0],
        };
        rule(
            vertex.present().is_some() == kind.is_per_vertex(self.stage, output),
            "exactly the per-vertex ports name a vertex",
        )?;
        if kind.is_located() && kind != Patch {
            let first = *self.places.entry((output, index)).or_insert(kind);
            rule(first == kind, "two kinds of port share a component")?;
        }
        Ok(())
    }

    fn memory(&self, inst: &Inst) -> Check {
        let Access { space, buffer, width, atomic, .. } = Access::of(inst);
        rule(
            space != Space::Storage || usize::from(buffer.0) < self.module.buffers.len(),
            "there is no such storage buffer",
        )?;
        let array = self.module.arrays.get(usize::from(buffer.0));
        rule(
            space != Space::Array || array.is_some_and(|array| array.row == width),
            "there is no such array with rows of that width",
        )?;
        let of_workgroup = matches!(space, Space::Shared | Space::Scratch);
        rule(
            !of_workgroup || self.stage == Stage::Compute,
            "only a compute stage has workgroup memory",
        )?;
        let data = match inst.op {
            _ if (of_workgroup || space == Space::Local) && width != Width::B32 => None,
            Op::Atomic if matches!(space, Space::Local | Space::Array) => None,
            Op::Atomic if space == Space::Scratch && !atomic.is_native() => None,
            Op::Atomic => atomic.data_words(width),
            Op::Load => Some(0),
            _ => Some(width.words()),
        };
        let data = data.ok_or("the memory does not allow such an access")?;
        rule(
            self.function.list(inst).len() == space.address_words() + data,
            "the access has the wrong number of operands",
        )
    }

    fn image(&self, inst: &Inst) -> Check {
        let access = self.function.image(inst);
        rule(
            access.op.is_update() == (inst.op == Op::ImageUpdate),
            "exactly the accesses that change an image are updates",
        )?;
        let words = match access.target {
            ImageTarget::Guest { expected, raw, .. } => {
                access.fits_guest(expected, raw)?;
                if access.op == ImageOp::Write && inst.mods == 0 { 0 } else { 4 }
            }
            ImageTarget::Bound { texture, .. } => {
                let texture = self.module.textures.get(usize::from(texture.0));
                let texture = texture.ok_or("there is no such texture")?;
                access.fits(texture, self.stage, self.function)?;
                access.result_words(texture.texture_type)
            }
        };
        rule(
            usize::from(inst.mods) == words + usize::from(access.sparse),
            "the access has the wrong number of results",
        )
    }

    fn results(&self, value: Value, inst: &Inst) -> Check {
        let insts = self.function.insts();
        if inst.op == Op::Result {
            // A parent has checked its own results by now.
            let parent = inst.args[0];
            let belongs = parent < value
                && parent.result(inst.imm.into()) == value
                && usize::from(inst.imm) < self.function.result_count(&insts[parent.index()]);
            return rule(belongs, "a result does not follow its operation");
        }
        if inst.op.output() != Output::Several {
            return Ok(());
        }
        (0..self.function.result_count(inst)).try_for_each(|number| {
            let size = self.function.result_size(inst, number);
            let result = Inst::new(Op::Result, [value]).with_mods(size as u8);
            rule(
                insts.get(value.result(number).index()) == Some(&result.with_imm(number as u16)),
                "an operation is not followed by its results",
            )
        })
    }
}
