//! Inlines the shared schemas and files that a schema refers to, because hosts reject such references.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use mcpgen_runtime::schema::resolver::Resolver;
use mcpgen_runtime::schema::walk::{child_pointer, pointer_keys, subschemas};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::folder::{Folder, beside};
use super::limits;
use super::parse::parse;
use super::tree::{Spot, Tree};
use crate::diagnostic::{Diagnostics, Source};

/// Keywords that describe a schema without narrowing it.
pub const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment"];

/// Keywords that mean the same beside a `$ref` as inside its target.
const INDEPENDENT: [&str; 14] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

/// A schema that stands once and is used by reference.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shared {
    /// Its file and pointer.
    pub key: String,
    pub name: String,
    /// Whether it is an entry of the spec's `schemas`.
    pub declared: bool,
}

/// A schema as it is published, with the way back to the text that it came from.
#[derive(Clone)]
pub struct Expanded {
    pub schema: Value,
    origins: HashMap<String, Spot>,
    /// By pointer.
    pub shared: HashMap<String, Shared>,
}

impl Expanded {
    /// Where the value at `pointer` was written.
    pub fn spot(&self, pointer: &str) -> Spot {
        let mut known = pointer;
        while !self.origins.contains_key(known) {
            known = known.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
        self.origins[known].join(&pointer[known.len()..])
    }
}

pub struct Expander<'a> {
    folder: &'a Folder,
    spec: Spot,
    /// `None` for a file that could not be parsed.
    trees: HashMap<String, Option<Rc<Tree>>>,
    /// Every file that the spec brought in, by its path from the spec's folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Whether another file refers back to the spec by its name.
    pub names_itself: bool,
    copied: usize,
}

/// The state of one schema's expansion.
struct Run<'r> {
    expanded: Expanded,
    /// The keys of the references that are being inlined.
    open: Vec<String>,
    /// Recursive schemas, which go to `$defs` under the given name.
    recursive: indexmap::IndexMap<String, (String, Spot)>,
    own: &'r Value,
    own_resolver: Resolver<'r>,
    findings: &'r mut Diagnostics,
}

impl<'a> Expander<'a> {
    pub fn new(folder: &'a Folder, spec: Spot) -> Self {
        let trees = HashMap::from([(spec.tree.file.clone(), Some(spec.tree.clone()))]);
        Self { folder, spec, trees, files: BTreeMap::new(), names_itself: false, copied: 0 }
    }

    pub fn read(&mut self, file: &str) -> anyhow::Result<&[u8]> {
        if !self.files.contains_key(file) {
            self.files.insert(file.to_owned(), self.folder.read_confined(file)?);
        }
        Ok(&self.files[file])
    }

    /// Expands `schema`, whose parts were written at `origins`. The first of these is its root.
    pub fn expand(&mut self, schema: &Value, origins: Vec<(String, Spot)>, findings: &mut Diagnostics) -> Expanded {
        let expanded = Expanded { schema: Value::Null, origins: origins.into_iter().collect(), shared: HashMap::new() };
        let mut run = Run {
            expanded,
            open: Vec::new(),
            recursive: Default::default(),
            own: schema,
            own_resolver: Resolver::new(schema),
            findings,
        };
        let mut result = schema.clone();
        self.inline(&mut run, schema, &mut result, "");
        let mut done = 0;
        while let Some((_, (name, target))) = run.recursive.get_index(done) {
            let (name, target) = (name.clone(), target.clone());
            let definition = self.copy(&mut run, &target, &child_pointer("/$defs", &name));
            if let Some(Value::Object(definitions)) =
                result.as_object_mut().map(|root| root.entry("$defs").or_insert(json!({})))
            {
                definitions.insert(name, definition);
            }
            done += 1;
        }
        if weigh(&result).1 > limits::DEPTH {
            run.fail(
                "limit",
                "",
                format!("with its references inlined, this schema nests deeper than {} levels", limits::DEPTH),
            );
            result = json!({ "type": "object" });
        }
        Expanded { schema: result, ..run.expanded }
    }

