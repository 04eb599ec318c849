//! A program header as `.header` directives, which say how it differs from a blank one.

use heaviside_isa::header::{Header, HeaderBuilder, HeaderField, PixelInput, ShaderType};
use heaviside_types::spelling::{Reading, Spelled, Tokens, expected};
use heaviside_types::{Attribute, AttributeMask};

/// A set of attributes in a header.
#[derive(Clone, Copy)]
enum Map {
    /// Those of a fragment program's inputs that are no varyings, or all of another's.
    Inputs,
    Varyings(PixelInput),
    Outputs,
}

impl Map {
    fn all(shader_type: ShaderType) -> &'static [(&'static str, Self)] {
        match shader_type {
            ShaderType::Fragment => &[
                ("inputs", Self::Inputs),
                ("perspective_inputs", Self::Varyings(PixelInput::Perspective)),
                ("linear_inputs", Self::Varyings(PixelInput::ScreenLinear)),
                ("flat_inputs", Self::Varyings(PixelInput::Constant)),
            ],
            _ => &[("inputs", Self::Inputs), ("outputs", Self::Outputs)],
        }
    }

    fn add(self, header: Header, attribute: Attribute) -> Header {
        let (builder, first) = (HeaderBuilder::from(header), attribute.address());
        match self {
            Self::Inputs => builder.inputs(first..first + 4),
            Self::Varyings(how) => builder.pixel_inputs(first..first + 4, how),
            Self::Outputs => builder.outputs(first..first + 4),
        }
        .build()
    }

    /// Whether a header of this kind has a place for the attribute in this map.
    fn can_hold(self, shader_type: ShaderType, attribute: Attribute) -> bool {
        let blank = Header::builder(shader_type).build();
        let marked = self.add(blank, attribute);
        let is_varying = shader_type == ShaderType::Fragment
            && marked.pixel_input(attribute.index()) != PixelInput::Unused;
        marked != blank && is_varying == matches!(self, Self::Varyings(_))
    }
}

/// The operands of the directives that make `header`.
pub(super) fn directives(shader_type: ShaderType, header: Header) -> Vec<String> {
    let (mut made, mut lines) = (Header::builder(shader_type).build(), Vec::new());
    for field in HeaderField::all(shader_type) {
        let value = field.of(&header);
        if value != field.of(&made) {
            made = field.set(made, value).unwrap_or(made);
            let value = if value < 10 { value.to_string() } else { format!("{value:#x}") };
            lines.push(format!("{} {value}", field.name));
        }
    }
    for &(name, map) in Map::all(shader_type) {
        let is_member =
            |&it: &Attribute| map.add(header, it) == header && map.can_hold(shader_type, it);
        let members: AttributeMask = AttributeMask::ALL.iter().filter(is_member).collect();
        made = members.iter().fold(made, |made, it| map.add(made, it));
        lines.extend(
            (members != AttributeMask::NONE).then(|| format!("{name} {}", members.spell())),
        );
    }
    let rest = header.0.iter().zip(made.0).map(|(word, made)| word & !made).enumerate();
    lines
        .extend(rest.filter(|it| it.1 != 0).map(|(index, bits)| format!("word {index} {bits:#x}")));
    lines
}

/// Follows the operands of one directive.
pub(super) fn follow<'a>(
    shader_type: ShaderType,
    header: &mut Header,
    mut tokens: Tokens<'a>,
) -> Reading<'a> {
    let (name, operand) = (tokens.word(), tokens.peek());
    let is_named = |known: &str| known.eq_ignore_ascii_case(name);
    if let Some(field) = HeaderField::all(shader_type).find(|it| is_named(it.name)) {
        let changed = field.set(*header, tokens.read()?);
        *header = changed.ok_or_else(|| expected("a number that fits the field", operand))?;
    } else if let Some(&(_, map)) = Map::all(shader_type).iter().find(|it| is_named(it.0)) {
        for attribute in tokens.read::<AttributeMask>()?.iter() {
            if !map.can_hold(shader_type, attribute) {
                return Err(expected(&format!("a map that can hold {attribute:?}"), name));
            }
            *header = map.add(*header, attribute);
        }
    } else if is_named("word") {
        let word = header.0.get_mut(usize::from(tokens.read::<u8>()?));
        *word.ok_or_else(|| expected("a number below 20", operand))? |= tokens.read::<u32>()?;
    } else {
        return Err(expected("a field or a map of this stage's header", name));
    }
    tokens.finish()
}
