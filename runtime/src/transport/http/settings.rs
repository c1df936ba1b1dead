//! The options that concern HTTP. `Options` documents each of them.

use std::time::Duration;

pub struct Settings {
    pub public_url: Option<String>,
    pub allow_host: Vec<String>,
    pub allow_origin: Vec<String>,
    pub allow_unauthenticated_network_access: bool,
    /// Lines of `NAME TOKEN SCOPE…`.
    pub static_tokens: Option<String>,
    pub oauth_issuer: Option<String>,
    #[cfg_attr(not(feature = "oauth"), expect(dead_code))]
    pub oauth_jwks_url: Option<String>,
    #[cfg_attr(not(feature = "oauth"), expect(dead_code))]
    pub oauth_audience: Option<String>,
    pub max_request_bytes: usize,
    pub max_connections: usize,
    pub max_sessions: usize,
    pub session_timeout: Duration,
    pub read_timeout: Duration,
    pub drain_delay: Duration,
    pub drain_timeout: Duration,
}
