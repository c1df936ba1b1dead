//! Changes to a declaration's schemas. Narrowing an input breaks callers, and so does widening an output.

use std::collections::HashSet;

use mcpgen_runtime::schema::UnknownArguments;
use mcpgen_runtime::schema::document::Document;
use mcpgen_runtime::schema::shape::{Object, Objects, Shape, ShapeId, Shapes};
use mcpgen_runtime::schema::walk::child_pointer;
use serde_json::Value;

use super::inclusion::{Gap, Side, gaps};
use super::{Changes, Class, from_to, texts};
use crate::model::Item;

pub(super) fn compare(old: &Item, new: &Item, changes: &mut Changes) {
    let refuses_unknown = |item: &Item| item.declaration.policy.unknown_arguments == UnknownArguments::Refuse;
    one("input", (&old.input.schema, refuses_unknown(old)), (&new.input.schema, refuses_unknown(new)), changes);
    match (&old.output, &new.output) {
        // A generated type cannot hold a key that its schema does not know.
        (Some(old), Some(new)) => one("output", (&old.schema, true), (&new.schema, true), changes),
        (Some(_), None) => {
            changes.add(Class::Breaking, "no longer has structured output");
        }
        (None, Some(_)) => {
            changes.add(Class::Compatible, "now has structured output");
        }
        (None, None) => {}
    }
}

/// Each schema comes with whether values are known to hold no key that it does not know.
fn one(role: &str, old: (&Value, bool), new: (&Value, bool), changes: &mut Changes) {
    if old.0 == new.0 {
        return;
    }
    let reported = changes.all.len();
    let documents = (Document::new(old.0), Document::new(new.0));
    let (before, after) = (Side::new(&documents.0, old.1), Side::new(&documents.1, new.1));
    let mut keys =
        Keys { role, old: &before.shapes, new: &after.shapes, seen: HashSet::new(), moved: Vec::new(), changes };
    keys.compare(before.shapes.root(), after.shapes.root(), "");
    let moved = keys.moved;

    let narrowed = gaps(&before, &after).into_iter().map(|gap| (gap, true));
    let widened = gaps(&after, &before).into_iter().map(|gap| (gap, false));
    let (breaking, compatible): (Vec<_>, Vec<_>) =
        narrowed.chain(widened).partition(|(_, narrows)| *narrows == (role == "input"));
    let mut told = HashSet::new();
    for (gap, narrows) in breaking {
        let message = describe(role, &gap, narrows);
        if gap.undecided || !(moved.contains(&(gap.path.clone(), true)) && gap.keyword != "required") {
            let doubt = if gap.undecided { "; whether that breaks callers cannot be decided" } else { "" };
            changes.add(Class::Breaking, format!("{message}{doubt}")).undecided = gap.undecided;
        }
        told.insert(message);
    }
    for (gap, narrows) in compatible {
        let message = describe(role, &gap, narrows);
        if !moved.iter().any(|(path, _)| *path == gap.path) && told.insert(message.clone()) {
            changes.add(Class::Compatible, message);
        }
    }
    texts::compare(role, &documents.0, &documents.1, changes);
    if changes.all.len() == reported {
        changes.add(Class::Routing, format!("the {role} schema is written differently, and accepts the same values"));
    }
}

fn describe(role: &str, gap: &Gap, narrows: bool) -> String {
    let place = format!("{role}{}", gap.path);
    let (old, new) = if narrows { (&gap.inner, &gap.outer) } else { (&gap.outer, &gap.inner) };
    match (gap.keyword.as_str(), narrows, &gap.inner) {
        ("required", true, _) => format!("{place} is now required"),
        ("required", false, _) => format!("{place} is no longer required"),
        ("value", true, Some(value)) => format!("{place} can no longer be {value}"),
        ("value", false, Some(value)) => format!("{place} can now be {value}"),
        ("false", true, _) => format!("{place} is no longer allowed"),
        ("false", false, _) => format!("{place} is now allowed"),
        (keyword, ..) => from_to(&format!("{place}: {keyword}"), old.as_ref(), new.as_ref()),
    }
}

/// Finds the keys that come and go. JSON Schema alone would not mind a key that is no longer named,
/// but the server refuses or drops it.
struct Keys<'a, 'c> {
    role: &'a str,
    old: &'a Shapes,
    new: &'a Shapes,
    seen: HashSet<(ShapeId, ShapeId)>,
    /// The paths of keys that were added or removed, and whether that was reported as breaking.
    moved: Vec<(String, bool)>,
    changes: &'a mut Changes<'c>,
}

impl Keys<'_, '_> {
    fn compare(&mut self, old: ShapeId, new: ShapeId, path: &str) {
        if !self.seen.insert((old, new)) {
            return;
        }
        let (old, new) = (&self.old[old], &self.new[new]);
        if let Some((old, new)) = old.items.zip(new.items) {
            self.compare(old, new, &format!("{path}/*"));
        }
        if let (Objects::Tagged { tag, variants }, Objects::Tagged { tag: new_tag, variants: new_variants }) =
            (&old.objects, &new.objects)
            && tag == new_tag
        {
            let pairs = variants.iter().filter_map(|(name, old)| Some((old, new_variants.get(name)?)));
            return pairs.for_each(|(old, new)| self.objects(old, new, path));
        }
        for old in old.all_objects() {
            new.all_objects().into_iter().for_each(|new| self.objects(old, new, path));
        }
    }

    fn objects(&mut self, old: &Object, new: &Object, path: &str) {
        let is_input = self.role == "input";
        for (key, field) in &old.fields {
            let path = child_pointer(path, key);
            // Kept as a field, or for an input as one of any keys; and still able to hold something.
            let is_kept = |kept: &ShapeId| {
                let holds = |shape: &Shape| shape.null || shape.kind_count() > 0;
                (new.fields.contains_key(key) || is_input && new.takes_any_key())
                    && (holds(&self.new[*kept]) || !holds(&self.old[field.shape]))
            };
            match new.shape_of(key).filter(is_kept) {
                Some(kept) => self.compare(field.shape, kept, &path),
                None => self.report(Class::Breaking, path, "is removed"),
            }
        }
        for (key, field) in new.fields.iter().filter(|(key, _)| !old.fields.contains_key(*key)) {
            match old.shape_of(key) {
                Some(before) => self.compare(before, field.shape, &child_pointer(path, key)),
                // That it is required is reported with the constraints.
                None if is_input && field.required => self.moved.push((child_pointer(path, key), false)),
                None => self.report(Class::Compatible, child_pointer(path, key), "is added"),
            }
        }
        if let Some((old, new)) = old.rest.zip(new.rest) {
            self.compare(old, new, &format!("{path}/*"));
        }
        let keeps_others = new.takes_any_key()
            || (!old.takes_any_key()
                && old.other_keys.iter().all(|known| {
                    new.other_keys.contains(known)
                        || known["const"].as_str().is_some_and(|key| new.shape_of(key).is_some())
                }));
        if is_input && old.rest.is_some() && !keeps_others {
            self.report(
                Class::Breaking,
                format!("{path}/*"),
                "no longer takes every key that it took without naming it",
            );
        }
    }

    fn report(&mut self, class: Class, path: String, what: &str) {
        self.changes.add(class, format!("{}{path} {what}", self.role));
        self.moved.push((path, class == Class::Breaking));
    }
}
