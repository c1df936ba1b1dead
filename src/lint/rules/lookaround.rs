use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "lookaround",
    group: Group::Portability,
    reason: "OpenAI refuses a pattern with lookahead or lookbehind. Such a pattern also needs a backtracking \
        engine on the server.",
    fix: "rewrite the pattern without lookaround, or check that part in the handler",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input() {
        let pattern = node.schema["pattern"].as_str().unwrap_or_default().replace(r"\\", "").replace(r"\(", "");
        if ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|lookaround| pattern.contains(lookaround)) {
            report.add(subject.input().place(node, "pattern"), "lookaround in a pattern is refused by OpenAI");
        }
    }
}
