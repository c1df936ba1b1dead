//! Makes characters visible that can hide text from a person or take over a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

/// The only emoji that are written with tag characters: the flags of England, Scotland and Wales.
const TAG_FLAGS: [&str; 3] = [
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// `text` with each hidden character escaped, as in `\u{1b}`.
pub fn escape_hidden(text: &str) -> Cow<'_, str> {
    if !may_have_hidden(text) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut flag_end = 0;
    for (at, character) in text.char_indices() {
        if character == '\u{1f3f4}' && TAG_FLAGS.iter().any(|flag| text[at..].starts_with(flag)) {
            flag_end = at + TAG_FLAGS[0].len();
        }
        // One variation selector chooses a glyph; a run of them carries a message.
        let hidden = is_hidden(character) || (is_selector(character) && is_selector(previous));
        if hidden && at >= flag_end {
            let _ = write!(shown, "{}", character.escape_unicode());
        } else {
            shown.push(character);
        }
        previous = character;
    }
    if shown.len() == text.len() { text.into() } else { shown.into() }
}

/// Applies [`escape_hidden`] in place.
pub fn escape_hidden_in_place(text: &mut String) {
    if let Cow::Owned(shown) = escape_hidden(text) {
        *text = shown;
    }
}

/// Applies [`escape_hidden`] to every string and key in `value`.
pub fn escape_hidden_in_json(value: &mut Value) {
    match value {
        Value::String(text) => escape_hidden_in_place(text),
        Value::Array(items) => items.iter_mut().for_each(escape_hidden_in_json),
        Value::Object(entries) => {
            entries.values_mut().for_each(escape_hidden_in_json);
            if entries.keys().any(|key| may_have_hidden(key)) {
                let shown =
                    std::mem::take(entries).into_iter().map(|(key, entry)| (escape_hidden(&key).into_owned(), entry));
                *entries = shown.collect();
            }
        }
        _ => {}
    }
}

/// A quick test on bytes that clears most text. It does not stop early, so that it vectorizes.
pub fn may_have_hidden(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| {
        let control = (byte < 0x20) & (byte != b'\n') & (byte != b'\t') & (byte != b'\r');
        found | control | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xe2) | (byte == 0xef) | (byte == 0xf3)
    })
}

fn is_hidden(character: char) -> bool {
    let bidi = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let tag = matches!(character, '\u{e0000}'..='\u{e007f}');
    bidi || tag || (character.is_control() && !matches!(character, '\t' | '\n' | '\r'))
}

fn is_selector(character: char) -> bool {
    matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}
