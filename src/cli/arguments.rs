//! The commands and their arguments.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use mcpgen_runtime::Options;
use mcpgen_runtime::catalog::Kind;

use super::{check, diff, import, review};

/// Generate a guarded Rust MCP server from one spec of tools, resources and prompts
#[derive(Parser)]
#[command(name = "mcpgen", version, after_help = "Example:\n  mcpgen new hello && cd hello && cargo run -- list")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Let a spec's `$ref` and `file` reach into this folder, beside its own
    #[arg(long, global = true, env = "MCPGEN_ALLOW_PATH", value_name = "DIR", display_order = 100)]
    pub allow_path: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a crate, from a spec or as a small working starter
    #[command(after_help = "Examples:\n  mcpgen new hello\n  mcpgen new desk --spec incidents.yaml")]
    New {
        /// A new or empty folder, after which the crate is named
        dir: PathBuf,
        /// A YAML or JSON spec, which is copied into the crate
        #[arg(long, value_name = "FILE")]
        spec: Option<PathBuf>,
    },
    /// Bring a crate in line with its spec; handlers are never rewritten
    #[command(after_help = "Examples:\n  mcpgen generate\n  mcpgen generate --check")]
    Generate {
        /// The crate [default: the current one]
        dir: Option<PathBuf>,
        /// Write nothing, and exit with 1 if anything would change
        #[arg(long, conflicts_with_all = ["dry_run", "force"])]
        check: bool,
        /// Write nothing, and list what would change
        #[arg(long)]
        dry_run: bool,
        /// Overwrite generated files that were edited by hand, after saving a copy
        #[arg(long)]
        force: bool,
    },
    /// Validate and lint a spec
    #[command(after_help = "Examples:\n  mcpgen check --deny-warnings\n  mcpgen check spec.yaml --format sarif")]
    Check(check::Arguments),
    /// Review each declaration together with its handler
    #[command(
        after_help = "Examples:\n  mcpgen review --html review.html\n  mcpgen review approve close_incident\n  mcpgen review --check"
    )]
    Review(review::Arguments),
    /// Say what a change to a spec means for callers; exit with 1 if it breaks them
    #[command(
        after_help = "Examples:\n  mcpgen diff old.yaml new.yaml\n  mcpgen diff --against main --format markdown"
    )]
    Diff(diff::Arguments),
    /// Print a spec for a server that exists
    #[command(
        after_help = "Examples:\n  mcpgen import -- python server.py > spec.yaml\n  mcpgen import https://example.com/mcp --header \"Authorization: Bearer $TOKEN\"\n  mcpgen import tools.json"
    )]
    Import(import::Arguments),
    /// Serve a spec with no build, answering from its examples
    #[command(after_help = "Examples:\n  mcpgen mock spec.yaml\n  mcpgen mock spec.yaml --http 127.0.0.1:8080")]
    Mock {
        /// A spec or a crate [default: the current crate]
        spec: Option<PathBuf>,
        #[command(flatten)]
        options: Box<Options>,
    },
    /// Add a declaration to the spec, with a stub for its handler
    #[command(after_help = "Example:\n  mcpgen add tool reopen_incident")]
    Add {
        #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| serde_json::from_value::<Kind>(name.into())))]
        kind: Kind,
        name: String,
        /// The crate [default: the current one]
        dir: Option<PathBuf>,
    },
    /// Rename a declaration, and carry its handler along
    #[command(
        after_help = "Examples:\n  mcpgen rename close_incident resolve_incident\n  mcpgen rename prompt:triage first_look"
    )]
    Rename {
        /// NAME, or KIND:NAME where two kinds share a name
        old: String,
        new: String,
        /// The crate [default: the current one]
        dir: Option<PathBuf>,
    },
    /// Give the reason and the fix for a lint rule, or list all rules
    #[command(after_help = "Example:\n  mcpgen explain limit-in-prose")]
    Explain {
        rule: Option<String>,
        /// Print every rule as a Markdown page
        #[arg(long, conflicts_with = "rule")]
        markdown: bool,
    },
    /// Print the JSON Schema of the spec format
    #[command(after_help = "Example:\n  mcpgen schema > mcpgen.schema.json")]
    Schema,
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(mcpgen completions bash)")]
    Completions {
        /// [default: the one in $SHELL]
        shell: Option<clap_complete::Shell>,
    },
}
