//! Runs translated shaders on a Vulkan device, as an emulator would.
//!
//! This crate is a frontend like any other: it uses only the public API of `heaviside`, and binds
//! what each module's [`Reflection`](heaviside::Reflection) asks for. A replay has three steps,
//! which [`replay`] joins and which can also be taken alone:
//!
//! 1. [`translate`] makes a module for each stage of a case.
//! 2. [`Pipeline`] builds a pipeline from any modules.
//! 3. [`Pipeline::execute`] uploads the case's data, runs it, and reads the results back.
//!
//! ```no_run
//! use heaviside::{Options, Translator};
//! use heaviside_vulkan::{Device, Validation, replay};
//!
//! let device = Device::open(Validation::Off)?;
//! let mut translator = Translator::new(device.profile().clone(), Options::default());
//! for case in heaviside_case::Reader::open("cases.jsonl")? {
//!     let case = case?;
//!     case.check(&replay(&device, &mut translator, &case)?.results)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Modules must be valid SPIR-V that matches its reflection, and the driver is trusted with them.

mod buffer;
mod capabilities;
mod commands;
mod descriptors;
mod device;
mod draw;
mod error;
mod execute;
mod fixed_state;
mod formats;
mod graphics;
mod image;
mod instance;
mod layout;
mod memory;
mod multisample;
mod owned;
mod pipeline;
mod plan;
mod profile;
mod replay;
mod runtime_values;
mod textures;
mod timer;

pub use device::Device;
pub use error::Error;
pub use instance::Validation;
pub use pipeline::{ComputeSizes, Pipeline, PipelineCache};
pub use profile::{broken_features, driver_quirks, host_profile};
pub use replay::{Replay, replay, run, translate};
