//! The runtime as a crate, compiled from its source in this repository.

#[path = "../../src/runtime/mod.rs"]
mod runtime;

pub use runtime::*;
