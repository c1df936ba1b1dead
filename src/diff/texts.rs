//! Changes to the words inside a schema.

use std::collections::{BTreeSet, HashSet};

use mcpgen_runtime::schema::document::Document;
use mcpgen_runtime::schema::walk::subschemas;
use serde_json::Value;

use super::{Changes, Class};
use crate::spec::expand::ANNOTATIONS;

pub(super) fn compare(role: &str, old: &Document, new: &Document, changes: &mut Changes) {
    let mut walk = Walk { old, new, seen: HashSet::new(), shown: HashSet::new(), changes };
    walk.compare(old.nodes[0].schema, new.nodes[0].schema, role);
    // Where the schema was also rearranged, a new text has no old one at its place.
    let (known, shown) = (descriptions(old), walk.shown);
    for text in descriptions(new).difference(&known).filter(|text| !shown.contains(*text)) {
        changes.compare(Class::Routing, &format!("a description in the {role}"), &Value::Null, text);
    }
}

fn descriptions<'a>(document: &Document<'a>) -> BTreeSet<&'a str> {
    document.nodes.iter().filter_map(|node| node.schema["description"].as_str()).collect()
}

struct Walk<'a, 'r, 'c> {
    old: &'a Document<'a>,
    new: &'a Document<'a>,
    seen: HashSet<(*const Value, *const Value)>,
    shown: HashSet<&'a str>,
    changes: &'r mut Changes<'c>,
}

impl<'a> Walk<'a, '_, '_> {
    fn compare(&mut self, old: &'a Value, new: &'a Value, path: &str) {
        if !self.seen.insert((old, new)) {
            return;
        }
        let (old, new) = (with_targets(self.old, old), with_targets(self.new, new));
        for keyword in ANNOTATIONS.into_iter().chain(["x-mcp-header"]) {
            let find =
                |schemas: &[&'a Value]| schemas.iter().find_map(|schema| schema.get(keyword)).unwrap_or(&Value::Null);
            let class = if keyword == "x-mcp-header" { Class::Privilege } else { Class::Routing };
            self.changes.compare(class, &format!("{path}: {keyword}"), find(&old), find(&new));
            self.shown.extend(find(&new).as_str());
        }
        let inside = |schemas: &[&'a Value]| -> indexmap::IndexMap<_, _> {
            schemas.iter().flat_map(|schema| subschemas(schema)).collect()
        };
        let (old, new) = (inside(&old), inside(&new));
        for (step, after) in
            new.iter().filter(|(step, _)| !step.starts_with("/$defs/") && !step.starts_with("/definitions/"))
        {
            if let Some(before) = old.get(step) {
                let step = if step == "/items" { "/*" } else { step.strip_prefix("/properties").unwrap_or(step) };
                self.compare(before, after, &format!("{path}{step}"));
            } else if step.starts_with("/properties/") {
                // A new property is reported as that, with whatever words it has.
                let inner = with_targets(self.new, after).into_iter().flat_map(|schema| Document::new(schema).nodes);
                self.shown.extend(inner.filter_map(|node| node.schema["description"].as_str()));
            }
        }
    }
}

/// `schema`, and what its chain of references leads to.
fn with_targets<'a>(document: &Document<'a>, schema: &'a Value) -> Vec<&'a Value> {
    std::iter::successors(Some(schema), |schema| document.target(schema)).collect()
}
