//! The sessions of clients older than 2026-07-28. rmcp runs each one; this bounds their number and
//! ties each to its caller.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, BoxStream, StreamExt};
use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, JsonRpcRequest};
use rmcp::transport::WorkerTransport;
use rmcp::transport::common::server_side_http::{ServerSseMessage, SessionId, session_id};
use rmcp::transport::streamable_http_server::session::local::{
    LocalSessionHandle, SessionConfig, SessionError, StreamableHttpMessageReceiver, create_local_session,
};

use super::mcp_headers::{LAST_EVENT_ID, SESSION_ID};
use super::responses::{Refusal, event_stream};
use super::settings::Settings;
use crate::api::caller::Caller;
use crate::protocol::{ConnectionService, McpServer};
use crate::sync::lock;
use crate::transport::boxed::BoxedTransport;

/// How many replies that were sent whole a session keeps, for a client whose connection broke just then.
///
/// rmcp would keep all of them for a minute, and it looks through them for every message.
const REPLAYABLE_REPLIES: usize = 8;

/// rmcp's session, with the request streams whose reply has been sent.
struct SessionHandle {
    rmcp: LocalSessionHandle,
    answered_streams: Mutex<VecDeque<u64>>,
}

impl SessionHandle {
    async fn note_answered_stream(&self, id: Option<u64>) {
        let oldest = {
            let mut answered = lock(&self.answered_streams);
            answered.extend(id);
            if answered.len() > REPLAYABLE_REPLIES { answered.pop_front() } else { None }
        };
        if let Some(oldest) = oldest {
            // This fails only if the session has ended, and then it keeps nothing.
            let _ = self.rmcp.close_request_wise_channel(oldest).await;
        }
    }
}

struct Session {
    handle: Arc<SessionHandle>,
    /// The caller's id, and the address that tells anonymous callers apart.
    owner: (String, Option<IpAddr>),
    last_used: Instant,
}

pub struct Sessions {
    server: Arc<McpServer>,
    config: SessionConfig,
    open: Arc<Mutex<HashMap<SessionId, Session>>>,
    limit: usize,
}

impl Sessions {
    pub fn new(server: Arc<McpServer>, settings: &Settings) -> Self {
        let mut config = SessionConfig::default();
        config.keep_alive = Some(settings.session_timeout);
        Self { server, config, open: Arc::default(), limit: settings.max_sessions }
    }

