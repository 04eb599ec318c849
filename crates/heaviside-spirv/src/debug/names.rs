//! Names for a module's variables, from their decorations and the reflection.

use std::collections::{BTreeMap, BTreeSet};

use heaviside_types::{
    Binding, CbufSlot, Reflection, Stage, StorageSource, TextureHandles, TextureUse,
};
use spirv::{BuiltIn, Decoration, Op as Spv, StorageClass};

use super::instructions;
use crate::Writer;
use crate::assembler::Id;

/// What one variable is decorated with, and the first operand of each.
#[derive(Default)]
struct Decorations(BTreeMap<u32, u32>);

impl Decorations {
    fn get(&self, what: Decoration) -> Option<u32> {
        self.0.get(&(what as u32)).copied()
    }

    fn binding(&self) -> Option<Binding> {
        let (set, binding) = (self.get(Decoration::DescriptorSet)?, self.get(Decoration::Binding)?);
        Some(Binding { set, binding })
    }

    fn port(&self, is_color: bool, is_vector: bool) -> String {
        let Some(location) = self.get(Decoration::Location) else {
            let built_in = self.get(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            return built_in.map_or("vertex".into(), |it| format!("{it:?}"));
        };
        let (family, components) = match () {
            _ if is_color => ("color", b"rgba"),
            _ if self.get(Decoration::Patch).is_some() => ("patch", b"xyzw"),
            _ => ("attr", b"xyzw"),
        };
        let component = components[self.get(Decoration::Component).unwrap_or(0) as usize % 4];
        let location = location + self.get(Decoration::Index).unwrap_or(0);
        let whole = format!("{family}{location}");
        if is_vector { whole } else { format!("{whole}_{}", char::from(component)) }
    }
}

fn at(prefix: &str, slot: CbufSlot) -> String {
    format!("{prefix}_c{}_{:#x}", slot.buffer, slot.offset)
}

fn resources(reflection: &Reflection) -> BTreeMap<(u32, u32), String> {
    let constants =
        reflection.constant_buffers.iter().map(|it| (it.binding, format!("c{}", it.index)));
    let storage = reflection.storage_buffers.iter().map(|it| {
        let name = match it.source {
            StorageSource::Descriptor(slot) | StorageSource::Pointer(slot) => at("ssbo", slot),
            StorageSource::Window(number) => format!("window{number}"),
            StorageSource::WindowTable => "window_table".into(),
            StorageSource::TextureTable => "texture_table".into(),
            other => format!("{other:?}").replace('(', "_").replace(')', "").to_ascii_lowercase(),
        };
        (it.binding, name)
    });
    let textures = reflection.textures.iter().map(|it| {
        let prefix = if it.usage == TextureUse::Storage { "img" } else { "tex" };
        let name = match (&it.handles, it.handles.recipe(0).and_then(|it| it.parts[0])) {
            (TextureHandles::Pool { .. }, _) => format!("{prefix}_pool"),
            (_, Some(part)) => at(prefix, part.slot),
            (_, None) => format!("{prefix}_fixed"),
        };
        (it.binding, name)
    });
    let samplers = reflection.sampler_pool.map(|it| (it.binding, "sampler_pool".into()));
    let values = reflection.runtime_buffer.map(|it| (it.binding, "runtime_values".into()));
    let all = constants.chain(storage).chain(textures).chain(samplers).chain(values);
    all.map(|(place, name)| ((place.set, place.binding), name)).collect()
}

impl Writer {
    /// A name for each variable. Where there are several views of one thing, the later ones are numbered.
    pub(super) fn names(&self, declarations: &[u32], reflection: &Reflection) -> Vec<(Id, String)> {
        let (mut decorated, mut names) = (BTreeMap::<Id, Decorations>::new(), Vec::new());
        let (resources, mut uses) = (resources(reflection), BTreeMap::<String, u32>::new());
        let mut vectors = BTreeSet::new();
        for (_, op, words) in instructions(declarations) {
            match (op, &words[1..]) {
                (Some(Spv::Decorate), [id, what, rest @ ..]) => {
                    decorated.entry(*id).or_default().0.insert(*what, *rest.first().unwrap_or(&0));
                }
                // These, and what holds them, have all components of a location.
                (Some(Spv::TypeVector), &[id, ..]) => _ = vectors.insert(id),
                (Some(Spv::TypeArray), &[id, inner, _])
                | (Some(Spv::TypePointer), &[id, _, inner]) => {
                    vectors.extend(vectors.contains(&inner).then_some(id));
                }
                (Some(Spv::Variable), &[ty, id, class, ..]) => {
                    let own = decorated.remove(&id).unwrap_or_default();
                    let port = |is_color| own.port(is_color, vectors.contains(&ty));
                    let resource =
                        own.binding().and_then(|it| resources.get(&(it.set, it.binding)));
                    let name = match (resource, StorageClass::from_u32(class)) {
                        (Some(name), _) => name.clone(),
                        (_, Some(StorageClass::Input)) => format!("in_{}", port(false)),
                        (_, Some(StorageClass::Output)) => {
                            format!("out_{}", port(reflection.stage == Stage::Fragment))
                        }
                        (_, Some(StorageClass::PushConstant)) => "push_constants".into(),
                        _ => self.memory.name(id).into(),
                    };
                    let count = uses.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1);
                    names.push((id, if *count == 1 { name } else { format!("{name}_{count}") }));
                }
                _ => {}
            }
        }
        names
    }
}
