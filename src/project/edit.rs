//! `mcpgen add` and `mcpgen rename`: change the spec, then the crate to match.

use anyhow::{Context, Result, bail, ensure};
use proc_macro2::{TokenStream, TokenTree};
use serde_json::json;

use super::{Project, disk};
use crate::diagnostic::{Diagnostics, Source};
use crate::emit::{GENERATED_FOLDER, SPEC_FILE, templates};
use crate::model::{Item, Model, handler_path, names};
use crate::runtime::declaration::Kind;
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
    let values =
        json!({ "name": edit::scalar(name), "address": format!("{}://{}", slug(old.server("name")), slug(name)) });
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
    let after = new.find(&format!("{}:{new_name}", before.kind().name()))?;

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
        let is_sibling = groups.iter().any(|group| file.starts_with(&format!("src/handlers/{group}/")));
        let parents: Vec<&str> = groups.iter().copied().chain(is_sibling.then_some("super")).collect();
        if let Some(renamed) = with_module_renamed(&text, &parents, &before.module, &after.module) {
            disk::rewrite(&root.join(&file), &renamed)?;
        }
    }
    moves.into_iter().try_for_each(|(from, to)| {
        std::fs::rename(&from, to).with_context(|| format!("cannot move {}", from.display()))
    })
}

/// `source` with `PARENT::old` changed to `PARENT::new`, if it has any. Strings and comments stay as they are.
fn with_module_renamed(source: &str, parents: &[&str], old: &str, new: &str) -> Option<String> {
    let tokens: TokenStream = source.contains(old).then(|| source.parse().ok())??;
    let mut renaming = Renaming { parents, old, new, edits: Vec::new() };
    renaming.scan(tokens, false, false);
    let mut text = source.to_owned();
    for (span, replacement) in renaming.edits.iter().rev() {
        text.replace_range(span.clone(), replacement);
    }
    (text != source).then_some(text)
}

struct Renaming<'a> {
    parents: &'a [&'a str],
    old: &'a str,
    new: &'a str,
    edits: Vec<(std::ops::Range<usize>, String)>,
}

impl Renaming<'_> {
    /// `listed` says that the tokens stand inside `PARENT::{…}`.
    fn scan(&mut self, tokens: TokenStream, listed: bool, inside_use: bool) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let spelt = |at: Option<usize>| {
            at.and_then(|at| tokens.get(at))
                .filter(|token| !matches!(token, TokenTree::Group(_)))
                .map(ToString::to_string)
                .unwrap_or_default()
        };
        let mut in_use = inside_use;
        for (at, token) in tokens.iter().enumerate() {
            let (previous, next) = (spelt(at.checked_sub(1)), spelt(Some(at + 1)));
            in_use = inside_use || previous == "use" || (in_use && previous != ";");
            let under_parent = previous == ":" && self.parents.contains(&&*spelt(at.checked_sub(3)));
            match token {
                TokenTree::Group(group) => self.scan(group.stream(), under_parent, in_use),
                TokenTree::Ident(name) if name == self.old && (under_parent || listed && previous != ":") => {
                    // Where the module itself is imported, the code below goes on using the old name.
                    let is_imported = in_use && next != ":" && next != "as";
                    let replacement =
                        if is_imported { format!("{} as {}", self.new, self.old) } else { self.new.to_owned() };
                    self.edits.push((name.span().byte_range(), replacement));
                }
                TokenTree::Ident(name)
                    if name == "self"
                        && inside_use
                        && next != "as"
                        && self
                            .edits
                            .last()
                            .is_some_and(|(span, _)| name.span().byte_range().start <= span.end + 3) =>
                {
                    self.edits.push((name.span().byte_range(), format!("self as {}", self.old)));
                }
                _ => {}
            }
        }
    }
}
