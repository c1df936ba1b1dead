//! A server before its start.

use std::marker::PhantomData;
use std::process::ExitCode;
use std::sync::Arc;

use super::launch::{self, CommandLine};
use super::options::Options;
use super::running::{Blueprint, Running};
use crate::api::caller::Caller;
use crate::api::context::AnyState;
use crate::api::error::BoxError;
use crate::api::updates::Updates;
use crate::client::Client;

/// Declarations and handlers that wait for their state `S`. A generated crate's `server()` returns one.
///
/// ```no_run
/// # use mcpgen_runtime::{BoxError, Server, Updates};
/// # fn server() -> Server<State> { unimplemented!() }
/// struct State {}
///
/// impl State {
///     async fn start(_updates: Updates) -> Result<Self, BoxError> {
///         Ok(Self {})
///     }
/// }
///
/// fn main() -> std::process::ExitCode {
///     server().main(State::start)
/// }
/// ```
pub struct Server<S> {
    pub(crate) blueprint: Blueprint,
    pub(crate) state: PhantomData<fn(S)>,
}

impl<S: Send + Sync + 'static> Server<S> {
    /// Reads the command line, makes the state with `start`, and serves.
    pub fn main(self, start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>) -> ExitCode {
        let command_line = CommandLine::read(&self.blueprint.identity);
        self.launch(command_line, start)
    }

    /// Like [`Self::main`], for a program that has read its command line itself.
    pub fn serve(self, options: Options, start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>) -> ExitCode {
        self.launch(CommandLine { command: None, options }, start)
    }

    fn launch(self, command_line: CommandLine, start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>) -> ExitCode {
        let updates = self.updates();
        let state = Box::pin(async move { Ok(Arc::new(start(updates).await?) as AnyState) });
        launch::run(self.blueprint, command_line, state)
    }

    /// The handle through which background work announces changed resources.
    pub fn updates(&self) -> Updates {
        self.blueprint.updates.clone()
    }

    /// Starts the server inside your own tokio runtime.
    pub async fn start(self, state: S, options: Options) -> Result<Running, BoxError> {
        self.blueprint.start(Arc::new(state), options).await
    }

    /// An in-process client for tests. Its calls pass the real guards.
    pub async fn client(self, state: S) -> Result<Client, BoxError> {
        Ok(self.start(state, Options::from_flags([])?).await?.client(Caller::local()))
    }
}
