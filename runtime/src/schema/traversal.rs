//! Recognises values that would leave a folder if a handler joined them to a path.

use percent_encoding::percent_decode_str;

/// More layers of percent-encoding than this are refused unread.
const MAX_LAYERS: usize = 4;

/// Whether `value` climbs with `..`, holds a NUL, or is absolute, in any encoding.
pub fn escapes(value: &str, may_be_absolute: bool) -> bool {
    let mut text = value.to_owned();
    for _ in 0..MAX_LAYERS {
        if plainly_escapes(&text, may_be_absolute) {
            return true;
        }
        let decoded = percent_decode_str(&text.replace("%u00", "%").replace("%U00", "%")).collect::<Vec<u8>>();
        // These bytes only begin overlong forms, which lax decoders read as `.` and `/`.
        if decoded.iter().any(|byte| matches!(byte, 0xc0 | 0xc1)) {
            return true;
        }
        if decoded == text.as_bytes() {
            return false;
        }
        text = String::from_utf8_lossy(&decoded).into_owned();
    }
    true
}

fn plainly_escapes(text: &str, may_be_absolute: bool) -> bool {
    // Unicode normalization and Windows turn these into dots and slashes.
    let path = text
        .replace(['\\', '\u{ff0f}', '\u{ff3c}', '\u{fe68}', '\u{2215}'], "/")
        .replace(['\u{ff0e}', '\u{2024}', '\u{fe52}'], ".")
        .replace('\u{2025}', "..");
    let drive = matches!(path.as_bytes(), [letter, b':', b'/' | b'.', ..] if letter.is_ascii_alphabetic());
    let climbs = |segment: &str| segment.split(';').next().is_some_and(|name| name.trim() == "..");
    path.contains('\0') || path.split('/').any(climbs) || (!may_be_absolute && (drive || path.starts_with('/')))
}
