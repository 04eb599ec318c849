//! The numbering of descriptors.

use heaviside_types::{
    Binding, BindingLayout, BindingScheme, CbufSlot, DescriptorKind, Error, ResourceKind, Stage,
};
use spirv::Decoration;

use crate::assembler::{Assembler, HEADER_WORDS, Id};
use crate::unsupported;

const GRAPHICS_STAGES: u32 = 5;
const KINDS: usize = ResourceKind::ALL.len();

/// Hands out the bindings of one stage.
pub struct Bindings<'a> {
    layout: &'a BindingLayout,
    stage: Stage,
    /// For each group, the one whose counter it uses: the first in the same set.
    counters: [usize; 4],
    next: [u32; 4],
    /// How many of each kind there are, without arrays, and how many arrays each group has.
    singles: [u32; KINDS],
    arrays: [u32; 4],
    takes_runtime_buffer: bool,
}

/// The bindings that Ryujinx has in each stage for one kind of a group.
const fn ryujinx_range(group: DescriptorKind) -> u32 {
    match group {
        DescriptorKind::ConstantBuffer => CbufSlot::BUFFERS as u32,
        DescriptorKind::StorageBuffer => BindingScheme::Ryujinx.max_storage_buffers(),
        DescriptorKind::Texture => 64,
        DescriptorKind::Image => 16,
    }
}

impl<'a> Bindings<'a> {
    pub fn new(layout: &'a BindingLayout, stage: Stage) -> Self {
        let sets = layout.sets;
        Self {
            layout,
            stage,
            counters: sets.map(|set| sets.iter().take_while(|&&other| other != set).count()),
            next: std::array::from_fn(|kind| {
                layout.first_binding(stage, DescriptorKind::ALL[kind])
            }),
            singles: [0; KINDS],
            arrays: [0; 4],
            takes_runtime_buffer: false,
        }
    }

    /// The binding of the next resource of `kind`, which has `count` descriptors.
    pub fn take(&mut self, kind: ResourceKind, count: u32) -> Binding {
        let group = kind.group() as usize;
        let taken =
            if count == 1 { &mut self.singles[kind as usize] } else { &mut self.arrays[group] };
        let place = std::mem::replace(taken, *taken + 1);
        let binding = if self.layout.scheme == BindingScheme::Ryujinx {
            self.layout.first[group].saturating_add(self.in_ryujinx(kind, count, place))
        } else {
            let next = &mut self.next[self.counters[group]];
            std::mem::replace(next, next.saturating_add(1))
        };
        let binding = Binding { set: self.layout.sets[group], binding };
        self.takes_runtime_buffer |= Some(binding) == self.layout.runtime.buffer;
        binding
    }

    pub fn take_constant_buffer(&mut self, index: u8) -> Binding {
        self.singles[ResourceKind::ConstantBuffer as usize] = index.into();
        self.take(ResourceKind::ConstantBuffer, 1)
    }

    fn in_ryujinx(&self, kind: ResourceKind, count: u32, place: u32) -> u32 {
        // Its most common stages have the lowest numbers.
        let stage = [0, 3, 4, 2, 1, 0][self.stage as usize];
        let range = ryujinx_range(kind.group());
        match kind {
            ResourceKind::ConstantBuffer | ResourceKind::StorageBuffer => stage * range + place,
            // The stages take turns, so that none depends on the others.
            _ if count > 1 => (2 * range + 1 + place) * GRAPHICS_STAGES + stage,
            ResourceKind::SamplerPool => 2 * range * GRAPHICS_STAGES + stage,
            ResourceKind::TexelBuffer | ResourceKind::ImageBuffer => {
                (2 * stage + 1) * range + place
            }
            _ => 2 * stage * range + place,
        }
    }

    /// The first binding of each kind that is left, if all fit the layout.
    pub fn finish(&self) -> Result<[u32; 4], Error> {
        if self.takes_runtime_buffer {
            return Err(unsupported("a resource has the binding of the run-time values"));
        }
        let scheme = self.layout.scheme;
        if scheme != BindingScheme::Consecutive {
            for (&kind, count) in ResourceKind::ALL.iter().zip(self.singles) {
                let limit = match (scheme, kind) {
                    (BindingScheme::Ryujinx, _) => ryujinx_range(kind.group()),
                    (_, ResourceKind::StorageBuffer) => scheme.max_storage_buffers(),
                    _ => continue,
                };
                if count > limit {
                    return Err(unsupported(format!(
                        "the module needs {count} bindings of the kind `{kind}`, and the layout has {limit}"
                    )));
                }
            }
        }
        Ok(match scheme {
            BindingScheme::Ryujinx => self.layout.first,
            _ => self.counters.map(|counter| self.next[counter]),
        })
    }
}

impl Assembler {
    pub fn bind(&mut self, variable: Id, Binding { set, binding }: Binding) {
        self.decorate(variable, Decoration::DescriptorSet, [set]);
        self.decorate(variable, Decoration::Binding, [binding]);
    }
}

/// Changes the bindings of a module that was written here, from the first of each pair to the second.
pub fn rebind(module: &mut [u32], moves: &[(Binding, Binding)]) {
    const DECORATE: u32 = 4 << 16 | spirv::Op::Decorate as u32;
    const SET: u32 = Decoration::DescriptorSet as u32;
    let mut at = HEADER_WORDS;
    while let Some(rest @ [_, ..]) = module.get_mut(at..) {
        at += (rest[0] as usize >> 16).max(1);
        // `bind` writes the two together.
        if let [DECORATE, _, SET, set, DECORATE, _, _, binding, ..] = rest
            && let Some((_, to)) =
                moves.iter().find(|it| (it.0.set, it.0.binding) == (*set, *binding))
        {
            (*set, *binding) = (to.set, to.binding);
        }
    }
}
