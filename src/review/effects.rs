//! What a Rust file visibly does. This reads names, not types, so it points and never proves.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Lit};

use super::syntax::{Imports, bound_name, command_words, is_state, text_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    FormatsShell,
    FormatsSql,
    Process,
    DeletesFiles,
    WritesFiles,
    WritesSql,
    WritesRemotely,
    Network,
    Environment,
    Unsafe,
}

/// What the start of a resolved path gives away.
const PATHS: [(Effect, &[&str]); 6] = [
    (
        Effect::WritesRemotely,
        &["ureq::delete", "ureq::put", "ureq::patch", "Method::DELETE", "Method::PUT", "Method::PATCH"],
    ),
    (Effect::Process, &["process::Command", "duct::", "xshell::", "subprocess::"]),
    (Effect::DeletesFiles, &["fs::remove_"]),
    (
        Effect::WritesFiles,
        &[
            "fs::write",
            "fs::create_dir",
            "fs::rename",
            "fs::copy",
            "fs::hard_link",
            "fs::set_permissions",
            "fs::File::create",
        ],
    ),
    (
        Effect::Network,
        &[
            "net::Tcp",
            "net::Udp",
            "net::Unix",
            "net::lookup_host",
            "reqwest::",
            "ureq::",
            "hyper::",
            "isahc::",
            "curl::",
            "tonic::",
            "tungstenite::",
            "lettre::",
        ],
    ),
    (Effect::Environment, &["env::var", "env::args", "env::set_var", "dotenvy::"]),
];

static SQL: LazyLock<Regex> = LazyLock::new(|| {
    let write = r"(?:insert|replace)\s+(?:or\s+\w+\s+)?into|delete\s+from|update\s+\S+\s+set|(?:drop|alter|create|truncate)\s+table";
    Regex::new(
        &format!(r"(?is)^\s*(?:(?<write>{write})|(?:with\s.*)?select\s.*\sfrom|(?-i:WHERE|AND|ORDER BY|PRAGMA))\s")
            .replace(r"\s", r"[ \t\r\n]")
            .replace(r"\w", "[a-z]"),
    )
    .expect("the pattern is valid")
});

/// One function, or a file's items outside any.
#[derive(Default)]
pub struct Function {
    pub name: String,
    /// With their lines.
    pub effects: Vec<(Effect, usize)>,
    /// The names of the functions and methods that it calls, with their lines.
    pub calls: Vec<(String, usize)>,
}

#[derive(Default)]
pub struct Reading {
    pub functions: Vec<Function>,
    /// Field names that are read, bound or captured by a format string.
    pub fields: HashSet<String>,
    /// Whether the handler passes its arguments on whole, so that any of them may be used.
    pub passes_arguments: bool,
    /// Whether `call` does nothing but answer "not implemented".
    pub is_stub: bool,
}

pub fn read(source: &str) -> syn::Result<Reading> {
    let file = syn::parse_file(source)?;
    let mut imports = Imports::default();
    imports.visit_file(&file);
    let mut reader = Reader {
        imports,
        reading: Reading::default(),
        current: Function::default(),
        arguments: HashSet::new(),
        expects_script: false,
        holds_sql: false,
    };
    reader.visit_file(&file);
    reader.reading.functions.push(reader.current);
    Ok(reader.reading)
}

struct Reader {
    imports: Imports,
    reading: Reading,
    current: Function,
    /// The variables that hold the handler's arguments.
    arguments: HashSet<String>,
    /// Whether the last word of a command was a shell's `-c`.
    expects_script: bool,
    /// Whether the function has had a literal that reads as SQL.
    holds_sql: bool,
}

impl Reader {
    fn note(&mut self, effect: Effect, at: &dyn Spanned) {
        self.current.effects.push((effect, at.span().start().line));
    }

    fn function(&mut self, name: &syn::Ident, body: &syn::Block) {
        let outer = std::mem::replace(&mut self.current, Function { name: name.to_string(), ..Function::default() });
        self.holds_sql = false;
        self.visit_block(body);
        self.reading.functions.push(std::mem::replace(&mut self.current, outer));
    }

    /// Whether `expression` is the arguments as a whole.
    fn is_arguments(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Path(path) => path.path.get_ident().is_some_and(|name| self.arguments.contains(&name.to_string())),
            Expr::Reference(inner) => self.is_arguments(&inner.expr),
            Expr::Unary(inner) => self.is_arguments(&inner.expr),
            Expr::Paren(inner) => self.is_arguments(&inner.expr),
            Expr::MethodCall(call) => self.is_arguments(&call.receiver),
            _ => false,
        }
    }
}

