use mcpgen_runtime::{BoxError, Updates};

/// What handlers share, as `cx.state`: connection pools, clients, settings.
pub struct State {}

impl State {
    /// Runs once, before the first request. An error stops the server with its message.
    /// Keep `updates` to announce changed resources from a background task.
    pub async fn start(_updates: Updates) -> Result<Self, BoxError> {
        Ok(Self {})
    }
}
