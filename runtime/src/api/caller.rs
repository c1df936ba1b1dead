//! Who is calling.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::SystemTime;

use serde_json::{Map, Value};

/// The identity and the scopes of whoever made a call.
///
/// ```
/// # use mcpgen_runtime::Caller;
/// let ann = Caller::new("ann", ["read"]);
/// assert!(ann.has_scope("read") && !ann.has_scope("write"));
/// ```
#[derive(Clone, Debug)]
pub struct Caller {
    id: String,
    /// `None` grants every scope.
    scopes: Option<BTreeSet<String>>,
    pub(crate) claims: Map<String, Value>,
    pub(crate) expires: Option<SystemTime>,
    /// Tells anonymous callers apart, for rate limits.
    pub(crate) address: Option<IpAddr>,
}

impl Caller {
    /// A caller who has only `scopes`, for tests.
    pub fn new(id: impl Into<String>, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::with(id.into(), Some(scopes.into_iter().map(Into::into).collect()))
    }

    /// The person at this machine, who has every scope.
    pub fn local() -> Self {
        Self::with("local".into(), None)
    }

    fn with(id: String, scopes: Option<BTreeSet<String>>) -> Self {
        Self { id, scopes, claims: Map::new(), expires: None, address: None }
    }

    /// An HTTP caller of a server that has no authentication.
    pub(crate) fn anonymous(address: Option<IpAddr>) -> Self {
        // One IPv6 subscriber holds a whole /64.
        let address = address.map(|address| match address.to_canonical() {
            IpAddr::V6(v6) => IpAddr::V6((v6.to_bits() >> 64 << 64).into()),
            v4 => v4,
        });
        Self { address, ..Self::new("anonymous", [""; 0]) }
    }

    /// `local`, `anonymous`, `token:NAME` for a static token, or `oauth:SUBJECT` for a JWT.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether the caller was granted `scope`.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.as_ref().is_none_or(|scopes| scopes.contains(scope))
    }

    /// The verified claims of the caller's JWT; empty for other callers.
    pub fn claims(&self) -> &Map<String, Value> {
        &self.claims
    }

    pub(crate) fn is_authenticated(&self) -> bool {
        self.id.contains(':')
    }

    pub(crate) fn has_all_scopes(&self, scopes: &[String]) -> bool {
        scopes.iter().all(|scope| self.has_scope(scope))
    }
}
