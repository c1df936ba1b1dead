//! A server as a program: its options, log, threads, start and shutdown, and its terminal commands.

mod launch;
mod logging;
pub mod options;
pub mod running;
pub mod server;
mod terminal;
pub mod threads;
