//! A spec for a server that exists: from its answers, or from a file of them.

mod http;
pub mod live;
mod replies;
pub mod source;
mod stdio;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use mcpgen_runtime::catalog::Kind;
use mcpgen_runtime::schema::walk::pointer_keys;
use serde_json::{Value, json};

use crate::diagnostic::counted;
use crate::model::{handler_group, names};
use crate::spec::format::OWN_KEYS;
use crate::spec::structure;

pub struct Imported {
    pub spec: Value,
    /// What was left out or changed.
    pub notes: Vec<String>,
}

/// `document` holds MCP's lists: bare, in a JSON-RPC envelope, or as an mcpdesc document.
pub fn convert(mut document: Value, fallback_name: &str) -> Result<Imported> {
    ensure!(document["error"].is_null(), "this is a JSON-RPC error, not a result: {}", document["error"]["message"]);
    if let Some(result) = document.get_mut("result") {
        document = result.take();
    }
    if document.is_array() {
        document = json!({ "tools": document });
    }
    let has_list = Kind::ALL.iter().any(|kind| document[kind.list_key()].is_array());
    ensure!(
        has_list || document.get("mcpdesc").is_some(),
        "found no `tools`, `resources` or `prompts`; expected a tools/list result or an mcpdesc document"
    );

    let mut notes = Vec::new();
    if document["nextCursor"].is_string() {
        notes.push("this is only one page of a list; import from the running server to get all of them".to_owned());
    }
    let mut spec = json!({ "server": server(&document, fallback_name) });
    let mut left_out = BTreeMap::<String, usize>::new();
    for kind in Kind::ALL {
        let entries = document[kind.list_key()].as_array().into_iter().flatten();
        let entries: Vec<Value> = entries.filter(|entry| is_for_newest(entry, &document, kind)).cloned().collect();
        if !entries.is_empty() {
            spec[kind.list_key()] = entries.into_iter().map(|entry| tidy(entry, kind, &mut left_out)).collect();
        }
    }
    for pointer in structure::remove_unknown_keys(&mut spec) {
        let keys: Vec<String> = pointer_keys(&pointer).filter(|key| key.parse::<usize>().is_err()).collect();
        *left_out.entry(keys.join(".")).or_default() += 1;
    }
    notes.extend(left_out.iter().map(|(field, count)| {
        format!("left out `{field}` ({}): MCP 2026-07-28 does not define it", counted(*count, "time"))
    }));
    separate_handlers(&mut spec);
    Ok(Imported { spec, notes })
}

fn server(document: &Value, fallback_name: &str) -> Value {
    let known = ["serverInfo", "info", "server"].into_iter().find_map(|key| document[key].as_object());
    let mut server = json!({ "name": fallback_name, "version": "0.1.0" });
    let instructions = document.get("instructions").map(|text| ("instructions".to_owned(), text.clone()));
    for (key, value) in
        known.cloned().into_iter().flatten().chain(instructions).filter(|(_, value)| !value.is_null() && value != "")
    {
        server[key] = value;
    }
    server
}

/// mcpdesc may hold one variant of a declaration for each protocol revision.
fn is_for_newest(entry: &Value, document: &Value, kind: Kind) -> bool {
    let newest =
        |entry: &Value| entry["protocolVersions"].as_array()?.iter().filter_map(Value::as_str).max().map(str::to_owned);
    let mut variants =
        document[kind.list_key()].as_array().into_iter().flatten().filter(|other| other["name"] == entry["name"]);
    newest(entry).is_none() || variants.all(|other| newest(other) <= newest(entry))
}

/// An entry with its name first. A server must not be able to set mcpgen's own keys, such as `file`.
fn tidy(mut entry: Value, kind: Kind, left_out: &mut BTreeMap<String, usize>) -> Value {
    let Some(fields) = entry.as_object_mut() else { return entry };
    let mut note = |field: &str| *left_out.entry(format!("{}.{field}", kind.list_key())).or_default() += 1;
    fields.retain(|_, value| !value.is_null());
    OWN_KEYS.into_iter().filter(|key| fields.shift_remove(*key).is_some()).for_each(&mut note);
    let arguments = fields.get_mut("arguments").and_then(Value::as_array_mut).into_iter().flatten();
    arguments
        .filter_map(|argument| argument.as_object_mut()?.shift_remove("schema"))
        .for_each(|_| note("arguments.schema"));
    let order = [
        "name",
        "uri",
        "uriTemplate",
        "title",
        "description",
        "mimeType",
        "annotations",
        "inputSchema",
        "outputSchema",
    ];
    let mut sorted: Vec<_> = std::mem::take(fields).into_iter().collect();
    sorted.sort_by_key(|(key, _)| order.iter().position(|known| known == key).unwrap_or(order.len()));
    Value::Object(sorted.into_iter().collect())
}

/// Gives a `handler` to declarations whose names, such as `get-user` and `get_user`, are one name in Rust.
fn separate_handlers(spec: &mut Value) {
    let mut scopes = HashMap::<&str, names::Scope>::new();
    for kind in Kind::ALL {
        for entry in spec.get_mut(kind.list_key()).and_then(Value::as_array_mut).into_iter().flatten() {
            let Some(usual) = entry["name"].as_str().map(names::module) else { continue };
            let module = scopes.entry(handler_group(kind)).or_default().claim(std::slice::from_ref(&usual), "_");
            if module != usual {
                entry["handler"] = module.into();
            }
        }
    }
}

impl Imported {
    /// Blanks out credentials that the server repeated in its declarations.
    pub fn redact(&mut self, secrets: &[String]) {
        fn blank(value: &mut Value, secret: &str) -> bool {
            match value {
                Value::String(text) if text.contains(secret) => {
                    *text = text.replace(secret, "REDACTED");
                    true
                }
                Value::Array(items) => items.iter_mut().fold(false, |found, item| blank(item, secret) | found),
                Value::Object(entries) => entries.values_mut().fold(false, |found, entry| blank(entry, secret) | found),
                _ => false,
            }
        }
        if secrets.iter().fold(false, |found, secret| blank(&mut self.spec, secret) | found) {
            self.notes.push("the server repeated a credential in its declarations; it now reads REDACTED".into());
        }
    }
}
