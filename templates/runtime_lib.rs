//! What the server runs on: validation, guards and transports.

#[rustfmt::skip]
mod runtime;

pub use runtime::*;
