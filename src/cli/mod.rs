//! The command line: arguments, printing and exit status.

mod arguments;
mod check;
mod diff;
mod generate;
mod import;
mod review;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use mcpgen_runtime::text::sanitize::escape_hidden;

use self::arguments::{Arguments, Command};
use crate::emit::SPEC_FILE;
use crate::model::{Invalid, Model};
use crate::project::{Project, edit};
use crate::spec::folder::Folder;

/// Exits with 0 when all is fine, 1 on findings or failure, and 2 on wrong usage.
pub fn run() -> ExitCode {
    let Arguments { command, allow_path } = Arguments::parse();
    match dispatch(command, &allow_path) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if let Some(invalid) = error.downcast_ref::<Invalid>() {
                let _ = anstream::stderr().write_all(invalid.coloured.as_bytes());
            }
            mention(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(command: Command, allowed: &[PathBuf]) -> Result<bool> {
    let project = |dir: Option<PathBuf>| Project::find(dir.as_deref(), allowed);
    match command {
        Command::New { dir, spec } => generate::new(&dir, spec.as_deref(), allowed),
        Command::Generate { dir, check, dry_run, force } => generate::generate(&project(dir)?, check, dry_run, force),
        Command::Check(arguments) => check::check(&arguments, allowed),
        Command::Review(arguments) => review::run(arguments, allowed),
        Command::Diff(arguments) => diff::run(&arguments, allowed),
        Command::Import(arguments) => import::run(arguments),
        Command::Mock { spec, options } => {
            let server = crate::mock::server(load(spec.as_deref(), allowed)?)?;
            Ok(server.serve(*options, async |_| Ok(())) == ExitCode::SUCCESS)
        }
        Command::Add { kind, name, dir } => {
            let project = project(dir)?;
            generate::change(&project, false, || {
                edit::add(&project, kind, &name).inspect(|_| say(format!("update {SPEC_FILE}")))
            })
        }
        Command::Rename { old, new, dir } => {
            let project = project(dir)?;
            generate::change(&project, false, || edit::rename(&project, &old, &new))?;
            say(format!("Renamed `{old}` to `{new}`, in {SPEC_FILE} and in the paths of its handler."));
            for place in edit::leftovers(&project, old.rsplit(':').next().unwrap_or_default()).iter().take(20) {
                say(format!("{place} still says `{old}`"));
            }
            Ok(true)
        }
        Command::Explain { rule, markdown } => check::explain(rule.as_deref(), markdown),
        Command::Schema => print(format!("{:#}\n", crate::spec::format::schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            let shell = shell.or_else(clap_complete::Shell::from_env).unwrap_or(clap_complete::Shell::Bash);
            clap_complete::generate(shell, &mut Arguments::command(), "mcpgen", &mut script);
            print(script)
        }
    }
}

/// The folder and name of a spec given as a file or a crate, or else of the current crate's.
fn locate(spec: Option<&Path>, allowed: &[PathBuf]) -> Result<(Folder, String)> {
    Ok(match spec {
        Some(file) if !file.is_dir() => Folder::of(file, allowed),
        _ => (Project::find(spec, allowed)?.folder, SPEC_FILE.into()),
    })
}

fn load(spec: Option<&Path>, allowed: &[PathBuf]) -> Result<Model> {
    let (folder, file) = locate(spec, allowed)?;
    Model::load(&folder, &file)
}

/// Writes a command's product to stdout. A reader that has had enough is no failure, but a full disk is.
fn print(bytes: impl AsRef<[u8]>) -> Result<bool> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::from(error).context("cannot write to stdout"))
        }
        _ => Ok(true),
    }
}

/// A line for a person. Text from a spec cannot steer their terminal.
fn say(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", escape_hidden(text.as_ref()));
}

/// Like [`say`], on stderr.
fn mention(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", escape_hidden(text.as_ref()));
}
