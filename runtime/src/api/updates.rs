//! Tells subscribers that a resource has changed.

use std::sync::Arc;

use tokio::sync::broadcast;

/// A subscriber that falls further behind than this is told that everything changed.
const BACKLOG: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Update {
    /// `None` when updates were missed, so that any resource may have changed.
    pub uri: Option<Arc<str>>,
    #[cfg_attr(not(feature = "redis"), expect(dead_code))]
    pub from_another_replica: bool,
}

/// A handle for announcing changes. Keep a clone to use it from a background task.
///
/// ```
/// # use mcpgen_runtime::Updates;
/// async fn announce_every_minute(updates: Updates) {
///     loop {
///         tokio::time::sleep(std::time::Duration::from_secs(60)).await;
///         updates.resource_changed("incidents://open");
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Updates(pub(crate) broadcast::Sender<Update>);

impl Default for Updates {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Updates {
    /// Notifies everyone who subscribed to `uri`, on every replica.
    pub fn resource_changed(&self, uri: &str) {
        // Sending fails only when nobody is subscribed.
        let _ = self.0.send(Update { uri: Some(uri.into()), from_another_replica: false });
    }
}

/// The next update, or `None` once the server is gone.
pub(crate) async fn next(updates: &mut broadcast::Receiver<Update>) -> Option<Update> {
    match updates.recv().await {
        Ok(update) => Some(update),
        Err(broadcast::error::RecvError::Lagged(_)) => Some(Update { uri: None, from_another_replica: false }),
        Err(broadcast::error::RecvError::Closed) => None,
    }
}
