//! The crate's own code, sorted into each handler's files and what all of them share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};

use crate::emit::{GENERATED_FOLDER, RUNTIME_FOLDER};
use crate::model::{Item, Model};
use crate::project::{Project, disk, manifest};
use crate::runtime::digest;
use crate::spec::folder::beside;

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
        let local = manifest::local_dependencies(&project.folder)?;
        let mut pending: Vec<String> = local
            .iter()
            .map(String::as_str)
            .chain([""])
            .flat_map(|folder| disk::files_below(root, folder, true))
            .collect();
        pending.retain(|path| is_code(path));
        pending.extend([".cargo/config.toml".into(), ".cargo/config".into()]);
        let mut sources = Sources::new();
        while let Some(path) = pending.pop() {
            if !sources.contains_key(&path) && root.join(&path).is_file() {
                let bytes = unix_lines(disk::read(&root.join(&path))?.unwrap_or_default());
                pending.extend(Mentions::of(&path, &bytes).included.into_iter().filter(|path| !is_generated(path)));
                sources.insert(path, bytes);
            }
        }
        Ok(Self::sort(sources, model))
    }

    pub fn sort(sources: Sources, model: &Model) -> Self {
        let paths: HashSet<String> = model.items.iter().flat_map(Item::handler_paths).collect();
        // `src/handlers/GROUP/NAME.rs` owns the folder `NAME` beside it.
        let owner = |path: &str| {
            let parts: Vec<&str> = path.strip_prefix("src/handlers/")?.splitn(3, '/').collect();
            Some(format!("src/handlers/{}/{}.rs", parts[0], parts.get(1)?.trim_end_matches(".rs")))
                .filter(|owner| paths.contains(owner))
        };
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

fn is_generated(path: &str) -> bool {
    Path::new(path).starts_with(GENERATED_FOLDER) || Path::new(path).starts_with(RUNTIME_FOLDER)
}

pub fn is_code(path: &str) -> bool {
    let is_source = path.starts_with("src/") || path.ends_with(".rs") || path.ends_with("Cargo.toml");
    is_source && !is_generated(path) && !NOT_SERVED.iter().any(|prefix| path.starts_with(prefix))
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

/// How one Rust file reaches beyond itself. In doubt it says that it does.
#[derive(Default)]
struct Mentions {
    /// Files that it brings in with `include!` and its kin, or `#[path]`.
    included: Vec<String>,
    /// Names that may be those of handlers' modules.
    modules: HashSet<String>,
    /// Whether it adds methods to a type from elsewhere, or exports a macro or symbol, for any code to use.
    extends_others: bool,
}

impl Mentions {
    fn of(path: &str, bytes: &[u8]) -> Self {
        let tokens =
            std::str::from_utf8(bytes).ok().filter(|_| path.ends_with(".rs")).and_then(|text| text.parse().ok());
        let mut words = Vec::new();
        flatten(tokens.unwrap_or_default(), &mut words);
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let is_defined_here =
            |name: &str| words.windows(2).any(|pair| ["struct", "enum"].contains(&&*pair[0]) && pair[1] == name);
        let mut mentions = Self { extends_others: has("macro_export") || has("no_mangle"), ..Self::default() };
        for at in 0..words.len() {
            match (word(at), word(at + 1)) {
                ("include" | "include_str" | "include_bytes", "!") | ("path", "=") => {
                    let literals =
                        words[at..].iter().take(12).filter_map(|word| syn::parse_str::<syn::LitStr>(word).ok());
                    // The second reading is that of `concat!(env!("CARGO_MANIFEST_DIR"), "/file")`.
                    mentions.included.extend(
                        literals
                            .flat_map(|file| {
                                [beside(path, &file.value()), beside("", file.value().trim_start_matches('/'))]
                            })
                            .filter(|file| !file.starts_with('/')),
                    );
                }
                // `impl Trait` as a type follows one of these.
                ("impl", _) if at == 0 || ![":", ">", "(", "<", ",", "&", "=", "mut"].contains(&word(at - 1)) => {
                    let head: Vec<&String> =
                        words[at..].iter().take_while(|word| *word != "{" && *word != "where").collect();
                    let target = head.iter().rposition(|word| *word == "for").map_or(&head[1..], |at| &head[at + 1..]);
                    mentions.extends_others |= !target.iter().any(|name| is_defined_here(name));
                }
                _ => {}
            }
        }
        if has("super") || has("handlers") {
            mentions.modules = words.into_iter().collect();
        }
        mentions
    }
}

fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
    for token in tokens {
        if let TokenTree::Group(group) = token {
            words.push(if group.delimiter() == proc_macro2::Delimiter::Brace { "{" } else { "(" }.into());
            flatten(group.stream(), words);
            words.push(")".into());
        } else {
            let word = token.to_string();
            words.push(if matches!(token, TokenTree::Ident(_)) { word.replacen("r#", "", 1) } else { word });
        }
    }
}
