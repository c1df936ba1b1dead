use std::collections::HashSet;

use mcpgen_runtime::schema::walk::one_or_many;
use mcpgen_runtime::text::closest;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "undeclared-required",
    group: Group::Design,
    reason: "A required key that no `properties` declares is most often a typo, and then every honest call is refused.",
    fix: "correct the name, or declare the property",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for schema in &subject.schemas {
        let names = |node: &'_ mcpgen_runtime::schema::document::Node| -> Vec<String> {
            node.schema["properties"].as_object().into_iter().flat_map(|named| named.keys().cloned()).collect()
        };
        let declared: HashSet<String> = schema.document.nodes.iter().flat_map(names).collect();
        for node in schema.document.nodes.iter().filter(|node| node.schema.get("properties").is_some()) {
            let required = one_or_many(&node.schema["required"]).iter().filter_map(|key| key.as_str());
            for key in required.filter(|key| !declared.contains(*key)) {
                let own = names(node);
                let hint = closest(key, own.iter().map(String::as_str))
                    .map_or(String::new(), |likely| format!("; did you mean `{likely}`?"));
                report.add(schema.place(node, "required"), format!("`{key}` is required, but not declared{hint}"));
            }
        }
    }
}
