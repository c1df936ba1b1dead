//! What all of a server's connections share.

use std::time::SystemTime;

use rmcp::model::{ServerCapabilities, ServerConfig};
use tokio_util::sync::CancellationToken;

use crate::api::caller::Caller;
use crate::api::context::AnyState;
use crate::api::updates::Updates;
use crate::catalog::{Identity, Kind};
use crate::pipeline::Pipeline;
use crate::pipeline::slots::Slots;

pub struct McpServer {
    pub identity: Identity,
    pub pipeline: Pipeline,
    pub state: AnyState,
    pub updates: Updates,
    pub subscription_slots: Slots,
    /// How many entries one page of a list has.
    pub page_size: usize,
    /// Cancelled when the server stops accepting requests, to end subscriptions.
    pub closing: CancellationToken,
}

impl McpServer {
    /// The answer to `initialize` and `server/discover`.
    pub fn config(&self) -> ServerConfig {
        let catalog = &self.pipeline.catalog;
        let has = |kind| !catalog.all(kind).is_empty();
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools = Some(Default::default());
        capabilities.logging = Some(Default::default());
        capabilities.prompts = has(Kind::Prompt).then(Default::default);
        capabilities.completions = (has(Kind::Prompt) || has(Kind::Template)).then(Default::default);
        if has(Kind::Resource) || has(Kind::Template) {
            let mut resources = catalog.all(Kind::Resource).iter().chain(catalog.all(Kind::Template));
            let offers_subscriptions = resources.any(|entry| entry.declaration.subscribe);
            capabilities.resources.get_or_insert_default().subscribe = offers_subscriptions.then_some(true);
        }
        let mut config = ServerConfig::new(capabilities);
        config.server_info.clone_from(&self.identity.server_info);
        config.instructions.clone_from(&self.identity.instructions);
        config
    }

    /// Completes when a stream that `caller` holds open must end: their token expires or the server closes.
    pub async fn stream_deadline(&self, caller: &Caller) {
        let Some(expires) = caller.expires else { return self.closing.cancelled().await };
        let left = expires.duration_since(SystemTime::now()).unwrap_or_default();
        let _ = tokio::time::timeout(left, self.closing.cancelled()).await;
    }
}
