//! Why a value was refused, in words that a model can act on. The value itself is never repeated.

use std::fmt;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;

use super::walk::child_pointer;
use crate::text::shorten;

const MAX_FAULTS: usize = 50;
const UNKNOWN: &str = "is not a known argument";

#[derive(Debug, PartialEq)]
pub struct Fault {
    /// A JSON Pointer into the value.
    pub pointer: String,
    pub message: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MAX_FAULTS
    }

    pub fn push(&mut self, pointer: String, message: impl Into<String>) {
        let fault = Fault { pointer, message: message.into() };
        if !self.is_full() && !self.0.contains(&fault) {
            self.0.push(fault);
        }
    }

    pub(super) fn push_unless_explained(&mut self, pointer: String, message: &str) {
        if !self.0.iter().any(|fault| fault.pointer == pointer) {
            self.push(pointer, message);
        }
    }

    pub(super) fn push_unknown(&mut self, pointer: String, suggestion: Option<&str>) {
        self.0.retain(|fault| fault.pointer != pointer || fault.message != UNKNOWN);
        match suggestion {
            Some(known) => self.push(pointer, format!("{UNKNOWN}; did you mean `{known}`?")),
            None => self.push(pointer, UNKNOWN),
        }
    }

    pub(super) fn push_error(&mut self, error: &ValidationError) {
        let pointer = error.instance_path().as_str();
        match error.kind() {
            Kind::Required { property } => {
                self.push(child_pointer(pointer, property.as_str().unwrap_or_default()), "is required");
            }
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                unexpected.iter().take(MAX_FAULTS).for_each(|key| self.push(child_pointer(pointer, key), UNKNOWN));
            }
            _ => self.push(pointer.to_owned(), expectation(error, 0)),
        }
    }
}

fn expectation(error: &ValidationError, depth: usize) -> String {
    let text = match error.kind() {
        Kind::Enum { options } => format!("must be one of {options}"),
        Kind::Required { property } => format!("needs {property}"),
        Kind::PropertyNames { error } => format!("has a key that {}", expectation(error, depth)),
        Kind::UnevaluatedItems { .. } => "has more items than are allowed".to_owned(),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } if depth < 2 => {
            let describe = |inner: &ValidationError| {
                let below = inner.instance_path().as_str().strip_prefix(error.instance_path().as_str());
                let below = shorten(below.unwrap_or_default().trim_start_matches('/'), 80);
                format!("{below} {}", expectation(inner, depth + 1)).trim_start().to_owned()
            };
            let branch = |errors: &Vec<_>| errors.iter().take(3).map(describe).collect::<Vec<_>>().join(" and ");
            let branches: Vec<_> = context.iter().take(10).map(branch).collect();
            format!("fits none of the allowed forms: ({})", branches.join(") or ("))
        }
        _ => error.masked_with("").to_string().trim_start().to_owned(),
    };
    shorten(&text, 1000).into_owned()
}

impl fmt::Display for Faults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Fault { pointer, message } in &self.0 {
            let path = if pointer.is_empty() { "the whole value" } else { pointer };
            write!(out, "\n- {}: {message}", shorten(path, 120))?;
        }
        if self.is_full() {
            write!(out, "\n- and possibly more")?;
        }
        Ok(())
    }
}
