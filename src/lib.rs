//! mcpgen reads a spec of tools, resources and prompts, and makes a Rust MCP server of it.
//!
//! Each module uses only those listed before it: `diagnostic`, `spec`, `model`,
//! `lint` and `diff`, `emit`, `project`, `review`, `import` and `mock`, `cli`.

pub mod cli;
pub mod diagnostic;
pub mod diff;
pub mod emit;
pub mod import;
pub mod lint;
pub mod mock;
pub mod model;
pub mod project;
pub mod review;
pub mod spec;
