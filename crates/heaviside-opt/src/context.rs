//! What building IR for a host and a guest state needs.

use heaviside_types::{HostProfile, Inquiry, Options};

use crate::Builder;

/// The builder, with everything that decides how resources and operations reach the host.
pub struct Context<'a, 'e> {
    /// The builder.
    pub b: &'a mut Builder,
    /// The guest's state.
    pub env: &'a mut Inquiry<'e>,
    /// The host.
    pub profile: &'a HostProfile,
    /// The frontend's choices.
    pub options: &'a Options,
}
