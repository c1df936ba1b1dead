//! Rust source as lines of HTML.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

use crate::emit::templates::exposed;
use crate::model::names::is_keyword;

/// Each line with its tokens in spans. Text that is not Rust comes back plain.
pub fn lines(path: &str, source: &str) -> Vec<String> {
    let mut spans = Vec::new();
    if let Some(tokens) = path.ends_with(".rs").then(|| source.parse().ok()).flatten() {
        classify(tokens, source, &mut spans);
        spans.push((source.len()..source.len(), ""));
    }
    let mut html = String::new();
    let mut done = 0;
    for (span, class) in spans {
        // The tokens that stand for a doc comment all have its span.
        let (Some(gap), Some(token)) = (source.get(done..span.start), source.get(span.clone())) else { continue };
        write(&mut html, gap, if gap.trim().is_empty() { "" } else { "comment" });
        write(&mut html, token, class);
        done = span.end;
    }
    write(&mut html, &source[done..], "");
    html.lines().map(str::to_owned).collect()
}

fn classify(tokens: TokenStream, source: &str, spans: &mut Vec<(Range<usize>, &'static str)>) {
    for token in tokens {
        let span = token.span().byte_range();
        let text = source.get(span.clone()).unwrap_or_default();
        match token {
            _ if text.starts_with("//") || text.starts_with("/*") => spans.push((span, "comment")),
            TokenTree::Group(group) => {
                spans.push((group.span_open().byte_range(), ""));
                classify(group.stream(), source, spans);
                spans.push((group.span_close().byte_range(), ""));
            }
            TokenTree::Ident(_) if is_keyword(text) => spans.push((span, "keyword")),
            TokenTree::Ident(_) if text.starts_with(char::is_uppercase) => spans.push((span, "type")),
            TokenTree::Literal(_) => spans.push((span, "literal")),
            _ => spans.push((span, "")),
        }
    }
}

/// No span crosses a line, so that each line is whole HTML.
fn write(html: &mut String, text: &str, class: &str) {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            html.push('\n');
        }
        match class {
            _ if class.is_empty() || line.is_empty() => *html += &exposed(line),
            _ => *html += &format!("<span class=\"{class}\">{}</span>", exposed(line)),
        }
    }
}
