//! Gets the output from whatever backs a declaration. A user's handler runs as a task of its own,
//! so that its panic, its overrun or its blocked thread does not keep the call from being answered.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::{JoinError, coop};
use tokio_util::task::AbortOnDropHandle;

use super::request_state::Signer;
use super::timeout::within;
use crate::api::context::Call;
use crate::api::error::{Failure, HandlerError, Outcome};
use crate::api::output::Output;
use crate::catalog::{Backing, Entry};
use crate::pipeline::built_in::{self, ReadResource};
use crate::pipeline::invocation::{Input, Invocation};
use crate::pipeline::rounds::with_answers;
use crate::sync::lock;

pub async fn run(signer: &Signer, invocation: &Invocation<'_>, read: ReadResource<'_>) -> Outcome<Output> {
    let mut output = with_answers(signer, invocation, || attempt(invocation, read)).await?;
    if let Output::Tool { content, .. } = &mut output {
        content.append(&mut lock(&invocation.call.attachments));
    }
    Ok(output)
}

async fn attempt(invocation: &Invocation<'_>, read: ReadResource<'_>) -> Outcome<Output> {
    let entry = invocation.entry;
    match (&invocation.input, &entry.backing) {
        (Input::Arguments(arguments), Backing::Fixed(fixed)) => {
            Box::pin(built_in::fixed_content(entry, fixed, arguments, read)).await
        }
        (Input::Arguments(_), Backing::Handler(_)) => run_as_task(invocation).await,
        (Input::Completion(partial), _) => match built_in::declared_choices(entry, partial)? {
            None if entry.completer.is_some() => run_as_task(invocation).await,
            choices => Ok(Output::Completion(choices.unwrap_or_default())),
        },
    }
}

async fn run_as_task(Invocation { call, entry, input }: &Invocation<'_>) -> Outcome<Output> {
    let policy = &entry.declaration.policy;
    let work = call_user_code(Arc::clone(call), Arc::clone(entry), input.clone());
    let task = if policy.blocking {
        // Aborting does nothing to a blocking task that has started, so it watches the call itself.
        let (runtime, call_ended) = (Handle::current(), call.request.context.ct.clone());
        tokio::task::spawn_blocking(move || {
            runtime.block_on(call_ended.run_until_cancelled(work)).unwrap_or_else(|| Err(Failure::Cancelled.into()))
        })
    } else {
        tokio::spawn(async move {
            let output = work.await;
            end_turn().await;
            output
        })
    };
    let task = AbortOnDropHandle::new(task);
    within(Duration::from_millis(policy.timeout_ms), call, async { task.await.map_err(describe_failed_task)? }).await
}

async fn call_user_code(call: Arc<Call>, entry: Arc<Entry>, input: Input) -> Outcome<Output> {
    match (&input, &entry.backing, &entry.completer) {
        (Input::Arguments(arguments), Backing::Handler(handler), _) => handler(&entry, call, arguments)?.await,
        (Input::Completion(partial), _, Some(completer)) => completer(&entry, call, partial)?.await,
        _ => Err(HandlerError::not_implemented()),
    }
}

/// Uses up the task's turn on its worker, which keeps the rest of the call on that worker.
///
/// tokio runs at most four tasks that wake each other in one turn, and wakes another thread for the fifth.
/// A call through rmcp's service loop takes seven, and that wake-up would be a third of its cost.
async fn end_turn() {
    while coop::has_budget_remaining() {
        coop::consume_budget().await;
    }
}

fn describe_failed_task(error: JoinError) -> HandlerError {
    let Ok(panic) = error.try_into_panic() else { return Failure::Cancelled.into() };
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("the handler panicked: {}", text.unwrap_or("no message")).into()
}
