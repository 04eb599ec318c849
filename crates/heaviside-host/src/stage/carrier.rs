//! Generic locations for the varyings that Vulkan has no place for.
//!
//! Both stages work them out from the producer's output map alone, so they agree without ever being
//! translated together. The legacy vectors that it writes take the free locations in order. The layer
//! and the viewport, where they cannot be built-ins, share the location above all others with a
//! captured point size.

use heaviside_types::{Attribute, Error, ErrorKind};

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

/// Says whether the producer writes an attribute. It is asked no more than the answer needs.
pub(super) type Produces<'a> = &'a mut dyn FnMut(Attribute) -> bool;

fn is_written(produces: Produces, vector: Attribute) -> bool {
    let components = if vector == Attribute::LEGACY_FOG { 1 } else { 4 };
    (0..components).any(|component| produces(vector.plus(component)))
}

/// The location of the legacy vector that holds `attribute`.
fn legacy_location(produces: Produces, attribute: Attribute) -> Option<u8> {
    let earlier = legacy_vectors().take_while(|vector| vector.index() / 4 < attribute.index() / 4);
    let taken = earlier.filter(|&vector| is_written(produces, vector)).count();
    (0..LOCATIONS)
        .filter(|&location| !is_written(produces, Attribute::generic(location, 0)))
        .nth(taken)
}

/// The location that carries the guest's own position to transform feedback, after all legacy ones.
pub(super) fn raw_position_location(produces: Produces) -> Result<u8, Error> {
    legacy_location(produces, Attribute::VIEWPORT_MASK).ok_or_else(no_location)
}

/// The index among the generics of the one that carries a legacy varying or a system value.
pub(super) fn index(produces: Produces, attribute: Attribute) -> Result<u8, Error> {
    let location = if is_legacy(attribute) {
        legacy_location(produces, attribute)
    } else {
        let highest =
            (0..LOCATIONS).rfind(|&location| is_written(produces, Attribute::generic(location, 0)));
        Some(highest.unwrap_or(0).max(raw_position_location(produces)?) + 1)
    };
    let location = location.filter(|&location| location < LOCATIONS).ok_or_else(no_location)?;
    Ok(4 * location + attribute.index() % 4)
}

#[cold]
fn no_location() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "no generic location is free for a varying that Vulkan lacks",
    )
}
