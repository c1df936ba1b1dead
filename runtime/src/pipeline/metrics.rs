//! Prometheus metrics. Labels come from the spec alone, so callers cannot add any.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    calls: Family<Labels, Counter>,
    refusals: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        let (calls, refusals) = (Family::default(), Family::default());
        let seconds: Family<Labels, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0005, 4.0, 9)));
        let mut registry = Registry::with_prefix("mcp");
        registry.register("calls", "Calls, by declaration and outcome", calls.clone());
        registry.register("refusals", "Requests that a guard refused, by reason", refusals.clone());
        registry.register("call_duration_seconds", "Time from request to result", seconds.clone());
        Self { registry, calls, refusals, seconds }
    }

    /// `declared` is the declaration's name, where the request named one.
    pub fn call(&self, method: &str, declared: Option<&str>, outcome: &str, duration: Duration) {
        let name = declared.unwrap_or_default().replace(|c: char| c.is_control() || c == '"' || c == '\\', "_");
        let mut labels = vec![("method", method.to_owned()), ("name", name)];
        self.seconds.get_or_create(&labels).observe(duration.as_secs_f64());
        labels.push(("outcome", outcome.to_owned()));
        self.calls.get_or_create(&labels).inc();
        if ["invalid", "rate_limited", "busy", "declined", "refused", "forbidden"].contains(&outcome) {
            self.refusal(outcome);
        }
    }

    pub fn refusal(&self, reason: &str) {
        self.refusals.get_or_create(&vec![("reason", reason.to_owned())]).inc();
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }
}
