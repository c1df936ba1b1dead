//! Compares rendered files with the disk, and then applies the difference.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::disk::{self, Worth};
use crate::emit::stamp::{self, Stamp};
use crate::emit::{self, Files, GENERATED_FOLDER, RUNTIME_FOLDER};
use crate::model::HANDLER_GROUPS;

const BACKUP_FOLDER: &str = "mcpgen-backup";

pub enum Action {
    Create(String),
    Update(String),
    Delete,
}

pub struct Step {
    pub path: String,
    pub action: Action,
    /// The file as it is now, if it holds someone's edits.
    pub edited: Option<Vec<u8>>,
}

impl Step {
    pub fn verb(&self) -> &'static str {
        match self.action {
            Action::Create(_) => "create",
            Action::Update(_) => "update",
            Action::Delete => "delete",
        }
    }
}

/// Each step stands alone, so the plan that follows an interrupted one is simply what is left of it.
pub struct Plan {
    root: PathBuf,
    pub steps: Vec<Step>,
    /// Edited handlers whose declaration is gone.
    pub orphans: Vec<String>,
}

impl Plan {
    pub fn new(root: &Path, owned: Files, stubs: Files) -> Result<Self> {
        let mut plan = Self { root: root.to_owned(), steps: Vec::new(), orphans: Vec::new() };
        let leftovers =
            [GENERATED_FOLDER, RUNTIME_FOLDER].into_iter().flat_map(|folder| disk::files_below(root, folder, false));
        let leftovers: Vec<String> = leftovers.filter(|path| !owned.contains_key(path)).collect();
        for (path, text) in stubs.iter().filter(|(path, _)| root.join(path).symlink_metadata().is_err()) {
            plan.steps.push(Step { path: path.clone(), action: Action::Create(text.clone()), edited: None });
        }
        for (path, text) in owned {
            plan.compare(path, Some(text))?;
        }
        for path in leftovers {
            plan.compare(path, None)?;
        }
        for group in HANDLER_GROUPS {
            plan.sweep_handlers(group, &stubs)?;
        }
        Ok(plan)
    }

    fn compare(&mut self, path: String, wanted: Option<String>) -> Result<()> {
        let Some(bytes) = disk::read(&self.root.join(&path))? else {
            self.steps.extend(wanted.map(|text| Step { path, action: Action::Create(text), edited: None }));
            return Ok(());
        };
        let present = String::from_utf8_lossy(&bytes);
        if wanted.as_ref().is_some_and(|text| stamp::same(&path, &present, text)) {
            return Ok(());
        }
        let stamp = stamp::read(&path, &present);
        if wanted.is_some() || stamp != Stamp::Missing {
            // A crash can leave an empty file, and an empty file holds nobody's work.
            let edited = (stamp != Stamp::Intact && !bytes.is_empty()).then_some(bytes);
            self.steps.push(Step { path, action: wanted.map_or(Action::Delete, Action::Update), edited });
        }
        Ok(())
    }

    fn sweep_handlers(&mut self, group: &str, needed: &Files) -> Result<()> {
        let folder = format!("src/handlers/{group}/");
        for path in disk::files_below(&self.root, &folder, false).into_iter().filter(|path| !needed.contains_key(path))
        {
            let module = path.strip_prefix(&folder).and_then(|file| file.strip_suffix(".rs"));
            // A deeper file is a handler's own submodule.
            let Some(module) = module.filter(|module| !module.contains('/')) else { continue };
            let present = disk::read(&self.root.join(&path))?.unwrap_or_default();
            if stamp::same(&path, &String::from_utf8_lossy(&present), &emit::stub(group, module)) {
                self.steps.push(Step { path, action: Action::Delete, edited: None });
            } else {
                self.orphans.push(path);
            }
        }
        Ok(())
    }

    /// Fails if applying the plan would overwrite edits or write through a link.
    pub fn check(&self, force: bool) -> Result<()> {
        self.steps.iter().try_for_each(|step| disk::refuse_links(&self.root, &step.path))?;
        let edited: Vec<&str> =
            self.steps.iter().filter(|step| step.edited.is_some()).map(|step| &*step.path).collect();
        if !edited.is_empty() && !force {
            bail!(
                "these generated files were edited by hand, so nothing was changed:\n  {}\n\
                 move the edits into the spec or a handler; `mcpgen generate --force` saves a copy and overwrites them",
                edited.join("\n  ")
            );
        }
        Ok(())
    }

    /// Returns the folder that holds copies of edited files, if there were any.
    pub fn apply(&self, force: bool) -> Result<Option<String>> {
        self.check(force)?;
        let backup = self.back_up()?;
        for step in &self.steps {
            let path = self.root.join(&step.path);
            match &step.action {
                Action::Create(text) | Action::Update(text) => {
                    disk::write(&path, text.as_bytes(), Worth::Reproducible)?
                }
                Action::Delete => {
                    std::fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
                    // This succeeds only for a folder that is now empty.
                    let _ = std::fs::remove_dir(path.with_file_name(""));
                }
            }
        }
        Ok(backup)
    }

    fn back_up(&self) -> Result<Option<String>> {
        let edited: Vec<_> = self.steps.iter().filter_map(|step| Some((&step.path, step.edited.as_ref()?))).collect();
        let mut folders = (1..).map(|number| format!("{BACKUP_FOLDER}/{number}"));
        let Some(folder) = folders.find(|folder| !self.root.join(folder).exists()).filter(|_| !edited.is_empty())
        else {
            return Ok(None);
        };
        disk::refuse_links(&self.root, &folder)?;
        for (path, bytes) in edited {
            disk::write(&self.root.join(&folder).join(path), bytes, Worth::Irreplaceable)?;
        }
        Ok(Some(folder))
    }
}
