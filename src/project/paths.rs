//! Renames a module in the Rust paths of a source file.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

/// `source` with `GROUP::old` changed to `GROUP::new`, if it has any. Strings and comments stay as they are.
///
/// `is_sibling` says that the file is a handler in one of `groups`, where `super` names the group too.
pub fn with_module_renamed(source: &str, groups: &[&str], is_sibling: bool, old: &str, new: &str) -> Option<String> {
    let tokens: TokenStream = source.contains(old).then(|| source.parse().ok())??;
    let mut renaming = Renaming { groups, old, new, edits: Vec::new() };
    renaming.scan(tokens, Around { supers_to_group: is_sibling.then_some(1), ..Around::default() });
    let mut text = source.to_owned();
    for (span, replacement) in renaming.edits.iter().rev() {
        text.replace_range(span.clone(), replacement);
    }
    (text != source).then_some(text)
}

struct Renaming<'a> {
    groups: &'a [&'a str],
    old: &'a str,
    new: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

/// What encloses some tokens.
#[derive(Clone, Copy, Default)]
struct Around {
    in_use: bool,
    /// They stand inside `GROUP::{…}`.
    in_group: bool,
    /// They stand inside `GROUP::old::{…}`.
    in_module: bool,
    supers_to_group: Option<usize>,
}

impl Renaming<'_> {
    fn scan(&mut self, tokens: TokenStream, around: Around) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let spell =
            |token: &TokenTree| if matches!(token, TokenTree::Group(_)) { "(".into() } else { token.to_string() };
        let words: Vec<String> = tokens.iter().map(spell).collect();
        let (mut in_use, mut renamed_at) = (around.in_use, None);
        for (at, token) in tokens.iter().enumerate() {
            let next = words.get(at + 1).map_or("", String::as_str);
            in_use = around.in_use || words[at] == "use" || (in_use && words[at] != ";");
            // The segments of the path before this token, the nearest first.
            let path: Vec<&str> = words[..at]
                .rchunks_exact(3)
                .take_while(|step| step[1] == ":" && step[2] == ":")
                .map(|step| &*step[0])
                .collect();
            let under_group = match path[..] {
                [] => around.in_group,
                [group] | [group, "generated" | "handlers" | "super", ..] if self.groups.contains(&group) => true,
                _ => path.iter().all(|segment| *segment == "super") && Some(path.len()) == around.supers_to_group,
            };
            // Where the module itself is imported, the code below goes on using the old name.
            let alias = if in_use && next != ":" && next != "as" { format!(" as {}", self.old) } else { String::new() };
            match token {
                TokenTree::Group(group) => {
                    let is_module = at >= 2 && words[at - 2] == "mod";
                    let in_module = at.checked_sub(3).is_some_and(|before| renamed_at == Some(before));
                    let supers_to_group = around.supers_to_group.map(|count| count + usize::from(is_module));
                    self.scan(
                        group.stream(),
                        Around { in_use, in_group: in_use && under_group, in_module, supers_to_group },
                    );
                }
                TokenTree::Ident(name) if name == self.old && under_group && (in_use || next == ":") => {
                    renamed_at = Some(at);
                    self.edits.push((name.span().byte_range(), format!("{}{alias}", self.new)));
                }
                TokenTree::Ident(name) if name == "self" && around.in_module => {
                    self.edits.push((name.span().byte_range(), format!("self{alias}")))
                }
                _ => {}
            }
        }
    }
}
