//! Whether a schema can be served: valid in its dialect, and meaning what its author meant.

use std::cell::OnceCell;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, ValidationError, Validator, ValidatorMap};
use mcpgen_runtime::schema::document::{Document, NodeId};
use mcpgen_runtime::schema::walk::{branches, child_pointer, has_reference, one_or_many, pointer_keys};
use mcpgen_runtime::schema::{self, Schema};
use serde_json::Value;

use crate::diagnostic::Diagnostics;
use crate::spec::expand::Expanded;

/// Keywords whose misspelling would leave a value unchecked.
const CONSTRAINTS: [&str; 32] = [
    "type",
    "enum",
    "const",
    "required",
    "properties",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "minProperties",
    "maxProperties",
    "dependentRequired",
    "items",
    "prefixItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "allOf",
    "anyOf",
    "oneOf",
    "$ref",
    "default",
];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];
/// Local references in a row, each applying to the same value.
const MAX_CHAIN: usize = 100;

/// Whether any dialect that mcpgen reads defines `keyword`.
pub fn is_keyword(keyword: &str) -> bool {
    [Draft::Draft202012, Draft::Draft201909, Draft::Draft7].iter().any(|draft| draft.is_known_keyword(keyword))
        || crate::spec::expand::ANNOTATIONS.contains(&keyword)
}

/// The compiled schema, or `None` after reporting why there is none.
pub fn compile(expanded: &Expanded, findings: &mut Diagnostics) -> Option<Schema> {
    let document = Document::new(&expanded.schema);
    if !matches!(document.draft, Draft::Draft202012 | Draft::Draft201909 | Draft::Draft7) {
        let message = format!("the dialect {} is not supported", expanded.schema["$schema"]);
        findings
            .error("invalid-schema", expanded.spot("/$schema").place(), message)
            .help("remove `$schema` to use 2020-12, or name draft-07 or 2019-09");
        return None;
    }
    misspellings(&document, expanded, findings);
    if let Some(node) = endless(&document) {
        let place = expanded.spot(&format!("{}/$ref", document.nodes[node].pointer)).place();
        let message = format!(
            "these references form a cycle, or a chain of more than {MAX_CHAIN}, that never reaches a value's parts"
        );
        findings
            .error("ref-cycle", place, message)
            .help("a schema can refer to itself only below `properties` or `items`");
        return None;
    }
    let error = match Schema::compile(expanded.schema.clone()) {
        Ok(compiled) => return Some(compiled),
        Err(error) => error,
    };
    let before = findings.0.len();
    if let Ok(dialect) = jsonschema::meta::validator_for(&expanded.schema) {
        dialect.iter_errors(&expanded.schema).for_each(|error| report(&error, expanded, findings));
    }
    for node in document.nodes.iter().filter(|node| node.schema["pattern"].is_string()) {
        if schema::options().build(&serde_json::json!({ "pattern": node.schema["pattern"] })).is_err() {
            let place = expanded.spot(&format!("{}/pattern", node.pointer)).place();
            findings.error("invalid-schema", place, format!("{} is not a regular expression", node.schema["pattern"]));
        }
    }
    if findings.0.len() == before {
        report(&error, expanded, findings);
    }
    None
}

fn report(error: &ValidationError, expanded: &Expanded, findings: &mut Diagnostics) {
    let pointer = error.instance_path().as_str();
    if let Kind::AnyOf { context } = error.kind() {
        let deeper: Vec<_> =
            context.iter().flatten().filter(|inner| inner.instance_path().as_str().len() > pointer.len()).collect();
        if !deeper.is_empty() {
            return deeper.into_iter().for_each(|inner| report(inner, expanded, findings));
        }
    }
    if matches!(error.kind(), Kind::Format { format } if format == "regex") && pointer.ends_with("/pattern") {
        return;
    }
    let keyword = pointer_keys(pointer).filter(|key| key.parse::<usize>().is_err()).last().unwrap_or_default();
    let found = &**error.instance();
    let finding = findings.error(
        "invalid-schema",
        expanded.spot(pointer).place(),
        format!("`{keyword}` is not valid here: {error}"),
    );
    match (&*keyword, found) {
        ("type", Value::String(name)) => {
            finding.message = format!("`{name}` is not a JSON Schema type");
            finding.suggest(name, TYPES)
        }
        ("type", Value::Null) => finding.help("write the type \"null\" in quotes"),
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => {
            finding.help(format!("give the bound itself, as in `{keyword}: 0`"))
        }
        ("required", Value::Bool(_)) => {
            finding.help("list the property's name under `required` in the object around it")
        }
        ("items", Value::Array(_)) => {
            finding.help("2020-12 writes a tuple as `prefixItems`; or declare draft-07 with `$schema`")
        }
        (_, Value::Null) if keyword.contains(' ') => {
            finding.help("inside `{…}` a comma ends the value; quote text that holds one")
        }
        _ => finding,
    };
}

