//! One line for each call: who, what, outcome, duration and trace id. Never argument values.

use std::time::Instant;

use super::metrics::Metrics;
use crate::api::caller::Caller;
use crate::api::error::{Failure, HandlerError, Outcome, with_causes};

/// Writes its line when dropped, so that a call that is cut off is recorded too.
pub struct Audit<'a> {
    pub caller: &'a Caller,
    pub method: &'a str,
    /// The declaration's name, once the request is known to name one.
    pub name: Option<&'a str>,
    pub outcome: &'static str,
    trace_id: u128,
    started: Instant,
    metrics: Option<&'a Metrics>,
}

impl<'a> Audit<'a> {
    pub fn begin(caller: &'a Caller, method: &'a str, traceparent: Option<&str>, metrics: Option<&'a Metrics>) -> Self {
        let sent = traceparent.and_then(|parent| u128::from_str_radix(parent.split('-').nth(1)?, 16).ok());
        let trace_id = sent.unwrap_or_else(rand::random);
        Self { caller, method, name: None, outcome: "cancelled", trace_id, started: Instant::now(), metrics }
    }

    /// Records the outcome. An internal error is logged, and replaced by a reference to that line.
    pub fn end<T>(mut self, result: Outcome<T>) -> Outcome<T> {
        self.outcome = result.as_ref().map_or_else(HandlerError::label, |_| "ok");
        result.map_err(|error| match &*error.0 {
            Failure::Internal(cause) => {
                let reference = format!("{:016x}", rand::random::<u64>());
                let trace_id = format_args!("{:032x}", self.trace_id);
                tracing::error!(%reference, name = self.name, %trace_id, error = with_causes(&**cause), "internal error");
                Failure::Masked(reference).into()
            }
            _ => error,
        })
    }
}

impl Drop for Audit<'_> {
    fn drop(&mut self) {
        let duration = self.started.elapsed();
        tracing::info!(
            target: "audit",
            caller = self.caller.id(),
            address = self.caller.address.map(tracing::field::display),
            method = self.method,
            name = self.name,
            outcome = self.outcome,
            duration_us = duration.as_micros() as u64,
            trace_id = %format_args!("{:032x}", self.trace_id),
        );
        if let Some(metrics) = self.metrics {
            metrics.call(self.method, self.name, self.outcome, duration);
        }
    }
}
