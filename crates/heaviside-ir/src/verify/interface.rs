//! The rules for what surrounds the code.

use heaviside_types::{CbufSlot, Stage};

use super::Check;
use crate::fit::rule;
use crate::{Module, Port, PortKind, Width};

pub(super) fn exists(port: Port) -> bool {
    u16::from(port.index) < port.kind.count()
}

pub(super) fn check(module: &Module) -> Check {
    let stage = module.interface.stage;
    rule(
        stage != Stage::Compute || !module.interface.workgroup_size.contains(&0),
        "the workgroup is empty",
    )?;
    for source in &module.buffers {
        if let Some(slot) = source.slot() {
            rule(slot.buffer < CbufSlot::BUFFERS, "there is no such constant buffer")?;
        }
    }
    for array in &module.arrays {
        rule(array.row >= Width::B32 && array.rows > 0, "an array has no whole word")?;
    }
    for (place, &(port, slot)) in module.feedback.iter().enumerate() {
        let feeds_rasterizer = PortKind::Layer.is_output_of(stage);
        rule(
            feeds_rasterizer && port.kind.is_output_of(stage) && exists(port),
            "the stage cannot capture the port",
        )?;
        rule(slot.stream == 0 || stage == Stage::Geometry, "only a geometry stage has streams")?;
        slot.fits(module.feedback[..place].iter().map(|&(_, earlier)| earlier))?;
    }
    for &port in &module.promised {
        let has_location = matches!(port.kind, PortKind::Varying | PortKind::Patch);
        rule(
            has_location && port.kind.is_output_of(stage) && exists(port),
            "the stage cannot promise the port",
        )?;
    }
    for &port in &module.passthrough {
        let passes = stage == Stage::Geometry && module.interface.geometry.passthrough;
        rule(
            passes && port.kind.is_per_vertex(stage, false) && exists(port),
            "the stage cannot pass the port through",
        )?;
    }
    Ok(())
}
