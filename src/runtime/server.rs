//! A server before and after its start.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::runtime::caller::Caller;
use crate::runtime::catalog::Catalog;
use crate::runtime::client::Client;
use crate::runtime::context::AnyState;
use crate::runtime::declaration::Identity;
use crate::runtime::engine::Engine;
use crate::runtime::entry::CHECKED;
use crate::runtime::error::BoxError;
use crate::runtime::limiter::Limiter;
use crate::runtime::metrics::Metrics;
use crate::runtime::options::Options;
use crate::runtime::request_state::Signer;
use crate::runtime::route::{Route, Served};
use crate::runtime::slots::Slots;
use crate::runtime::updates::Updates;
use crate::runtime::{http, protocol};

/// Declarations and handlers that wait for their state `S`.
pub struct Server<S>(pub(crate) Parts, PhantomData<fn(S)>);

/// A server with no type parameter, so that starting one is compiled once and not in each user's crate.
pub(crate) struct Parts {
    pub identity: Identity,
    pub routes: Vec<Served>,
    pub updates: Updates,
}

impl<S: Send + Sync + 'static> Server<S> {
    pub fn new(identity: &str, routes: Vec<Route<S>>) -> Self {
        Self(Parts::new(identity, routes.into_iter().map(|route| route.0).collect()), PhantomData)
    }

    /// The handle through which background work announces changed resources.
    pub fn updates(&self) -> Updates {
        self.0.updates.clone()
    }

    /// Starts the server inside your own tokio runtime.
    pub async fn start(self, state: S, options: Options) -> Result<Running, BoxError> {
        self.0.start(Arc::new(state), options).await
    }

    /// An in-process client for tests. Its calls pass the real guards.
    pub async fn client(self, state: S) -> Result<Client, BoxError> {
        Ok(self.start(state, Options::from_flags([])?).await?.client(Caller::local()))
    }
}

impl Parts {
    fn new(identity: &str, routes: Vec<Served>) -> Self {
        Self { identity: serde_json::from_str(identity).expect(CHECKED), routes, updates: Updates::default() }
    }

    pub async fn start(self, state: AnyState, options: Options) -> Result<Running, BoxError> {
        let catalog = Catalog::new(self.routes, options.read_only);
        let config = protocol::server_config(&self.identity, &catalog);
        let name = &config.server_info.name;
        let keys = options.signing_keys()?;
        if options.redis.is_some() && keys.is_none() {
            tracing::warn!("without MCP_SIGNING_KEYS, a confirmation works only on the replica that asked for it");
        }
        for scope in options.local_scopes().into_iter().flatten().filter(|scope| !catalog.scopes.contains(*scope)) {
            tracing::warn!(scope, "no declaration needs this scope");
        }
        let in_flight = options.max_in_flight.get();
        Ok(Running(Arc::new(Engine {
            signer: Signer::new(name, keys.as_deref())?,
            limiter: limiter(&options, name, &self.updates).await?,
            metrics: options.metrics.is_some().then(Metrics::new),
            calls: Slots::new(in_flight),
            subscriptions: Slots::new(in_flight),
            closing: Default::default(),
            list_cache: self.identity.cache,
            updates: self.updates,
            config,
            catalog,
            options,
            state,
        })))
    }
}

#[cfg(feature = "redis")]
async fn limiter(options: &Options, name: &str, updates: &Updates) -> Result<Limiter, BoxError> {
    let mut limiter = Limiter::default();
    if let Some(url) = &options.redis {
        limiter.shared = Some(crate::runtime::replicas::Store::start(url, name, updates.clone()).await?);
    }
    Ok(limiter)
}

#[cfg(not(feature = "redis"))]
async fn limiter(options: &Options, _: &str, _: &Updates) -> Result<Limiter, BoxError> {
    match options.redis {
        Some(_) => Err("--redis needs a build with `--features redis`".into()),
        None => Ok(Limiter::default()),
    }
}

/// A started server. Its clients and routers share one state and one set of rate limits.
#[derive(Clone)]
pub struct Running(pub(crate) Arc<Engine>);

impl Running {
    /// An in-process client that calls as `caller`.
    pub fn client(&self, caller: Caller) -> Client {
        Client::connect(self.0.clone(), caller)
    }

    /// `/mcp` with every guard, health checks and OAuth metadata, to merge into your own axum app.
    pub fn router(&self) -> Result<axum::Router, BoxError> {
        Ok(http::Endpoint::new(self.0.clone(), None)?.router())
    }

    /// Fails `/readyz` and ends subscriptions, so that your app's graceful shutdown can finish.
    pub fn close(&self) {
        self.0.closing.cancel();
    }
}
