//! A model as the files of a crate. Nothing here touches the disk.

mod documents;
mod layout;
mod manifests;
mod rust_source;
mod rust_types;
pub mod scaffold;
pub mod stamp;
pub mod templates;
mod wiring;

use anyhow::Result;
use include_dir::Dir;
use mcpgen_runtime::codegen::source;

pub use self::layout::{Files, GENERATED_FOLDER, Layout, RUNTIME_FOLDER, SPEC_FILE, TYPES_FOLDER};
use crate::model::{Model, handler_path};

/// Users' rustfmt settings and versions must leave the runtime's copy as it is.
const NO_FORMATTING: &str = "disable_all_formatting = true\n";

/// The files that mcpgen owns, stamped.
pub fn owned(model: &Model, layout: &Layout) -> Result<Files> {
    let mut files = wiring::files(model, layout)?;
    files.insert("REVIEW.md".into(), documents::review(model)?);
    files.insert("mcpgen.schema.json".into(), format!("{:#}\n", crate::spec::format::schema()));
    if let Some(package) = &layout.runtime_package {
        files.insert(format!("{RUNTIME_FOLDER}/Cargo.toml"), manifests::runtime(package)?);
        files.insert(format!("{RUNTIME_FOLDER}/rustfmt.toml"), NO_FORMATTING.into());
        copy_runtime(&source::FILES, &mut files);
    }
    Ok(files.into_iter().map(|(path, text)| (path.clone(), stamp::apply(&path, &text))).collect())
}

fn copy_runtime(folder: &Dir, files: &mut Files) {
    folder.dirs().for_each(|inner| copy_runtime(inner, files));
    for file in folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "rs")) {
        let path = file.path().to_string_lossy().replace('\\', "/");
        files.insert(
            format!("{RUNTIME_FOLDER}/src/{path}"),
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
