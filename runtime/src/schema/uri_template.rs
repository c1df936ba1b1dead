//! Matches URIs against RFC 6570 templates.

use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Whether every matching URI holds it.
    pub required: bool,
    /// Whether it has the explode modifier, and so holds a list.
    pub list: bool,
    /// Whether the template itself says that the value is an absolute path.
    pub absolute: bool,
    operator: Option<char>,
}

impl Variable {
    fn in_query(&self) -> bool {
        matches!(self.operator, Some('?' | '&'))
    }
}

pub struct UriTemplate {
    pub variables: Vec<Variable>,
    /// The text between the expressions. Every matching URI holds all of these.
    pub literals: Vec<String>,
    pattern: String,
    /// Compiled when it is first needed, so that a server with many templates starts at once.
    regex: OnceLock<Option<Regex>>,
}

impl UriTemplate {
    /// Fails, with the reason, on a template that is malformed or cannot be matched one way only.
    pub fn parse(template: &str) -> Result<Self, String> {
        let mut parsed =
            Self { variables: Vec::new(), literals: Vec::new(), pattern: "^".into(), regex: OnceLock::new() };
        let mut rest = template;
        while let Some((literal, opened)) = rest.split_once('{') {
            let (expression, after) = opened.split_once('}').ok_or("a `{` is never closed")?;
            parsed.push_literal(literal)?;
            let before = &template[..template.len() - opened.len() - 1];
            parsed.push_expression(expression, before)?;
            rest = after;
        }
        parsed.push_literal(rest)?;
        parsed.pattern.push('$');
        Ok(parsed)
    }

    fn has_query(&self) -> bool {
        self.variables.iter().any(Variable::in_query)
    }

    fn push_literal(&mut self, literal: &str) -> Result<(), String> {
        if let Some(bad) = literal.chars().find(|c| c.is_control() || " \"<>\\^`|}".contains(*c)) {
            return Err(format!("{bad:?} cannot stand in a URI; percent-encode it"));
        }
        if self.has_query() && !literal.is_empty() {
            return Err("text cannot follow `{?…}` or `{&…}`, since a query's parameters come in any order".into());
        }
        let encoded = encode_literal(literal);
        self.pattern += &regex::escape(&encoded);
        self.literals.extend(Some(encoded).filter(|encoded| !encoded.is_empty()));
        Ok(())
    }

    fn push_expression(&mut self, expression: &str, before: &str) -> Result<(), String> {
        let operator = expression.chars().next().filter(|first| "+#./;?&".contains(*first));
        let names = &expression[operator.map_or(0, char::len_utf8)..];
        let bare = matches!(operator, None | Some('+'));
        if bare && before.ends_with('}') {
            return Err(format!("nothing separates `{{{expression}}}` from the variable before it"));
        }
        if self.has_query() && !matches!(operator, Some('&' | '#')) {
            return Err("only `{&…}` or `{#…}` can follow a query expression".into());
        }
        if operator == Some('&') && self.variables.iter().any(|variable| variable.operator == Some('?')) {
            return Err("`{?a}{&b}` expands to no query at all when `a` is absent; write `{?a,b}`".into());
        }
        if operator == Some('&') && !before.contains('?') {
            return Err("`{&…}` continues a query, but none has begun; use `{?…}`".into());
        }
        if let (false, Some(lead @ ('?' | '&'))) = (self.has_query(), operator) {
            self.pattern += &format!("(?:[{lead}](?<query>[^#]*))?");
        }
        let reserved = matches!(operator, Some('+' | '#'));
        let several = names.contains(',');
        for (position, name) in names.split(',').enumerate() {
            let list = name.ends_with('*');
            let name = name.strip_suffix('*').unwrap_or(name);
            self.check_name(name)?;
            if list && (several && !matches!(operator, Some('?' | '&')) || operator == Some(';')) {
                return Err(format!(
                    "`{name}*` cannot be matched here; give it `{{{name}*}}`, `{{/{name}*}}` or `{{?{name}*}}`"
                ));
            }
            let group = format!("v{}", self.variables.len());
            let stops = match (reserved, self.has_literal_query(before)) {
                (true, _) => "?#",
                (false, true) => "&#",
                (false, false) => "/?#",
            };
            let comma = if several { "," } else { "" };
            let separator = if position > 0 { "," } else { "" };
            self.pattern += &match operator {
                None | Some('+') => format!("{separator}(?<{group}>[^{stops}{comma}]+?)"),
                Some('#') => format!("(?:{}(?<{group}>[^#{comma}]*))?", if position > 0 { ',' } else { '#' }),
                Some('/') => format!("(?:/(?<{group}>[^?#{}]+?))?", if list { "" } else { "/" }),
                Some('.') => format!(r"(?:\.(?<{group}>[^/?#;{}]+))?", if list { "" } else { "." }),
                Some(';') => format!("(?:;{}(?<{group}>(?:=[^/?#;]*)?))?", regex::escape(name)),
                _ => String::new(),
            };
            let absolute = operator == Some('+') && before == "file://";
            self.variables.push(Variable { name: name.into(), required: bare, list, absolute, operator });
        }
        Ok(())
    }

