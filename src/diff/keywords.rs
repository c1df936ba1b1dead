//! What single keywords imply about each other.

use mcpgen_runtime::schema::walk::one_or_many;
use serde_json::Value;

/// The kinds of JSON value, with `number` for numbers that are not integers.
pub const KINDS: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

/// Whether `schema`'s `type` lets values of `kind` pass.
pub fn allows(schema: &Value, kind: &str) -> bool {
    let is_named = |named: &Value| named == kind || (named == "number" && kind == "integer");
    schema.get("type").is_none_or(|types| one_or_many(types).iter().any(is_named))
}

/// Whether `keyword` says anything about values of `kind`.
pub fn applies(keyword: &str, kind: &str) -> bool {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            kind == "integer" || kind == "number"
        }
        "minLength" | "maxLength" | "pattern" | "format" | "contentEncoding" | "contentMediaType" => kind == "string",
        "items" | "contains" | "minContains" | "maxContains" => kind == "array",
        "properties" | "required" | "propertyNames" | "dependencies" | "dependentRequired" | "dependentSchemas" => {
            kind == "object"
        }
        _ if keyword.ends_with("Items") => kind == "array",
        _ if keyword.ends_with("Properties") => kind == "object",
        _ => true,
    }
}

/// Whether one of `schemas` bounds values of `kind` at least as tightly as `keyword: bound` does.
/// `None` if `keyword` is not a bound.
pub fn implies_bound(schemas: &[&Value], kind: &str, keyword: &str, bound: &Value) -> Option<bool> {
    let (family, upper): (&[&str], bool) = match keyword {
        "maximum" | "exclusiveMaximum" => (&["maximum", "exclusiveMaximum"], true),
        "minimum" | "exclusiveMinimum" => (&["minimum", "exclusiveMinimum"], false),
        "maxLength" | "maxItems" | "maxProperties" => (&[keyword], true),
        "minLength" | "minItems" | "minProperties" if bound.as_f64() == Some(0.0) => return Some(true),
        "minLength" | "minItems" | "minProperties" => (&[keyword], false),
        "multipleOf" => {
            let divides = |own: &Value| {
                own == bound || own.as_u64().zip(bound.as_u64()).is_some_and(|(own, bound)| own.is_multiple_of(bound))
            };
            return Some(
                (kind == "integer" && divides(&1.into())) || schemas.iter().any(|schema| divides(&schema[keyword])),
            );
        }
        "uniqueItems" => return Some(bound == false || schemas.iter().any(|schema| schema[keyword] == true)),
        _ => return None,
    };
    // As an upper bound: the whole part, what lies beyond it, and whether the bound itself passes.
    let edge = |keyword: &str, bound: &Value| {
        let sign = if upper { 1 } else { -1 };
        let float = bound.as_f64()? * f64::from(sign);
        let whole = bound.as_number()?.as_i128().map_or(float.floor() as i128, |exact| exact * i128::from(sign));
        let (beyond, inclusive) = (float - whole as f64, !keyword.starts_with("exclusive"));
        Some(if kind == "integer" {
            (
                whole.saturating_sub(i128::from(beyond == 0.0 && !inclusive)),
                if float.abs() < 1e38 { 0.0 } else { beyond },
                true,
            )
        } else {
            (whole, beyond, inclusive)
        })
    };
    let wanted = edge(keyword, bound);
    Some(
        schemas
            .iter()
            .any(|schema| family.iter().any(|own| edge(own, &schema[own]).is_some_and(|edge| Some(edge) <= wanted))),
    )
}
