//! A server's `main`.

use std::fs::File;
use std::io::IsTerminal;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::options::Options;
use super::running::{Blueprint, Running};
use super::terminal::{self, Command};
use super::{logging, threads};
use crate::api::context::AnyState;
use crate::api::error::{BoxError, with_causes};
use crate::catalog::Identity;
use crate::transport::{http, stdio};

/// The user's `State::start`, not yet run.
type NewState<'a> = LocalBoxFuture<'a, Result<AnyState, BoxError>>;

#[derive(Parser)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

impl CommandLine {
    /// Exits the process on `--help` or on wrong usage.
    pub fn read(identity: &Identity) -> Self {
        let server = &identity.server_info;
        let about = format!("The MCP server {}. With no arguments it serves stdio.", server.name);
        let command = Self::command().name(server.name.clone()).version(server.version.clone()).about(about);
        Self::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
    }
}

pub fn run(blueprint: Blueprint, command_line: CommandLine, new_state: NewState) -> ExitCode {
    let CommandLine { command, mut options } = command_line;
    if command.is_some() && options.log.iter().all(|(target, _)| target != "audit") && std::io::stderr().is_terminal() {
        // The person who typed the command needs no line about it.
        options.log = options.log.with_target("audit", tracing::Level::WARN);
    }
    let log = logging::start(&options);
    let status = start_and_serve(blueprint, command, options, new_state);
    drop(log);
    status.unwrap_or_else(|error| {
        eprintln!("error: {}", with_causes(&*error));
        ExitCode::FAILURE
    })
}

fn start_and_serve(
    blueprint: Blueprint,
    command: Option<Command>,
    options: Options,
    new_state: NewState,
) -> Result<ExitCode, BoxError> {
    let serves_stdio = command.is_none() && options.http.is_none();
    if serves_stdio && std::io::stdin().is_terminal() {
        eprintln!(
            "This MCP server is waiting for a client on stdin. Try the `list` and `call` subcommands, or --help."
        );
    }
    // Both are taken before the user's code runs, so that nothing it prints or starts can disturb them.
    let output = stdio::take_stdout()?;
    let input = serves_stdio.then(stdio::take_stdin).transpose()?;
    let runtime = threads::new_runtime(&options)?;
    let status = runtime.block_on(async {
        let state = match command {
            // Listing needs no database and no secret.
            Some(Command::List { .. }) => Arc::new(()),
            _ => start_state(new_state).await?,
        };
        let running = blueprint.start(state, options).await?;
        match command {
            Some(command) => terminal::run(command, running.client(running.options.local_caller()), output).await,
            None => serve(running, input, output).await.map(|()| ExitCode::SUCCESS),
        }
    });
    // A handler that is still blocked must not keep the process alive.
    runtime.shutdown_background();
    status
}

async fn start_state(new_state: NewState<'_>) -> Result<AnyState, BoxError> {
    let state = AssertUnwindSafe(new_state).catch_unwind().await.unwrap_or_else(|_| Err("it panicked".into()));
    state.map_err(|error| format!("the server did not start: {}", with_causes(&*error)).into())
}

/// Serves stdio if there is an `input`, and otherwise HTTP.
async fn serve(running: Running, input: Option<File>, output: File) -> Result<(), BoxError> {
    let Running { server, options } = &running;
    if let Some(address) = &options.metrics {
        http::serve_metrics(server.clone(), address).await?;
    }
    let Some(input) = input else {
        return http::serve(server.clone(), options.http.as_deref().unwrap_or_default(), options.http_settings()?)
            .await;
    };
    stdio::serve(running.service(options.local_caller()), input, output, options.max_request_bytes.get()).await
}
