//! `mcpgen new`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::disk::{self, Worth};
use super::manifest::Workspace;
use crate::emit::{self, SPEC_FILE, scaffold};
use crate::model::Model;
use crate::spec::folder::{Folder, without_dots};
use crate::spec::print;

/// Present while a crate is being made, so that the next `mcpgen new` can finish it.
const MARKER: &str = ".mcpgen-unfinished";

pub struct Created {
    pub package: String,
    pub model: Model,
    /// The workspace manifest that the crate was added to.
    pub joined: Option<PathBuf>,
}

pub fn create(path: &Path, spec: Option<&Path>, allowed: &[PathBuf]) -> Result<Created> {
    let absolute = without_dots(&std::path::absolute(path)?);
    let package =
        scaffold::package_name(&absolute.file_name().context("the crate's folder needs a name")?.to_string_lossy());
    refuse_occupied(path)?;
    let (folder, file) = Folder::of(spec.unwrap_or(Path::new(SPEC_FILE)), allowed);
    let text = if spec.is_some() { folder.read_text(&file)? } else { scaffold::starter_spec(&package)? };
    let model = Model::from_text(&folder, &file, text)?;
    ensure!(
        !model.names_itself || file == SPEC_FILE,
        "a `$ref` names {file}, which the crate will call {SPEC_FILE}; rename the file and the reference first"
    );
    let workspace = Workspace::around(&absolute)?;

    let mut texts = emit::stubs(&model);
    texts.extend(if spec.is_none() { scaffold::starter_handlers() } else { Default::default() });
    texts.extend(scaffold::files(&model, &package, spec.is_none(), workspace.is_some())?);
    texts.extend(emit::owned(&model, &scaffold::layout(&package))?);
    texts.insert(SPEC_FILE.into(), spec_text(&model)?);
    let mut files: Vec<(&str, &[u8])> = texts.iter().map(|(path, text)| (path.as_str(), text.as_bytes())).collect();
    for (file, bytes) in &model.files {
        ensure!(
            !texts.contains_key(file),
            "the spec refers to {file}, which is also a file of the new crate; rename it"
        );
        if Path::new(file).starts_with("..") || Path::new(file).is_absolute() {
            let is_same_file =
                without_dots(&absolute.join(file)).canonicalize().ok() == folder.path.join(file).canonicalize().ok();
            ensure!(
                is_same_file,
                "the spec refers to {file}, which {} could not reach by that path; move it into the spec's folder",
                path.display()
            );
        } else {
            files.push((file, bytes));
        }
    }

    std::fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))?;
    let _lock = disk::lock(path)?;
    refuse_occupied(path)?;
    std::fs::write(path.join(MARKER), "").with_context(|| format!("cannot write in {}", path.display()))?;
    for (file, bytes) in files {
        disk::refuse_links(path, file)?;
        match disk::read(&path.join(file))? {
            Some(present) => ensure!(
                present == bytes,
                "{} differs from what an interrupted `mcpgen new` left; move it away",
                path.join(file).display()
            ),
            None => disk::write(&path.join(file), bytes, Worth::Reproducible)?,
        }
    }
    let manifest = workspace.as_ref().map(|workspace| workspace.manifest.clone());
    let joined = workspace.map(Workspace::join).transpose()? == Some(true);
    std::fs::remove_file(path.join(MARKER))?;
    Ok(Created { package, model, joined: manifest.filter(|_| joined) })
}

fn refuse_occupied(path: &Path) -> Result<()> {
    ensure!(!path.exists() || path.is_dir(), "{} is a file, not a folder", path.display());
    let mut names = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let remedy = if path.join(SPEC_FILE).exists() && path.join("Cargo.toml").exists() {
        "to update that crate, run `mcpgen generate`"
    } else {
        "choose a new or empty folder"
    };
    ensure!(
        path.join(MARKER).exists() || names.all(|name| name == ".git" || name == ".mcpgen-lock"),
        "{} already holds files; {remedy}",
        path.display()
    );
    Ok(())
}

/// The user's own YAML, or YAML made from their JSON, under the line that editors look for.
fn spec_text(model: &Model) -> Result<String> {
    let tree = &model.root.tree;
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&tree.source.text).is_ok();
    let text = if is_json { print::yaml(&tree.value)? } else { tree.source.text.clone() };
    let own_lines = text.split_inclusive('\n').skip_while(|line| line.starts_with("# yaml-language-server:"));
    Ok(std::iter::once(scaffold::EDITOR_LINE).chain(own_lines).collect())
}
