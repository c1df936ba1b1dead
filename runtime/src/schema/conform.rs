//! Brings arguments into the shape that their schema declares, as far as policy allows.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::faults::Faults;
use super::shape::{Numbers, ShapeId, Shapes};
use super::walk::child_pointer;
use crate::text::closest;

/// JSON in a string may hold more JSON in strings; past this depth it stays text.
const MAX_DEPTH: usize = 128;

/// What happens to a key that the schema neither names nor allows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UnknownArguments {
    Refuse,
    Ignore,
}

/// Parses strings that hold JSON, and drops nulls that stand for "absent", where the shape
/// has no place for them as sent.
pub fn coerce(shapes: &Shapes, id: ShapeId, value: &mut Value, depth: usize) {
    let shape = &shapes[id];
    if depth > MAX_DEPTH {
        return;
    }
    if let Value::String(text) = &*value
        && !shape.accepts_kind_of(value)
        && let Ok(read) = serde_json::from_str::<Value>(text)
        && shape.accepts_kind_of(&read)
    {
        *value = read;
    }
    match (value, shape.items) {
        (Value::Array(items), Some(item)) => items.iter_mut().for_each(|each| coerce(shapes, item, each, depth + 1)),
        (Value::Object(entries), _) => {
            let Some(object) = shape.object_for(entries) else { return };
            entries.retain(|key, entry| {
                let optional = object.fields.get(key).is_some_and(|field| !field.required);
                let Some(inner) = object.shape_of(key) else { return true };
                let absent = entry.is_null() && optional && !shapes[inner].null;
                coerce(shapes, inner, entry, depth + 1);
                !absent
            });
        }
        _ => {}
    }
}

/// Deals with what a Rust type would lose unseen: unknown keys, and numbers that it cannot hold.
pub fn fit(shapes: &Shapes, id: ShapeId, value: &mut Value, unknown: UnknownArguments, faults: &mut Faults) {
    Fitting { shapes, unknown, faults }.visit(id, value, &Path::Root);
}

/// A place in a value. It becomes a JSON Pointer only when there is a fault to report.
enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    fn pointer(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Key(parent, key) => child_pointer(&parent.pointer(), key),
            Self::Index(parent, index) => format!("{}/{index}", parent.pointer()),
        }
    }
}

struct Fitting<'a> {
    shapes: &'a Shapes,
    unknown: UnknownArguments,
    faults: &'a mut Faults,
}

impl Fitting<'_> {
    fn visit(&mut self, id: ShapeId, value: &mut Value, path: &Path) {
        let shape = &self.shapes[id];
        match (value, shape.items) {
            (Value::Number(number), _) if !shape.is_any() => match exact(number, shape.numbers) {
                Ok(held) => *number = held,
                Err(_) if self.faults.is_full() => {}
                Err(expected) => self.faults.push_unless_explained(path.pointer(), expected),
            },
            (Value::Array(items), Some(item)) => {
                for (index, each) in items.iter_mut().enumerate() {
                    self.visit(item, each, &Path::Index(path, index));
                }
            }
            (Value::Object(entries), _) => {
                let Some(object) = shape.object_for(entries) else { return };
                entries.retain(|key, entry| {
                    let path = Path::Key(path, key);
                    let inner = object.shape_of(key);
                    match inner {
                        Some(inner) => self.visit(inner, entry, &path),
                        None if self.faults.is_full() => {}
                        None if object.closed || self.unknown == UnknownArguments::Refuse => {
                            let suggestion = closest(key, object.fields.keys().map(String::as_str));
                            self.faults.push_unknown(path.pointer(), suggestion);
                        }
                        None => {}
                    }
                    inner.is_some()
                });
            }
            _ => {}
        }
    }
}

/// `number` as the Rust type for `numbers` reads it, if that loses nothing.
fn exact(number: &Number, numbers: Numbers) -> Result<Number, &'static str> {
    match (numbers, number.as_i128()) {
        (Numbers::None, _) | (Numbers::Floats | Numbers::Both, None) => Ok(number.clone()),
        (Numbers::Both, _) if number.is_i64() => Ok(number.clone()),
        (Numbers::Floats | Numbers::Both, Some(whole)) if whole as f64 as i128 == whole => Ok(number.clone()),
        (Numbers::Floats | Numbers::Both, Some(_)) => Err("must be a number that a 64-bit float holds exactly"),
        (Numbers::Naturals, whole) => (whole.or_else(|| whole_float(number)))
            .and_then(|whole| u64::try_from(whole).ok())
            .map(Number::from)
            .ok_or("must be an integer from 0 to 18446744073709551615"),
        (Numbers::Integers, whole) => (whole.or_else(|| whole_float(number)))
            .and_then(|whole| i64::try_from(whole).ok())
            .map(Number::from)
            .ok_or("must be an integer from -9223372036854775808 to 9223372036854775807"),
    }
}

/// `2.0` is an integer. A float with more digits than floats keep was rounded when it was read.
fn whole_float(number: &Number) -> Option<i128> {
    let float = number.as_f64().filter(|float| float.fract() == 0.0)?;
    let digits = format!("{:.0}", float.abs()).trim_end_matches('0').len();
    (float.abs() <= 2f64.powi(53) || digits <= f64::DIGITS as usize).then_some(float as i128)
}
