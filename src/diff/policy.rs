//! Changes to what a declaration claims and to the guards around it.

use mcpgen_runtime::catalog::Kind;
use mcpgen_runtime::schema::UnknownArguments;

use super::{Changes, Class};
use crate::model::Item;
use crate::model::describe::guards;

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
    changes.compare(Class::Compatible, "policy.blocking", &before.blocking, &after.blocking);
    changes.compare(Class::Privilege, "the list of waived lints", &old.allow, &new.allow);
    if old.kind() != Kind::Tool {
        return;
    }
    let (was, is) = (old.annotations(), new.annotations());
    if old.declaration.is_read_only() && !new.declaration.is_read_only() {
        changes.add(
            Class::Breaking,
            "stops being read-only, so `--read-only` servers and hosts' approvals no longer cover it",
        );
    } else {
        changes.compare(Class::Privilege, "readOnlyHint", &was.read_only_hint, &is.read_only_hint);
    }
    changes.compare(Class::Privilege, "destructiveHint", &was.destructive_hint, &is.destructive_hint);
    changes.compare(Class::Privilege, "idempotentHint", &was.idempotent_hint, &is.idempotent_hint);
    changes.compare(Class::Privilege, "openWorldHint", &was.open_world_hint, &is.open_world_hint);
    changes.compare(Class::Routing, "annotations.title", &was.title, &is.title);
}
