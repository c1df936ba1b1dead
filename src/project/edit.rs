//! `mcpgen add` and `mcpgen rename`: change the spec, then the crate to match.

use anyhow::{Context, Result, bail, ensure};
use mcpgen_runtime::catalog::Kind;
use serde_json::json;

use super::paths::with_module_renamed;
use super::{Project, disk};
use crate::diagnostic::{Diagnostics, Source};
use crate::emit::{GENERATED_FOLDER, RUNTIME_FOLDER, SPEC_FILE, templates};
use crate::model::{Item, Model, handler_path, names};
use crate::spec::{edit, parse};

/// Adds a declaration to the spec, and returns the model that results.
pub fn add(project: &Project, kind: Kind, name: &str) -> Result<Model> {
    let old = project.model()?;
    ensure!(
        !old.of_kind(kind).any(|item| item.name() == name),
        "the spec already declares the {} `{name}`",
        kind.name()
    );
    let slug = |text: &str| names::snake(text).replace('_', "-");
    let values = json!({ "name": edit::scalar(name), "address": format!("{}://{}", slug(old.identity.server_info.name.as_str()), slug(name)) });
    let block = templates::render(&format!("add/{}.yaml", kind.name()), &values)?;
    let entry = parse::parse("", Source::new(String::new(), block.clone()), &mut Diagnostics::default())
        .context("the name cannot be written in YAML")?;
    let new = checked(project, edit::append(&old.root, kind.list_key(), &block, &entry.value)?)?;

    let mut expected = old.root.value().clone();
    let list = expected[kind.list_key()].as_array().into_iter().flatten().cloned().chain([entry.value]).collect();
    expected[kind.list_key()] = list;
    ensure!(
        *new.root.value() == expected,
        "the spec's layout leaves no safe place for the entry; add it by hand:\n{block}"
    );
    save(project, &new)?;
    Ok(new)
}

/// Renames a declaration, moves its handler, and updates the paths that name its modules.
pub fn rename(project: &Project, old_name: &str, new_name: &str) -> Result<Model> {
    let old = project.model()?;
    let before = old.find(old_name)?;
    let new_name = new_name.strip_prefix(&format!("{}:", before.kind().name())).unwrap_or(new_name);
    ensure!(
        !old.of_kind(before.kind()).any(|item| item.name() == new_name),
        "the spec already declares the {} `{new_name}`",
        before.kind().name()
    );
    let new = checked(project, edit::replace_text(&before.spot.child("name"), new_name))?;
    let after = new
        .find(&format!("{}:{new_name}", before.kind().name()))
        .ok()
        .context("the name is written over several lines; rename it by hand")?;

    let mut expected = old.root.value().clone();
    expected.pointer_mut(&before.spot.child("name").pointer).into_iter().for_each(|name| *name = new_name.into());
    ensure!(
        *new.root.value() == expected,
        "the name is a YAML anchor or alias that stands elsewhere too; rename it by hand"
    );
    if before.module != after.module {
        move_handlers(project, before, after)?;
    }
    // The spec comes last: until then, running the same command again finishes the job.
    save(project, &new)?;
    Ok(new)
}

/// The model of an edited spec, provided that the crate can then be regenerated.
fn checked(project: &Project, text: String) -> Result<Model> {
    let model = Model::from_text(&project.folder, SPEC_FILE, text)
        .context("the change would break the spec, so nothing was changed")?;
    project.plan(&model)?.check(false)?;
    Ok(model)
}

fn save(project: &Project, model: &Model) -> Result<()> {
    disk::rewrite(&project.path().join(SPEC_FILE), &model.root.tree.source.text)
}

fn move_handlers(project: &Project, before: &Item, after: &Item) -> Result<()> {
    let root = project.path();
    let mut moves = Vec::new();
    for group in before.handler_groups() {
        let (from, to) =
            (root.join(handler_path(group, &before.module)), root.join(handler_path(group, &after.module)));
        // The folder beside a handler holds its submodules.
        moves.extend([(from.with_extension(""), to.with_extension("")), (from, to)]);
    }
    moves.retain(|(from, _)| from.exists());
    if let Some((_, taken)) = moves.iter().find(|(_, to)| to.symlink_metadata().is_ok()) {
        bail!("{} exists and would be overwritten, so nothing was changed; move it away first", taken.display());
    }
    let groups: Vec<&str> = before.handler_groups().chain([before.group()]).collect();
    let sources =
        ["src", "tests", "benches", "examples"].into_iter().flat_map(|folder| disk::files_below(root, folder, false));
    for file in
        sources.filter(|file| file.ends_with(".rs") && !file.starts_with(GENERATED_FOLDER) && file != "src/handlers.rs")
    {
        let Ok(text) = std::fs::read_to_string(root.join(&file)) else { continue };
        let is_sibling = groups
            .iter()
            .any(|group| file.strip_prefix(&format!("src/handlers/{group}/")).is_some_and(|name| !name.contains('/')));
        if let Some(renamed) = with_module_renamed(&text, &groups, is_sibling, &before.module, &after.module) {
            disk::rewrite(&root.join(&file), &renamed)?;
        }
    }
    moves.into_iter().try_for_each(|(from, to)| {
        std::fs::rename(&from, to).with_context(|| format!("cannot move {}", from.display()))
    })
}

/// The lines of the user's own files that still hold `name` as a word, as `file:line`.
pub fn leftovers(project: &Project, name: &str) -> Vec<String> {
    let is_own = |file: &String| {
        file == "README.md"
            || file.ends_with(".rs") && !file.starts_with(GENERATED_FOLDER) && !file.starts_with(RUNTIME_FOLDER)
    };
    let holds_name = |line: &str| {
        line.contains(name) && line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|word| word == name)
    };
    let places = |file: String| -> Vec<String> {
        let text = std::fs::read_to_string(project.path().join(&file)).unwrap_or_default();
        text.lines()
            .zip(1..)
            .filter(|(line, _)| holds_name(line))
            .map(|(_, number)| format!("{file}:{number}"))
            .collect()
    };
    disk::files_below(project.path(), "", false).into_iter().filter(is_own).flat_map(places).collect()
}
