use mcpgen_runtime::{BoxError, Updates};

use crate::store::Store;

pub struct State {
    pub store: Store,
}

impl State {
    pub async fn start(_updates: Updates) -> Result<Self, BoxError> {
        Ok(Self { store: Store::with_samples()? })
    }
}
