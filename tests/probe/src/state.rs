use std::sync::Arc;

use mcpgen_runtime::{BoxError, Updates};

#[derive(Default)]
pub struct State {
    /// Each sleeping handler holds a clone, so the count shows whether one was really stopped.
    pub sleepers: Arc<()>,
}

impl State {
    pub async fn start(_updates: Updates) -> Result<Self, BoxError> {
        println!("printed while starting");
        std::env::var("PROBE_FAILURE").map_or(Ok(Self::default()), |failure| Err(failure.into()))
    }
}
