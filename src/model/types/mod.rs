//! The Rust types for a spec's schemas. Each accepts at least what its schema does.

mod mapper;

use serde_json::Value;

pub use self::mapper::map;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A type that needs no definition, such as `String`.
    Plain(&'static str),
    /// Any JSON, where no honest type exists.
    Value,
    Named {
        name: String,
        shared: bool,
    },
    List(Box<Type>),
    Map(Box<Type>),
    Optional(Box<Type>),
    Boxed(Box<Type>),
}

pub struct Definition {
    pub name: String,
    pub description: String,
    pub body: Body,
}

pub enum Body {
    Struct(Fields),
    /// An enum of strings.
    Choices(Vec<Variant<()>>),
    /// An enum of objects, told apart by the string under `tag`.
    Tagged {
        tag: String,
        variants: Vec<Variant<Fields>>,
    },
    /// An enum with one variant for each kind of JSON.
    Untagged(Vec<Variant<Type>>),
    Alias(Type),
    /// A type of its own around another.
    Wrapper(Type),
}

pub struct Variant<T> {
    pub name: String,
    /// Its spelling in JSON.
    pub wire: String,
    pub content: T,
}

pub struct Fields {
    pub named: Vec<Field>,
    /// The field that gathers all other keys, and the type of their values.
    pub rest: Option<(String, Type)>,
}

pub struct Field {
    pub name: String,
    pub key: String,
    pub description: String,
    /// The type of a value that is present.
    pub value: Type,
    pub presence: Presence,
}

pub enum Presence {
    Required,
    Defaulted(Value),
    Optional,
    /// Optional, and null is a value, so that it must be kept apart from absence.
    OptionalOrNull,
}

/// The definitions for a whole spec.
pub struct Types {
    pub shared: Vec<Definition>,
    /// For each of the model's items: `Args`, `Output` if it has a schema, and what they need.
    pub items: Vec<Vec<Definition>>,
}
