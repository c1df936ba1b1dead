//! Where things are in a generated crate.

use std::collections::BTreeMap;

use serde::Serialize;

/// Text by path, with `/` between a path's parts.
pub type Files = BTreeMap<String, String>;

pub const SPEC_FILE: &str = "mcpgen.yaml";
pub const RUNTIME_FOLDER: &str = "runtime";
pub const GENERATED_FOLDER: &str = "src/generated";
pub const TYPES_FOLDER: &str = "src/generated/types";

/// What generated code has to know about the user's manifest.
#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    /// The name by which Rust code knows the user's library.
    pub library: String,
    pub types_package: String,
    /// The runtime's package name, if the crate holds a copy of it.
    pub runtime_package: Option<String>,
    /// The dependency on the runtime, as TOML, seen from the types crate.
    pub runtime_dependency: String,
}
