//! Resource subscriptions: `subscriptions/listen`, and `resources/subscribe` for older clients.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use rmcp::model::ResourceUpdatedNotificationParam;
use rmcp::service::{Peer, RoleServer, SubscriptionContext};
use tokio::sync::broadcast::Receiver;
use tokio_util::task::AbortOnDropHandle;

use super::server::McpServer;
use crate::api::caller::Caller;
use crate::api::error::{HandlerError, Outcome};
use crate::api::updates::{self, Update};
use crate::pipeline::guards::scopes;
use crate::pipeline::slots::Slot;
use crate::sync::lock;

/// The most URIs in one subscription or session.
const MAX_URIS: usize = 1000;

/// Fails unless `caller` may read `uri`, and its declaration offers subscriptions.
fn check(server: &McpServer, caller: &Caller, uri: &str) -> Outcome<()> {
    let (entry, variables) = scopes::find_resource(&server.pipeline.catalog, caller, uri)?;
    entry.validate(variables)?;
    if !entry.declaration.subscribe {
        return Err(HandlerError::invalid_params("This resource offers no subscription"));
    }
    Ok(())
}

/// The URIs among `requested` that `caller` may subscribe to; none if there are too many.
pub fn permitted(server: &McpServer, caller: &Caller, requested: &[String]) -> Vec<String> {
    requested.iter().filter(|uri| requested.len() <= MAX_URIS && check(server, caller, uri).is_ok()).cloned().collect()
}

/// Sends updates until the client leaves, its token expires or the server closes.
pub async fn listen(
    server: &McpServer,
    caller: &Caller,
    context: SubscriptionContext,
    mut updates: Receiver<Update>,
) -> Outcome<()> {
    let _slot = server.subscription_slots.take(caller)?;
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
        () = server.stream_deadline(caller) => {}
    }
    Ok(())
}

/// The subscriptions of one older client.
#[derive(Default)]
pub struct SessionSubscriptions(Mutex<Option<Forwarder>>);

/// The task that sends a session its updates. It starts with the first subscription.
struct Forwarder {
    uris: Arc<Mutex<HashSet<String>>>,
    _task: AbortOnDropHandle<()>,
    _slot: Slot,
}

impl SessionSubscriptions {
    pub fn add(&self, server: &McpServer, caller: &Caller, uri: String, peer: Peer<RoleServer>) -> Outcome<()> {
        check(server, caller, &uri)?;
        let mut forwarder = lock(&self.0);
        let forwarder = match &mut *forwarder {
            Some(forwarder) => forwarder,
            none => none.insert(Forwarder::start(server, caller, peer)?),
        };
        let mut uris = lock(&forwarder.uris);
        if uris.len() >= MAX_URIS {
            let refusal = format!("A session can subscribe to at most {MAX_URIS} resources");
            return Err(HandlerError::invalid_params(refusal));
        }
        uris.insert(uri);
        Ok(())
    }

    pub fn remove(&self, uri: &str) {
        if let Some(forwarder) = &*lock(&self.0) {
            lock(&forwarder.uris).remove(uri);
        }
    }
}

impl Forwarder {
    fn start(server: &McpServer, caller: &Caller, peer: Peer<RoleServer>) -> Outcome<Self> {
        let slot = server.subscription_slots.take(caller)?;
        let uris = Arc::<Mutex<HashSet<String>>>::default();
        let (subscribed, mut updates) = (uris.clone(), server.updates.0.subscribe());
        let task = tokio::spawn(async move {
            while let Some(update) = updates::next(&mut updates).await {
                let changed = affected(&lock(&subscribed), &update);
                for uri in changed {
                    let _ = peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await;
                }
            }
        });
        Ok(Self { uris, _task: AbortOnDropHandle::new(task), _slot: slot })
    }
}

fn affected(uris: &HashSet<String>, update: &Update) -> Vec<String> {
    match &update.uri {
        Some(uri) => uris.get(&**uri).into_iter().cloned().collect(),
        None => uris.iter().cloned().collect(),
    }
}
