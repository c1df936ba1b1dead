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

use super::{Endpoint, PATH, typed};
use crate::runtime::engine::Engine;
use crate::runtime::error::BoxError;
use crate::runtime::metrics::Metrics;

/// How long an open connection may still bring a request once the server is closing.
const LAST_CALL: Duration = Duration::from_millis(250);
const MAX_HEADER_BYTES: usize = 64 * 1024;

pub async fn serve(engine: Arc<Engine>) -> Result<(), BoxError> {
    let options = &engine.options;
    let address = resolve(options.http.as_deref().unwrap_or_default()).await?;
    let listener = bind(address).await?;
    let address = listener.local_addr()?;
    let endpoint = Endpoint::new(engine.clone(), Some(address))?;
    if !address.ip().to_canonical().is_loopback()
        && !endpoint.auth.required
        && !options.allow_unauthenticated_network_access
    {
        let remedy = "set up --tokens-file or --oauth-issuer, or pass --allow-unauthenticated-network-access";
        return Err(format!("refusing to listen on {address} with no authentication: {remedy}").into());
    }
    let stop = stop_signal()?;
    tracing::info!("listening on http://{address}{PATH}");
    let mut stopped = std::pin::pin!(async {
        stop.await;
        tracing::info!("draining");
        endpoint.draining.cancel();
        sleep(options.drain_delay).await;
    });
    let (router, connections) = (endpoint.router(), TaskTracker::new());
    let slots = Arc::new(Semaphore::new(options.max_connections.get().min(Semaphore::MAX_PERMITS)));
    let accept = async || {
        let slot = slots.clone().acquire_owned().await;
        match listener.accept().await {
            Ok((stream, peer)) => {
                drop(connections.spawn(converse(endpoint.clone(), router.clone(), stream, peer).map(|()| drop(slot))))
            }
            // Out of file descriptors, most likely; closing connections will free some.
            Err(_) => sleep(Duration::from_millis(20)).await,
        }
    };
    loop {
        tokio::select! {
            biased;
            () = &mut stopped => break,
            () = accept() => {}
        }
    }
    // The kernel has accepted these already, and their clients may have sent a call.
    let listener = listener.into_std()?;
    for (stream, peer) in std::iter::from_fn(|| listener.accept().ok()).take(options.max_connections.get()) {
        stream.set_nonblocking(true)?;
        connections.spawn(converse(endpoint.clone(), router.clone(), TcpStream::from_std(stream)?, peer));
    }
    drop(listener);
    engine.closing.cancel();
    connections.close();
    if timeout(options.drain_timeout, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "stopping before every call has finished");
    }
    Ok(())
}

async fn converse(endpoint: Arc<Endpoint>, router: Router, stream: TcpStream, peer: SocketAddr) {
    // Without this, each small write of an event stream waits for an acknowledgement.
    let _ = stream.set_nodelay(true);
    let (endpoint, router) = (&*endpoint, &router);
    let service = hyper::service::service_fn(|request: hyper::Request<Incoming>| async move {
        let mut response = match request.uri().path() {
            PATH => endpoint.handle(request.map(Body::new), Some(peer.ip())).await,
            _ => router.clone().call(request).await?,
        };
        if endpoint.draining.is_cancelled() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(endpoint.engine.options.read_timeout)
        .max_buf_size(MAX_HEADER_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = endpoint.engine.closing.cancelled().then(|()| sleep(LAST_CALL)) => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

/// Metrics have an address of their own, because they name declarations that scopes may hide.
pub async fn serve_metrics(engine: Arc<Engine>) -> Result<(), BoxError> {
    let Some(address) = &engine.options.metrics else { return Ok(()) };
    let listener = bind(resolve(address).await?).await?;
    tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
    let text = async move || {
        let text = engine.metrics.as_ref().map(Metrics::text).unwrap_or_default();
        typed("application/openmetrics-text; version=1.0.0; charset=utf-8", text)
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/metrics", axum::routing::get(text))).into_future());
    Ok(())
}

/// A bare port means loopback.
async fn resolve(address: &str) -> Result<SocketAddr, BoxError> {
    if let Ok(port) = address.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = tokio::net::lookup_host(address).await.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    Ok(found.ok_or_else(|| format!("`{address}` is not an address such as 127.0.0.1:8080"))?)
}

async fn bind(address: SocketAddr) -> Result<TcpListener, BoxError> {
    Ok(TcpListener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))?)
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
