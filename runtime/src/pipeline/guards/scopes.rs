//! Finds what a request names among the declarations that the caller's scopes let them see.
//!
//! A declaration that the caller may not use looks like one that does not exist.

use std::sync::Arc;

use rmcp::ErrorData;
use serde_json::{Value, json};

use crate::api::caller::Caller;
use crate::api::error::{Failure, HandlerError, Outcome};
use crate::catalog::{Catalog, Entry, Kind};
use crate::pipeline::invocation::{Input, Target};
use crate::text::sanitize::escape_hidden;
use crate::text::{closest, shorten};

pub fn is_visible(entry: &Entry, caller: &Caller) -> bool {
    caller.has_all_scopes(&entry.declaration.policy.scopes)
}

pub fn visible<'a>(catalog: &'a Catalog, caller: &Caller, kind: Kind) -> impl Iterator<Item = &'a Arc<Entry>> {
    catalog.all(kind).iter().filter(|entry| is_visible(entry, caller))
}

pub fn find<'a>(catalog: &'a Catalog, caller: &Caller, target: Target) -> Outcome<(&'a Arc<Entry>, Input<Value>)> {
    let (kind, key, input) = match target {
        Target::Tool { name, arguments } => (Kind::Tool, name, Input::Arguments(arguments)),
        Target::Prompt { name, arguments } => (Kind::Prompt, name, Input::Arguments(arguments)),
        Target::Completion { kind, key, partial } => (kind, key, Input::Completion(Arc::new(partial))),
        Target::Resource { uri } => {
            let (entry, variables) = find_resource(catalog, caller, uri)?;
            return Ok((entry, Input::Arguments(variables)));
        }
    };
    if let Some(entry) = catalog.get(kind, key).filter(|entry| is_visible(entry, caller)) {
        return Ok((entry, input));
    }
    let likely = closest(key, visible(catalog, caller, kind).map(|entry| entry.declaration.name()));
    let hint = likely.map_or(String::new(), |likely| format!("; did you mean `{likely}`?"));
    Err(HandlerError::invalid_params(format!("Unknown {}: {}{hint}", kind.name(), shorten(key, 128))))
}

/// The resource or template at `uri`, with the variables that `uri` gives it.
pub fn find_resource<'a>(catalog: &'a Catalog, caller: &Caller, uri: &str) -> Outcome<(&'a Arc<Entry>, Value)> {
    // Percent-encoding must not carry a URI past a scoped declaration to a wider one behind it.
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let evades = decoded != uri && catalog.locate(&decoded).is_some_and(|found| !is_visible(found.entry, caller));
    let found = catalog.locate(uri).filter(|found| is_visible(found.entry, caller) && !evades);
    let found = found.ok_or_else(|| no_such_resource(uri))?;
    let variables = found.variables.map_err(|reason| HandlerError::invalid_params(format!("Invalid URI: {reason}")))?;
    Ok((found.entry, variables))
}

pub fn no_such_resource(uri: &str) -> HandlerError {
    let data = json!({ "uri": escape_hidden(&shorten(uri, 512)) });
    Failure::Protocol(ErrorData::resource_not_found("Resource not found", Some(data))).into()
}
