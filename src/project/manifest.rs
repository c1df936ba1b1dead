//! What mcpgen reads from Cargo manifests, and the one line that it adds to a workspace's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexSet;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use super::disk;
use crate::emit::{Layout, RUNTIME_FOLDER};
use crate::spec::folder::{Folder, beside, decode, without_dots};

fn read(folder: &Folder) -> Result<DocumentMut> {
    folder.read_text("Cargo.toml")?.parse().with_context(|| format!("cannot read {}", folder.label("Cargo.toml")))
}

pub fn layout(folder: &Folder) -> Result<Layout> {
    let manifest = read(folder)?;
    let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let missing = |what: &str| {
        format!("{} has no {what}; a crate made by `mcpgen new` shows what it needs", folder.label("Cargo.toml"))
    };
    let dependency = |name: &str| {
        manifest
            .get("dependencies")
            .and_then(|all| all.get(name))
            .with_context(|| missing(&format!("dependency `{name}`")))
    };
    let package =
        |name: &str| anyhow::Ok(dependency(name)?.get("package").and_then(Item::as_str).unwrap_or(name).to_owned());
    let runtime = dependency("mcpgen-runtime")?;
    let is_copy = runtime
        .get("path")
        .and_then(Item::as_str)
        .is_some_and(|path| without_dots(path.as_ref()) == Path::new(RUNTIME_FOLDER));
    Ok(Layout {
        library: text("lib", "name")
            .or(text("package", "name"))
            .with_context(|| missing("package name"))?
            .replace('-', "_"),
        types_package: package("mcpgen-types")?,
        runtime_package: if is_copy { Some(package("mcpgen-runtime")?) } else { None },
        runtime_dependency: runtime
            .as_table_like()
            .map_or_else(|| runtime.to_string().trim().to_owned(), seen_from_types),
    })
}

/// The folders of the packages that the crate reaches by `path`, at any remove, from the crate's own.
pub fn local_dependencies(folder: &Folder) -> Result<Vec<String>> {
    let here = without_dots(&std::path::absolute(folder.path.join("."))?);
    let workspace = Workspace::around(&here)?;
    let mut packages = IndexSet::from([String::new()]);
    let mut next = 0;
    while let Some(package) = packages.get_index(next).cloned() {
        next += 1;
        let manifest = read(&Folder { path: folder.path.join(&package), ..folder.clone() })?;
        let mut found = Vec::new();
        dependencies(manifest.as_table(), false, &mut found);
        let mut from_root = Vec::new();
        if let Some(workspace) = &workspace {
            dependencies(workspace.document.as_table(), false, &mut from_root);
            from_root.retain(|(name, _)| found.iter().any(|(used, _)| used == name));
        }
        let root =
            workspace.as_ref().map_or(String::new(), |workspace| "../".repeat(workspace.member.split('/').count()));
        for (base, named) in [(format!("{package}/"), found), (root, from_root)] {
            let others = named.into_iter().filter(|(name, _)| !["mcpgen-runtime", "mcpgen-types"].contains(name));
            let from = format!("{}Cargo.toml", base.trim_start_matches('/'));
            packages.extend(others.filter_map(|(_, path)| Some(beside(&from, path?))));
        }
    }
    Ok(packages.into_iter().collect())
}

/// The name and `path` of each dependency and patch below `table`, but for those that only tests use.
fn dependencies<'a>(table: &'a dyn TableLike, lists_them: bool, found: &mut Vec<(&'a str, Option<&'a str>)>) {
    for (key, item) in table.iter().filter(|(key, _)| *key != "dev-dependencies") {
        match item.as_table_like() {
            _ if lists_them => found.push((key, item.get("path").and_then(Item::as_str))),
            Some(sources) if key == "patch" => sources
                .iter()
                .filter_map(|(_, each)| each.as_table_like())
                .for_each(|each| dependencies(each, true, found)),
            Some(inner) => dependencies(inner, key.ends_with("dependencies"), found),
            None => {}
        }
    }
}

/// The same source for a dependency, written in the types crate's manifest.
fn seen_from_types(dependency: &dyn TableLike) -> String {
    let mut copy = InlineTable::new();
    for key in ["package", "version", "registry", "git", "rev", "tag", "branch", "workspace", "path"] {
        match dependency.get(key).and_then(Item::as_value) {
            Some(path) if key == "path" && path.as_str().is_some_and(|path| Path::new(path).is_relative()) => copy
                .insert(key, format!("../../../{}", path.as_str().unwrap_or_default().trim_start_matches("./")).into()),
            value => value.and_then(|value| copy.insert(key, value.clone())),
        };
    }
    copy.fmt();
    copy.to_string()
}

/// The Cargo workspace that a new crate falls into.
pub struct Workspace {
    pub manifest: PathBuf,
    document: DocumentMut,
    member: String,
}

impl Workspace {
    /// `folder` is absolute.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        for root in folder.ancestors().skip(1) {
            let manifest = root.join("Cargo.toml");
            let Some(bytes) = disk::read(&manifest)? else { continue };
            let document: DocumentMut =
                decode(&bytes)?.parse().with_context(|| format!("cannot read {}", manifest.display()))?;
            let member = folder.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
            let found = Self { manifest, document, member };
            if found.document.contains_key("workspace")
                && !found.list("exclude").any(|excluded| Path::new(&found.member).starts_with(excluded))
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.document["workspace"]
            .get(key)
            .and_then(Item::as_array)
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.as_str())
    }

    /// Adds the crate to `members`, as `cargo new` does, and says whether that was needed.
    pub fn join(mut self) -> Result<bool> {
        let by_wildcard = Path::new(&self.member).with_file_name("*");
        if self
            .list("members")
            .any(|listed| Path::new(listed) == Path::new(&self.member) || Path::new(listed) == by_wildcard)
        {
            return Ok(false);
        }
        let members = self.document["workspace"]["members"].or_insert(toml_edit::value(toml_edit::Array::new()));
        members.as_array_mut().context("the workspace's `members` is not a list")?.push(&self.member);
        disk::rewrite(&self.manifest, &self.document.to_string())?;
        Ok(true)
    }
}
