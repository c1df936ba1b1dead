//! A checked spec: what is published, what is enforced, and what the Rust side is called.

mod build;
pub mod describe;
mod fixed;
pub mod hidden;
pub mod names;
mod policy;
pub mod schema;
pub mod types;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use mcpgen_runtime::catalog::{Annotations, Backing, Declaration, Fixed, Identity, Kind};

pub use self::policy::duration_in_words;
use crate::diagnostic::{Diagnostics, Severity, Source, counted};
use crate::spec::expand::Expanded;
use crate::spec::folder::Folder;
use crate::spec::tree::Spot;
use crate::spec::{parse, structure};

pub struct Model {
    pub identity: Identity,
    /// Tools, resources, templates and prompts, each in declared order.
    pub items: Vec<Item>,
    /// The entries of `schemas`, each on its own.
    pub schemas: Vec<(String, Expanded)>,
    /// The files that the spec refers to, by their path from its folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Whether a `$ref` names the spec's own file.
    pub names_itself: bool,
    pub root: Spot,
}

/// One declaration.
pub struct Item {
    pub declaration: Declaration,
    pub backing: Backing,
    /// The name of its Rust modules.
    pub module: String,
    pub input: Expanded,
    pub output: Option<Expanded>,
    /// Whether it has a completion handler.
    pub completes: bool,
    /// Waived lint rules, with reasons.
    pub allow: IndexMap<String, String>,
    pub spot: Spot,
}

/// A spec that has errors.
#[derive(Debug)]
pub struct Invalid {
    /// The findings, rendered.
    pub coloured: String,
    pub errors: usize,
}

impl From<&Diagnostics> for Invalid {
    fn from(findings: &Diagnostics) -> Self {
        Self { coloured: crate::diagnostic::render::text(findings, true), errors: findings.count(Severity::Error) }
    }
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "the spec has {}", counted(self.errors, "error"))
    }
}

impl std::error::Error for Invalid {}

impl Model {
    /// The spec in `file`, which must have no errors.
    pub fn load(folder: &Folder, file: &str) -> anyhow::Result<Self> {
        Ok(Self::from_text(folder, file, folder.read_text(file)?)?)
    }

    pub fn from_text(folder: &Folder, file: &str, text: String) -> Result<Self, Invalid> {
        match Self::read(folder, file, text) {
            (Some(model), findings) if findings.0.is_empty() => Ok(model),
            (_, findings) => Err(Invalid::from(&findings)),
        }
    }

    /// As much of a model as `text` allows, and every error.
    pub fn read(folder: &Folder, file: &str, text: String) -> (Option<Self>, Diagnostics) {
        let mut findings = Diagnostics::default();
        let model = parse::parse(file, Source::new(folder.label(file), text), &mut findings)
            .and_then(|tree| structure::read(tree, &mut findings))
            .map(|(spec, root)| build::build(spec, root, folder, &mut findings));
        findings.tidy();
        (model, findings)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind() == kind)
    }

    /// The declaration called `NAME` or, where two kinds share a name, `KIND:NAME`.
    pub fn find(&self, name: &str) -> anyhow::Result<&Item> {
        let found: Vec<&Item> = self.items.iter().filter(|item| item.name() == name || item.id() == name).collect();
        match found[..] {
            [item] => Ok(item),
            [first, second, ..] => anyhow::bail!("`{name}` is ambiguous; write `{}` or `{}`", first.id(), second.id()),
            [] => {
                let likely = mcpgen_runtime::text::closest(name, self.items.iter().map(Item::name));
                anyhow::bail!(
                    "the spec declares no `{name}`{}",
                    likely.map_or(String::new(), |likely| format!("; did you mean `{likely}`?"))
                )
            }
        }
    }
}

impl Item {
    pub fn kind(&self) -> Kind {
        self.declaration.kind
    }

    pub fn name(&self) -> &str {
        self.declaration.name()
    }

    /// `KIND:NAME`, which no other declaration has.
    pub fn id(&self) -> String {
        format!("{}:{}", self.kind().name(), self.name())
    }

    pub fn description(&self) -> &str {
        self.declaration.listing.description.as_deref().unwrap_or_default()
    }

    /// The URI of a resource, or the URI template of a template. Other declarations have an empty one.
    pub fn address(&self) -> &str {
        self.declaration.address().unwrap_or_default()
    }

    pub fn annotations(&self) -> &Annotations {
        self.declaration.annotations()
    }

    /// Whether a host must assume that the tool destroys: MCP's defaults say so.
    pub fn may_destroy(&self) -> bool {
        self.kind() == Kind::Tool
            && !self.declaration.is_read_only()
            && self.annotations().destructive_hint != Some(false)
    }

    pub fn has_handler(&self) -> bool {
        self.backing == Backing::Handler(())
    }

    pub fn fixed(&self) -> Option<&Fixed> {
        if let Backing::Fixed(fixed) = &self.backing { Some(fixed) } else { None }
    }

    pub fn group(&self) -> &'static str {
        handler_group(self.kind())
    }

    /// The groups under `src/handlers` in which it has a file.
    pub fn handler_groups(&self) -> impl Iterator<Item = &'static str> {
        self.has_handler().then(|| self.group()).into_iter().chain(self.completes.then_some("completions"))
    }

    pub fn handler_paths(&self) -> Vec<String> {
        self.handler_groups().map(|group| handler_path(group, &self.module)).collect()
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Expanded> {
        std::iter::once(&self.input).chain(&self.output)
    }
}

pub const HANDLER_GROUPS: [&str; 4] = ["tools", "resources", "prompts", "completions"];

/// The module that holds a kind's handlers. Templates share theirs with resources.
pub fn handler_group(kind: Kind) -> &'static str {
    if kind == Kind::Template { Kind::Resource } else { kind }.list_key()
}

pub fn handler_path(group: &str, module: &str) -> String {
    format!("src/handlers/{group}/{module}.rs")
}
