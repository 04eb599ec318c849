//! Generic locations for the varyings that Vulkan has no place for.
//!
//! Both stages work them out from the producer's output map alone, so they agree without ever being
//! translated together. The legacy vectors that it writes take the free locations in order. The layer
//! and the viewport, where they cannot be built-ins, share the location above all others.

use heaviside_types::{Attribute, AttributeMask};

pub(super) const LOCATIONS: u8 = 32;

/// The first components of the legacy vectors: four colours, fog, and ten texture coordinates.
fn legacy_vectors() -> impl Iterator<Item = Attribute> {
    let vectors =
        |first: Attribute, count: u8| (0..count).map(move |vector| first.plus(4 * vector));
    vectors(Attribute::LEGACY_COLOR, 4)
        .chain([Attribute::LEGACY_FOG])
        .chain(vectors(Attribute::LEGACY_TEX_COORD, 10))
}

pub(super) fn is_legacy(attribute: Attribute) -> bool {
    attribute.within(Attribute::LEGACY_COLOR, 16).is_some()
        || attribute == Attribute::LEGACY_FOG
        || attribute.within(Attribute::LEGACY_TEX_COORD, 40).is_some()
}

/// The attributes on which the choice of locations depends.
pub(super) fn deciding_attributes() -> impl Iterator<Item = Attribute> {
    (0..=u8::MAX).map(Attribute::from_index).filter(|&attribute| {
        attribute.within(Attribute::GENERIC, 4 * LOCATIONS).is_some() || is_legacy(attribute)
    })
}

fn is_written(produced: &AttributeMask, vector: Attribute) -> bool {
    if vector == Attribute::LEGACY_FOG {
        produced.contains(vector)
    } else {
        produced.components(vector) != 0
    }
}

fn free_locations(produced: &AttributeMask) -> impl Iterator<Item = u8> {
    (0..LOCATIONS).filter(|&location| !is_written(produced, Attribute::generic(location, 0)))
}

/// The generic that carries a legacy varying, if a location is left for it.
pub(super) fn of_legacy(produced: &AttributeMask, attribute: Attribute) -> Option<Attribute> {
    let earlier = legacy_vectors().filter(|&vector| {
        vector.index() / 4 < attribute.index() / 4 && is_written(produced, vector)
    });
    Some(Attribute::generic(free_locations(produced).nth(earlier.count())?, attribute.index() % 4))
}

/// The generic that carries a component of the guest's own position to transform feedback.
pub(super) fn of_raw_position(produced: &AttributeMask, component: u8) -> Option<Attribute> {
    of_legacy(produced, Attribute::VIEWPORT_MASK.plus(component))
}

/// The generic that carries the layer or the viewport.
pub(super) fn of_system_value(produced: &AttributeMask, attribute: Attribute) -> Option<Attribute> {
    let highest_generic =
        (0..LOCATIONS).rfind(|&location| is_written(produced, Attribute::generic(location, 0)));
    let raw_position = of_raw_position(produced, 0)?.within(Attribute::GENERIC, 4 * LOCATIONS)? / 4;
    let location = highest_generic.unwrap_or(0).max(raw_position) + 1;
    (location < LOCATIONS).then(|| Attribute::generic(location, attribute.index() % 4))
}
