//! The passes that copy a function. Each says when it has work, and costs nothing otherwise.

pub(crate) mod control;
pub(crate) mod narrow;
pub(crate) mod promote;
