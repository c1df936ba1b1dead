//! Finds the schema that a `$ref` names inside one JSON document. Servers and the generator both use it.

use std::cell::OnceCell;
use std::collections::HashMap;

use jsonschema::{Draft, uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::validator::dialect;
use super::walk::subschemas;

/// The URI of a document that has no `$id`.
const DEFAULT_BASE: &str = "mcpgen://schema/root";

pub struct Resolver<'a> {
    root: &'a Value,
    draft: Draft,
    /// The pointer of each `$id` and anchor, by its URI. Most references do not need it.
    identifiers: OnceCell<HashMap<String, String>>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Value) -> Self {
        // A draft-04 file is read in the dialect of the schema that uses it, where `id` is no keyword.
        let draft = Some(dialect(root)).filter(|draft| *draft != Draft::Draft4).unwrap_or(Draft::Draft202012);
        Self { root, draft, identifiers: OnceCell::new() }
    }

    /// The pointer of the schema that `reference` names, when it stands in the schema at the pointer `from`.
    pub fn resolve(&self, from: &str, reference: &str) -> Option<String> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        let (own_pointer, own_uri) = self.resource_around(from);
        let uri = if address.is_empty() { own_uri } else { join(&own_uri, address)? };
        let pointer = match &*fragment {
            anchor if !anchor.is_empty() && !anchor.starts_with('/') => {
                self.identifiers().get(&format!("{uri}#{anchor}"))?.clone()
            }
            steps if address.is_empty() => format!("{own_pointer}{steps}"),
            steps => format!("{}{steps}", self.identifiers().get(&uri)?),
        };
        self.root.pointer(&pointer).is_some_and(|found| found.is_object() || found.is_boolean()).then_some(pointer)
    }

    /// The pointer and the URI of the nearest schema with an `$id` at or above `pointer`, or else of the root.
    fn resource_around<'p>(&self, pointer: &'p str) -> (&'p str, String) {
        let ancestors = pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer]);
        ancestors.fold(("", DEFAULT_BASE.to_owned()), |(outer, base), ancestor| {
            match self.root.pointer(ancestor).and_then(|schema| self.own_uri(schema, &base)) {
                Some(uri) => (ancestor, uri),
                None => (outer, base),
            }
        })
    }

    fn own_uri(&self, schema: &Value, base: &str) -> Option<String> {
        let id = self.draft.id_of(schema).filter(|id| !id.starts_with('#'))?;
        join(base, id.trim_end_matches('#'))
    }

    fn identifiers(&self) -> &HashMap<String, String> {
        self.identifiers.get_or_init(|| {
            let mut found = HashMap::from([(DEFAULT_BASE.to_owned(), String::new())]);
            self.gather_identifiers(self.root, "", DEFAULT_BASE, &mut found);
            found
        })
    }

    fn gather_identifiers(&self, schema: &Value, pointer: &str, outer_base: &str, found: &mut HashMap<String, String>) {
        let own_uri = self.own_uri(schema, outer_base);
        found.extend(own_uri.clone().map(|uri| (uri, pointer.to_owned())));
        let base = own_uri.as_deref().unwrap_or(outer_base);
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        let anchors = [text("$anchor"), text("$dynamicAnchor"), text("$id").and_then(|id| id.strip_prefix('#'))];
        found.extend(anchors.into_iter().flatten().map(|anchor| (format!("{base}#{anchor}"), pointer.to_owned())));
        for (step, inner) in subschemas(schema) {
            self.gather_identifiers(inner, &format!("{pointer}{step}"), base, found);
        }
    }
}

fn join(base: &str, reference: &str) -> Option<String> {
    let base = uri::from_str(base).ok()?;
    Some(uri::resolve_against(&base.borrow(), reference).ok()?.as_str().to_owned())
}
