//! `review` and `review approve`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::say;
use crate::diagnostic::counted;
use crate::model::hidden::escape_invisible;
use crate::project::Project;
use crate::project::disk::{self, Worth};
use crate::review::history::{Difference, History};
use crate::review::{Entry, LEDGER_FILE, Review, page};

const OUT_OF_STEP: &str = "the generated code is not what the spec says; run `mcpgen generate`";

#[derive(clap::Args)]
#[group(id = "review")]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    approve: Option<Approve>,
    /// The crate [default: the current one]
    dir: Option<PathBuf>,
    /// Exit with 1 unless every declaration is signed as it is now
    #[arg(long)]
    check: bool,
    /// Write the review as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Approve {
    /// Record in reviews.toml that you have read these declarations and their handlers
    #[command(
        after_help = "Examples:\n  mcpgen review approve close_incident prompt:triage\n  mcpgen review approve --all"
    )]
    Approve {
        /// NAME, or KIND:NAME where two kinds share a name
        #[arg(value_name = "NAME", required_unless_present = "all", conflicts_with = "all")]
        names: Vec<String>,
        /// Every declaration that is not signed as it is now
        #[arg(long)]
        all: bool,
        /// Who signs [default: git's user.name and user.email]
        #[arg(long, env = "MCPGEN_REVIEWER", value_name = "NAME")]
        reviewer: Option<String>,
        /// The crate [default: the current one]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

pub fn run(arguments: Arguments, allowed: &[PathBuf]) -> Result<bool> {
    if let Some(Approve::Approve { names, reviewer, dir, .. }) = arguments.approve {
        return approve(&Project::find(dir.as_deref(), allowed)?, &names, reviewer);
    }
    let project = Project::find(arguments.dir.as_deref(), allowed)?;
    let model = project.model()?;
    let review = Review::new(&project, &model)?;
    match &arguments.html {
        Some(file) => {
            disk::write(file, page::render(&review)?.as_bytes(), Worth::Reproducible)?;
            say(format!("Wrote {}.", file.display()));
        }
        None => status(&review),
    }
    let approved = review.entries.iter().filter(|entry| entry.is_approved()).count();
    say(format!("{approved} of {} approved.", counted(review.entries.len(), "declaration")));
    if approved < review.entries.len() {
        say("Sign with `mcpgen review approve NAME`.");
    }
    // A sign-off covers the spec and not the generated code, so the two must agree.
    let in_step = project.plan(&model)?.steps.is_empty();
    if !in_step {
        say(format!("Also, {OUT_OF_STEP}."));
    }
    Ok(!arguments.check || (in_step && approved == review.entries.len()))
}

fn status(review: &Review) {
    let mut history = History::new(review);
    let mut shared: Vec<Difference> = Vec::new();
    for entry in review.entries.iter().filter(|entry| !entry.is_approved()) {
        say(headline(entry));
        for seen in &entry.observations {
            let line = if seen.line > 0 { format!(":{}", seen.line) } else { String::new() };
            say(format!("  {} {}{line} {}", if seen.flagged { "!" } else { "-" }, seen.file, seen.text));
        }
        entry.item.allow.iter().for_each(|(rule, reason)| say(format!("  - waives {rule}: {reason}")));
        match entry.signed.as_ref().map(|_| history.since(entry)) {
            Some(Some(since)) => {
                since.own.iter().for_each(show);
                let unseen: Vec<_> =
                    since.shared.into_iter().filter(|difference| !shared.contains(difference)).collect();
                shared.extend(unseen);
            }
            Some(None) => say("  No commit holds what was signed, so the change cannot be shown."),
            None => {}
        }
    }
    if !shared.is_empty() {
        say("shared code");
        shared.iter().for_each(show);
    }
    if review.entries.iter().any(|entry| !entry.is_approved() && !entry.observations.is_empty()) {
        say("What the code does is read from its names: a pointer for you, not proof.");
    }
}

fn headline(entry: &Entry) -> String {
    let detail = match &entry.signed {
        Some(signed) => format!(": {} since {} signed", entry.changed().join(", "), signed.reviewer),
        None if entry.is_stub => " (stub)".into(),
        None => String::new(),
    };
    format!("{:<10} {}{detail}", entry.status(), entry.item.id())
}

fn show(difference: &Difference) {
    say(format!("  --- {}", difference.what));
    escape_invisible(&difference.lines).lines().for_each(|line| say(format!("  {line}")));
}

fn approve(project: &Project, names: &[String], reviewer: Option<String>) -> Result<bool> {
    let _lock = disk::lock(project.path())?;
    let model = project.model()?;
    let items = match names {
        [] => model.items.iter().collect(),
        _ => names.iter().map(|name| model.find(name)).collect::<Result<Vec<_>>>()?,
    };
    ensure!(project.plan(&model)?.steps.is_empty(), OUT_OF_STEP);
    let from_git = || {
        let setting = |key| project.folder.git_text(&["config", key]).ok();
        Some(setting("user.name")? + &setting("user.email").map_or(String::new(), |email| format!(" <{email}>")))
    };
    let reviewer = reviewer.or_else(from_git).filter(|name| !name.trim().is_empty());
    let reviewer = reviewer.context("who is signing? Pass --reviewer NAME, or set git's user.name")?;
    let signed = Review::new(project, &model)?.approve(&items, &reviewer)?;
    signed.iter().for_each(|id| say(format!("approved {id}")));
    say(format!(
        "{} in {LEDGER_FILE}, by {reviewer}. Commit it with what you reviewed.",
        counted(signed.len(), "new sign-off")
    ));
    Ok(true)
}
