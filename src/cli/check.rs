//! `check` and `explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use mcpgen_runtime::text::closest;
use serde_json::json;

use super::{locate, print, say};
use crate::diagnostic::{Severity, counted, render};
use crate::emit::templates;
use crate::lint::{self, RULES};
use crate::model::Model;

#[derive(clap::Args)]
#[group(id = "check")]
pub struct Arguments {
    /// A spec or a crate [default: the current crate]
    spec: Option<PathBuf>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Also run the rules that are matters of taste
    #[arg(long)]
    pedantic: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub fn check(arguments: &Arguments, allowed: &[PathBuf]) -> Result<bool> {
    let (folder, file) = locate(arguments.spec.as_deref(), allowed)?;
    let (model, mut findings) = Model::read(&folder, &file, folder.read_text(&file)?);
    // Advice on a broken spec would mostly be about what the errors caused.
    if let Some(model) = model.filter(|_| findings.0.is_empty()) {
        findings = lint::run(&model, arguments.pedantic);
    }
    let (errors, warnings) = (findings.count(Severity::Error), findings.count(Severity::Warning));
    match arguments.format {
        Format::Json => print(format!("{:#}\n", render::json(&findings)))?,
        Format::Sarif => print(format!("{:#}\n", render::sarif(&findings, |code| Some(lint::rule(code)?.reason))))?,
        Format::Text => {
            let colour = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
            let text = render::text(&findings, colour);
            let _ = if colour {
                anstream::stdout().write_all(text.as_bytes())
            } else {
                std::io::stdout().write_all(text.as_bytes())
            };
            say(format!("{}: {}, {}", folder.label(&file), counted(errors, "error"), counted(warnings, "warning")));
            if warnings > 0 {
                say("`mcpgen explain RULE` gives a rule's reason, and `allow: { RULE: your reason }` waives it.");
            }
            true
        }
    };
    Ok(errors == 0 && (warnings == 0 || !arguments.deny_warnings))
}

pub fn explain(name: Option<&str>, markdown: bool) -> Result<bool> {
    let group = |rule: &lint::Rule| format!("{:?}", rule.group).to_lowercase();
    let Some(name) = name else {
        let list = || RULES.iter().map(|rule| format!("{:<12} {}\n", group(rule), rule.name)).collect();
        return print(if markdown { templates::render("lints.md", &json!({ "rules": RULES }))? } else { list() });
    };
    let rule = lint::rule(name).ok_or_else(|| match closest(name, RULES.iter().map(|rule| rule.name)) {
        Some(likely) => anyhow!("there is no lint rule `{name}`; did you mean `{likely}`?"),
        None => anyhow!("there is no lint rule `{name}`; `mcpgen explain` lists them"),
    })?;
    let waiver = format!("To waive it, give the declaration `allow: {{ {name}: your reason }}`.");
    print(format!("{name} ({})\n\n{}\n\nFix: {}.\n{waiver}\n", group(rule), rule.reason, rule.fix))
}
