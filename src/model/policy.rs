//! Reads `policy`, with the spec's defaults beneath a declaration's own.

use mcpgen_runtime::catalog::{Policy, Rate};
use mcpgen_runtime::schema::UnknownArguments;

use crate::diagnostic::Diagnostics;
use crate::spec::format;
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

const TIME_UNITS: [(&str, u64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const MAX_DURATION_MS: u64 = 365 * 86_400_000;

/// `base` with each key of `written` in place of its own.
pub fn overlay(base: &Policy, written: Option<&format::Policy>, spot: &Spot, findings: &mut Diagnostics) -> Policy {
    let mut policy = base.clone();
    let Some(written) = written else { return policy };
    let mut fail = |pointer: &str, what: &str, help: &str| {
        let spot = spot.join(pointer);
        findings.error("invalid-policy", spot.place(), format!("{} is not {what}", spot.value())).help(help);
    };
    let time_help = "write a number and a unit, such as `500ms`, `30s`, `5m` or `1h`, up to a year";
    match written.rate_limit.as_deref().map(rate) {
        Some(Some(rate)) => policy.rate_limit = rate,
        Some(None) => {
            fail("/rateLimit", "a rate", "write a count from 1 and `second`, `minute` or `hour`, such as `60/minute`")
        }
        None => {}
    }
    match written.timeout.as_deref().map(milliseconds) {
        Some(Some(timeout @ 1..)) => policy.timeout_ms = timeout,
        Some(_) => fail("/timeout", "a time limit", time_help),
        None => {}
    }
    if let Some(cache) = &written.cache {
        match cache.ttl.as_deref().map(milliseconds) {
            Some(Some(ttl)) => policy.cache.ttl_ms = ttl,
            Some(None) => fail("/cache/ttl", "a time", time_help),
            None => {}
        }
        policy.cache.public = cache.scope.map_or(base.cache.public, |scope| scope == format::CacheScope::Public);
    }
    if let Some(scopes) = &written.scopes {
        // RFC 6749's scope-token, less the comma that separates scopes in `--scopes`.
        let is_token = |scope: &str| {
            !scope.is_empty() && scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\,".contains(&byte))
        };
        for (index, _) in scopes.iter().enumerate().filter(|(_, scope)| !is_token(scope) && *scope != MISSING) {
            fail(
                &format!("/scopes/{index}"),
                "a scope",
                "a scope is printable ASCII with no space, comma, quote or backslash",
            );
        }
        policy.scopes.clone_from(scopes);
    }
    policy.max_output_bytes = written.max_output_bytes.or(base.max_output_bytes);
    policy.confirm = written.confirm.unwrap_or(base.confirm);
    policy.coerce = written.coerce.unwrap_or(base.coerce);
    policy.sanitize = written.sanitize.unwrap_or(base.sanitize);
    policy.blocking = written.blocking.unwrap_or(base.blocking);
    policy.unknown_arguments = match written.unknown_arguments {
        Some(format::UnknownArguments::Refuse) => UnknownArguments::Refuse,
        Some(format::UnknownArguments::Ignore) => UnknownArguments::Ignore,
        None => base.unknown_arguments,
    };
    policy
}

fn rate(text: &str) -> Option<Rate> {
    let (calls, unit) = text.split_once('/')?;
    let (_, seconds) = Rate::UNITS.into_iter().find(|(name, _)| *name == unit.trim())?;
    Some(Rate { calls: calls.trim().parse().ok().filter(|calls| *calls > 0)?, seconds })
}

fn milliseconds(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.trim().parse().ok().filter(|number| *number >= 0.0)?;
    let (_, scale) = TIME_UNITS.into_iter().find(|(name, _)| *name == unit || (unit.is_empty() && number == 0.0))?;
    Some((number * scale as f64).round() as u64).filter(|total| *total <= MAX_DURATION_MS)
}

/// A time as the spec would spell it.
pub fn duration_in_words(milliseconds: u64) -> String {
    let (unit, scale) = TIME_UNITS
        .into_iter()
        .find(|(_, scale)| milliseconds > 0 && milliseconds.is_multiple_of(*scale))
        .unwrap_or(("s", 1));
    format!("{}{unit}", milliseconds / scale)
}
