//! The files that `mcpgen new` writes once, and that are then the user's.

use anyhow::Result;
use mcpgen_runtime::catalog::Kind;
use serde_json::json;

use super::layout::{Files, Layout, RUNTIME_FOLDER};
use super::templates;
use crate::model::{Model, names};

/// Crates that are in scope in a generated crate, and names that cargo keeps for itself.
const TAKEN: [&str; 15] = [
    "std",
    "core",
    "alloc",
    "test",
    "proc_macro",
    "build",
    "deps",
    "examples",
    "incremental",
    "tokio",
    "serde",
    "serde_json",
    "mcpgen_runtime",
    "mcpgen_types",
    "spec",
];

/// The line by which yaml-language-server finds the format's schema.
pub const EDITOR_LINE: &str = "# yaml-language-server: $schema=mcpgen.schema.json\n";

/// The package name for a crate in a folder called `folder`.
pub fn package_name(folder: &str) -> String {
    let is_usable = folder.starts_with(|c: char| c.is_ascii_lowercase())
        && folder.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
        && names::snake(folder) == folder.replace('-', "_");
    let name = if is_usable { folder.to_owned() } else { names::snake(folder).replace('_', "-") };
    let library = name.replace('-', "_");
    if names::is_keyword(&library) || TAKEN.contains(&&*library) { name + "-server" } else { name }
}

pub fn layout(package: &str) -> Layout {
    Layout {
        library: package.replace('-', "_"),
        types_package: format!("{package}-types"),
        runtime_package: Some(format!("{package}-runtime")),
        runtime_dependency: format!("{{ package = \"{package}-runtime\", path = \"../../../{RUNTIME_FOLDER}\" }}"),
    }
}

pub fn starter_spec(package: &str) -> Result<String> {
    templates::render("starter/mcpgen.yaml", &json!({ "name": crate::spec::edit::scalar(package) }))
}

/// The starter's handlers, which take the place of stubs.
pub fn starter_handlers() -> Files {
    let paths = ["tools/greet.rs", "resources/greeted.rs"];
    paths
        .into_iter()
        .map(|path| (format!("src/handlers/{path}"), templates::text(&format!("starter/{path}"))))
        .collect()
}

pub fn files(model: &Model, package: &str, is_starter: bool, in_workspace: bool) -> Result<Files> {
    let values = json!({
        "package": package,
        "library": layout(package).library,
        "in_workspace": in_workspace,
        "example_call": example_call(model).unwrap_or_default(),
    });
    let mut files = Files::new();
    for (path, template) in [
        ("Cargo.toml", "crate/manifest.toml"),
        ("README.md", "crate/README.md"),
        ("Dockerfile", "crate/Dockerfile"),
        (".dockerignore", "crate/dockerignore"),
        (".gitignore", "crate/gitignore"),
        (".github/workflows/mcpgen.yml", "crate/workflow.yml"),
        ("src/main.rs", "crate/main.rs"),
        ("src/lib.rs", "crate/lib.rs"),
        ("src/state.rs", if is_starter { "starter/state.rs" } else { "crate/state.rs" }),
    ] {
        files.insert(path.into(), templates::render(template, &values)?);
    }
    Ok(files)
}

/// The arguments of `call` for the first example that needs no more than plain quotes in a shell.
pub fn example_call(model: &Model) -> Option<String> {
    model.of_kind(Kind::Tool).find_map(|item| {
        let arguments = item.declaration.examples.first()?.arguments.to_string();
        let is_plain = arguments.chars().all(|c| c == ' ' || c.is_ascii_graphic() && !"'`".contains(c));
        (is_plain && crate::spec::edit::scalar(item.name()) == item.name())
            .then(|| format!("{} '{arguments}'", item.name()))
    })
}
