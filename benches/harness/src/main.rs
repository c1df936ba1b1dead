//! The benchmarks. They print Markdown tables, and need Linux for its /proc.

mod authoring;
mod commands;
mod process;
mod serving;
mod surface;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// A JSON spec to use in place of the made-up one with 250 tools
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Incidents in each result
    #[arg(long, value_delimiter = ',', default_value = "5,100")]
    sizes: Vec<u64>,
    /// Measure only the calls whose name holds this text, such as "HTTP, plain"
    #[arg(long, default_value = "")]
    only: String,
    /// Another build of benches/guarded, to measure beside this one
    #[arg(long, value_name = "BINARY")]
    against: Option<PathBuf>,
    /// Leave out the TypeScript SDK, which needs Node and `npm ci`
    #[arg(long)]
    no_typescript: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Serving,
    Start,
    Requests,
    Commands,
    Rebuild,
    ColdBuilds,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let spec = match &arguments.spec {
        Some(file) => serde_json::from_slice(&std::fs::read(file)?)?,
        None => surface::made_up(250),
    };
    for part in
        Part::value_variants().iter().filter(|part| arguments.parts.is_empty() || arguments.parts.contains(part))
    {
        match part {
            Part::Serving => serving::calls(&arguments)?,
            Part::Start => serving::start(&arguments, &spec, scratch.path())?,
            Part::Requests => serving::requests(&arguments, scratch.path())?,
            Part::Commands => commands::measure(&arguments, &spec, scratch.path())?,
            Part::Rebuild => authoring::rebuild(&arguments, &spec, scratch.path())?,
            Part::ColdBuilds => authoring::cold_builds(scratch.path())?,
        }
    }
    Ok(())
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Builds the crate in `folder` on its own, with its own profile and features, and returns its binary.
fn release(folder: &Path, name: &str) -> Result<PathBuf> {
    let target = repository().join("target/bench");
    run(Command::new("cargo")
        .args(["build", "--release", "--quiet", "--bin", name, "--target-dir"])
        .arg(&target)
        .current_dir(folder))?;
    Ok(target.join("release").join(name))
}

fn mcpgen() -> Result<PathBuf> {
    release(&repository(), "mcpgen")
}

/// Runs `command`, and returns the seconds that it took.
fn run(command: &mut Command) -> Result<f64> {
    let start = std::time::Instant::now();
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(start.elapsed().as_secs_f64())
}

/// The median of each column.
fn medians<const N: usize>(runs: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| {
        let mut values: Vec<f64> = runs.iter().map(|run| run[column]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

fn repeat<const N: usize>(runs: usize, mut measure: impl FnMut() -> Result<[f64; N]>) -> Result<[f64; N]> {
    Ok(medians(&(0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?))
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
