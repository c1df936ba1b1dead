//! What only generated code and mcpgen itself call. It changes with the generator, without notice.

mod handler;
mod route;
mod serde_helpers;

pub use self::handler::{BoxedHandler, Pending, box_handler};
pub use self::route::{Route, not_implemented_because, server};
pub use self::serde_helpers::{default, present};
pub use crate::api::output::Output;
pub use crate::api::valid::Arguments;
pub use crate::boxed_handler_of as handler;
pub use crate::testing::spec_test;

/// This crate's files, which mcpgen copies into the crates that it generates.
#[cfg(feature = "embed-source")]
pub mod source {
    pub static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
    pub const MANIFEST: &str = include_str!("../../Cargo.toml");
}
