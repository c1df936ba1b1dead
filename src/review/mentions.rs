//! How one Rust file reaches beyond itself. In doubt, the answer is that it does.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};

use crate::spec::folder::beside;

#[derive(Default)]
pub struct Mentions {
    /// What may be files that it brings in, through a macro such as `include_str!` or through `#[path]`.
    pub included: Vec<String>,
    /// Names that may be those of handlers' modules.
    pub modules: HashSet<String>,
    /// Whether it adds methods to a type from elsewhere, or exports a macro or symbol, for any code to use.
    pub extends_others: bool,
}

impl Mentions {
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        let tokens =
            std::str::from_utf8(bytes).ok().filter(|_| path.ends_with(".rs")).and_then(|text| text.parse().ok());
        let mut words = Vec::new();
        flatten(tokens.unwrap_or_default(), &mut words);
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let is_defined_here =
            |name: &str| words.windows(2).any(|pair| ["struct", "enum"].contains(&&*pair[0]) && pair[1] == name);
        let (mut mentions, mut in_use) = (Self::default(), false);
        for at in 0..words.len() {
            let before = |count: usize| word(at.wrapping_sub(count));
            in_use = word(at) == "use" || (in_use && word(at) != ";");
            if (in_use || (word(at + 1), word(at + 2)) == (":", ":")) && before(6) != "generated" {
                mentions.modules.insert(word(at).to_owned());
            }
            match (word(at), word(at + 1)) {
                ("macro_export" | "no_mangle", _) => mentions.extends_others = true,
                (name, next)
                    if next == "!" && (name.contains("include") || name.contains("file"))
                        || (before(1), name, next) == ("(", "path", "=") =>
                {
                    let literals =
                        words[at..].iter().take(12).filter_map(|word| syn::parse_str::<syn::LitStr>(word).ok());
                    // The second reading is from the crate's folder, as in `concat!(env!("CARGO_MANIFEST_DIR"), "/file")`.
                    let readings = literals.flat_map(|file| {
                        [beside(path, &file.value()), beside("", file.value().trim_start_matches('/'))]
                    });
                    mentions.included.extend(readings.filter(|file| !file.starts_with('/')));
                }
                // `impl Trait` as a type follows one of these.
                ("impl", _) if ![":", ">", "(", "<", ",", "&", "=", "mut"].contains(&before(1)) => {
                    let head: Vec<&String> =
                        words[at..].iter().take_while(|word| *word != "{" && *word != "where").collect();
                    let target = head.iter().rposition(|word| *word == "for").map_or(&head[1..], |at| &head[at + 1..]);
                    mentions.extends_others |= !target.iter().any(|name| is_defined_here(name));
                }
                _ => {}
            }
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
