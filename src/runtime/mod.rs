//! What a generated server runs on: validation, guards and transports, on top of rmcp.
//!
//! This folder is a module of mcpgen and also a crate of its own, so it refers to nothing outside itself.

mod ask;
mod audit;
mod caller;
mod catalog;
mod client;
mod completion;
mod content;
mod context;
pub mod declaration;
mod engine;
pub mod entry;
mod error;
mod finish;
mod fixed;
mod http;
mod launch;
mod limiter;
mod lines;
mod log_writer;
mod logging;
mod metrics;
mod options;
pub mod placeholder;
pub mod policy;
mod protocol;
#[cfg(feature = "redis")]
mod replicas;
mod request_state;
mod route;
pub mod sanitize;
pub mod schema;
mod server;
mod slots;
pub mod spec_test;
mod splice;
mod stdio;
mod subscriptions;
mod supervise;
mod terminal;
pub mod text;
pub mod traversal;
mod updates;
pub mod uri_template;
mod valid;
pub mod wire;
mod workers;

pub use mimalloc::MiMalloc as Allocator;
pub use serde_json::json;
pub use {axum, rmcp, serde, serde_json, tokio, tracing};

pub use self::ask::Question;
pub use self::caller::Caller;
pub use self::client::{Client, RpcError, ToolResult};
pub use self::completion::Partial;
pub use self::content::{Content, Contents, Message, Output, Reply};
pub use self::context::{Call, Context, LogLevel};
pub use self::error::{BoxError, HandlerError, PromptError, ResourceError, ToolError};
pub use self::options::Options;
#[doc(hidden)]
pub use self::request_state::digest;
pub use self::route::{Handler, Pending, Route};
pub use self::server::{Running, Server};
pub use self::updates::Updates;
pub use self::valid::{Arguments, Valid};
