//! Resource subscriptions: `subscriptions/listen`, and `resources/subscribe` for older clients.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use rmcp::model::ResourceUpdatedNotificationParam;
use rmcp::service::{Peer, RoleServer, SubscriptionContext};
use tokio_util::task::AbortOnDropHandle;

use crate::runtime::caller::Caller;
use crate::runtime::context::lock;
use crate::runtime::engine::Engine;
use crate::runtime::error::HandlerError;
use crate::runtime::slots::Slot;
use crate::runtime::updates::{self, Update};

/// URIs in one subscription or session.
const MAX_URIS: usize = 1000;

/// Whether `caller` may read `uri`, and its declaration offers subscriptions.
pub fn check(engine: &Engine, caller: &Caller, uri: &str) -> Result<(), HandlerError> {
    let (served, variables) = engine.catalog.find_resource(uri, caller)?;
    served.entry.admit(variables)?;
    if served.entry.declaration.subscribe {
        Ok(())
    } else {
        Err(HandlerError::invalid_params("This resource offers no subscription"))
    }
}

/// The URIs among `requested` that `caller` may subscribe to; none if there are too many.
pub fn permitted(engine: &Engine, caller: &Caller, requested: &[String]) -> Vec<String> {
    requested.iter().filter(|uri| requested.len() <= MAX_URIS && check(engine, caller, uri).is_ok()).cloned().collect()
}

/// Sends updates until the client leaves, its token expires or the server closes.
pub async fn listen(
    engine: &Engine,
    caller: &Caller,
    context: SubscriptionContext,
    mut updates: tokio::sync::broadcast::Receiver<Update>,
) -> Result<(), HandlerError> {
    let _permit = engine.subscriptions.take(caller)?;
    let uris = context.accepted().resource_subscriptions.iter().flatten().cloned().collect();
    let forward = async {
        while let Some(update) = updates::next(&mut updates).await {
            for uri in affected(&uris, &update) {
                if context.sink().notify_resource_updated(uri).await.is_err() {
                    return;
                }
            }
        }
    };
    tokio::select! {
        () = forward => {}
        () = context.cancelled() => {}
        () = ends(engine, caller) => {}
    }
    Ok(())
}

/// Completes when a stream that `caller` holds open must end.
pub async fn ends(engine: &Engine, caller: &Caller) {
    match caller.expires {
        Some(expires) => {
            let left = expires.duration_since(SystemTime::now()).unwrap_or_default();
            let _ = tokio::time::timeout(left, engine.closing.cancelled()).await;
        }
        None => engine.closing.cancelled().await,
    }
}

/// The subscriptions of one older client.
#[derive(Default)]
pub struct Session(Mutex<Option<Forwarder>>);

struct Forwarder {
    uris: Arc<Mutex<HashSet<String>>>,
    _task: AbortOnDropHandle<()>,
    _permit: Slot,
}

impl Session {
    pub fn subscribe(
        &self,
        engine: &Engine,
        caller: &Caller,
        uri: String,
        peer: Peer<RoleServer>,
    ) -> Result<(), HandlerError> {
        let mut forwarder = lock(&self.0);
        let forwarder = match &mut *forwarder {
            Some(forwarder) => forwarder,
            none => none.insert(Forwarder::start(engine, caller, peer)?),
        };
        let mut uris = lock(&forwarder.uris);
        if uris.len() >= MAX_URIS {
            return Err(HandlerError::invalid_params(format!(
                "A session can subscribe to at most {MAX_URIS} resources"
            )));
        }
        uris.insert(uri);
        Ok(())
    }

    pub fn unsubscribe(&self, uri: &str) {
        if let Some(forwarder) = &*lock(&self.0) {
            lock(&forwarder.uris).remove(uri);
        }
    }
}

impl Forwarder {
    fn start(engine: &Engine, caller: &Caller, peer: Peer<RoleServer>) -> Result<Self, HandlerError> {
        let permit = engine.subscriptions.take(caller)?;
        let uris = Arc::<Mutex<HashSet<String>>>::default();
        let (subscribed, mut updates) = (uris.clone(), engine.updates.0.subscribe());
        let task = tokio::spawn(async move {
            while let Some(update) = updates::next(&mut updates).await {
                let changed = affected(&lock(&subscribed), &update);
                for uri in changed {
                    let _ = peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await;
                }
            }
        });
        Ok(Self { uris, _task: AbortOnDropHandle::new(task), _permit: permit })
    }
}

fn affected(uris: &HashSet<String>, update: &Update) -> Vec<String> {
    match &update.uri {
        Some(uri) => uris.get(&**uri).into_iter().cloned().collect(),
        None => uris.iter().cloned().collect(),
    }
}
