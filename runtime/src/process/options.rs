//! A server's settings. Each is a flag and an environment variable; a secret is never a flag.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Parser, ValueEnum};
use tracing_subscriber::filter::Targets;

use crate::api::caller::Caller;
use crate::api::error::BoxError;
use crate::transport::http;

/// A server's settings, from flags and from `MCP_*` variables.
///
/// ```
/// # use mcpgen_runtime::Options;
/// let options = Options::from_flags(["--read-only", "--page-size", "50"])?;
/// assert!(options.read_only);
/// # Ok::<(), mcpgen_runtime::BoxError>(())
/// ```
#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8080
    #[arg(long, env = "MCP_HTTP", value_name = "ADDR")]
    pub http: Option<String>,
    /// The only scopes that the local user has, with commas between them [default: all]
    #[arg(long, env = "MCP_SCOPES", value_delimiter = ',', global = true)]
    pub scopes: Option<Vec<String>>,
    /// Serve only the tools that are declared read-only
    #[arg(long, env = "MCP_READ_ONLY", value_parser = BoolishValueParser::new(), global = true)]
    pub read_only: bool,
    /// A level, or levels by target such as `warn,audit=off`; audit lines stay on at any level but `off`
    #[arg(long, env = "MCP_LOG", default_value = "info", value_name = "FILTER", global = true)]
    pub log: Targets,
    /// How the log is written
    #[arg(long, env = "MCP_LOG_FORMAT", default_value = "text", value_name = "FORMAT", global = true)]
    pub log_format: LogFormat,

    /// Static bearer tokens, one `NAME TOKEN SCOPE…` a line; or set MCP_TOKENS to the lines
    #[arg(long, env = "MCP_TOKENS_FILE", value_name = "FILE", help_heading = "Access over HTTP")]
    pub tokens_file: Option<PathBuf>,
    /// Accept JWTs from this OAuth issuer (needs the `oauth` feature and --public-url)
    #[arg(
        long,
        env = "MCP_OAUTH_ISSUER",
        value_name = "URL",
        requires = "public_url",
        help_heading = "Access over HTTP"
    )]
    pub oauth_issuer: Option<String>,
    /// The issuer's keys [default: from its metadata]
    #[arg(
        long,
        env = "MCP_OAUTH_JWKS_URL",
        value_name = "URL",
        requires = "oauth_issuer",
        help_heading = "Access over HTTP"
    )]
    pub oauth_jwks_url: Option<String>,
    /// The audience that JWTs must name [default: --public-url]
    #[arg(
        long,
        env = "MCP_OAUTH_AUDIENCE",
        value_name = "AUD",
        requires = "oauth_issuer",
        help_heading = "Access over HTTP"
    )]
    pub oauth_audience: Option<String>,
    /// The endpoint as clients reach it, such as `https://mcp.example.com/mcp`
    #[arg(long, env = "MCP_PUBLIC_URL", value_name = "URL", help_heading = "Access over HTTP")]
    pub public_url: Option<String>,
    /// Further Host headers to accept
    #[arg(long, env = "MCP_ALLOW_HOST", value_name = "HOST", value_delimiter = ',', help_heading = "Access over HTTP")]
    pub allow_host: Vec<String>,
    /// Further Origin headers to accept
    #[arg(
        long,
        env = "MCP_ALLOW_ORIGIN",
        value_name = "ORIGIN",
        value_delimiter = ',',
        help_heading = "Access over HTTP"
    )]
    pub allow_origin: Vec<String>,
    /// Listen beyond loopback although anyone who can connect may then call
    #[arg(long, env = "MCP_ALLOW_UNAUTHENTICATED_NETWORK_ACCESS", value_parser = BoolishValueParser::new(), help_heading = "Access over HTTP")]
    pub allow_unauthenticated_network_access: bool,

    /// The largest HTTP body or stdio line
    #[arg(long, env = "MCP_MAX_REQUEST_BYTES", default_value = "4194304", value_name = "N", help_heading = "Limits")]
    pub max_request_bytes: NonZeroUsize,
    /// Calls in flight at once, and separately open subscriptions
    #[arg(long, env = "MCP_MAX_IN_FLIGHT", default_value = "1024", value_name = "N", help_heading = "Limits")]
    pub max_in_flight: NonZeroUsize,
    /// HTTP connections at once; others wait to be accepted
    #[arg(long, env = "MCP_MAX_CONNECTIONS", default_value = "4096", value_name = "N", help_heading = "Limits")]
    pub max_connections: NonZeroUsize,
    /// HTTP sessions of clients older than 2026-07-28
    #[arg(long, env = "MCP_MAX_SESSIONS", default_value = "1000", value_name = "N", help_heading = "Limits")]
    pub max_sessions: NonZeroUsize,
    /// How long such a session may be idle
    #[arg(long, env = "MCP_SESSION_TIMEOUT", default_value = "1800", value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub session_timeout: Duration,
    /// How long a client may take to send a request's headers, and again its body
    #[arg(long, env = "MCP_READ_TIMEOUT", default_value = "10", value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub read_timeout: Duration,
    /// Entries in one page of a list
    #[arg(long, env = "MCP_PAGE_SIZE", default_value = "500", value_name = "N", help_heading = "Limits")]
    pub page_size: NonZeroUsize,

    /// Share rate limits and resource updates through Redis or Valkey (needs the `redis` feature)
    #[arg(long, env = "MCP_REDIS", value_name = "URL", hide_env_values = true, help_heading = "Deployment")]
    pub redis: Option<String>,
    /// Keys that sign request state, one a line, the first in use; or set MCP_SIGNING_KEYS
    #[arg(long, env = "MCP_SIGNING_KEYS_FILE", value_name = "FILE", help_heading = "Deployment")]
    pub signing_keys_file: Option<PathBuf>,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, env = "MCP_METRICS", value_name = "ADDR", help_heading = "Deployment")]
    pub metrics: Option<String>,
    /// After SIGTERM, how long to go on accepting while /readyz fails
    #[arg(long, env = "MCP_DRAIN_DELAY", default_value = "0", value_name = "SECONDS", value_parser = seconds, help_heading = "Deployment")]
    pub drain_delay: Duration,
    /// After that, how long calls in flight have to finish
    #[arg(long, env = "MCP_DRAIN_TIMEOUT", default_value = "30", value_name = "SECONDS", value_parser = seconds, help_heading = "Deployment")]
    pub drain_timeout: Duration,
}