    /// Rewrites `out`, which is a copy of `schema` and will stand at `pointer`.
    fn inline(&mut self, run: &mut Run, schema: &Value, out: &mut Value, pointer: &str) {
        for (step, inner) in subschemas(schema) {
            if let Some(inner_out) = out.pointer_mut(&step) {
                self.inline(run, inner, inner_out, &format!("{pointer}{step}"));
            }
        }
        let (Some(reference), Value::Object(siblings)) = (schema.get("$ref").and_then(Value::as_str), &mut *out) else {
            return;
        };
        let is_own = run.open.is_empty() && !reference.starts_with("#/schemas/");
        if reference.contains("://json-schema.org/") || is_own && run.own_resolver.resolve(pointer, reference).is_some()
        {
            return;
        }
        siblings.shift_remove("$ref");
        let Some(target) = self.resolve(run, reference, pointer) else { return };
        let shared = self.identify(&target);
        if run.open.contains(&shared.key) || run.recursive.contains_key(&shared.key) {
            let name = run.definition_name(shared, target);
            siblings.insert("$ref".into(), format!("#/$defs/{name}").into());
            return;
        }
        let siblings = std::mem::take(siblings);
        *out = self.merge(run, &target, siblings, pointer);
    }

    /// The target of a `$ref` together with the keywords that stood beside it.
    fn merge(&mut self, run: &mut Run, target: &Spot, mut siblings: Map<String, Value>, pointer: &str) -> Value {
        let own = run.expanded.spot(pointer);
        let fits_inside = |(keyword, value): (&String, &Value)| {
            let free = target.value().get(keyword).is_none() && INDEPENDENT.contains(&&**keyword);
            let describes = ANNOTATIONS.contains(&&**keyword) || keyword.starts_with("x-") || keyword == "$schema";
            target.value().is_object() && (free || describes || keyword == "type" && target.value()[keyword] == *value)
        };
        if !siblings.iter().all(fits_inside) {
            let at = siblings.get("allOf").and_then(Value::as_array).map_or(0, Vec::len);
            let copy = self.copy(run, target, &format!("{pointer}/allOf/{at}"));
            if let (true, Some(kind)) = (pointer.is_empty(), copy.get("type")) {
                siblings.entry("type").or_insert(kind.clone());
            }
            siblings
                .entry("allOf")
                .or_insert(json!([]))
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.push(copy.clone()));
            return siblings.into();
        }
        let mut copy = self.copy(run, target, pointer);
        // These can narrow the Rust type, which is then no longer the shared one.
        let is_tuple = copy.get("prefixItems").is_some() || copy["items"].is_array();
        if siblings.contains_key("minimum")
            || siblings.contains_key("exclusiveMinimum")
            || is_tuple && siblings.contains_key("maxItems")
        {
            run.expanded.shared.remove(pointer);
        }
        for (keyword, value) in siblings {
            run.expanded.origins.insert(child_pointer(pointer, &keyword), own.child(&keyword));
            match copy.get(&keyword) {
                // The target was itself a reference, to a schema with the same constraint: both hold.
                Some(_) if INDEPENDENT.contains(&&*keyword) => {
                    copy["allOf"] = with(copy.get("allOf"), json!({ keyword: value }))
                }
                _ if copy.is_object() => copy[keyword] = value,
                _ => {}
            }
        }
        copy
    }

    fn copy(&mut self, run: &mut Run, target: &Spot, pointer: &str) -> Value {
        if self.copied > limits::COPIED_BYTES {
            return json!({});
        }
        let mut schema = target.value().clone();
        if let Value::Object(keywords) = &mut schema {
            // Whatever these served is inlined too, and a copy of an `$id` would be a second one.
            let serves_references = |keyword: &str| ["$defs", "definitions", "$id", "$anchor"].contains(&keyword);
            keywords.retain(|keyword, _| !serves_references(keyword) && (keyword != "$schema" || pointer.is_empty()));
        }
        self.copied += weigh(&schema).0;
        if self.copied > limits::COPIED_BYTES {
            run.fail(
                "limit",
                pointer,
                format!("references expand to more than the limit of {} MiB", limits::COPIED_BYTES >> 20),
            );
            return json!({});
        }
        if run.open.len() > limits::DEPTH || pointer.matches('/').count() > limits::DEPTH {
            run.fail("limit", pointer, format!("references nest deeper than the limit of {} levels", limits::DEPTH));
            self.copied = usize::MAX;
            return json!({});
        }
        let shared = self.identify(target);
        run.expanded.origins.insert(pointer.to_owned(), target.clone());
        run.open.push(shared.key.clone());
        let mut out = schema.clone();
        self.inline(run, &schema, &mut out, pointer);
        run.open.pop();
        if !run.expanded.shared.get(pointer).is_some_and(|inner| inner.declared || !shared.declared) {
            run.expanded.shared.insert(pointer.to_owned(), shared);
        }
        out
    }

    fn identify(&self, target: &Spot) -> Shared {
        let file = &target.tree.file;
        let in_spec = *file == self.spec.tree.file;
        let stem = || file.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default().to_owned();
        Shared {
            key: format!("{}#{}", if in_spec { "" } else { file }, target.pointer),
            name: pointer_keys(&target.pointer).last().unwrap_or_else(stem),
            declared: in_spec && target.pointer.strip_prefix("/schemas/").is_some_and(|name| !name.contains('/')),
        }
    }

    fn resolve(&mut self, run: &mut Run, reference: &str, pointer: &str) -> Option<Spot> {
        let holder = run.expanded.spot(pointer);
        let place = holder.child("$ref").place();
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if address.contains(':') || address.starts_with("//") {
            let finding = run.findings.error(
                "remote-ref",
                place,
                format!("`{reference}` is not a relative file, and mcpgen never uses the network"),
            );
            finding.help("save the schema beside the spec, and refer to that file");
            return None;
        }
        let tree = match address {
            "" => holder.tree.clone(),
            _ => self.tree(&beside(&holder.tree.file, &decoded(address)), run.findings).unwrap_or_else(|error| {
                run.findings.error("dangling-ref", place.clone(), format!("{error:#}"));
                None
            })?,
        };
        let is_shared_schema = decoded(fragment).starts_with("/schemas/");
        let mut document = Spot::root(tree);
        if Rc::ptr_eq(&document.tree, &self.spec.tree) && !is_shared_schema {
            // Each schema in the spec is a document of its own, so inside a shared schema `#` is that schema.
            let shared = holder.pointer.strip_prefix("/schemas/").and_then(|rest| rest.split('/').next());
            document = shared.map_or_else(|| run.expanded.spot(""), |name| document.join(&format!("/schemas/{name}")));
        }
        let from = holder.pointer.strip_prefix(&document.pointer).filter(|_| address.is_empty() && !is_shared_schema);
        let resolver = Resolver::new(document.value());
        let find =
            |fragment: &str| Some(document.join(&resolver.resolve(from.unwrap_or_default(), &format!("#{fragment}"))?));
        let target = find(fragment);
        if target.is_none() {
            let (parent, name) = fragment.rsplit_once('/').unwrap_or_default();
            let parent = find(parent);
            let known = parent.iter().filter_map(|parent| parent.value().as_object()).flat_map(Map::keys);
            let finding = run.findings.error("dangling-ref", place, format!("`{reference}` leads to no schema"));
            finding.suggest(&decoded(name), known.map(String::as_str));
        }
        target
    }

    fn tree(&mut self, file: &str, findings: &mut Diagnostics) -> anyhow::Result<Option<Rc<Tree>>> {
        self.names_itself |= file == self.spec.tree.file;
        if !self.trees.contains_key(file) {
            let text = super::folder::decode(self.read(file)?)
                .map_err(|error| error.context(format!("cannot read {file}")))?;
            let tree = parse(file, Source::new(self.folder.label(file), text), findings);
            self.trees.insert(file.to_owned(), tree.map(Rc::new));
        }
        Ok(self.trees[file].clone())
    }
}

