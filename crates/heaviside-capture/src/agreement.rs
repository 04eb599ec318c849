//! Whether a case gives a translator the answers that the frontend gave.
//!
//! If it does not, either cases cannot say some state, or the frontend's answer contradicts its own data.
//! The second is often the very fault that is sought.

use heaviside::{Attribute, GuestState, Query, Reflection, Shader, Switch, TextureSource};
use heaviside_case::Case;

pub(crate) fn differences(case: &Case, shaders: &[Shader]) -> Vec<String> {
    let (mut notes, silent) = (Vec::new(), GuestState::default());
    for (replayed, shader) in case.environments().zip(shaders) {
        for (query, answer) in shader.dependencies().iter() {
            let only_knows_more = matches!(query, Query::TextureType(_) | Query::TextureFormat(_))
                && answer == query.ask(&silent);
            if query.ask(&replayed) != answer
                && !only_knows_more
                && matters(query, shader.reflection())
            {
                let stage = replayed.stage();
                notes.push(format!(
                    "the {stage} stage gets another answer to {query:?} than it got live"
                ));
            }
        }
    }
    notes
}

/// A case holds less than the guest had bound, and nothing for code whose results are not used.
fn matters(query: Query, module: &Reflection) -> bool {
    match query {
        Query::VertexInput(location) => reads_attribute(module, location),
        Query::TargetKind(target) => module.color_mask >> (4 * target) & 0xf != 0,
        Query::TextureType(source)
        | Query::TextureKinds(source)
        | Query::TextureFormat(source)
        | Query::TextureIsRectangle(source) => reads_texture(module, source),
        Query::Switch(
            Switch::AlignedStorage | Switch::TextureTable | Switch::RectanglesInTable,
        )
        | Query::Constant(_)
        | Query::ConstantKnown(_)
        | Query::ConstantBufferBytes(_)
        | Query::BoundConstantBuffers
        | Query::TexturePoolSize
        | Query::SamplerPoolSize => false,
        _ => true,
    }
}

pub(crate) fn reads_attribute(module: &Reflection, location: u8) -> bool {
    module.inputs.components(Attribute::generic(location, 0)) != 0
}

fn reads_texture(module: &Reflection, source: TextureSource) -> bool {
    let first = match source {
        TextureSource::Recipe { recipe, .. } => Some(recipe.element(0)),
        _ => None,
    };
    module.textures.iter().any(|it| it.handles.recipe(0).map(|it| it.element(0)) == first)
}
