//! Characters that a model reads and a reviewer cannot see.
//!
//! This is stricter than the sanitizing of results, because a declaration has no need of them.

use mcpgen_runtime::text::sanitize::escape_hidden;

pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{180e}' | '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{2060}'
            ..='\u{2064}' | '\u{3164}' | '\u{feff}'
    )
}

/// `text` with each hidden character escaped, as in `\u{200b}`.
pub fn escape_invisible(text: &str) -> String {
    let visible = escape_hidden(text);
    if visible.is_ascii() && !visible.contains('\r') {
        return visible.into_owned();
    }
    let mut shown = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in visible.replace("\r\n", "\n").chars() {
        // Joiners and direction marks belong to other scripts and to emoji, not among ASCII.
        let is_stray = matches!(character, '\u{200c}'..='\u{200f}') && previous.is_ascii();
        if is_invisible(character) || is_stray || character == '\r' {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
            previous = character;
        }
    }
    shown
}

pub fn first_hidden(text: &str) -> Option<char> {
    let shown = escape_invisible(text);
    if shown == text {
        return None;
    }
    text.replace("\r\n", "\n")
        .chars()
        .zip(shown.chars())
        .find(|(written, shown)| written != shown)
        .map(|(written, _)| written)
}
