//! `src/generated` and `src/handlers.rs`: each declaration's types, and the list that joins them to handlers.
//!
//! The types are a crate of their own, so that editing a handler does not compile them again.

use std::fmt::Write;

use anyhow::Result;

use super::rust_types::{definitions, doc, json_literal};
use super::{Files, GENERATED_FOLDER, Layout, TYPES_FOLDER, templates};
use crate::model::types::{self, Definition};
use crate::model::{HANDLER_GROUPS, Item, Model};
use crate::runtime::declaration::Kind;

pub fn files(model: &Model, layout: &Layout) -> Result<Files> {
    let types = types::map(model);
    let mut files = Files::from([
        ("src/handlers.rs".into(), handler_list(model)),
        (format!("{GENERATED_FOLDER}/mod.rs"), routes(model)?),
        (format!("{GENERATED_FOLDER}/spec_test.rs"), templates::render("spec_test.rs", layout)?),
        (format!("{TYPES_FOLDER}/Cargo.toml"), templates::render("types.toml", layout)?),
        (format!("{TYPES_FOLDER}/lib.rs"), type_list(model)),
        (
            format!("{TYPES_FOLDER}/schemas.rs"),
            format!("//! The spec's shared schemas.\n\n{}", definitions(&types.shared, true)),
        ),
    ]);
    for (item, own) in model.items.iter().zip(&types.items) {
        files.insert(format!("{TYPES_FOLDER}/{}/{}.rs", item.group(), item.module), declaration_module(item, own)?);
    }
    Ok(files)
}

/// Blank lines keep rustfmt from sorting the list, in whichever order its edition prefers.
fn handler_list(model: &Model) -> String {
    let mut text = "//! One module for each declaration that needs a handler.\n".to_owned();
    for group in HANDLER_GROUPS {
        let items = model.items.iter().filter(|item| item.handler_groups().any(|own| own == group));
        let modules: Vec<String> = items.map(|item| format!("    pub mod {};\n", item.module)).collect();
        if !modules.is_empty() {
            let _ = write!(text, "\npub mod {group} {{\n{}}}\n", modules.join("\n"));
        }
    }
    text
}

fn type_list(model: &Model) -> String {
    let mut text = templates::text("types_lib.rs");
    for group in ["tools", "resources", "prompts"] {
        let items = model.items.iter().filter(|item| item.group() == group);
        let modules: String = items.map(|item| format!("    pub mod {};\n", item.module)).collect();
        let _ = write!(text, "\n#[rustfmt::skip]\npub mod {group} {{\n{modules}}}\n");
    }
    text
}

fn routes(model: &Model) -> Result<String> {
    let route = |item: &Item| {
        let path = format!("{}::{}", item.group(), item.module);
        let route = match item.has_handler() {
            true => format!("{path}::route(|cx, args| Box::pin(crate::handlers::{path}::call(cx, args)))"),
            false => format!("mcpgen_runtime::Route::fixed({path}::DECLARATION)"),
        };
        if item.completes {
            format!("{route}.completed_by(crate::handlers::completions::{}::complete)", item.module)
        } else {
            route
        }
    };
    let identity = json_literal(&serde_json::to_string_pretty(&model.identity)?);
    templates::render(
        "generated.rs",
        &serde_json::json!({ "identity": identity, "routes": model.items.iter().map(route).collect::<Vec<_>>() }),
    )
}

fn declaration_module(item: &Item, types: &[Definition]) -> Result<String> {
    let summary = format!("The {} `{}`.\n\n{}", item.kind().name(), item.name(), item.description());
    let mut text = format!("{}\n{}", doc(&summary, "", "//!"), definitions(types, false));
    let (alias, encode) = match item.kind() {
        Kind::Tool if item.output.is_some() => (None, "structured"),
        Kind::Tool => (Some("mcpgen_runtime::Reply"), "reply"),
        Kind::Resource | Kind::Template => (Some("mcpgen_runtime::Contents"), "contents"),
        Kind::Prompt => (Some("Vec<mcpgen_runtime::Message>"), "messages"),
    };
    if let Some(alias) = alias {
        let _ = write!(text, "\npub type Output = {alias};\n");
    }
    let declaration = json_literal(&serde_json::to_string_pretty(&item.declaration)?);
    let _ = write!(text, "\nmcpgen_runtime::declaration!({encode}, {declaration});\n");
    Ok(text)
}
