//! A model as the files of a crate. Nothing here touches the disk.

mod documents;
mod rust_types;
pub mod scaffold;
pub mod stamp;
pub mod templates;
mod wiring;

use std::collections::BTreeMap;

use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde::Serialize;

use crate::model::{Model, handler_path};

static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/runtime");

/// Text by path, with `/` between a path's parts.
pub type Files = BTreeMap<String, String>;

pub const SPEC_FILE: &str = "mcpgen.yaml";
pub const RUNTIME_FOLDER: &str = "runtime";
pub const GENERATED_FOLDER: &str = "src/generated";
pub const TYPES_FOLDER: &str = "src/generated/types";

/// What generated code has to know about the user's manifest.
#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    /// The name by which Rust code knows the user's library.
    pub library: String,
    pub types_package: String,
    /// The runtime's package name, if the crate holds a copy of it.
    pub runtime_package: Option<String>,
    /// The dependency on the runtime, as TOML, seen from the types crate.
    pub runtime_dependency: String,
}

/// The files that mcpgen owns, stamped.
pub fn owned(model: &Model, layout: &Layout) -> Result<Files> {
    let mut files = wiring::files(model, layout)?;
    files.insert("REVIEW.md".into(), documents::review(model)?);
    files.insert("mcpgen.schema.json".into(), format!("{:#}\n", crate::spec::format::schema()));
    if layout.runtime_package.is_some() {
        files.insert(format!("{RUNTIME_FOLDER}/Cargo.toml"), templates::render("runtime.toml", layout)?);
        files.insert(format!("{RUNTIME_FOLDER}/src/lib.rs"), templates::text("runtime_lib.rs"));
        copy_runtime(&RUNTIME, &mut files);
    }
    Ok(files.into_iter().map(|(path, text)| (path.clone(), stamp::apply(&path, &text))).collect())
}

fn copy_runtime(folder: &Dir, files: &mut Files) {
    folder.dirs().for_each(|inner| copy_runtime(inner, files));
    for file in folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "rs")) {
        let path = file.path().to_string_lossy().replace('\\', "/");
        files.insert(
            format!("{RUNTIME_FOLDER}/src/runtime/{path}"),
            file.contents_utf8().unwrap_or_default().replace("\r\n", "\n"),
        );
    }
}

/// A stub for each handler that the model needs.
pub fn stubs(model: &Model) -> Files {
    let handlers = model.items.iter().flat_map(|item| item.handler_groups().map(move |group| (group, &item.module)));
    handlers.map(|(group, module)| (handler_path(group, module), stub(group, module))).collect()
}

/// A stub says nothing about its declaration but the name, so it never goes out of date.
pub fn stub(group: &str, module: &str) -> String {
    let text = templates::text(&format!("stubs/{group}.rs")).replace("NAME", module);
    // rustfmt would wrap a longer line, and then the stub would no longer look untouched.
    let kept_whole =
        |line: &str| if line.len() > 99 { format!("#[rustfmt::skip]\n{line}\n") } else { format!("{line}\n") };
    text.lines().map(kept_whole).collect()
}
