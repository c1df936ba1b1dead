use std::path::PathBuf;

use mcpgen_runtime::{BoxError, Updates};

use crate::database::Database;

pub struct State {
    pub database: Database,
}

impl State {
    pub async fn start(_updates: Updates) -> Result<Self, BoxError> {
        Self::open(std::env::var_os("DATABASE_PATH").map(Into::into))
    }

    /// Serves the file at `path`, or else a small sample.
    pub fn open(path: Option<PathBuf>) -> Result<Self, BoxError> {
        let database = Database { path };
        database.check().map_err(|error| format!("cannot open DATABASE_PATH: {error}"))?;
        Ok(Self { database })
    }
}
