//! Surface instructions: the loads, stores and atomics of storage images.

use heaviside_host::Words;
use heaviside_ir::{AtomicOp, ImageAccess, ImageOp, ImageTarget, RawTexel, Value};
use heaviside_isa::modifiers::{self, AtomicType, SurfaceClamp, SurfaceShape, SwapZero};
use heaviside_isa::{Form, Pred, Reg, views};
use heaviside_types::{Differences, TextureType};

use super::memory::{atomic_op, atomic_width, width};
use crate::fault::{Lifted, refuse_if};
use crate::lifter::Lifter;

const NAMES_A_SLOT: &str = "a bindless surface atomic cannot name a slot";

/// The fields that say which texel an instruction reaches.
#[derive(Clone, Copy, Debug)]
struct Surface {
    handle: Value,
    shape: SurfaceShape,
    clamp: SurfaceClamp,
    base: Reg,
}

/// Reads those fields from any of the views, which have the same names for them.
macro_rules! surface {
    ($lifter:ident, $i:ident) => {
        Surface {
            handle: if $i.form() == Form::Bindless {
                $lifter.reg($i.handle())
            } else {
                $lifter.bound_handle($i.slot())
            },
            shape: $i.shape()?,
            clamp: $i.clamp()?,
            base: $i.base(),
        }
    };
}

impl Lifter<'_, '_> {
    pub(super) fn suld_p(&mut self, i: views::SuldP) -> Lifted {
        let surface = surface!(self, i);
        let words = self.surface_access(surface, ImageOp::Read, None, Words::new());
        self.set_masked(i.d(), i.mask()? as u32, words);
        Ok(())
    }

    pub(super) fn suld_d(&mut self, i: views::SuldD) -> Lifted {
        let (surface, raw) =
            (surface!(self, i), RawTexel { width: width(i.size()), in_bytes: i.ba() });
        let words = self.surface_access(surface, ImageOp::Read, Some(raw), Words::new());
        self.set_loaded(i.d(), i.size(), &words);
        Ok(())
    }

    pub(super) fn sust_p(&mut self, i: views::SustP) -> Lifted {
        let (surface, mask) = (surface!(self, i), i.mask()? as u32);
        let component = |place: u32| match mask >> place & 1 {
            0 => Value::ZERO,
            _ => self.reg(i.data().plus((mask & ((1 << place) - 1)).count_ones() as u8)),
        };
        let data = (0..4).map(component).collect();
        self.unless_discarded(|lifter| {
            lifter.surface_access(surface, ImageOp::Write, None, data);
        });
        Ok(())
    }

    pub(super) fn sust_d(&mut self, i: views::SustD) -> Lifted {
        let (surface, raw) =
            (surface!(self, i), RawTexel { width: width(i.size()), in_bytes: i.ba() });
        let mut data = self.words(i.data(), raw.width);
        if i.size().bytes() < 4 {
            data[0] = self.b.uextract(data[0], 0, i.size().bytes() * 8);
        }
        data.extend(std::iter::repeat_n(Value::ZERO, data.remaining_capacity()));
        self.unless_discarded(|lifter| {
            lifter.surface_access(surface, ImageOp::Write, Some(raw), data);
        });
        Ok(())
    }

    pub(super) fn sured(&mut self, i: views::Sured) -> Lifted {
        let surface = surface!(self, i);
        self.surface_atomic(Reg::ZERO, surface, i.ba(), i.op()?, i.kind(), i.data());
        Ok(())
    }

    pub(super) fn suatom(&mut self, i: views::Suatom) -> Lifted {
        refuse_if(i.invalid(), NAMES_A_SLOT)?;
        let surface = surface!(self, i);
        self.surface_atomic(i.d(), surface, i.ba(), i.op()?, i.kind(), i.data());
        Ok(())
    }

    pub(super) fn suatom_sparse(&mut self, i: views::SuatomSparse) -> Lifted {
        let surface = Surface {
            handle: self.reg(i.handle()),
            shape: i.shape()?,
            clamp: i.clamp()?,
            base: i.base(),
        };
        self.surface_atomic(i.d(), surface, i.ba(), i.op()?, i.kind(), i.data());
        if i.p() != Pred::TRUE {
            self.b.report(Differences::RESIDENCY);
            self.set_pred(i.p(), Value::FALSE);
        }
        Ok(())
    }

    pub(super) fn suatom_cas(&mut self, i: views::SuatomCas) -> Lifted {
        refuse_if(i.invalid(), NAMES_A_SLOT)?;
        let (surface, raw) = (
            surface!(self, i),
            RawTexel { width: atomic_width(i.kind().is_wide()), in_bytes: i.ba() },
        );
        let data = self.swap_operands(i.data(), raw.width, SwapZero::Neither);
        self.unless_discarded(|lifter| {
            let old = lifter.surface_access(
                surface,
                ImageOp::Atomic(AtomicOp::CompareExchange),
                Some(raw),
                data,
            );
            lifter.set_regs(i.d(), &old[..raw.width.words()]);
        });
        Ok(())
    }

    fn surface_atomic(
        &mut self,
        d: Reg,
        surface: Surface,
        in_bytes: bool,
        op: modifiers::AtomicOp,
        kind: AtomicType,
        data: Reg,
    ) {
        let width = atomic_width(kind.is_wide());
        let (op, data) = match atomic_op(op, kind) {
            Some(op) => (ImageOp::Atomic(op), self.words(data, width)),
            None => (ImageOp::Read, Words::new()),
        };
        let by_format = kind == AtomicType::Surface32 && !in_bytes;
        let raw = (!by_format).then_some(RawTexel { width, in_bytes });
        self.unless_discarded(|lifter| {
            let old = lifter.surface_access(surface, op, raw, data);
            lifter.set_regs(d, &old[..width.words()]);
        });
    }

    /// Unlike a texture instruction, a surface instruction has its layer last.
    fn surface_access(
        &mut self,
        surface: Surface,
        op: ImageOp,
        raw: Option<RawTexel>,
        data: Words,
    ) -> [Value; 4] {
        let expected = match surface.shape {
            SurfaceShape::D1 => TextureType::D1,
            SurfaceShape::Buffer => TextureType::Buffer,
            SurfaceShape::D1Array => TextureType::D1Array,
            SurfaceShape::D2 => TextureType::D2,
            SurfaceShape::D2Array => TextureType::D2Array,
            SurfaceShape::D3 => TextureType::D3,
        };
        let clamp = surface.clamp == SurfaceClamp::Nearest;
        let target =
            ImageTarget::Guest { handle: surface.handle, expected: Some(expected), raw, clamp };
        let mut access = ImageAccess { data, ..ImageAccess::new(op, target) };
        let count = expected.coordinates() as u8;
        access.coords.extend((0..count).map(|axis| self.reg(surface.base.plus(axis))));
        if expected.is_array() {
            access.coords.push(self.b.iand(self.reg(surface.base.plus(count)), 0xffff));
        }
        self.context().image(access).words
    }
}
