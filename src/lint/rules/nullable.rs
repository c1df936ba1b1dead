use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "nullable",
    group: Group::Portability,
    reason: "`nullable` is OpenAPI 3.0's keyword, not JSON Schema's. Some hosts tell the model that null is fine, \
        and the server then refuses or drops it.",
    fix: "add `\"null\"` to `type`, or make the property optional",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for schema in &subject.schemas {
        for node in schema.document.nodes.iter().filter(|node| node.schema["nullable"] == true) {
            report.add(schema.place(node, "nullable"), "`nullable` does not allow null in JSON Schema");
        }
    }
}
