//! Changes a spec's text and leaves its comments and layout alone.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::tree::{Content, Node, Spot};

/// The text with the scalar at `spot` replaced by `text`, quoted as the old one was.
pub fn replace_text(spot: &Spot, text: &str) -> String {
    let (source, span) = (&spot.tree.source.text, spot.node().span.clone());
    let written = match source[span.clone()].chars().next() {
        Some('"') => json!(text).to_string(),
        Some('\'') => format!("'{}'", text.replace('\'', "''")),
        _ => scalar(text),
    };
    format!("{}{written}{}", &source[..span.start], &source[span.end..])
}

/// `text` as a YAML scalar, in quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && !["true", "false", "null"].contains(&&*text.to_lowercase());
    if is_word { text.to_owned() } else { json!(text).to_string() }
}

/// The text with one more entry in the list under `key`. `block` and `value` are two spellings of it.
pub fn append(root: &Spot, key: &str, block: &str, value: &Value) -> Result<String> {
    let source = &root.tree.source.text;
    let insert = |at: usize, text: String| format!("{}{text}{}", &source[..at], &source[at..]);
    let in_brackets = |node: &Node| source[node.span.start..].starts_with(['[', '{']);
    let top = root.node();
    let margin = " ".repeat(column(source, top.span.start));
    let as_item = |dash: &str| format!("{dash}- {}", block.trim_end().replace('\n', &format!("\n{dash}  ")));
    Ok(match top.child(key).map(|list| (list, &list.content)) {
        Some((list, Content::List(items))) if in_brackets(list) && (!items.is_empty() || in_brackets(top)) => {
            match items.last() {
                Some(last) => insert(last.span.end, format!(", {value}")),
                None => insert(list.span.start + 1, value.to_string()),
            }
        }
        Some((list, Content::List(items))) if !items.is_empty() => {
            let lines = source[..items[0].span.start].rsplit('\n');
            let Some(indent) = lines.filter(|line| line.trim_start().starts_with('-')).find_map(|line| line.find('-'))
            else {
                bail!("`{key}` is not a plain list; add the entry by hand");
            };
            insert(end_of_block(source, list.span.end, indent), format!("\n\n{}", as_item(&" ".repeat(indent))))
        }
        // `key:`, `key: []` or `key: null`
        Some((empty, _)) => {
            let key_end = empty.key.as_ref().map_or(0, |key| key.end);
            let colon = key_end + source[key_end..].find(':').unwrap_or(0) + 1;
            let value_end = if empty.span.is_empty() { colon } else { empty.span.end.max(colon) };
            let line_end = if in_brackets(top) { value_end } else { line_end(source, value_end) };
            let entry =
                if in_brackets(top) { format!(" [{value}]") } else { format!("\n{}", as_item(&format!("{margin}  "))) };
            format!("{}{}{entry}{}", &source[..colon], &source[value_end..line_end], &source[line_end..])
        }
        None if in_brackets(top) => insert(top.span.start + 1, format!("{}: [{value}],", json!(key))),
        None => insert(
            end_of_block(source, top.span.end, margin.len()),
            format!("\n\n{margin}{key}:\n{}", as_item(&format!("{margin}  "))),
        ),
    })
}

fn column(source: &str, at: usize) -> usize {
    at - source[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_end(source: &str, at: usize) -> usize {
    source[at..].find('\n').map_or(source.len(), |length| at + length)
}

/// The end of the last line that belongs to a block, counting the indented comments that follow it.
fn end_of_block(source: &str, value_end: usize, indent: usize) -> usize {
    let mut end = line_end(source, source[..value_end].trim_end().len());
    let mut next = end;
    while next < source.len() {
        let line = &source[next + 1..line_end(source, next + 1)];
        next += 1 + line.len();
        match line.find(|c| c != ' ') {
            Some(start) if start > indent => end = next,
            Some(_) => break,
            None => {}
        }
    }
    end
}
