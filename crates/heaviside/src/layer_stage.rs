//! The geometry stage that sets the layer and the viewport for a stage that cannot.

use heaviside_ir::{Geometry, Op, OutputPrimitive, Port, PortKind, Value};
use heaviside_opt::Builder;
use heaviside_types::{Attribute, Error, ErrorKind, Reflection, Stage, Topology, Traits};

const GENERICS: u8 = 128;

pub(crate) fn build(
    b: &mut Builder,
    previous: &Reflection,
    topology: Topology,
) -> Result<(), Error> {
    // The stage before has put them into the components of its highest location.
    let highest = previous
        .outputs
        .iter()
        .filter_map(|attribute| attribute.within(Attribute::GENERIC, GENERICS))
        .last();
    let Some(carrier) = highest
        .filter(|_| previous.traits.contains(Traits::NEEDS_LAYER_STAGE))
        .map(|index| index / 4)
    else {
        return Err(Error::new(ErrorKind::InvalidState, "the module does not need a layer stage"));
    };
    let (output, vertices) = OutputPrimitive::passing(topology);
    b.reset(Stage::Geometry, 0, true);
    let max_vertices = vertices.len() as u32;
    b.module_mut().interface.geometry =
        Geometry { input: topology, output, max_vertices, invocations: 1, passthrough: false };
    for &vertex in vertices {
        let vertex = b.word(vertex);
        for from in previous.outputs.iter().filter_map(port) {
            let to = match (from.kind, from.index / 4 == carrier) {
                (PortKind::Varying, true) if from.index % 4 == Attribute::LAYER.index() % 4 => {
                    PortKind::Layer.into()
                }
                (PortKind::Varying, true) => PortKind::Viewport.into(),
                _ => from,
            };
            let value: Value = b.emit(from.inst(Op::Input, [vertex]));
            b.output(to, value);
        }
        let primitive = b.input(PortKind::PrimitiveId);
        b.output(PortKind::PrimitiveId, primitive);
        b.op(Op::EmitVertex, []);
    }
    Ok(())
}

fn port(attribute: Attribute) -> Option<Port> {
    let families = [
        (Attribute::GENERIC, PortKind::Varying),
        (Attribute::POSITION, PortKind::Position),
        (Attribute::CLIP_DISTANCE, PortKind::ClipDistance),
        (Attribute::POINT_SIZE, PortKind::PointSize),
    ];
    families
        .into_iter()
        .find_map(|(first, kind)| Some(kind.at(attribute.within(first, kind.count() as u8)?)))
}
