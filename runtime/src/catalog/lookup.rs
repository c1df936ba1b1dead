//! Finds a declaration by its name or by a URI, whoever asks.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::declaration::Kind;
use super::entry::Entry;
use super::template_index::TemplateIndex;

const MAX_URI_BYTES: usize = 8192;

/// The declarations of one kind.
#[derive(Default)]
struct Entries {
    in_order: Vec<Arc<Entry>>,
    by_key: HashMap<String, Arc<Entry>>,
}

#[derive(Default)]
pub(crate) struct Catalog {
    by_kind: [Entries; Kind::ALL.len()],
    template_index: OnceLock<TemplateIndex>,
    /// Every scope that a declaration needs.
    pub scopes: BTreeSet<String>,
}

/// The resource or template that a URI names.
pub(crate) struct Located<'a> {
    pub entry: &'a Arc<Entry>,
    /// The variables in the URI, or the reason why they cannot be read.
    pub variables: Result<Value, String>,
}

impl Catalog {
    pub fn new(entries: impl Iterator<Item = Entry>) -> Self {
        let mut catalog = Self::default();
        for entry in entries.map(Arc::new) {
            let declaration = &entry.declaration;
            catalog.scopes.extend(declaration.policy.scopes.iter().cloned());
            let of_kind = &mut catalog.by_kind[declaration.kind as usize];
            of_kind.by_key.insert(declaration.key().to_owned(), entry.clone());
            of_kind.in_order.push(entry);
        }
        catalog
    }

    pub fn all(&self, kind: Kind) -> &[Arc<Entry>] {
        &self.by_kind[kind as usize].in_order
    }

    pub fn get(&self, kind: Kind, key: &str) -> Option<&Arc<Entry>> {
        self.by_kind[kind as usize].by_key.get(key)
    }

    /// The resource at `uri`, or else the first template that matches it.
    pub fn locate(&self, uri: &str) -> Option<Located<'_>> {
        if let Some(entry) = self.get(Kind::Resource, uri) {
            return Some(Located { entry, variables: Ok(json!({})) });
        }
        if uri.len() > MAX_URI_BYTES {
            return None;
        }
        let templates = self.all(Kind::Template);
        let index = self.template_index.get_or_init(|| {
            TemplateIndex::new(&templates.iter().filter_map(|entry| entry.template.as_ref()).collect::<Vec<_>>())
        });
        index.candidates(uri).into_iter().map(|position| &templates[position]).find_map(|entry| {
            Some(Located { entry, variables: entry.template.as_ref()?.matches(uri)?.map(Value::Object) })
        })
    }
}
