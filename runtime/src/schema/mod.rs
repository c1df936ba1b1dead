//! JSON Schema and URI templates as a server needs them: validation, coercion and matching.

mod algebra;
mod compiled;
pub mod conform;
pub mod document;
mod evaluate;
mod faults;
pub mod resolver;
pub mod shape;
pub mod traversal;
pub mod uri_template;
mod validator;
pub mod walk;

pub use self::compiled::Schema;
pub use self::conform::UnknownArguments;
pub use self::faults::{Fault, Faults};
pub use self::validator::{Validator, dialect, options};
