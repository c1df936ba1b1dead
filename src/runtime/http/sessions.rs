//! The sessions of clients older than 2026-07-28: bounded in number, and each tied to its caller.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::http::HeaderMap;
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

use crate::runtime::caller::Caller;
use crate::runtime::context::lock;
use crate::runtime::options::Options;

const HEADER: &str = "mcp-session-id";

struct Session {
    owner: (String, Option<IpAddr>),
    last_used: Instant,
}

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    known: Mutex<HashMap<Arc<str>, Session>>,
    limit: usize,
}

impl Sessions {
    pub fn new(options: &Options) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(options.session_timeout);
        Self { manager: Arc::new(manager), known: Mutex::default(), limit: options.max_sessions.get() }
    }

    /// Whether the request names no session, or one that `caller` opened.
    pub fn may_use(&self, request: &HeaderMap, caller: &Caller) -> bool {
        request.get_all(HEADER).iter().all(|id| {
            let mut known = lock(&self.known);
            let own =
                id.to_str().ok().and_then(|id| known.get_mut(id)).filter(|session| session.owner.0 == caller.id());
            own.map(|session| session.last_used = Instant::now()).is_some()
        })
    }

    /// Records the session that a response opens, and closes another if there are too many.
    pub async fn adopt(&self, response: &HeaderMap, caller: &Caller) {
        let Some(id) = response.get(HEADER).and_then(|id| id.to_str().ok()) else { return };
        let session = Session { owner: (caller.id().to_owned(), caller.address), last_used: Instant::now() };
        let live = self.manager.sessions.read().await;
        let evicted = {
            let mut known = lock(&self.known);
            known.entry(id.into()).or_insert(session);
            if known.len() > self.limit {
                known.retain(|id, _| live.contains_key(id));
            }
            (known.len() > self.limit).then(|| evict(&mut known)).flatten()
        };
        drop(live);
        if let Some(evicted) = evicted {
            // It fails only if the session has just ended by itself.
            let _ = self.manager.close_session(&evicted).await;
        }
    }
}

/// Takes the stalest session of whoever holds the most, so that one caller cannot push out the others.
fn evict(known: &mut HashMap<Arc<str>, Session>) -> Option<Arc<str>> {
    let mut held = HashMap::<_, usize>::new();
    for session in known.values() {
        *held.entry(&session.owner).or_default() += 1;
    }
    let (id, _) =
        known.iter().max_by_key(|(_, session)| (held[&session.owner], std::cmp::Reverse(session.last_used)))?;
    known.remove_entry(&id.clone()).map(|(id, _)| id)
}
