//! What the server remembers about one client.
#![expect(deprecated, reason = "older clients still set a log level for their session")]

use std::sync::Mutex;

use rmcp::model::LoggingLevel;

use super::subscriptions::SessionSubscriptions;

/// A stdio client or an HTTP session. Only clients older than 2026-07-28 store anything here.
#[derive(Default)]
pub struct Connection {
    pub(super) log_level: Mutex<Option<LoggingLevel>>,
    pub(super) subscriptions: SessionSubscriptions,
}
