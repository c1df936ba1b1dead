//! The commands that write a crate: `new`, `generate`, `add` and `rename`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::say;
use crate::diagnostic::counted;
use crate::emit::{RUNTIME_FOLDER, SPEC_FILE, scaffold};
use crate::model::Model;
use crate::project::plan::Plan;
use crate::project::{Project, create, disk};

pub fn new(path: &Path, spec: Option<&Path>, allowed: &[PathBuf]) -> Result<bool> {
    let created = create::create(path, spec, allowed)?;
    let handlers = created.model.items.iter().map(|item| item.handler_paths().len()).sum();
    let written = counted(handlers, if spec.is_some() { "handler stub" } else { "working handler" });
    say(format!("Created the crate `{}` in {}, with {written}.", created.package, path.display()));
    if let Some(manifest) = created.joined {
        say(format!("Added it to the workspace in {}.", manifest.display()));
    }
    say(format!("\nNext:\n  cd {}\n  cargo run -- list", shell_word(&path.to_string_lossy())));
    if let Some(call) = scaffold::example_call(&created.model) {
        say(format!("  cargo run -- call {call}"));
    }
    say(format!("\nWrite the handlers in src/handlers. After changing {SPEC_FILE}, run `mcpgen generate`."));
    mention_warnings(&created.model);
    Ok(true)
}

pub fn generate(project: &Project, check: bool, dry_run: bool, force: bool) -> Result<bool> {
    if !check && !dry_run {
        return change(project, force, || project.model());
    }
    let plan = project.plan(&project.model()?)?;
    describe(&plan, "would ");
    if dry_run {
        plan.check(force)?;
    } else if !plan.steps.is_empty() {
        say(format!("The crate is out of step with {SPEC_FILE}; run `mcpgen generate`."));
    }
    Ok(!check || plan.steps.is_empty())
}

/// Brings the crate in line with the model that `edit` returns, with other runs kept out meanwhile.
pub fn change(project: &Project, force: bool, edit: impl FnOnce() -> Result<Model>) -> Result<bool> {
    let _lock = disk::lock(project.path())?;
    let model = edit()?;
    let plan = project.plan(&model)?;
    if let Some(backup) = plan.apply(force)? {
        say(format!("saved the edited files in {backup}"));
    }
    describe(&plan, "");
    mention_warnings(&model);
    Ok(true)
}

fn describe(plan: &Plan, mood: &str) {
    let (runtime, others): (Vec<_>, Vec<_>) =
        plan.steps.iter().partition(|step| step.path.starts_with(RUNTIME_FOLDER) && step.edited.is_none());
    for step in others {
        say(format!(
            "{mood}{} {}{}",
            step.verb(),
            step.path,
            if step.edited.is_some() { " (edited by hand)" } else { "" }
        ));
    }
    if !runtime.is_empty() {
        say(format!("{mood}update {RUNTIME_FOLDER} ({})", counted(runtime.len(), "file")));
    }
    for orphan in &plan.orphans {
        say(format!(
            "kept {orphan}: no declaration uses it, so it is not compiled; delete it when you are done with it"
        ));
    }
    if plan.steps.is_empty() {
        say("The crate is up to date.");
    }
}

fn mention_warnings(model: &Model) {
    let warnings = crate::lint::run(model, false).0.len();
    if warnings > 0 {
        say(format!(
            "The spec has {}; `mcpgen check` shows {}.",
            counted(warnings, "warning"),
            if warnings == 1 { "it" } else { "them" }
        ));
    }
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
