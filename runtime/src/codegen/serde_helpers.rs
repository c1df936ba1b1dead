//! serde helpers that generated types use.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// Reads a key that is present as `Some`, even when it holds null.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A default value from the spec.
pub fn default<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect("mcpgen applies only defaults that fit their type")
}
