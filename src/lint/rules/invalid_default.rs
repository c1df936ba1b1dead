use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::Judge;

pub const RULE: Rule = Rule {
    name: "invalid-default",
    group: Group::Design,
    reason: "A default that fails its own schema is not applied, and a model that copies it is refused.",
    fix: "change the default, or the schema, so that they agree",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for schema in &subject.schemas {
        let judge = Judge::new(&schema.document);
        for (id, node) in schema.document.nodes.iter().enumerate() {
            if let Some(default) =
                node.schema.get("default").filter(|default| judge.accepts(id, default) == Some(false))
            {
                report.add(schema.place(node, "default"), format!("the default {default} fails its own schema"));
            }
        }
    }
}
