//! How messages reach the protocol: stdio, and Streamable HTTP with its authentication.

mod boxed;
pub mod http;
pub mod lines;
pub mod stdio;