    fn has_literal_query(&self, before: &str) -> bool {
        before.contains('?') && !self.has_query()
    }

    fn check_name(&self, name: &str) -> Result<(), String> {
        if name.contains(':') {
            return Err(format!("`{name}` keeps only a prefix of its value, so the value cannot be read back"));
        }
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)) {
            return Err(format!("`{name}` is not a variable name; use letters, digits, `_` and `.`"));
        }
        if self.variables.iter().any(|variable| variable.name == name) {
            return Err(format!("the variable `{name}` appears twice"));
        }
        Ok(())
    }

    /// The decoded variables of `uri`; `None` if it does not match, and a reason if it is malformed.
    pub fn matches(&self, uri: &str) -> Option<Result<Map<String, Value>, String>> {
        if !self.literals.iter().all(|literal| uri.contains(literal)) {
            return None;
        }
        let captures = self.regex.get_or_init(|| Regex::new(&self.pattern).ok()).as_ref()?.captures(uri)?;
        Some(self.decode(&captures))
    }

    fn decode(&self, captures: &regex::Captures) -> Result<Map<String, Value>, String> {
        let mut values = Map::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let Some(raw) = captures.name(&format!("v{index}")) else { continue };
            let value = if variable.list {
                let separator = variable.operator.filter(|operator| "/.".contains(*operator)).unwrap_or(',');
                raw.as_str().split(separator).map(decode).collect::<Result<_, _>>()?
            } else if variable.operator == Some(';') {
                decode(raw.as_str().get(1..).unwrap_or_default())?
            } else {
                decode(raw.as_str())?
            };
            values.insert(variable.name.clone(), value);
        }
        let query = captures.name("query").map_or("", |query| query.as_str());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, raw) = pair.split_once('=').unwrap_or((pair, ""));
            let Some(variable) = self.variables.iter().find(|each| each.in_query() && each.name == name) else {
                let known: Vec<_> =
                    self.variables.iter().filter(|each| each.in_query()).map(|each| &*each.name).collect();
                return Err(format!("the query takes only {}", known.join(", ")));
            };
            match (values.get_mut(name), decode(raw)?) {
                (Some(Value::Array(list)), value) => list.push(value),
                (Some(_), _) => return Err(format!("the query gives `{name}` twice")),
                (None, value) => {
                    drop(values.insert(name.into(), if variable.list { vec![value].into() } else { value }))
                }
            }
        }
        Ok(values)
    }
}

/// Expansion percent-encodes the non-ASCII characters of a literal.
fn encode_literal(literal: &str) -> String {
    percent_encoding::utf8_percent_encode(literal, percent_encoding::CONTROLS).to_string()
}

fn decode(raw: &str) -> Result<Value, String> {
    let text = percent_decode_str(raw).decode_utf8().map_err(|_| "a percent-encoded value is not UTF-8")?;
    Ok(text.into())
}