    pub async fn post(
        &self,
        head: Parts,
        mut message: ClientJsonRpcMessage,
        caller: Arc<Caller>,
    ) -> Result<Response, Refusal> {
        let is_initialize = matches!(
            message,
            JsonRpcMessage::Request(JsonRpcRequest { request: ClientRequest::InitializeRequest(_), .. })
        );
        if is_initialize && !head.headers.contains_key(SESSION_ID) {
            return self.initialize(message, caller).await;
        }
        let session = self.find(&head.headers, &caller)?;
        if !matches!(message, JsonRpcMessage::Request(_)) {
            session.rmcp.push_message(message, None).await.map_err(has_ended)?;
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        message.insert_extension(head);
        message.insert_extension(caller);
        let replies = session.rmcp.establish_request_wise_channel().await.map_err(has_ended)?;
        session.rmcp.push_message(message, replies.http_request_id).await.map_err(has_ended)?;
        let id = replies.http_request_id;
        let stream = events(replies).then(move |event| {
            // A stream also ends when the client resumes it elsewhere, so only the reply shows that it is done.
            let is_reply =
                matches!(event.message.as_deref(), Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)));
            let answered = is_reply.then(|| session.clone());
            async move {
                if let Some(session) = answered {
                    session.note_answered_stream(id).await;
                }
                event
            }
        });
        Ok(event_stream(stream.boxed()))
    }

    /// Opens the stream for messages that belong to no request, or resumes a stream that broke.
    pub async fn get(&self, headers: &HeaderMap, caller: Arc<Caller>) -> Result<Response, Refusal> {
        let session = self.find(headers, &caller)?;
        let stream = match headers.get(LAST_EVENT_ID) {
            None => {
                let opened = session.rmcp.establish_common_channel().await.map_err(has_ended)?;
                stream::iter([priming_event()]).chain(events(opened)).boxed()
            }
            Some(id) => match id.to_str().ok().and_then(|id| id.parse().ok()) {
                // On an error status, clients would try the same id for ever.
                Some(id) => session.rmcp.resume(id).await.map_or_else(|_| stream::empty().boxed(), events),
                None => stream::empty().boxed(),
            },
        };
        let server = self.server.clone();
        Ok(event_stream(stream.take_until(async move { server.stream_deadline(&caller).await }).boxed()))
    }

    pub async fn delete(&self, headers: &HeaderMap, caller: &Caller) -> Result<Response, Refusal> {
        let session = self.find(headers, caller)?;
        lock(&self.open).remove(session.rmcp.id());
        close(&session).await;
        Ok(StatusCode::ACCEPTED.into_response())
    }

    /// To anyone but the caller who opened it, a session looks as if it did not exist.
    fn find(&self, headers: &HeaderMap, caller: &Caller) -> Result<Arc<SessionHandle>, Refusal> {
        let id = headers.get(SESSION_ID).and_then(|id| id.to_str().ok());
        let id = id.ok_or_else(|| Refusal::text(StatusCode::BAD_REQUEST, "a session id is required"))?;
        let mut open = lock(&self.open);
        let session = open.get_mut(id).filter(|session| session.owner.0 == caller.id()).ok_or_else(not_found)?;
        session.last_used = Instant::now();
        Ok(session.handle.clone())
    }

    async fn initialize(&self, message: ClientJsonRpcMessage, caller: Arc<Caller>) -> Result<Response, Refusal> {
        let id = session_id();
        let (rmcp, worker) = create_local_session(id.clone(), self.config.clone());
        let handle = Arc::new(SessionHandle { rmcp, answered_streams: Mutex::default() });
        let owner = (caller.id().to_owned(), caller.address);
        let evicted = {
            let mut open = lock(&self.open);
            open.insert(id.clone(), Session { handle: handle.clone(), owner, last_used: Instant::now() });
            if open.len() > self.limit { evict(&mut open) } else { None }
        };
        let (service, open, own_id) =
            (ConnectionService::new(self.server.clone(), caller), self.open.clone(), id.clone());
        tokio::spawn(async move {
            if let Ok(running) = service.serve(BoxedTransport::new(WorkerTransport::spawn(worker))).await {
                let _ = running.waiting().await;
            }
            lock(&open).remove(&own_id);
        });
        if let Some(evicted) = evicted {
            close(&evicted.handle).await;
        }
        let reply = ServerSseMessage::from_message(handle.rmcp.initialize(message).await.map_err(has_ended)?);
        let mut response = event_stream(stream::iter([priming_event(), reply]).boxed());
        response.headers_mut().extend(HeaderValue::from_str(&id).map(|id| (SESSION_ID, id)));
        Ok(response)
    }
}

/// The caller with the most sessions loses the least recently used one, so that no caller can push out
/// the others.
fn evict(open: &mut HashMap<SessionId, Session>) -> Option<Session> {
    let mut counts = HashMap::<_, usize>::new();
    for session in open.values() {
        *counts.entry(&session.owner).or_default() += 1;
    }
    let (id, _) =
        open.iter().max_by_key(|(_, session)| (counts[&session.owner], std::cmp::Reverse(session.last_used)))?;
    open.remove(&id.clone())
}

async fn close(session: &SessionHandle) {
    // Closing fails only if the session has just ended by itself.
    let _ = session.rmcp.close().await;
}

/// Gives the client an id from which to resume, and tells it how long to wait before that.
fn priming_event() -> ServerSseMessage {
    ServerSseMessage::priming("0", SessionConfig::DEFAULT_SSE_RETRY)
}

fn events(mut receiver: StreamableHttpMessageReceiver) -> BoxStream<'static, ServerSseMessage> {
    stream::poll_fn(move |context| receiver.inner.poll_recv(context)).boxed()
}

fn has_ended(_: SessionError) -> Refusal {
    not_found()
}

fn not_found() -> Refusal {
    Refusal::text(StatusCode::NOT_FOUND, "there is no such session")
}
