//! A declaration in words, for the documents that reviewers read.

use mcpgen_runtime::catalog::{Fixed, Kind};
use mcpgen_runtime::schema::UnknownArguments;
use mcpgen_runtime::schema::document::Document;
use mcpgen_runtime::schema::shape::{Numbers, Objects, Shape, ShapeId, Shapes, Strings};
use mcpgen_runtime::schema::walk::{one_or_many, subschemas};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Item, duration_in_words};

/// The tables stop here; the published JSON beside them is complete.
const MAX_ROWS: usize = 300;

#[derive(Serialize)]
pub struct Description {
    pub id: String,
    pub kind: &'static str,
    pub name: String,
    pub address: String,
    pub title: String,
    pub text: String,
    /// The effect that it claims, in a word or two.
    pub effect: &'static str,
    pub claims: Vec<String>,
    pub scopes: Vec<String>,
    pub confirm: bool,
    pub rate: String,
    pub timeout: String,
    pub guards: Vec<Pair>,
    /// The arguments and the output, where there are any.
    pub tables: Vec<Table>,
    pub fixed: String,
    pub waivers: Vec<Pair>,
    pub handlers: Vec<String>,
    pub published: String,
    /// A rough count: a token for every four bytes of JSON.
    pub tokens: usize,
}

#[derive(Serialize)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

#[derive(Serialize)]
pub struct Table {
    pub heading: &'static str,
    pub rows: Vec<Row>,
}

/// One property, at any depth.
#[derive(Serialize)]
pub struct Row {
    pub path: String,
    pub kinds: String,
    pub required: bool,
    pub constraints: String,
    pub description: String,
}

pub fn describe(item: &Item) -> Description {
    let declaration = &item.declaration;
    let published = json!(declaration.listing);
    let annotations = json!(item.annotations());
    let hints = annotations.as_object().into_iter().flatten();
    let tables = ["Argument", "Output"].into_iter().zip(item.schemas());
    let tables = tables.map(|(heading, expanded)| Table { heading, rows: rows(&expanded.schema) });
    Description {
        id: item.id(),
        kind: item.kind().name(),
        name: item.name().into(),
        address: item.address().into(),
        title: declaration.listing.title.clone().unwrap_or_default(),
        text: item.description().into(),
        effect: effect(item),
        claims: hints.map(|(name, value)| format!("{name}: {value}")).collect(),
        scopes: declaration.policy.scopes.clone(),
        confirm: declaration.policy.confirm,
        rate: declaration.policy.rate_limit.to_string(),
        timeout: duration_in_words(declaration.policy.timeout_ms),
        guards: guards(item).into_iter().map(|(name, value)| Pair { name: name.into(), value }).collect(),
        tables: tables.filter(|table| !table.rows.is_empty()).collect(),
        fixed: fixed(item),
        waivers: item.allow.iter().map(|(rule, reason)| Pair { name: rule.clone(), value: reason.clone() }).collect(),
        handlers: item.handler_paths(),
        published: format!("{published:#}"),
        tokens: published.to_string().len().div_ceil(4),
    }
}

fn effect(item: &Item) -> &'static str {
    match item.kind() {
        Kind::Tool if item.declaration.is_read_only() => "read-only",
        Kind::Tool if item.annotations().destructive_hint == Some(true) => "destructive",
        Kind::Tool if item.may_destroy() => "may destroy",
        Kind::Tool => "adds",
        _ if item.has_handler() => "reads",
        _ => "fixed",
    }
}

/// The policy in force, by its key in the spec.
pub fn guards(item: &Item) -> Vec<(&'static str, String)> {
    let policy = &item.declaration.policy;
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
    let mut guards = vec![
        ("scopes", or_none(policy.scopes.join(" "))),
        ("confirm", policy.confirm.to_string()),
        ("rateLimit", policy.rate_limit.to_string()),
        ("timeout", duration_in_words(policy.timeout_ms)),
        ("maxOutputBytes", or_none(policy.max_output_bytes.map(|limit| limit.to_string()).unwrap_or_default())),
    ];
    let unknown = if policy.unknown_arguments == UnknownArguments::Refuse { "refuse" } else { "ignore" };
    let scope = if policy.cache.public { "public" } else { "private" };
    guards.extend(match item.kind() {
        Kind::Tool => vec![
            ("coerce", policy.coerce.to_string()),
            ("unknownArguments", unknown.into()),
            ("sanitize", policy.sanitize.to_string()),
        ],
        Kind::Prompt => vec![("unknownArguments", unknown.into())],
        _ => vec![("cache", format!("{scope}, {}", duration_in_words(policy.cache.ttl_ms)))],
    });
    if policy.blocking {
        guards.push(("blocking", "true".into()));
    }
    guards
}

