//! An MCP server. Its declarations are in `mcpgen.yaml`, and its handlers in `src/handlers`.

#[rustfmt::skip]
pub mod generated;
pub mod handlers;
mod state;

pub use generated::server;
pub use state::State;

/// A handler's first parameter: `cx.state`, the caller, progress and more.
pub type Context = mcpgen_runtime::Context<State>;
