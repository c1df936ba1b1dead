//! Content that stands in the spec: a resource's text or file, and a prompt's messages.

use base64::Engine;
use mcpgen_runtime::catalog::{Fixed, FixedMessage, Kind};
use mcpgen_runtime::schema::uri_template::UriTemplate;
use mcpgen_runtime::text::placeholder::{self, Piece};
use rmcp::model::Role;

use super::Item;
use crate::diagnostic::Diagnostics;
use crate::spec::expand::Expander;
use crate::spec::folder::{beside, decode};
use crate::spec::format;
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

pub fn resource(
    resource: &format::Resource,
    spot: &Spot,
    expander: &mut Expander,
    findings: &mut Diagnostics,
) -> Option<Fixed> {
    let Some(file) = &resource.file else { return resource.text.clone().map(Fixed::Text) };
    let place = spot.child("file").place();
    if resource.text.is_some() {
        findings
            .error("conflict", place.clone(), "a resource cannot have both `text` and `file`")
            .help("remove one of them");
    }
    let bytes = expander.read(&beside("", file)).unwrap_or_else(|error| {
        findings.error("unreadable-file", place.clone(), format!("{error:#}"));
        &[]
    });
    let declared_text = resource.mime_type.as_deref().map(is_text);
    Some(match (decode(bytes), declared_text) {
        (Ok(text), None | Some(true)) => Fixed::Text(text),
        (Err(error), Some(true)) => {
            findings.error("unreadable-file", place, format!("{file} is declared as text, but {error}"));
            Fixed::Text(String::new())
        }
        _ => Fixed::Blob(base64::engine::general_purpose::STANDARD.encode(bytes)),
    })
}

fn is_text(mime_type: &str) -> bool {
    let essence = mime_type.split(';').next().unwrap_or_default().trim();
    let formats = ["json", "xml", "yaml", "toml", "sql", "javascript", "graphql", "ndjson", "sh"];
    essence.starts_with("text/")
        || essence.rsplit(['/', '+', '-']).next().is_some_and(|format| formats.contains(&format))
}

/// `items` are the declarations so far, which include every resource and template.
pub fn messages(prompt: &format::Prompt, spot: &Spot, items: &[Item], findings: &mut Diagnostics) -> Option<Fixed> {
    let arguments = || prompt.arguments.iter().flatten().map(|argument| argument.name.as_str());
    let mut fixed = Vec::new();
    for (index, message) in prompt.messages.as_ref()?.iter().enumerate() {
        let spot = spot.child("messages").child(index);
        let (key, template) = match (&message.text, &message.resource) {
            (Some(text), None) => ("text", text),
            (None, Some(uri)) => ("resource", uri),
            _ => {
                findings.error("conflict", spot.place(), "a message needs either `text` or `resource`");
                continue;
            }
        };
        let place = spot.child(key).place();
        for piece in placeholder::pieces(template) {
            if let Piece::Argument(name) = piece
                && !arguments().any(|known| known == name || known == MISSING)
            {
                let finding =
                    findings.error("unknown-argument", place.clone(), format!("the prompt has no argument `{name}`"));
                finding
                    .help("declare it under `arguments`, or write `\\{{` for two plain braces")
                    .suggest(name, arguments());
            }
        }
        if key == "resource" && !items.iter().any(|item| may_name(template, item)) {
            let known = items.iter().filter(|item| item.kind() == Kind::Resource).map(Item::address);
            findings
                .error("unknown-resource", place, format!("no resource or template has the URI `{template}`"))
                .suggest(template, known);
        }
        let role = if message.role == Some(format::Role::Assistant) { Role::Assistant } else { Role::User };
        fixed.push(FixedMessage { role, template: template.clone(), embeds: key == "resource" });
    }
    Some(Fixed::Messages(fixed))
}

/// Whether `uri`, once its placeholders are filled in, can be the address of `item`.
fn may_name(uri: &str, item: &Item) -> bool {
    let address = item.address();
    let matches = |uri: &str| UriTemplate::parse(address).is_ok_and(|template| template.matches(uri).is_some());
    match (item.kind(), uri.split_once("{{")) {
        _ if address == MISSING => true,
        (Kind::Resource, None) => address == uri,
        (Kind::Template, None) => matches(uri),
        (Kind::Resource, Some((start, _))) => address.starts_with(start),
        (Kind::Template, Some((start, _))) => {
            address.starts_with(start) || matches(&placeholder::render(uri, |_| "x".into()))
        }
        _ => false,
    }
}
