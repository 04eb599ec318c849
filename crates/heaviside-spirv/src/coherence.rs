//! Which buffers and images must be coherent, which makes a host bypass its nearest cache.
//!
//! Mostly a barrier only orders shared memory. Barriers divide a kernel into *stretches*, and they
//! pass a write to another thread only if some access lies in a later stretch. Any two resources may
//! overlap, so that access can be to any of them.

use heaviside_ir::{Access, ImageTarget, Inst, Module, Op, Space, Usage};
use heaviside_types::{Stage, TextureUse};

/// The stretches in which something is accessed.
#[derive(Clone, Copy, Debug)]
struct Span {
    first_read: u32,
    first_write: u32,
    last_write: u32,
    last_access: u32,
}

impl Span {
    const UNUSED: Self =
        Self { first_read: u32::MAX, first_write: u32::MAX, last_write: 0, last_access: 0 };

    fn add(&mut self, writes: bool, [first, last]: [u32; 2]) {
        self.last_access = self.last_access.max(last);
        if writes {
            self.first_write = self.first_write.min(first);
            self.last_write = self.last_write.max(last);
        } else {
            self.first_read = self.first_read.min(first);
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Extent {
    #[default]
    Nothing,
    /// What the spans tell, given that of all resources together.
    Some(Span),
    Everything,
}

#[derive(Debug, Default)]
pub struct Coherence {
    extent: Extent,
    buffers: Vec<Span>,
    images: Vec<Span>,
}

impl Coherence {
    pub fn analyze(&mut self, module: &Module, usage: &Usage) {
        let has_only_barriers = module.interface.stage == Stage::Compute
            && usage.has(Op::Barrier)
            && !usage.has(Op::Routine);
        self.extent = match module.interface.coherent {
            false => Extent::Nothing,
            true if has_only_barriers => {
                self.find_spans(module, usage).map_or(Extent::Everything, Extent::Some)
            }
            true => Extent::Everything,
        };
    }

    pub fn has_buffer(&self, number: usize) -> bool {
        self.has(self.buffers.get(number))
    }

    pub fn has_image(&self, number: usize) -> bool {
        self.has(self.images.get(number))
    }

    fn has(&self, span: Option<&Span>) -> bool {
        match (self.extent, span) {
            (Extent::Nothing, _) => false,
            (Extent::Some(all), Some(own)) => {
                let is_updated_in_place = own.first_read < own.last_write;
                own.first_write < all.last_access
                    || all.first_write < own.last_access
                    || is_updated_in_place
            }
            _ => true,
        }
    }

    /// The span of all resources, unless threads may also meet in some other way than at a barrier.
    fn find_spans(&mut self, module: &Module, usage: &Usage) -> Option<Span> {
        for (spans, count) in
            [(&mut self.buffers, module.buffers.len()), (&mut self.images, module.textures.len())]
        {
            spans.clear();
            spans.resize(count, Span::UNUSED);
        }
        let (mut all, mut last_fence) = (Span::UNUSED, None);
        let mut live = module.function.iter().filter(|it| usage.is_live(it.0)).map(|it| it.1);
        // Whatever is in a loop with a barrier comes both before and after that.
        let (mut now, mut left_in_loop) = ([0; 2], 0usize);
        while let Some(inst) = live.next() {
            if left_in_loop == 0 {
                let has_barrier;
                (left_in_loop, has_barrier) = match inst.op {
                    Op::Loop => survey_loop(live.clone()),
                    op => (0, op == Op::Barrier),
                };
                now = [now[1], now[1] + u32::from(has_barrier)];
            } else {
                left_in_loop -= 1;
            }
            let span = match inst.op {
                Op::Load | Op::Store | Op::Atomic => match Access::of(inst) {
                    Access { volatile: true, .. } | Access { space: Space::Device, .. } => {
                        return None;
                    }
                    Access { space: Space::Storage, buffer, .. } => {
                        self.buffers.get_mut(usize::from(buffer.0))?
                    }
                    _ => continue,
                },
                Op::Image | Op::ImageUpdate => {
                    let ImageTarget::Bound { texture, .. } = module.function.image(inst).target
                    else {
                        return None;
                    };
                    if module.textures.get(usize::from(texture.0))?.usage != TextureUse::Storage {
                        continue;
                    }
                    &mut self.images[usize::from(texture.0)]
                }
                Op::Fence => {
                    last_fence = Some(now[1]);
                    continue;
                }
                _ => continue,
            };
            let writes = !matches!(inst.op, Op::Load | Op::Image);
            [span, &mut all].into_iter().for_each(|span| span.add(writes, now));
        }
        // A fence after a write can pass it to a thread that is anywhere in the program.
        last_fence.is_none_or(|fence| fence < all.first_write).then_some(all)
    }
}

/// How many of `rest` belong to the loop that has just opened, and whether one is a barrier.
fn survey_loop<'a>(rest: impl Iterator<Item = &'a Inst>) -> (usize, bool) {
    let (mut depth, mut length, mut has_barrier) = (1, 0, false);
    for inst in rest {
        length += 1;
        match inst.op {
            Op::If | Op::Switch | Op::Loop => depth += 1,
            Op::End if depth == 1 => break,
            Op::End => depth -= 1,
            op => has_barrier |= op == Op::Barrier,
        }
    }
    (length, has_barrier)
}
