//! Finds out who is calling, and gives the 401 and 403 answers of MCP's authorization spec.

#[cfg(feature = "oauth")]
mod issuer;
#[cfg(feature = "oauth")]
mod jwt;
mod metadata;
mod static_tokens;
mod token;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};

use self::metadata::Metadata;
use self::token::{Rejection, TokenDigest, token_digest};
use super::responses::Refusal;
use super::settings::Settings;
use crate::api::caller::Caller;
use crate::api::error::BoxError;
use crate::protocol::McpServer;

pub struct Auth {
    /// Whether any way to authenticate is configured.
    pub is_required: bool,
    static_tokens: HashMap<TokenDigest, Arc<Caller>>,
    #[cfg(feature = "oauth")]
    jwt_verifier: Option<jwt::JwtVerifier>,
    metadata: Option<Metadata>,
}

impl Auth {
    pub fn new(server: &McpServer, settings: &Settings) -> Result<Self, BoxError> {
        if settings.oauth_issuer.is_some() && !cfg!(feature = "oauth") {
            return Err("--oauth-issuer needs a build with `--features oauth`".into());
        }
        Ok(Self {
            is_required: settings.static_tokens.is_some() || settings.oauth_issuer.is_some(),
            static_tokens: settings.static_tokens.as_deref().map(static_tokens::parse).transpose()?.unwrap_or_default(),
            #[cfg(feature = "oauth")]
            jwt_verifier: jwt::JwtVerifier::new(settings)?,
            metadata: Metadata::new(server, settings)?,
        })
    }

    pub fn add_metadata_routes(&self, router: Router) -> Router {
        self.metadata.iter().fold(router, |router, metadata| metadata.add_routes(router))
    }

    pub async fn identify(&self, headers: &HeaderMap, address: Option<IpAddr>) -> Result<Arc<Caller>, Refusal> {
        if !self.is_required {
            return Ok(Arc::new(Caller::anonymous(address)));
        }
        let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(self.challenge(StatusCode::UNAUTHORIZED, "a bearer token is required", &[]));
        };
        self.verify(token.trim()).await.map_err(|rejection| match rejection {
            Rejection::Invalid(reason) => {
                let address = address.map(tracing::field::display);
                tracing::info!(target: "audit", address, outcome = "unauthorized", reason);
                let details = [("error", "invalid_token"), ("error_description", reason)];
                self.challenge(StatusCode::UNAUTHORIZED, reason, &details)
            }
            #[cfg(feature = "oauth")]
            Rejection::IssuerUnavailable => {
                let reason = "the token cannot be checked because its issuer is unavailable";
                Refusal::text(StatusCode::SERVICE_UNAVAILABLE, reason).with_header(header::RETRY_AFTER, "5")
            }
        })
    }

    async fn verify(&self, token: &str) -> Result<Arc<Caller>, Rejection> {
        let digest = token_digest(token);
        if let Some(caller) = self.static_tokens.get(&digest) {
            return Ok(caller.clone());
        }
        #[cfg(feature = "oauth")]
        if let Some(verifier) = &self.jwt_verifier {
            return Box::pin(verifier.verify(token, digest)).await;
        }
        Err(Rejection::Invalid("the token is not known"))
    }

    pub fn insufficient_scope(&self, needed: &[String]) -> Refusal {
        let details = [("error", "insufficient_scope"), ("scope", &needed.join(" "))];
        self.challenge(StatusCode::FORBIDDEN, "the token lacks a scope", &details)
    }

    fn challenge(&self, status: StatusCode, reason: &str, details: &[(&str, &str)]) -> Refusal {
        let discovery =
            self.metadata.as_ref().map_or(("realm", "mcp"), |metadata| ("resource_metadata", &metadata.url));
        let parameters: Vec<_> =
            details.iter().chain([&discovery]).map(|(name, value)| format!("{name}=\"{value}\"")).collect();
        let challenge = format!("Bearer {}", parameters.join(", "));
        Refusal::text(status, reason).with_header(header::WWW_AUTHENTICATE, &challenge)
    }
}
