//! The subcommands that try a server from a terminal.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::Subcommand;
use serde_json::{Map, Value, json};

use crate::api::error::BoxError;
use crate::catalog::Kind;
use crate::client::Client;
use crate::text::sanitize::escape_hidden;
use crate::text::shorten;

const MISSING_CAPABILITY: i64 = -32021;

#[derive(Clone, Debug, Subcommand)]
pub enum Command {
    /// List the tools, resources and prompts
    List {
        /// Print the declarations as clients get them
        #[arg(long)]
        json: bool,
    },
    /// Call a tool, as in: call greet '{"name": "Ada"}'
    Call {
        tool: String,
        #[arg(default_value = "{}", value_parser = object, value_name = "JSON")]
        arguments: Value,
        /// Confirm without being asked
        #[arg(long)]
        yes: bool,
    },
    /// Read a resource
    Read { uri: String },
    /// Get a prompt's messages
    Prompt {
        name: String,
        #[arg(default_value = "{}", value_parser = object, value_name = "JSON")]
        arguments: Value,
    },
}

fn object(text: &str) -> Result<Value, String> {
    let parsed = serde_json::from_str::<Map<_, _>>(text).map(Value::Object);
    parsed.map_err(|error| format!(r#"expected a JSON object such as '{{"name": "Ada"}}': {error}"#))
}

pub async fn run(command: Command, client: Client, mut out: File) -> Result<ExitCode, BoxError> {
    let client = match command {
        Command::Call { yes: true, .. } => client.confirming(),
        _ if std::io::stdin().is_terminal() => client.answering(ask_at_terminal),
        _ => client,
    };
    let (text, succeeded) = match command {
        Command::List { json } => (list(&client, json).await?, true),
        Command::Call { tool, arguments, .. } => {
            let result = client.call(&tool, arguments).await.map_err(|error| match error.code {
                MISSING_CAPABILITY => "this call asks a question; run it in a terminal, or confirm with --yes".into(),
                _ => BoxError::from(error),
            })?;
            let blocks = result.json["content"].as_array().into_iter().flatten().map(block_text);
            let text = match result.structured {
                Value::Null => blocks.collect::<Vec<_>>().join("\n"),
                structured => {
                    std::iter::once(format!("{structured:#}")).chain(blocks.skip(1)).collect::<Vec<_>>().join("\n")
                }
            };
            (text, !result.is_error)
        }
        Command::Read { uri } => (block_text(&client.read(&uri).await?), true),
        Command::Prompt { name, arguments } => {
            let messages = client.prompt(&name, arguments).await?;
            let line = |message: &Value| format!("{}: {}", text_at(message, "role"), block_text(&message["content"]));
            (messages.as_array().into_iter().flatten().map(line).collect::<Vec<_>>().join("\n"), true)
        }
    };
    let text = if out.is_terminal() { escape_hidden(&text) } else { text.as_str().into() };
    writeln!(out, "{}", text.trim_end_matches('\n'))?;
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn list(client: &Client, as_json: bool) -> Result<String, BoxError> {
    let (mut all, mut text) = (Map::new(), String::new());
    for kind in Kind::ALL {
        let entries = client.list(kind).await?;
        for entry in &entries {
            let address = entry.get("uri").or(entry.get("uriTemplate")).unwrap_or(&entry["name"]).as_str();
            let summary = shorten(text_at(entry, "description").trim().lines().next().unwrap_or_default(), 100);
            text += format!("{:<9}{:<28} {summary}", kind.name(), address.unwrap_or_default()).trim_end();
            text.push('\n');
        }
        all.insert(kind.list_key().into(), entries.into());
    }
    Ok(if as_json { format!("{:#}", Value::Object(all)) } else { text })
}

fn text_at<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn block_text(block: &Value) -> String {
    let block = block.get("resource").unwrap_or(block);
    block["text"].as_str().map_or_else(|| block.to_string(), str::to_owned)
}

fn ask_at_terminal(form: &Value) -> Option<Value> {
    let read = |prompt: &str| {
        eprint!("{prompt}");
        std::io::stdin().lines().next()?.ok()
    };
    eprintln!("{}", text_at(form, "message"));
    let mut content = json!({});
    for (name, schema) in form["requestedSchema"]["properties"].as_object()? {
        let typed = read(&format!("{name}: "))?;
        if !typed.is_empty() {
            content[name] =
                if schema["type"] == "string" { typed.into() } else { serde_json::from_str(&typed).ok()? };
        }
    }
    read("Go ahead? [y/N] ")?.to_lowercase().starts_with('y').then_some(content)
}
