//! MCP on rmcp: reading and writing messages, the methods, and subscriptions.

mod connection;
pub mod decode;
pub mod encode;
mod lists;
mod methods;
mod results;
mod server;
mod service;
mod subscriptions;

pub use self::server::McpServer;
pub use self::service::ConnectionService;
