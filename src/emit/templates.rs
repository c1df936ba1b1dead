//! The files under `templates`, and the filters that keep users' text from becoming markup.

use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde::Serialize;
use tera::{Context, Kwargs, State, Tera};

use crate::model::hidden::escape_invisible;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

pub fn text(name: &str) -> String {
    let file = TEMPLATES.get_file(name).and_then(|file| file.contents_utf8());
    file.unwrap_or_else(|| panic!("templates/{name} is not built in")).replace("\r\n", "\n")
}

/// Renders a template. One whose name ends in `.html` escapes what it is given.
pub fn render(name: &str, values: &impl Serialize) -> Result<String> {
    let mut tera = Tera::default();
    tera.register_filter("prose", |text: &str, _: Kwargs, _: &State| prose(text));
    tera.register_filter("fenced", |text: &str, _: Kwargs, _: &State| fenced(text));
    tera.register_filter("exposed", |text: &str, _: Kwargs, _: &State| exposed(text));
    tera.register_filter("diff", |text: &str, _: Kwargs, _: &State| text.lines().map(diff_line).collect::<String>());
    tera.add_raw_template(name, &text(name))?;
    Ok(tera.render(name, &Context::from_serialize(values)?)?)
}

/// Text for one line or table cell of Markdown.
pub fn prose(text: &str) -> String {
    let text = escape_invisible(text.trim());
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_alphanumeric = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
        let inside_word =
            || is_alphanumeric(text[..at].chars().next_back()) && is_alphanumeric(text[at + 1..].chars().next());
        match character {
            '\n' => escaped += "<br>",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '_' if inside_word() => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A Markdown code block that `text` cannot close.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", escape_invisible(text).trim_end_matches('\n'))
}

/// Text as HTML, with hidden characters escaped and marked.
pub fn exposed(text: &str) -> String {
    let escape =
        |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let shown = escape_invisible(text);
    if shown.len() == text.len() {
        return escape(text);
    }
    let mut pieces = shown.split("\\u{");
    let mut html = escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        html += &match piece.split_once('}') {
            Some((code, rest)) => {
                format!("<mark title=\"hidden character\">\\u{{{}}}</mark>{}", escape(code), escape(rest))
            }
            None => format!("\\u{{{}", escape(piece)),
        };
    }
    html
}

fn diff_line(line: &str) -> String {
    let class = match line.chars().next() {
        Some('+') => "added",
        Some('-') => "removed",
        _ => "",
    };
    format!("<span class=\"{class}\">{}\n</span>", exposed(line))
}
