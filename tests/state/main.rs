//! Each item of pipeline state, tested by what it does to pixels or to captured vertices.
//!
//! Expected values come from the rules of the guest's pipeline, never from a translation.

mod feedback;
mod fragment;
mod frontends;
mod geometry;
mod gradients;
mod linking;
mod memory;
mod plans;
mod pointers;
mod resources;
mod scaling;
mod support;
mod tessellation;
mod textures;
mod vertex;

fn main() {
    let groups = [
        linking::trials(),
        vertex::trials(),
        feedback::trials(),
        geometry::trials(),
        plans::trials(),
        fragment::trials(),
        scaling::trials(),
        memory::trials(),
        tessellation::trials(),
        textures::trials(),
        gradients::trials(),
        resources::trials(),
        frontends::trials(),
        pointers::trials(),
    ];
    heaviside_tests::run_trials(groups.into_iter().flatten())
}
