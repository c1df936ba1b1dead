//! JSON values as YAML that a person would have written.

use serde::ser::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{FlowMap, FlowSeq, SerializerOptions};

/// A map or list of scalars that is shorter than this stays on one line.
const ONE_LINE: usize = 72;

pub fn yaml(spec: &Value) -> anyhow::Result<String> {
    let mut options = SerializerOptions::default();
    options.compact_list_indent = false;
    let section = |(key, value): (&String, &Value)| {
        let text =
            serde_saphyr::to_string_with_options(&indexmap::indexmap! { key => Styled(value) }, options.clone())?;
        Ok(text.replace("\n  - ", "\n\n  - ").replacen(":\n\n  - ", ":\n  - ", 1))
    };
    let sections: anyhow::Result<Vec<String>> = spec.as_object().into_iter().flatten().map(section).collect();
    Ok(sections?.join("\n"))
}

struct Styled<'a>(&'a Value);

impl Serialize for Styled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) if fits_one_line(items.iter(), self.0) => FlowSeq(items).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Styled)),
            Value::Object(entries) if fits_one_line(entries.values(), self.0) => FlowMap(entries).serialize(serializer),
            Value::Object(entries) => serializer.collect_map(entries.iter().map(|(key, entry)| (key, Styled(entry)))),
            scalar => scalar.serialize(serializer),
        }
    }
}

fn fits_one_line<'a>(mut parts: impl Iterator<Item = &'a Value>, whole: &Value) -> bool {
    parts.all(|part| !part.is_array() && !part.is_object()) && whole.to_string().len() < ONE_LINE
}
