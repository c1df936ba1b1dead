//! Imports run one way: from later modules to earlier ones, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::repository;

const GENERATOR: &[&str] =
    &["diagnostic", "spec", "model", "lint", "diff", "emit", "project", "review", "import", "mock", "cli"];
const RUNTIME: &[&str] = &[
    "sync",
    "text",
    "schema",
    "api",
    "catalog",
    "pipeline",
    "protocol",
    "transport",
    "client",
    "process",
    "testing",
    "codegen",
];

type ModulePath = Vec<String>;

/// The paths that each file of a crate mentions, from the crate's root.
struct Imports(BTreeMap<ModulePath, Vec<ModulePath>>);

impl Imports {
    fn read(folder: &str) -> Self {
        let root = repository().join(folder);
        let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let sources = files.map(|file| {
            let path = file.path().strip_prefix(&root).unwrap().with_extension("");
            (path.to_string_lossy().replace('\\', "/"), std::fs::read_to_string(file.path()).unwrap())
        });
        Self::of(sources.filter(|(path, _)| path != "lib" && path != "main"))
    }

    fn of(sources: impl Iterator<Item = (String, String)>) -> Self {
        let imports = sources.map(|(path, source)| {
            let module: ModulePath = path.split('/').filter(|name| *name != "mod").map(String::from).collect();
            let served = source.split("#[cfg(test)]").next().unwrap();
            let mut paths = Vec::new();
            gather_paths(served.parse().unwrap(), &[], &mut paths);
            let paths = paths.into_iter().filter_map(|path| from_root(&module, &path)).collect();
            (module, paths)
        });
        Self(imports.collect())
    }

    /// The file that defines what `path` names. A parent's import of that name from a child is followed.
    fn file_of(&self, path: &[String]) -> Option<&ModulePath> {
        let (module, paths) = (1..=path.len()).rev().find_map(|length| self.0.get_key_value(&path[..length]))?;
        let is_from_child = |other: &&ModulePath| {
            other.starts_with(module) && other.len() > module.len() + 1 && other.last() == path.get(module.len())
        };
        paths.iter().find(is_from_child).map_or(Some(module), |other| self.file_of(other))
    }

    /// The other files that `module` uses, but for its own submodules, which are part of it.
    fn uses(&self, module: &ModulePath) -> BTreeSet<&ModulePath> {
        self.0[module].iter().filter_map(|path| self.file_of(path)).filter(|used| !used.starts_with(module)).collect()
    }

    fn faults(&self, order: &[&str]) -> Vec<String> {
        let rank = |module: &ModulePath| order.iter().position(|name| *name == module[0]).expect(&module[0]);
        let mut faults = Vec::new();
        for module in self.0.keys() {
            let later = self.uses(module).into_iter().filter(|used| rank(used) > rank(module));
            faults.extend(later.map(|used| format!("{} uses {}", module.join("::"), used.join("::"))));
            let (mut reached, mut pending) = (BTreeSet::new(), vec![module]);
            while let Some(next) = pending.pop() {
                pending.extend(self.uses(next).into_iter().filter(|used| reached.insert(*used)));
            }
            faults.extend(reached.contains(module).then(|| format!("{} is in a cycle", module.join("::"))));
        }
        faults
    }
}

/// Every `a::b::c` in `tokens`, with the braces of imports multiplied out.
fn gather_paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<ModulePath>) {
    let (mut path, mut colons) = (prefix.to_vec(), 2);
    for token in tokens {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => colons += 1,
            TokenTree::Ident(name) if colons == 2 => {
                path.push(name.to_string());
                colons = 0;
            }
            TokenTree::Group(group) if colons == 2 && group.delimiter() == Delimiter::Brace => {
                gather_paths(group.stream(), &std::mem::replace(&mut path, prefix.to_vec()), found);
            }
            other => {
                found.push(std::mem::replace(&mut path, prefix.to_vec()));
                colons = 2;
                match other {
                    TokenTree::Ident(name) => {
                        path.push(name.to_string());
                        colons = 0;
                    }
                    TokenTree::Group(group) => gather_paths(group.stream(), &[], found),
                    _ => {}
                }
            }
        }
    }
    found.push(path);
}

fn from_root(module: &[String], path: &[String]) -> Option<ModulePath> {
    let supers = path.iter().take_while(|name| *name == "super").count();
    let (base, rest) = match path.first()?.as_str() {
        "crate" => (&[][..], &path[1..]),
        "self" => (module, &path[1..]),
        "super" => (&module[..module.len() - supers], &path[supers..]),
        _ => return None,
    };
    // A bare `crate` or `super` is a visibility, as in `pub(super)`.
    (!rest.is_empty()).then(|| [base, rest].concat())
}

#[test]
fn each_module_uses_only_those_before_it_and_no_files_form_a_cycle() {
    assert_eq!(Imports::read("runtime/src").faults(RUNTIME), [""; 0]);
    assert_eq!(Imports::read("src").faults(GENERATOR), [""; 0]);
}

#[test]
fn a_backward_import_and_a_cycle_through_a_re_export_are_found() {
    let sources = [
        ("low", "fn f() { crate::high::g() }"),
        ("high/mod", "mod a; mod b; pub use self::b::B;"),
        ("high/a", "use super::{B, Other};"),
        ("high/b", "use crate::high::a::A;"),
    ];
    let imports = Imports::of(sources.into_iter().map(|(path, source)| (path.into(), source.into())));
    assert_eq!(imports.faults(&["low", "high"]), ["high::a is in a cycle", "high::b is in a cycle", "low uses high"]);
}
