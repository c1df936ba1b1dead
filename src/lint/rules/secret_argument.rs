use serde_json::Value;

use crate::lint::{Group, Report, Rule, Subject};
use crate::model::names;
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "secret-argument",
    group: Group::Safety,
    reason: "An argument passes through the model, the host's history and its logs. A credential there has \
        leaked.",
    fix: "read the secret from the environment in `State::start`",
    check,
};

const SECRETS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "credentials",
    "access_key",
    "github_token",
    "gitlab_token",
    "slack_token",
    "bot_token",
    "oauth_token",
    "api_key",
    "apikey",
    "private_key",
    "secret_key",
    "secret_access_key",
    "access_token",
    "auth_token",
    "api_token",
    "bearer_token",
    "refresh_token",
    "session_token",
    "authorization",
];

pub fn is_secret(name: &str, schema: &Value) -> bool {
    let name = format!("_{}", names::snake(name));
    let holds_text = schema.get("type").is_none() || has_type(schema, "string");
    let is_named_so =
        SECRETS.iter().any(|secret| name.strip_suffix(secret).is_some_and(|before| before.ends_with('_')));
    schema["format"] == "password" || (is_named_so && holds_text && schema.get("enum").is_none())
}

fn check(subject: &Subject, report: &mut Report) {
    for (name, node) in subject.properties().filter(|(name, node)| is_secret(name, node.schema)) {
        report.add(
            subject.input().place(node, ""),
            format!("`{name}` looks like a secret, and the model would have to supply it"),
        );
    }
}
