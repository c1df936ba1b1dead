//! JSON that stays text.

use serde::Serialize;

/// One JSON value on one line. Only serde_json's writer can make one, so it is always well formed.
///
/// serde_json's `RawValue` promises the same, but it parses the text again to be sure.
pub struct Json(String);

impl Json {
    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::to_string(value).map(Self)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    pub fn is_object(&self) -> bool {
        self.0.starts_with('{')
    }

    /// This object with one more member, or `None` if this is not an object.
    pub fn with_member(self, key: &str, value: &Self) -> Option<Self> {
        let key = Self::of(&key).ok().filter(|_| self.is_object())?;
        let mut text = self.0;
        text.pop();
        text.reserve(key.0.len() + value.0.len() + ",:}".len());
        let separator = if text == "{" { "" } else { "," };
        text.extend([separator, &key.0, ":", &value.0, "}"]);
        Some(Self(text))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_member_is_added_to_any_object_and_to_nothing_else() {
        let value = json!([{ "}": "\"structuredContent\":{}" }]);
        let add = |to: Value| Json::of(&to).unwrap().with_member("a\"b", &Json::of(&value).unwrap());
        let read = |to| serde_json::from_str::<Value>(add(to).unwrap().as_str()).unwrap();
        assert_eq!(read(json!({})), json!({ "a\"b": value }));
        assert_eq!(read(json!({ "x": {} })), json!({ "x": {}, "a\"b": value }));
        assert!([json!([{}]), json!("{}"), Value::Null].into_iter().all(|other| add(other).is_none()));
    }
}
