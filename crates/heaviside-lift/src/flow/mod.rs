//! Control flow, from machine words to a structured plan.
//!
//! ```text
//! words --outline--> where blocks start --discovery--> graph --forest, structurizer--> plan
//! ```

mod discard;
mod discovery;
mod dispute;
mod forest;
mod graph;
mod outline;
mod outlook;
mod rejoin;
mod structurizer;
mod table;
mod tokens;
mod transfer;

pub(crate) use discard::Discards;
pub(crate) use discovery::Discovery;
pub(crate) use forest::{Forest, Labels, LoopId};
pub(crate) use graph::{BlockId, Graph, Terminator};
pub(crate) use outline::Outline;
pub(crate) use rejoin::Rejoins;
pub(crate) use structurizer::{Plan, Step, Structurizer};
pub(crate) use transfer::Condition;