fn misspellings(document: &Document, expanded: &Expanded, findings: &mut Diagnostics) {
    for node in &document.nodes {
        for (keyword, value) in
            node.schema.as_object().into_iter().flatten().filter(|(keyword, _)| !is_keyword(keyword))
        {
            let place = || expanded.spot(&child_pointer(&node.pointer, keyword)).key_place();
            let folded = keyword.to_lowercase().replace(['_', '-'], "");
            let is_near = |known: &&&str| {
                // Short keywords lie one letter from ordinary words, such as `cost` and `num`.
                let is_ambiguous = folded == "cost" || (**known == "enum" && !value.is_array());
                let allowed = if is_ambiguous { 0 } else { 1 + usize::from(known.len() > 9) };
                // Beside the real keyword, a near one is something else.
                node.schema.get(**known).is_none() && strsim::osa_distance(&folded, &known.to_lowercase()) <= allowed
            };
            if let Some(meant) = CONSTRAINTS.iter().find(is_near).filter(|_| !keyword.starts_with("x-")) {
                let message = format!("`{keyword}` is not a JSON Schema keyword, so nothing would enforce it");
                findings.error("misspelt-keyword", place(), message).help(format!("did you mean `{meant}`?"));
            } else if value.is_null()
                && node.schema.get("description").is_some()
                && is_cut_off(expanded, &node.pointer, keyword)
            {
                let message = format!("`{keyword}` is read as a key, and is missing from the text before it");
                findings
                    .error("unknown-key", place(), message)
                    .help("inside `{…}` a comma ends the value; put text that holds one in quotes");
            }
        }
    }
}

/// Whether a key has no colon after it, as when a comma splits text inside `{…}`.
fn is_cut_off(expanded: &Expanded, pointer: &str, keyword: &str) -> bool {
    let place = expanded.spot(&child_pointer(pointer, keyword)).key_place();
    !place.source.text[place.span.end..].trim_start().starts_with(':')
}

/// A schema from which references lead on and on without ever descending into the value.
fn endless(document: &Document) -> Option<NodeId> {
    fn height(document: &Document, id: NodeId, depth: usize, known: &mut [Option<usize>]) -> Option<usize> {
        if known[id].is_none() && depth <= MAX_CHAIN {
            let node = &document.nodes[id];
            let mut next = branches(node.schema).filter_map(|branch| document.id(branch)).chain(node.target);
            known[id] =
                Some(next.try_fold(0, |most, inner| Some(most.max(1 + height(document, inner, depth + 1, known)?)))?);
        }
        known[id].filter(|height| *height <= MAX_CHAIN)
    }
    let mut known = vec![None; document.nodes.len()];
    (0..known.len()).find(|id| document.nodes[*id].target.is_some() && height(document, *id, 0, &mut known).is_none())
}

/// Asks of any schema inside a document whether it accepts a value.
pub struct Judge<'d, 'a> {
    document: &'d Document<'a>,
    alone: Vec<OnceCell<Option<Validator>>>,
    /// Compiled only for schemas that cannot be taken out of their document.
    in_place: OnceCell<Option<ValidatorMap>>,
}

impl<'d, 'a> Judge<'d, 'a> {
    pub fn new(document: &'d Document<'a>) -> Self {
        Self { document, alone: document.nodes.iter().map(|_| OnceCell::new()).collect(), in_place: OnceCell::new() }
    }

    /// `None` if the schema does not compile.
    pub fn accepts(&self, id: NodeId, value: &Value) -> Option<bool> {
        let node = &self.document.nodes[id];
        if !has_reference(node.schema) {
            let validator = self.alone[id]
                .get_or_init(|| schema::options().with_draft(self.document.draft).build(node.schema).ok());
            return Some(validator.as_ref()?.is_valid(value));
        }
        let validators = self.in_place.get_or_init(|| schema::options().build_map(self.document.nodes[0].schema).ok());
        Some(validators.as_ref()?.get(&format!("#{}", node.pointer))?.is_valid(value))
    }
}

/// Whether `schema` names `kind` among its types.
pub fn has_type(schema: &Value, kind: &str) -> bool {
    one_or_many(&schema["type"]).iter().any(|named| named == kind)
}
