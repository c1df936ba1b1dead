//! The manifests that mcpgen owns: those of the types crate and of the runtime's copy.

use anyhow::{Context, Result};
use mcpgen_runtime::codegen::source;
use serde_json::json;
use toml_edit::{Array, DocumentMut, InlineTable, Value};

use super::layout::Layout;
use super::templates;
use crate::model::Model;

pub fn types(model: &Model, layout: &Layout) -> Result<String> {
    let mut runtime = match layout.runtime_dependency.parse()? {
        Value::InlineTable(table) => table,
        version => InlineTable::from_iter([("version", version)]),
    };
    let features = runtime_features(model);
    if !features.is_empty() {
        runtime.insert("features", features.into());
    }
    runtime.fmt();
    templates::render("types.toml", &json!({ "package": layout.types_package, "runtime": runtime.to_string() }))
}

/// The optional parts of the runtime that the spec uses. A crate compiles no others.
fn runtime_features(model: &Model) -> Array {
    let mut schemas = model.items.iter().flat_map(|item| item.declaration.schemas());
    let uses_idna = schemas.any(|schema| schema.as_str().contains(r#""format":"idn-"#));
    uses_idna.then_some("idna").into_iter().collect()
}

/// The runtime's own features and dependencies, under the package name `package`.
pub fn runtime(package: &str) -> Result<String> {
    let own: DocumentMut = source::MANIFEST.parse()?;
    let (features, dependencies) = (table_lines(&own, "features")?, table_lines(&own, "dependencies")?);
    templates::render(
        "runtime.toml",
        &json!({ "package": package, "features": features, "dependencies": dependencies }),
    )
}

/// Cargo rewrites a manifest when it packages a crate. These lines come out the same from either form.
fn table_lines(manifest: &DocumentMut, table: &str) -> Result<Vec<String>> {
    let entries = manifest[table].as_table().with_context(|| format!("the runtime's manifest has no {table}"))?;
    let mut lines = Vec::new();
    for (name, item) in entries {
        let value = match item.clone().into_value().ok().context("the runtime's manifest has an empty entry")? {
            Value::InlineTable(table) if table.len() == 1 && table.contains_key("version") => table["version"].clone(),
            value => value,
        };
        lines.push(format!("{name} = {}", on_one_line(&value)));
    }
    lines.sort();
    Ok(lines)
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", ")),
        Value::InlineTable(table) => {
            let mut entries: Vec<_> =
                table.iter().map(|(key, value)| format!("{key} = {}", on_one_line(value))).collect();
            entries.sort_by_key(|entry| (!entry.starts_with("version"), entry.clone()));
            format!("{{ {} }}", entries.join(", "))
        }
        scalar => scalar.clone().decorated("", "").to_string(),
    }
}
