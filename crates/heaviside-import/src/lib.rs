//! Reads the files in which guest toolchains and emulators keep Maxwell shaders.
//!
//! Each format has a module, whose programs implement [`Environment`](heaviside::Environment).
//! Where a file lacks an answer, the trait's default stands. Sizes and counts in a file are never
//! trusted.

pub mod dksh;
