//! Tokens as formatted Rust source.
//!
//! Users' text becomes tokens only through [`string`], [`json`] and [`doc`], so it cannot become code.

use anyhow::{Context, Result};
use mcpgen_runtime::text::sanitize::escape_hidden;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use crate::model::hidden::{escape_invisible, is_invisible};

/// A file of `items`, with `summary` as its own documentation.
pub fn file(summary: &str, items: TokenStream) -> Result<String> {
    let lines = doc_lines(summary);
    let parsed: syn::File = syn::parse2(quote!(#(#![doc = #lines])* #items)).context("mcpgen wrote invalid Rust")?;
    let print = |attrs, items| prettyplease::unparse(&syn::File { shebang: None, frontmatter: None, attrs, items });
    // prettyplease leaves no blank lines, so it gets one item at a time.
    let items = parsed.items.into_iter().map(|item| print(Vec::new(), vec![item]));
    Ok(std::iter::once(print(parsed.attrs, Vec::new())).chain(items).collect::<Vec<_>>().join("\n"))
}

/// A name that the model has chosen, which may be raw, as in `r#type`.
pub fn name(text: &str) -> Ident {
    match text.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(text, Span::call_site()),
    }
}

/// A string literal that shows every character.
pub fn string(text: &str) -> Literal {
    if text.chars().any(is_invisible) {
        parse_literal(&format!("\"{}\"", text.escape_default()))
    } else {
        Literal::string(text)
    }
}

/// JSON in a raw string literal. Characters that rustc or a reader would trip over become JSON escapes.
pub fn json(json: &str) -> Literal {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        let mut buffer = [0; 4];
        let alone = character.encode_utf8(&mut buffer);
        if character < '\u{7f}' || (escape_hidden(alone) == *alone && !is_invisible(character)) {
            safe.push(character);
        } else {
            safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    // After this, no quote is followed by more than one hash.
    let safe = safe.replace("\"##", "\"#\\u0023");
    let hashes = if safe.contains("\"#") { "##" } else { "#" };
    parse_literal(&format!("r{hashes}\"{safe}\"{hashes}"))
}

/// A doc comment. The types crate runs no doctests, so a fenced block in `text` stays text.
pub fn doc(text: &str) -> TokenStream {
    let lines = doc_lines(text);
    quote!(#(#[doc = #lines])*)
}

fn doc_lines(text: &str) -> Vec<String> {
    escape_invisible(text.trim()).lines().map(|line| format!(" {line}").trim_end().to_owned()).collect()
}

fn parse_literal(source: &str) -> Literal {
    source.parse().expect("the text was escaped for this kind of literal")
}
