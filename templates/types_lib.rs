//! The types of each declaration's arguments and output.

// Names and doc comments come from the spec, which was not written with these lints in mind.
#![allow(clippy::all, rustdoc::all, unused_imports)]

#[rustfmt::skip]
pub mod schemas;
