//! Changes to what a declaration claims and to the guards around it.

use serde_json::json;

use super::{Changes, Class};
use crate::model::Item;
use crate::model::describe::guards;
use crate::runtime::declaration::Kind;
use crate::runtime::policy::UnknownArguments;

pub(super) fn compare(old: &Item, new: &Item, changes: &mut Changes) {
    let (before, after) = (&old.declaration.policy, &new.declaration.policy);
    for scope in after.scopes.iter().filter(|scope| !before.scopes.contains(scope)) {
        changes.add(Class::Breaking, format!("now needs the scope `{scope}`"));
    }
    for scope in before.scopes.iter().filter(|scope| !after.scopes.contains(scope)) {
        changes.add(Class::Privilege, format!("no longer needs the scope `{scope}`"));
    }
    for ((key, was), (_, is)) in
        guards(old).into_iter().zip(guards(new)).filter(|(was, is)| was != is && was.0 != "scopes")
    {
        let refuses_more = match key {
            // A client that cannot ask is refused.
            "confirm" => after.confirm,
            "coerce" => !after.coerce,
            "unknownArguments" => after.unknown_arguments == UnknownArguments::Refuse,
            _ => false,
        };
        changes.add(
            if refuses_more { Class::Breaking } else { Class::Privilege },
            format!("policy.{key} changes from {was} to {is}"),
        );
    }
    changes.compare(Class::Privilege, "the list of waived lints", &json!(old.allow), &json!(new.allow));
    if old.kind() != Kind::Tool {
        return;
    }
    let claim = |item: &Item, key: &str| item.declaration.published["annotations"][key].clone();
    if old.declaration.read_only && !new.declaration.read_only {
        changes.add(
            Class::Breaking,
            "stops being read-only, so `--read-only` servers and hosts' approvals no longer cover it",
        );
    } else {
        changes.compare(Class::Privilege, "readOnlyHint", &claim(old, "readOnlyHint"), &claim(new, "readOnlyHint"));
    }
    for key in ["destructiveHint", "idempotentHint", "openWorldHint"] {
        changes.compare(Class::Privilege, key, &claim(old, key), &claim(new, key));
    }
    changes.compare(Class::Routing, "annotations.title", &claim(old, "title"), &claim(new, "title"));
}
