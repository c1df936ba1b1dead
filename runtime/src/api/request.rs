//! The MCP request behind a call, and the way back to its client.

use std::sync::{Arc, OnceLock};

use axum::http::request::Parts;
use rmcp::model::ProtocolVersion;
use rmcp::service::{Peer, RequestContext, RoleServer};

/// Starts the rmcp service through which a stateless HTTP request reaches its client.
///
/// That service costs more than the rest of a call, and most calls send nothing but their result.
/// So such a request comes with a peer that leads nowhere, and with this to replace it on first use.
pub type PeerFactory = Arc<dyn Fn(&RequestContext<RoleServer>) -> Peer<RoleServer> + Send + Sync>;

pub struct Request {
    /// Its peer may lead nowhere. To send the client anything, use [`Self::connected`].
    pub context: RequestContext<RoleServer>,
    /// Whether the client speaks a revision before 2026-07-28.
    pub is_legacy: bool,
    peer_factory: Option<PeerFactory>,
    connected: OnceLock<Box<RequestContext<RoleServer>>>,
}

impl Request {
    pub fn new(context: RequestContext<RoleServer>, peer_factory: Option<PeerFactory>) -> Self {
        Self { is_legacy: is_legacy(&context), context, peer_factory, connected: OnceLock::new() }
    }

    /// rmcp's context, with a peer that reaches the client.
    pub fn connected(&self) -> &RequestContext<RoleServer> {
        let Some(new_peer) = &self.peer_factory else { return &self.context };
        self.connected.get_or_init(|| {
            let mut context = self.context.clone();
            context.peer = new_peer(&context);
            Box::new(context)
        })
    }

    /// The W3C trace context, from `_meta` or else from the HTTP header.
    pub fn traceparent(&self) -> Option<&str> {
        let header = || self.context.extensions.get::<Parts>()?.headers.get("traceparent")?.to_str().ok();
        self.context.meta.get_traceparent().or_else(header)
    }
}

/// Whether the client speaks a revision before 2026-07-28.
pub fn is_legacy(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().as_ref().is_none_or(ProtocolVersion::has_initialize)
}
