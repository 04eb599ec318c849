//! The numbering of descriptors.

use heaviside_types::{Binding, BindingLayout, DescriptorKind, Stage};
use spirv::Decoration;

use crate::assembler::{Assembler, Id};

/// Hands out bindings. Kinds that share a set share the counter of the first of them.
pub struct Bindings {
    sets: [u32; 4],
    counters: [usize; 4],
    next: [u32; 4],
}

impl Bindings {
    pub fn new(layout: &BindingLayout, stage: Stage) -> Self {
        let sets = layout.sets;
        Self {
            sets,
            counters: sets.map(|set| sets.iter().take_while(|&&other| other != set).count()),
            next: std::array::from_fn(|kind| {
                layout.first_binding(stage, DescriptorKind::ALL[kind])
            }),
        }
    }

    pub fn take(&mut self, kind: DescriptorKind) -> Binding {
        let next = &mut self.next[self.counters[kind as usize]];
        let binding = std::mem::replace(next, next.saturating_add(1));
        Binding { set: self.sets[kind as usize], binding }
    }

    /// The first binding of each kind that is left.
    pub fn free(&self) -> [u32; 4] {
        self.counters.map(|counter| self.next[counter])
    }
}

impl Assembler {
    pub fn bind(&mut self, variable: Id, Binding { set, binding }: Binding) {
        self.decorate(variable, Decoration::DescriptorSet, [set]);
        self.decorate(variable, Decoration::Binding, [binding]);
    }
}
