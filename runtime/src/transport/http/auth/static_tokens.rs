//! Bearer tokens that the operator lists.

use std::collections::HashMap;
use std::sync::Arc;

use super::token::{TokenDigest, token_digest};
use crate::api::caller::Caller;
use crate::api::error::BoxError;

const MIN_TOKEN_LENGTH: usize = 16;

/// Reads lines of `NAME TOKEN SCOPE…`, separated by newlines or `;`. Errors never quote a line.
pub fn parse(lines: &str) -> Result<HashMap<TokenDigest, Arc<Caller>>, BoxError> {
    let mut callers = HashMap::new();
    let lines = lines.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(|line| line.split(';'));
    for (line, number) in lines.filter(|line| !line.trim().is_empty()).zip(1..) {
        let mut words = line.split_whitespace();
        let (Some(name), Some(token)) = (words.next(), words.next().filter(|token| token.len() >= MIN_TOKEN_LENGTH))
        else {
            let form = format!("`NAME TOKEN SCOPE…`, with a TOKEN of at least {MIN_TOKEN_LENGTH} characters");
            return Err(format!("token {number} must be {form}").into());
        };
        let caller = Caller::new(format!("token:{name}"), words.flat_map(|scopes| scopes.split(',')));
        if callers.insert(token_digest(token), Arc::new(caller)).is_some() {
            return Err(format!("token {number} repeats an earlier one").into());
        }
    }
    if callers.is_empty() { Err("static tokens are configured, but there are none".into()) } else { Ok(callers) }
}
