//! Streamable HTTP: what happens to a request before and after rmcp sees it.

mod auth;
#[cfg(feature = "oauth")]
mod issuer;
mod listener;
#[cfg(feature = "oauth")]
mod oauth;
mod sessions;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use futures::StreamExt;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use self::auth::Auth;
pub use self::listener::{serve, serve_metrics};
use self::sessions::Sessions;
use crate::runtime::caller::Caller;
use crate::runtime::engine::Engine;
use crate::runtime::error::BoxError;
use crate::runtime::options::Options;
use crate::runtime::protocol::Connection;
use crate::runtime::{splice, subscriptions};

pub const PATH: &str = "/mcp";
const MAX_INITIALIZE_BYTES: usize = 64 * 1024;
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

tokio::task_local! {
    /// rmcp's factory for connections takes no arguments, but runs on the request's task.
    static CALLER: Arc<Caller>;
}

pub struct Endpoint {
    engine: Arc<Engine>,
    service: StreamableHttpService<Connection, LocalSessionManager>,
    auth: Auth,
    sessions: Sessions,
    /// Cancelled when the server wants no more traffic.
    draining: CancellationToken,
}

impl Endpoint {
    pub fn new(engine: Arc<Engine>, address: Option<SocketAddr>) -> Result<Arc<Self>, BoxError> {
        let sessions = Sessions::new(&engine.options);
        let own = engine.clone();
        let connect = move || {
            CALLER.try_with(|caller| Connection::new(own.clone(), caller.clone())).map_err(std::io::Error::other)
        };
        let service = StreamableHttpService::new(connect, sessions.manager.clone(), config(&engine.options, address)?);
        Ok(Arc::new(Self {
            auth: Auth::new(&engine)?,
            draining: engine.closing.child_token(),
            engine,
            service,
            sessions,
        }))
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let (endpoint, draining) = (self.clone(), self.draining.clone());
        let mcp = move |request: Request| async move {
            let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
            endpoint.handle(request, peer).await
        };
        let ready = move || async move {
            if draining.is_cancelled() {
                (StatusCode::SERVICE_UNAVAILABLE, "draining\n")
            } else {
                (StatusCode::OK, "ready\n")
            }
        };
        let router =
            Router::new().route(PATH, any(mcp)).route("/healthz", get(async || "ok\n")).route("/readyz", get(ready));
        self.auth.add_metadata(router)
    }

    async fn handle(&self, request: Request, peer: Option<IpAddr>) -> Response {
        let (head, body) = request.into_parts();
        let response = match self.admit(&head, body, peer).await {
            Ok((caller, body)) => self.forward(head, body, caller).await,
            Err(refusal) => Box::pin(self.foreign(head)).await.unwrap_or(refusal),
        };
        if let Some(metrics) = &self.engine.metrics
            && !response.status().is_success()
        {
            metrics.refusal(&format!("http_{}", response.status().as_u16()));
        }
        response
    }

