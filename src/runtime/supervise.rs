//! Runs a handler under its timeout, and contains its panics.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use serde_json::Value;

use crate::runtime::content::{Contents, Output};
use crate::runtime::context::Call;
use crate::runtime::declaration::Fixed;
use crate::runtime::entry::Entry;
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::route::Served;
use crate::runtime::workers;

pub type Outcome<T> = Result<T, HandlerError>;

/// Runs the handler and the guards on its output.
pub async fn run<T: Send + 'static>(
    served: &Arc<Served>,
    call: &Arc<Call>,
    arguments: Value,
    finish: impl FnOnce(&Entry, &Call, Output) -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    let (own, own_call) = (served.clone(), call.clone());
    let work = async move {
        let output = match (&own.handler, &own.entry.declaration.fixed) {
            (Some(handler), _) => handler(own_call.clone(), arguments)?.await?,
            (None, Some(Fixed::Text(text))) => Output::Contents(Contents::text(text)),
            (None, Some(Fixed::Blob(blob))) => Output::Contents(Contents::base64(blob.clone())),
            (None, _) => return Err(HandlerError::not_implemented()),
        };
        finish(&own.entry, &own_call, output)
    };
    supervised(&served.entry, call, work).await
}

/// Runs user code where a panic, an overrun or a blocked thread hurts no other call.
pub async fn supervised<T: Send + 'static>(
    entry: &Entry,
    call: &Call,
    work: impl Future<Output = Outcome<T>> + Send + 'static,
) -> Outcome<T> {
    let contained = AssertUnwindSafe(work).catch_unwind().map(|result| {
        result.unwrap_or_else(|panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
            Err(format!("the handler panicked: {}", text.unwrap_or("no message")).into())
        })
    });
    within(Duration::from_millis(entry.declaration.policy.timeout_ms), call, workers::run(contained)).await
}

pub async fn within<T>(limit: Duration, call: &Call, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    tokio::select! {
        biased;
        result = work => result,
        () = call.cancelled() => Err(Failure::Cancelled.into()),
        () = tokio::time::sleep(limit) => Err(Failure::TimedOut(limit).into()),
    }
}
