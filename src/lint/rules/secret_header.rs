use super::secret_argument::is_secret;
use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "secret-header",
    group: Group::Safety,
    reason: "`x-mcp-header` copies an argument into an HTTP header, which proxies and load balancers log.",
    fix: "remove `x-mcp-header` from this argument",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for (name, node) in subject.properties() {
        let Some(header) = node.schema["x-mcp-header"].as_str() else { continue };
        if [&*name, header].iter().any(|word| is_secret(word, node.schema) || word.eq_ignore_ascii_case("token")) {
            report.add(
                subject.input().place(node, "x-mcp-header"),
                format!("`{name}` looks like a secret, and would be sent in a header"),
            );
        }
    }
}