/// How the log is written.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum LogFormat {
    /// Lines for a person
    Text,
    /// One object a line
    Json,
}

impl Options {
    /// Options from `flags` and the environment, for a program that has a command line of its own.
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self, BoxError> {
        Ok(Self::try_parse_from(std::iter::once("server").chain(flags))?)
    }

    pub(crate) fn local_scopes(&self) -> Option<impl Iterator<Item = &str>> {
        Some(self.scopes.as_ref()?.iter().flat_map(|scopes| scopes.split_whitespace()))
    }

    pub(crate) fn local_caller(&self) -> Caller {
        self.local_scopes().map_or_else(Caller::local, |scopes| Caller::new("local", scopes))
    }

    pub(crate) fn http_settings(&self) -> Result<http::Settings, BoxError> {
        Ok(http::Settings {
            public_url: self.public_url.clone(),
            allow_host: self.allow_host.clone(),
            allow_origin: self.allow_origin.clone(),
            allow_unauthenticated_network_access: self.allow_unauthenticated_network_access,
            static_tokens: secret(self.tokens_file.as_ref(), "MCP_TOKENS")?,
            oauth_issuer: self.oauth_issuer.clone(),
            oauth_jwks_url: self.oauth_jwks_url.clone(),
            oauth_audience: self.oauth_audience.clone(),
            max_request_bytes: self.max_request_bytes.get(),
            max_connections: self.max_connections.get(),
            max_sessions: self.max_sessions.get(),
            session_timeout: self.session_timeout,
            read_timeout: self.read_timeout,
            drain_delay: self.drain_delay,
            drain_timeout: self.drain_timeout,
        })
    }

    pub(crate) fn signing_keys(&self) -> Result<Option<String>, BoxError> {
        secret(self.signing_keys_file.as_ref(), "MCP_SIGNING_KEYS")
    }
}

fn secret(file: Option<&PathBuf>, variable: &str) -> Result<Option<String>, BoxError> {
    let Some(file) = file else {
        return Ok(std::env::var_os(variable).map(|value| value.to_string_lossy().into_owned()));
    };
    let text = std::fs::read_to_string(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.0..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "expected a number of seconds".into())
}
