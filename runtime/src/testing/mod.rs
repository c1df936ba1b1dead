//! What a generated crate's tests use, beside the in-process client.

#[doc(hidden)]
pub mod spec_test;
mod valid;
