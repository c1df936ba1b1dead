//! Small questions about Rust syntax.

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::{Expr, Lit};

/// The paths that a file's `use` items give short names.
#[derive(Default)]
pub struct Imports {
    pub names: HashMap<String, String>,
    pub globs: Vec<String>,
    prefix: String,
}

impl Visit<'_> for Imports {
    fn visit_use_tree(&mut self, tree: &syn::UseTree) {
        let prefix = self.prefix.clone();
        let mut import = |name: &syn::Ident, alias: &syn::Ident| {
            let path = format!("{prefix}{name}").trim_end_matches("::self").to_owned();
            let alias = if alias == "self" {
                path.rsplit("::").next().unwrap_or_default().to_owned()
            } else {
                alias.to_string()
            };
            self.names.insert(alias, path);
        };
        match tree {
            syn::UseTree::Name(name) => import(&name.ident, &name.ident),
            syn::UseTree::Rename(renamed) => import(&renamed.ident, &renamed.rename),
            syn::UseTree::Path(path) => self.prefix += &format!("{}::", path.ident),
            syn::UseTree::Glob(_) => self.globs.push(prefix.clone()),
            _ => {}
        }
        visit::visit_use_tree(self, tree);
        self.prefix = prefix;
    }
}

pub fn bound_name(pattern: &syn::Pat) -> Option<String> {
    match pattern {
        syn::Pat::Ident(name) => Some(name.ident.to_string()),
        syn::Pat::Type(typed) => bound_name(&typed.pat),
        _ => None,
    }
}

/// The text of a string literal, also behind `&`, `.to_owned()` or `String::from`.
pub fn text_of(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        Expr::Reference(inner) => text_of(&inner.expr),
        Expr::MethodCall(call) if call.args.is_empty() => text_of(&call.receiver),
        Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if path.path.segments.iter().any(|each| each.ident == "String")) => {
            text_of(call.args.first()?)
        }
        _ => None,
    }
}

/// What one `.arg(…)` or `.args([…])` adds to a command line.
pub fn command_words(call: &syn::ExprMethodCall) -> Vec<&Expr> {
    let first = call.args.first().map(|first| if let Expr::Reference(inner) = first { &*inner.expr } else { first });
    match first {
        Some(Expr::Array(words)) if call.method == "args" => words.elems.iter().collect(),
        Some(word) if call.method == "arg" => vec![word],
        _ => Vec::new(),
    }
}

pub fn is_state(expression: &Expr) -> bool {
    match expression {
        Expr::Field(field) => {
            matches!(&field.member, syn::Member::Named(name) if name == "state") || is_state(&field.base)
        }
        Expr::Path(path) => path.path.is_ident("self") || path.path.is_ident("state"),
        _ => false,
    }
}
