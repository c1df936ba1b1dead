//! `diff`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{load, locate, print};
use crate::diff::{self, Class};
use crate::emit::templates::prose;
use crate::model::Model;
use crate::model::hidden::escape_invisible;

#[derive(clap::Args)]
#[group(id = "diff")]
pub struct Arguments {
    /// The old spec; with --against, the spec to compare [default: the current crate's]
    #[arg(required_unless_present = "against")]
    old: Option<PathBuf>,
    /// The new spec
    #[arg(required_unless_present = "against", conflicts_with = "against")]
    new: Option<PathBuf>,
    /// Compare the spec with itself as it is in this git revision
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(arguments: &Arguments, allowed: &[PathBuf]) -> Result<bool> {
    let (folder, file) = locate(arguments.old.as_deref(), allowed)?;
    let (old, new) = match &arguments.against {
        Some(revision) => (Model::load(&folder.at(revision), &file)?, Model::load(&folder, &file)?),
        None => (Model::load(&folder, &file)?, load(arguments.new.as_deref(), allowed)?),
    };
    let changes = diff::compare(&old, &new);
    let breaking = changes.iter().any(|change| change.class == Class::Breaking);
    let bump = diff::bump(&changes);
    let version = diff::next_version(old.identity.server_info.version.as_str(), bump);
    if arguments.format == Format::Json {
        print(format!(
            "{:#}\n",
            json!({ "breaking": breaking, "bump": bump, "version": version, "changes": changes })
        ))?;
        return Ok(!breaking);
    }
    let markdown = arguments.format == Format::Markdown;
    let mut text = String::new();
    for class in changes.chunk_by(|a, b| a.class == b.class) {
        text += &format!(
            "{}{:?} ({})\n{}",
            if markdown { "### " } else { "" },
            class[0].class,
            class.len(),
            if markdown { "\n" } else { "" }
        );
        for change in class {
            text += &match markdown {
                true => format!("- **{}** {}\n", prose(&change.subject), prose(&change.message.replace('`', "\""))),
                false => {
                    format!(
                        "  {}\n",
                        escape_invisible(&format!("{} {}", change.subject, change.message)).replace('\n', " ")
                    )
                }
            };
        }
        text.push('\n');
    }
    text += &match version {
        _ if changes.is_empty() => "Nothing has changed for callers.\n".into(),
        Some(version) => format!("Suggested version bump: {bump}, to {version}.\n"),
        None => format!("Suggested version bump: {bump}.\n"),
    };
    print(text)?;
    Ok(!breaking)
}
