//! For an explanation: the accesses of a finished module that are slow, or that may differ.

use heaviside_ir::{Access, Function, ImageTarget, Inst, Op, Space, Usage, Width};
use heaviside_types::{Concern, Differences, Features, Pointers, SlowPath, TextureHandles};

use crate::Context;
use crate::routine::Routine;

#[cold]
pub(crate) fn blame_accesses(cx: &mut Context, usage: &Usage) {
    let pointers = match cx.options.pointers {
        Pointers::Descriptors => SlowPath::DescriptorSearch,
        _ if cx.profile.has(Features::DEVICE_ADDRESSES) => SlowPath::PageTable,
        _ => SlowPath::Windows,
    };
    let is_pool = |it: &heaviside_types::Texture| matches!(it.handles, TextureHandles::Pool { .. });
    let pools = Vec::from_iter(cx.b.module().textures.iter().map(is_pool));
    let routines = &cx.scratch.routines;
    let global = |inst: &Inst| match routines.called_by(inst)? {
        Routine::Global(op, access) => Some((op, access)),
        _ => None,
    };
    let descriptor = |function: &Function, inst: &Inst| {
        let is_image = matches!(inst.op, Op::Image | Op::ImageUpdate);
        match is_image.then(|| function.image(inst).target)? {
            ImageTarget::Bound { texture, index, sampler, .. } => Some((texture, [index, sampler])),
            ImageTarget::Guest { .. } => None,
        }
    };
    cx.b.blame_each(usage, |function, _, inst| {
        let pool = descriptor(function, inst).filter(|(texture, _)| pools[usize::from(texture.0)]);
        global(inst).map(|_| pointers).or(pool.map(|_| SlowPath::Pool)).map(Concern::Slow)
    });
    cx.b.blame_each(usage, |function, _, inst| {
        let is_access = matches!(inst.op, Op::Load | Op::Store | Op::Atomic);
        let indices = descriptor(function, inst).map_or([None; 2], |it| it.1);
        Some(Concern::Differs(match global(inst) {
            Some((Op::Atomic, access)) if access.width != Width::B32 => {
                Differences::UNTRACED_POINTER | Differences::SPLIT_ATOMICS
            }
            Some(_) => Differences::UNTRACED_POINTER,
            None if is_access && Access::of(inst).space == Space::Shared => {
                Differences::SHARED_MEMORY
            }
            None if indices.into_iter().flatten().any(|it| function.constant(it).is_none()) => {
                Differences::NON_UNIFORM_INDEX
            }
            None => return None,
        }))
    });
}
