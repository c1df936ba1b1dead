//! Accepts connections, and drains them on SIGTERM.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderValue, header};
use futures::FutureExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;
use tower_service::Service;

use super::endpoint::Endpoint;
use super::responses::with_type;
use super::settings::Settings;
use super::urls::MCP_PATH;
use crate::api::error::BoxError;
use crate::pipeline::metrics::Metrics;
use crate::protocol::McpServer;

/// How long an open connection may still bring a request once the server is closing.
const CLOSING_GRACE: Duration = Duration::from_millis(250);
const MAX_HEADER_BYTES: usize = 64 * 1024;

pub async fn serve(server: Arc<McpServer>, address: &str, settings: Settings) -> Result<(), BoxError> {
    let listener = bind(address).await?;
    let address = listener.local_addr()?;
    let endpoint = Endpoint::new(server, settings, Some(address))?;
    let settings = &endpoint.settings;
    let is_protected = address.ip().to_canonical().is_loopback() || endpoint.auth.is_required;
    if !is_protected && !settings.allow_unauthenticated_network_access {
        let remedy = "set up --tokens-file or --oauth-issuer, or pass --allow-unauthenticated-network-access";
        return Err(format!("refusing to listen on {address} with no authentication: {remedy}").into());
    }
    let stop = stop_signal()?;
    tracing::info!("listening on http://{address}{MCP_PATH}");
    let stop_accepting = async {
        stop.await;
        tracing::info!("draining");
        endpoint.draining.cancel();
        sleep(settings.drain_delay).await;
    };
    let connections = TaskTracker::new();
    accept_until(stop_accepting, listener, &endpoint, &connections).await?;
    endpoint.server.closing.cancel();
    connections.close();
    if timeout(settings.drain_timeout, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "stopping before every call has finished");
    }
    Ok(())
}

async fn accept_until(
    stop: impl Future<Output = ()>,
    listener: TcpListener,
    endpoint: &Arc<Endpoint>,
    connections: &TaskTracker,
) -> std::io::Result<()> {
    let (router, limit) = (endpoint.router(), endpoint.settings.max_connections);
    let slots = Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS)));
    let spawn = |stream, address, slot| {
        connections.spawn(serve_connection(endpoint.clone(), router.clone(), stream, address).map(|()| drop(slot)));
    };
    let accept_for_ever = async {
        loop {
            let slot = slots.clone().acquire_owned().await.ok();
            match listener.accept().await {
                Ok((stream, address)) => spawn(stream, address, slot),
                // The process is most likely out of file descriptors, and closing connections will free some.
                Err(_) => sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::select! {
        biased;
        () = stop => {}
        () = accept_for_ever => {}
    }
    // The kernel has accepted these already, and their clients may have sent a call.
    let listener = listener.into_std()?;
    for (stream, address) in std::iter::from_fn(|| listener.accept().ok()).take(limit) {
        stream.set_nonblocking(true)?;
        spawn(TcpStream::from_std(stream)?, address, None);
    }
    Ok(())
}

async fn serve_connection(endpoint: Arc<Endpoint>, router: Router, stream: TcpStream, address: SocketAddr) {
    // Without this, each small write of an event stream waits for an acknowledgement.
    let _ = stream.set_nodelay(true);
    let (endpoint, router) = (&*endpoint, &router);
    let service = hyper::service::service_fn(|request: hyper::Request<Incoming>| async move {
        let mut response = match request.uri().path() {
            MCP_PATH => endpoint.handle(request.map(Body::new), Some(address.ip())).await,
            _ => router.clone().call(request).await?,
        };
        if endpoint.draining.is_cancelled() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(endpoint.settings.read_timeout).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    // A token of its own spares each poll a lock that all connections share.
    let closing = endpoint.server.closing.child_token();
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = closing.cancelled().then(|()| sleep(CLOSING_GRACE)) => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

/// Metrics have an address of their own, because they name declarations that scopes may hide.
pub async fn serve_metrics(server: Arc<McpServer>, address: &str) -> Result<(), BoxError> {
    let listener = bind(address).await?;
    tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
    let text = async move || {
        let text = server.pipeline.metrics.as_ref().map(Metrics::text).unwrap_or_default();
        with_type("application/openmetrics-text; version=1.0.0; charset=utf-8", text)
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/metrics", axum::routing::get(text))).into_future());
    Ok(())
}

async fn bind(address: &str) -> Result<TcpListener, BoxError> {
    let address = resolve(address).await?;
    Ok(TcpListener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))?)
}

/// A bare port means loopback.
async fn resolve(address: &str) -> Result<SocketAddr, BoxError> {
    if let Ok(port) = address.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = tokio::net::lookup_host(address).await.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    Ok(found.ok_or_else(|| format!("`{address}` is not an address such as 127.0.0.1:8080"))?)
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    })
}
