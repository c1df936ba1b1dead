//! Narrows a server's templates to the few that can match a URI, in one pass over the URI.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use indexmap::IndexMap;

use crate::schema::uri_template::UriTemplate;

/// Files each template under its rarest literal. A URI without that literal cannot match it.
pub struct TemplateIndex {
    literals: AhoCorasick,
    /// For each literal, the positions of the templates that are filed under it.
    positions: Vec<Vec<usize>>,
}

impl TemplateIndex {
    pub fn new(templates: &[&UriTemplate]) -> Self {
        let mut uses = HashMap::<&str, usize>::new();
        for literal in templates.iter().flat_map(|template| &template.literals) {
            *uses.entry(literal).or_default() += 1;
        }
        let mut filed = IndexMap::<&str, Vec<usize>>::new();
        for (position, template) in templates.iter().enumerate() {
            let literals = template.literals.iter().map(String::as_str);
            // Among equally rare literals, a longer one stands in fewer URIs. The empty one stands in all.
            let rarest = literals.min_by_key(|literal| (uses[literal], usize::MAX - literal.len()));
            filed.entry(rarest.unwrap_or_default()).or_default().push(position);
        }
        let literals = AhoCorasick::new(filed.keys()).expect("a spec is too small to overflow the automaton");
        Self { literals, positions: filed.into_values().collect() }
    }

    /// The positions of the templates that may match `uri`, in declared order.
    pub fn candidates(&self, uri: &str) -> Vec<usize> {
        let mut found: Vec<_> = self.literals.find_overlapping_iter(uri).map(|found| found.pattern()).collect();
        found.sort_unstable();
        found.dedup();
        let mut positions: Vec<usize> =
            found.into_iter().flat_map(|literal| &self.positions[literal]).copied().collect();
        positions.sort_unstable();
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_matching_template_is_a_candidate_and_few_others_are() {
        let mut texts: Vec<String> = (0..1000).map(|number| format!("data://{{tenant}}/t{number}/{{id}}")).collect();
        texts.extend(["{+anything}", "data://{+rest}", "data://café{/page}"].map(String::from));
        let templates: Vec<_> = texts.iter().map(|text| UriTemplate::parse(text).unwrap()).collect();
        let index = TemplateIndex::new(&templates.iter().collect::<Vec<_>>());
        for (uri, expected) in [
            ("data://acme/t999/7", &[999, 1000, 1001][..]),
            ("data://acme/t9/t1/x", &[1, 9, 1000, 1001]),
            ("data://caf%C3%A9/1", &[1000, 1001, 1002]),
            ("other:", &[1000]),
        ] {
            assert_eq!(index.candidates(uri), expected, "{uri}");
            assert!((0..texts.len()).all(|at| templates[at].matches(uri).is_none() || expected.contains(&at)));
        }
    }
}
