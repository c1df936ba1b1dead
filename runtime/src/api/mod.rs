//! All that a handler sees: its context, its arguments, its errors and what it returns.

pub mod caller;
pub mod completion;
pub mod content;
pub mod context;
pub mod error;
pub mod output;
pub mod question;
pub mod request;
pub mod updates;
pub mod valid;
