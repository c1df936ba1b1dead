//! Rust names for whatever a spec calls things.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: [&str; 52] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod",
    "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true",
    "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield", "Self",
];

/// Types and traits that generated code or its reader takes to be the usual ones.
pub const PRELUDE: [&str; 22] = [
    "Self",
    "Args",
    "Output",
    "Option",
    "Some",
    "None",
    "Result",
    "Ok",
    "Err",
    "String",
    "Vec",
    "Box",
    "Default",
    "Clone",
    "Copy",
    "Debug",
    "From",
    "Into",
    "Send",
    "Serialize",
    "Deserialize",
    "BTreeMap",
];

/// Longest first, so that `<=` is not read as `<` and `=`.
const SYMBOLS: [(&str, &str); 28] = [
    ("<=", "le"),
    (">=", "ge"),
    ("!=", "ne"),
    ("<>", "ne"),
    ("==", "eq"),
    ("<", "lt"),
    (">", "gt"),
    ("=", "eq"),
    ("+", "plus"),
    ("-", "minus"),
    ("*", "star"),
    ("/", "slash"),
    ("\\", "backslash"),
    ("#", "sharp"),
    ("%", "percent"),
    ("&", "and"),
    ("|", "pipe"),
    ("!", "not"),
    ("?", "question"),
    ("~", "tilde"),
    ("^", "caret"),
    (",", "comma"),
    (";", "semicolon"),
    (":", "colon"),
    (".", "dot"),
    ("\t", "tab"),
    ("\n", "newline"),
    (" ", "space"),
];

/// File systems refuse longer names, and people cannot read them.
const MAX_LENGTH: usize = 128;

pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// `text` in ASCII, with the symbols that carry its meaning spelt out.
fn words(text: &str) -> String {
    let ascii = if text.is_ascii() { text.into() } else { deunicode::deunicode(text) };
    let only_symbols = !ascii.contains(|c: char| c.is_ascii_alphanumeric());
    let mut words = String::new();
    let mut rest = ascii.as_str();
    while let Some(first) = rest.chars().next().filter(|_| words.len() < MAX_LENGTH) {
        let matters = |symbol: &str| {
            only_symbols
                || "<=>=!=+#".contains(symbol)
                || (symbol == "-" && words.is_empty() && !rest.starts_with("--"))
        };
        let (length, word) = match SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol) && matters(symbol)) {
            Some((symbol, word)) => (symbol.len(), format!(" {word} ")),
            None => (first.len_utf8(), first.to_string()),
        };
        words += &word;
        rest = &rest[length..];
    }
    words
}

fn starts_well(name: String, prefix: &str, empty: &str) -> String {
    match name.chars().next() {
        None => empty.into(),
        Some(first) if first.is_ascii_digit() => format!("{prefix}{name}"),
        Some(_) => name,
    }
}

/// A snake-case name, which may be a keyword.
pub fn snake(text: &str) -> String {
    starts_well(words(text).to_snake_case(), "n", "unnamed")
}

pub fn camel(text: &str) -> String {
    starts_well(words(text).to_upper_camel_case(), "N", "Empty")
}

/// A name that works as a module and as a file on every system.
pub fn module(text: &str) -> String {
    let name = snake(text);
    let is_port = matches!(name.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    // A module named like its parent draws a warning from clippy.
    let is_taken = ["con", "prn", "aux", "nul"].contains(&&*name) || super::HANDLER_GROUPS.contains(&&*name);
    if is_keyword(&name) || is_port || is_taken { name + "_handler" } else { name }
}

/// A field's name as Rust source writes it.
pub fn field(name: String) -> String {
    match &*name {
        "self" | "super" | "crate" => name + "_",
        _ if is_keyword(&name) => format!("r#{name}"),
        _ => name,
    }
}

/// The name for one item of a list called `plural`.
pub fn singular(plural: &str) -> String {
    match (plural.strip_suffix("ies"), plural.strip_suffix('s')) {
        (Some(stem), _) if stem.len() > 3 => format!("{stem}y"),
        (None, Some(stem)) if stem.len() > 1 && !stem.ends_with(['s', 'u', 'i']) && !stem.ends_with("se") => {
            stem.into()
        }
        _ => format!("{plural}Item"),
    }
}

/// The names in use in one scope.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|name| (*name).to_owned()).collect())
    }

    /// Takes the first free name of `wishes`, or else the last one with a number after `separator`.
    pub fn claim(&mut self, wishes: &[String], separator: &str) -> String {
        let last = wishes.last().map_or("", String::as_str);
        // Counting on from the scope's size keeps a thousand equal wishes from costing a million tries.
        let numbered = (2..10).chain(self.0.len().max(10)..).map(|number| format!("{last}{separator}{number}"));
        let name = wishes.iter().cloned().chain(numbered).find(|name| !self.0.contains(name)).unwrap_or_default();
        self.0.insert(name.clone());
        name
    }

    /// A name for each of `texts`. One that is already spelt as its name keeps that name.
    pub fn claim_all(&mut self, texts: &[&str], spell: fn(&str) -> String, separator: &str) -> Vec<String> {
        let mut names: Vec<String> = texts.iter().map(|text| spell(text)).collect();
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|at| names[*at] != texts[*at]);
        for at in order {
            names[at] = self.claim(&names[at..=at], separator);
        }
        names
    }
}
