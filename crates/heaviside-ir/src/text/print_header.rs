//! Prints a module's interface and resources.

use std::fmt::{self, Display, Formatter};

use heaviside_types::{
    FeedbackSlot, HandlePart, HandleRecipe, StorageSource, Texture, TextureHandles,
};

use crate::{Interface, Module, Port};

pub(super) fn header(f: &mut Formatter<'_>, module: &Module) -> fmt::Result {
    interface(f, &module.interface)?;
    for (number, source) in module.buffers.iter().enumerate() {
        write!(f, ".buffer buf{number}, ")?;
        match source {
            StorageSource::Descriptor(slot) => writeln!(f, "descriptor({slot})")?,
            StorageSource::Pointer(slot) => writeln!(f, "pointer({slot})")?,
            StorageSource::Window(window) => writeln!(f, "window({window})")?,
            StorageSource::WindowTable => writeln!(f, "window_table")?,
            StorageSource::TextureTable => writeln!(f, "texture_table")?,
            StorageSource::Plan(buffer) => writeln!(f, "plan({})", buffer.code())?,
            other => writeln!(f, "{other:?}")?,
        }
    }
    for (number, array) in module.arrays.iter().enumerate() {
        writeln!(f, ".array array{number}, {}, {}", array.row.name(), array.rows)?;
    }
    for (number, entry) in module.textures.iter().enumerate() {
        write!(f, ".texture tex{number}, ")?;
        texture(f, entry)?;
    }
    for (port, FeedbackSlot { buffer, stream, offset, stride }) in &module.feedback {
        write!(f, ".feedback {port}, buffer({buffer}), stream({stream}), ")?;
        writeln!(f, "offset({offset}), stride({stride})")?;
    }
    module.promised.iter().try_for_each(|port| writeln!(f, ".promise {port}"))?;
    module.passthrough.iter().try_for_each(|port| writeln!(f, ".passthrough {port}"))
}

fn interface(f: &mut Formatter<'_>, interface: &Interface) -> fmt::Result {
    let default = Interface::default();
    fn as_it_is<T: Display>(value: T) -> T {
        value
    }
    fn flags(set: impl bitflags::Flags) -> String {
        set.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(", ")
    }
    writeln!(f, ".stage {}", interface.stage)?;
    macro_rules! valued {
        ($($name:literal $($field:ident).+ => $text:expr;)*) => {$(
            if interface.$($field).+ != default.$($field).+ {
                writeln!(f, concat!(".", $name, " {}"), $text(interface.$($field).+))?;
            }
        )*};
    }
    valued! {
        "workgroup_size" workgroup_size => |[x, y, z]: [u32; 3]| format!("{x}, {y}, {z}");
        "shared_words" shared_words => as_it_is;
        "local_words" local_words => as_it_is;
        "scratch_words" scratch_words => as_it_is;
        "output_vertices" tessellation.output_vertices => as_it_is;
        "domain" tessellation.domain => as_it_is;
        "spacing" tessellation.spacing => as_it_is;
        "input_primitive" geometry.input => as_it_is;
        "output_primitive" geometry.output => crate::OutputPrimitive::name;
        "max_vertices" geometry.max_vertices => as_it_is;
        "invocations" geometry.invocations => as_it_is;
        "sampler_pool" sampler_pool => as_it_is;
        "denormals_32" denormals_32 => crate::DenormalMode::name;
        "denormals_64" denormals_64 => crate::DenormalMode::name;
        "traits" traits => flags;
        "differences" differences => flags;
    }
    let switches = [
        ("specialized", interface.specialized),
        ("clockwise", interface.tessellation.clockwise),
        ("geometry_passthrough", interface.geometry.passthrough),
        ("early_depth_test", interface.early_depth_test),
        ("dual_source", interface.dual_source),
        ("coherent", interface.coherent),
        ("relaxed", interface.relaxed),
        ("contracts", interface.contracts),
    ];
    switches.iter().filter(|(_, on)| *on).try_for_each(|(name, _)| writeln!(f, ".{name}"))
}

fn texture(f: &mut Formatter<'_>, texture: &Texture) -> fmt::Result {
    let usage = super::usage_name(texture.usage);
    write!(f, "{usage}, {}, {}, ", texture.texture_type, texture.kind)?;
    match &texture.handles {
        TextureHandles::One(recipe) => write!(f, "one({})", Recipe(recipe))?,
        TextureHandles::Array { recipe, count } => write!(f, "array({count}, {})", Recipe(recipe))?,
        TextureHandles::Choice(recipes) => {
            let recipes: Vec<_> = recipes.iter().map(|recipe| Recipe(recipe).to_string()).collect();
            write!(f, "choice({})", recipes.join(", "))?;
        }
        TextureHandles::Pool { count } => write!(f, "pool({count})")?,
        other => write!(f, "{other:?}")?,
    }
    if let Some(format) = texture.format {
        write!(f, ", format({format})")?;
    }
    if texture.compared {
        f.write_str(", compared")?;
    }
    if let Some(bit) = texture.scale_bit {
        write!(f, ", scale_bit({bit})")?;
    }
    if let Some(offset) = texture.table_offset {
        write!(f, ", table_offset({offset})")?;
    }
    writeln!(f)
}

struct Recipe<'a>(&'a HandleRecipe);

impl Display for Recipe<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for &HandlePart { slot, stride, shift, mask } in self.0.parts.iter().flatten() {
            write!(f, "{separator}{slot}")?;
            if stride != 0 {
                write!(f, " stride({stride})")?;
            }
            if shift != 0 {
                write!(f, " shift({shift})")?;
            }
            if mask != u32::MAX {
                write!(f, " mask({mask:#x})")?;
            }
            separator = " | ";
        }
        if self.0.constant != 0 || separator.is_empty() {
            write!(f, "{separator}{:#x}", self.0.constant)?;
        }
        Ok(())
    }
}

impl Display for Port {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.name())?;
        if self.kind.count() > 1 || self.index != 0 {
            write!(f, "[{}]", self.index)?;
        }
        Ok(())
    }
}
