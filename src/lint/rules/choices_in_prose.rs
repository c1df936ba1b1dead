use std::sync::LazyLock;

use mcpgen_runtime::schema::walk::branches;
use regex::Regex;

use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "choices-in-prose",
    group: Group::Design,
    reason: "Choices that stand only in a description are not enforced or completed, and the handler gets a \
        `String` where it could match on an enum.",
    fix: "list the choices under `enum`",
    check,
};

static CHOICES: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(concat!(
        r"\b(?:one of|(?:valid|allowed|possible|supported) (?:values|options)(?: are)?|options:)",
        r#":? ?[(\[]?['`"]?[\w-]+['`"]?(?:,| or| \|) "#,
        r#"|(?:[:(]|\beither|\bcan be) ?(?:['`"][\w-]+['`"],? )+(?:or )?['`"][\w-]+['`"]"#,
        r"|[:(] ?[a-z]+(?:, [a-z]+)*,? or [a-z]+(?:[.)]|$)",
    ))
});

static OPEN_ENDED: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(r"e\.g\.|\betc\b|such as|for example|comma|\.\.\.|\b(?:either|or) (?:an?|the|its)\b")
});

fn check(subject: &Subject, report: &mut Report) {
    for (name, node) in subject.properties() {
        let is_free_text = |schema: &serde_json::Value| {
            has_type(schema, "string")
                && ["enum", "const", "pattern", "oneOf", "anyOf"].iter().all(|keyword| schema.get(keyword).is_none())
        };
        let text = node.schema["description"].as_str().unwrap_or_default();
        if std::iter::once(node.schema).chain(branches(node.schema)).any(is_free_text)
            && CHOICES.is_match(text)
            && !OPEN_ENDED.is_match(text)
        {
            report.add(
                subject.input().place(node, "description"),
                format!("`{name}` lists its choices in prose, but takes any string"),
            );
        }
    }
}
