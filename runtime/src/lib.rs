//! What a server that mcpgen generates runs on: validation, guards and transports.
//!
//! A handler takes a [`Context`] and its [`Valid`] arguments, and returns its output or a
//! [`HandlerError`]. By the time it runs, the call has passed every guard that the spec declares.
//!
//! ```
//! use mcpgen_runtime::{Context, Reply, ToolError, Valid};
//! # pub struct State;
//! # pub struct Args { pub name: String }
//!
//! pub async fn call(cx: Context<State>, args: Valid<Args>) -> Result<Reply, ToolError> {
//!     if args.name == "nobody" {
//!         return Err(ToolError::message("Give the name of a person."));
//!     }
//!     Ok(format!("Hello, {}, from {}.", args.name, cx.caller().id()).into())
//! }
//! ```
//!
//! [`Server`] starts a server, and [`Client`] calls one from a test.
#![deny(missing_docs)]

// Each module uses only those that are listed before it, and a call passes through them from
// `transport` up to `api`. The blank lines keep rustfmt from sorting the list.

mod sync;

#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub mod schema;

mod api;

#[doc(hidden)]
pub mod catalog;

mod pipeline;

mod protocol;

mod transport;

mod client;

mod process;

mod testing;

#[doc(hidden)]
pub mod codegen;

pub use axum;
/// The allocator that a server's `main.rs` installs, because it is quicker than the system's.
pub use mimalloc::MiMalloc as Allocator;
pub use rmcp;
pub use serde;
pub use serde_json::{self, json};
pub use tokio;
pub use tracing;

pub use self::api::caller::Caller;
pub use self::api::completion::Partial;
pub use self::api::content::{Content, Contents, Message, Reply};
pub use self::api::context::{Call, Context, LogLevel};
pub use self::api::error::{BoxError, HandlerError, PromptError, ResourceError, ToolError};
pub use self::api::question::Question;
pub use self::api::updates::Updates;
pub use self::api::valid::Valid;
pub use self::client::{Client, RpcError, ToolResult};
pub use self::process::options::{LogFormat, Options};
pub use self::process::running::Running;
pub use self::process::server::Server;
