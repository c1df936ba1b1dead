//! What all kinds of bearer token have in common.

use sha2::{Digest, Sha256};

/// Tokens are looked up by digest, so that the time taken says nothing about a secret.
pub type TokenDigest = [u8; 32];

pub fn token_digest(token: &str) -> TokenDigest {
    Sha256::digest(token).into()
}

pub enum Rejection {
    /// Holds the reason, which the client may read.
    Invalid(&'static str),
    #[cfg(feature = "oauth")]
    IssuerUnavailable,
}
