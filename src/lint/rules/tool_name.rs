use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "tool-name",
    group: Group::Portability,
    reason: "Hosts limit tool names, and one bad name often fails a host's whole request. MCP advises 1 to 128 of \
        `A-Za-z0-9_.-`. The Claude API refuses `.`; OpenAI and Bedrock refuse `.` and more than 64 \
        characters; Gemini needs a letter or `_` first; Cursor allows 60 for the server's and tool's names \
        together.",
    fix: "use letters, digits and `_`, start with a letter, and keep it short",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let name = subject.item.name();
    let fits = |extra: &str, most: usize| {
        name.len() <= most && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
    };
    let refusing = super::hosts(&[
        ("MCP's own advice", !fits("_.-", 128)),
        ("the Claude API", !fits("_-", 128)),
        ("OpenAI", !fits("_-", 64)),
        ("Bedrock", !fits("_-", 64)),
        ("Gemini", !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')),
        ("Cursor", name.len() + subject.model.identity.server_info.name.as_str().len() > 60),
    ]);
    if let Some(hosts) = refusing.filter(|_| subject.is_tool()) {
        report.add(subject.place("name"), format!("the name `{name}` is refused by {hosts}"));
    }
}
