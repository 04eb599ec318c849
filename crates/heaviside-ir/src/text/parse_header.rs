//! Parses the lines that start with a dot.

use heaviside_types::{
    FeedbackSlot, HandlePart, HandleRecipe, ImageFormat, NumberKind, PlanBuffer, Stage,
    StorageSource, TessDomain, TessSpacing, Texture, TextureHandles, TextureType, TextureUse,
    Topology,
};

use super::tokens::{Parsed, Tokens};
use crate::{DenormalMode, LocalArray, Module, OutputPrimitive, Width};

pub(super) fn directive(module: &mut Module, name: &str, line: &mut Tokens<'_>) -> Parsed<()> {
    macro_rules! one_of {
        ($names:ty) => {
            line.name(<$names>::ALL, <$names>::name)?
        };
    }
    let interface = &mut module.interface;
    match name {
        "stage" => interface.stage = one_of!(Stage),
        "workgroup_size" => {
            interface.workgroup_size = [line.number()?, line.number()?, line.number()?];
        }
        "shared_words" => interface.shared_words = line.number()?,
        "local_words" => interface.local_words = line.number()?,
        "scratch_words" => interface.scratch_words = line.number()?,
        "output_vertices" => interface.tessellation.output_vertices = line.number()?,
        "domain" => interface.tessellation.domain = one_of!(TessDomain),
        "spacing" => interface.tessellation.spacing = one_of!(TessSpacing),
        "input_primitive" => interface.geometry.input = one_of!(Topology),
        "output_primitive" => interface.geometry.output = one_of!(OutputPrimitive),
        "max_vertices" => interface.geometry.max_vertices = line.number()?,
        "invocations" => interface.geometry.invocations = line.number()?,
        "sampler_pool" => interface.sampler_pool = line.number()?,
        "denormals_32" => interface.denormals_32 = one_of!(DenormalMode),
        "denormals_64" => interface.denormals_64 = one_of!(DenormalMode),
        "traits" => interface.traits = flags(line)?,
        "differences" => interface.differences = flags(line)?,
        "specialized" => interface.specialized = true,
        "clockwise" => interface.tessellation.clockwise = true,
        "geometry_passthrough" => interface.geometry.passthrough = true,
        "early_depth_test" => interface.early_depth_test = true,
        "dual_source" => interface.dual_source = true,
        "coherent" => interface.coherent = true,
        "contracts" => interface.contracts = true,
        "relaxed" => interface.relaxed = true,
        "buffer" => {
            line.expect(&format!("buf{}", module.buffers.len()))?;
            module.buffers.push(source(line)?);
        }
        "array" => {
            line.expect(&format!("array{}", module.arrays.len()))?;
            module.arrays.push(LocalArray { row: one_of!(Width), rows: line.number()? });
        }
        "texture" => {
            line.expect(&format!("tex{}", module.textures.len()))?;
            module.textures.push(texture(line)?);
        }
        "feedback" => {
            let port = line.port()?;
            let (buffer, stream) = (line.field("buffer")?, line.field("stream")?);
            let (offset, stride) = (line.field("offset")?, line.field("stride")?);
            module.feedback.push((port, FeedbackSlot { buffer, stream, offset, stride }));
        }
        "promise" => module.promised.push(line.port()?),
        "passthrough" => module.passthrough.push(line.port()?),
        _ => return Err(format!("unknown directive `.{name}`")),
    }
    Ok(())
}

fn flags<T: bitflags::Flags>(line: &mut Tokens<'_>) -> Parsed<T> {
    let flags = line.list(|line| line.take("a flag", |name| T::from_name(&name.to_uppercase())))?;
    Ok(flags.into_iter().fold(T::empty(), T::union))
}

fn source(line: &mut Tokens<'_>) -> Parsed<StorageSource> {
    Ok(match line.next() {
        Some("descriptor") => StorageSource::Descriptor(line.group(Tokens::slot)?),
        Some("pointer") => StorageSource::Pointer(line.group(Tokens::slot)?),
        Some("window") => StorageSource::Window(line.group(Tokens::number)?),
        Some("window_table") => StorageSource::WindowTable,
        Some("texture_table") => StorageSource::TextureTable,
        Some("plan") => StorageSource::Plan(
            PlanBuffer::from_code(line.group(Tokens::number)?)
                .ok_or("a plan has no such buffer")?,
        ),
        _ => {
            return Err(
                "expected `descriptor`, `pointer`, `window`, `window_table`, `texture_table` or `plan`"
                    .into(),
            );
        }
    })
}

fn texture(line: &mut Tokens<'_>) -> Parsed<Texture> {
    let usage = line.name(&[TextureUse::Sampled, TextureUse::Storage], super::usage_name)?;
    let texture_type = line.name(TextureType::ALL, TextureType::name)?;
    let kind = line.name(NumberKind::ALL, NumberKind::name)?;
    let handles = match line.next() {
        Some("one") => TextureHandles::One(line.group(recipe)?),
        Some("array") => line.group(|line| {
            Ok(TextureHandles::Array { count: line.number()?, recipe: recipe(line)? })
        })?,
        Some("choice") => TextureHandles::Choice(line.group(|line| line.list(recipe))?),
        Some("pool") => TextureHandles::Pool { count: line.group(Tokens::number)? },
        _ => return Err("expected `one`, `array`, `choice` or `pool`".into()),
    };
    let mut texture = Texture::new(handles, usage, texture_type, kind);
    if line.eat("format") {
        texture.format = Some(line.group(|line| line.name(ImageFormat::ALL, ImageFormat::name))?);
    }
    texture.compared = line.eat("compared");
    texture.scale_bit = line.optional_field("scale_bit")?;
    texture.table_offset = line.optional_field("table_offset")?;
    Ok(texture)
}

fn recipe(line: &mut Tokens<'_>) -> Parsed<HandleRecipe> {
    let mut recipe = HandleRecipe::default();
    loop {
        if line.peek().is_some_and(|token| token.starts_with('c')) {
            let part = HandlePart {
                slot: line.slot()?,
                stride: line.optional_field("stride")?.unwrap_or(0),
                shift: line.optional_field("shift")?.unwrap_or(0),
                mask: line.optional_field("mask")?.unwrap_or(u32::MAX),
            };
            let free = recipe.parts.iter_mut().find(|part| part.is_none());
            *free.ok_or("a handle has at most two words")? = Some(part);
        } else {
            recipe.constant |= line.number::<u32>()?;
        }
        if !line.eat("|") {
            return Ok(recipe);
        }
    }
}
