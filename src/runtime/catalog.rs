//! Finds declarations, and decides which of them a caller can see.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rmcp::ErrorData;
use serde_json::{Value, json};

use crate::runtime::caller::Caller;
use crate::runtime::declaration::Kind;
use crate::runtime::entry::Entry;
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::route::Served;
use crate::runtime::sanitize::visible;
use crate::runtime::text::{closest, shorten};

const MAX_URI_BYTES: usize = 8192;

/// A resource or template, with the variables that a URI gives it or the reason why it gives none.
pub type Located<'a> = (&'a Arc<Served>, Result<Value, String>);

#[derive(Default)]
struct Shelf {
    in_order: Vec<Arc<Served>>,
    /// By name for tools and prompts, by address for resources and templates.
    by_key: HashMap<String, Arc<Served>>,
}

pub struct Catalog {
    shelves: [Shelf; 4],
    /// Every scope that a declaration needs.
    pub scopes: BTreeSet<String>,
}

impl Catalog {
    pub fn new(routes: Vec<Served>, read_only: bool) -> Self {
        let mut catalog = Self { shelves: Default::default(), scopes: BTreeSet::new() };
        for served in routes.into_iter().map(Arc::new) {
            let declaration = &served.entry.declaration;
            if read_only && declaration.kind == Kind::Tool && !declaration.read_only {
                continue;
            }
            let key = if declaration.address.is_empty() { &declaration.name } else { &declaration.address };
            catalog.scopes.extend(declaration.policy.scopes.iter().cloned());
            let shelf = &mut catalog.shelves[declaration.kind as usize];
            shelf.by_key.insert(key.clone(), served.clone());
            shelf.in_order.push(served);
        }
        catalog
    }

    pub fn all(&self, kind: Kind) -> &[Arc<Served>] {
        &self.shelves[kind as usize].in_order
    }

    pub fn get(&self, kind: Kind, key: &str) -> Option<&Arc<Served>> {
        self.shelves[kind as usize].by_key.get(key)
    }

    /// What `uri` names, whoever asks: a resource, or else the first template that takes it.
    pub fn locate(&self, uri: &str) -> Option<Located<'_>> {
        if let Some(resource) = self.get(Kind::Resource, uri) {
            return Some((resource, Ok(json!({}))));
        }
        if uri.len() > MAX_URI_BYTES {
            return None;
        }
        self.all(Kind::Template)
            .iter()
            .find_map(|served| Some((served, served.entry.template.as_ref()?.matches(uri)?.map(Value::Object))))
    }

    /// A declaration that the caller may not use looks like one that does not exist.
    pub fn find(&self, kind: Kind, key: &str, caller: &Caller) -> Result<&Arc<Served>, HandlerError> {
        let found = self.get(kind, key).filter(|served| is_visible(served, caller));
        found.ok_or_else(|| {
            let known = self.all(kind).iter().filter(|served| is_visible(served, caller));
            let likely = closest(key, known.map(|served| served.entry.declaration.name.as_str()));
            let hint = likely.map_or(String::new(), |likely| format!("; did you mean `{likely}`?"));
            HandlerError::invalid_params(format!("Unknown {}: {}{hint}", kind.name(), shorten(key, 128)))
        })
    }

    pub fn find_resource(&self, uri: &str, caller: &Caller) -> Result<(&Arc<Served>, Value), HandlerError> {
        // Percent-encoding must not carry a URI past a scoped declaration to a wider one behind it.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let evades = decoded != uri && self.locate(&decoded).is_some_and(|(served, _)| !is_visible(served, caller));
        match self.locate(uri).filter(|(served, _)| is_visible(served, caller) && !evades) {
            Some((served, Ok(variables))) => Ok((served, variables)),
            Some((_, Err(reason))) => Err(HandlerError::invalid_params(format!("Invalid URI: {reason}"))),
            None => Err(no_such_resource(uri)),
        }
    }

    /// One page of a list, and the cursor of the next.
    pub fn page(
        &self,
        kind: Kind,
        caller: &Caller,
        cursor: Option<&str>,
        size: usize,
    ) -> Result<(Vec<&Entry>, Option<String>), ErrorData> {
        let visible: Vec<_> = self.all(kind).iter().filter(|served| is_visible(served, caller)).collect();
        let start = cursor.map_or(Some(0), |cursor| cursor.parse().ok().filter(|start| *start < visible.len()));
        let start = start.ok_or_else(|| ErrorData::invalid_params("Invalid cursor", None))?;
        let end = visible.len().min(start.saturating_add(size));
        let entries = visible[start..end].iter().map(|served| &served.entry);
        Ok((entries.collect(), (end < visible.len()).then(|| end.to_string())))
    }
}

pub fn no_such_resource(uri: &str) -> HandlerError {
    Failure::Protocol(ErrorData::resource_not_found(
        "Resource not found",
        Some(json!({ "uri": visible(&shorten(uri, 512)) })),
    ))
    .into()
}

fn is_visible(served: &Served, caller: &Caller) -> bool {
    caller.has_all(&served.entry.declaration.policy.scopes)
}
