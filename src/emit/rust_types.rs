//! Type definitions as Rust source.
//!
//! Users' text reaches the source only through [`literal`], [`json_literal`] and [`doc`].

use std::fmt::Write;

use serde_json::Value;

use crate::model::hidden::{is_invisible, spelt_out};
use crate::model::names::{self, Scope};
use crate::model::types::{Body, Definition, Field, Fields, Presence, Type, Variant};
use crate::runtime::sanitize::visible;

const DERIVES: &str = "Clone, Debug, PartialEq, Serialize, Deserialize";

/// A Rust string literal.
pub fn literal(text: &str) -> String {
    format!("\"{}\"", text.escape_default().to_string().replace("\\'", "'"))
}

/// JSON in a raw string literal. Characters that rustc or a reader would trip over become JSON escapes.
pub fn json_literal(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        let mut buffer = [0; 4];
        let alone = character.encode_utf8(&mut buffer);
        if character < '\u{7f}' || (visible(alone) == *alone && !is_invisible(character)) {
            safe.push(character);
        } else {
            safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    // Then no run of hashes after a quote can be longer than one.
    let safe = safe.replace("\"##", "\"#\\u0023");
    let hashes = if safe.contains("\"#") { "##" } else { "#" };
    format!("r{hashes}\"{safe}\"{hashes}")
}

/// A doc comment. The types crate runs no doctests, so a fenced block in `text` stays text.
pub fn doc(text: &str, indent: &str, marker: &str) -> String {
    let shown = spelt_out(text.trim());
    shown.lines().map(|line| format!("{indent}{marker} {line}").trim_end().to_owned() + "\n").collect()
}

/// The source of one module's definitions. `shared` says whether it is the module of shared schemas.
pub fn definitions(definitions: &[Definition], shared: bool) -> String {
    let mut module = Module { shared, source: String::new(), defaults: String::new(), functions: Scope::default() };
    let (roots, others): (Vec<_>, Vec<_>) =
        definitions.iter().partition(|each| ["Args", "Output"].contains(&&*each.name));
    roots.into_iter().chain(others).for_each(|definition| module.define(definition));
    let mut imports = String::new();
    for (used, import) in [
        ("BTreeMap<", "use std::collections::BTreeMap;\n\n"),
        ("#[derive(", "use serde::{Deserialize, Serialize};\n"),
        ("schemas::", "\nuse crate::schemas;\n"),
    ] {
        if module.source.contains(used) && !(shared && used == "schemas::") {
            imports += import;
        }
    }
    format!("{imports}{}{}", module.source, module.defaults)
}

struct Module {
    shared: bool,
    source: String,
    defaults: String,
    functions: Scope,
}

impl Module {
    fn spell(&self, found: &Type) -> String {
        match found {
            Type::Plain(name) => (*name).into(),
            Type::Value => "serde_json::Value".into(),
            Type::Named { name, shared: true } if !self.shared => format!("schemas::{name}"),
            Type::Named { name, .. } => name.clone(),
            Type::List(item) => format!("Vec<{}>", self.spell(item)),
            Type::Map(value) if **value == Type::Value => "serde_json::Map<String, serde_json::Value>".into(),
            Type::Map(value) => format!("BTreeMap<String, {}>", self.spell(value)),
            Type::Optional(inner) => format!("Option<{}>", self.spell(inner)),
            Type::Boxed(inner) => format!("Box<{}>", self.spell(inner)),
        }
    }

    fn define(&mut self, Definition { name, description, body }: &Definition) {
        let text = match body {
            Body::Alias(target) => format!("pub type {name} = {};\n", self.spell(target)),
            Body::Wrapper(inner) => {
                let inner = self.spell(inner);
                format!(
                    "#[derive({DERIVES})]\n#[serde(transparent)]\npub struct {name}(pub {inner});\n\n\
                     impl std::ops::Deref for {name} {{\n    type Target = {inner};\n\n    \
                     fn deref(&self) -> &Self::Target {{\n        &self.0\n    }}\n}}\n"
                )
            }
            Body::Struct(fields) => {
                let is_optional =
                    |field: &Field| matches!(field.presence, Presence::Optional | Presence::OptionalOrNull);
                let default = if fields.named.iter().all(is_optional) { "Default, " } else { "" };
                format!("#[derive({default}{DERIVES})]\npub struct {name} {}\n", self.fields(fields, "", "pub "))
            }
            Body::Choices(choices) => choice_enum(name, choices),
            Body::Tagged { tag, variants } => {
                let mut text = format!("#[derive({DERIVES})]\n#[serde(tag = {})]\npub enum {name} {{\n", literal(tag));
                for Variant { name, wire, content } in variants {
                    let _ = writeln!(
                        text,
                        "    #[serde(rename = {})]\n    {name} {},",
                        literal(wire),
                        self.fields(content, "    ", "")
                    );
                }
                text + "}\n"
            }
            Body::Untagged(variants) => {
                let each: String = variants
                    .iter()
                    .map(|each| format!("    {}({}),\n", each.name, self.spell(&each.content)))
                    .collect();
                format!("#[derive({DERIVES})]\n#[serde(untagged)]\npub enum {name} {{\n{each}}}\n")
            }
        };
        let _ = write!(self.source, "\n{}{text}", doc(description, "", "///"));
    }

    fn fields(&mut self, fields: &Fields, outer: &str, visibility: &str) -> String {
        let indent = format!("{outer}    ");
        let mut text = String::new();
        for field in &fields.named {
            let value = self.spell(&field.value);
            let mut attributes = Vec::new();
            if field.name.trim_start_matches("r#") != field.key {
                attributes.push(format!("rename = {}", literal(&field.key)));
            }
            let skip = "skip_serializing_if = \"Option::is_none\"";
            let mut description = field.description.clone();
            attributes.extend(match &field.presence {
                Presence::Required => None,
                Presence::Defaulted(default) => Some(format!("default = \"{}\"", self.default(field, &value, default))),
                Presence::Optional => Some(skip.into()),
                Presence::OptionalOrNull => {
                    description += "\n\n`None` means absent, which is not the same as null.";
                    Some(format!("default, deserialize_with = \"mcpgen_runtime::wire::present\", {skip}"))
                }
            });
            text += &doc(&description, &indent, "///");
            if !attributes.is_empty() {
                let _ = writeln!(text, "{indent}#[serde({})]", attributes.join(", "));
            }
            let is_optional = matches!(field.presence, Presence::Optional | Presence::OptionalOrNull);
            let value = if is_optional { format!("Option<{value}>") } else { value };
            let _ = writeln!(text, "{indent}{visibility}{}: {value},", field.name);
        }
        if let Some((name, value)) = &fields.rest {
            let map = self.spell(&Type::Map(value.clone().into()));
            let _ = writeln!(
                text,
                "{indent}/// Every other key.\n{indent}#[serde(flatten)]\n{indent}{visibility}{name}: {map},"
            );
        }
        if text.is_empty() { "{}".into() } else { format!("{{\n{text}{outer}}}") }
    }

    /// Writes the function that gives a field's default, and returns its name.
    fn default(&mut self, field: &Field, spelt: &str, default: &Value) -> String {
        let name = self.functions.claim(&[format!("default_{}", names::snake(&field.key))], "_");
        let expression = match (&field.value, default) {
            (Type::Plain("bool" | "u64" | "i64"), _) => default.to_string(),
            (Type::Plain("f64"), _) => format!("{:?}", default.as_f64().unwrap_or_default()),
            (Type::Plain("String"), Value::String(text)) => format!("{}.to_owned()", literal(text)),
            (Type::Optional(_), Value::Null) => "None".into(),
            (Type::List(_), Value::Array(items)) if items.is_empty() => "Vec::new()".into(),
            _ => format!("mcpgen_runtime::wire::default({})", json_literal(&default.to_string())),
        };
        let _ = write!(self.defaults, "\nfn {name}() -> {spelt} {{\n    {expression}\n}}\n");
        name
    }
}

fn choice_enum(name: &str, choices: &[Variant<()>]) -> String {
    let (mut variants, mut arms) = (String::new(), String::new());
    for Variant { name, wire, .. } in choices {
        let _ = writeln!(variants, "    #[serde(rename = {})]\n    {name},", literal(wire));
        let _ = writeln!(arms, "            Self::{name} => {},", literal(wire));
    }
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]\npub enum {name} {{\n{variants}}}\n\n\
         impl {name} {{\n    /// The value as JSON spells it.\n    pub const fn as_str(self) -> &'static str {{\n        \
         match self {{\n{arms}        }}\n    }}\n}}\n\n\
         impl std::fmt::Display for {name} {{\n    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {{\n        \
         out.pad(self.as_str())\n    }}\n}}\n"
    )
}
