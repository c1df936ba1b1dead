//! What a change to a spec means for those who call the server.

mod inclusion;
mod keywords;
mod policy;
mod precedence;
mod schema;
mod texts;

use std::collections::HashMap;

use mcpgen_runtime::catalog::{Kind, Listing};
use mcpgen_runtime::text::shorten;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::model::{Item, Model};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// A call that worked may now fail, or get what its caller cannot read.
    Breaking,
    /// Annotations, scopes and guards.
    Privilege,
    /// Text that the model reads.
    Routing,
    Compatible,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub class: Class,
    /// `KIND:NAME`, or `server`.
    pub subject: String,
    pub message: String,
    /// Whether it counts as breaking only because that could not be ruled out.
    pub undecided: bool,
}

/// Takes the changes to one subject.
struct Changes<'a> {
    subject: String,
    all: &'a mut Vec<Change>,
}

impl Changes<'_> {
    fn add(&mut self, class: Class, message: impl Into<String>) -> &mut Change {
        self.all.push_mut(Change { class, subject: self.subject.clone(), message: message.into(), undecided: false })
    }

    /// Adds a change of `what`, if there is one.
    fn compare(&mut self, class: Class, what: &str, old: &impl Serialize, new: &impl Serialize) {
        let (old, new) = (&json!(old), &json!(new));
        if old != new {
            self.add(
                class,
                from_to(what, Some(old).filter(|old| !old.is_null()), Some(new).filter(|new| !new.is_null())),
            );
        }
    }
}

fn from_to(what: &str, old: Option<&Value>, new: Option<&Value>) -> String {
    let (old, new) = (old.map(Value::to_string), new.map(Value::to_string));
    // Two long texts are shown from shortly before where they part.
    let common =
        old.iter().zip(&new).flat_map(|(old, new)| old.chars().zip(new.chars())).take_while(|(a, b)| a == b).count();
    let show = |text: &str| match common.checked_sub(60) {
        Some(skipped @ 1..) => format!("…{}", shorten(&text.chars().skip(skipped).collect::<String>(), 200)),
        _ => shorten(text, 200).into_owned(),
    };
    match (old, new) {
        (Some(old), Some(new)) => format!("{what} changes from {} to {}", show(&old), show(&new)),
        (None, Some(new)) => format!("{what} is now {}", show(&new)),
        (old, None) => format!("{what} is no longer {}", show(&old.unwrap_or_default())),
    }
}

/// Every change from `old` to `new`, the gravest first.
pub fn compare(old: &Model, new: &Model) -> Vec<Change> {
    let mut all = Vec::new();
    server(old, new, &mut Changes { subject: "server".into(), all: &mut all });
    // A resource is known by its address, and everything else by its name.
    let key = |item: &Item| (item.kind(), item.declaration.key().to_owned());
    let mut unmatched: indexmap::IndexMap<_, &Item> = new.items.iter().map(|item| (key(item), item)).collect();
    let pairs: Vec<_> = old.items.iter().map(|before| (before, unmatched.swap_remove(&key(before)))).collect();
    let mut likenesses: HashMap<_, _> =
        unmatched.iter().flat_map(|(key, item)| likeness(item).map(move |like| (like, key.clone()))).collect();
    for (before, after) in pairs {
        let after =
            after.or_else(|| likeness(before).find_map(|like| unmatched.swap_remove(&likenesses.remove(&like)?)));
        let mut changes = Changes { subject: before.id(), all: &mut all };
        match after {
            Some(after) => declaration(before, after, &mut changes),
            None => {
                changes.add(Class::Breaking, "is removed");
            }
        }
    }
    for added in new.items.iter().filter(|item| unmatched.contains_key(&key(item))) {
        let mut changes = Changes { subject: added.id(), all: &mut all };
        changes.add(Class::Compatible, "is added");
        if added.kind() == Kind::Tool && !added.declaration.is_read_only() {
            changes.add(Class::Privilege, "is new, and does not claim to be read-only");
        }
    }
    precedence::compare(old, new, &mut all);
    all.sort_by_key(|change| change.class);
    all.dedup();
    all
}

/// What a declaration keeps when only its address or its name changes.
fn likeness(item: &Item) -> impl Iterator<Item = String> {
    let described = (!item.description().is_empty()).then(|| format!("{:?} {}", item.kind(), item.description()));
    std::iter::once(item.id()).chain(described)
}

