//! REVIEW.md.

use serde_json::json;

use super::templates;
use crate::model::Model;
use crate::model::describe::describe;

pub fn review(model: &Model) -> anyhow::Result<String> {
    #[derive(serde::Serialize)]
    struct Values<T> {
        server: serde_json::Value,
        items: Vec<T>,
    }
    let server = json!({
        "name": model.identity.server_info.name,
        "version": model.identity.server_info.version,
        "instructions": model.identity.instructions.as_deref().unwrap_or_default(),
    });
    templates::render("REVIEW.md", &Values { server, items: model.items.iter().map(describe).collect() })
}
