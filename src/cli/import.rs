//! `import`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::{mention, print};
use crate::diagnostic::{Diagnostics, Source, counted};
use crate::emit::SPEC_FILE;
use crate::import::{self, live, source};
use crate::model::Model;
use crate::spec::folder::Folder;
use crate::spec::{parse, print as printing};

#[derive(clap::Args)]
#[group(id = "import")]
pub struct Arguments {
    /// A tools/list result, an mcpdesc document, or the URL of a Streamable HTTP server
    #[arg(value_name = "FILE|URL", required_unless_present = "command", conflicts_with = "command")]
    source: Option<String>,
    /// A header for the URL, as "Name: value"
    #[arg(long, short = 'H', conflicts_with = "command")]
    header: Vec<String>,
    /// How long a running server has, in all
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u32,
    /// A command that starts a stdio server
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<bool> {
    let fetch = |source: source::Source| {
        let secrets = source.secrets();
        let hide = |error: anyhow::Error| {
            anyhow!(secrets.iter().fold(format!("{error:#}"), |text, secret| text.replace(secret, "REDACTED")))
        };
        let mut imported = import::convert(
            live::fetch(&source, Duration::from_secs(arguments.timeout.into())).map_err(hide)?,
            "imported",
        )?;
        imported.redact(&secrets);
        anyhow::Ok(imported)
    };
    let imported = match arguments.source {
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            fetch(source::Source::Url(url, arguments.header))?
        }
        Some(file) => {
            let name = Path::new(&file).file_stem().unwrap_or_default().to_string_lossy();
            import::convert(read(file.as_ref())?, &name).with_context(|| format!("cannot import {file}"))?
        }
        None => fetch(source::Source::Command(arguments.command))?,
    };
    let text = printing::yaml(&imported.spec)?;
    print(&text)?;
    imported.notes.iter().for_each(|note| mention(format!("note: {note}")));
    if let Err(invalid) = Model::from_text(&Folder::of(SPEC_FILE.as_ref(), &[]).0, SPEC_FILE, text) {
        mention(format!(
            "note: the declarations have {}; `mcpgen check` on the saved spec shows where",
            counted(invalid.errors, "error")
        ));
    }
    Ok(true)
}

fn read(path: &Path) -> Result<Value> {
    let (folder, file) = Folder::of(path, &[]);
    let mut findings = Diagnostics::default();
    let tree = parse::parse(&file, Source::new(folder.label(&file), folder.read_text(&file)?), &mut findings);
    let invalid = crate::model::Invalid::from(&findings);
    Ok(tree.filter(|_| findings.0.is_empty()).ok_or(invalid)?.value)
}
