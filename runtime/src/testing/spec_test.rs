//! The checks behind `cargo test` in a generated crate.

use std::path::Path;
use std::sync::Arc;

use jsonschema::json::cmp::equal;
use serde_json::{Value, json};

use crate::api::caller::Caller;
use crate::api::error::{BoxError, HandlerError};
use crate::api::updates::Updates;
use crate::catalog::{Example, Kind};
use crate::process::options::Options;
use crate::process::server::Server;
use crate::process::threads;

pub enum Verdict {
    Passed,
    /// Nothing could be checked, for this reason.
    Ignored(&'static str),
}

pub type Check = Box<dyn FnOnce() -> Result<Verdict, BoxError> + Send>;

/// Named checks for the server in the crate at `folder`. Each example gets a state of its own.
pub fn checks<S, F>(folder: &'static str, server: fn() -> Server<S>, start: fn(Updates) -> F) -> Vec<(String, Check)>
where
    S: Send + Sync + 'static,
    F: Future<Output = Result<S, BoxError>> + 'static,
{
    let mut checks: Vec<(String, Check)> = vec![
        ("generated_code_matches_the_spec".into(), Box::new(move || is_current(Path::new(folder)))),
        ("publishes_what_is_declared".into(), Box::new(move || block_on(publishes(server())))),
    ];
    for entry in server().blueprint.entries {
        let declaration = entry.declaration;
        for (index, example) in declaration.examples.into_iter().enumerate() {
            let tool = declaration.listing.name.clone();
            let name = format!("example::{tool}::{}", index + 1);
            checks.push((name, Box::new(move || block_on(answers(server(), start, tool, example)))));
        }
    }
    checks
}

fn block_on(check: impl Future<Output = Result<Verdict, BoxError>>) -> Result<Verdict, BoxError> {
    threads::new_runtime(&Options::from_flags([])?)?.block_on(check)
}

fn is_current(folder: &Path) -> Result<Verdict, BoxError> {
    match std::process::Command::new("mcpgen").args(["generate", "--check"]).arg(folder).output() {
        Ok(output) if output.status.success() => Ok(Verdict::Passed),
        Ok(output) => Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()),
        Err(_) => Ok(Verdict::Ignored("mcpgen is not installed")),
    }
}

async fn publishes<S>(server: Server<S>) -> Result<Verdict, BoxError> {
    let declarations = server.blueprint.entries.iter().map(|entry| &entry.declaration);
    let declared: Vec<_> = declarations.map(|declaration| (declaration.kind, json!(declaration.listing))).collect();
    let client = server.blueprint.start(Arc::new(()), Options::from_flags([])?).await?.client(Caller::local());
    for kind in Kind::ALL {
        let expected: Value = declared.iter().filter(|(own, _)| *own == kind).map(|(_, entry)| entry.clone()).collect();
        same(&client.list(kind).await?.into(), &expected)?;
    }
    Ok(Verdict::Passed)
}

async fn answers<S, F>(
    server: Server<S>,
    start: fn(Updates) -> F,
    tool: String,
    example: Example,
) -> Result<Verdict, BoxError>
where
    S: Send + Sync + 'static,
    F: Future<Output = Result<S, BoxError>>,
{
    let state = start(server.updates()).await?;
    let result = server.client(state).await?.confirming().call(&tool, example.arguments).await?;
    match example.result {
        _ if result.is_error && result.text == HandlerError::not_implemented().to_string() => {
            return Ok(Verdict::Ignored("the handler is not implemented"));
        }
        _ if result.is_error => return Err(result.text.into()),
        Some(expected) => same(result.json.get("structuredContent").unwrap_or(&result.text.into()), &expected)?,
        None => {}
    }
    Ok(Verdict::Passed)
}

fn same(actual: &Value, expected: &Value) -> Result<(), BoxError> {
    if equal(actual, expected) { Ok(()) } else { Err(format!("expected {expected:#}\nbut got {actual:#}").into()) }
}