/// Fixed content as text.
pub fn fixed(item: &Item) -> String {
    match item.fixed() {
        None => String::new(),
        Some(Fixed::Text(text)) => text.clone(),
        Some(Fixed::Blob(blob)) => format!("({} bytes of binary content)", blob.trim_end_matches('=').len() * 3 / 4),
        Some(Fixed::Messages(messages)) => {
            let lines = messages.iter().map(|each| {
                format!(
                    "{}{}: {}\n",
                    format!("{:?}", each.role).to_lowercase(),
                    if each.embeds { " (resource)" } else { "" },
                    each.template
                )
            });
            lines.collect()
        }
    }
}

fn rows(schema: &Value) -> Vec<Row> {
    let document = Document::new(schema);
    let shapes = Shapes::of(&document);
    let mut walk = Walk { document: &document, shapes: &shapes, open: Vec::new(), rows: Vec::new() };
    if schema["type"] != "object" {
        walk.row("(the result)".into(), shapes.root(), true);
    }
    walk.below("", shapes.root());
    walk.rows
}

struct Walk<'a> {
    document: &'a Document<'a>,
    shapes: &'a Shapes,
    open: Vec<ShapeId>,
    rows: Vec<Row>,
}

impl Walk<'_> {
    fn below(&mut self, path: &str, id: ShapeId) {
        let shape = &self.shapes[id];
        if self.open.contains(&id) || shape.is_any() || self.rows.len() >= MAX_ROWS {
            return;
        }
        self.open.push(id);
        for (key, field) in shape.all_objects().into_iter().flat_map(|object| &object.fields) {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            self.row(path.clone(), field.shape, field.required);
            self.below(&path, field.shape);
        }
        if let Some(items) = shape.items {
            self.below(&format!("{path}[]"), items);
        }
        self.open.pop();
    }

    fn row(&mut self, path: String, id: ShapeId, required: bool) {
        let shape = &self.shapes[id];
        let schema = shape.described_by.map_or(&Value::Null, |node| self.document.nodes[node].schema);
        let description = schema["description"].as_str().unwrap_or_default().into();
        self.rows.push(Row {
            path,
            kinds: kinds(shape),
            required,
            constraints: self.constraints(schema, 0),
            description,
        });
    }

    /// A schema's own constraints, and those of its items and branches.
    fn constraints(&self, schema: &Value, depth: usize) -> String {
        let nested: Vec<String> = subschemas(schema).into_iter().map(|(step, _)| step).collect();
        let mut parts = Vec::new();
        for (keyword, value) in schema.as_object().into_iter().flatten().filter(|_| depth < 3) {
            let inner = |each: &Value| Some(self.constraints(each, depth + 1)).filter(|text| !text.is_empty());
            parts.extend(match keyword.as_str() {
                "type" | "title" | "description" | "required" | "properties" | "examples" | "$comment" | "$defs"
                | "definitions" => None,
                "$ref" => self.document.target(schema).and_then(inner),
                _ if value.is_boolean() || !nested.iter().any(|step| step[1..].starts_with(keyword)) => {
                    Some(format!("{keyword}: {value}"))
                }
                _ => {
                    let each: Vec<String> = one_or_many(value).iter().filter_map(inner).collect();
                    (!each.is_empty()).then(|| format!("{keyword}: ({})", each.join("), (")))
                }
            });
        }
        parts.join(", ")
    }
}

fn kinds(shape: &Shape) -> String {
    let accepted = [
        ("string", shape.strings != Strings::None),
        (if shape.numbers >= Numbers::Floats { "number" } else { "integer" }, shape.numbers != Numbers::None),
        ("boolean", shape.boolean),
        ("array", shape.items.is_some()),
        ("object", !matches!(shape.objects, Objects::None)),
        ("null", shape.null),
    ];
    let names: Vec<&str> = accepted.into_iter().filter_map(|(name, accepted)| accepted.then_some(name)).collect();
    match names.len() {
        0 => "nothing".into(),
        6 => "any".into(),
        _ => names.join(" or "),
    }
}
