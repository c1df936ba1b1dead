//! Puts a server together from its declarations, its state and its options.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::options::Options;
use crate::api::caller::Caller;
use crate::api::context::AnyState;
use crate::api::error::BoxError;
use crate::api::updates::Updates;
use crate::catalog::{Catalog, Entry, Identity, Kind};
use crate::client::Client;
use crate::pipeline::Pipeline;
use crate::pipeline::guards::rate_limit::RateLimiter;
use crate::pipeline::guards::request_state::Signer;
use crate::pipeline::metrics::Metrics;
use crate::pipeline::slots::Slots;
use crate::protocol::{ConnectionService, McpServer};
use crate::transport::http::Endpoint;

/// All that a server has before its start. It has no type parameter, so that starting a server is
/// compiled here once, and not in the user's crate after every edit.
pub(crate) struct Blueprint {
    pub identity: Identity,
    pub entries: Vec<Entry>,
    pub updates: Updates,
}

impl Blueprint {
    pub fn start(self, state: AnyState, options: Options) -> BoxFuture<'static, Result<Running, BoxError>> {
        Box::pin(async move {
            let Self { identity, entries, updates } = self;
            let is_served = |entry: &Entry| {
                !options.read_only || entry.declaration.kind != Kind::Tool || entry.declaration.is_read_only()
            };
            let catalog = Catalog::new(entries.into_iter().filter(is_served));
            let (name, signing_keys) = (&identity.server_info.name, options.signing_keys()?);
            if options.redis.is_some() && signing_keys.is_none() {
                tracing::warn!("without MCP_SIGNING_KEYS, a confirmation works only on the replica that asked for it");
            }
            for scope in options.local_scopes().into_iter().flatten().filter(|scope| !catalog.scopes.contains(*scope)) {
                tracing::warn!(scope, "no declaration needs this scope");
            }
            let pipeline = Pipeline {
                catalog,
                in_flight: Slots::new(options.max_in_flight.get()),
                signer: Signer::new(name, signing_keys.as_deref())?,
                rate_limiter: rate_limiter(&options, name, &updates).await?,
                metrics: options.metrics.is_some().then(Metrics::new),
            };
            let server = McpServer {
                identity,
                pipeline,
                state,
                updates,
                subscription_slots: Slots::new(options.max_in_flight.get()),
                page_size: options.page_size.get(),
                closing: CancellationToken::new(),
            };
            Ok(Running { server: Arc::new(server), options: Arc::new(options) })
        })
    }
}

#[cfg(feature = "redis")]
async fn rate_limiter(options: &Options, name: &str, updates: &Updates) -> Result<RateLimiter, BoxError> {
    let mut limiter = RateLimiter::default();
    if let Some(url) = &options.redis {
        limiter.shared = Some(crate::pipeline::redis_store::RedisStore::start(url, name, updates.clone()).await?);
    }
    Ok(limiter)
}

#[cfg(not(feature = "redis"))]
async fn rate_limiter(options: &Options, _: &str, _: &Updates) -> Result<RateLimiter, BoxError> {
    match options.redis {
        Some(_) => Err("--redis needs a build with `--features redis`".into()),
        None => Ok(RateLimiter::default()),
    }
}

/// A started server. Its clients and routers share one state and one set of rate limits.
///
/// ```
/// # use mcpgen_runtime::{BoxError, Options, Server, axum};
/// async fn mount(server: Server<()>, app: axum::Router) -> Result<axum::Router, BoxError> {
///     let options = Options::from_flags(["--public-url", "https://example.com/mcp"])?;
///     let running = server.start((), options).await?;
///     Ok(app.merge(running.router()?))
/// }
/// ```
#[derive(Clone)]
pub struct Running {
    pub(super) server: Arc<McpServer>,
    pub(super) options: Arc<Options>,
}

impl Running {
    /// An in-process client that calls as `caller`.
    pub fn client(&self, caller: Caller) -> Client {
        Client::connect(self.service(caller), self.options.max_request_bytes.get())
    }

    /// `/mcp` with every guard, health checks and OAuth metadata, to merge into your own axum app.
    pub fn router(&self) -> Result<axum::Router, BoxError> {
        Ok(Endpoint::new(self.server.clone(), self.options.http_settings()?, None)?.router())
    }

    /// Fails `/readyz` and ends subscriptions, so that your app's graceful shutdown can finish.
    pub fn close(&self) {
        self.server.closing.cancel();
    }

    pub(super) fn service(&self, caller: Caller) -> ConnectionService {
        ConnectionService::new(self.server.clone(), Arc::new(caller))
    }
}
