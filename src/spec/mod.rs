//! A spec file: from text to a tree with positions, checked for structure, with its references inlined.

pub mod edit;
pub mod expand;
pub mod folder;
pub mod format;
pub mod parse;
pub mod print;
pub mod structure;
pub mod tree;

/// Limits on what is read. Each is far above real use, and past it the answer is a quick refusal.
pub mod limits {
    pub const FILE_BYTES: u64 = 16 << 20;
    /// Levels of nesting, in a file and in a schema whose references are inlined.
    pub const DEPTH: usize = 100;
    /// What YAML aliases may copy in one file, and what references may copy in one spec.
    pub const COPIED_BYTES: usize = 16 << 20;
    /// What one value counts as, beside its text.
    pub const VALUE_BYTES: usize = 32;
}
