//! The `/mcp` endpoint and the routes beside it.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::Response;
use axum::routing::{any, get};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage};
use tokio_util::sync::CancellationToken;

use super::auth::Auth;
use super::body;
use super::mcp_headers::{self, Lifecycle};
use super::origin::AllowList;
use super::responses::{EVENT_STREAM, Refusal};
use super::sessions::Sessions;
use super::settings::Settings;
use super::stateless::Stateless;
use super::urls::MCP_PATH;
use crate::api::caller::Caller;
use crate::api::error::BoxError;
use crate::catalog::{Entry, Kind};
use crate::pipeline::audit::Audit;
use crate::pipeline::guards::scopes;
use crate::protocol::McpServer;

pub struct Endpoint {
    pub(super) server: Arc<McpServer>,
    pub(super) settings: Settings,
    pub(super) auth: Auth,
    /// Cancelled when the server wants no more traffic.
    pub(super) draining: CancellationToken,
    allow_list: AllowList,
    stateless: Stateless,
    sessions: Sessions,
}

impl Endpoint {
    /// `address` is where the server listens, unless it is mounted in another app.
    pub fn new(server: Arc<McpServer>, settings: Settings, address: Option<SocketAddr>) -> Result<Arc<Self>, BoxError> {
        Ok(Arc::new(Self {
            allow_list: AllowList::new(&settings, address)?,
            auth: Auth::new(&server, &settings)?,
            draining: server.closing.child_token(),
            stateless: Stateless::new(server.clone()),
            sessions: Sessions::new(server.clone(), &settings),
            server,
            settings,
        }))
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let (endpoint, draining) = (self.clone(), self.draining.clone());
        let mcp = move |request: Request| async move {
            let address = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|address| address.ip());
            endpoint.handle(request, address).await
        };
        let ready = move || async move {
            if draining.is_cancelled() {
                (StatusCode::SERVICE_UNAVAILABLE, "draining\n")
            } else {
                (StatusCode::OK, "ready\n")
            }
        };
        let router = Router::new().route(MCP_PATH, any(mcp)).route("/healthz", get(async || "ok\n"));
        self.auth.add_metadata_routes(router.route("/readyz", get(ready)))
    }

    /// Answers a request to `/mcp` from the client at `address`.
    pub(super) async fn handle(&self, request: Request, address: Option<IpAddr>) -> Response {
        let (head, body) = request.into_parts();
        let response = self.route(head, body, address).await.unwrap_or_else(|refusal| *refusal.0);
        if let Some(metrics) = &self.server.pipeline.metrics
            && !response.status().is_success()
        {
            metrics.refusal(&format!("http_{}", response.status().as_u16()));
        }
        response
    }

    async fn route(&self, head: Parts, body: Body, address: Option<IpAddr>) -> Result<Response, Refusal> {
        self.allow_list.check(&head)?;
        let caller = self.auth.identify(&head.headers, address).await?;
        match head.method {
            Method::POST => self.post(head, body, caller).await,
            Method::GET => {
                body::require_accept(&head.headers, &[EVENT_STREAM])?;
                require_session(&head)?;
                Box::pin(self.sessions.get(&head.headers, caller)).await
            }
            Method::DELETE => {
                require_session(&head)?;
                Box::pin(self.sessions.delete(&head.headers, &caller)).await
            }
            _ => Err(method_not_allowed("GET, POST, DELETE")),
        }
    }

    async fn post(&self, head: Parts, body: Body, caller: Arc<Caller>) -> Result<Response, Refusal> {
        let message = body::read_message(&head.headers, body, &self.settings).await?;
        self.offer_step_up(&message, &caller)?;
        let lifecycle = mcp_headers::lifecycle(&head.headers, Some(&message))?;
        mcp_headers::check_mirrors(&head.headers, &message, self.visible_tool(&message, &caller))?;
        match lifecycle {
            Lifecycle::Stateless => self.stateless.post(head, message, caller).await,
            Lifecycle::Session => Box::pin(self.sessions.post(head, message, caller)).await,
        }
    }

    /// Tells an authenticated caller which scopes they lack for a request, so that their client can ask
    /// for more. This is a courtesy: the pipeline enforces scopes by itself, on every transport.
    fn offer_step_up(&self, message: &ClientJsonRpcMessage, caller: &Caller) -> Result<(), Refusal> {
        let catalog = &self.server.pipeline.catalog;
        let JsonRpcMessage::Request(request) = message else { return Ok(()) };
        if !self.auth.is_required || catalog.scopes.iter().all(|scope| caller.has_scope(scope)) {
            return Ok(());
        }
        let entry = match &request.request {
            ClientRequest::CallToolRequest(call) => catalog.get(Kind::Tool, &call.params.name),
            ClientRequest::GetPromptRequest(get) => catalog.get(Kind::Prompt, &get.params.name),
            ClientRequest::ReadResourceRequest(read) => catalog.locate(&read.params.uri).map(|found| found.entry),
            ClientRequest::SubscribeRequest(watch) => catalog.locate(&watch.params.uri).map(|found| found.entry),
            _ => None,
        };
        let Some(entry) = entry.filter(|entry| !scopes::is_visible(entry, caller)) else { return Ok(()) };
        let mut audit = Audit::begin(caller, request.request.method(), None, self.server.pipeline.metrics.as_ref());
        (audit.name, audit.outcome) = (Some(entry.declaration.name()), "forbidden");
        Err(self.auth.insufficient_scope(&entry.declaration.policy.scopes))
    }

    /// The tool that `message` calls. A complaint about the headers of a hidden tool would give it away.
    fn visible_tool(&self, message: &ClientJsonRpcMessage, caller: &Caller) -> Option<&Entry> {
        let JsonRpcMessage::Request(request) = message else { return None };
        let ClientRequest::CallToolRequest(call) = &request.request else { return None };
        let tool = self.server.pipeline.catalog.get(Kind::Tool, &call.params.name)?;
        scopes::is_visible(tool, caller).then_some(tool)
    }
}

/// Only sessions have GET and DELETE.
fn require_session(head: &Parts) -> Result<(), Refusal> {
    match mcp_headers::lifecycle(&head.headers, None)? {
        Lifecycle::Session => Ok(()),
        Lifecycle::Stateless => Err(method_not_allowed("POST")),
    }
}

fn method_not_allowed(allowed: &str) -> Refusal {
    Refusal::text(StatusCode::METHOD_NOT_ALLOWED, &format!("use {allowed}")).with_header(header::ALLOW, allowed)
}
