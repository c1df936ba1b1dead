//! Declarations as they are served, and finding the one that a request names.

mod backing;
mod declaration;
mod entry;
mod listing;
mod lookup;
mod policy;
mod template_index;

pub use self::backing::{Backing, Fixed, FixedMessage};
pub(crate) use self::declaration::parse_generated;
pub use self::declaration::{Declaration, Example, Identity, Kind};
pub use self::entry::Entry;
pub(crate) use self::entry::{Handler, HeaderArgument};
pub use self::listing::{Annotations, Listing, SchemaText};
pub(crate) use self::lookup::Catalog;
pub use self::policy::{Cache, Policy, Rate};
