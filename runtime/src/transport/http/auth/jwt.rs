//! Checks JWT access tokens.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation};
use serde_json::{Map, Value, json};

use super::issuer::{Issuer, KeySet};
use super::token::{Rejection, TokenDigest};
use crate::api::caller::Caller;
use crate::api::error::BoxError;
use crate::sync::lock;
use crate::transport::http::settings::Settings;

/// The clock difference that `exp` and `nbf` tolerate.
const LEEWAY_SECONDS: u64 = 5;
const MAX_REMEMBERED_TOKENS: usize = 4096;

pub struct JwtVerifier {
    issuer: Arc<Issuer>,
    audience: String,
}

impl JwtVerifier {
    pub fn new(settings: &Settings) -> Result<Option<Self>, BoxError> {
        let Some(issuer) = &settings.oauth_issuer else { return Ok(None) };
        let audience =
            settings.oauth_audience.as_ref().or(settings.public_url.as_ref()).ok_or("OAuth needs --public-url")?;
        Ok(Some(Self { issuer: Issuer::new(issuer, settings.oauth_jwks_url.as_deref())?, audience: audience.clone() }))
    }

    pub async fn verify(&self, token: &str, digest: TokenDigest) -> Result<Arc<Caller>, Rejection> {
        let cached = self.issuer.cached().await;
        let remembered = cached.as_ref().and_then(|keys| lock(&keys.verified).get(&digest).cloned());
        if let Some(caller) = remembered.filter(|caller| caller.expires > Some(SystemTime::now())) {
            return Ok(caller);
        }
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| Rejection::Invalid("the token is not a signed JWT"))?;
        // With a shared-secret algorithm, anyone who knows the public key could sign.
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) || header.crit.is_some() {
            return Err(Rejection::Invalid("the token's algorithm is not accepted"));
        }
        let keys = match cached.filter(|keys| candidates(keys, &header).next().is_some()) {
            Some(keys) => keys,
            None => self.issuer.refresh().await.ok_or(Rejection::IssuerUnavailable)?,
        };
        let mut verdict = Err("the issuer has no such key");
        for key in candidates(&keys, &header) {
            verdict = verdict.or_else(|_| self.claims(token, &header, key));
        }
        let caller = Arc::new(verdict.and_then(caller).map_err(Rejection::Invalid)?);
        let mut verified = lock(&keys.verified);
        if verified.len() >= MAX_REMEMBERED_TOKENS {
            verified.clear();
        }
        verified.insert(digest, caller.clone());
        Ok(caller)
    }

    fn claims(&self, token: &str, header: &Header, key: &Jwk) -> Result<Map<String, Value>, &'static str> {
        if key.common.key_algorithm.is_some_and(|algorithm| json!(algorithm) != json!(header.alg)) {
            return Err("the token's algorithm is not that of its key");
        }
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.issuer.url]);
        validation.set_audience(&[&self.audience]);
        (validation.leeway, validation.validate_nbf) = (LEEWAY_SECONDS, true);
        let decoded = DecodingKey::from_jwk(key).and_then(|key| jsonwebtoken::decode(token, &key, &validation));
        decoded.map(|token| token.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => "the token has expired",
            ErrorKind::ImmatureSignature => "the token is not valid yet",
            ErrorKind::InvalidIssuer => "the token is from another issuer",
            ErrorKind::InvalidAudience => "the token is for another audience",
            ErrorKind::MissingRequiredClaim(_) => "the token lacks exp, iss or aud",
            _ => "the token's signature or form is wrong",
        })
    }
}

fn candidates<'a>(keys: &'a KeySet, header: &'a Header) -> impl Iterator<Item = &'a Jwk> {
    keys.keys.iter().filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
}

fn caller(claims: Map<String, Value>) -> Result<Caller, &'static str> {
    let subject = claims.get("sub").and_then(Value::as_str).filter(|subject| !subject.is_empty());
    let scopes: Vec<&str> = match claims.get("scope").or(claims.get("scp")) {
        Some(Value::String(scopes)) => scopes.split_whitespace().collect(),
        Some(Value::Array(scopes)) => scopes.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    let mut caller = Caller::new(format!("oauth:{}", subject.ok_or("the token names no subject")?), scopes);
    let expires =
        claims.get("exp").and_then(Value::as_f64).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    caller.expires = expires.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
    caller.claims = claims;
    Ok(caller)
}