impl Run<'_> {
    fn fail(&mut self, code: &'static str, pointer: &str, message: String) {
        self.findings.error(code, self.expanded.spot(pointer).place(), message);
    }

    fn definition_name(&mut self, shared: Shared, target: Spot) -> String {
        let mut name = shared.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_taken = |name: &str| {
            self.own["$defs"].get(name).is_some()
                || self.recursive.iter().any(|(key, (used, _))| used == name && *key != shared.key)
        };
        while is_taken(&name) {
            name.push('_');
        }
        self.recursive.entry(shared.key).or_insert((name, target)).0.clone()
    }
}

fn with(list: Option<&Value>, item: Value) -> Value {
    list.and_then(Value::as_array).into_iter().flatten().cloned().chain([item]).collect()
}

/// A value's size in bytes, roughly, and its depth.
fn weigh(value: &Value) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), (inner_size, inner_depth): (usize, usize)| {
        (size + inner_size, depth.max(inner_depth + 1))
    };
    let alone = (limits::VALUE_BYTES + value.as_str().map_or(0, str::len), 1);
    match value {
        Value::Array(items) => items.iter().map(weigh).fold(alone, add),
        Value::Object(entries) => {
            entries.iter().fold(alone, |(size, depth), (key, entry)| add((size + key.len(), depth), weigh(entry)))
        }
        _ => alone,
    }
}
