//! Whether two schemas say the same thing.

use std::collections::HashSet;

use mcpgen_runtime::schema::walk::{has_reference, subschemas};
use serde_json::Value;

use super::{Proof, Values};

impl Proof<'_, '_> {
    /// Whether an inner schema has the same keyword, with the same neighbours where those matter.
    pub(super) fn has_same(&self, values: &Values, outer: &Value, keyword: &str) -> bool {
        let together: &[&str] = match keyword {
            "if" => &["if", "then", "else"],
            "contains" | "minContains" | "maxContains" => &["contains", "minContains", "maxContains"],
            // What these mean depends on the whole schema around them.
            "unevaluatedProperties" | "unevaluatedItems" | "$dynamicRef" | "$recursiveRef" => return false,
            _ => &[keyword],
        };
        let mut seen = HashSet::new();
        values.schemas.iter().any(|own| {
            seen.clear();
            together.iter().all(|keyword| self.same_keyword(own, outer, keyword, &mut seen))
        })
    }

    /// Whether two schemas differ in nothing but words, with references followed.
    pub(super) fn same(&self, inner: &Value, outer: &Value, seen: &mut HashSet<(*const Value, *const Value)>) -> bool {
        let (Some(own), Some(other)) = (inner.as_object(), outer.as_object()) else { return inner == outer };
        let reads_alike =
            self.inner.document.draft == self.outer.document.draft || !(has_reference(inner) || has_reference(outer));
        !seen.insert((inner, outer))
            || (reads_alike
                && own
                    .keys()
                    .chain(other.keys().filter(|key| !own.contains_key(*key)))
                    .all(|keyword| self.same_keyword(inner, outer, keyword, seen)))
    }

    pub(super) fn same_keyword(
        &self,
        inner: &Value,
        outer: &Value,
        keyword: &str,
        seen: &mut HashSet<(*const Value, *const Value)>,
    ) -> bool {
        let own = inner.get(keyword).filter(|value| self.inner.enforces(keyword, value));
        let other = outer.get(keyword).filter(|value| self.outer.enforces(keyword, value));
        let (Some(own), Some(other)) = (own, other) else { return own == other };
        if let ("$ref", Some((own, other))) =
            (keyword, self.inner.document.target(inner).zip(self.outer.document.target(outer)))
        {
            return self.same(own, other, seen);
        }
        if ["$dynamicRef", "$recursiveRef"].contains(&keyword) {
            return false;
        }
        let under = |schema| -> std::collections::BTreeMap<String, &Value> {
            subschemas(schema).into_iter().filter(|(step, _)| step[1..].split('/').next() == Some(keyword)).collect()
        };
        let (own_parts, other_parts) = (under(inner), under(outer));
        let is_all_schemas = !own_parts.is_empty() && (keyword != "dependencies" || own == other);
        match is_all_schemas {
            true => {
                own_parts.keys().eq(other_parts.keys())
                    && own_parts.values().zip(other_parts.values()).all(|(own, other)| self.same(own, other, seen))
            }
            false => own == other,
        }
    }
}