    async fn admit(&self, head: &Parts, body: Body, peer: Option<IpAddr>) -> Result<(Arc<Caller>, Bytes), Response> {
        let caller = self.auth.identify(&head.headers, peer).await?;
        if !self.sessions.may_use(&head.headers, &caller) {
            return Err((StatusCode::NOT_FOUND, "Not Found: Session not found").into_response());
        }
        let Options { max_request_bytes: limit, read_timeout, .. } = self.engine.options;
        let too_large =
            || (StatusCode::PAYLOAD_TOO_LARGE, format!("The body is larger than {limit} bytes")).into_response();
        if hyper::body::Body::size_hint(&body).lower() > limit.get() as u64 {
            discard(body, read_timeout);
            return Err(too_large());
        }
        let body = match tokio::time::timeout(read_timeout, Limited::new(body, limit.get()).collect()).await {
            Ok(Ok(collected)) => collected.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large()),
            Ok(Err(_)) => return Err((StatusCode::BAD_REQUEST, "The body was cut short").into_response()),
            Err(_) => return Err((StatusCode::REQUEST_TIMEOUT, "The body took too long").into_response()),
        };
        // A session keeps its `initialize` request for as long as it lasts.
        if body.len() > MAX_INITIALIZE_BYTES
            && auth::Addressed::read(&body).is_some_and(|request| request.method == "initialize")
        {
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("`initialize` is larger than {MAX_INITIALIZE_BYTES} bytes"),
            )
                .into_response());
        }
        self.auth.challenge(&self.engine, &caller, &body).map_or(Ok((caller, body)), Err)
    }

    async fn forward(&self, mut head: Parts, body: Bytes, caller: Arc<Caller>) -> Response {
        let opens_stream = head.method == Method::GET;
        let slot = splice::Slot::default();
        head.extensions.insert(caller.clone());
        head.extensions.insert(slot.clone());
        let response = CALLER
            .scope(caller.clone(), Box::pin(self.service.handle(Request::from_parts(head, Full::new(body)))))
            .await;
        self.sessions.adopt(response.headers(), &caller).await;
        if !opens_stream {
            return with_structured_content(response.map(Body::new), slot).await;
        }
        let engine = self.engine.clone();
        let ends = async move { subscriptions::ends(&engine, &caller).await };
        response.map(|body| Body::from_stream(body.into_data_stream().take_until(ends)))
    }

    /// rmcp's 403 for a foreign Host or Origin, which outranks any other refusal.
    async fn foreign(&self, mut head: Parts) -> Option<Response> {
        head.method = Method::OPTIONS;
        let response = self.service.handle(Request::from_parts(head, Full::new(Bytes::new()))).await;
        (response.status() == StatusCode::FORBIDDEN).then(|| response.map(Body::new))
    }
}

async fn with_structured_content(response: Response, slot: splice::Slot) -> Response {
    let fill =
        move |message: Bytes| slot.0.get().and_then(|json| splice::fill(&message, json)).map_or(message, Bytes::from);
    let (head, mut body) = response.into_parts();
    if hyper::body::Body::size_hint(&body).exact().is_none() {
        // Each event of a stream is one frame.
        return Response::from_parts(head, Body::new(body.map_frame(move |frame| frame.map_data(&fill))));
    }
    let whole = body.frame().await.and_then(|frame| frame.ok()?.into_data().ok());
    Response::from_parts(head, fill(whole.unwrap_or_default()).into())
}

/// Closing on a client that is still sending resets the connection, and it would miss the answer.
fn discard(mut body: Body, patience: std::time::Duration) {
    tokio::spawn(tokio::time::timeout(patience, async move { while let Some(Ok(_)) = body.frame().await {} }));
}

/// Only the server's own names are accepted as Host and Origin, unless options add more.
fn config(options: &Options, address: Option<SocketAddr>) -> Result<StreamableHttpServerConfig, BoxError> {
    let mut hosts: Vec<String> = LOOPBACK.map(String::from).into();
    hosts.extend(address.filter(|address| !address.ip().is_unspecified()).map(|address| address.to_string()));
    let port = address.map_or("*".into(), |address| address.port().to_string());
    let mut origins: Vec<String> = LOOPBACK.map(|host| format!("http://{host}:{port}")).into();
    hosts.extend(options.allow_host.iter().cloned());
    for origin in options.allow_origin.iter().chain(&options.public_url) {
        origins.push(if origin.ends_with(":*") { origin.clone() } else { exact_origin(&absolute_url(origin)?) });
    }
    if let Some(url) = &options.public_url {
        hosts.extend(absolute_url(url)?.host().map(String::from));
    }
    let config = StreamableHttpServerConfig::default().with_json_response(true);
    let config = config.with_allowed_hosts(hosts).with_allowed_origins(origins);
    Ok(config.with_max_request_body_bytes(options.max_request_bytes.get()))
}

/// rmcp takes an origin with no port to mean any port.
fn exact_origin(url: &Uri) -> String {
    let scheme = url.scheme_str().unwrap_or_default();
    let port = url.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    format!("{scheme}://{}:{port}", url.host().unwrap_or_default())
}

fn absolute_url(text: &str) -> Result<Uri, BoxError> {
    let url = text
        .parse::<Uri>()
        .ok()
        .filter(|url| matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['"', '#']));
    url.ok_or_else(|| format!("`{text}` is not an http or https URL").into())
}

fn typed(content_type: &'static str, body: String) -> Response {
    ([(header::CONTENT_TYPE, content_type)], body).into_response()
}
