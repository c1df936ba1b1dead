//! Bearer tokens, and the 401 and 403 answers of MCP's authorization spec.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::{PATH, absolute_url, typed};
use crate::runtime::audit::Audit;
use crate::runtime::caller::Caller;
use crate::runtime::declaration::Kind;
use crate::runtime::engine::Engine;
use crate::runtime::error::BoxError;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const MIN_TOKEN_LENGTH: usize = 16;

/// Tokens are looked up by digest, so that the time taken says nothing about a secret.
pub type TokenDigest = [u8; 32];

pub enum Rejection {
    Invalid(&'static str),
    #[cfg(feature = "oauth")]
    IssuerUnavailable,
}

pub struct Auth {
    /// Whether any way to authenticate is configured.
    pub required: bool,
    tokens: HashMap<TokenDigest, Arc<Caller>>,
    #[cfg(feature = "oauth")]
    oauth: Option<super::oauth::Verifier>,
    metadata: Option<Metadata>,
}

/// RFC 9728's protected resource metadata.
struct Metadata {
    url: String,
    path: String,
    document: String,
}

impl Auth {
    pub fn new(engine: &Engine) -> Result<Self, BoxError> {
        let options = &engine.options;
        if options.oauth_issuer.is_some() && !cfg!(feature = "oauth") {
            return Err("--oauth-issuer needs a build with `--features oauth`".into());
        }
        let tokens = options.tokens()?.map(|lines| static_tokens(&lines)).transpose()?;
        Ok(Self {
            required: tokens.is_some() || options.oauth_issuer.is_some(),
            tokens: tokens.unwrap_or_default(),
            #[cfg(feature = "oauth")]
            oauth: super::oauth::Verifier::new(options)?,
            metadata: Metadata::new(engine)?,
        })
    }

    pub fn add_metadata(&self, router: Router) -> Router {
        let Some(Metadata { path, document, .. }) = &self.metadata else { return router };
        let paths =
            std::collections::BTreeSet::from([WELL_KNOWN.to_owned(), format!("{WELL_KNOWN}{PATH}"), path.clone()]);
        paths.iter().fold(router, |router, path| {
            let document = document.clone();
            router.route(path, get(async move || typed("application/json", document)))
        })
    }

    pub async fn identify(&self, headers: &HeaderMap, peer: Option<IpAddr>) -> Result<Arc<Caller>, Response> {
        if !self.required {
            return Ok(Arc::new(Caller::anonymous(peer)));
        }
        let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let verdict = match credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, token)) => self.verify(token.trim()).await,
            None => return Err(self.refusal(StatusCode::UNAUTHORIZED, &[])),
        };
        verdict.map_err(|rejection| match rejection {
            Rejection::Invalid(reason) => {
                tracing::info!(target: "audit", address = peer.map(tracing::field::display), outcome = "unauthorized", reason);
                self.refusal(StatusCode::UNAUTHORIZED, &[("error", "invalid_token"), ("error_description", reason)])
            }
            #[cfg(feature = "oauth")]
            Rejection::IssuerUnavailable => {
                let text = "The token cannot be checked because its issuer is unavailable";
                (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "5")], text).into_response()
            }
        })
    }

    async fn verify(&self, token: &str) -> Result<Arc<Caller>, Rejection> {
        let digest: TokenDigest = Sha256::digest(token).into();
        if let Some(caller) = self.tokens.get(&digest) {
            return Ok(caller.clone());
        }
        #[cfg(feature = "oauth")]
        if let Some(oauth) = &self.oauth {
            return oauth.verify(token, digest).await;
        }
        Err(Rejection::Invalid("the token is not known"))
    }

    /// The 403 that names the scopes which the request in `body` needs, if `caller` lacks any.
    ///
    /// This only lets a client step up. The engine enforces scopes by itself, on every transport.
    pub fn challenge(&self, engine: &Engine, caller: &Caller, body: &[u8]) -> Option<Response> {
        if !self.required || engine.catalog.scopes.iter().all(|scope| caller.has_scope(scope)) {
            return None;
        }
        let Addressed { method, params } = Addressed::read(body)?;
        let params = Target::deserialize(params?).ok()?;
        let catalog = &engine.catalog;
        let served = match &*method {
            "tools/call" => catalog.get(Kind::Tool, &params.name)?,
            "prompts/get" => catalog.get(Kind::Prompt, &params.name)?,
            "resources/read" | "resources/subscribe" => catalog.locate(&params.uri)?.0,
            _ => return None,
        };
        let declaration = &served.entry.declaration;
        if caller.has_all(&declaration.policy.scopes) {
            return None;
        }
        let mut audit = Audit::begin(caller, &method, None, engine.metrics.as_ref());
        (audit.name, audit.outcome) = (Some(declaration.name.as_str()), "forbidden");
        let needed = declaration.policy.scopes.join(" ");
        Some(self.refusal(StatusCode::FORBIDDEN, &[("error", "insufficient_scope"), ("scope", &needed)]))
    }

    fn refusal(&self, status: StatusCode, details: &[(&str, &str)]) -> Response {
        let discovery =
            self.metadata.as_ref().map_or(("realm", "mcp"), |metadata| ("resource_metadata", &metadata.url));
        let parameters: Vec<_> =
            details.iter().chain([&discovery]).map(|(name, value)| format!("{name}=\"{value}\"")).collect();
        let challenge = format!("Bearer {}", parameters.join(", "));
        (status, [(header::WWW_AUTHENTICATE, challenge)], status.canonical_reason().unwrap_or_default()).into_response()
    }
}

