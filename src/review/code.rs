//! The crate's own code, sorted into each handler's files and what all of them share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use mcpgen_runtime::text::digest;

use super::mentions::Mentions;
use crate::emit::stamp::{self, Stamp};
use crate::emit::{GENERATED_FOLDER, RUNTIME_FOLDER};
use crate::model::{HANDLER_GROUPS, Item, Model, handler_path};
use crate::project::{Project, disk, manifest};

/// Folders beside `src` whose code is not part of the server.
const NOT_SERVED: [&str; 6] = ["tests/", "benches/", "examples/", "target/", "mcpgen-backup/", "src/handlers.rs"];

/// Contents by path from the crate's folder, with `\n` for every line ending.
pub type Sources = BTreeMap<String, Vec<u8>>;

pub struct Code {
    pub sources: Sources,
    /// By handler path: its file, its submodules, and the other handlers that it calls into.
    handlers: HashMap<String, BTreeSet<String>>,
    pub shared: BTreeSet<String>,
    pub shared_fingerprint: String,
}

impl Code {
    pub fn read(project: &Project, model: &Model) -> Result<Self> {
        let root = project.path();
        let handlers: HashSet<String> = model.items.iter().flat_map(Item::handler_paths).collect();
        let mut pending = vec![".cargo/config.toml".to_owned(), ".cargo/config".into()];
        for package in manifest::local_dependencies(&project.folder)? {
            let files = disk::files_below(root, &package, true).into_iter();
            pending.extend(files.filter(|path| is_code(path[package.len()..].trim_start_matches('/'), &handlers)));
        }
        let mut sources = Sources::new();
        while let Some(path) = pending.pop() {
            if sources.contains_key(&path) || !root.join(&path).is_file() {
                continue;
            }
            let bytes = unix_lines(disk::read(&root.join(&path))?.unwrap_or_default());
            if is_generated(&path, &bytes) {
                continue;
            }
            for included in Mentions::of(&path, &bytes).included {
                // A module that lies elsewhere has its submodules around it.
                let folder =
                    included.rsplit_once('/').filter(|_| included.ends_with(".rs") && !included.starts_with("src/"));
                pending.extend(
                    folder
                        .into_iter()
                        .flat_map(|(folder, _)| disk::files_below(root, folder, true))
                        .filter(|file| file.ends_with(".rs")),
                );
                pending.push(included);
            }
            sources.insert(path, bytes);
        }
        Ok(Self::sort(sources, model))
    }

    pub fn sort(sources: Sources, model: &Model) -> Self {
        let paths: HashSet<String> = model.items.iter().flat_map(Item::handler_paths).collect();
        let owner = |path: &str| handler_of(path).filter(|owner| paths.contains(owner));
        let mut by_module = HashMap::<&str, Vec<&String>>::new();
        for path in &paths {
            by_module
                .entry(Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default())
                .or_default()
                .push(path);
        }
        // `None` stands for the shared code.
        let mut files = HashMap::<Option<String>, BTreeSet<String>>::new();
        let mut calls = HashMap::<Option<String>, HashSet<Option<String>>>::new();
        for (path, bytes) in &sources {
            let mentions = Mentions::of(path, bytes);
            let called = mentions.modules.iter().filter_map(|module| by_module.get(module.as_str())).flatten();
            calls.entry(owner(path)).or_default().extend(called.map(|path| Some((*path).clone())));
            if mentions.extends_others {
                calls.entry(None).or_default().insert(owner(path));
            }
            files.entry(owner(path)).or_default().insert(path.clone());
        }
        let reach = |start: Option<String>| {
            let mut reached = indexmap::IndexSet::from([start]);
            let mut next = 0;
            while let Some(unit) = reached.get_index(next).cloned() {
                reached.extend(calls.get(&unit).into_iter().flatten().cloned());
                next += 1;
            }
            reached.iter().filter_map(|unit| files.get(unit)).flatten().cloned().collect::<BTreeSet<String>>()
        };
        let shared = reach(None);
        let handlers = paths.iter().map(|path| (path.clone(), reach(Some(path.clone())))).collect();
        Self { shared_fingerprint: fingerprint_of(&sources, &shared), sources, handlers, shared }
    }

    pub fn handler_files(&self, item: &Item) -> BTreeSet<String> {
        item.handler_paths().iter().filter_map(|path| self.handlers.get(path)).flatten().cloned().collect()
    }

    pub fn handler_fingerprint(&self, item: &Item) -> String {
        fingerprint_of(&self.sources, &self.handler_files(item))
    }

    pub fn text(&self, path: &str) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.sources.get(path).map_or(&[], Vec::as_slice))
    }
}

/// A file that someone added among the generated ones has no stamp, and is code like any other.
pub fn is_generated(path: &str, bytes: &[u8]) -> bool {
    let is_among = [GENERATED_FOLDER, RUNTIME_FOLDER].iter().any(|folder| Path::new(path).starts_with(folder));
    is_among && stamp::read(path, &String::from_utf8_lossy(bytes)) != Stamp::Missing
}

/// Whether the file at `path` in a package is part of the server. A handler that nothing declares is not.
pub fn is_code(path: &str, handlers: &HashSet<String>) -> bool {
    let is_source =
        (path.starts_with("src/") && !path.ends_with('~')) || path.ends_with(".rs") || path.ends_with("Cargo.toml");
    let is_orphan = handler_of(path).is_some_and(|handler| !handlers.contains(&handler));
    is_source && !is_orphan && !NOT_SERVED.iter().any(|prefix| path.starts_with(prefix))
}

/// `src/handlers/GROUP/NAME.rs`, for that file and for those in the folder `NAME` beside it.
fn handler_of(path: &str) -> Option<String> {
    let mut parts = path.strip_prefix("src/handlers/")?.split('/');
    let group = parts.next().filter(|group| HANDLER_GROUPS.contains(group))?;
    Some(handler_path(group, parts.next()?.trim_end_matches(".rs")))
}

pub fn unix_lines(bytes: Vec<u8>) -> Vec<u8> {
    String::from_utf8(bytes).map_or_else(
        |binary| binary.into_bytes(),
        |text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into_bytes(),
    )
}

/// 128 bits of SHA-256 would let an author prepare two versions with one fingerprint, so all 256 are kept.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    digest(parts.into_iter().map(digest).collect::<String>().as_bytes())
}

fn fingerprint_of(sources: &Sources, paths: &BTreeSet<String>) -> String {
    fingerprint(paths.iter().flat_map(|path| [path.as_bytes(), &sources[path]]))
}
