//! The form of a declaration that sign-offs fingerprint.
//!
//! Users keep these fingerprints in reviews.toml, so the form is a stored format and is written out
//! here key by key. Only what clients are told is taken as it stands, because MCP fixes its form. A new
//! key must be left out wherever it has its default value, or it would void every sign-off.

use mcpgen_runtime::catalog::{Cache, Fixed, FixedMessage, Policy, Rate};
use mcpgen_runtime::schema::UnknownArguments;
use serde_json::{Value, json};

use crate::model::{Item, Model};

/// All of the spec that bears on one declaration, as reviews.toml format 1 has it.
pub fn format_1(model: &Model, item: &Item) -> Value {
    let declaration = &item.declaration;
    without_nulls(json!({
        "published": declaration.listing,
        "input": declaration.parameters,
        "policy": policy(&declaration.policy),
        "subscribe": declaration.subscribe.then_some(true),
        "content": item.fixed().map(content),
        "allow": (!item.allow.is_empty()).then_some(&item.allow),
        "instructions": model.identity.instructions,
    }))
}

fn policy(policy: &Policy) -> Value {
    // Naming every field makes the compiler ask how a new one is to be signed.
    let Policy {
        rate_limit: Rate { calls, seconds },
        timeout_ms,
        max_output_bytes,
        scopes,
        confirm,
        cache: Cache { ttl_ms, public },
        coerce,
        unknown_arguments,
        sanitize,
        blocking,
    } = policy;
    let mut scopes = scopes.clone();
    scopes.sort();
    let mut signed = json!({
        "rateLimit": { "calls": calls, "seconds": seconds },
        "timeoutMs": timeout_ms,
        "maxOutputBytes": max_output_bytes,
        "scopes": scopes,
        "confirm": confirm,
        "cache": { "ttlMs": ttl_ms, "public": public },
        "coerce": coerce,
        "unknownArguments": match unknown_arguments {
            UnknownArguments::Refuse => "refuse",
            UnknownArguments::Ignore => "ignore",
        },
        "sanitize": sanitize,
    });
    if *blocking {
        signed["blocking"] = true.into();
    }
    signed
}

fn content(fixed: &Fixed) -> Value {
    let message = |FixedMessage { role, template, embeds }: &FixedMessage| json!({ "role": role, "template": template, "embeds": embeds });
    match fixed {
        Fixed::Text(text) => json!({ "text": text }),
        Fixed::Blob(blob) => json!({ "blob": blob }),
        Fixed::Messages(messages) => json!({ "messages": messages.iter().map(message).collect::<Vec<_>>() }),
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(entries) = object.as_object_mut() {
        entries.retain(|_, entry| !entry.is_null());
    }
    object
}
