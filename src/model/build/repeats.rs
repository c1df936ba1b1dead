//! Names, handlers and addresses that two declarations share.

use std::collections::HashMap;

use mcpgen_runtime::catalog::Kind;

use super::Builder;
use crate::model::Item;
use crate::spec::structure::MISSING;

impl Builder<'_> {
    pub(super) fn repeats(&mut self) {
        // Templates that differ only in their variables' names match the same URIs.
        let unnamed = |part: &str| match part.split_once('}') {
            Some((names, after)) if !names.starts_with(['?', '&', ';']) => {
                format!("{}}}{after}", names.replace(|c: char| c.is_alphanumeric() || c == '_', ""))
            }
            _ => part.to_owned(),
        };
        let addresses: Vec<String> =
            self.items.iter().map(|item| item.address().split_inclusive('{').map(unnamed).collect()).collect();
        let mut first: HashMap<(&str, &str, &str), &Item> = HashMap::new();
        for (item, address) in self.items.iter().zip(&addresses).filter(|(item, _)| item.name() != MISSING) {
            let (kind, address) = (item.kind().name(), address.as_str());
            let mut keys = vec![("name", kind, item.name()), ("handler", item.group(), &item.module)];
            keys.extend(item.completes.then_some(("handler", "completions", item.module.as_str())));
            keys.extend((!address.is_empty() && address != MISSING).then_some(("address", kind, address)));
            let clashes: Vec<_> = keys.into_iter().map(|key| (key, *first.entry(key).or_insert(item))).collect();
            let Some(((what, _, value), earlier)) =
                clashes.into_iter().find(|(_, earlier)| !std::ptr::eq(*earlier, item))
            else {
                continue;
            };
            let (key, message, remedy) = match what {
                "name" => ("name", format!("the {kind} `{value}` is declared twice"), "rename or remove one of them"),
                "handler" => (
                    "name",
                    format!("`{}` and `{}` would share the handler `{value}`", earlier.name(), item.name()),
                    "give one of them another `handler`",
                ),
                _ if item.kind() == Kind::Resource => {
                    ("uri", format!("the URI `{value}` is declared twice"), "change one of them")
                }
                _ => ("uriTemplate", format!("the template `{value}` is declared twice"), "change one of them"),
            };
            let help = format!("the first is on line {}; {remedy}", earlier.spot.place().line());
            self.findings.error("duplicate-name", item.spot.child(key).place(), message).help(help);
        }
    }
}
