//! The guards in force for one declaration.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::schema::UnknownArguments;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub rate_limit: Rate,
    pub timeout_ms: u64,
    pub max_output_bytes: Option<u64>,
    pub scopes: Vec<String>,
    pub confirm: bool,
    pub cache: Cache,
    pub coerce: bool,
    pub unknown_arguments: UnknownArguments,
    pub sanitize: bool,
    /// Whether the handler gets a thread of its own, because it blocks.
    pub blocking: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            rate_limit: Rate { calls: 600, seconds: 60 },
            timeout_ms: 30_000,
            max_output_bytes: None,
            scopes: Vec::new(),
            confirm: false,
            cache: Cache::default(),
            coerce: true,
            unknown_arguments: UnknownArguments::Refuse,
            sanitize: true,
            blocking: false,
        }
    }
}

/// At most `calls` in a window of `seconds`, which starts with the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub calls: u64,
    pub seconds: u64,
}

impl Rate {
    pub const UNITS: [(&str, u64); 3] = [("second", 1), ("minute", 60), ("hour", 3600)];
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = Self::UNITS.iter().find(|(_, seconds)| *seconds == self.seconds);
        write!(out, "{}/{}", self.calls, unit.map_or("window", |(name, _)| name))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cache {
    pub ttl_ms: u64,
    pub public: bool,
}
