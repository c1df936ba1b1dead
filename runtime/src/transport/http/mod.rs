//! Streamable HTTP. `endpoint.rs` has the steps that a request takes, in order.

mod auth;
mod body;
mod endpoint;
mod listener;
mod mcp_headers;
mod origin;
mod responses;
mod sessions;
mod settings;
mod stateless;
mod urls;

pub use self::endpoint::Endpoint;
pub use self::listener::{serve, serve_metrics};
pub use self::settings::Settings;
