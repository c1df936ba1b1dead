//! A URI goes to a resource, or else to the first template that takes it. So order and additions matter.

use std::collections::HashMap;

use mcpgen_runtime::catalog::Kind;
use mcpgen_runtime::schema::uri_template::UriTemplate;

use super::{Change, Changes, Class};
use crate::model::{Item, Model};

pub(super) fn compare(old: &Model, new: &Model, all: &mut Vec<Change>) {
    fn addressed(model: &Model) -> Vec<&Item> {
        model.of_kind(Kind::Resource).chain(model.of_kind(Kind::Template)).collect()
    }
    let ranks: HashMap<&str, usize> = addressed(old).into_iter().map(Item::address).zip(0..).collect();
    let now = addressed(new);
    let old_ranks: Vec<Option<&usize>> = now.iter().map(|item| ranks.get(item.address())).collect();
    for (at, item) in
        now.iter().enumerate().filter(|(at, item)| item.kind() == Kind::Template && old_ranks[*at].is_some())
    {
        let overtaking = now[..at].iter().zip(&old_ranks).filter(|(_, rank)| rank.is_none() || **rank > old_ranks[at]);
        for (other, _) in overtaking.filter(|(other, _)| may_overlap(other, item.address())) {
            let message = format!("now comes after `{}`, which may take its URIs", other.address());
            Changes { subject: item.id(), all }.add(Class::Breaking, message).undecided = true;
        }
    }
}

/// Two templates are apart only if the texts at their starts, or at their ends, differ.
fn may_overlap(other: &Item, template: &str) -> bool {
    let address = other.address();
    if other.kind() == Kind::Resource {
        return UriTemplate::parse(template).is_ok_and(|template| template.matches(address).is_some());
    }
    let [starts, ends] = [
        [address, template].map(|text| text.split('{').next()),
        [address, template].map(|text| text.rsplit('}').next()),
    ]
    .map(|pair| pair.map(Option::unwrap_or_default));
    (starts[0].starts_with(starts[1]) || starts[1].starts_with(starts[0]))
        && (ends[0].ends_with(ends[1]) || ends[1].ends_with(ends[0]))
}
