//! Stops waiting for a call's work when its time is up or its client cancels it.

use std::time::Duration;

use crate::api::context::Call;
use crate::api::error::{Failure, Outcome};

pub async fn within<T>(limit: Duration, call: &Call, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    tokio::select! {
        biased;
        result = work => result,
        () = call.cancelled() => Err(Failure::Cancelled.into()),
        () = tokio::time::sleep(limit) => Err(Failure::TimedOut(limit).into()),
    }
}
