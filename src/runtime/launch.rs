//! A server's `main`.

use std::io::IsTerminal;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use crate::runtime::context::AnyState;
use crate::runtime::error::{BoxError, with_causes};
use crate::runtime::options::Options;
use crate::runtime::server::{Parts, Server};
use crate::runtime::terminal::{self, Command};
use crate::runtime::updates::Updates;
use crate::runtime::{http, logging, stdio, workers};

type Starting<'a> = LocalBoxFuture<'a, Result<AnyState, BoxError>>;

#[derive(Parser)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

impl<S: Send + Sync + 'static> Server<S> {
    /// Reads the command line, makes the state with `start`, and serves.
    pub fn main(self, start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>) -> ExitCode {
        let CommandLine { command, options } = parse(&self.0);
        self.launch(command, options, start)
    }

    /// Like [`Self::main`], for a program that has read its command line itself.
    pub fn serve(self, options: Options, start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>) -> ExitCode {
        self.launch(None, options, start)
    }

    fn launch(
        self,
        command: Option<Command>,
        options: Options,
        start: impl AsyncFnOnce(Updates) -> Result<S, BoxError>,
    ) -> ExitCode {
        let updates = self.updates();
        let starting = Box::pin(async move { Ok(Arc::new(start(updates).await?) as AnyState) });
        let status = launch(self.0, command, options, starting);
        logging::finish();
        status.unwrap_or_else(|error| {
            eprintln!("error: {}", with_causes(&*error));
            ExitCode::FAILURE
        })
    }
}

fn parse(parts: &Parts) -> CommandLine {
    let text = |key| parts.identity.server_info[key].as_str().unwrap_or_default().to_owned();
    let about = format!("The MCP server {}. With no arguments it serves stdio.", text("name"));
    let command = CommandLine::command().name(text("name")).version(text("version")).about(about);
    CommandLine::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

fn launch(
    parts: Parts,
    command: Option<Command>,
    mut options: Options,
    starting: Starting,
) -> Result<ExitCode, BoxError> {
    let serves_stdio = command.is_none() && options.http.is_none();
    if serves_stdio && std::io::stdin().is_terminal() {
        eprintln!(
            "This MCP server is waiting for a client on stdin. Try the `list` and `call` subcommands, or --help."
        );
    }
    if command.is_some() && options.log.iter().all(|(target, _)| target != "audit") && std::io::stderr().is_terminal() {
        // The person who typed the command needs no line about it.
        options.log = options.log.with_target("audit", tracing::Level::WARN);
    }
    logging::start(&options)?;
    let output = stdio::take_stdout()?;
    let input = serves_stdio.then(stdio::take_stdin).transpose()?;
    let handlers = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let state = match command {
        // Listing needs no database and no secret.
        Some(Command::List { .. }) => Arc::new(()),
        _ => handlers
            .block_on(AssertUnwindSafe(starting).catch_unwind())
            .unwrap_or_else(|_| Err("it panicked".into()))
            .map_err(|error| format!("the server did not start: {}", with_causes(&*error)))?,
    };
    let succeeded = workers::serve(handlers.handle().clone(), async move {
        let caller = options.local_caller();
        let running = parts.start(state, options).await?;
        if let Some(command) = command {
            return terminal::run(command, running.client(caller), output).await;
        }
        http::serve_metrics(running.0.clone()).await?;
        match input {
            Some(input) => stdio::serve(running.0, input, output).await?,
            None => http::serve(running.0).await?,
        }
        Ok(true)
    });
    // A handler that is still blocked must not keep the process alive.
    handlers.shutdown_background();
    Ok(if succeeded?? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
