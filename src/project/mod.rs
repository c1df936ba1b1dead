//! A generated crate on disk: what would have to change, and changing it without losing code.

pub mod create;
pub mod disk;
pub mod edit;
pub mod manifest;
mod paths;
pub mod plan;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::plan::Plan;
use crate::emit::{self, SPEC_FILE};
use crate::model::Model;
use crate::spec::folder::Folder;

pub struct Project {
    pub folder: Folder,
}

impl Project {
    /// The crate at `path`, or else the one that the current folder is in.
    pub fn find(path: Option<&Path>, allowed: &[PathBuf]) -> Result<Self> {
        let path = match path {
            Some(path) if path.ends_with(SPEC_FILE) => path.with_file_name(""),
            Some(path) => path.to_owned(),
            None => {
                let levels = std::env::current_dir()?.ancestors().position(|folder| folder.join(SPEC_FILE).is_file());
                let hint = "name a crate's folder, or start one with `mcpgen new DIR`";
                std::iter::repeat_n(
                    "..",
                    levels.with_context(|| format!("there is no {SPEC_FILE} here or above; {hint}"))?,
                )
                .collect()
            }
        };
        ensure!(
            path.join(SPEC_FILE).is_file(),
            "there is no {SPEC_FILE} in {}; start a crate with `mcpgen new DIR`",
            path.display()
        );
        Ok(Self { folder: Folder { path, allowed: allowed.to_vec(), revision: None } })
    }

    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    pub fn model(&self) -> Result<Model> {
        Model::load(&self.folder, SPEC_FILE)
    }

    /// What it takes to bring the crate in line with `model`. Everything is rendered before anything is written.
    pub fn plan(&self, model: &Model) -> Result<Plan> {
        let layout = manifest::layout(&self.folder)?;
        Plan::new(self.path(), emit::owned(model, &layout)?, emit::stubs(model))
    }
}
