//! Answers a request that belongs to no session. This is the only way in for such requests.
//!
//! rmcp's own HTTP service starts a service loop, with its channels and tasks, for each of them. Here
//! rmcp's dispatch is called directly, and a loop is started only for a call that sends notifications.
//! `tests/probe` holds the two to the same answers.

use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use rmcp::ErrorData;
use rmcp::model::*;
use rmcp::service::{Peer, RequestContext, RoleServer, serve_directly_with_ct};
use rmcp::transport::Transport;
use rmcp::transport::common::server_side_http::ServerSseMessage;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio_util::sync::DropGuard;

use super::responses::{self, Refusal};
use crate::api::caller::Caller;
use crate::api::request::PeerFactory;
use crate::protocol::{ConnectionService, McpServer};
use crate::transport::boxed::BoxedTransport;

/// A handler that is this many notifications ahead of its client waits.
const NOTIFICATION_BACKLOG: usize = 16;

pub struct Stateless {
    server: Arc<McpServer>,
    /// rmcp's dispatch needs a peer in every context. This one leads nowhere, and all requests share it.
    closed_peer: OnceLock<Peer<RoleServer>>,
}

impl Stateless {
    pub fn new(server: Arc<McpServer>) -> Self {
        Self { server, closed_peer: OnceLock::new() }
    }

    pub async fn post(
        &self,
        head: Parts,
        message: ClientJsonRpcMessage,
        caller: Arc<Caller>,
    ) -> Result<Response, Refusal> {
        match message {
            JsonRpcMessage::Request(request) => Ok(self.start(head, request, caller).respond().await),
            // A client cancels a stateless request by closing its connection, so no notification matters.
            JsonRpcMessage::Notification(_) => Ok(StatusCode::ACCEPTED.into_response()),
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {
                let error = ErrorData::invalid_request("Without a session, there is no request to answer", None);
                Err(Refusal::bad_request(error, None))
            }
        }
    }

    fn start(&self, head: Parts, request: JsonRpcRequest<ClientRequest>, caller: Arc<Caller>) -> Exchange {
        let JsonRpcRequest { id, mut request, .. } = request;
        let (sender, notifications) = mpsc::channel(NOTIFICATION_BACKLOG);
        let mut context = RequestContext::new(id.clone(), self.closed_peer(&caller).clone());
        context.meta = std::mem::take(request.get_meta_mut());
        context.extensions.insert(head);
        let new_peer = peer_factory(self.server.clone(), caller.clone(), sender);
        if let ClientRequest::SubscriptionsListenRequest(_) = request {
            // rmcp's dispatch sends the acknowledgement itself.
            context.peer = new_peer(&context);
        }
        let meta_is_complete = context.meta.missing_required_keys(&ProtocolVersion::V_2026_07_28).is_empty();
        let _cancel_on_drop = context.ct.clone().drop_guard();
        let service = ConnectionService::new(self.server.clone(), caller);
        let reply = async move {
            match AssertUnwindSafe(service.answer(request, context, Some(new_peer))).catch_unwind().await {
                Ok(Ok(result)) => JsonRpcMessage::response(result, id),
                Ok(Err(error)) => JsonRpcMessage::error(error, Some(id)),
                Err(_) => JsonRpcMessage::error(ErrorData::internal_error("Internal error.", None), Some(id)),
            }
        };
        Exchange { notifications, reply: Some(Box::pin(reply)), meta_is_complete, _cancel_on_drop }
    }

    fn closed_peer(&self, caller: &Arc<Caller>) -> &Peer<RoleServer> {
        self.closed_peer.get_or_init(|| {
            let service = ConnectionService::new(self.server.clone(), caller.clone());
            let transport = BoxedTransport::new(Outbox(mpsc::channel(1).0));
            // Dropping the running service ends its loop, and leaves the peer closed.
            serve_directly_with_ct(service, transport, None, Default::default()).peer().clone()
        })
    }
}

/// Makes a peer whose messages go to `sender`. Its service loop ends with the call.
fn peer_factory(
    server: Arc<McpServer>,
    caller: Arc<Caller>,
    sender: mpsc::Sender<Box<ServerJsonRpcMessage>>,
) -> PeerFactory {
    // A handler may first ask for its peer on a thread of its own.
    let runtime = Handle::current();
    Arc::new(move |context| {
        let _runtime = runtime.enter();
        let meta = &context.meta;
        let mut client = InitializeRequestParams::new(
            meta.client_capabilities().unwrap_or_default(),
            meta.client_info().unwrap_or_default(),
        );
        client.protocol_version = meta.protocol_version().unwrap_or_default();
        let service = ConnectionService::new(server.clone(), caller.clone());
        let transport = BoxedTransport::new(Outbox(sender.clone()));
        let running = serve_directly_with_ct(service, transport, Some(client), context.ct.child_token());
        let peer = running.peer().clone();
        tokio::spawn(running.waiting());
        peer
    })
}

/// A transport that only sends.
struct Outbox(mpsc::Sender<Box<ServerJsonRpcMessage>>);

impl Transport<RoleServer> for Outbox {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sender = self.0.clone();
        async move { sender.send(Box::new(message)).await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        std::future::pending().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A request in progress. hyper drops it when the client hangs up, which cancels the call.
struct Exchange {
    notifications: mpsc::Receiver<Box<ServerJsonRpcMessage>>,
    /// `None` once the reply has been sent.
    reply: Option<BoxFuture<'static, ServerJsonRpcMessage>>,
    meta_is_complete: bool,
    _cancel_on_drop: DropGuard,
}

impl Exchange {
    /// Plain JSON if the reply comes first, and otherwise a stream that ends with the reply.
    async fn respond(mut self) -> Response {
        let first = self.next_message().await.expect("an exchange has a reply");
        if self.reply.is_none() {
            return responses::json(self.status(&first), &first);
        }
        let rest = futures::stream::unfold(self, async |mut exchange| Some((exchange.next_message().await?, exchange)));
        responses::event_stream(futures::stream::iter([first]).chain(rest).map(ServerSseMessage::from_message).boxed())
    }

    async fn next_message(&mut self) -> Option<ServerJsonRpcMessage> {
        let pending = self.reply.as_mut()?;
        let reply = tokio::select! {
            biased;
            Some(notification) = self.notifications.recv() => return Some(*notification),
            reply = pending => reply,
        };
        // The handler runs on another thread, and may have sent a last notification in the meantime.
        if let Ok(notification) = self.notifications.try_recv() {
            self.reply = Some(Box::pin(std::future::ready(reply)));
            return Some(*notification);
        }
        self.reply = None;
        Some(reply)
    }

    /// MCP gives some errors an HTTP status of their own.
    fn status(&self, reply: &ServerJsonRpcMessage) -> StatusCode {
        let JsonRpcMessage::Error(JsonRpcError { error, .. }) = reply else { return StatusCode::OK };
        match error.code {
            ErrorCode::METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
            ErrorCode::UNSUPPORTED_PROTOCOL_VERSION | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY => {
                StatusCode::BAD_REQUEST
            }
            ErrorCode::INVALID_PARAMS if !self.meta_is_complete => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        }
    }
}
