//! What a schema says about kinds of value and names of keys, as sets that meet and join.
//!
//! Every rule errs towards accepting more: constraints stay with the validator.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::document::NodeId;

/// Past this many object alternatives, they are merged into one.
const MAX_ALTERNATIVES: usize = 256;

/// A combination of schemas, not yet looked into, so that recursion stays finite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    #[default]
    Any,
    Never,
    Node(NodeId),
    All(Vec<Term>),
    Either(Vec<Term>),
    /// A schema that may not apply. It bounds nothing, but the keys that it names are known keys.
    Maybe(Box<Term>),
}

impl Term {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, _) | (_, Self::Never) => Self::Never,
            (Self::Any, term) | (term, Self::Any) => term,
            (left, right) => {
                let parts = |term| if let Self::All(parts) = term { parts } else { vec![term] };
                Self::distinct([parts(left), parts(right)].concat(), Self::All)
            }
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, term) | (term, Self::Never) => term,
            (Self::Any, term) | (term, Self::Any) => term.maybe(),
            (Self::Maybe(left), Self::Maybe(right)) => left.or(*right).maybe(),
            (Self::Maybe(left), right) | (right, Self::Maybe(left)) => left.or(right).maybe(),
            (left, right) => {
                let parts = |term| if let Self::Either(parts) = term { parts } else { vec![term] };
                Self::distinct([parts(left), parts(right)].concat(), Self::Either)
            }
        }
    }

    pub fn maybe(self) -> Self {
        match self {
            Self::Any | Self::Never => Self::Any,
            Self::Maybe(_) => self,
            term => Self::Maybe(Box::new(term)),
        }
    }

    fn distinct(mut parts: Vec<Self>, combine: fn(Vec<Self>) -> Self) -> Self {
        parts.sort();
        parts.dedup();
        if parts.len() == 1 { parts.remove(0) } else { combine(parts) }
    }

    /// The first schema that the term mentions.
    pub fn first_node(&self) -> Option<NodeId> {
        match self {
            Self::Any | Self::Never => None,
            Self::Node(id) => Some(*id),
            Self::All(parts) | Self::Either(parts) => parts.iter().find_map(Self::first_node),
            Self::Maybe(term) => term.first_node(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numbers {
    #[default]
    None,
    /// Integers from zero.
    Naturals,
    Integers,
    Floats,
    /// Integers are named beside other numbers, so they are kept apart.
    Both,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Strings {
    #[default]
    None,
    OneOf(indexmap::IndexSet<String>),
    Any,
}

/// What an object schema says about keys that it does not name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Others {
    #[default]
    Silent,
    Allowed,
    Forbidden,
}

/// One way to be an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alternative {
    pub properties: IndexMap<String, Term>,
    pub required: BTreeSet<String>,
    pub others: Others,
    /// The patterns of `patternProperties`.
    pub patterns: Vec<String>,
    /// What any key outside `properties` holds.
    pub rest: Term,
}

impl Alternative {
    fn term(&self, key: &str) -> Term {
        self.properties.get(key).unwrap_or(&self.rest).clone()
    }

    fn combine(&self, other: &Self, terms: fn(Term, Term) -> Term) -> Self {
        let mut properties = IndexMap::new();
        for key in self.properties.keys().chain(other.properties.keys()) {
            properties.entry(key.clone()).or_insert_with(|| terms(self.term(key), other.term(key)));
        }
        let patterns: BTreeSet<_> = self.patterns.iter().chain(&other.patterns).cloned().collect();
        let rest = terms(self.rest.clone(), other.rest.clone());
        Self { properties, patterns: patterns.into_iter().collect(), rest, ..Self::default() }
    }

    fn and(&self, other: &Self) -> Self {
        let required = &self.required | &other.required;
        Self { required, others: self.others.max(other.others), ..self.combine(other, Term::and) }
    }

    fn or(&self, other: &Self) -> Self {
        let others = match (self.others, other.others) {
            _ if self.takes_any_key() || other.takes_any_key() => Others::Allowed,
            (left, right) => left.min(right),
        };
        Self { required: &self.required & &other.required, others, ..self.combine(other, Term::or) }
    }

    pub fn takes_any_key(&self) -> bool {
        self.others == Others::Allowed || (self.others == Others::Silent && self.properties.is_empty())
    }

    /// One alternative that accepts whatever any of `alternatives` does.
    pub fn merged(alternatives: &[Self]) -> Option<Self> {
        let (first, others) = alternatives.split_first()?;
        Some(others.iter().fold(first.clone(), |merged, next| merged.or(next)))
    }
}

/// The values of each JSON kind that a schema may accept. The default accepts nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kinds {
    pub null: bool,
    pub boolean: bool,
    pub numbers: Numbers,
    pub strings: Strings,
    pub items: Option<Term>,
    pub objects: Vec<Alternative>,
}

impl Kinds {
    pub fn any() -> Self {
        Self {
            null: true,
            boolean: true,
            numbers: Numbers::Both,
            strings: Strings::Any,
            items: Some(Term::Any),
            objects: vec![Alternative::default()],
        }
    }

    pub fn named(name: &str) -> Self {
        let none = Self::default();
        match name {
            "null" => Self { null: true, ..none },
            "boolean" => Self { boolean: true, ..none },
            "integer" => Self { numbers: Numbers::Integers, ..none },
            "number" => Self { numbers: Numbers::Floats, ..none },
            "string" => Self { strings: Strings::Any, ..none },
            "array" => Self { items: Some(Term::Any), ..none },
            _ => Self { objects: vec![Alternative::default()], ..none },
        }
    }

    pub fn of_constant(value: &Value) -> Self {
        let none = Self::default();
        match value {
            Value::Null => Self::named("null"),
            Value::Bool(_) => Self::named("boolean"),
            Value::Number(number) if number.is_i64() => Self::named("integer"),
            Value::Number(_) => Self::named("number"),
            Value::String(text) => Self { strings: Strings::OneOf([text.clone()].into()), ..none },
            Value::Array(_) => Self::named("array"),
            Value::Object(_) => {
                Self { objects: vec![Alternative { others: Others::Allowed, ..Alternative::default() }], ..none }
            }
        }
    }

    /// One bit for each JSON kind that is accepted.
    pub fn bits(&self) -> u8 {
        let accepted = [
            self.null,
            self.boolean,
            self.numbers != Numbers::None,
            self.strings != Strings::None,
            self.items.is_some(),
            !self.objects.is_empty(),
        ];
        accepted.into_iter().fold(0, |bits, accepted| bits << 1 | u8::from(accepted))
    }

    pub fn and(self, mut other: Self) -> Self {
        let strings = match (self.strings, other.strings) {
            (Strings::Any, strings) | (strings, Strings::Any) => strings,
            (Strings::OneOf(left), Strings::OneOf(right)) if !left.is_disjoint(&right) => {
                Strings::OneOf(&left & &right)
            }
            _ => Strings::None,
        };
        if self.objects.len() * other.objects.len() > MAX_ALTERNATIVES {
            other.objects = Alternative::merged(&other.objects).into_iter().collect();
        }
        Self {
            null: self.null && other.null,
            boolean: self.boolean && other.boolean,
            numbers: self.numbers.min(other.numbers),
            strings,
            items: self.items.zip(other.items).map(|(left, right)| left.and(right)),
            objects: self.objects.iter().flat_map(|left| other.objects.iter().map(|right| left.and(right))).collect(),
        }
    }

    pub fn or(mut self, other: Self) -> Self {
        self.null |= other.null;
        self.boolean |= other.boolean;
        self.numbers = match (self.numbers.min(other.numbers), self.numbers.max(other.numbers)) {
            (Numbers::Naturals | Numbers::Integers, Numbers::Floats) => Numbers::Both,
            (_, wider) => wider,
        };
        self.strings = match (self.strings, other.strings) {
            (Strings::None, strings) | (strings, Strings::None) => strings,
            (Strings::OneOf(mut left), Strings::OneOf(right)) => {
                left.extend(right);
                Strings::OneOf(left)
            }
            _ => Strings::Any,
        };
        self.items = self.items.into_iter().chain(other.items).reduce(Term::or);
        for alternative in other.objects {
            if !self.objects.contains(&alternative) {
                self.objects.push(alternative);
            }
        }
        if self.objects.len() > MAX_ALTERNATIVES {
            self.objects = Alternative::merged(&self.objects).into_iter().collect();
        }
        self
    }

    /// Accepts anything, and still knows the keys that `self` names.
    pub fn loosened(self) -> Self {
        let mut object = Alternative::default();
        for alternative in self.objects {
            if alternative.others == Others::Allowed {
                object.others = Others::Allowed;
            }
            object.patterns.extend(alternative.patterns);
            for (key, term) in alternative.properties {
                let known = object.properties.entry(key).or_default();
                *known = std::mem::take(known).or(term).maybe();
            }
        }
        Self { items: Some(self.items.unwrap_or_default().maybe()), objects: vec![object], ..Self::any() }
    }
}