impl Visit<'_> for Reader {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let is_test = |attribute: &syn::Attribute| {
            attribute.path().is_ident("cfg") && attribute.parse_args::<syn::Ident>().is_ok_and(|flag| flag == "test")
        };
        if !module.attrs.iter().any(is_test) {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        let is_handler = function.sig.ident == "call";
        if let Some(syn::FnArg::Typed(second)) = function.sig.inputs.iter().nth(1).filter(|_| is_handler) {
            self.arguments.extend(bound_name(&second.pat));
        }
        self.visit_signature(&function.sig);
        self.function(&function.sig.ident, &function.block);
        if let (true, Some(read)) = (is_handler, self.reading.functions.last()) {
            self.reading.is_stub = function.block.stmts.len() == 1
                && read.calls.iter().map(|(name, _)| name).eq(["Err", "not_implemented"]);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.visit_signature(&function.sig);
        self.function(&function.sig.ident, &function.block);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if local.init.as_ref().is_some_and(|init| self.is_arguments(&init.expr)) {
            self.arguments.extend(bound_name(&local.pat));
        }
        visit::visit_local(self, local);
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        let mut segments: Vec<String> = path.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if let Some(imported) = segments.first().and_then(|first| self.imports.names.get(first)) {
            segments[0].clone_from(imported);
        }
        let written = segments.join("::");
        let candidates: Vec<String> = self
            .imports
            .globs
            .iter()
            .map(|glob| format!("::{glob}{written}"))
            .chain([format!("::{written}")])
            .collect();
        let gives_away = |start: &&str| {
            // Through a glob, only an exact module counts: a crate's name would match every local variable.
            candidates
                .iter()
                .rev()
                .take(if start.ends_with("::") { 1 } else { usize::MAX })
                .any(|path| path.contains(&format!("::{start}")))
        };
        if let Some((effect, _)) = PATHS.iter().find(|(_, starts)| starts.iter().any(gives_away)) {
            self.note(*effect, path);
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(path) = &*call.func {
            self.current
                .calls
                .extend(path.path.segments.last().map(|last| (last.ident.to_string(), last.ident.span().start().line)));
        }
        self.reading.passes_arguments |= call.args.iter().any(|argument| self.is_arguments(argument));
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let (method, first) = (call.method.to_string(), call.args.first());
        let is_true = matches!(first, Some(Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. })) if flag.value);
        if is_true && ["write", "append", "create", "create_new", "truncate"].contains(&&*method) {
            self.note(Effect::WritesFiles, &call.method);
        }
        // The receiver comes first, so that a command's words are met in order.
        self.visit_expr(&call.receiver);
        for word in command_words(call) {
            if self.expects_script && text_of(word).is_none() {
                self.note(Effect::FormatsShell, &call.method);
            }
            self.expects_script =
                text_of(word).is_some_and(|flag| ["-c", "-lc", "/C", "/c", "-Command"].contains(&&*flag));
        }
        if method == "push_str" && self.holds_sql && first.is_some_and(|part| text_of(part).is_none()) {
            self.note(Effect::FormatsSql, &call.method);
        }
        // Every map has a `get`, so only the state's own leads to a helper.
        if method != "get" || is_state(&call.receiver) {
            self.current.calls.push((method, call.method.span().start().line));
        }
        self.reading.passes_arguments |= call.args.iter().any(|argument| self.is_arguments(argument));
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_expr_binary(&mut self, sum: &syn::ExprBinary) {
        if matches!(sum.op, syn::BinOp::Add(_))
            && text_of(&sum.left).is_some_and(|text| SQL.is_match(&text))
            && text_of(&sum.right).is_none()
        {
            self.note(Effect::FormatsSql, &sum.op);
        }
        visit::visit_expr_binary(self, sum);
    }

    fn visit_expr_unsafe(&mut self, block: &syn::ExprUnsafe) {
        self.note(Effect::Unsafe, &block.unsafe_token);
        visit::visit_expr_unsafe(self, block);
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        block.unsafety.iter().for_each(|keyword| self.note(Effect::Unsafe, keyword));
        visit::visit_item_impl(self, block);
    }

    fn visit_member(&mut self, member: &syn::Member) {
        if let syn::Member::Named(name) = member {
            self.reading.fields.insert(name.to_string());
        }
    }

    /// The fields that a struct literal sets are not reads.
    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.reading.passes_arguments |= self.is_arguments(&field.expr);
        self.visit_expr(&field.expr);
    }

    fn visit_lit_str(&mut self, text: &syn::LitStr) {
        self.holds_sql |= SQL.is_match(&text.value());
        if SQL.captures(&text.value()).is_some_and(|found| found.name("write").is_some()) {
            self.note(Effect::WritesSql, text);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Ok(inputs) = call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) else {
            return self.loose_tokens(call.tokens.clone());
        };
        let formats =
            call.path.segments.last().is_some_and(|last| {
                ["format", "format_args", "write", "writeln"].iter().any(|name| last.ident == name)
            });
        let template = inputs.iter().find_map(text_of).unwrap_or_default();
        if formats && SQL.is_match(&template) && template.replace("{{", "").contains('{') {
            self.note(Effect::FormatsSql, &call.path);
        }
        self.reading.passes_arguments |= self.arguments.iter().any(|name| template.contains(&format!("{{{name}:")));
        for input in &inputs {
            self.reading.passes_arguments |= self.is_arguments(input);
            self.visit_expr(input);
        }
    }
}

impl Reader {
    /// Reads the expressions inside a macro that has a syntax of its own, such as `json!` or `select!`.
    fn loose_tokens(&mut self, tokens: proc_macro2::TokenStream) {
        let scan = |input: syn::parse::ParseStream| {
            while !input.is_empty() {
                match input.fork().parse::<Expr>() {
                    Ok(_) => {
                        let expression = input.parse()?;
                        self.reading.passes_arguments |= self.is_arguments(&expression);
                        self.visit_expr(&expression);
                    }
                    Err(_) => {
                        if let proc_macro2::TokenTree::Group(group) = input.parse()? {
                            self.loose_tokens(group.stream());
                        }
                    }
                }
            }
            Ok(())
        };
        // What cannot be read shows no effects.
        let _ = syn::parse::Parser::parse2(scan, tokens);
    }
}