/// As much of a request as HTTP's own guards need.
#[derive(Deserialize)]
pub struct Addressed<'a> {
    #[serde(borrow)]
    pub method: Cow<'a, str>,
    params: Option<&'a RawValue>,
}

impl<'a> Addressed<'a> {
    pub fn read(body: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(body).ok()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    name: String,
    uri: String,
}

impl Metadata {
    fn new(engine: &Engine) -> Result<Option<Self>, BoxError> {
        let (Some(issuer), Some(resource)) = (&engine.options.oauth_issuer, &engine.options.public_url) else {
            return Ok(None);
        };
        let (origin, path) = split_origin(resource)?;
        if path.contains(['{', '}', ':', '*']) {
            return Err("the path of --public-url cannot hold `{`, `}`, `:` or `*`".into());
        }
        let mut document = json!({
            "resource": resource,
            "resource_name": engine.config.server_info.name,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        if !engine.catalog.scopes.is_empty() {
            document["scopes_supported"] = json!(engine.catalog.scopes);
        }
        let path = format!("{WELL_KNOWN}{path}");
        Ok(Some(Self { url: format!("{origin}{path}"), path, document: document.to_string() }))
    }
}

/// A URL's origin and its path, between which a well-known name goes.
pub fn split_origin(url: &str) -> Result<(String, String), BoxError> {
    let url = absolute_url(url)?;
    let origin =
        format!("{}://{}", url.scheme_str().unwrap_or_default(), url.authority().map_or("", |host| host.as_str()));
    Ok((origin, url.path().trim_end_matches('/').to_owned()))
}

/// Lines of `NAME TOKEN SCOPE…`, separated by newlines or `;`. Errors never quote a line.
fn static_tokens(lines: &str) -> Result<HashMap<TokenDigest, Arc<Caller>>, BoxError> {
    let mut tokens = HashMap::new();
    let lines = lines.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(|line| line.split(';'));
    for (line, number) in lines.filter(|line| !line.trim().is_empty()).zip(1..) {
        let mut words = line.split_whitespace();
        let (Some(name), Some(token)) = (words.next(), words.next().filter(|token| token.len() >= MIN_TOKEN_LENGTH))
        else {
            return Err(format!(
                "token {number} must be `NAME TOKEN SCOPE…`, with a TOKEN of at least {MIN_TOKEN_LENGTH} characters"
            )
            .into());
        };
        if tokens
            .insert(
                Sha256::digest(token).into(),
                Arc::new(Caller::new(format!("token:{name}"), words.flat_map(|scopes| scopes.split(',')))),
            )
            .is_some()
        {
            return Err(format!("token {number} repeats an earlier one").into());
        }
    }
    if tokens.is_empty() { Err("static tokens are configured, but there are none".into()) } else { Ok(tokens) }
}