fn server(old: &Model, new: &Model, changes: &mut Changes) {
    let (before, after) = (&old.identity.server_info, &new.identity.server_info);
    changes.compare(Class::Routing, "name", &before.name, &after.name);
    changes.compare(Class::Routing, "title", &before.title, &after.title);
    changes.compare(Class::Routing, "description", &before.description, &after.description);
    changes.compare(Class::Compatible, "icons", &before.icons, &after.icons);
    changes.compare(Class::Compatible, "websiteUrl", &before.website_url, &after.website_url);
    changes.compare(Class::Routing, "instructions", &old.identity.instructions, &new.identity.instructions);
    changes.compare(Class::Privilege, "the cache hint for lists", &old.identity.cache, &new.identity.cache);
}

fn listing(old: &Item, new: &Item, changes: &mut Changes) {
    let (before, after) = (&old.declaration.listing, &new.declaration.listing);
    let has_address = old.declaration.address().is_some();
    if before.name != after.name && !has_address {
        changes.add(
            Class::Breaking,
            format!("is renamed to `{}`, which voids calls and permission lists that name it", after.name),
        );
    }
    changes.compare(Class::Breaking, "uri", &before.uri, &after.uri);
    changes.compare(Class::Breaking, "uriTemplate", &before.uri_template, &after.uri_template);
    let class = if before.mime_type.is_some() { Class::Breaking } else { Class::Compatible };
    changes.compare(class, "mimeType", &before.mime_type, &after.mime_type);
    changes.compare(Class::Routing, "title", &before.title, &after.title);
    changes.compare(Class::Routing, "description", &before.description, &after.description);
    changes.compare(Class::Compatible, "icons", &before.icons, &after.icons);
    changes.compare(Class::Compatible, "_meta", &before.meta, &after.meta);
    changes.compare(Class::Compatible, "size", &before.size, &after.size);
    if has_address {
        changes.compare(Class::Routing, "name", &before.name, &after.name);
        changes.compare(Class::Routing, "annotations", &before.annotations, &after.annotations);
    }
    let titles = |listing: &Listing| -> Map<String, Value> {
        let arguments = listing.arguments.iter().flatten();
        arguments.filter_map(|argument| Some((argument.name.clone(), argument.title.clone()?.into()))).collect()
    };
    changes.compare(Class::Routing, "the arguments' titles", &titles(before), &titles(after));
}

fn declaration(old: &Item, new: &Item, changes: &mut Changes) {
    listing(old, new, changes);
    let (before, after) = (&old.declaration, &new.declaration);
    let class = if before.subscribe { Class::Breaking } else { Class::Compatible };
    changes.compare(class, "subscribe", &before.subscribe, &after.subscribe);
    changes.compare(Class::Compatible, "complete", &old.completes, &new.completes);
    if old.backing != new.backing {
        let text = |item: &Item| Some(Value::from(crate::model::describe::fixed(item))).filter(|_| !item.has_handler());
        changes.add(Class::Routing, from_to("the fixed content", text(old).as_ref(), text(new).as_ref()));
    }
    policy::compare(old, new, changes);
    schema::compare(old, new, changes);
}

/// The least version bump that `changes` call for, as semantic versioning has it.
pub fn bump(changes: &[Change]) -> &'static str {
    let has = |class| changes.iter().any(|change| change.class == class);
    match () {
        () if has(Class::Breaking) => "major",
        () if has(Class::Privilege) || has(Class::Compatible) => "minor",
        () if has(Class::Routing) => "patch",
        () => "none",
    }
}

/// `version` after `bump`, if it is a semantic version. Below 1.0.0 each bump moves one place right.
pub fn next_version(version: &str, bump: &str) -> Option<String> {
    let semver::Version { major, minor, patch, .. } = version.parse().ok()?;
    Some(match (bump, major) {
        ("major", 1..) => format!("{}.0.0", major.checked_add(1)?),
        ("major", 0) | ("minor", 1..) => format!("{major}.{}.0", minor.checked_add(1)?),
        ("none", _) => return None,
        _ => format!("{major}.{minor}.{}", patch.checked_add(1)?),
    })
}
